// Stream capture, by the rules under cuThreadExchangeStreamCaptureMode and cuStreamIsCapturing.
#include "model.h"

namespace sim {

static bool is_legacy(handle stream) {
    return gpu().contexts[gpu().streams[stream].context].legacy_stream == stream;
}

Capture *capture_of(handle stream) {
    auto found = gpu().captures.find(stream);
    return found == gpu().captures.end() ? nullptr : &found->second;
}

void begin_capture(handle given, int mode) {
    handle stream = resolve(given);
    require(!is_legacy(stream), CAPTURE_UNSUPPORTED);
    require(gpu().captures.emplace(stream, Capture{CaptureMode(mode), this_thread().id}).second, ILLEGAL_STATE);
}

handle end_capture(handle stream) {
    auto ended = gpu().captures.extract(resolve(stream));
    require(!ended.empty(), ILLEGAL_STATE);
    require(!ended.mapped().is_invalid, CAPTURE_INVALIDATED);
    return gpu().graphs.add(ended.mapped().graph);
}

std::vector<Capture *> captures_in_the_way(handle stream) {
    std::vector<Capture *> found;
    for (auto &[other, capture] : gpu().captures) {
        const Stream &it = gpu().streams[other];
        if (is_legacy(stream) && it.is_blocking && it.context == gpu().streams[stream].context) found.push_back(&capture);
    }
    return found;
}

void check_captures() {
    const Thread &thread = this_thread();
    bool is_prohibited = false;
    for (auto &[_, capture] : gpu().captures) {
        bool prohibits = capture.thread == thread.id ? capture.mode != RELAXED && thread.capture_mode != RELAXED
                                                     : capture.mode == GLOBAL && thread.capture_mode == GLOBAL;
        capture.is_invalid |= prohibits;
        is_prohibited |= prohibits;
    }
    require(!is_prohibited, CAPTURE_UNSUPPORTED);
}

} // namespace sim
