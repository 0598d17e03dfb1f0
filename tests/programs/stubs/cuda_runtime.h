/* The handle types that NVTX's CUDA memory header mentions, so that no CUDA toolkit is needed. */
#include "driver_types.h"
typedef void *cudaArray_t, *CUarray;
