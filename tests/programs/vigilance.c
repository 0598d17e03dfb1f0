/* What the strict library's supervision makes of its clocks, its handlers and a fork. */
#define STRICT
#include "schema.h"
#include "supervised.h"

#include <signal.h>
#include <sys/syscall.h>

/* ---- A simulation of a time daemon, which the link puts in the place of the real clocks. ---- */

int __real_clock_gettime(clockid_t clock, struct timespec *time);
static int64_t slewed_ns;

int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    int result = __real_clock_gettime(clock, time);
    int64_t nanos = time->tv_sec * 1000000000 + time->tv_nsec;
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_BOOTTIME) nanos += slewed_ns;
    *time = (struct timespec){nanos / 1000000000, nanos % 1000000000};
    return result;
}

/* Between two polls, the system's clock gains 20 ms and so many percent on the counter. */
SCENARIO(the_systems_clock_gains) {
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), RANGEKEEPER_CLOCK_CYCLE_COUNTER, 0, NULL}), RANGEKEEPER_OK);
    init();
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    sleep_ms(20), collect();
    uint64_t before = clock_ns(CLOCK_MONOTONIC);
    sleep_ms(60);
    slewed_ns = (int64_t)(20 * MS + (clock_ns(CLOCK_MONOTONIC) - before) * (uint64_t)atol(arguments[0]) / 100);
    for (int poll = 0; poll < 3; poll++) collect(), sleep_ms(1);
    print_number("stepped", (rangekeeper_status() & RANGEKEEPER_DEGRADED_CLOCK_STEPPED) != 0);
}

SCENARIO(a_period_that_is_set_late) {
    begin();
    now += 60000 * MS;
    set((rangekeeper_budget){.name = "cycle", .period_ns = 10 * MS});
    for (int poll = 0; poll < 200; poll++) collect(), now += 50 * MS;
    collect();
    CHECK_EQ(alarm_count, 0);
    now++;
    collect();
    CHECK(alarm_count == 1 && alarms[0].kind == RANGEKEEPER_ALARM_NEVER_RAN);
}

SCENARIO(a_fork_while_an_alarm_waits) {
    begin();
    set_alarm_handler(NULL);
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    timed("plan", 2 * MS), collect();
    pid_t child = fork();
    if (child == 0) init();
    set_alarm_handler(on_alarm);
    collect();
    CHECK_EQ(alarm_count, child != 0);
    if (child == 0) _exit(0);
    wait_for_success(child);
}

static atomic_int is_in_handler;

static void slow_handler(void *context, const rangekeeper_alarm *alarm) {
    (void)context, (void)alarm;
    is_in_handler = 1;
    sleep_ms(15);
    is_in_handler = 2;
}

static void *poll_once(void *unused) { return collect(), unused; }

/* It gives up only after 50 ms, which a busy machine may bring about. */
SCENARIO(handlers_that_change_during_a_poll) {
    begin();
    set_alarm_handler(slow_handler);
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    timed("plan", 2 * MS);
    pthread_t poller = start_thread(poll_once, NULL);
    while (!is_in_handler) sleep_ms(1);
    uint64_t before = clock_ns(CLOCK_MONOTONIC);
    if (rangekeeper_set_handlers(NULL) == RANGEKEEPER_OK) CHECK_EQ(is_in_handler, 2);
    else CHECK(clock_ns(CLOCK_MONOTONIC) - before >= 50 * MS);
    join(poller);
}

/* The polling task dies before the handler is set, and another goes on flushing. */
SCENARIO(an_alarm_from_before_its_handler) {
    begin();
    set_alarm_handler(NULL);
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    timed("plan", 2 * MS), collect();
    for (int flush = 0; flush < 3; flush++) timed("other", 50 * MS), CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
    set_alarm_handler(on_alarm);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_COLLECTOR_LATE);
    expect(0, RANGEKEEPER_ALARM_OVERRUN, "plan", 2, 1);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
}

SCENARIO(a_shorter_period_in_the_middle_of_a_gap) {
    begin();
    set((rangekeeper_budget){.name = "cycle", .period_ns = 100 * MS});
    timed("cycle", 50 * MS), collect();
    set((rangekeeper_budget){.name = "cycle", .domain = "", .period_ns = 10 * MS});
    now += 10 * MS;
    collect();
    CHECK_EQ(alarm_count, 0);
    now += MS;
    expect(0, RANGEKEEPER_ALARM_MISSING, "cycle", 11, 10);
}

