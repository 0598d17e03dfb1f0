/* The states of budgets, and what keeps the status from being positive, through the C API of either library. */
#include "supervised.h"

#include "schema.h"

#include <stddef.h>

static atomic_int recoveries;

static void on_recovery(void *context, const rangekeeper_budget_state *state) {
    CHECK(context == &recoveries && state->state == RANGEKEEPER_STATE_GOOD);
    CHECK(strcmp(state->name, "plan") == 0 && strcmp(state->domain, "") == 0);
    recoveries++;
}

SCENARIO(a_range_hangs_and_recovers) {
    begin();
    CHECK_EQ(rangekeeper_set_recovery_handler(on_recovery, &recoveries), RANGEKEEPER_OK);
    set((rangekeeper_budget){.name = "rare", .max_ns = MS});
    set((rangekeeper_budget){.name = "plan", .domain = "", .max_ns = MS});
    CHECK_EQ(rangekeeper_state_of("plan", NULL), RANGEKEEPER_STATE_WAITING);
    CHECK_EQ(rangekeeper_state_of("plan", "arm"), RANGEKEEPER_ERROR_ARGUMENT);
    nvtxRangePushA("plan");
    for (int i = 0; i < 2; i++) {
        now += 5 * MS;
        expect_status(RANGEKEEPER_DEGRADED_FAILING, "failing");
    }
    rangekeeper_budget_state state = {.size = sizeof state};
    CHECK_EQ(rangekeeper_get_budget_state(0, &state), RANGEKEEPER_OK);
    CHECK(state.state == RANGEKEEPER_STATE_WAITING && strcmp(state.name, "rare") == 0 && !state.domain);
    CHECK_EQ(rangekeeper_get_budget_state(1, &state), RANGEKEEPER_OK);
    CHECK(state.state == RANGEKEEPER_STATE_STALLED && recoveries == 0);
    CHECK_EQ(rangekeeper_get_budget_state(2, &state), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_get_budget_state(0, &(rangekeeper_budget_state){.size = 4}), RANGEKEEPER_ERROR_ARGUMENT);
    nvtxRangePop();
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    CHECK(rangekeeper_state_of("plan", "") == RANGEKEEPER_STATE_GOOD && recoveries == 1 && alarm_count == 2);
    end();
}

SCENARIO(a_stall_comes_before_its_handler) {
    begin();
    set_alarm_handler(NULL);
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    nvtxRangePushA("plan");
    now += 2 * MS;
    collect();
    set_alarm_handler(on_alarm);
    expect(0, RANGEKEEPER_ALARM_STALL, "plan", 2, 1);
    end();
}

static void pass_over(void *context, const rangekeeper_alarm *alarm) { (void)context, (void)alarm; }

SCENARIO(more_alarms_than_can_wait_come_before_their_handler) {
    begin();
    set_alarm_handler(NULL);
    set((rangekeeper_budget){.name = "plan", .min_ns = MS});
    for (int i = 0; i < 2000; i++) timed("plan", 1);
    collect();
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    set_alarm_handler(pass_over);
    expect_status(RANGEKEEPER_DEGRADED_CALL_LOST, "lost");
    end();
}

static void *set_many(void *index) {
    for (int i = 0; i < 60; i++) {
        rangekeeper_budget budget = {.size = sizeof budget, .name = lettered((int)(intptr_t)index * 60 + i), .max_ns = MS};
        int result;
        while ((result = rangekeeper_set_budget(&budget)) == RANGEKEEPER_ERROR_BUSY) sched_yield();
        CHECK_EQ(result, RANGEKEEPER_OK);
    }
    return NULL;
}

SCENARIO(threads_set_budgets_at_once) {
    begin();
    run_threads(4, set_many);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    set_alarm_handler(NULL);
    end();
}

