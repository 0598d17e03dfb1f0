/* Budgets, alarms, status, capture control and the crash flush, through the C API of either library. */
#include "supervised.h"

#include <math.h>
#include <signal.h>

SCENARIO(every_alarm) {
    begin();
    set((rangekeeper_budget){.name = "plan", .domain = "arm", .max_ns = 6 * MS, .min_ns = 2 * MS});
    set((rangekeeper_budget){.name = "cycle", .period_ns = 10 * MS, .tolerance_ns = MS});
    nvtxDomainHandle_t arm = nvtxDomainCreateA("arm");
    timed("plan", 9 * MS);
    push_in(arm, "plan");
    now += 7 * MS;
    expect(0, RANGEKEEPER_ALARM_STALL, "plan", 7, 6);
    CHECK(strcmp(alarms[0].domain, "arm") == 0 && alarms[0].thread == (uint32_t)gettid());
    now += MS;
    nvtxDomainRangePop(arm);
    expect(1, RANGEKEEPER_ALARM_OVERRUN, "plan", 8, 6);
    push_in(arm, "plan");
    nvtxDomainRangePop(arm);
    expect(2, RANGEKEEPER_ALARM_UNDERRUN, "plan", 0, 2);
    timed("cycle", 12 * MS);
    expect(3, RANGEKEEPER_ALARM_MISSING, "cycle", 12, 11);
    timed("cycle", MS);
    expect(4, RANGEKEEPER_ALARM_LATE, "cycle", 12, 11);
    set((rangekeeper_budget){.name = "absent", .period_ns = MS});
    CHECK_EQ(rangekeeper_set_recording(0), RANGEKEEPER_OK);
    collect();
    CHECK_EQ(rangekeeper_set_recording(1), RANGEKEEPER_OK);
    collect();
    for (int cycle = 0; cycle < 1001; cycle++) timed("cycle", 10 * MS);
    expect(5, RANGEKEEPER_ALARM_NEVER_RAN, "absent", 10010, 10000);
    end();
}

static pthread_barrier_t together;
static const char *name_with_budget;

static void *take_a_lane(void *unused) {
    nvtxMarkA("here");
    pthread_barrier_wait(&together);
    if (name_with_budget) nvtxRangeEnd(nvtxRangeStartA(name_with_budget));
    pthread_barrier_wait(&together);
    return unused;
}

SCENARIO(status) {
    begin();
    expect_status(RANGEKEEPER_DEGRADED_NO_BUDGETS, "no budget");
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    rangekeeper_set_recording(0);
    expect_status(RANGEKEEPER_DEGRADED_RECORDING_OFF, "recording is off");
    nvtxRangePushA("no budget");
    nvtxRangePushA("plan");
    rangekeeper_set_recording(1);
    expect_status(RANGEKEEPER_DEGRADED_RECORDING_OFF, "recording is off");
    nvtxRangePop();
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
#ifdef STRICT
    now += 101 * MS;
    expect_status(RANGEKEEPER_DEGRADED_COLLECTOR_LATE, "late");
#endif
    uint32_t lasting = RANGEKEEPER_DEGRADED_RANGE_EVICTED;
    for (int i = 0; i < 65; i++) nvtxRangePushA("leak");
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    for (int i = 0; i < 65; i++) nvtxRangePushA("plan");
    expect_status(lasting, "evicted");
#ifdef STRICT
    const int lanes = 128;
#else
    const int lanes = MOST_LANES;
#endif
    pthread_barrier_init(&together, NULL, (unsigned)lanes);
    run_threads(lanes, take_a_lane);
    expect_status(lasting, "evicted");
    name_with_budget = "plan";
    run_threads(lanes, take_a_lane);
    expect_status(lasting |= RANGEKEEPER_DEGRADED_THREAD_WITHOUT_LANE, "no lane");
    CHECK_EQ(rangekeeper_configure("[[range]]", 9), RANGEKEEPER_ERROR_ARGUMENT);
    expect_status(lasting | RANGEKEEPER_DEGRADED_CONFIGURATION_REFUSED, "refused");
    end();
}

SCENARIO(lingers) {
    nvtxMarkA("began");
    sleep_ms(500);
}

SCENARIO(not_started) {
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_NOT_RUNNING);
    CHECK_EQ(rangekeeper_set_budget(&(rangekeeper_budget){.size = sizeof(rangekeeper_budget), .name = "a", .max_ns = 1}), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_set_handlers(NULL), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_set_timeouts(&(rangekeeper_timeouts){.size = sizeof(rangekeeper_timeouts)}), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_state_of("a", NULL), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_trigger("why"), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_ERROR_STATE);
}

SCENARIO(bad_budgets) {
    begin();
    char too_long[300] = {0};
    const rangekeeper_budget bad[] = {
        {.max_ns = 1}, {.name = "", .max_ns = 1}, {.name = memset(too_long, 'x', 256), .max_ns = 1}, {.name = "a"},
        {.name = "a", .max_ns = 1, .tolerated_misses = 257, .of_last = 258}, {.name = "a", .is_gpu = 1, .period_ns = 1},
        {.name = "a", .is_gpu = 1, .domain = "", .max_ns = 1}, {.name = "a", .period_ns = 1, .min_period_ns = 2},
        {.name = "a", .period_ns = 1, .max_value = 5}, {.name = "a", .period_ns = 1, .value_limits = RANGEKEEPER_MIN_VALUE},
        {.name = "a", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = NAN},
    };
    for (int i = 0; i < 11; i++) {
        rangekeeper_budget budget = bad[i];
        budget.size = sizeof budget;
        CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_ERROR_ARGUMENT);
    }
    CHECK_EQ(rangekeeper_set_budget(NULL), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_configure(NULL, 10), RANGEKEEPER_ERROR_ARGUMENT);
    timed("work", 1);
    end();
}

