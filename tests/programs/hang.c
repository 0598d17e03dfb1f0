/* A planner that waits for ever in its sixth cycle. */
#include "scenario.h"

#include <stdatomic.h>

/* Time stands still until the hang, so that nothing before it can miss a budget. */
static _Atomic uint64_t hung_at;

static uint64_t read_clock(void) {
    uint64_t since = hung_at;
    return 1000000000 + (since ? clock_ns(CLOCK_MONOTONIC) - since : 0);
}

SCENARIO(deadlock) {
    CHECK_EQ(try_clock(read_clock, 1000000000), RANGEKEEPER_OK);
    for (int cycle = 0;; cycle++) {
        nvtxRangePushA("cycle");
        nvtxRangePushA("sense");
        nvtxRangePop();
        nvtxRangePushA("plan");
        nvtxRangePushA("lock map");
        if (cycle == 5) {
            hung_at = clock_ns(CLOCK_MONOTONIC);
            for (;;) pause();
        }
        nvtxRangePop();
        nvtxRangePop();
        nvtxRangePop();
    }
}
