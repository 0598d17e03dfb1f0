/* Clocks, and the accuracy of times and percentiles. */
#include "scenario.h"

/* Times each range from inside and from outside, which holds however long a thread is pre-empted. */
SCENARIO(milliseconds) {
    CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_OK);
    range("warm-up", 0);
    print_number("wall", clock_ns(CLOCK_REALTIME));
    print_number("monotonic", clock_ns(CLOCK_MONOTONIC));
    for (int i = atoi(arguments[0]); i > 0; i--) {
        uint64_t before = clock_ns(CLOCK_MONOTONIC);
        nvtxRangePushA("sleep");
        uint64_t begin = clock_ns(CLOCK_MONOTONIC);
        sleep_ms(2 + i % 5);
        uint64_t end = clock_ns(CLOCK_MONOTONIC);
        nvtxRangePop();
        print_number("outside", clock_ns(CLOCK_MONOTONIC) - before);
        print_number("inside", end - begin);
    }
    print_number("monotonic", clock_ns(CLOCK_MONOTONIC));
    print_number("wall", clock_ns(CLOCK_REALTIME));
}

/* Fewer samples than a queue holds, so that each reaches its histogram. */
SCENARIO(distributions) {
    use_virtual_clock();
    uint64_t random = 1;
    for (int i = 0; i < 1000; i++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        uint64_t bits = random >> 20;
        const struct {
            const char *name;
            uint64_t ns;
        } samples[] = {{"nanoseconds", 1 + bits % 60},
                       {"long-tail", (1000 + bits % 1000) << (bits >> 32) % 20},
                       {"two-peaks", (i % 50 ? 3000000 : 45000000) + bits % 100000},
                       {"hour", 1 + bits % 3600000000000}};
        for (int row = 0; row < 4; row++) {
            range(samples[row].name, samples[row].ns);
            print_number(samples[row].name, samples[row].ns);
        }
    }
}

SCENARIO(slow_clock) {
    CHECK_EQ(try_clock(read_virtual_clock, 32000), RANGEKEEPER_OK);
    range("work", 1);
    range("work", 64000);
}

SCENARIO(backwards) {
    use_virtual_clock();
    range("push", 500);
    range("push", (uint64_t)-1000);
    nvtxRangeId_t id = nvtxRangeStartA("start");
    virtual_now -= 1;
    nvtxRangeEnd(id);
}

SCENARIO(chosen_by_call) {
    rangekeeper_clock clock = {.size = sizeof clock, .source = RANGEKEEPER_CLOCK_MONOTONIC};
    CHECK_EQ(rangekeeper_use_clock(&clock), RANGEKEEPER_OK);
    range("work", 0);
}

SCENARIO(chosen_too_late) {
    range("work", 0);
    CHECK_EQ(try_clock(read_virtual_clock, 1000000000), RANGEKEEPER_ERROR_STATE);
}

SCENARIO(bad_clocks) {
    rangekeeper_clock no_size = {.source = RANGEKEEPER_CLOCK_MONOTONIC};
    rangekeeper_clock no_source = {.size = sizeof no_source, .source = 9};
    CHECK_EQ(rangekeeper_use_clock(NULL), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_use_clock(&no_size), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_use_clock(&no_source), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(try_clock(NULL, 1000000000), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(try_clock(read_virtual_clock, 999), RANGEKEEPER_ERROR_ARGUMENT);
    use_virtual_clock();
    range("work", 123);
}
