/* Calls that CUDA refuses. The checks hold with and without the wrap flags. */
#include "gpu.h"

SCENARIO(refusals) {
    const void *good = kernel("good");
    CHECK_EQ(try_launch(good, 0, NULL), INVALID_VALUE);
    launch(good, US, NULL);
    CHECK_EQ(cudaPeekAtLastError(), INVALID_VALUE);
    CHECK_EQ(try_launch("never registered", US, NULL), INVALID_DEVICE_FUNCTION);
    CHECK_EQ(cudaGetLastError(), INVALID_DEVICE_FUNCTION);

    CHECK_EQ(cuLaunchKernel(NULL, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL), INVALID_HANDLE);
    CHECK_EQ(cuLaunchKernelEx(NULL, (handle)good, NULL, NULL), INVALID_VALUE);
    CHECK_EQ(cuMemcpy2DAsync_v2(NULL, NULL), INVALID_VALUE);
    CHECK_EQ(cuMemcpy3DAsync_v2(NULL, NULL), INVALID_VALUE);
    CHECK_EQ(cuModuleGetFunction(NULL, NULL, NULL), INVALID_VALUE);
    CHECK_EQ(cuDevicePrimaryCtxReset_v2(7), INVALID_DEVICE);
    SUCCEEDS(cudaGetLastError());

    CHECK_EQ(cudaLaunchKernelExC(NULL, good, NULL), INVALID_VALUE);
    CHECK_EQ(cudaMemcpy3DAsync(NULL, NULL), INVALID_VALUE);
    CHECK(cudaMemcpyAsync(NULL, NULL, 8, -1, NULL) != 0);
    CHECK(cudaMemcpyAsync(NULL, NULL, 8, 99, NULL) != 0);
    for (int i = 0; i < 2 * EVENT_PAIRS; i++) CHECK_EQ(try_launch(good, 0, NULL), INVALID_VALUE);
    launch(good, US, NULL);
    simulation_finish();
}
