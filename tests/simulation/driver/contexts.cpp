#include "driver.h"

DRIVER(cuInit, (unsigned), initialise())
DRIVER(cuDeviceGetCount, (int *count), *count = DEVICES)
DRIVER(cuDeviceGet, (int *device, int ordinal), require(ordinal >= 0 && ordinal < DEVICES, INVALID_DEVICE); *device = ordinal)
DRIVER(cuProfilerStart, (), current())
DRIVER(cuProfilerStop, (), current())

DRIVER(cuCtxCreate_v2, (handle *context, unsigned, int device), this_thread().contexts.push_back(*context = create_context(device)))
DRIVER(cuCtxDestroy_v2, (handle context), destroy_context(context))
DRIVER(cuCtxDetach, (handle context), destroy_context(context))
DRIVER(cuCtxGetCurrent, (handle *context), *context = current_or_null())
DRIVER(cuCtxGetDevice, (int *device), *device = usable(current()).device)
DRIVER(cuCtxSynchronize, (), wait_until(end_of_work(current())))

DRIVER(cuCtxSetCurrent, (handle context), {
    if (context) gpu().contexts[context];
    set_current(context);
})

DRIVER(cuCtxPushCurrent_v2, (handle context), {
    gpu().contexts[context];
    this_thread().contexts.push_back(context);
})

DRIVER(cuCtxPopCurrent_v2, (handle *context), {
    require(current_or_null(), INVALID_CONTEXT);
    if (context) *context = current_or_null();
    set_current(nullptr);
})

// The one function that may be given a destroyed context. The documentation lists this error for it,
// but does not promise it.
DRIVER(cuCtxGetApiVersion, (handle context, unsigned *version), {
    const Context *it = gpu().contexts.find(context ? context : current());
    require(it && it->is_active, INVALID_CONTEXT);
    *version = 3020;
})

DRIVER(cuDevicePrimaryCtxRetain, (handle *context, int device), {
    activate(*context = primary_context(device));
    gpu().contexts[*context].retains++;
})

DRIVER(cuDevicePrimaryCtxRelease_v2, (int device), {
    uint64_t &retains = gpu().contexts[primary_context(device)].retains;
    require(retains > 0, INVALID_CONTEXT);
    if (--retains == 0) deactivate(primary_context(device));
})

DRIVER(cuDevicePrimaryCtxReset_v2, (int device), deactivate(primary_context(device)))
