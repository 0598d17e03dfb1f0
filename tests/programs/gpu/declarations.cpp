// Holds what Rangekeeper declares for itself against NVIDIA's headers. It is only compiled.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <cuda.h>
#include <cudaProfiler.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>

#define RANGEKEEPER_TYPES_ONLY
#include "wrap.h"

#include <string_view>
#include <type_traits>

// ---- What only one of the two releases has, and the other's pass therefore cannot check ----

#if CUDA_VERSION < 13000
enum { CUDA_ERROR_STREAM_DETACHED = 917 };
int cudaExecutionCtxStreamCreate(handle *, handle, unsigned, int), cudaExecutionCtxDestroy(handle);
#else
int cudaThreadExit();
#endif

// ---- Whether our type can stand for theirs in a call ----

template <class T> constexpr bool is_number = std::is_integral_v<T> || std::is_enum_v<T>;

template <class Ours, class Theirs> constexpr bool fits() {
    using namespace std;
    if constexpr (is_pointer_v<Ours> && is_pointer_v<Theirs>) {
        using To = remove_cv_t<remove_pointer_t<Ours>>;
        if constexpr (is_void_v<To>) return true;
        else return fits<To, remove_cv_t<remove_pointer_t<Theirs>>>();
    } else if constexpr (is_number<Ours> && is_number<Theirs>) {
        return sizeof(Ours) == sizeof(Theirs);
    } else {
        return is_same_v<Ours, Theirs>;
    }
}

template <class Result, class... Ours, class TheirResult, class... Theirs>
constexpr bool call_fits(Result (*)(Ours...), TheirResult (*)(Theirs...)) {
    if constexpr (sizeof...(Ours) != sizeof...(Theirs)) return false;
    else return fits<Result, TheirResult>() && (fits<Ours, Theirs>() && ...);
}

#define STANDS_FOR(ours, theirs) \
    template <> constexpr bool fits<ours, theirs>() { return sizeof(ours) <= sizeof(theirs); }

#define FIELD(ours, theirs, field)                                      \
    static_assert(offsetof(ours, field) == offsetof(theirs, field) &&   \
                      fits<decltype(ours::field), decltype(theirs::field)>(), "mismatch: " #ours "." #field);

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)

// A call of `name` in a program must reach `symbol`, which must take our parameters.
#define FUNCTION(name, symbol, result, parameters)                                                     \
    static_assert(std::string_view(EXPANDED(name)) == symbol, "mismatch: " symbol " is another symbol"); \
    static_assert(call_fits(static_cast<result(*) parameters>(nullptr), static_cast<decltype(&name)>(nullptr)), "mismatch: " symbol);

// Written by the test: the driver table, or the symbols that no program names itself.
#include "generated.inc"

#ifndef __CUDA_API_VERSION_INTERNAL

// ---- wrap.h ----

static_assert(sizeof(dimensions) == sizeof(dim3) && std::is_trivially_copyable_v<dim3>);
STANDS_FOR(dimensions, dim3)
FIELD(dimensions, dim3, x) FIELD(dimensions, dim3, y) FIELD(dimensions, dim3, z)

STANDS_FOR(runtime_launch, cudaLaunchConfig_t)
FIELD(runtime_launch, cudaLaunchConfig_t, stream)
STANDS_FOR(driver_launch, CUlaunchConfig)
FIELD(driver_launch, CUlaunchConfig, hStream)

using extent = decltype(runtime_copy_3d::extent);
STANDS_FOR(extent, cudaExtent)
FIELD(extent, cudaExtent, width) FIELD(extent, cudaExtent, height) FIELD(extent, cudaExtent, depth)
STANDS_FOR(runtime_copy_3d, cudaMemcpy3DParms)
FIELD(runtime_copy_3d, cudaMemcpy3DParms, srcArray) FIELD(runtime_copy_3d, cudaMemcpy3DParms, dstArray)
FIELD(runtime_copy_3d, cudaMemcpy3DParms, extent) FIELD(runtime_copy_3d, cudaMemcpy3DParms, kind)

#define DRIVER_COPY(ours, theirs)                                             \
    STANDS_FOR(ours, theirs)                                                  \
    FIELD(ours, theirs, srcMemoryType) FIELD(ours, theirs, dstMemoryType)     \
    FIELD(ours, theirs, WidthInBytes) FIELD(ours, theirs, Height)
DRIVER_COPY(driver_copy_2d, CUDA_MEMCPY2D)
DRIVER_COPY(driver_copy_3d, CUDA_MEMCPY3D)
FIELD(driver_copy_3d, CUDA_MEMCPY3D, Depth)

#define VALUE(ours, theirs) static_assert(+ours == +theirs, "mismatch: " #ours);
VALUE(HOST_TO_HOST, cudaMemcpyHostToHost)
VALUE(HOST_TO_DEVICE, cudaMemcpyHostToDevice)
VALUE(DEVICE_TO_HOST, cudaMemcpyDeviceToHost)
VALUE(DEVICE_TO_DEVICE, cudaMemcpyDeviceToDevice)
VALUE(INFERRED, cudaMemcpyDefault)
VALUE(NON_BLOCKING_STREAM, cudaStreamNonBlocking)
VALUE(HOST_MEMORY, CU_MEMORYTYPE_HOST)
VALUE(UNIFIED_MEMORY, CU_MEMORYTYPE_UNIFIED)

// These are casts to a pointer, and so no constant expressions.
static_assert(PER_THREAD_STREAM == 2 && std::string_view(EXPANDED(CU_STREAM_PER_THREAD)) == "((CUstream)0x2)" &&
                  std::string_view(EXPANDED(cudaStreamPerThread)) == "((cudaStream_t)0x2)",
              "mismatch: PER_THREAD_STREAM");

FUNCTION(cudaGetDevice, "cudaGetDevice", int, (int *))
FUNCTION(cudaSetDevice, "cudaSetDevice", int, (int))
FUNCTION(cuCtxFromGreenCtx, "cuCtxFromGreenCtx", int, (handle *, handle))
FUNCTION(cudaExecutionCtxStreamCreate, "cudaExecutionCtxStreamCreate", int, (handle *, handle, unsigned, int))
FUNCTION(cudaStreamDestroy, "cudaStreamDestroy", int, (handle))

// ---- calls.inc ----

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define SUFFIX "_ptsz"
#else
#define SUFFIX ""
#endif

#define LAUNCH(name, api, work, what, on, bytes, parameters, arguments) FUNCTION(name, #name SUFFIX, int, parameters)
#define LAUNCH_LEGACY(name, api, work, what, on, bytes, parameters, arguments) FUNCTION(name, #name, int, parameters)
#define AFTER(name, statement, parameters, arguments) FUNCTION(name, #name, int, parameters)
#define BEFORE(name, result, statement, parameters, arguments) FUNCTION(name, #name, result, parameters)
#define TEAR_DOWN(name, doomed, value, parameters, arguments) FUNCTION(name, #name, int, parameters)
#define RELEASE_FIRST(name, release) FUNCTION(name, #name, int, (handle))

#include "calls.inc"

#endif
