// What the kernels of `rangekeeper gpu-probe` and `cargo xtask gpu-check` do. No PTX is executed.
#include "driver.h"

#include <cstdlib>

// The GPU's own work to start and to retire one of these kernels.
constexpr uint64_t OVERHEAD_NS = 2000, FLOP_PER_NS = 256;

template <class T> static T argument(const Launch &launch, int index) {
    return *static_cast<T *>(launch.arguments[index]);
}

// SIMULATION_TIMER_PERCENT makes the GPU's timer disagree with its events.
static uint64_t spin(const Launch &launch) {
    const char *percent = getenv("SIMULATION_TIMER_PERCENT");
    auto nanoseconds = argument<uint64_t>(launch, 1);
    *argument<uint64_t *>(launch, 0) = nanoseconds;
    return OVERHEAD_NS + nanoseconds * 100 / (percent ? atoi(percent) : 100);
}

// The work of a round is counted in the PTX, so that the probe's own count is put to the test.
static uint64_t multiply_and_add(const Launch &launch) {
    const std::string &ptx = gpu().modules.live.begin()->second.image, instruction = "fma.rn.f32";
    uint64_t flop = 0;
    for (size_t at = ptx.find(instruction); at != ptx.npos; at = ptx.find(instruction, at + 1)) flop += 2;
    return OVERHEAD_NS + flop * launch.grid.x * launch.block.x * argument<uint32_t>(launch, 1) / FLOP_PER_NS;
}

[[maybe_unused]] static const int registered = call("loading the driver", [] {
    for (const char *name : {"gate", "spin_a", "spin_b", "spin_c", "spin_d"}) gpu().kernels[name] = spin;
    gpu().kernels["probe_empty"] = [](const Launch &) { return OVERHEAD_NS; };
    gpu().kernels["probe_fma"] = multiply_and_add;
});
