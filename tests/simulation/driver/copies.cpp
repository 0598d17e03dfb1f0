// Asynchronous copies. Only those of one dimension move their bytes.
#include "driver.h"

static void *at(device_address address) { return reinterpret_cast<void *>(address); }

DRIVER_ON_STREAM(cuMemcpyAsync, (device_address to, device_address from, size_t bytes, handle stream), copy(on(stream), bytes, at(to), at(from)))
DRIVER_ON_STREAM(cuMemcpyHtoDAsync_v2, (device_address to, const void *from, size_t bytes, handle stream), copy(on(stream), bytes, at(to), from))
DRIVER_ON_STREAM(cuMemcpyDtoHAsync_v2, (void *to, device_address from, size_t bytes, handle stream), copy(on(stream), bytes, to, at(from)))
DRIVER_ON_STREAM(cuMemcpyDtoDAsync_v2, (device_address to, device_address from, size_t bytes, handle stream), copy(on(stream), bytes, at(to), at(from)))

DRIVER_ON_STREAM(cuMemcpyPeerAsync, (device_address to, handle, device_address from, handle, size_t bytes, handle stream),
                 copy(on(stream), bytes, at(to), at(from)))

DRIVER_ON_STREAM(cuMemcpy2DAsync_v2, (const driver_copy_2d *what, handle stream), {
    require(what, INVALID_VALUE);
    copy(on(stream), what->WidthInBytes * what->Height);
})

DRIVER_ON_STREAM(cuMemcpy3DAsync_v2, (const driver_copy_3d *what, handle stream), {
    require(what, INVALID_VALUE);
    copy(on(stream), what->WidthInBytes * what->Height * what->Depth);
})
