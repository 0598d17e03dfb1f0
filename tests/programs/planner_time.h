/*
 * Included before examples/pipeline.cpp, this makes its planner's times the same on any machine. Time
 * passes only when the planner reads the clock, which it does as it computes, and ranges use that time.
 */
#include <nvtx3/nvtx3.hpp>
#include <rangekeeper.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <thread>

inline std::atomic<uint64_t> planner_ns{1000000000};
inline thread_local bool is_planner;

namespace std::chrono {
struct planner_clock {
    static steady_clock::time_point now() {
        return is_planner ? steady_clock::time_point{nanoseconds{planner_ns += 1000}} : steady_clock::now();
    }
};
}  // namespace std::chrono

inline const int planner_clock_result = [] {
    const rangekeeper_clock clock{sizeof clock, RANGEKEEPER_CLOCK_APPLICATION, 1000000000,
                                  [] { return planner_ns.load(); }};
    return rangekeeper_use_clock(&clock);
}();

#define steady_clock planner_clock
#define nvtxNameOsThreadA(id, name) (is_planner = std::strcmp(name, "planner") == 0, nvtxNameOsThreadA(id, name))
