/*
 * The driver functions that the check calls, so that it needs no CUDA toolkit. All are in CUDA 11.4.
 * With DRIVER_STUB they are defined instead, for a library to link against where there is no driver.
 */
#ifndef DRIVER_H
#define DRIVER_H

#include <stddef.h>

/* Including NVIDIA's cuda.h first holds the declarations below against its own. */
#ifndef CUDA_VERSION
typedef int CUresult, CUdevice, CUstreamCaptureMode;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;
enum { CUDA_SUCCESS = 0, CUDA_ERROR_NOT_READY = 600, CU_STREAM_NON_BLOCKING = 1 };
enum { CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, CU_STREAM_CAPTURE_MODE_RELAXED };
#define CU_STREAM_PER_THREAD ((CUstream)2)
#endif

#ifdef DRIVER_STUB
#define DRIVER(name, ...) CUresult name(void) { return 34; /* CUDA_ERROR_STUB_LIBRARY */ }
#else
#define DRIVER(name, ...) CUresult name(__VA_ARGS__);
#endif

DRIVER(cuInit, unsigned flags)
DRIVER(cuGetErrorName, CUresult error, const char **name)
DRIVER(cuDriverGetVersion, int *version)
DRIVER(cuDeviceGet, CUdevice *device, int ordinal)
DRIVER(cuDeviceGetName, char *name, int space, CUdevice device)

DRIVER(cuDevicePrimaryCtxRetain, CUcontext *context, CUdevice device)
DRIVER(cuDevicePrimaryCtxRelease_v2, CUdevice device)
DRIVER(cuDevicePrimaryCtxReset_v2, CUdevice device)
DRIVER(cuCtxCreate_v2, CUcontext *context, unsigned flags, CUdevice device)
DRIVER(cuCtxDestroy_v2, CUcontext context)
DRIVER(cuCtxSetCurrent, CUcontext context)
DRIVER(cuCtxSynchronize, void)

DRIVER(cuModuleLoadData, CUmodule *module, const void *image)
DRIVER(cuModuleGetFunction, CUfunction *function, CUmodule module, const char *name)
DRIVER(cuLaunchKernel, CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y,
       unsigned z, unsigned shared, CUstream stream, void **arguments, void **extra)

DRIVER(cuStreamCreate, CUstream *stream, unsigned flags)
DRIVER(cuStreamDestroy_v2, CUstream stream)
DRIVER(cuEventCreate, CUevent *event, unsigned flags)
DRIVER(cuEventRecord, CUevent event, CUstream stream)
DRIVER(cuEventQuery, CUevent event)
DRIVER(cuEventElapsedTime, float *milliseconds, CUevent start, CUevent end)

DRIVER(cuMemAlloc_v2, CUdeviceptr *address, size_t bytes)
DRIVER(cuMemAllocHost_v2, void **address, size_t bytes)
DRIVER(cuMemcpyDtoH_v2, void *to, CUdeviceptr from, size_t bytes)
DRIVER(cuMemcpyHtoDAsync_v2, CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
DRIVER(cuMemcpyDtoHAsync_v2, void *to, CUdeviceptr from, size_t bytes, CUstream stream)
DRIVER(cuMemcpyDtoDAsync_v2, CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)

DRIVER(cuStreamBeginCapture_v2, CUstream stream, CUstreamCaptureMode mode)
DRIVER(cuStreamEndCapture, CUstream stream, CUgraph *graph)
DRIVER(cuGraphGetNodes, CUgraph graph, CUgraphNode *nodes, size_t *count)
DRIVER(cuGraphInstantiateWithFlags, CUgraphExec *executable, CUgraph graph, unsigned long long flags)
DRIVER(cuGraphLaunch, CUgraphExec executable, CUstream stream)
DRIVER(cuGraphExecDestroy, CUgraphExec executable)

#endif
