/* A strict program with the array that `rangekeeper compile --c-array budgets` wrote. */
#include "scenario.h"
#include "strict_log.h"

#include BUDGETS

SCENARIO(plan) {
    use_virtual_clock();
    CHECK_EQ(rangekeeper_configure(budgets, sizeof budgets), RANGEKEEPER_OK);
    init();
    CHECK_EQ(rangekeeper_set_recording(1), RANGEKEEPER_OK);
    for (uint64_t ms = 59; ms <= 61; ms++) {
        nvtxRangePushA("plan");
        nvtxRangePushA("log");
        virtual_now += ms * 1000000;
        nvtxRangePop();
        nvtxRangePop();
    }
    finish();
}
