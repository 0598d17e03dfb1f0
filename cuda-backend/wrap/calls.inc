/*
 * Every wrapped function. An entry begins at the start of a line, with a macro of wrap.h and the
 * function's name. Each LAUNCH also stands for a LAUNCH_PTSZ of its _ptsz form, and LAUNCH_LEGACY for
 * a LAUNCH that has none.
 */

/* ---- Kernels and graphs: API, work, handle, stream, bytes ---- */

LAUNCH(cudaLaunchKernel, RUNTIME, HOST_KERNEL, kernel, stream, 0,
       (const void *kernel, struct dimensions grid, struct dimensions block, void **arguments, size_t shared, handle stream),
       (kernel, grid, block, arguments, shared, stream))
LAUNCH(__cudaLaunchKernel, RUNTIME, HOST_KERNEL, kernel, stream, 0,
       (handle kernel, struct dimensions grid, struct dimensions block, void **arguments, size_t shared, handle stream),
       (kernel, grid, block, arguments, shared, stream))
LAUNCH(cudaLaunchCooperativeKernel, RUNTIME, HOST_KERNEL, kernel, stream, 0,
       (const void *kernel, struct dimensions grid, struct dimensions block, void **arguments, size_t shared, handle stream),
       (kernel, grid, block, arguments, shared, stream))
LAUNCH(cudaLaunchKernelExC, RUNTIME, HOST_KERNEL, kernel, config ? config->stream : NULL, 0,
       (const struct runtime_launch *config, const void *kernel, void **arguments), (config, kernel, arguments))
LAUNCH(cuLaunchKernel, DRIVER, DRIVER_KERNEL, kernel, stream, 0,
       (handle kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y, unsigned z,
        unsigned shared, handle stream, void **arguments, void **extra),
       (kernel, grid_x, grid_y, grid_z, x, y, z, shared, stream, arguments, extra))
LAUNCH(cuLaunchCooperativeKernel, DRIVER, DRIVER_KERNEL, kernel, stream, 0,
       (handle kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y, unsigned z,
        unsigned shared, handle stream, void **arguments),
       (kernel, grid_x, grid_y, grid_z, x, y, z, shared, stream, arguments))
LAUNCH(cuLaunchKernelEx, DRIVER, DRIVER_KERNEL, kernel, config ? config->hStream : NULL, 0,
       (const struct driver_launch *config, handle kernel, void **arguments, void **extra), (config, kernel, arguments, extra))
LAUNCH(cudaGraphLaunch, RUNTIME, GRAPH, graph, stream, 0, (handle graph, handle stream), (graph, stream))
LAUNCH(cuGraphLaunch, DRIVER, GRAPH, graph, stream, 0, (handle graph, handle stream), (graph, stream))

/* ---- Copies: API, work, direction, stream, bytes ---- */

LAUNCH(cudaMemcpyAsync, RUNTIME, COPY, kind, stream, bytes,
       (void *to, const void *from, size_t bytes, int kind, handle stream), (to, from, bytes, kind, stream))
LAUNCH(cudaMemcpy2DAsync, RUNTIME, COPY, kind, stream, width * height,
       (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, int kind, handle stream),
       (to, to_pitch, from, from_pitch, width, height, kind, stream))
LAUNCH(cudaMemcpy3DAsync, RUNTIME, COPY, copy ? copy->kind : 0, stream, bytes_of_3d(copy),
       (const struct runtime_copy_3d *copy, handle stream), (copy, stream))
LAUNCH(cudaMemcpyToSymbolAsync, RUNTIME, COPY, kind, stream, bytes,
       (const void *symbol, const void *from, size_t bytes, size_t offset, int kind, handle stream),
       (symbol, from, bytes, offset, kind, stream))
LAUNCH(cudaMemcpyFromSymbolAsync, RUNTIME, COPY, kind, stream, bytes,
       (void *to, const void *symbol, size_t bytes, size_t offset, int kind, handle stream),
       (to, symbol, bytes, offset, kind, stream))
LAUNCH_LEGACY(cudaMemcpyPeerAsync, RUNTIME, COPY, PEER, stream, bytes,
              (void *to, int to_device, const void *from, int from_device, size_t bytes, handle stream),
              (to, to_device, from, from_device, bytes, stream))
LAUNCH(cuMemcpyAsync, DRIVER, COPY, INFERRED, stream, bytes,
       (device_address to, device_address from, size_t bytes, handle stream), (to, from, bytes, stream))
LAUNCH(cuMemcpyHtoDAsync_v2, DRIVER, COPY, HOST_TO_DEVICE, stream, bytes,
       (device_address to, const void *from, size_t bytes, handle stream), (to, from, bytes, stream))
