#include <nvtx3/nvToolsExtCounters.h>

struct handles {
    nvtxDomainHandle_t domain;
    nvtxStringHandle_t string;
    nvtxRangeId_t range;
    uint64_t counter;
};