SCENARIO(a_budget_from_the_first_header) {
    begin();
    rangekeeper_budget budget;
    memset(&budget, 0xFF, sizeof budget);
    memset(&budget, 0, offsetof(rangekeeper_budget, min_period_ns));
    budget.size = 64, budget.name = "plan", budget.max_ns = MS;
    CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
    budget.size = 63;
    CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_ERROR_ARGUMENT);
    end();
}

SCENARIO(values_and_early_starts) {
    begin();
    uint64_t depth = new_counter("depth", 0);
    nvtxCounterSampleInt64(NULL, depth, 99);
    set((rangekeeper_budget){.name = "depth", .value_limits = RANGEKEEPER_MIN_VALUE | RANGEKEEPER_MAX_VALUE, .max_value = 8});
    set((rangekeeper_budget){.name = "beat", .min_period_ns = 5 * MS});
    const int64_t values[] = {8, 9, 0, -1};
    for (int i = 0; i < 4; i++) nvtxCounterSampleInt64(NULL, depth, values[i]);
    expect(1, RANGEKEEPER_ALARM_BELOW, "depth", 0, 0);
    CHECK(alarms[0].kind == RANGEKEEPER_ALARM_ABOVE && alarms[0].value == 9 && alarms[0].value_limit == 8);
    CHECK(alarms[1].value == -1 && alarms[1].value_limit == 0);
    for (int i = 0; i < 2; i++) nvtxMarkA("beat"), now += 4 * MS;
    expect(2, RANGEKEEPER_ALARM_EARLY, "beat", 4, 5);
    end();
}

SCENARIO(a_batch_has_more_values_than_are_read) {
    static int64_t values[257];
    begin();
    set((rangekeeper_budget){.name = "depth", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = 8});
    uint64_t depth = new_counter("depth", NVTX_PAYLOAD_ENTRY_TYPE_INT64);
    nvtxCounterBatch_t batch = {.counterId = depth, .counters = values, .countersSize = sizeof values - 8};
    nvtxCounterBatchSubmit(NULL, &batch);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    batch.countersSize = sizeof values;
    nvtxCounterBatchSubmit(NULL, &batch);
    expect_status(RANGEKEEPER_DEGRADED_CALL_LOST, "lost");
    end();
}

#ifdef STRICT
SCENARIO(a_counter_comes_after_a_flood_of_others) {
    begin();
    set((rangekeeper_budget){.name = "depth", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = 8});
    for (int i = 0; i < 2000; i++) nvtxCounterSampleInt64(NULL, register_counter(NULL, lettered(i), 0, (1 << 24) + i), 9);
    nvtxCounterSampleInt64(NULL, register_counter(NULL, "depth", 0, 1 << 25), 9);
    expect(0, RANGEKEEPER_ALARM_ABOVE, "depth", 0, 0);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    end();
}

static void begin_with(uint32_t source, uint64_t (*read)(void)) {
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), source, 1000000000, read}), RANGEKEEPER_OK);
    set_alarm_handler(on_alarm);
    init();
}

/* ---- A simulation of the system's clock, which the link puts in the place of the real one. ---- */

int __real_clock_gettime(clockid_t clock, struct timespec *time);
static int64_t system_offset_ns, suspended_ns;

int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    int result = __real_clock_gettime(clock, time);
    int64_t nanos = time->tv_sec * 1000000000 + time->tv_nsec + system_offset_ns;
    if (clock == CLOCK_MONOTONIC) nanos -= suspended_ns;
    *time = (struct timespec){nanos / 1000000000, nanos % 1000000000};
    return result;
}

static void set_poll_gap(uint64_t nanos) {
    rangekeeper_timeouts timeouts = {.size = sizeof timeouts, .poll_gap_ns = nanos, .hold_ns = nanos};
    CHECK_EQ(rangekeeper_set_timeouts(&timeouts), RANGEKEEPER_OK);
}