LAUNCH(cuMemcpyDtoHAsync_v2, DRIVER, COPY, DEVICE_TO_HOST, stream, bytes,
       (void *to, device_address from, size_t bytes, handle stream), (to, from, bytes, stream))
LAUNCH(cuMemcpyDtoDAsync_v2, DRIVER, COPY, DEVICE_TO_DEVICE, stream, bytes,
       (device_address to, device_address from, size_t bytes, handle stream), (to, from, bytes, stream))
LAUNCH(cuMemcpyPeerAsync, DRIVER, COPY, PEER, stream, bytes,
       (device_address to, handle to_context, device_address from, handle from_context, size_t bytes, handle stream),
       (to, to_context, from, from_context, bytes, stream))
LAUNCH(cuMemcpy2DAsync_v2, DRIVER, COPY, copy ? direction_between(copy->srcMemoryType, copy->dstMemoryType) : 0, stream,
       copy->WidthInBytes * copy->Height, (const struct driver_copy_2d *copy, handle stream), (copy, stream))
LAUNCH(cuMemcpy3DAsync_v2, DRIVER, COPY, copy ? direction_between(copy->srcMemoryType, copy->dstMemoryType) : 0, stream,
       copy->WidthInBytes * copy->Height * copy->Depth, (const struct driver_copy_3d *copy, handle stream), (copy, stream))

/* ---- Names ---- */

BEFORE(__cudaRegisterFunction, void, rangekeeper_internal_cuda_registered(function, name),
       (void **module, const char *function, char *symbol, const char *name, int limit, void *thread, void *block,
        void *block_size, void *grid_size, int *warp_size),
       (module, function, symbol, name, limit, thread, block, block_size, grid_size, warp_size))
AFTER(__cudaGetKernel, rangekeeper_internal_cuda_alias(*kernel, function), (handle *kernel, const void *function), (kernel, function))
AFTER(cudaGetKernel, rangekeeper_internal_cuda_alias(*kernel, function), (handle *kernel, const void *function), (kernel, function))
AFTER(cudaGetFuncBySymbol, rangekeeper_internal_cuda_alias(*kernel, function), (handle *kernel, const void *function), (kernel, function))
AFTER(cuKernelGetFunction, rangekeeper_internal_cuda_alias(*function, kernel), (handle *function, handle kernel), (function, kernel))
AFTER(cuModuleGetFunction, rangekeeper_internal_cuda_found(*function, name, true),
      (handle *function, handle module, const char *name), (function, module, name))
AFTER(cuLibraryGetKernel, rangekeeper_internal_cuda_found(*kernel, name, false),
      (handle *kernel, handle library, const char *name), (kernel, library, name))
AFTER(cudaLibraryGetKernel, rangekeeper_internal_cuda_found(*kernel, name, false),
      (handle *kernel, handle library, const char *name), (kernel, library, name))
BEFORE(cudaGraphExecDestroy, int, rangekeeper_internal_cuda_forget(graph), (handle graph), (graph))
BEFORE(cuGraphExecDestroy, int, rangekeeper_internal_cuda_forget(graph), (handle graph), (graph))

/* ---- Switching timing on and off ---- */

BEFORE(cudaProfilerStart, int, rangekeeper_internal_cuda_profile(true), (void), ())
BEFORE(cudaProfilerStop, int, rangekeeper_internal_cuda_profile(false), (void), ())
BEFORE(cuProfilerStart, int, rangekeeper_internal_cuda_profile(true), (void), ())
BEFORE(cuProfilerStop, int, rangekeeper_internal_cuda_profile(false), (void), ())

/* ---- The end of a context, which takes its events with it ---- */

TEAR_DOWN(cudaDeviceReset, NULL, 0, (void), ())
TEAR_DOWN(cudaThreadExit, NULL, 0, (void), ())
TEAR_DOWN(cuCtxDestroy_v2, context, context, (handle context), ((handle)argument))
TEAR_DOWN(cuDevicePrimaryCtxReset_v2, NULL, device, (int device), ((int)argument))
TEAR_DOWN(cuDevicePrimaryCtxRelease_v2, NULL, device, (int device), ((int)argument))

/* ---- The events of a green context belong to its device, and a detached context may live on ---- */

RELEASE_FIRST(cuGreenCtxDestroy, release_green_context)
RELEASE_FIRST(cudaExecutionCtxDestroy, release_execution_context)
RELEASE_FIRST(cuCtxDetach, rangekeeper_internal_cuda_release)
