// Streams, their captures, and the graphs that come of them.
#include "runtime.h"

RUNTIME(cudaStreamCreateWithFlags, (handle *stream, unsigned flags), *stream = create_stream(flags))
RUNTIME(cudaStreamDestroy, (handle stream), gpu().streams.remove(resolve(stream)))
RUNTIME_ON_STREAM(cudaStreamSynchronize, (handle stream), wait_until(enqueue(on(stream), 0)))
RUNTIME_ON_STREAM(cudaStreamBeginCapture, (handle stream, int mode), begin_capture(on(stream), mode))
RUNTIME_ON_STREAM(cudaStreamEndCapture, (handle stream, handle *graph), *graph = nullptr; *graph = end_capture(on(stream)))

RUNTIME(cudaGraphInstantiate, (handle *executable, handle graph, unsigned long long), *executable = gpu().graphs.add(gpu().graphs[graph]))
RUNTIME(cudaGraphDestroy, (handle graph), gpu().graphs.remove(graph))
RUNTIME(cudaGraphExecDestroy, (handle executable), gpu().graphs.remove(executable))
RUNTIME_ON_STREAM(cudaGraphLaunch, (handle executable, handle stream), enqueue(on(stream), gpu().graphs[executable].nanoseconds))
