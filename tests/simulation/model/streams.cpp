// When work runs. Its end is known as soon as it is enqueued, and it is done once the clock is there.
#include "model.h"

#include <cstdlib>
#include <cstring>

namespace sim {

handle create_stream(unsigned flags) {
    constexpr unsigned NON_BLOCKING = 1;
    return gpu().streams.add({current(), !(flags & NON_BLOCKING)});
}

handle resolve(handle stream) {
    if (!stream || stream == LEGACY) return usable(current()).legacy_stream;
    if (stream == PER_THREAD) {
        handle &own = usable(current()).per_thread_streams[this_thread().id];
        return own ? own : own = create_stream(0);
    }
    require(!gpu().streams[stream].is_detached, STREAM_DETACHED);
    usable(gpu().streams[stream].context);
    return stream;
}

// The legacy stream waits for its context's blocking streams, and they for it.
static uint64_t earliest_start(handle stream) {
    const Stream &it = gpu().streams[stream];
    handle legacy = gpu().contexts[it.context].legacy_stream;
    uint64_t start = std::max(gpu().now, it.busy_until);
    for (auto &[other, its] : gpu().streams.live) {
        bool must_wait = stream == legacy ? its.is_blocking : it.is_blocking && other == legacy;
        if (must_wait && its.context == it.context) start = std::max(start, its.busy_until);
    }
    return start;
}

uint64_t enqueue(handle given, uint64_t nanoseconds) {
    handle stream = resolve(given);
    if (Capture *capture = capture_of(stream)) {
        require(!capture->is_invalid, CAPTURE_INVALIDATED);
        capture->graph.nanoseconds += nanoseconds;
        capture->graph.nodes++;
        return 0;
    }
    auto in_the_way = captures_in_the_way(stream);
    for (Capture *capture : in_the_way) capture->is_invalid = true;
    require(in_the_way.empty(), CAPTURE_IMPLICIT);
    return gpu().streams[stream].busy_until = earliest_start(stream) + nanoseconds;
}

void launch(const std::string &kernel, const Launch &launch, handle stream) {
    auto volume = [](dimensions size) { return uint64_t{size.x} * size.y * size.z; };
    uint64_t threads = volume(launch.grid) * volume(launch.block);
    require(threads > 0 && volume(launch.block) <= 1024, INVALID_VALUE);
    const Stream &it = gpu().streams[resolve(stream)];
    require(it.is_green || it.context == current(), INVALID_HANDLE);
    auto known = gpu().kernels.find(kernel);
    enqueue(stream, known == gpu().kernels.end() ? threads : known->second(launch));
}

void copy(handle stream, uint64_t bytes, void *to, const void *from) {
    enqueue(stream, bytes / COPIED_BYTES_PER_NS);
    if (to && from) memmove(to, from, bytes);
}

uint64_t end_of_work(handle context) {
    uint64_t end = 0;
    for (auto &[_, stream] : gpu().streams.live) {
        if (stream.context == context) end = std::max(end, stream.busy_until);
    }
    return end;
}

void wait_until(uint64_t time) {
    if (!getenv("SIMULATION_ALLOW_WAITS")) fail_test("it waits for the GPU");
    check_captures();
    gpu().now = std::max(gpu().now, time);
}

} // namespace sim
