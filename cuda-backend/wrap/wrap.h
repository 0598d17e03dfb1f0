/*
 * The macros behind calls.inc. Each of its lines becomes an archive member of its own, so that a
 * program needs only the CUDA functions that it calls itself.
 *
 * Types are declared here, so that building needs no CUDA toolkit. A test holds them against NVIDIA's.
 */
#ifndef RANGEKEEPER_WRAP_H
#define RANGEKEEPER_WRAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void *handle;
typedef unsigned long long device_address;

struct dimensions {
    unsigned x, y, z;
};

/* The structs, as far as they are read. */

struct runtime_launch { /* cudaLaunchConfig_t */
    struct dimensions gridDim, blockDim;
    size_t dynamicSmemBytes;
    handle stream;
};

struct driver_launch { /* CUlaunchConfig */
    unsigned unread[7];
    handle hStream;
};

struct runtime_copy_3d { /* cudaMemcpy3DParms */
    handle srcArray;
    size_t source[7];
    handle dstArray;
    size_t destination[7];
    struct {
        size_t width, height, depth;
    } extent;
    int kind;
};

struct driver_copy_2d { /* CUDA_MEMCPY2D */
    size_t source_position[2];
    int srcMemoryType;
    size_t unread[6];
    int dstMemoryType;
    size_t destination[4];
    size_t WidthInBytes, Height;
};

struct driver_copy_3d { /* CUDA_MEMCPY3D */
    size_t source_position[4];
    int srcMemoryType;
    size_t unread[10];
    int dstMemoryType;
    size_t destination[6];
    size_t WidthInBytes, Height, Depth;
};

/* cudaMemcpyKind, and one more. */
enum direction { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE, INFERRED, PEER };
/* CUmemorytype. */
enum { HOST_MEMORY = 1, UNIFIED_MEMORY = 4 };
/* CU_STREAM_PER_THREAD. */
enum { PER_THREAD_STREAM = 2 };
/* cudaStreamNonBlocking. */
enum { NON_BLOCKING_STREAM = 1 };

static inline enum direction direction_between(int source, int destination)
{
    if (source == UNIFIED_MEMORY || destination == UNIFIED_MEMORY)
        return INFERRED;
    return (enum direction)(2 * (source != HOST_MEMORY) + (destination != HOST_MEMORY));
}

/* With an array on either side, the width is in elements, whose size is not known here. */
static inline uint64_t bytes_of_3d(const struct runtime_copy_3d *copy)
{
    return copy->srcArray || copy->dstArray ? 0 : copy->extent.width * copy->extent.height * copy->extent.depth;
}

#ifndef RANGEKEEPER_TYPES_ONLY

#define HIDDEN __attribute__((visibility("hidden")))

#define HOST_KERNEL rangekeeper_internal_cuda_before_host_kernel
#define DRIVER_KERNEL rangekeeper_internal_cuda_before_driver_kernel
#define GRAPH rangekeeper_internal_cuda_before_graph
#define COPY rangekeeper_internal_cuda_before_copy
typedef uint64_t before_work(uintptr_t what, handle stream, void (*bind)(void));
before_work HOST_KERNEL, DRIVER_KERNEL, GRAPH, COPY;

bool rangekeeper_internal_cuda_after(uint64_t launch, handle stream, int error, uint64_t bytes);
void rangekeeper_internal_cuda_registered(const void *function, const char *name);
void rangekeeper_internal_cuda_found(handle kernel, const char *name, bool driver_knows_name);
void rangekeeper_internal_cuda_alias(handle kernel, const void *original);
void rangekeeper_internal_cuda_forget(handle graph);
void rangekeeper_internal_cuda_profile(bool is_on);
int rangekeeper_internal_cuda_tear_down(int (*call)(uintptr_t), uintptr_t argument, handle doomed);
bool rangekeeper_internal_cuda_has_pools(void);
void rangekeeper_internal_cuda_release(handle context);
void rangekeeper_internal_cuda_release_by_stream(handle stream);

int cudaGetDevice(int *device);
int cudaSetDevice(int device);
int cuCtxFromGreenCtx(handle *context, handle green);
int cudaExecutionCtxStreamCreate(handle *stream, handle context, unsigned flags, int priority);
int cudaStreamDestroy(handle stream);

