/* Twenty million ranges from four threads, as fast as they can. */
#include "strict_log.h"

#include <stdatomic.h>

static atomic_int finished;

/* Thread t takes 100 + t to 1099 + t ns in turn, and has one shortest and one longest range. */
static void *record(void *index) {
    uint64_t thread = (uintptr_t)index;
    for (uint64_t i = 0; i < 5000000; i++) {
        nvtxRangePushA("burst");
        virtual_now += i == 1234567 ? 10 + thread : i == 3456789 ? 900000 + thread : 100 + thread + i % 1000;
        nvtxRangePop();
    }
    finished++;
    return NULL;
}

#ifdef STRICT

/* A lane's cache goes by a number of 24 bits, which each new budget and each new name of a category advances. */
SCENARIO(changes_until_the_number_comes_round) {
    use_virtual_clock();
    range("plan", 1);
    CHECK_EQ(rangekeeper_set_budget(&(rangekeeper_budget){.size = sizeof(rangekeeper_budget), .name = "plan", .max_ns = 10}), RANGEKEEPER_OK);
    for (int i = 1; i < 1 << 24; i++) nvtxNameCategoryA(1, i % 2 ? "a" : "b");
    range("plan", 11);
    init();
    finish();
}

static void collect_during_burst(long sleep, uint64_t step_ns) {
    use_virtual_clock();
    init();
    pthread_t threads[4];
    for (intptr_t i = 0; i < 4; i++) threads[i] = start_thread(record, (void *)i);
    while (finished < 4) {
        if (sleep) sleep_ms(sleep);
        virtual_now += step_ns;
        CHECK(rangekeeper_poll() >= 0);
        CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
    }
    for (int i = 0; i < 4; i++) join(threads[i]);
    finish();
}

SCENARIO(periodic) { collect_during_burst(10, 250000000); }

SCENARIO(spinning) { collect_during_burst(0, 100000); }

SCENARIO(stopped) {
    use_virtual_clock();
    init();
    run_threads(4, record);
    finish();
}

#else

SCENARIO(self_started) {
    use_virtual_clock();
    run_threads(4, record);
}

#endif
