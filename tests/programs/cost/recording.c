/* The typical input of each recording call, and the worst that could be constructed. */
#include "../strict_log.h"
#include "constructed.h"

/* Here and below, 100 budgets are set. Everything is known from the call before, the queue has space, and
 * no other range is open. */
SCENARIO(typical) {
    begin("cycle-counter");
    typical_input(in);
    measure_nothing();
    for (const struct entry *entry = entries; entry < entries + ENTRY_COUNT; entry++) {
        for (int round = 0; round < 2; round++) {
            int pops = strstr(entry->name, "Pop") != NULL, ends = strstr(entry->name, "End") != NULL;
            nvtxDomainHandle_t domain = domain_of(entry);
            if (pops) nvtxDomainRangePushEx(domain, &in->event);
            if (ends) in->range = nvtxDomainRangeStartEx(domain, &in->event);
            if (round == 0) entry->call(in);
            else measure(entry, in);
            if (entry->use == PUSH && !pops) nvtxDomainRangePop(domain);
            if (entry->use == START && !ends) nvtxRangeEnd(in->range);
        }
    }
    _exit(0);
}

/* ---- Calls with a name ---- */

/* A new name, in a buffer for which the lane has cached another that differs only at its end. Each
 * table takes its longest probe sequence, and the stack, the starts and the queue are full. */
static void worst_event(const struct entry *entry, enum text text, enum message message, int has_category) {
    nvtxDomainHandle_t domain = domain_of(entry);
    nvtxStringHandle_t category = NULL;
    if (has_category) {
        block_category(domain, 0);
        nvtxDomainNameCategoryA(domain, 0, "category");
        category = nvtxDomainRegisterStringA(domain, "category");
    }
    long_text(text, 'z');
    block_row(row_key(entry->use, domain, entry->use == TRIGGER ? NULL : category), in->narrow);
    /* Rules are found through the table of strings. */
    block(STRINGS, hash_name(0, in->narrow, 0));
    nvtxDomainRegisterStringA(domain, in->narrow);
    long_text(text, 'y');
    set_message(message, domain);
    prepare(entry);
    entry->call(in);
    long_text(text, 'z');
    set_message(message, domain);
    prepare(entry);
    measure(entry, in);
}

/* Three of its fields turn out to be ids, one after the other. The tables are nearly full, so that a few
 * names show each. Those that differ only in an id that is known still have every step to take. */
static void worst_folded(const struct entry *entry, enum message message) {
    enum { NAMES = 20 };
    long_text(TOO_LONG, 'z');
    set_message(message, domain_of(entry));
    CALLGRIND_STOP_INSTRUMENTATION;
    for (int number = 0; number < 3 * NAMES + 2; number++) {
        if (number == 3 * NAMES - 4) CALLGRIND_START_INSTRUMENTATION;
        for (int id = 0; id < 3; id++) {
            int value = id <= number / NAMES ? number : 0, at = 30 - 4 * id;
            in->wide[at] = '0' + value / 10, in->wide[at + 1] = '0' + value % 10, in->wide[at + 2] = '7';
        }
        match_narrow(in);
        prepare(entry);
        if (number >= 3 * NAMES - 4) measure(entry, in);
        else entry->call(in);
    }
}

/* If its scope is the thread, the first sample makes a group's rows. */
static void worst_folded_counter(const struct entry *entry) {
    static int64_t values[2 * BATCH_VALUES];
    nvtxPayloadSchemaEntry_t fields[GROUP_COUNTERS];
    for (int i = 0; i < GROUP_COUNTERS; i++) fields[i] = (nvtxPayloadSchemaEntry_t){.type = NVTX_PAYLOAD_ENTRY_TYPE_INT64};
    in->schema = schema_of("group", fields, GROUP_COUNTERS, 8 * GROUP_COUNTERS, 0);
    in->counter = counter_of(in->narrow, nvtxPayloadSchemaRegister(in->domain, &in->schema), 0);
    in->counter.scopeId = is_sample(entry) ? NVTX_SCOPE_CURRENT_SW_THREAD : NVTX_SCOPE_NONE;
    in->batch = (nvtxCounterBatch_t){.counters = values, .countersSize = sizeof values};
    in->number = NVTX_COUNTER_SAMPLE_ZERO;
    worst_folded(entry, NARROW);
}

