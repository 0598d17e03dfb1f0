/* A counter's sample that says only "unchanged", after a value that was not recorded as usual. */
#define STRICT
#include "schema.h"
#include "supervised.h"

static void limit_to_90(void) { set((rangekeeper_budget){.name = "heat", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = 90}); }

/* The value of the alarm that it raises, or 0. */
static double unchanged(uint64_t counter) {
    collect(), alarm_count = 0;
    nvtxCounterSampleNoValue(NULL, counter, NVTX_COUNTER_SAMPLE_UNCHANGED), collect();
    return alarm_count ? alarms[0].value : 0;
}

static uint64_t of_this_thread(const char *name) {
    return nvtxCounterRegister(NULL, &(nvtxCounterAttr_t){.structSize = sizeof(nvtxCounterAttr_t), .name = name, .scopeId = NVTX_SCOPE_CURRENT_SW_THREAD});
}

SCENARIO(changes_while_recording_is_off) {
    begin(), limit_to_90();
    uint64_t group = new_counter("group", register_schema(NULL, NULL, 0, &(nvtxPayloadSchemaEntry_t){.type = TYPE(INT64)}, 1, 0));
    const uint64_t counters[] = {new_counter("heat", 0), of_this_thread("heat")};
    for (int turn = 0; turn < 4; turn++) {
        rangekeeper_set_recording(0);
        nvtxCounterSampleInt64(NULL, counters[turn / 2], turn % 2 ? 50 : 120);
        /* While it is on, these would count as skipped. */
        nvtxCounterSampleInt64(NULL, 0, 1), submit_batch(group, counters, 12);
        rangekeeper_set_recording(1);
        CHECK(unchanged(counters[turn / 2]) == (turn % 2 ? 0 : 120));
    }
    finish();
}

SCENARIO(budgets_after_a_threads_value) {
    begin();
    uint64_t counter = of_this_thread("heat");
    nvtxCounterSampleInt64(NULL, counter, 120), limit_to_90();
    CHECK(unchanged(counter) == 120);
    nvtxCounterSampleInt64(NULL, counter, 130);
    set((rangekeeper_budget){.name = "heat", .domain = "", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = 100});
    CHECK(unchanged(counter) == 130);
}

/* Its last values are past the limit of a batch. The argument says whether it is recorded. */
SCENARIO(a_batch_that_is_too_long) {
    static uint8_t values[10000];
    begin(), limit_to_90();
    uint64_t counter = new_counter("heat", TYPE(UINT8));
    rangekeeper_set_recording(atoi(arguments[0])), submit_batch(counter, values, sizeof values), rangekeeper_set_recording(1);
    collect();
    CHECK_EQ((last_status & RANGEKEEPER_DEGRADED_CALL_LOST) != 0, atoi(arguments[0]));
    for (int poll = 0; poll < 30; poll++) wait_for(50 * MS), collect();
    CHECK_EQ(last_status, RANGEKEEPER_SUPERVISING);
    CHECK(unchanged(counter) == 0 && last_status == RANGEKEEPER_DEGRADED_CALL_LOST);
    finish();
}

/* The argument says whether they have the thread for their scope. */
SCENARIO(two_counters_in_one_row) {
    begin(), set((rangekeeper_budget){.name = "heat #", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = 90});
    int is_scoped = atoi(arguments[0]);
    uint64_t cool = is_scoped ? of_this_thread("heat 1") : new_counter("heat 1", 0);
    uint64_t hot = is_scoped ? of_this_thread("heat 2") : new_counter("heat 2", 0);
    nvtxCounterSampleInt64(NULL, cool, 50), nvtxCounterSampleInt64(NULL, hot, 120);
    CHECK(unchanged(cool) == 0 && last_status == RANGEKEEPER_DEGRADED_CALL_LOST);
    finish();
}
