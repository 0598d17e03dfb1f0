/* Every entry point that a recording thread may call, behind one signature. */
#ifndef ENTRIES_H
#define ENTRIES_H

#include "../schema.h"

#include <nvtx3/nvToolsExtCounters.h>
#include <nvtx3/nvToolsExtMem.h>
#include <wchar.h>

/* The limits of the default build, as the manual states them. */
enum {
    NAME_BYTES = 255, QUEUE_SLOTS = 4096, OPEN_PUSHES = 64, OPEN_STARTS = 4096, LANES = 128, RANGES = 1024,
    EVENT_PAYLOADS = 8, SCHEMA_ENTRIES = 64, GROUP_COUNTERS = 16, BATCH_VALUES = 256, REGION_HANDLES = 1024,
    SAMPLES_PER_POLL = 2048, QUEUED_FRAMES = 256, PROBES = 16, HASHED_NAME_BYTES = 4096, OPEN_SCOPES = 32,
    INBOX_SLOTS = 6144, RULES = 256,
};

enum { TEXT_UNITS = HASHED_NAME_BYTES + 8 };

/* The arguments of any call. */
struct input {
    nvtxDomainHandle_t domain;
    char narrow[2 * TEXT_UNITS];
    wchar_t wide[TEXT_UNITS];
    const char *label_key, *label_value;
    nvtxEventAttributes_t event;
    /* A category or a thread. */
    uint32_t number;
    nvtxRangeId_t range;
    nvtxPayloadData_t payloads[EVENT_PAYLOADS + 1];
    size_t payload_count;
    nvtxPayloadSchemaAttr_t schema;
    nvtxPayloadEnumAttr_t enumeration;
    nvtxScopeAttr_t scope;
    nvtxCounterAttr_t counter;
    nvtxCounterBatch_t batch;
    double value;
    int switches_off;
    nvtxMemRegionsRegisterBatch_t regions;
};

/* What a call does with its text, which decides how its worst case is built. */
enum use { OTHER, PUSH = 1, START = 2, MARK = 3, TRIGGER = 10, STRING, DOMAIN };
/* Where the text comes from. */
enum form { NO_TEXT, PLAIN, EVENT, PAYLOADS };

