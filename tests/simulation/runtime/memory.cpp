// Memory and asynchronous copies. Only cudaMemcpyAsync and cudaMemcpyPeerAsync move their bytes.
#include "runtime.h"

#include <cstdlib>

constexpr auto INVALID_DIRECTION = Status(21);

static void copy_of_kind(int kind, handle stream, uint64_t bytes, void *to = nullptr, const void *from = nullptr) {
    require(kind >= HOST_TO_HOST && kind <= INFERRED, INVALID_DIRECTION);
    copy(stream, bytes, to, from);
}

RUNTIME(cudaMalloc, (void **memory, size_t bytes), check_captures(); *memory = calloc(bytes, 1))
RUNTIME(cudaHostAlloc, (void **memory, size_t bytes, unsigned), check_captures(); *memory = calloc(bytes, 1))
RUNTIME(cudaFree, (void *memory), wait_until(end_of_work(current())); free(memory))
RUNTIME(cudaFreeHost, (void *memory), wait_until(end_of_work(current())); free(memory))

RUNTIME_ON_STREAM(cudaMemcpyAsync, (void *to, const void *from, size_t bytes, int kind, handle stream),
                  copy_of_kind(kind, on(stream), bytes, to, from))
RUNTIME_ON_STREAM(cudaMemcpy2DAsync, (void *, size_t, const void *, size_t, size_t width, size_t height, int kind, handle stream),
                  copy_of_kind(kind, on(stream), width * height))
RUNTIME_ON_STREAM(cudaMemcpyToSymbolAsync, (const void *, const void *, size_t bytes, size_t, int kind, handle stream),
                  copy_of_kind(kind, on(stream), bytes))
RUNTIME_ON_STREAM(cudaMemcpyFromSymbolAsync, (void *, const void *, size_t bytes, size_t, int kind, handle stream),
                  copy_of_kind(kind, on(stream), bytes))
RUNTIME(cudaMemcpyPeerAsync, (void *to, int, const void *from, int, size_t bytes, handle stream), copy(stream, bytes, to, from))

RUNTIME_ON_STREAM(cudaMemcpy3DAsync, (const runtime_copy_3d *what, handle stream), {
    require(what, INVALID_VALUE);
    copy_of_kind(what->kind, on(stream), what->extent.width * what->extent.height * what->extent.depth);
})
