/*
 * The costliest call with a name that has come before. The configuration has the most patterns, so a call that
 * took the way of a new name would pass its bound by far.
 */
#include "constructed.h"

/* Each of its instances goes to the inbox. */
static void supervise(const char *name) {
    rangekeeper_budget budget = {.size = sizeof budget, .name = name, .max_ns = 10, .min_ns = 2, .period_ns = 1};
    CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
}

/* Ranges with a budget are the last to be evicted. */
static void push_supervised(nvtxDomainHandle_t domain, int count) {
    for (int i = 0; i < count; i++) push_in(domain, lettered(1));
}

static nvtxRangeId_t scope_with_child(nvtxDomainHandle_t domain) {
    nvtxEventAttributes_t event = named(lettered(1));
    nvtxRangeId_t range = nvtxDomainRangeStartEx(domain, &event);
    push_in(domain, "child"), shared_now++, nvtxDomainRangePop(domain);
    return range;
}

static void *end_one(void *range) { return nvtxRangeEnd(*(nvtxRangeId_t *)range), NULL; }

/* The list of scopes is full. Its last has ended elsewhere, and lies deep in the stack. */
static void before_pop(nvtxDomainHandle_t domain) {
    for (int i = 1; i < OPEN_SCOPES; i++) scope_with_child(domain);
    push_supervised(domain, 1);
    nvtxRangeId_t last = scope_with_child(domain);
    push_supervised(domain, OPEN_PUSHES - 2);
    join(start_thread(end_one, &last));
}

/* All other scopes began inside the range, each in another push, and the stack has since grown full. */
static void before_end(nvtxDomainHandle_t domain) {
    push_supervised(domain, 1);
    in->range = scope_with_child(domain);
    for (int i = 1; i < OPEN_SCOPES; i++) push_supervised(domain, 1), scope_with_child(domain);
    push_supervised(domain, OPEN_PUSHES - OPEN_SCOPES);
}

/* The oldest scope has ended elsewhere and lies deep in the stack, and every start has a budget. */
static void before_start(nvtxDomainHandle_t domain) {
    for (int i = 0; i < OPEN_STARTS; i++) nvtxRangeStartA(lettered(1));
    push_supervised(domain, 1);
    for (int i = 0; i < OPEN_SCOPES; i++) scope_with_child(domain);
    push_supervised(domain, OPEN_PUSHES - 1);
}

static void crowd(const struct entry *entry, nvtxDomainHandle_t domain) {
    if (strstr(entry->name, "Pop")) before_pop(domain), push_in(domain, in->narrow);
    else if (strstr(entry->name, "End")) before_end(domain);
    else if (entry->use == PUSH) push_supervised(domain, OPEN_PUSHES);
    else if (entry->use == START) before_start(domain);
}

/* A category's new name makes every lane forget what it has cached. */
static void forget_cached(void) { nvtxNameCategoryA(999, "other"); }

/* The lane has cached another name for its buffer, which differs only at its end. Each table takes its longest probes. */
static void known_name(const struct entry *entry, enum message message) {
    nvtxDomainHandle_t domain = domain_of(entry);
    int is_closing = strstr(entry->name, "Pop") || strstr(entry->name, "End");
    CALLGRIND_STOP_INSTRUMENTATION;
    block_category(domain, 0);
    nvtxStringHandle_t category = nvtxDomainRegisterStringA(domain, "category");
    long_text(MANY_WORDS, 'z');
    block(ROWS, hash_name(row_key(entry->use, domain, entry->use == TRIGGER ? NULL : category), in->narrow, 0));
    block(STRINGS, hash_name(0, in->narrow, 0));
    nvtxDomainNameCategoryA(domain, 0, "category");
    supervise(in->narrow);
    for (int call = 0; call < 3; call++) {
        if (call == 1) forget_cached();
        if (call == 2) long_text(MANY_WORDS, 'z'), crowd(entry, domain);
        long_text(MANY_WORDS, call == 1 ? 'y' : 'z');
        set_message(message, domain);
        if (call == 2) break;
        prepare(entry);
        entry->call(in);
        if (entry->use == PUSH && !is_closing) nvtxDomainRangePop(domain);
        if (entry->use == START && !is_closing) nvtxRangeEnd(in->range);
    }
    CALLGRIND_START_INSTRUMENTATION;
    measure(entry, in);
}

