/* The known problems of cert/problems.md in which a timing fault goes unreported. */
#define STRICT
#include "supervised.h"

static void expect_silence(void) {
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    CHECK_EQ(alarm_count, 0);
}

SCENARIO(recording_off_between_polls) {
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    expect_silence();
    rangekeeper_set_recording(0), timed("plan", 2 * MS), rangekeeper_set_recording(1);
    expect_silence();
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

SCENARIO(a_large_integer) {
    begin();
    set((rangekeeper_budget){.name = "depth", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = 0x1p53});
    nvtxEventAttributes_t event = named("depth");
    event.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, event.payload.ullValue = (UINT64_C(1) << 53) + 1;
    nvtxMarkEx(&event);
    expect_silence();
}