#define D in->domain
#define PAYLOAD_LIST in->payloads, in->payload_count
#define ENTRIES(X)                                                                                      \
    X(nvtxRangePushA, PUSH, PLAIN, , in->narrow)                                                        \
    X(nvtxRangePushW, PUSH, PLAIN, , in->wide)                                                          \
    X(nvtxRangePushEx, PUSH, EVENT, , &in->event)                                                       \
    X(nvtxDomainRangePushEx, PUSH, EVENT, , D, &in->event)                                              \
    X(nvtxRangePushPayload, PUSH, PAYLOADS, , D, PAYLOAD_LIST)                                          \
    X(nvtxRangePopPayload, PUSH, PAYLOADS, , D, PAYLOAD_LIST)                                           \
    X(nvtxRangePop, OTHER, NO_TEXT, , )                                                                 \
    X(nvtxDomainRangePop, OTHER, NO_TEXT, , D)                                                          \
    X(nvtxRangeStartA, START, PLAIN, in->range =, in->narrow)                                           \
    X(nvtxRangeEnd, OTHER, NO_TEXT, , in->range)                                                        \
    X(nvtxRangeStartW, START, PLAIN, in->range =, in->wide)                                             \
    X(nvtxDomainRangeEnd, OTHER, NO_TEXT, , D, in->range)                                               \
    X(nvtxRangeStartEx, START, EVENT, in->range =, &in->event)                                          \
    X(nvtxDomainRangeStartEx, START, EVENT, in->range =, D, &in->event)                                 \
    X(nvtxRangeStartPayload, START, PAYLOADS, in->range =, D, PAYLOAD_LIST)                             \
    X(nvtxRangeEndPayload, START, PAYLOADS, , D, in->range, PAYLOAD_LIST)                               \
    X(nvtxMarkA, MARK, PLAIN, , in->narrow)                                                             \
    X(nvtxMarkW, MARK, PLAIN, , in->wide)                                                               \
    X(nvtxMarkEx, MARK, EVENT, , &in->event)                                                            \
    X(nvtxDomainMarkEx, MARK, EVENT, , D, &in->event)                                                   \
    X(nvtxMarkPayload, MARK, PAYLOADS, , D, PAYLOAD_LIST)                                               \
    X(nvtxCounterSampleInt64, OTHER, NO_TEXT, , D, in->batch.counterId, (int64_t)in->number)            \
    X(nvtxCounterSampleFloat64, OTHER, NO_TEXT, , D, in->batch.counterId, in->value)                    \
    X(nvtxCounterSampleNoValue, OTHER, NO_TEXT, , D, in->batch.counterId, in->number % 3)               \
    X(nvtxCounterSample, OTHER, NO_TEXT, , D, in->batch.counterId, in->batch.counters, in->batch.countersSize) \
    X(nvtxCounterBatchSubmit, OTHER, NO_TEXT, , D, &in->batch)                                          \
    X(nvtxDomainCreateA, DOMAIN, PLAIN, , in->narrow)                                                   \
    X(nvtxDomainCreateW, DOMAIN, PLAIN, , in->wide)                                                     \
    X(nvtxDomainRegisterStringA, STRING, PLAIN, , D, in->narrow)                                        \
    X(nvtxDomainRegisterStringW, STRING, PLAIN, , D, in->wide)                                          \
    X(nvtxNameCategoryA, STRING, PLAIN, , in->number, in->narrow)                                       \
    X(nvtxNameCategoryW, STRING, PLAIN, , in->number, in->wide)                                         \
    X(nvtxDomainNameCategoryA, STRING, PLAIN, , D, in->number, in->narrow)                              \
    X(nvtxDomainNameCategoryW, STRING, PLAIN, , D, in->number, in->wide)                                \
    X(nvtxNameOsThreadA, STRING, PLAIN, , in->number, in->narrow)                                       \
    X(nvtxNameOsThreadW, STRING, PLAIN, , in->number, in->wide)                                         \
    X(nvtxPayloadSchemaRegister, OTHER, NO_TEXT, , D, &in->schema)                                      \
    X(nvtxCounterRegister, OTHER, NO_TEXT, , D, &in->counter)                                           \
    X(nvtxMemRegionsRegister, OTHER, NO_TEXT, , D, &in->regions)                                        \
    X(nvtxPayloadEnumRegister, OTHER, NO_TEXT, , D, &in->enumeration)                                   \
    X(nvtxScopeRegister, OTHER, NO_TEXT, , D, &in->scope)                                               \
    X(nvtxTimeDomainRegister, OTHER, NO_TEXT, , D, &a_time_domain)                                      \
    X(nvtxTimestampGet, OTHER, NO_TEXT, , )                                                             \
    X(nvtxEventSubmit, OTHER, NO_TEXT, , D, PAYLOAD_LIST)                                               \
    X(nvtxDomainIsEnabled, OTHER, NO_TEXT, , D)                                                         \
    X(nvtxDomainResourceCreate, OTHER, NO_TEXT, , D, NULL)                                              \
    X(nvtxDomainResourceDestroy, OTHER, NO_TEXT, , NULL)                                                \
    X(rangekeeper_trigger, TRIGGER, PLAIN, , in->narrow)                                                \
    X(rangekeeper_status, OTHER, NO_TEXT, , )                                                           \
    X(rangekeeper_state_of, OTHER, NO_TEXT, , in->narrow, in->label_key)                                \
    X(rangekeeper_get_budget_state, OTHER, NO_TEXT, , in->number, &(rangekeeper_budget_state){.size = 24}) \
    X(rangekeeper_set_timeouts, OTHER, NO_TEXT, , &usual_timeouts)                                      \
    X(rangekeeper_status_text, OTHER, NO_TEXT, , in->number)                                            \
    X(rangekeeper_set_recording, OTHER, NO_TEXT, , !in->switches_off)                                   \
    X(rangekeeper_set_label, OTHER, NO_TEXT, , in->label_key, in->label_value)

static const nvtxTimeDomainAttr_t a_time_domain;
static const rangekeeper_timeouts usual_timeouts = {sizeof usual_timeouts, 10000000000, 100000000, 1000000000};

#define DEFINE_CALL(name, use, form, result, ...) \
    static void call_##name(struct input *in) { (void)in, result name(__VA_ARGS__); }
ENTRIES(DEFINE_CALL)

struct entry {
    const char *name;
    void (*call)(struct input *);
    enum use use;
    enum form form;
};

#define INDEX(name, ...) AT_##name,
enum { ENTRIES(INDEX) ENTRY_COUNT };
#define LIST(name, use, form, ...) {#name, call_##name, use, form},
static const struct entry entries[] = {ENTRIES(LIST)};
#define ENTRY(name) (&entries[AT_##name])

/* ---- The collector's calls, which the self-starting library keeps to itself ---- */

#ifndef SELF_STARTING
static inline int discard(void *context, const uint8_t *frame, size_t size) {
    return (void)context, (void)frame, (void)size, 0;
}