static void nearly_fill_tables(void) {
#ifdef SELF_STARTING
    const int rows = MOST_ROWS, strings = 16384 + MOST_CATEGORIES + 2048;
#else
    const int rows = RANGES, strings = 4096 + 2 * 256;
#endif
    CALLGRIND_STOP_INSTRUMENTATION;
    for (int i = 0; i < rows / 8 * 7 - BUDGETS; i++) nvtxMarkA(filler_name((uint32_t)i, 0));
    for (int i = 0; i < strings / 8 * 7 + 8; i++) nvtxDomainRegisterStringA(NULL, filler_name((uint32_t)i, 0));
}

static void worst_naming(const struct entry *entry, enum text text) {
    long_text(text, 'z');
    if (entry->use == DOMAIN) block(DOMAINS, hash_name(0, in->narrow, 0));
    else block_string(in->narrow);
    if (strstr(entry->name, "Category")) block_category(domain_of(entry), in->number);
    if (strstr(entry->name, "Thread"))
        for (uint32_t thread = 100; thread < 3000; thread++) nvtxNameOsThreadA(thread, "filler");
    measure(entry, in);
}

static void worst_named(const struct entry *entry) {
    for (enum text text = 0; text < TEXTS; text++) {
        if (entry->use >= STRING) IN_A_COPY(worst_naming(entry, text));
        else if (entry->form == PLAIN)
            for (int has_category = 0; has_category < 2; has_category++) IN_A_COPY(worst_event(entry, text, NARROW, has_category));
        else
            for (enum message message = entry->form == EVENT ? WIDE : NARROW_PAYLOAD; message < MESSAGES; message++)
                IN_A_COPY(worst_event(entry, text, message, 1));
    }
}

/* ---- The others ---- */

/* A new tally, then a new maximum, a new minimum and time that runs backwards; last, stray handles. */
static void worst_closing(const struct entry *open, const struct entry *close) {
    const int lengths_ms[] = {5, 20, 0, -1};
    for (int stray = 0; stray < 2; stray++, in->domain = (nvtxDomainHandle_t)999) {
        set_text(in, lettered(1 + 2 * stray));
        in->event = named(in->narrow);
        for (int i = 0; i < 4; i++) {
            open->call(in);
            shared_now += (uint64_t)lengths_ms[i];
            if (lengths_ms[i] > 0) sleep_ms(lengths_ms[i]);
            measure(close, in);
        }
        measure(close, in);
    }
}

/* Many scopes began inside the range that ends. */
static void worst_among_scopes(const struct entry *close, int have_ended) {
    nvtxDomainHandle_t domain = domain_of(close);
    push_in(domain, lettered(1));
    in->range = open_scopes(domain, have_ended);
    measure(close, in);
}

/* Values that rise, fall, stay or are not numbers, in rows whose extremes a counter of `earlier` type has set. */
static void worst_samples(uint64_t type, uint64_t earlier, size_t group) {
    static double values[2 * BATCH_VALUES];
    const double steps[] = {-1, 1, 0, 1000, -1000, __builtin_nan("")};
    in->domain = (nvtxDomainHandle_t)999;
    block(IDS, id_hash(COUNTER_ROLE, HANDLE(129), STATIC_ID));
    in->batch = (nvtxCounterBatch_t){.counters = values, .countersSize = sizeof values};
    for (int round = 0; round < 8; round++) {
        in->batch.counterId = counter_group(in->domain, "group", round < 2 ? earlier : type, group, STATIC_ID);
        double step = round < 2 ? (round - 0.5) * 1e300 : steps[round - 2];
        for (int i = 0; i < 2 * BATCH_VALUES; i++) values[i] = step * (i + 1);
        in->value = values[0], in->number = (uint32_t)(3000 * round + round % 2);
        for (int at = AT_nvtxCounterSampleInt64; at <= AT_nvtxCounterBatchSubmit; at++)
            if (round == 0) IN_A_COPY(measure(&entries[at], in));
        for (int at = AT_nvtxCounterBatchSubmit; at >= AT_nvtxCounterSampleInt64; at--) measure(&entries[at], in);
    }
}

