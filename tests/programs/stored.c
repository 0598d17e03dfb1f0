/* The program behind tests/logs: every kind of row and record, with times that are known. */
#include "strict_log.h"

#include <nvtx3/nvToolsExtCounters.h>

enum { MS = 1000000 };

SCENARIO(drive) {
    use_virtual_clock();
    init();
    CHECK_EQ(rangekeeper_set_label("vehicle", "test mule 7"), RANGEKEEPER_OK);
    nvtxNameOsThreadA((uint32_t)gettid(), "control");
    nvtxDomainHandle_t vision = nvtxDomainCreateA("vision");
    nvtxDomainNameCategoryA(vision, 1, "left");
    uint64_t volts = nvtxCounterRegister(NULL, &(nvtxCounterAttr_t){.structSize = sizeof(nvtxCounterAttr_t), .name = "volts"});

    /* Cycle n takes n + 2 ms. */
    for (int cycle = 1; cycle <= 100; cycle++) {
        nvtxRangeId_t latency = nvtxRangeStartA("latency");
        nvtxRangePushA("cycle");
        nvtxEventAttributes_t plan = named("plan"), detect = named("détect");
        plan.payloadType = NVTX_PAYLOAD_TYPE_INT64;
        plan.payload.llValue = -cycle;
        range_of(NULL, plan, (uint64_t)cycle * MS);
        detect.category = 1;
        range_of(vision, detect, 2 * MS);
        nvtxRangePop();
        nvtxRangeEnd(latency);
        nvtxCounterSampleFloat64(NULL, volts, cycle / 4.0);
        if (cycle % 10 == 0) nvtxMarkA("tenth");
        poll_until_done();
        CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
    }

    char long_name[301] = {0};
    range(memset(long_name, 'x', 300), 7);
    nvtxRangePop();
    ranges("burst", 100000);
    finish();
}
