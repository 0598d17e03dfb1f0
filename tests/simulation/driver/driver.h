// How a driver function is defined.
#pragma once

#include "../model/model.h"

using namespace sim;

#define DRIVER(name, parameters, ...) \
    extern "C" int name parameters { return driver_call(#name, [&] { __VA_ARGS__; }); }

// Also defines the _ptsz form. In both, `on` turns the caller's stream into the one that is meant.
#define DRIVER_ON_STREAM(name, parameters, ...)                                   \
    DRIVER(name, parameters, auto on = [](handle it) { return it; }; __VA_ARGS__) \
    DRIVER(name##_ptsz, parameters, auto on = or_per_thread; __VA_ARGS__)
