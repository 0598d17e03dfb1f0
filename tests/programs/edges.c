/* Tries to falsify safety requirements at their edges, on the strict library. */
#define STRICT
#include "schema.h"
#include "supervised.h"

#include <nvtx3/nvToolsExtMem.h>
#include <sys/mman.h>
#include <wchar.h>

static void set_timeouts(rangekeeper_timeouts timeouts) {
    timeouts.size = sizeof timeouts;
    CHECK_EQ(rangekeeper_set_timeouts(&timeouts), RANGEKEEPER_OK);
}

static void pass_ticks(uint64_t ticks) { now += ticks; }

static void expect_none(void) {
    collect();
    CHECK_EQ(alarm_count, 0);
}

/* There is this one alarm, which is then forgotten. */
static void expect_one(uint32_t kind, const char *name, uint64_t observed_ns) {
    collect();
    CHECK_EQ(alarm_count, 1);
    CHECK_EQ(alarms[0].kind, kind);
    CHECK(strcmp(alarms[0].name, name) == 0);
    CHECK_EQ(alarms[0].observed_ns, observed_ns);
    alarm_count = 0;
}

/* ---- Memory ---- */

enum { SPACE = 1 << 16 };

/* The pages on both sides cannot be read. */
static char *fenced(void) {
    char *first = mmap(NULL, 3 * SPACE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(first != MAP_FAILED && mprotect(first + SPACE, SPACE, PROT_READ | PROT_WRITE) == 0);
    return first + SPACE;
}

static size_t read_configuration(void *bytes) {
    FILE *file = fopen("budgets.rkc", "rb");
    CHECK(file);
    return fread(bytes, 1, 1000, file);
}

static void use_everywhere(const char *narrow, const wchar_t *wide) {
    for (int known = 0; known < 2; known++) {
        nvtxRangePushA(narrow), nvtxRangePop(), nvtxRangePushW(wide), nvtxRangePop();
        nvtxRangeEnd(nvtxRangeStartA(narrow)), nvtxRangeEnd(nvtxRangeStartW(wide));
    }
    CHECK(nvtxDomainRegisterStringA(NULL, narrow) == nvtxDomainRegisterStringW(NULL, wide));
    CHECK(nvtxDomainCreateA(narrow) == nvtxDomainCreateW(wide));
    nvtxNameCategoryA(1, narrow), nvtxNameCategoryW(1, wide);
    nvtxNameOsThreadA(1, narrow), nvtxNameOsThreadW(1, wide);
    CHECK_EQ(rangekeeper_state_of(narrow, narrow), RANGEKEEPER_ERROR_ARGUMENT);
    rangekeeper_set_label("key", narrow);
}

/* A name is cut after 255 bytes, and 4,096 of its characters are read. One of that length needs no zero. */
SCENARIO(names_between_unreadable_pages) {
    char *narrow = fenced();
    wchar_t *wide = (wchar_t *)fenced();
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), RANGEKEEPER_CLOCK_CYCLE_COUNTER, 0, NULL}), RANGEKEEPER_OK);
    for (size_t length = 1; length <= 4096; length = length == 290 ? 4080 : length + 1) {
        size_t units = length + (length < 4096);
        for (int is_last = 0; is_last < 2; is_last++) {
            char *text = is_last ? narrow + SPACE - units : narrow;
            wchar_t *wide_text = is_last ? wide + SPACE / sizeof *wide - units : wide;
            memset(text, 'x', length), wmemset(wide_text, L'x', length);
            if (length < units) text[length] = 0, wide_text[length] = 0;
            /* What follows the zero differs each time. */
            if (!is_last) memset(text + units, 'a' + (int)length % 26, 32), wmemset(wide_text + units, L'a' + length % 26, 8);
            use_everywhere(text, wide_text);
        }
    }
    init(), finish();
}

