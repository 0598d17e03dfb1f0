/*
 * A simulation of both clocks of an x86-64 machine, to the tick. The processor traps at each reading of its counter,
 * and the link puts this file's functions in the place of the system's.
 */
#define STRICT
#include "supervised.h"

#include <signal.h>
#include <sys/prctl.h>

static uint64_t nanos = 1000000000, ticks = 5000000000;
/* Readings of the counter come in pairs. The first is so much early, and the second so much late. */
static uint64_t early, late;
static volatile int readings, sleeps;

static void read_counter(int signal, siginfo_t *information, void *context) {
    (void)signal, (void)information;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *next = (const uint8_t *)registers[REG_RIP];
    CHECK(next[0] == 0x0F && (next[1] == 0x31 || next[1] == 0x01));
    uint64_t value = readings++ % 2 ? ticks + late : ticks - early;
    registers[REG_RAX] = (uint32_t)value, registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += next[1] == 0x31 ? 2 : 3;
}

/* The counter has two ticks in a nanosecond, and counts so many nanoseconds more than the system's clock. */
static void pass(uint64_t time, int64_t more) { nanos += time, ticks += 2 * (time + (uint64_t)more); }

int __wrap_clock_gettime(clockid_t clock, struct timespec *time) {
    *time = (struct timespec){(time_t)(nanos / 1000000000) + (clock == CLOCK_REALTIME ? 1700000000 : 0), (long)(nanos % 1000000000)};
    return 0;
}

int __wrap_nanosleep(const struct timespec *time, struct timespec *left) {
    (void)left, sleeps++, pass((uint64_t)time->tv_nsec, 0);
    return 0;
}

pid_t __wrap_getpid(void) { return 0; }

/* With the first call, the measurement of the rate begins. */
static void first_call(uint32_t clock) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = read_counter, .sa_flags = SA_SIGINFO}, NULL);
    CHECK_EQ(prctl(PR_SET_TSC, PR_TSC_SIGSEGV), 0);
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), clock, 1000000000, read_now}), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_recording(1), RANGEKEEPER_OK);
}

static void poll_after(uint64_t time, int64_t more) { pass(time, more), collect(); }

static void poll_for_two_seconds(int64_t more_in_each) {
    for (int poll = 0; poll < 40; poll++) poll_after(50 * MS, more_in_each);
}

static int64_t argument(int index) { return atoll(arguments[index]); }

/* The arguments are the ticks of a pre-emption before and after the system's clock is read. */
SCENARIO(a_first_reading_that_is_pre_empted) {
    early = (uint64_t)argument(0), late = (uint64_t)argument(1);
    first_call(RANGEKEEPER_CLOCK_CYCLE_COUNTER);
    early = late = 0;
    pass(MS, 0), init(), poll_after(5 * MS, 0), poll_after(5 * MS, 0);
    finish();
}

/* The counter is fast by so many thousandths for 5 ms, true for two seconds, and then a thousandth fast. */
SCENARIO(a_counter_whose_rate_wanders) {
    first_call(RANGEKEEPER_CLOCK_CYCLE_COUNTER);
    pass(MS, 1000 * argument(0)), init(), poll_after(4 * MS, 4000 * argument(0));
    poll_for_two_seconds(0), poll_for_two_seconds(50000);
    finish();
}

/* The arguments are the time until the run begins, and the jump in it. */
SCENARIO(a_jump_before_the_run) {
    first_call(RANGEKEEPER_CLOCK_CYCLE_COUNTER);
    pass((uint64_t)argument(0), argument(1)), init();
    pass(50 * MS, 0), rangekeeper_poll();
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    CHECK(rangekeeper_status() & RANGEKEEPER_DEGRADED_CLOCK_STEPPED);
}

static uint64_t read_time_base(void) { return nanos; }

SCENARIO(a_jump_between_two_close_polls) {
    first_call(RANGEKEEPER_CLOCK_CYCLE_COUNTER);
    CHECK_EQ(rangekeeper_use_time_base(read_time_base), RANGEKEEPER_OK);
    pass(MS, 0), init(), poll_after(MS / 2, 200000000), poll_after(MS / 2, 0);
    nvtxRangePushA("after"), pass(MS / 2, 0), nvtxRangePop();
    finish();
}

SCENARIO(a_drift_between_two_polls) {
    first_call(RANGEKEEPER_CLOCK_CYCLE_COUNTER);
    init(), poll_for_two_seconds(0), poll_after(80 * MS, argument(0));
    finish();
}

SCENARIO(two_budgets) {
    first_call((uint32_t)argument(0));
    set((rangekeeper_budget){.name = "plan", .max_ns = MS}), set((rangekeeper_budget){.name = "act", .max_ns = MS});
    print_number("sleeps", (uint64_t)sleeps);
}

SCENARIO(an_applications_clock_that_stands) {
    first_call(RANGEKEEPER_CLOCK_APPLICATION);
    init(), set((rangekeeper_budget){.name = "plan", .max_ns = MS}), timed("plan", 1), collect();
    pass(100 * MS, 0);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    pass(1, 0);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_CLOCK_STOPPED);
    timed("plan", 1), finish(), pass(200 * MS, 0);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_NOT_RUNNING);
}

/* As on boards that start alike: only the kernel's random bytes differ. */
SCENARIO(a_run_without_a_difference) {
    ticks = UINT64_MAX;
    first_call(RANGEKEEPER_CLOCK_MONOTONIC);
    init(), finish();
}

static uint64_t counted_polls;

static uint64_t count_a_poll(void) { return ++counted_polls; }

/* The counter is the real one here. Its rate can never be measured. */
SCENARIO(a_system_clock_that_stands) {
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), RANGEKEEPER_CLOCK_CYCLE_COUNTER, 0, NULL}), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_use_time_base(count_a_poll), RANGEKEEPER_OK);
    init(), counted_polls = 0;
    CHECK_EQ(argument(0) ? rangekeeper_finish() : rangekeeper_flush(), RANGEKEEPER_MORE);
    print_number("polls", counted_polls);
}
