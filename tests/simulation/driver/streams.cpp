// Streams, their captures, and the graphs that come of them.
#include "driver.h"

DRIVER(cuStreamCreate, (handle *stream, unsigned flags), *stream = create_stream(flags))
DRIVER(cuStreamDestroy_v2, (handle stream), gpu().streams.remove(resolve(stream)))
DRIVER_ON_STREAM(cuStreamGetCtx, (handle stream, handle *context), *context = gpu().streams[resolve(on(stream))].context)
DRIVER_ON_STREAM(cuStreamSynchronize, (handle stream), wait_until(enqueue(on(stream), 0)))

DRIVER_ON_STREAM(cuStreamQuery, (handle stream), {
    check_captures();
    require(enqueue(on(stream), 0) <= gpu().now, NOT_READY);
})

DRIVER_ON_STREAM(cuStreamWaitEvent, (handle stream, handle event, unsigned), {
    uint64_t &busy_until = gpu().streams[resolve(on(stream))].busy_until;
    busy_until = std::max(busy_until, gpu().events[event].time);
})

DRIVER_ON_STREAM(cuStreamBeginCapture_v2, (handle stream, int mode), begin_capture(on(stream), mode))
DRIVER_ON_STREAM(cuStreamEndCapture, (handle stream, handle *graph), *graph = nullptr; *graph = end_capture(on(stream)))
DRIVER(cuThreadExchangeStreamCaptureMode, (CaptureMode *mode), std::swap(*mode, this_thread().capture_mode))

DRIVER_ON_STREAM(cuStreamIsCapturing, (handle stream, int *status), {
    handle resolved = resolve(on(stream));
    require(captures_in_the_way(resolved).empty(), CAPTURE_IMPLICIT);
    const Capture *capture = capture_of(resolved);
    *status = capture ? 1 + capture->is_invalid : 0;
})

DRIVER(cuGraphInstantiateWithFlags, (handle *executable, handle graph, unsigned long long), *executable = gpu().graphs.add(gpu().graphs[graph]))
DRIVER(cuGraphDestroy, (handle graph), gpu().graphs.remove(graph))
DRIVER(cuGraphExecDestroy, (handle executable), gpu().graphs.remove(executable))
DRIVER_ON_STREAM(cuGraphLaunch, (handle executable, handle stream), enqueue(on(stream), gpu().graphs[executable].nanoseconds))