/* A scope with a static id at the end of its probes. */
static uint64_t far_scope(const char *path, uint64_t id) {
    block(IDS, id_hash(SCOPE_ROLE, in->domain, id));
    return nvtxScopeRegister(in->domain, &(nvtxScopeAttr_t){sizeof(nvtxScopeAttr_t), path, NVTX_SCOPE_ROOT, id});
}

/* The longest list that is read, with a scope and a scale that no other list has. */
static const nvtxSemanticsHeader_t *longest_semantics(int number, uint64_t scope) {
    static nvtxSemanticsCounter_t scales[SCHEMA_ENTRIES];
    static nvtxSemanticsScope_t scopes[SCHEMA_ENTRIES];
    scales[number] = scaled_by(number + 2, 1, 0), scopes[number] = in_scope(scope);
    scales[number].header.next = &scopes[number].header, scopes[number].header.next = &scales[number].header;
    return &scales[number].header;
}

static void worst_scope_and_enum(void) {
    uint64_t parent = far_scope("7", STATIC_ID + 1);
    long_text(TOO_LONG, 'z');
    in->narrow[1] = '/';
    block_string(in->narrow);
    block(IDS, id_hash(SCOPE_ROLE, in->domain, STATIC_ID));
    in->scope = (nvtxScopeAttr_t){sizeof in->scope, in->narrow + 2, parent, STATIC_ID};
    measure(ENTRY(nvtxScopeRegister), in);
    block(IDS, id_hash(SCHEMA_ROLE, in->domain, STATIC_ID));
    in->enumeration.schemaId = STATIC_ID;
    measure(ENTRY(nvtxPayloadEnumRegister), in);
}

/* The most entries, with the longest new names for the schema and each field that is kept. */
static void worst_schema(void) {
    static char names[GROUP_COUNTERS + 1][sizeof in->narrow];
    nvtxPayloadSchemaEntry_t fields[SCHEMA_ENTRIES];
    for (int i = 0; i <= GROUP_COUNTERS; i++) {
        long_text(TOO_LONG, 'z');
        in->narrow[NAME_BYTES] = (char)('a' + i);
        block_string(strcpy(names[i], in->narrow));
    }
    block(IDS, id_hash(SCHEMA_ROLE, in->domain, STATIC_ID + 1));
    in->enumeration.schemaId = STATIC_ID + 1;
    uint64_t type = nvtxPayloadEnumRegister(in->domain, &in->enumeration), scope = far_scope("scope", STATIC_ID);
    for (int i = 0; i < SCHEMA_ENTRIES; i++)
        fields[i] = (nvtxPayloadSchemaEntry_t){.type = type, .name = names[i % GROUP_COUNTERS],
                                               .semantics = longest_semantics(i, scope)};
    block(IDS, id_hash(SCHEMA_ROLE, in->domain, STATIC_ID));
    in->schema = schema_of(names[GROUP_COUNTERS], fields, SCHEMA_ENTRIES, 8, STATIC_ID);
    measure(ENTRY(nvtxPayloadSchemaRegister), in);
}

/* The largest group, each of whose rows is new and has the longest name. If its scope is the thread, the
 * first sample makes the rows. */
