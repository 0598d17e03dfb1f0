/* A simulation of a vehicle's software, on the strict library and a virtual clock. It is seeded. */
#include "strict_log.h"

static const uint64_t MICROSECOND = 1000, MILLISECOND = 1000000, SECOND = 1000000000;
static uint64_t seed;

/* From 0 to 1. */
static double chance(void) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (double)(seed >> 11) / 9007199254740992.0;
}

/* Mostly near 1, with a tail to 3. */
static double spread(void) {
    double tail = chance() * chance();
    return 0.85 + 0.1 * (chance() + chance()) + 2 * tail * tail * tail * tail;
}

static void begin(uint32_t window_ms) {
    use_virtual_clock();
    CHECK_EQ(try_init(append_frame, window_ms), RANGEKEEPER_OK);
}

static void set_max(const char *name, uint64_t max_ns) {
    rangekeeper_budget budget = {.size = sizeof budget, .name = name, .max_ns = max_ns};
    CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
}

static void poll_at(uint64_t time) {
    if (virtual_now < time) virtual_now = time;
    poll_until_done();
    CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
}

static void plan(nvtxDomainHandle_t planning, double pace, uint64_t cycle) {
    nvtxEventAttributes_t event = named("cycle");
    event.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    event.payload.ullValue = cycle;
    nvtxDomainRangePushEx(planning, &event);
    range_of(planning, named("predict"), 700 * MICROSECOND * pace * spread());
    push_in(planning, "search");
    virtual_now += 2100 * MICROSECOND * pace * spread();
    if (chance() < 0.004) {
        nvtxMarkA("route blocked");
        range_of(planning, named("replan route"), 12 * MILLISECOND * pace * spread());
    }
    nvtxDomainRangePop(planning);
    nvtxDomainRangePop(planning);
}

/* Arguments: the unit, the seconds, and the software version. From 2 on, that detects a fifth slower. */
SCENARIO(drive) {
    seed = strtoull(arguments[0], NULL, 10) * 0x9e3779b97f4a7c15u;
    uint64_t seconds = strtoull(arguments[1], NULL, 10);
    double detector = atoi(arguments[2]) >= 2 ? 1.2 : 1, unit = 0.8 + 0.5 * chance() * chance(), traffic = 1;
    begin(1000);
    CHECK_EQ(rangekeeper_set_label("unit", arguments[0]), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_label("version", arguments[2]), RANGEKEEPER_OK);
    set_max("cycle", 12 * MILLISECOND);
    nvtxNameOsThreadA(gettid(), "planner");
    nvtxDomainHandle_t perception = nvtxDomainCreateA("perception"), planning = nvtxDomainCreateA("planning");
    for (uint64_t cycle = 0, start = virtual_now; cycle < 20 * seconds; cycle++) {
        traffic += 0.02 * (chance() - 0.5) + 0.004 * (1 - traffic);
        nvtxRangeId_t frame = nvtxRangeStartA("frame");
        range_of(perception, named("detect"), 4200 * MICROSECOND * unit * detector * spread());
        plan(planning, unit * traffic, cycle);
        nvtxRangeEnd(frame);
        poll_at(start + (cycle + 1) * 50 * MILLISECOND);
    }
    finish();
}

/* The queue is full before "rare" runs, so that is in no histogram. It has no labels. */
SCENARIO(burst) {
    begin(1000);
    ranges("tight", 5000);
    range("rare", 54 * MILLISECOND);
    finish();
}

/* Its argument is the name of a range, its domain, its thread, a mark and a label. The range overruns. */
SCENARIO(named_everything) {
    const char *name = arguments[0];
    begin(1000);
    CHECK_EQ(rangekeeper_set_label("version", name), RANGEKEEPER_OK);
    set_max(name, 10 * MILLISECOND);
    nvtxNameOsThreadA(gettid(), name);
    nvtxDomainHandle_t domain = nvtxDomainCreateA(name);
    for (int cycle = 0; cycle < 60; cycle++) {
        push_in(domain, name);
        nvtxMarkA(name);
        virtual_now += (cycle == 30 ? 30 : 5) * MILLISECOND;
        nvtxDomainRangePop(domain);
        poll_at(virtual_now + 45 * MILLISECOND);
    }
    finish();
}

/*
 * So many minutes of 500 ranges, in windows of a minute, which a page thins as it does shorter ones. Each window
 * has a full incident. In the 778th, "aah" takes 4,321 ms, and no other takes half as long.
 */
SCENARIO(minutes) {
    begin(60000);
    set_max("cycle", SECOND);
    for (uint64_t minute = 0, start = virtual_now; minute < strtoull(arguments[0], NULL, 10); minute++) {
        nvtxRangePushA("cycle");
        for (int row = 0; row < 499; row++) {
            uint64_t usual = (10 + row % 100) * MILLISECOND;
            range(lettered(row), minute == 777 && row == 7 ? 4321 * MILLISECOND : usual * spread());
        }
        nvtxRangePop();
        poll_at(virtual_now);
        poll_at(start + (minute + 1) * 60 * SECOND);
    }
    finish();
}
