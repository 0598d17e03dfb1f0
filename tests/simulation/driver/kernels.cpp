// Modules, libraries and launches. An image has a kernel of whatever name is asked for.
#include "driver.h"

DRIVER(cuModuleLoadData, (handle *module, const char *image), *module = gpu().modules.add({current(), image}))

DRIVER(cuModuleUnload, (handle module), {
    gpu().modules.remove(module);
    gpu().functions.remove_if([&](Function &function) { return function.module == module; });
})

DRIVER(cuModuleGetFunction, (handle *function, handle module, const char *name), {
    require(name, INVALID_VALUE);
    *function = gpu().functions.add({gpu().modules[module].context, module, name});
})

static void launch_function(handle function, const Launch &parameters, handle stream) {
    require(function, INVALID_HANDLE);
    const Function &it = gpu().functions[function];
    require(!it.context || it.context == current(), INVALID_HANDLE);
    launch(it.name, parameters, stream);
}

DRIVER_ON_STREAM(cuLaunchKernel,
                 (handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y, unsigned z,
                  unsigned, handle stream, void **arguments, void **),
                 launch_function(function, {{grid_x, grid_y, grid_z}, {x, y, z}, arguments}, on(stream)))

DRIVER_ON_STREAM(cuLaunchCooperativeKernel,
                 (handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y, unsigned z,
                  unsigned, handle stream, void **arguments),
                 launch_function(function, {{grid_x, grid_y, grid_z}, {x, y, z}, arguments}, on(stream)))

DRIVER_ON_STREAM(cuLaunchKernelEx, (const driver_launch *config, handle function, void **arguments, void **), {
    require(config, INVALID_VALUE);
    const unsigned *size = config->unread;
    launch_function(function, {{size[0], size[1], size[2]}, {size[3], size[4], size[5]}, arguments}, on(config->hStream));
})