/* The exit status is the status word. */
SCENARIO(reports_its_status) {
    begin();
    timed("work", 1);
    collect();
    exit((int)rangekeeper_status());
}

SCENARIO(straddling) {
    begin();
    CHECK_EQ(nvtxRangePushA("began on"), 0);
    nvtxRangeId_t on = nvtxRangeStartA("started on");
    rangekeeper_set_recording(0);
    CHECK_EQ(nvtxRangePushA("began off"), 1);
    nvtxRangeId_t off = nvtxRangeStartA("started off");
    timed("all off", 1);
    nvtxMarkA("off");
    nvtxRangeEnd(on);
    CHECK_EQ(rangekeeper_trigger("off"), RANGEKEEPER_ERROR_STATE);
    rangekeeper_set_recording(1);
    timed("all on", 10);
    nvtxRangeEnd(off);
    CHECK_EQ(nvtxRangePop(), 1);
    rangekeeper_set_recording(0);
    CHECK_EQ(nvtxRangePop(), 0);
    end();
}

static _Atomic uint64_t vehicle_offset = 5000000000000;
static uint64_t read_vehicle_time(void) { return now + vehicle_offset; }

SCENARIO(time_base_steps) {
    begin();
    set((rangekeeper_budget){.name = "work", .max_ns = 5 * MS, .period_ns = 5 * MS});
    CHECK_EQ(rangekeeper_use_time_base(read_vehicle_time), RANGEKEEPER_OK);
    for (int i = 0; i < 4; i++) {
        nvtxRangePushA("work");
        vehicle_offset += i % 2 ? 3000000000000 : -2000000000000;
        now += 5 * MS;
        nvtxRangePop();
        collect();
    }
    CHECK_EQ(alarm_count, 0);
    end();
}

/* Two threads take turns at a cycle, while a third polls without a pause. */
enum { TURNS = 20000 };
static atomic_int turn;

static void *take_turns(void *parity) {
    for (int mine = (int)(intptr_t)parity; mine < TURNS; mine += 2) {
        while (turn != mine) sched_yield();
        if (mine % 4 < 2) nvtxRangePushA("pushed"), nvtxRangePop(), nvtxRangeEnd(nvtxRangeStartA("started"));
        else nvtxRangeEnd(nvtxRangeStartA("started")), nvtxRangePushA("pushed"), nvtxRangePop();
        now += 1000;
        /* So that the inbox never fills, however the threads are scheduled. */
        if (mine % 500 == 0)
            for (int before = polls; polls < before + ENOUGH_POLLS;) sched_yield();
        turn++;
    }
    return NULL;
}

SCENARIO(cycle_across_threads) {
    begin();
    set((rangekeeper_budget){.name = "pushed", .period_ns = 1000});
    set((rangekeeper_budget){.name = "started", .period_ns = 1000});
    pthread_t threads[] = {start_thread(take_turns, (void *)0), start_thread(take_turns, (void *)1)};
    while (turn < TURNS) collect();
    join(threads[0]), join(threads[1]);
    collect();
    CHECK_EQ(alarm_count, 0);
    end();
}

/* ---- Crash flush ---- */

static void on_fatal_signal(int signal) {
    while (rangekeeper_flush() == RANGEKEEPER_ERROR_BUSY) {
    }
    raise(signal);
}

SCENARIO(crash) {
#ifdef __SANITIZE_ADDRESS__
    static char stack[1 << 18]; /* Instrumented frames are far larger. */
#else
    static char stack[16384];
#endif
    begin();
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND | SA_ONSTACK}, NULL);
    for (int i = 0; i < 10000; i++) timed(lettered(i % 1000), 1);
    nvtxRangePushA("crashes");
    abort();
}

static atomic_int flushed_in_a_poll = 99;

static uint64_t flush_from_poll(void) {
    flushed_in_a_poll = rangekeeper_flush();
    return now;
}

SCENARIO(flush_and_go_on) {
    begin();
    set((rangekeeper_budget){.name = "work", .max_ns = MS});
    timed("work", 2 * MS);
    errno = ERANGE;
    while (rangekeeper_flush() != RANGEKEEPER_OK) {
    }
    CHECK_EQ(errno, ERANGE);
    collect();
    CHECK(alarm_count > 0 && alarms[alarm_count - 1].kind == RANGEKEEPER_ALARM_OVERRUN);
    timed("work", 1);
    CHECK_EQ(rangekeeper_use_time_base(flush_from_poll), RANGEKEEPER_OK);
    collect();
    CHECK_EQ(flushed_in_a_poll, RANGEKEEPER_ERROR_BUSY);
    end();
}

static void give_up(void *context, const rangekeeper_alarm *alarm) {
    (void)context, (void)alarm;
#ifdef STRICT
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
#endif
    exit(7);
}

SCENARIO(handler_ends_the_process) {
    begin();
    rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), give_up, on_poll, NULL});
    set((rangekeeper_budget){.name = "hangs", .max_ns = MS});
    nvtxRangePushA("hangs");
    now += 2 * MS;
    for (;;) collect();
}

SCENARIO(child_has_no_handlers) {
    begin();
    collect();
    pid_t child = fork();
    if (child == 0) {
        int before = polls;
        timed("child", 1);
        sleep_ms(50);
        exit(polls != before);
    }
    wait_for_success(child);
}

static void check_no_more_polls(void) {
    int before = polls;
    sleep_ms(50);
    CHECK_EQ(polls, before);
}

/* It stands for the destructor of an object that the handlers use. */
SCENARIO(handlers_at_exit) {
    atexit(check_no_more_polls);
    begin();
    collect();
}