SCENARIO(inputs_that_cannot_be_written) {
    struct inputs {
        char name[8], configuration[1000];
        nvtxEventAttributes_t event;
        nvtxPayloadSchemaEntry_t entry;
        nvtxPayloadData_t payload;
        int64_t value;
        rangekeeper_budget budget;
        rangekeeper_config config;
    } *in = (void *)fenced();
    *in = (struct inputs){.name = "work", .event = named(in->name), .entry = {.type = TYPE(INT64), .name = in->name},
                          .payload = {TYPE(INT64), 8, &in->value}, .value = 7,
                          .budget = {.size = sizeof in->budget, .name = in->name, .max_ns = 1},
                          .config = {sizeof in->config, 0, append_frame, "log.rkf"}};
    size_t size = read_configuration(in->configuration);
    CHECK_EQ(mprotect(in, SPACE, PROT_READ), 0);
    CHECK_EQ(rangekeeper_configure(in->configuration, size), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_budget(&in->budget), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_init(&in->config), RANGEKEEPER_OK);
    nvtxRangePushEx(&in->event), nvtxRangePopPayload(NULL, &in->payload, 1), nvtxMarkEx(&in->event);
    nvtxRangeEndPayload(NULL, nvtxRangeStartA(in->name), &in->payload, 1);
    nvtxCounterSample(NULL, new_counter(in->name, register_schema(NULL, in->name, 0, &in->entry, 1, 8)), &in->value, 8);

    /* The two results are written whole, and nothing beside them is. */
    struct {
        uint64_t before;
        rangekeeper_budget_state state;
        uint64_t between;
        nvtxMemRegionHandle_t handles[3];
        uint64_t after;
    } out = {.state.size = sizeof out.state + 8};
    CHECK_EQ(rangekeeper_get_budget_state(0, &out.state), RANGEKEEPER_OK);
    nvtxMemRegionsRegister(NULL, &(nvtxMemRegionsRegisterBatch_t){.regionCount = 3, .regionHandleElementsOut = out.handles});
    CHECK(out.state.name && out.handles[0] && out.handles[2] && !out.before && !out.between && !out.after);
    finish();
}

/* ---- The collector's work ---- */

static int polls_until_done(void) {
    int before = polls;
    poll_until_done();
    return polls - before;
}

SCENARIO(work_of_a_poll) {
    begin();
    for (int i = 0; i < 2047; i++) nvtxMarkA("sample");
    CHECK_EQ(polls_until_done(), 1);
    for (int i = 0; i < 2049; i++) nvtxMarkA("sample");
    CHECK_EQ(polls_until_done(), 2);
    for (int i = 0; i < 1000; i++) timed(lettered(i), 1);
    poll_until_done();
    now += 1000 * MS;
    int result, window_polls = 0;
    do {
        result = rangekeeper_poll(), window_polls++;
        /* 4 KiB, and the rest of one row. */
        CHECK_EQ(rangekeeper_drain(6), RANGEKEEPER_OK);
    } while (result == RANGEKEEPER_MORE);
    CHECK(window_polls > 10);
    end();
}

/* An instance with a period and a tolerated miss costs most. The last one is a breach, which ends the round. */
SCENARIO(length_of_a_round) {
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = 10, .tolerated_misses = 1, .of_last = 2, .period_ns = 1000 * MS});
    for (int instances = 2; instances <= 2000; instances *= 10) {
        for (int i = 0; i < instances; i++) timed("plan", i < instances - 2 ? 1 : 11);
        for (int i = 0; i < 3000; i++) nvtxMarkA("no budget");
        now++;
        for (int before = polls; alarm_count == 0; rangekeeper_poll()) CHECK(polls - before < 1 + (instances + 1) / 64);
        expect_one(RANGEKEEPER_ALARM_OVERRUN, "plan", 11);
        timed("plan", 1);
    }
    end();
}

static void count_alarm(void *count, const rangekeeper_alarm *alarm) { *(uint64_t *)count += alarm->count; }
static void check_all_have_come(void *count, uint32_t status) { CHECK_EQ(*(uint64_t *)count, 1000), last_status = status; }

SCENARIO(alarms_before_the_answer) {
    static uint64_t count;
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = 10});
    rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), count_alarm, check_all_have_come, &count});
    for (int i = 0; i < 1000; i++) timed("plan", 11);
    CHECK_EQ(rangekeeper_flush(), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_poll(), RANGEKEEPER_OK);
    CHECK_EQ(last_status, RANGEKEEPER_SUPERVISING);
}

/* ---- Durations ---- */

enum { FORMS = 13 };

