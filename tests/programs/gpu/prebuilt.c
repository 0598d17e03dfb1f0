/* A library that was linked without the wrap flags. */
#include "cuda_api.h"

int prebuilt(void) { return cuMemcpyAsync(0, 0, 8000, NULL); }
