// NVIDIA's C++ wrapper, in static objects and while an exception unwinds.
#include <nvtx3/nvtx3.hpp>
#include <stdexcept>

struct planner {
    static constexpr char const *name{"planner"};
};

static nvtx3::unique_range whole_life{"whole life"};

static void search() {
    NVTX3_FUNC_RANGE_IN(planner);
    nvtx3::scoped_range inner{"throws"};
    throw std::runtime_error("no path");
}

int main() {
    for (int i = 0; i < 10; i++) {
        try {
            search();
        } catch (const std::runtime_error &) {
            nvtx3::mark_in<planner>("caught");
        }
    }
}
