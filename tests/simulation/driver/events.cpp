#include "driver.h"

constexpr unsigned DISABLE_TIMING = 2;

static Event &queried(handle event) {
    Event &it = gpu().events[event];
    usable(it.context);
    check_captures();
    require(!it.is_captured, CAPTURED_EVENT);
    return it;
}

DRIVER(cuEventCreate, (handle *event, unsigned flags), *event = gpu().events.add({current(), !(flags & DISABLE_TIMING)}))
DRIVER(cuEventDestroy_v2, (handle event), gpu().events.remove(event))
DRIVER(cuEventSynchronize, (handle event), wait_until(queried(event).time))
DRIVER(cuEventQuery, (handle event), require(queried(event).time <= gpu().now, NOT_READY))

// The documentation lists an error for a missing context, and does not say when it is given.
DRIVER_ON_STREAM(cuEventRecord, (handle event, handle stream), {
    require(current_or_null(), INVALID_CONTEXT);
    Event &it = gpu().events[event];
    handle resolved = resolve(on(stream));
    require(gpu().streams[resolved].context == it.context, INVALID_HANDLE);
    it.time = enqueue(resolved, 0);
    it.is_recorded = it.is_unread = true;
    it.is_captured = capture_of(resolved);
})

static float milliseconds_between(Event &start, Event &end) {
    require(start.has_timing && end.has_timing && start.is_recorded && end.is_recorded, INVALID_HANDLE);
    require(start.context == end.context, INVALID_HANDLE);
    require(std::max(start.time, end.time) <= gpu().now, NOT_READY);
    start.is_unread = end.is_unread = false;
    auto ticks = int64_t(end.time / EVENT_RESOLUTION_NS - start.time / EVENT_RESOLUTION_NS);
    return float(double(ticks) * EVENT_RESOLUTION_NS / 1e6);
}

DRIVER(cuEventElapsedTime, (float *elapsed, handle start, handle end), *elapsed = milliseconds_between(queried(start), queried(end)))
