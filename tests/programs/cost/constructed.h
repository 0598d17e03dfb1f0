/* The pieces of which worst cases are constructed. */
#ifndef CONSTRUCTED_H
#define CONSTRUCTED_H

#include "collisions.h"
#include "meter.h"

static struct input input, *const in = &input;

/* A thread's id is in the name of its scope, and so decides which slots a case must block. With the system's
 * ids, about one run in 250 would find its last slot taken too. These are as long as an id can be. */
enum { FIRST_THREAD_ID = 2000000000 };

pid_t gettid(void) {
    static int threads;
    static __thread pid_t id;
    return id ? id : (id = FIRST_THREAD_ID + __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED));
}

static inline nvtxDomainHandle_t domain_of(const struct entry *entry) {
    return entry->form == PAYLOADS || strstr(entry->name, "Domain") ? in->domain : NULL;
}

/* Longest names. Which is costliest depends on the call, so each is tried. */
enum text { MANY_DIGITS, MANY_WORDS, TWO_BYTES, TOO_LONG, TEXTS };

/* Texts of one sort differ only in `last`, their last character. */
static inline void long_text(enum text text, wchar_t last) {
    int units = text == TWO_BYTES ? 129 : text == TOO_LONG && last != 'y' ? TEXT_UNITS - 1 : NAME_BYTES;
    for (int i = 0; i < units; i++)
        in->wide[i] = text == TWO_BYTES && i > 1 ? L'é' : i % 2 == 0 ? '7' : text == MANY_DIGITS ? 'x' : '-';
    in->wide[units - 1] = last;
    in->wide[units] = 0;
    match_narrow(in);
}

enum message { NARROW, WIDE, REGISTERED, NARROW_PAYLOAD, WIDE_PAYLOAD, MESSAGES };

/* As many payloads as are read, each with a static schema at the end of its probes. */
static inline void set_message(enum message message, nvtxDomainHandle_t domain) {
    in->event = message == REGISTERED ? registered(nvtxDomainRegisterStringA(domain, in->narrow)) : named(in->narrow);
    if (message == WIDE) in->event.messageType = NVTX_MESSAGE_TYPE_UNICODE, in->event.message.unicode = in->wide;
    int is_wide = message == WIDE_PAYLOAD;
    block(IDS, id_hash(SCHEMA_ROLE, domain, STATIC_ID));
    nvtxPayloadSchemaAttr_t no_message = schema_of("data", NULL, 0, 0, STATIC_ID);
    if (message < NARROW_PAYLOAD) nvtxPayloadSchemaRegister(domain, &no_message);
    else message_schema(domain, is_wide ? NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF32 : NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, STATIC_ID);
    for (in->payload_count = 0; in->payload_count < EVENT_PAYLOADS; in->payload_count++)
        in->payloads[in->payload_count] = (nvtxPayloadData_t){STATIC_ID, SIZE_MAX, is_wide ? (void *)in->wide : in->narrow};
    carry_payloads(in);
}

static inline void *end_elsewhere(void *ranges) {
    for (int i = 1; i < OPEN_SCOPES; i++) nvtxRangeEnd(((nvtxRangeId_t *)ranges)[i]);
    return NULL;
}

/* Fills the thread's list of scopes. Each has had a child, whose time it must hand on if it is no scope. */
static inline nvtxRangeId_t open_scopes(nvtxDomainHandle_t domain, int have_ended) {
    nvtxRangeId_t ranges[OPEN_SCOPES];
    nvtxEventAttributes_t scope = named("scope");
    for (int i = 0; i < OPEN_SCOPES; i++) {
        ranges[i] = nvtxDomainRangeStartEx(domain, &scope);
        push_in(domain, "child"), shared_now++, nvtxDomainRangePop(domain);
    }
    if (have_ended) join(start_thread(end_elsewhere, ranges));
    return ranges[0];
}

static inline int is_sample(const struct entry *entry) { return entry >= ENTRY(nvtxCounterSampleInt64) && entry <= ENTRY(nvtxCounterBatchSubmit); }

/* A call that names a range at its end needs one that is open, and a sample needs a counter. */
static inline void prepare(const struct entry *entry) {
    if (is_sample(entry)) in->batch.counterId = nvtxCounterRegister(in->domain, &in->counter);
    nvtxEventAttributes_t event = named("to be renamed");
    if (entry == ENTRY(nvtxRangePopPayload)) nvtxDomainRangePushEx(in->domain, &event);
    if (entry == ENTRY(nvtxRangeEndPayload)) in->range = nvtxDomainRangeStartEx(in->domain, &event);
}

static inline void begin_worst(void) {
    CALLGRIND_STOP_INSTRUMENTATION;
    find_fillers();
    begin(arguments[0]);
    typical_input(in);
    fill_queue();
    fill_inbox();
    CALLGRIND_START_INSTRUMENTATION;
    measure_nothing();
}

#endif
