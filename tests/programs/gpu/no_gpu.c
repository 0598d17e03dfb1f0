/* A program that links the archive, on a machine without a driver. */
#include "../scenario.h"

#include <rangekeeper_cuda.h>

SCENARIO(by_hand) {
    errno = EDOM;
    nvtxRangePushA("cycle");
    CHECK_EQ(rangekeeper_cuda_set_up(), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_cuda_begin("span", NULL), 0);
    CHECK_EQ(rangekeeper_cuda_harvest(), RANGEKEEPER_OK);
    nvtxRangePop();
    CHECK_EQ(errno, EDOM);
}
