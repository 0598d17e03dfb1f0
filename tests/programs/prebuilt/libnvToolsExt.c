/* As NVIDIA's library of that name: the headers' functions, as symbols. */
#define NVTX_EXPORT_API
#include <nvtx3/nvToolsExt.h>
