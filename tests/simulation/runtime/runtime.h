// How a runtime function is defined.
#pragma once

#include "../model/model.h"

using namespace sim;

// Loads the driver if need be, and keeps a failure as the thread's last error.
int runtime_call(const char *function, const std::function<void()> &body);
// Gives the thread a context unless it has one, as most runtime functions do first.
void bind_context();

#define RUNTIME_UNBOUND(name, parameters, ...) \
    extern "C" int name parameters { return runtime_call(#name, [&] { __VA_ARGS__; }); }

#define RUNTIME(name, parameters, ...) RUNTIME_UNBOUND(name, parameters, bind_context(); __VA_ARGS__)

// Also defines the _ptsz form. In both, `on` turns the caller's stream into the one that is meant.
#define RUNTIME_ON_STREAM(name, parameters, ...)                                   \
    RUNTIME(name, parameters, auto on = [](handle it) { return it; }; __VA_ARGS__) \
    RUNTIME(name##_ptsz, parameters, auto on = or_per_thread; __VA_ARGS__)