/* One instance of "Größe" in each form in which NVTX can begin and end it. */
static void instance(int form, void (*work)(uint64_t), uint64_t amount) {
    nvtxEventAttributes_t event = named("Größe");
    nvtxPayloadData_t name = {TYPE(CSTRING), 8, "Größe"};
    nvtxDomainHandle_t domain = form == 4 ? nvtxDomainCreateA("elsewhere") : NULL;
    nvtxNameCategoryA(7, "category");
    if (form == 2 || form == 10 || form == 11) event = registered(nvtxDomainRegisterStringA(NULL, "Größe"));
    if (form == 12) event.messageType = NVTX_MESSAGE_TYPE_UNICODE, event.message.unicode = L"Größe";
    if (form == 3 || form > 10) event.category = 7, event.payloadType = NVTX_PAYLOAD_TYPE_INT64;
    nvtxRangeId_t id = 0;
    switch (form) {
    case 0: nvtxRangePushA("Größe"); break;
    case 1: nvtxRangePushW(L"Größe"); break;
    case 5: nvtxRangePushPayload(NULL, &name, 1); break;
    case 6: id = nvtxRangeStartA("Größe"); break;
    case 7: id = nvtxRangeStartW(L"Größe"); break;
    case 8:
    case 10: id = nvtxRangeStartEx(&event); break;
    case 9: id = nvtxRangeStartPayload(NULL, &name, 1); break;
    default: nvtxDomainRangePushEx(domain, &event);
    }
    work(amount);
    if (id) nvtxRangeEnd(id);
    else nvtxDomainRangePop(domain);
}

static void pass_ms(uint64_t ms) {
    if (ms) sleep_ms((long)ms);
}

/* The argument is the clock's rate. The limits are 4 ms and 2 ms. */
SCENARIO(one_tick_past_a_limit) {
    uint64_t rate = strtoull(arguments[0], NULL, 10), ms = rate / 1000;
    CHECK_EQ(try_clock(read_now, rate), RANGEKEEPER_OK);
    rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), on_alarm, on_poll, alarms});
    init();
    set((rangekeeper_budget){.name = "Größe", .max_ns = 4 * MS, .min_ns = 2 * MS});
    uint64_t step = rate > 1000000000 ? rate / 1000000000 : 1, step_ns = 1000000000 * step / rate;
    for (int form = 0; form < 2 * FORMS; form++) {
        instance(form / 2, pass_ticks, 4 * ms), instance(form / 2, pass_ticks, 2 * ms);
        expect_none();
        instance(form / 2, pass_ticks, 4 * ms + step);
        expect_one(RANGEKEEPER_ALARM_OVERRUN, "Größe", 4 * MS + step_ns);
        instance(form / 2, pass_ticks, 2 * ms - step);
        expect_one(RANGEKEEPER_ALARM_UNDERRUN, "Größe", 2 * MS - step_ns);
    }
    end();
}

/* Only with the cycle counter do calls take their short way. A busy machine may add overruns, but can take none away. */
SCENARIO(overruns_on_the_cycle_counter) {
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), RANGEKEEPER_CLOCK_CYCLE_COUNTER, 0, NULL}), RANGEKEEPER_OK);
    rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), on_alarm, on_poll, alarms});
    set((rangekeeper_budget){.name = "Größe", .max_ns = 1800000});
    init();
    for (int form = 0; form < 2 * FORMS; form++) {
        for (int warm_up = 0; warm_up < 3; warm_up++) instance(form / 2, pass_ms, 0);
        collect();
        alarm_count = 0;
        /* The second time its queue is full. */
        for (int i = 0; i < form % 2 * 4096; i++) nvtxMarkA("filler");
        instance(form / 2, pass_ms, 2);
        collect();
        CHECK(alarm_count == 1 && alarms[0].kind == RANGEKEEPER_ALARM_OVERRUN);
    }
    end();
}

SCENARIO(another_name_at_the_end) {
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = 10});
    struct {
        uint32_t frame;
        char message[8];
    } renamed = {1, "done"};
    nvtxPayloadData_t payload = {number_and_message(NULL, TYPE(CSTRING), FLAG(ARRAY_FIXED_SIZE), 8, sizeof renamed), sizeof renamed, &renamed};
    nvtxRangePushA("plan"), pass_ticks(11), nvtxRangePopPayload(NULL, &payload, 1);
    expect_one(RANGEKEEPER_ALARM_OVERRUN, "plan", 11);
    nvtxRangeId_t id = nvtxRangeStartA("plan");
    pass_ticks(12), nvtxRangeEndPayload(NULL, id, &payload, 1);
    expect_one(RANGEKEEPER_ALARM_OVERRUN, "plan", 12);
    /* Another category keeps the budget, and so does the same name. */
    nvtxNameCategoryA(7, "late");
    nvtxRangePushA("plan"), pass_ticks(13), nvtxRangePopPayload(NULL, &(nvtxPayloadData_t){TYPE(CATEGORY), 4, &(uint32_t){7}}, 1);
    expect_one(RANGEKEEPER_ALARM_OVERRUN, "plan", 13);
    strcpy(renamed.message, "plan");
    nvtxRangePushA("plan"), nvtxRangePopPayload(NULL, &payload, 1);
    end();
}