static void worst_counter(int is_of_thread) {
    static int64_t values[2 * BATCH_VALUES];
    char scope[32] = "scope";
    if (is_of_thread) sprintf(scope, "thread %d", (int)gettid());
    block(STRINGS, hash_name(0, scope, 0));
    nvtxStringHandle_t category = nvtxDomainRegisterStringA(NULL, scope);
    nvtxPayloadSchemaEntry_t fields[GROUP_COUNTERS];
    char row[sizeof in->narrow + 2];
    long_text(MANY_WORDS, 'z');
    in->narrow[NAME_BYTES - 2] = 0;
    for (int i = 0; i < GROUP_COUNTERS; i++) {
        fields[i] = (nvtxPayloadSchemaEntry_t){.type = NVTX_PAYLOAD_ENTRY_TYPE_INT64};
        sprintf(row, "%s.%c", in->narrow, 'a' + i);
        block_row(row_key(COUNTER_ROW, in->domain, category), row);
        block(STRINGS, hash_name(0, row, 0));
        nvtxDomainRegisterStringA(NULL, row);
    }
    block(IDS, id_hash(SCHEMA_ROLE, in->domain, STATIC_ID));
    block(IDS, id_hash(COUNTER_ROLE, in->domain, STATIC_ID));
    in->schema = schema_of("group", fields, GROUP_COUNTERS, 8 * GROUP_COUNTERS, STATIC_ID);
    in->counter = counter_of(in->narrow, nvtxPayloadSchemaRegister(in->domain, &in->schema), STATIC_ID);
    in->counter.scopeId = is_of_thread ? NVTX_SCOPE_CURRENT_SW_THREAD : far_scope(scope, STATIC_ID);
    in->counter.semantics = longest_semantics(0, in->counter.scopeId);
    measure(ENTRY(nvtxCounterRegister), in);
    in->batch = (nvtxCounterBatch_t){.counterId = STATIC_ID, .counters = values, .countersSize = sizeof values};
    in->number = NVTX_COUNTER_SAMPLE_ZERO;
    for (int at = AT_nvtxCounterSampleInt64; at <= AT_nvtxCounterBatchSubmit; at++) IN_A_COPY(measure(&entries[at], in));
}

/* The longest label, at each filling of the table, and one that is refused. */
static void worst_label(void) {
    long_text(MANY_WORDS, 'z');
    in->label_value = "v";
    for (int i = 0; i < 40; i++) {
        in->label_key = in->narrow + 2 + i % 8;
        measure(ENTRY(rangekeeper_set_label), in);
    }
    long_text(TOO_LONG, 'z');
    in->label_key = in->label_value = in->narrow;
    measure(ENTRY(rangekeeper_set_label), in);
}

/* As many budgets as fit, of which the last have one longest name in as many longest domains as fit. */
static void worst_states(void) {
    char domain[NAME_BYTES + 1];
    long_text(MANY_WORDS, 'z');
    rangekeeper_budget budget = {.size = sizeof budget, .name = in->narrow, .domain = domain, .max_ns = 1};
    for (int i = 0; i < RULES - BUDGETS - 1; i++) {
        strcpy(strcpy(domain, in->narrow) + NAME_BYTES - 3, lettered(i % 100));
        budget.name = i < 100 ? in->narrow : domain;
        CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
    }
    for (int has_domain = 0; has_domain < 2; has_domain++) {
        in->label_key = has_domain ? domain : NULL;
        measure(ENTRY(rangekeeper_state_of), in);
    }
    for (in->number = RULES - 1; in->number <= RULES; in->number++) measure(ENTRY(rangekeeper_get_budget_state), in);
}

