/* Faults that are injected into the strict library, and what its host and its status then show. */
#include "strict_log.h"

#include <signal.h>
#include <stddef.h>

static int alarms, polls;
/* The library reads the clock in the middle of a call, so a range from there interrupts that one. */
static const char *range_in_clock;

static uint64_t careless_clock(void) {
    errno = EDOM;
    const char *name = range_in_clock;
    range_in_clock = NULL;
    if (name) range(name, 0);
    return virtual_now;
}

static int careless_sink(void *path, const uint8_t *frame, size_t size) {
    int result = append_frame(path, frame, size);
    errno = EDOM;
    return result;
}

static void on_alarm(void *context, const rangekeeper_alarm *alarm) {
    (void)context, (void)alarm;
    alarms++;
    errno = EDOM;
}

static void on_poll(void *context, uint32_t status) {
    (void)context, (void)status;
    polls++;
    errno = EDOM;
}

/* "plan" may take 10 ticks. */
static void begin_supervising(void) {
    CHECK_EQ(try_clock(careless_clock, 1000000000), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), on_alarm, on_poll, NULL}), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_budget(&(rangekeeper_budget){.size = sizeof(rangekeeper_budget), .name = "plan", .max_ns = 10}), RANGEKEEPER_OK);
    CHECK_EQ(try_init(careless_sink, 0), RANGEKEEPER_OK);
    poll_until_done();
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
}

static void expect_lasting(uint32_t reason) {
    for (int round = 0; round < 3; round++) {
        poll_until_done();
        CHECK_EQ(rangekeeper_status(), reason);
    }
    finish();
}

static void whole_run(void) {
    begin_supervising();
    range("plan", 11);
    poll_until_done();
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
    finish();
    CHECK_EQ(alarms, 1);
}

SCENARIO(errno_is_kept) {
    errno = ERANGE;
    whole_run();
    CHECK_EQ(errno, ERANGE);
}

static void print_signal_state(void) {
    sigset_t mask;
    CHECK_EQ(pthread_sigmask(SIG_SETMASK, NULL, &mask), 0);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        CHECK_EQ(sigaction(number, NULL, &action), 0);
        printf("%d:%" PRIxPTR " ", sigismember(&mask, number), (uintptr_t)action.sa_handler);
    }
    puts("");
}

SCENARIO(signal_state) {
    print_signal_state();
    whole_run();
    print_signal_state();
}

SCENARIO(handlers_run_in_polls) {
    begin_supervising();
    polls = 0;
    range("plan", 11);
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
    CHECK_EQ(alarms + polls, 0);
    CHECK_EQ(rangekeeper_poll(), RANGEKEEPER_OK);
    CHECK(alarms == 1 && polls == 1);
    finish();
}

/* The polling task has died, and another goes on flushing. */
SCENARIO(flushes_without_polls) {
    enum { POLL_GAP = 100000000 };
    begin_supervising();
    virtual_now += POLL_GAP / 2;
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
    uint64_t heard = virtual_now;
    for (int half = 1; half <= 2; half++) {
        range("plan", 11);
        virtual_now = heard + (uint64_t)half * POLL_GAP / 2;
        CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
        CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    }
    virtual_now++;
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_COLLECTOR_LATE);
    for (int round = 0; round < 2; round++) virtual_now++, poll_until_done();
    CHECK_EQ(alarms, 2);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    /* Without a handler, an alarm waits for one. Only a poll can say that there is none. */
    CHECK_EQ(rangekeeper_set_handlers(NULL), RANGEKEEPER_OK);
    for (int half = 0; half < 3; half++) range("plan", POLL_GAP / 2), rangekeeper_flush();
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_COLLECTOR_LATE);
    for (int round = 0; round < 2; round++) virtual_now++, poll_until_done();
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
}

SCENARIO(recording_off_between_polls) {
    begin_supervising();
    rangekeeper_set_recording(0), range("plan", 11), rangekeeper_set_recording(1);
    poll_until_done();
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_RECORDING_OFF);
    poll_until_done();
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    CHECK_EQ(alarms, 0);
}

static int alarms_for(const char *name, int32_t type, uint64_t bits) {
    nvtxEventAttributes_t event = named(name);
    event.payloadType = type, event.payload.ullValue = bits;
    alarms = 0;
    nvtxMarkEx(&event);
    poll_until_done();
    return alarms;
}

/* Each of these integers is rounded to its limit, as a float. */
SCENARIO(large_integers) {
    enum { UNSIGNED = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, SIGNED = NVTX_PAYLOAD_TYPE_INT64 };
    begin_supervising();
    const struct { const char *name; double limit; } exact[] = {{"2^60", 0x1p60}, {"-2^60", -0x1p60}, {"2^64", 0x1p64}};
    for (int i = 0; i < 3; i++) {
        rangekeeper_budget budget = {.size = sizeof budget, .name = exact[i].name, .min_value = exact[i].limit,
                                     .max_value = exact[i].limit, .value_limits = RANGEKEEPER_MIN_VALUE | RANGEKEEPER_MAX_VALUE};
        CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
    }
    for (int64_t off = -1; off <= 1; off++) {
        CHECK_EQ(alarms_for("2^60", UNSIGNED, (uint64_t)((INT64_C(1) << 60) + off)), off != 0);
        CHECK_EQ(alarms_for("-2^60", SIGNED, (uint64_t)(off - (INT64_C(1) << 60))), off != 0);
    }
    CHECK_EQ(alarms_for("2^64", UNSIGNED, UINT64_MAX), 1);
}

SCENARIO(interrupted_call) {
    begin_supervising();
    range_in_clock = "other";
    range("plan", 5);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    range_in_clock = "plan";
    range("other", 5);
    expect_lasting(RANGEKEEPER_DEGRADED_CALL_LOST);
}