static void closing(const struct entry *entry) {
    set_text(in, lettered(1));
    crowd(entry, domain_of(entry));
    measure(entry, in);
}

/* A group in the thread's scope, with the longest names. Every value misses a budget that needs their order. */
static void known_counter(void) {
    static double values[BATCH_VALUES];
    char scope[32], row[NAME_BYTES + 1];
    CALLGRIND_STOP_INSTRUMENTATION;
    sprintf(scope, "thread %d", (int)gettid());
    block(STRINGS, hash_name(0, scope, 0));
    nvtxStringHandle_t category = nvtxDomainRegisterStringA(NULL, scope);
    nvtxPayloadSchemaEntry_t fields[GROUP_COUNTERS];
    long_text(MANY_WORDS, 'z');
    in->narrow[NAME_BYTES - 2] = 0;
    /* The rows' fillers take some of each other's slots. */
    blocked = PROBES - 3;
    for (int i = 0; i < GROUP_COUNTERS; i++) {
        fields[i] = (nvtxPayloadSchemaEntry_t){.type = NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE};
        sprintf(row, "%.253s.%c", in->narrow, 'a' + i);
        block(ROWS, hash_name(row_key(COUNTER_ROW, in->domain, category), row, 0));
        rangekeeper_budget budget = {.size = sizeof budget, .name = row, .value_limits = RANGEKEEPER_MIN_VALUE,
                                     .min_value = 1e9, .tolerated_misses = 1, .of_last = 2};
        CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
    }
    block(IDS, id_hash(COUNTER_ROLE, in->domain, STATIC_ID));
    in->schema = schema_of("group", fields, GROUP_COUNTERS, 8 * GROUP_COUNTERS, 0);
    in->counter = counter_of(in->narrow, nvtxPayloadSchemaRegister(in->domain, &in->schema), STATIC_ID);
    nvtxSemanticsCounter_t scale = scaled_by(3, 7, NVTX_COUNTER_FLAG_NORMALIZE);
    in->counter.scopeId = NVTX_SCOPE_CURRENT_SW_THREAD, in->counter.semantics = &scale.header;
    in->batch = (nvtxCounterBatch_t){.counterId = nvtxCounterRegister(in->domain, &in->counter),
                                     .counters = values, .countersSize = sizeof values};
    in->number = NVTX_COUNTER_SAMPLE_ZERO;
    ENTRY(nvtxCounterSampleNoValue)->call(in);
    for (int i = 0; i < BATCH_VALUES; i++) values[i] = -i;
    forget_cached();
    CALLGRIND_START_INSTRUMENTATION;
    for (int at = AT_nvtxCounterSampleInt64; at <= AT_nvtxCounterBatchSubmit; at++) IN_A_COPY(measure(&entries[at], in));
}

/* Periodic names with ids come for the first time, long after their budgets. */
static void first_cycle(void) {
    enum { CAMERAS = 128 };
    char name[NAME_BYTES + 1];
    CALLGRIND_STOP_INSTRUMENTATION;
    long_text(MANY_WORDS, 'z');
    for (int i = 0; i < CAMERAS; i++) sprintf(name, "%.230s%s #", in->narrow, lettered(i)), supervise(name);
    collect(), collect();
    for (int i = 0; i < CAMERAS; i++) sprintf(name, "%.230s%s 1", in->narrow, lettered(i)), nvtxMarkA(name);
    CALLGRIND_START_INSTRUMENTATION;
    for (int i = 0; i < 8; i++) measure(&poll_entry, in);
}

SCENARIO(worst) {
    begin_worst();
    IN_A_COPY(first_cycle());
    IN_A_COPY(known_counter());
    for (const struct entry *entry = entries; entry < entries + ENTRY_COUNT; entry++) {
        if (entry->use == OTHER && strstr(entry->name, "Range")) IN_A_COPY(closing(entry));
        if (entry->use == OTHER || entry->use == DOMAIN || strstr(entry->name, "Name")) continue;
        if (entry->form == PLAIN) IN_A_COPY(known_name(entry, NARROW));
        if (entry->form == EVENT) IN_A_COPY(known_name(entry, WIDE));
        if (entry->form != PLAIN) IN_A_COPY(known_name(entry, WIDE_PAYLOAD));
    }
    _exit(0);
}

SCENARIO(worst_push) {
    begin_worst();
    known_name(ENTRY(nvtxRangePushA), NARROW);
    _exit(0);
}