/* The calls whose cost the clock can decide. */
SCENARIO(worst_without_names) {
    begin_worst();
    IN_A_COPY(worst_closing(ENTRY(nvtxRangePushA), ENTRY(nvtxRangePop)));
    IN_A_COPY(worst_closing(ENTRY(nvtxDomainRangePushEx), ENTRY(nvtxDomainRangePop)));
    IN_A_COPY(worst_closing(ENTRY(nvtxRangeStartA), ENTRY(nvtxRangeEnd)));
    IN_A_COPY(worst_closing(ENTRY(nvtxRangeStartA), ENTRY(nvtxDomainRangeEnd)));
    const int closing[] = {AT_nvtxRangePop, AT_nvtxDomainRangePop, AT_nvtxRangeEnd, AT_nvtxDomainRangeEnd};
    for (int i = 0; i < 8; i++) IN_A_COPY(worst_among_scopes(&entries[closing[i / 2]], i % 2));
    const uint64_t types[] = {NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, NVTX_PAYLOAD_ENTRY_TYPE_INT64, NVTX_PAYLOAD_ENTRY_TYPE_UINT64,
                              NVTX_PAYLOAD_ENTRY_TYPE_FLOAT, NVTX_PAYLOAD_ENTRY_TYPE_INT8};
    for (int i = 0; i < 30; i++) IN_A_COPY(worst_samples(types[i % 5], types[i / 5 % 3], i < 15 ? 1 : GROUP_COUNTERS));
    IN_A_COPY(worst_label());
    IN_A_COPY(worst_states());
    measure(ENTRY(rangekeeper_set_timeouts), in);
    for (in->number = 0; in->number < 2; in->number++) measure(ENTRY(rangekeeper_status_text), in);
    in->number = RANGEKEEPER_DEGRADED_HARVEST_LATE;
    measure(ENTRY(rangekeeper_status_text), in);
    in->number = 1;
    measure(ENTRY(rangekeeper_status), in);
    for (int turn = 1; turn <= 4; turn++) in->switches_off = turn < 3, measure(ENTRY(rangekeeper_set_recording), in);
    ask_for_regions(in, REGION_HANDLES - 1);
    measure(ENTRY(nvtxMemRegionsRegister), in);
    ask_for_regions(in, 2 * REGION_HANDLES);
    for (int at = AT_nvtxMemRegionsRegister; at <= AT_nvtxDomainResourceDestroy; at++) measure(&entries[at], in);

    fill_stack(in->domain);
    fill_starts();
    IN_A_COPY(nvtxRangePushA("evicts"), nvtxRangeStartA("evicts"), measure(ENTRY(rangekeeper_status), in));
    _exit(0);
}

SCENARIO(worst_with_names) {
    begin_worst();
    IN_A_COPY(worst_schema());
    IN_A_COPY(worst_scope_and_enum());
    for (int is_of_thread = 0; is_of_thread < 2; is_of_thread++) IN_A_COPY(worst_counter(is_of_thread));
    fill_stack(in->domain);
    fill_starts();
    for (const struct entry *entry = entries; entry < entries + ENTRY_COUNT; entry++)
        if (entry->use != OTHER) worst_named(entry);
    nearly_fill_tables();
    for (const struct entry *entry = entries; entry < entries + ENTRY_COUNT; entry++)
        if (is_sample(entry) || entry == ENTRY(nvtxCounterRegister)) IN_A_COPY(worst_folded_counter(entry));
        else if (entry->use != OTHER && entry->use != DOMAIN) IN_A_COPY(worst_folded(entry, entry->form == PLAIN ? NARROW : WIDE_PAYLOAD));
    _exit(0);
}

#ifndef SELF_STARTING
/* One slot more than the worst cases take leaves no space, in each table that can show it. */
SCENARIO(one_probe_too_many) {
    find_fillers();
    blocked = PROBES;
    init();
    long_text(MANY_WORDS, 'z');
    block(ROWS, hash_name(row_key(MARK, NULL, NULL), in->narrow, 0));
    nvtxMarkA(in->narrow);
    block(STRINGS, hash_name(0, "string", 0));
    nvtxDomainRegisterStringA(NULL, "string");
    block(DOMAINS, hash_name(0, "domain", 0));
    nvtxDomainCreateA("domain");
    block_category(NULL, 1);
    nvtxNameCategoryA(1, "category");
    block(IDS, id_hash(COUNTER_ROLE, NULL, STATIC_ID));
    counter_group(NULL, "counter", NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, 1, STATIC_ID);
    finish();
}
#endif