SCENARIO(budget_without_row) {
    begin_supervising();
    for (int i = 0; i < 1100; i++) range(lettered(i), 1);
    /* The same budget has a row in each domain. 32 are kept for any budget, and one for each. */
    for (int i = 0; i < 33; i++) range_of(nvtxDomainCreateA(lettered(i)), named("plan"), 1);
    poll_until_done();
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    range("plan", 1);
    expect_lasting(RANGEKEEPER_DEGRADED_CALL_LOST);
}

SCENARIO(too_many_waiting_alarms) {
    begin_supervising();
    for (int i = 0; i < 2000; i++) range("plan", 11);
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
    expect_lasting(RANGEKEEPER_DEGRADED_CALL_LOST);
    CHECK_EQ(alarms, 1536);
}

SCENARIO(evicted_start) {
    begin_supervising();
    nvtxRangeEnd(nvtxRangeStartA("plan"));
    for (int i = 0; i < 4096; i++) nvtxRangeStartA("plan");
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    nvtxRangeStartA("plan");
    expect_lasting(RANGEKEEPER_DEGRADED_RANGE_EVICTED);
}

/* Each struct is valid but for its size. */
SCENARIO(short_structs) {
    rangekeeper_clock clock = {sizeof clock - 1, RANGEKEEPER_CLOCK_MONOTONIC, 0, NULL};
    rangekeeper_handlers handlers = {sizeof handlers - 1, on_alarm, on_poll, NULL};
    rangekeeper_budget budget = {.size = offsetof(rangekeeper_budget, min_period_ns) - 1, .name = "plan", .max_ns = 10};
    rangekeeper_timeouts timeouts = {.size = sizeof timeouts - 1};
    rangekeeper_config config = {sizeof config - 1, 0, append_frame, "log.rkf"};
    for (int result = RANGEKEEPER_ERROR_ARGUMENT; result <= RANGEKEEPER_OK; result++) {
        CHECK_EQ(rangekeeper_use_clock(&clock), result);
        CHECK_EQ(rangekeeper_set_handlers(&handlers), result);
        CHECK_EQ(rangekeeper_set_budget(&budget), result);
        CHECK_EQ(rangekeeper_set_timeouts(&timeouts), result);
        CHECK_EQ(rangekeeper_init(&config), result);
        timeouts.size++, clock.size++, handlers.size++, budget.size++, config.size++;
    }
    finish();
}

SCENARIO(refused_budgets) {
    rangekeeper_budget budget = {.size = sizeof budget, .max_ns = 10};
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), RANGEKEEPER_CLOCK_CYCLE_COUNTER, 0, NULL}), RANGEKEEPER_OK);
    for (int i = 0; i <= 256; i++) {
        budget.name = lettered(i);
        CHECK_EQ(rangekeeper_set_budget(&budget), i < 256 ? RANGEKEEPER_OK : RANGEKEEPER_ERROR_FULL);
        if (i == 0) CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_ERROR_STATE);
    }
    init();
    finish();
}

SCENARIO(triggers) {
    begin_supervising();
    CHECK_EQ(rangekeeper_trigger(NULL), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_trigger("bump"), RANGEKEEPER_OK);
    poll_until_done();
    CHECK_EQ(alarms, 0);
    for (int i = 0; i < 1022; i++) range(lettered(i), 1);
    CHECK_EQ(rangekeeper_trigger("no row"), RANGEKEEPER_ERROR_FULL);
    finish();
}

static int sink_is_stuck, clock_finishes;

static int stuck_sink(void *path, const uint8_t *frame, size_t size) {
    return sink_is_stuck ? 1 : append_frame(path, frame, size);
}

static uint64_t finishing_clock(void) {
    if (clock_finishes) CHECK_EQ(rangekeeper_finish(), RANGEKEEPER_ERROR_BUSY);
    return virtual_now;
}

SCENARIO(flushes) {
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(try_clock(finishing_clock, 1000000000), RANGEKEEPER_OK);
    CHECK_EQ(try_init(stuck_sink, 0), RANGEKEEPER_OK);
    sink_is_stuck = 1;
    for (int i = 0; i < 300; i++) {
        range("plan", 1);
        CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_MORE);
    }
    sink_is_stuck = 0, clock_finishes = 1;
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
    clock_finishes = 0;
    finish();
}

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100 };
static volatile int steps_left, finishes_there;

static void on_step(int signal, siginfo_t *information, void *context) {
    (void)signal, (void)information;
    if (--steps_left != 0) return;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    /* Only a whole round ends the lateness. */
    virtual_now += 200000000;
    for (int round = 0; round < 3; round++) poll_until_done();
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    if (finishes_there) {
        finish();
        _exit(0);
    }
}

/* The processor traps after each instruction of a pop whose queue is full. At one, the collector runs. */
SCENARIO(collects_inside_a_tally) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    begin_supervising();
    uint64_t count = 0;
    finishes_there = arguments[0] != NULL;
    for (int steps = finishes_there ? atoi(arguments[0]) : 1; steps_left <= 0; steps += 7, count += 4097) {
        ranges("busy", 4096);
        nvtxRangePushA("busy");
        steps_left = steps;
        __asm__ volatile("pushf; orq %0, (%%rsp); popf" : : "i"(TRAP_FLAG) : "memory", "cc");
        nvtxRangePop();
        __asm__ volatile("pushf; andq %0, (%%rsp); popf" : : "i"(~TRAP_FLAG) : "memory", "cc");
        poll_until_done();
    }
    print_number("ranges", count);
    finish();
}
#endif
