/* Instances before a miss, on the library that starts itself. */
#include "supervised.h"

static void *plan_elsewhere(void *unused) { return timed("plan", 6 * MS), unused; }

/* The arguments are how many instances come before the last, and its milliseconds. */
SCENARIO(a_miss) {
    begin();
    set((rangekeeper_budget){.name = "plan", .min_ns = 2 * MS, .max_ns = 10 * MS});
    for (uint64_t i = 0; i < (uint64_t)atol(arguments[0]); i++) timed("plan", (2 + i) * MS);
    timed("other", MS), rangekeeper_flush();
    join(start_thread(plan_elsewhere, NULL)), rangekeeper_flush();
    timed("plan", (uint64_t)atol(arguments[1]) * MS), collect();
}