/* A clock may stand at 0, and nothing is asked of it before there is a budget. */
SCENARIO(the_clock_never_starts) {
    now = 0;
    begin_with(RANGEKEEPER_CLOCK_APPLICATION, read_now);
    set_poll_gap(600000 * MS);
    system_offset_ns += (int64_t)(601000 * MS);
    expect_status(RANGEKEEPER_DEGRADED_NO_BUDGETS, "no budget");
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    expect_status(RANGEKEEPER_DEGRADED_CLOCK_STOPPED, "stands still");
}

SCENARIO(the_clock_freezes_while_a_range_hangs) {
    int may_pause = strcmp(arguments[0], "simulation") == 0;
    begin_with(may_pause ? RANGEKEEPER_CLOCK_SIMULATION : RANGEKEEPER_CLOCK_APPLICATION, read_now);
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    set_poll_gap(600000 * MS);
    nvtxRangePushA("plan");
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    system_offset_ns += (int64_t)(601000 * MS);
    /* With a poll or without. */
    uint32_t status = may_pause ? RANGEKEEPER_SUPERVISING : RANGEKEEPER_DEGRADED_CLOCK_STOPPED;
    CHECK_EQ(rangekeeper_status(), status);
    expect_status(status, may_pause ? "supervising" : "stands still");
    nvtxRangePop();
    now += 599000 * MS;
    expect_status(status, "");
    now += 1000 * MS;
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    end();
}

/* The system's clock stands still while the counter runs on. After a second, the counter's rate is fixed. */
SCENARIO(the_system_suspends) {
    begin_with(RANGEKEEPER_CLOCK_CYCLE_COUNTER, NULL);
    set((rangekeeper_budget){.name = "plan", .max_ns = 600000 * MS});
    set_poll_gap(600000 * MS);
    sleep_ms(atol(arguments[0]));
    /* The second poll confirms the rate. */
    collect(), sleep_ms(3);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    uint64_t before = clock_ns(CLOCK_MONOTONIC);
    sleep_ms(400);
    system_offset_ns -= (int64_t)(clock_ns(CLOCK_MONOTONIC) - before);
    collect();
    sleep_ms(1);
    expect_status(RANGEKEEPER_DEGRADED_CLOCK_STEPPED, "stepped");
    timed("plan", 0);
    uint64_t began = clock_ns(CLOCK_MONOTONIC);
    nvtxRangePushA("after"), sleep_ms(20), nvtxRangePop();
    print_number("after", clock_ns(CLOCK_MONOTONIC) - began);
    end();
}

/* No poll has come before, and all that follow are too close together to show a step. */
SCENARIO(the_system_suspends_before_the_first_poll) {
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), RANGEKEEPER_CLOCK_CYCLE_COUNTER, 0, NULL}), RANGEKEEPER_OK);
    init();
    uint64_t before = clock_ns(CLOCK_MONOTONIC);
    sleep_ms(200);
    suspended_ns = (int64_t)(clock_ns(CLOCK_MONOTONIC) - before);
    for (int i = 0; i < 10; i++) sleep_ms(3), collect();
    uint64_t began = clock_ns(CLOCK_MONOTONIC);
    nvtxRangePushA("after"), sleep_ms(10), nvtxRangePop();
    print_number("after", clock_ns(CLOCK_MONOTONIC) - began);
    end();
}
#endif

/* ---- For the command ---- */

/* A loop at 10 Hz, and then so many milliseconds before the end. */
SCENARIO(a_loop_and_its_clean_up) {
    begin();
    set((rangekeeper_budget){.name = "cycle", .period_ns = 100 * MS, .tolerance_ns = 33 * MS});
    set((rangekeeper_budget){.name = "beat", .max_ns = MS});
    for (int i = 0; i < 250 + atoi(arguments[0]) / 10; i++, now += 10 * MS) {
        if (i < 250 && i % 10 == 0) timed("cycle", 0), nvtxMarkA("beat");
        collect();
    }
    end();
}