/* The runtime gives a thread its context only in its first call, and the start event comes before
 * that. If either call fails, the launch fails in the same way. */
static inline void bind_context(void)
{
    int device;
    if (cudaGetDevice(&device) == 0)
        cudaSetDevice(device);
}
#define BIND_RUNTIME bind_context
#define BIND_DRIVER NULL

/* Of module.c. */
extern HIDDEN bool rangekeeper_internal_cuda_has_handler;
HIDDEN void rangekeeper_internal_cuda_add_handler(void);

/* Before any work has been timed there is nothing to harvest. */
static inline void harvest_before_leaving(bool is_timed)
{
    if (!__atomic_load_n(&rangekeeper_internal_cuda_has_handler, __ATOMIC_RELAXED) && is_timed)
        rangekeeper_internal_cuda_add_handler();
}

static inline void release_green_context(handle green)
{
    handle context;
    if (cuCtxFromGreenCtx(&context, green) == 0)
        rangekeeper_internal_cuda_release(context);
}

/* Only a stream leads from the runtime's handle to the driver's. */
static inline void release_execution_context(handle context)
{
    handle stream;
    if (cudaExecutionCtxStreamCreate(&stream, context, NON_BLOCKING_STREAM, 0) == 0) {
        rangekeeper_internal_cuda_release_by_stream(stream);
        cudaStreamDestroy(stream);
    }
}

/* The runtime's own only jump to these, and some linkers wrap that jump too where the runtime is
 * static, which would count each launch twice. */
#define __real___cudaLaunchKernel __real_cudaLaunchKernel
#define __real___cudaLaunchKernel_ptsz __real_cudaLaunchKernel_ptsz

#define WRAPPER(result, name, parameters) \
    result __real_##name parameters;      \
    result __wrap_##name parameters

/* `bytes` is read only after the real call has accepted the arguments. */
#define TIMED(name, null_stream, api, work, what, on, bytes, parameters, arguments)                    \
    WRAPPER(int, name, parameters)                                                                     \
    {                                                                                                  \
        handle given = (on), its_stream = given ? given : (handle)(null_stream);                       \
        uint64_t launch = work((uintptr_t)(what), its_stream, BIND_##api);                             \
        int error = __real_##name arguments;                                                           \
        uint64_t moved = error ? 0 : (bytes);                                                          \
        harvest_before_leaving(rangekeeper_internal_cuda_after(launch, its_stream, error, moved));     \
        return error;                                                                                  \
    }

/* Work on a stream. The null stream is the legacy one, or in the _ptsz form the thread's own. */
#define LAUNCH(name, ...) TIMED(name, 0, __VA_ARGS__)
#define LAUNCH_PTSZ(name, ...) TIMED(name, PER_THREAD_STREAM, __VA_ARGS__)

/* Runs a statement after the real call has succeeded. */
#define AFTER(name, statement, parameters, arguments) \
    WRAPPER(int, name, parameters)                    \
    {                                                 \
        int error = __real_##name arguments;          \
        if (error == 0)                               \
            statement;                                \
        return error;                                 \
    }

/* Runs a statement first. */
#define BEFORE(name, result, statement, parameters, arguments) \
    WRAPPER(result, name, parameters)                          \
    {                                                          \
        statement;                                             \
        return __real_##name arguments;                        \
    }

/* A call that may destroy contexts, after a statement. `argument` stands for `value`, as a number. */
#define ENDING(name, statement, doomed, value, parameters, arguments)                            \
    int __real_##name parameters;                                                                \
    static int call(uintptr_t argument)                                                          \
    {                                                                                            \
        return (void)argument, __real_##name arguments;                                          \
    }                                                                                            \
    WRAPPER(int, name, parameters)                                                               \
    {                                                                                            \
        statement;                                                                               \
        return rangekeeper_internal_cuda_tear_down(call, (uintptr_t)(value), doomed);            \
    }

#define TEAR_DOWN(name, ...) ENDING(name, , __VA_ARGS__)

/* For a context that may leave its events behind, so that `release` must destroy them first. */
#define RELEASE_FIRST(name, release) \
    ENDING(name, if (rangekeeper_internal_cuda_has_pools()) release(context), NULL, context, (handle context), ((handle)argument))

#endif
#endif