SCENARIO(calls_while_recording_is_off) {
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    rangekeeper_set_recording(0);
    for (int i = 0; i < 1100; i++) nvtxMarkA(lettered(i));
    nvtxRangePushA("plan");
    rangekeeper_set_recording(1), collect();
    expect_status(RANGEKEEPER_DEGRADED_RECORDING_OFF, "off");
    nvtxRangePop();
    finish();
}

static int result_inside = RANGEKEEPER_MORE, is_due_inside;

static uint64_t read_and_switch(void) {
    if (is_due_inside) is_due_inside = 0, result_inside = rangekeeper_set_recording(0);
    return now;
}

/* As from a signal handler that has interrupted a push. */
SCENARIO(a_switch_inside_a_call) {
    CHECK_EQ(try_clock(read_and_switch, 1000000000), RANGEKEEPER_OK);
    init(), timed("first", 1);
    is_due_inside = 1, timed("second", 1);
    CHECK_EQ(result_inside, RANGEKEEPER_OK);
}

static int is_sink_stuck = 1;

static int stuck_sink(void *path, const uint8_t *frame, size_t size) { return is_sink_stuck || append_frame(path, frame, size); }

SCENARIO(a_flush_with_a_stuck_sink) {
    CHECK_EQ(try_init(stuck_sink, 0), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_MORE);
    ranges("plan", 3);
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_MORE);
    is_sink_stuck = 0;
    CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
}

SCENARIO(a_counter_with_a_budget_after_all_layouts) {
    begin();
    set((rangekeeper_budget){.name = "depth", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = 1});
    for (size_t size = 1; size <= 1024 + 256; size++) register_schema(NULL, NULL, 0, NULL, 0, size);
    nvtxCounterSampleInt64(NULL, new_counter("depth", 0), 2);
    expect(0, RANGEKEEPER_ALARM_ABOVE, "depth", 0, 0);
}

SCENARIO(more_static_ids_with_a_budget_than_their_reserve) {
    begin();
    set((rangekeeper_budget){.name = "depth", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = 1});
    uint64_t id = NVTX_COUNTER_ID_STATIC_START;
    for (int i = 0; i < 1024 + 256 + 32; i++) register_counter(NULL, "depth", 0, id++);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    register_counter(NULL, "depth", 0, id);
    expect_status(RANGEKEEPER_DEGRADED_CALL_LOST, "lost");
}

static int has_signal_been_passed_on(void) {
    struct sigaction action;
    return sigaction(SIGURG, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

/* The default action of this signal is to do nothing. */
static uint64_t read_and_stay(void) {
    if (!is_due_inside) return now;
    is_due_inside = 0, rangekeeper_end_by_signal(SIGURG);
    while (!has_signal_been_passed_on()) sleep_ms(1);
    return now;
}

static void stay_inside_a_call(void) {
    CHECK_EQ(try_clock(read_and_stay, 1000000000), RANGEKEEPER_OK);
    init(), timed("first", 1);
    is_due_inside = 1, nvtxMarkA("never");
}

SCENARIO(a_signal_inside_a_call_that_does_not_go_on) { stay_inside_a_call(); }

long __real_syscall(long number, long a, long b, long c, long d, long e, long f);
static volatile sig_atomic_t is_pre_empted_next;

/* A simulation of a thread that is pre-empted just after it has set the timer which brings the signal again. */
long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
    long result = __real_syscall(number, a, b, c, d, e, f);
    if (number == SYS_timer_settime && is_pre_empted_next) is_pre_empted_next = 0, sleep_ms(5);
    return result;
}

SCENARIO(a_signal_that_comes_again_before_its_first_try_returns) {
    is_pre_empted_next = 1;
    stay_inside_a_call();
    CHECK(!is_pre_empted_next);
}

/* As under a seccomp filter. The library asks it for nothing but a thread's name. */
int __wrap_prctl(int option, char *name) { return (void)option, strcpy(name, "rubbish"), errno = EPERM, -1; }

SCENARIO(a_thread_that_is_refused_its_name) { begin(), timed("plan", 1), finish(); }
