// What the drivers of CUDA 11 lack.
#include "driver.h"

DRIVER(cuCtxGetId, (handle context, unsigned long long *id), *id = usable(context ? context : current()).id)

DRIVER(cuLibraryLoadData, (handle *library, const char *image, void *, void **, unsigned, void *, void **, unsigned),
       *library = gpu().modules.add({nullptr, image}))

DRIVER(cuLibraryGetKernel, (handle *kernel, handle library, const char *name), {
    gpu().modules[library];
    *kernel = gpu().functions.add({nullptr, library, name});
})

DRIVER(cuKernelGetFunction, (handle *function, handle kernel), {
    const Function &it = gpu().functions[kernel];
    *function = gpu().functions.add({current(), it.module, it.name});
})

static const char *name_of(handle function, bool must_have_context) {
    require(function, INVALID_VALUE);
    const Function &it = gpu().functions[function];
    require((it.context != nullptr) == must_have_context, INVALID_HANDLE);
    return it.name.c_str();
}

DRIVER(cuFuncGetName, (const char **name, handle function), *name = name_of(function, true))
DRIVER(cuKernelGetName, (const char **name, handle kernel), *name = name_of(kernel, false))

DRIVER(cuGreenCtxCreate, (handle *green, handle, int device, unsigned), *green = create_green_context(device))
DRIVER(cuCtxFromGreenCtx, (handle *context, handle green), *context = context_of_green(green))
DRIVER(cuGreenCtxStreamCreate, (handle *stream, handle green, unsigned flags, int), *stream = create_green_stream(green, flags))
DRIVER(cuGreenCtxDestroy, (handle green), destroy_green_context(green))