static inline void call_poll(struct input *in) { in->number = (uint32_t)rangekeeper_poll(); }
static inline void call_drain(struct input *in) { (void)in, rangekeeper_drain(SIZE_MAX); }
static inline void call_flush(struct input *in) { (void)in, rangekeeper_flush(); }
static inline void call_finish(struct input *in) { (void)in, rangekeeper_finish(); }
static const struct entry flush_entry = {"rangekeeper_flush", call_flush, OTHER, NO_TEXT};
static const struct entry finish_entry = {"rangekeeper_finish", call_finish, OTHER, NO_TEXT};
static const struct entry poll_entry = {"rangekeeper_poll", call_poll, OTHER, NO_TEXT};
static const struct entry drain_entry = {"rangekeeper_drain", call_drain, OTHER, NO_TEXT};

static inline void collect(void) {
    while (rangekeeper_poll() == RANGEKEEPER_MORE) rangekeeper_drain(SIZE_MAX);
    rangekeeper_drain(SIZE_MAX);
}
#endif

/* ---- Starting ---- */

/* One time for all threads. */
static volatile uint64_t shared_now = 1000000000;
static inline uint64_t read_shared_clock(void) { return shared_now; }

/* The cycle counter is asked for by name, because valgrind's processor does not call it invariant. */
static inline void choose_clock(const char *name) {
    rangekeeper_clock counter = {.size = sizeof counter, .source = RANGEKEEPER_CLOCK_CYCLE_COUNTER};
    int is_counter = strcmp(name, "cycle-counter") == 0;
    CHECK_EQ(is_counter ? rangekeeper_use_clock(&counter) : try_clock(read_shared_clock, 999999937), RANGEKEEPER_OK);
}

/* Attaches this thread, and has NVIDIA's header set up each of its tables. */
static inline void attach(void) {
    CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_OK);
    nvtxInitialize(NULL);
    CHECK(nvtxDomainIsEnabled(NULL));
    nvtxCounterRegister(NULL, NULL);
    nvtxMemRegionsRegister(NULL, NULL);
}

/* A handle is a small number, plus an offset that the first domain's gives away. */
static uintptr_t handle_offset;
#define HANDLE(number) ((void *)(handle_offset + (number)))
#define NUMBER(handle) ((handle) ? (uintptr_t)(handle) - handle_offset : 0)

static inline void find_handle_offset(void) { handle_offset = (uintptr_t)nvtxDomainCreateA("first") - 1; }

static inline void ignore_alarm(void *context, const rangekeeper_alarm *alarm) { (void)context, (void)alarm; }
static inline void ignore_status(void *context, uint32_t status) { (void)context, (void)status; }

/* Budgets for the first lettered names. Every other one has a period, and tolerates a miss. */
enum { BUDGETS = 100 };

static inline void set_budgets(void) {
    for (int i = 0; i < BUDGETS; i++) {
        rangekeeper_budget budget = {.size = sizeof budget, .name = lettered(i), .max_ns = 10, .min_ns = 2};
        if (i % 2) budget.period_ns = 1, budget.tolerated_misses = 1, budget.of_last = 64;
        CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
    }
    CHECK_EQ(rangekeeper_set_budget(&(rangekeeper_budget){.size = sizeof(rangekeeper_budget), .is_gpu = 1, .name = "gemm", .max_ns = 1}), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), ignore_alarm, ignore_status, NULL}), RANGEKEEPER_OK);
}

/* The compiled configuration that CONFIGURATION names. */
static uint8_t configuration[1 << 18];
static size_t configuration_size;

static inline int read_configuration(void) {
    FILE *file = getenv("CONFIGURATION") ? fopen(getenv("CONFIGURATION"), "rb") : NULL;
    return file && (configuration_size = fread(configuration, 1, sizeof configuration, file));
}

static inline void begin(const char *clock) {
    choose_clock(clock);
#ifndef SELF_STARTING
    /* On real time, windows would close at other calls in each run. */
    uint32_t window_ms = strcmp(clock, "cycle-counter") == 0 ? UINT32_MAX : 0;
    CHECK_EQ(rangekeeper_init(&(rangekeeper_config){sizeof(rangekeeper_config), window_ms, discard, NULL}), RANGEKEEPER_OK);
#endif
    attach();
    find_handle_offset();
    if (!getenv("WITHOUT_BUDGETS")) set_budgets();
    if (read_configuration()) CHECK_EQ(rangekeeper_configure(configuration, configuration_size), RANGEKEEPER_OK);
#ifndef SELF_STARTING
    /* The collector needs a moment to find the cycle counter's rate. */
    sleep_ms(1);
    collect();
#endif
}

#endif