SCENARIO(across_the_wrap) {
    now = (uint64_t)-10;
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = 20});
    collect();
    nvtxRangeId_t id = nvtxRangeStartA("plan");
    timed("plan", 20), pass_ticks(1), nvtxRangeEnd(id);
    expect_one(RANGEKEEPER_ALARM_OVERRUN, "plan", 21);
    end();
}

SCENARIO(polls_that_come_late) {
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = MS});
    set_timeouts((rangekeeper_timeouts){.poll_gap_ns = 20 * MS});
    collect();
    now += 20 * MS;
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    now++;
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_COLLECTOR_LATE);
    expect_status(RANGEKEEPER_DEGRADED_COLLECTOR_LATE, "late");
    now++;
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    end();
}

SCENARIO(a_misspelt_name) {
    begin();
    set_timeouts((rangekeeper_timeouts){.startup_ns = 50 * MS});
    set((rangekeeper_budget){.name = "Plan", .period_ns = 10 * MS});
    set((rangekeeper_budget){.name = "plan ", .max_ns = MS});
    for (int cycle = 0; cycle < 5; cycle++) expect_none(), timed("plan", 10 * MS);
    expect_none();
    now++;
    expect_one(RANGEKEEPER_ALARM_NEVER_RAN, "Plan", 50 * MS + 1);
    expect_status(RANGEKEEPER_DEGRADED_FAILING, "failing");
    end();
    CHECK(alarm_count == 1 && alarms[0].kind == RANGEKEEPER_ALARM_NEVER_RAN && strcmp(alarms[0].name, "plan ") == 0);
}

SCENARIO(a_flood_of_instances_with_a_period) {
    begin();
    set_timeouts((rangekeeper_timeouts){.hold_ns = 50 * MS});
    set((rangekeeper_budget){.name = "beat", .period_ns = 20 * MS});
    for (int i = 0; i < 7000; i++) timed("beat", 1);
    for (int ms = 0; ms < 50; ms++) expect_status(RANGEKEEPER_DEGRADED_INCOMPLETE, "not known"), timed("beat", MS);
    for (int ms = 0; ms < 3; ms++) collect(), timed("beat", MS);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    CHECK_EQ(alarm_count, 0);
    end();
}

SCENARIO(a_forked_child) {
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = 10});
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    pid_t child = fork();
    if (child == 0) {
        int before = polls;
        CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_NOT_RUNNING);
        timed("plan", 11);
        CHECK(rangekeeper_status() == RANGEKEEPER_DEGRADED_NOT_RUNNING && rangekeeper_poll() == RANGEKEEPER_ERROR_STATE);
        init(), collect();
        CHECK(polls == before && alarm_count == 0);
        _exit(0);
    }
    wait_for_success(child);
}

/* The library reads the clock in the middle of a call, so a call from there finds the lane busy. */
static void (*inner_call)(const char *);
static const char *inner_name;
static uint64_t inner_counter;

static uint64_t interrupting_clock(void) {
    void (*call)(const char *) = inner_call;
    inner_call = NULL;
    if (call) call(inner_name);
    return now;
}

static void mark_event(nvtxEventAttributes_t event) { nvtxMarkEx(&event); }
static void by_attributes(const char *name) { mark_event(named(name)); }
static void by_handle(const char *name) { mark_event(registered(nvtxDomainRegisterStringA(NULL, name))); }
static void by_counter(const char *name) { (void)name, nvtxCounterSampleInt64(NULL, inner_counter, 1); }
static void by_unknown_counter(const char *name) { (void)name, nvtxCounterSampleInt64(NULL, 12345, 1); }
static void by_payload(const char *name) { nvtxMarkPayload(NULL, &(nvtxPayloadData_t){TYPE(CSTRING), 5, name}, 1); }
static void without_name(const char *name) { (void)name, mark_event((nvtxEventAttributes_t){0}); }

