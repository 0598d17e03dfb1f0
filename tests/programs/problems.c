/* The known problems of cert/problems.md in which a timing fault goes unreported. */
#define STRICT
#include "supervised.h"

static void expect_silence(void) {
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    CHECK_EQ(alarm_count, 0);
}

SCENARIO(a_pop_too_many_inside_another_range) {
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    nvtxRangePushA("around"), nvtxRangePushA("plan"), nvtxRangePop();
    now += 2 * MS;
    nvtxRangePop();
    expect_silence();
}

static void *beat(void *unused) {
    timed("beat", 0);
    return unused;
}

SCENARIO(one_of_two_threads_dies) {
    begin();
    set((rangekeeper_budget){.name = "beat", .period_ns = 10 * MS});
    join(start_thread(beat, NULL));
    for (int cycle = 0; cycle < 10; cycle++) timed("beat", 10 * MS), expect_silence();
}
