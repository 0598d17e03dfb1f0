/* A shared library or plugin, whose one function and kernel are called NAME. */
#include "cuda_api.h"

#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)

static char function;

__attribute__((constructor)) static void register_kernel(void) {
    __cudaRegisterFunction(NULL, &function, TEXT(NAME), TEXT(NAME), -1, NULL, NULL, NULL, NULL, NULL);
}

#ifdef WITH_OWN_RUNTIME
#include <stdlib.h>

#ifdef WITH_ONLY_SPANS
#define __real_cudaDeviceReset cudaDeviceReset
#endif
int __real_cudaDeviceReset(void);

static void shut_down(void) { __real_cudaDeviceReset(); }

/* As NVIDIA's runtime does: its first call leaves a handler, which takes the context along unseen. */
__attribute__((constructor)) static void start_runtime(void) {
    cudaSetDevice(0);
    atexit(shut_down);
}
#endif

#ifdef WITH_LATE_LAUNCH
int NAME(void);

/* It runs after the module's exit handlers. */
__attribute__((destructor(200))) static void launch_untimed(void) {
    cudaProfilerStop();
    NAME();
}
#endif

#ifdef WITH_LATE_TIMED_LAUNCH
#include <simulation.h>

int NAME(void);

__attribute__((destructor(101))) static void launch_timed(void) {
    NAME();
    simulation_finish();
}
#endif

#if defined(WITH_ONLY_SPANS)
#include <rangekeeper_cuda.h>

int NAME(void) { return rangekeeper_cuda_end(rangekeeper_cuda_begin(TEXT(NAME), NULL)); }
#elif defined(WITH_DRIVER_LAUNCHES)
int NAME(void) {
    handle module, kernel;
    return cuModuleLoadData(&module, "") || cuModuleGetFunction(&kernel, module, TEXT(NAME)) ||
           cuLaunchKernel(kernel, 1000, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
}
#else
int NAME(void) {
    return cudaLaunchKernel(&function, (struct dimensions){1000, 1, 1}, (struct dimensions){1, 1, 1}, NULL, 0, NULL);
}
#endif
