// Starting up, devices, and the last error.
#include "runtime.h"

#include <dlfcn.h>
#include <utility>

static thread_local int last_error, chosen_device;

int runtime_call(const char *function, const std::function<void()> &body) {
    static const bool has_driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!has_driver) fail_test(dlerror());
    int status = call(function, [&] {
        require(!gpu().is_forked, NOT_INITIALIZED);
        require(!gpu().is_shut_down, DEINITIALIZED);
        initialise();
        body();
    });
    if (status != SUCCESS && status != NOT_READY) last_error = status;
    return status;
}

static void bind_primary(int device) {
    static bool is_retained[DEVICES];
    handle context = primary_context(device);
    gpu().contexts[context].retains += !std::exchange(is_retained[device], true);
    activate(context);
    set_current(context);
}

void bind_context() {
    const Context *context = gpu().contexts.find(current_or_null());
    if (!current_or_null()) bind_primary(chosen_device);
    if (context && context->is_primary) bind_primary(context->device);
    current();
}

static int current_device() {
    const Context *context = gpu().contexts.find(current_or_null());
    return context ? context->device : chosen_device;
}

extern "C" int cudaGetLastError() { return std::exchange(last_error, SUCCESS); }
extern "C" int cudaPeekAtLastError() { return last_error; }
extern "C" const char *cudaGetErrorString(int status) { return status ? "simulated error" : "no error"; }

RUNTIME_UNBOUND(cudaGetDevice, (int *device), *device = current_device())
RUNTIME_UNBOUND(cudaSetDevice, (int device), bind_primary(device); chosen_device = device)
RUNTIME_UNBOUND(cudaDeviceReset, (), deactivate(primary_context(current_device())))
RUNTIME_UNBOUND(cudaThreadExit, (), deactivate(primary_context(current_device())))
RUNTIME(cudaDeviceSynchronize, (), wait_until(end_of_work(current())))
RUNTIME(cudaProfilerStart, (), )
RUNTIME(cudaProfilerStop, (), )

RUNTIME_UNBOUND(cudaGreenCtxCreate, (handle *green, handle, int device, unsigned), *green = create_green_context(device))
RUNTIME_UNBOUND(cudaExecutionCtxStreamCreate, (handle *stream, handle green, unsigned flags, int), *stream = create_green_stream(green, flags))
RUNTIME_UNBOUND(cudaExecutionCtxDestroy, (handle green), destroy_green_context(green))