static void by_wide_attributes(const char *name) {
    mark_event((nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_UNICODE, .message.unicode = *name == 'b' ? L"beat" : L"free"});
}

static void by_payload_in_attributes(const char *name) {
    nvtxPayloadData_t payload = {TYPE(CSTRING), 5, name};
    mark_event((nvtxEventAttributes_t){.payloadType = NVTX_PAYLOAD_TYPE_EXT, .reserved0 = 1, .payload.ullValue = (uintptr_t)&payload});
}

/* Prints for each form whether its loss has degraded the status, without a budget for its name and then with one. */
SCENARIO(lost_calls) {
    void (*forms[])(const char *) = {by_attributes, by_wide_attributes, by_handle, by_counter, by_payload, by_payload_in_attributes, without_name, by_unknown_counter};
    for (int turn = 0; turn < 16; turn++) {
        pid_t child = fork();
        if (child == 0) {
            CHECK_EQ(try_clock(interrupting_clock, 1000000000), RANGEKEEPER_OK);
            set((rangekeeper_budget){.name = "beat", .period_ns = MS});
            init(), collect();
            inner_name = turn % 2 ? "beat" : "free", inner_counter = new_counter(inner_name, TYPE(INT64));
            nvtxRangePushA("outer"), inner_call = forms[turn / 2], nvtxRangePop();
            printf("%d", rangekeeper_status() == RANGEKEEPER_DEGRADED_CALL_LOST);
            exit(0);
        }
        wait_for_success(child);
    }
}

/* Each byte of a buffer in turn makes it another name, which has no budget. */
SCENARIO(a_buffer_that_changes_by_one_byte) {
    static char name[101];
    memset(name, 'x', sizeof name - 1);
    begin();
    set((rangekeeper_budget){.name = name, .max_ns = 10});
    for (char *byte = name; *byte; byte++) {
        timed(name, 11), expect_one(RANGEKEEPER_ALARM_OVERRUN, name, 11);
        *byte = 'y', timed(name, 11), expect_none();
        *byte = 'x';
    }
    end();
}

SCENARIO(a_wide_name_with_an_id) {
    begin();
    set((rangekeeper_budget){.name = "frame #", .max_ns = 10});
    wchar_t name[] = L"frame 1";
    for (; name[6] <= L'3'; name[6]++) {
        nvtxRangePushW(name), pass_ticks(11), nvtxRangePop();
        expect_one(RANGEKEEPER_ALARM_OVERRUN, "frame #", 11);
    }
    end();
}

SCENARIO(one_name_in_two_domains) {
    begin();
    set((rangekeeper_budget){.name = "plan", .domain = "arm", .max_ns = MS});
    set((rangekeeper_budget){.name = "plan", .domain = "leg", .max_ns = MS});
    set((rangekeeper_budget){.name = "rest", .max_ns = MS});
    range_of(nvtxDomainCreateA("leg"), named("plan"), 0), range("rest", 0);
    collect();
    CHECK_EQ(rangekeeper_state_of("plan", NULL), RANGEKEEPER_STATE_WAITING);
    push_in(nvtxDomainCreateA("arm"), "plan"), pass_ticks(2 * MS), collect();
    CHECK_EQ(rangekeeper_state_of("plan", NULL), RANGEKEEPER_STATE_STALLED);
    CHECK_EQ(rangekeeper_state_of("plan", "arm"), RANGEKEEPER_STATE_STALLED);
    CHECK_EQ(rangekeeper_state_of("plan", "leg"), RANGEKEEPER_STATE_GOOD);
    CHECK_EQ(rangekeeper_state_of("rest", "arm"), RANGEKEEPER_STATE_GOOD);
    CHECK_EQ(rangekeeper_state_of("plan", "head"), RANGEKEEPER_ERROR_ARGUMENT);
}

SCENARIO(a_second_clock) {
    begin();
    CHECK_EQ(try_clock(read_virtual_clock, 1000), RANGEKEEPER_ERROR_STATE);
    set((rangekeeper_budget){.name = "plan", .max_ns = 10});
    timed("plan", 11);
    expect_one(RANGEKEEPER_ALARM_OVERRUN, "plan", 11);
}

