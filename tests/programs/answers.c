/* What the strict library's handlers are told when flushes, which call none of them, come between the polls. */
#define STRICT
#include "supervised.h"

static void begin_with_a_plan(void) { begin(), set((rangekeeper_budget){.name = "plan", .max_ns = MS}), collect(); }

static void overrun_while_off(void) { rangekeeper_set_recording(0), timed("plan", 20 * MS), rangekeeper_set_recording(1); }

/* One answer has the reason. A flush leaves that, and the next poll ends it. */
static void expect_answers(uint32_t reason) {
    collect();
    CHECK_EQ(last_status, reason);
    CHECK_EQ(rangekeeper_status(), reason);
    rangekeeper_flush();
    CHECK_EQ(rangekeeper_status(), reason);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
}

static void flush_now(void *context, const rangekeeper_alarm *alarm) { on_alarm(context, alarm), rangekeeper_flush(); }

SCENARIO(a_flush_in_the_handler) {
    begin_with_a_plan(), set_alarm_handler(flush_now);
    overrun_while_off(), timed("plan", 2 * MS);
    expect_answers(RANGEKEEPER_DEGRADED_RECORDING_OFF);
}

SCENARIO(a_flush_that_ends_a_polls_round) {
    begin_with_a_plan(), set((rangekeeper_budget){.name = "busy", .max_ns = MS, .tolerated_misses = 1, .of_last = 2});
    overrun_while_off();
    for (int i = 0; i < 300; i++) timed("busy", 1);
    CHECK_EQ(rangekeeper_poll(), RANGEKEEPER_MORE);
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
    expect_answers(RANGEKEEPER_DEGRADED_RECORDING_OFF);
}

SCENARIO(a_flush_after_a_gap) {
    begin_with_a_plan();
    wait_for(5000 * MS), rangekeeper_flush();
    now += MS;
    expect_answers(RANGEKEEPER_DEGRADED_COLLECTOR_LATE);
}

SCENARIO(a_flush_that_begins_a_short_hold) {
    begin_with_a_plan();
    CHECK_EQ(rangekeeper_set_timeouts(&(rangekeeper_timeouts){.size = sizeof(rangekeeper_timeouts), .hold_ns = 20 * MS}), RANGEKEEPER_OK);
    timed("plan", 1), nvtxRangePop(), rangekeeper_flush();
    now += 30 * MS;
    expect_answers(RANGEKEEPER_DEGRADED_UNMATCHED_POP);
}

/* The polling task is dead from before the alarm. */
SCENARIO(flushes_after_a_step_back) {
    now = 100000 * MS;
    begin_with_a_plan();
    timed("plan", 2 * MS), rangekeeper_flush();
    now -= 60000 * MS;
    for (int flush = 0; flush < 3; flush++) rangekeeper_flush(), wait_for(60 * MS);
    rangekeeper_flush();
    CHECK(rangekeeper_status() & RANGEKEEPER_DEGRADED_COLLECTOR_LATE);
}

static int recoveries;

static void on_recovery(void *context, const rangekeeper_budget_state *state) {
    CHECK(!context && state->state == RANGEKEEPER_STATE_GOOD);
    recoveries++;
}

SCENARIO(a_flush_between_two_stalls) {
    begin_with_a_plan(), rangekeeper_set_recovery_handler(on_recovery, NULL);
    nvtxRangePushA("plan"), wait_for(2 * MS), collect();
    nvtxRangePop(), rangekeeper_flush();
    nvtxRangePushA("plan"), wait_for(2 * MS), collect();
    CHECK_EQ(recoveries, 0);
    nvtxRangePop(), collect();
    CHECK_EQ(recoveries, 1);
}

static void count_alarm(void *context, const rangekeeper_alarm *alarm) { (void)context, (void)alarm, alarm_count++; }

static void fill_the_queue_of_alarms(void (*handler)(void *, const rangekeeper_alarm *)) {
    begin(), set_alarm_handler(handler), set((rangekeeper_budget){.name = "quick", .max_ns = 1});
    for (int i = 0; i < 1536; i++) timed("quick", 2);
    rangekeeper_flush();
}

SCENARIO(as_many_alarms_as_can_wait) {
    fill_the_queue_of_alarms(count_alarm);
    for (int poll = 1; poll <= 2; poll++) {
        wait_for(60 * MS), rangekeeper_poll();
        CHECK(alarm_count == 1536 && polls == poll && last_status == RANGEKEEPER_SUPERVISING);
    }
}

static void overrun_once_more(void *context, const rangekeeper_alarm *alarm) {
    count_alarm(context, alarm);
    if (alarm_count == 1) timed("quick", 2), rangekeeper_flush();
}

SCENARIO(one_alarm_more_than_a_poll_delivers) {
    fill_the_queue_of_alarms(overrun_once_more);
    rangekeeper_poll();
    CHECK(alarm_count == 1536 && polls == 0);
    rangekeeper_poll();
    CHECK(alarm_count == 1537 && polls == 1);
}

static pthread_t flusher;
static atomic_int is_sink_held, is_in_sink;

static int held_sink(void *path, const uint8_t *frame, size_t size) {
    for (is_in_sink = is_sink_held; is_sink_held;) sleep_ms(1);
    return append_frame(path, frame, size);
}

static void *flush(void *unused) { return rangekeeper_flush(), unused; }

static void have_another_flush(void *context, const rangekeeper_alarm *alarm) {
    on_alarm(context, alarm);
    if (alarm_count > 1) return;
    is_sink_held = 1;
    flusher = start_thread(flush, NULL);
    while (!is_in_sink) sleep_ms(1);
}

SCENARIO(a_flush_between_two_alarms) {
    CHECK_EQ(try_clock(read_now, 1000000000), RANGEKEEPER_OK);
    set_alarm_handler(have_another_flush);
    CHECK_EQ(try_init(held_sink, 0), RANGEKEEPER_OK);
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    timed("plan", 2 * MS), timed("plan", 3 * MS), rangekeeper_poll();
    CHECK(alarm_count == 1 && polls == 0);
    is_sink_held = 0;
    join(flusher), rangekeeper_poll();
    CHECK(alarm_count == 2 && polls == 1 && last_status == RANGEKEEPER_SUPERVISING);
}
