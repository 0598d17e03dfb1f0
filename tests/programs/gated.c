/* A task of 10 Hz whose budget is set in ways that leave the target's own findings incomplete. */
#include "strict_log.h"

static const uint64_t MILLISECOND = 1000000;

static void set_budget(uint64_t period_ms) {
    rangekeeper_budget budget = {.size = sizeof budget,
                                 .name = "plan",
                                 .max_ns = 10 * MILLISECOND,
                                 .period_ns = period_ms * MILLISECOND,
                                 .tolerated_misses = 2,
                                 .of_last = 10};
    CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
}

/* With a time of 0, the task does not run. */
static void cycles(int count, uint64_t each_us) {
    for (int cycle = 0; cycle < count; cycle++) {
        if (each_us) range("plan", each_us * 1000);
        virtual_now += 100 * MILLISECOND - each_us * 1000;
        poll_until_done();
        CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
    }
}

static void begin(void) {
    use_virtual_clock();
    init();
}

static void miss_now_and_then(void) {
    for (int round = 0; round < 3; round++) {
        cycles(1, 10050);
        cycles(9, 1000);
    }
}

SCENARIO(good) {
    begin();
    set_budget(60000);
    miss_now_and_then();
    finish();
}

SCENARIO(dies_under_a_loose_period) {
    begin();
    set_budget(60000);
    cycles(20, 1000);
    cycles(30, 0);
    finish();
}

SCENARIO(stalls_between_two_polls) {
    begin();
    set_budget(100);
    cycles(9, 1000);
    cycles(1, 90000);
    finish();
}

/* The misses share a bucket with the limit, so the histogram cannot tell of them. */
SCENARIO(fails_before_its_budget_is_set) {
    begin();
    cycles(20, 10050);
    cycles(50, 0);
    set_budget(100);
    miss_now_and_then();
    finish();
}

/* The argument is a compiled configuration. Each name but the first has a number that never returns. */
SCENARIO(jobs) {
    static uint8_t configuration[4096];
    size_t size = fread(configuration, 1, sizeof configuration, fopen(arguments[0], "rb"));
    CHECK_EQ(rangekeeper_configure(configuration, size), RANGEKEEPER_OK);
    begin(), range("job 22", 50 * MILLISECOND);
    for (int job = 10001; job <= 10020; job++) {
        char name[16];
        snprintf(name, sizeof name, "job %d", job), range(name, 50 * MILLISECOND), cycles(1, 0);
    }
    finish();
}
