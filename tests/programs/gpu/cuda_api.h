/* The CUDA functions that the test programs call, so that they need no toolkit. */
#ifndef CUDA_API_H
#define CUDA_API_H

#define RANGEKEEPER_TYPES_ONLY
#include "../../../cuda-backend/wrap/wrap.h"

#define LAUNCH_LEGACY(name, api, work, what, on, bytes, parameters, arguments) int name parameters;
#define LAUNCH(name, ...) LAUNCH_LEGACY(name, __VA_ARGS__) LAUNCH_LEGACY(name##_ptsz, __VA_ARGS__)
#define AFTER(name, statement, parameters, arguments) int name parameters;
#define BEFORE(name, result, statement, parameters, arguments) result name parameters;
#define TEAR_DOWN(name, doomed, value, parameters, arguments) int name parameters;
#define RELEASE_FIRST(name, release) int name(handle context);
#include "../../../cuda-backend/wrap/calls.inc"

int cudaGetDevice(int *device);
int cudaSetDevice(int device);
int cudaGetLastError(void);
int cudaPeekAtLastError(void);
int cudaDeviceSynchronize(void);
int cudaStreamCreateWithFlags(handle *stream, unsigned flags);
int cudaStreamDestroy(handle stream);
int cudaStreamBeginCapture(handle stream, int mode);
int cudaStreamEndCapture(handle stream, handle *graph);
int cudaGraphInstantiate(handle *executable, handle graph, unsigned long long flags);
int cudaGreenCtxCreate(handle *green, handle resources, int device, unsigned flags);
int cudaExecutionCtxStreamCreate(handle *stream, handle green, unsigned flags, int priority);

int cuInit(unsigned flags);
int cuCtxCreate_v2(handle *context, unsigned flags, int device);
int cuGreenCtxCreate(handle *green, handle resources, int device, unsigned flags);
int cuGreenCtxStreamCreate(handle *stream, handle green, unsigned flags, int priority);
int cuCtxGetCurrent(handle *context);
int cuCtxSetCurrent(handle context);
int cuDevicePrimaryCtxRetain(handle *context, int device);
int cuThreadExchangeStreamCaptureMode(int *mode);
int cuEventCreate(handle *event, unsigned flags);
int cuEventRecord(handle event, handle stream);
int cuEventQuery(handle event);
int cuEventElapsedTime(float *milliseconds, handle start, handle end);
int cuModuleLoadData(handle *module, const void *image);
int cuModuleUnload(handle module);
int cuLibraryLoadData(handle *library, const void *image, void *, void **, unsigned, void *, void **, unsigned);

enum { BLOCKING, NON_BLOCKING };
enum { GLOBAL_MODE, THREAD_LOCAL_MODE, RELAXED_MODE };
enum { DEVICE_MEMORY = 2 };

enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    UNLOADING = 4,
    INVALID_DEVICE_FUNCTION = 98,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    CAPTURE_IMPLICIT = 906,
    CAPTURED_EVENT = 907,
    STREAM_DETACHED = 917,
};

#endif