/* The table of layouts is full, so the fields of this group have no names. */
SCENARIO(a_group_whose_schema_was_lost) {
    begin();
    set((rangekeeper_budget){.name = "queue.depth", .value_limits = RANGEKEEPER_MAX_VALUE, .max_value = 5});
    const nvtxPayloadSchemaEntry_t entry = {.type = TYPE(INT64), .name = "depth"};
    uint64_t schema = 0;
    for (size_t size = 8; size < 1400; size++) schema = register_schema(NULL, "group", 0, &entry, 1, size);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    new_counter("queue", schema);
    expect_status(RANGEKEEPER_DEGRADED_CALL_LOST, "lost");
}

/* ---- With the configuration of edges.rs ---- */

static char configuration[1000];

static void begin_configured(void) {
    begin();
    CHECK_EQ(rangekeeper_configure(configuration, read_configuration(configuration)), RANGEKEEPER_OK);
}

SCENARIO(damage_to_a_configuration) {
    begin();
    size_t size = read_configuration(configuration);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        configuration[bit / 8] ^= (char)(1 << bit % 8);
        CHECK_EQ(rangekeeper_configure(configuration, size), RANGEKEEPER_ERROR_ARGUMENT);
        configuration[bit / 8] ^= (char)(1 << bit % 8);
        CHECK_EQ(rangekeeper_configure(configuration, bit / 8), RANGEKEEPER_ERROR_ARGUMENT);
    }
    expect_status(RANGEKEEPER_DEGRADED_CONFIGURATION_REFUSED | RANGEKEEPER_DEGRADED_NO_BUDGETS, "refused");
    /* It is refused at its last entry. */
    set((rangekeeper_budget){.name = "last", .max_ns = 1});
    CHECK_EQ(rangekeeper_configure(configuration, size), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_get_budget_state(1, &(rangekeeper_budget_state){.size = sizeof(rangekeeper_budget_state)}), RANGEKEEPER_ERROR_ARGUMENT);
    timed("cam 1", 100 * MS);
    expect_none();
    expect_status(RANGEKEEPER_DEGRADED_CONFIGURATION_REFUSED, "refused");
}

static void expect_limit(nvtxDomainHandle_t domain, const char *name, const char *row, uint64_t limit_ms) {
    push_in(domain, name), pass_ticks(9 * MS), nvtxDomainRangePop(domain);
    expect_one(RANGEKEEPER_ALARM_OVERRUN, row, 9 * MS);
    CHECK_EQ(alarms[0].limit_ns, limit_ms * MS);
}

SCENARIO(which_budget_holds) {
    begin_configured();
    nvtxDomainHandle_t arm = nvtxDomainCreateA("arm");
    for (int flood = 0; flood < 2; flood++) {
        expect_limit(arm, "cam 1", "cam 1", 1);
        expect_limit(NULL, "cam 1", "cam 1", 2);
        expect_limit(arm, flood ? "cam 0x1f" : "cam 10", "cam #", 3);
        expect_limit(NULL, flood ? "cam rear" : "cam left", flood ? "cam rear" : "cam left", 4);
        expect_limit(NULL, flood ? "cap" : "car", flood ? "cap" : "car", 5);
        for (int i = 0; i < 2000; i++) timed(lettered(2100 + i), 0);
    }
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
}

SCENARIO(a_period_of_names_with_ids) {
    begin_configured();
    timed("frame 99", 10 * MS), timed("frame 100", 11 * MS), timed("frame 101", 1);
    expect_one(RANGEKEEPER_ALARM_LATE, "frame #", 11 * MS);
}

static uint64_t ahead_ns = 5000000000;
static uint64_t read_time_base(void) { return now + ahead_ns; }

static void use_data_from(uint64_t stamp) {
    nvtxEventAttributes_t event = named("use");
    event.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, event.payload.ullValue = stamp;
    nvtxRangePushEx(&event), pass_ticks(MS), nvtxRangePop();
}

SCENARIO(ages) {
    begin_configured();
    CHECK_EQ(rangekeeper_use_time_base(read_time_base), RANGEKEEPER_OK);
    use_data_from(read_time_base() - 4 * MS);
    expect_none();
    use_data_from(read_time_base() - 4 * MS - 1);
    expect_one(RANGEKEEPER_ALARM_STALE, "use", 5 * MS + 1);
    /* An age is read off its own clock, step and all. */
    use_data_from(read_time_base());
    ahead_ns += 5 * MS;
    expect_one(RANGEKEEPER_ALARM_STALE, "use", 6 * MS);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
    timed("use", 1);
    expect_status(RANGEKEEPER_DEGRADED_INCOMPLETE, "not known");
}
