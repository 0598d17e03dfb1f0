// The simulated GPU. An API function runs its body inside `driver_call` or `call`, under one lock.
// A body that fails throws its Status.
#pragma once

#define RANGEKEEPER_TYPES_ONLY
#include "../../../cuda-backend/wrap/wrap.h"
#include "handles.h"

#include <functional>

namespace sim {

// The driver and the runtime give these the same numbers.
enum Status : int {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    NOT_INITIALIZED = 3,
    DEINITIALIZED = 4,
    INVALID_DEVICE_FUNCTION = 98,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    ILLEGAL_STATE = 401,
    NOT_READY = 600,
    CONTEXT_IS_DESTROYED = 709,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
    CAPTURE_IMPLICIT = 906,
    CAPTURED_EVENT = 907,
    STREAM_DETACHED = 917,
};

enum CaptureMode : int { GLOBAL, THREAD_LOCAL, RELAXED };
constexpr int DEVICES = 2;
constexpr uint64_t EVENT_RESOLUTION_NS = 500, COPIED_BYTES_PER_NS = 8;
inline const handle LEGACY = reinterpret_cast<handle>(1), PER_THREAD = reinterpret_cast<handle>(2);

struct Graph {
    uint64_t nanoseconds = 0, nodes = 0;
};

struct Capture {
    CaptureMode mode;
    uint64_t thread;
    bool is_invalid = false;
    Graph graph = {};
};

struct Stream {
    handle context;
    bool is_blocking;
    uint64_t busy_until = 0;
    bool is_green = false, is_detached = false;
};

struct Context {
    int device;
    // A primary context keeps its handle when it is reset, and is inactive until it is next retained.
    bool is_primary, is_active = false;
    uint64_t id = 0, retains = 0;
    Status sticky_error = SUCCESS;
    handle legacy_stream = nullptr;
    std::map<uint64_t, handle> per_thread_streams = {};
};

struct Event {
    handle context;
    bool has_timing, is_recorded = false, is_captured = false, is_unread = false;
    uint64_t time = 0;
};

// A module, or a library, which has no context.
struct Module {
    handle context;
    std::string image;
};

// A CUfunction, or a CUkernel, which has no context.
struct Function {
    handle context, module;
    std::string name;
};

struct Launch {
    dimensions grid, block;
    void **arguments;
};

struct Gpu {
    uint64_t now = 0, contexts_made = 0;
    bool is_initialised = false, is_shut_down = false, is_forked = false;
    handle primary[DEVICES] = {};
    // A heap reuses addresses, so the handles that the backend remembers are reused here.
    Handles<Context> contexts{"context", 1, Reuse::AT_ONCE};
    Handles<Function> functions{"function", 2, Reuse::AT_ONCE};
    Handles<Graph> graphs{"graph", 3, Reuse::AT_ONCE};
    Handles<handle> green_contexts{"green context", 7, Reuse::NEVER};
    Handles<Module> modules{"module", 4, Reuse::NEVER};
    Handles<Stream> streams{"stream", 5, Reuse::NEVER};
    Handles<Event> events{"event", 6, Reuse::NEVER};
    std::map<handle, Capture> captures;
    // By kernel name: what a launch does, and how long it takes. Other kernels only take time.
    std::map<std::string, std::function<uint64_t(const Launch &)>> kernels;
};

struct Thread {
    uint64_t id;
    std::vector<handle> contexts = {};
    CaptureMode capture_mode = GLOBAL;
};

// ---- calls.cpp ----

Gpu &gpu();
Thread &this_thread();
int call(const char *function, const std::function<void()> &body);
int driver_call(const char *function, const std::function<void()> &body);
void initialise();
inline void require(bool condition, Status otherwise) {
    if (!condition) throw otherwise;
}

// ---- contexts.cpp ----

handle current_or_null();
void set_current(handle context);
// These two throw unless the context can do work.
Context &usable(handle context);
handle current();
handle create_context(int device);
void destroy_context(handle context);
// A green context's own handle is not that of its CUcontext. Its events and streams outlive it.
handle create_green_context(int device);
handle context_of_green(handle green);
void destroy_green_context(handle green);
handle create_green_stream(handle green, unsigned flags);
handle primary_context(int device);
// Each of these does nothing if it has been done.
void activate(handle context);
void deactivate(handle context);

// ---- streams.cpp ----

handle create_stream(unsigned flags);
// Takes the special handles too. Null is the legacy stream.
handle resolve(handle stream);
inline handle or_per_thread(handle stream) { return stream ? stream : PER_THREAD; }
// Puts work on a stream, or into its capture, and says when it ends.
uint64_t enqueue(handle stream, uint64_t nanoseconds);
void launch(const std::string &kernel, const Launch &launch, handle stream);
// Takes the time. With `to` and `from` it also moves the bytes: device memory is host memory.
void copy(handle stream, uint64_t bytes, void *to = nullptr, const void *from = nullptr);
uint64_t end_of_work(handle context);
// What every synchronising function does.
void wait_until(uint64_t time);

// ---- capture.cpp ----

Capture *capture_of(handle resolved_stream);
void begin_capture(handle stream, int mode);
handle end_capture(handle stream);
// The captures on blocking streams, if this is the legacy stream, which would have to wait for them.
std::vector<Capture *> captures_in_the_way(handle resolved_stream);
// For a call that is "potentially unsafe": it fails, and breaks each capture that prohibits it.
void check_captures();

} // namespace sim
