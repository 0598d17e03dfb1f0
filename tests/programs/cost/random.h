/* Seeded random input for any call: valid, hard and mistaken. It makes no system call. */
#ifndef RANDOM_H
#define RANDOM_H

#include "inputs.h"

static uint64_t random_state;

static inline uint64_t below(uint64_t limit) {
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return (random_state >> 33) % limit;
}

#define ONE_OF(...) ((const uint64_t[]){__VA_ARGS__})[below(sizeof((uint64_t[]){__VA_ARGS__}) / 8)]

/* One input in `rarity` has the greatest sizes. */
static inline size_t size_up_to(size_t small, size_t large, uint64_t rarity) {
    return below(rarity) ? below(small + 1) : large - below(below(large) + 1);
}

/* A new text, the last one with a small change, or one of a few that keep coming back. */
static inline void random_text(struct input *in, uint64_t rarity) {
    size_t length = wcslen(in->wide);
    if (below(3) == 0) return set_text(in, lettered((int)below(20)));
    uint64_t unusual = ONE_OF('a', '0', ' ', '%', 0xE0, 0x4E00, 0x1F600), share = below(12);
    size_t from = length && below(2) ? length - 1 : 0;
    if (from == 0) length = size_up_to(12, NAME_BYTES + 64, rarity);
    for (size_t i = from; i < length; i++) in->wide[i] = (wchar_t)(below(10) + (below(10) < share ? unusual : ONE_OF('a', 'k', '0')));
    in->wide[length] = 0;
    match_narrow(in);
}

static inline uint64_t random_id(void) {
    return ONE_OF(STATIC_ID, NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START + (handle_offset << 16)) + below(12);
}

static inline uint64_t random_number_type(void) {
    return ONE_OF(NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, NVTX_PAYLOAD_ENTRY_TYPE_FLOAT, NVTX_PAYLOAD_ENTRY_TYPE_INT64,
                  NVTX_PAYLOAD_ENTRY_TYPE_UINT64, NVTX_PAYLOAD_ENTRY_TYPE_INT8);
}

static inline void random_event(struct input *in) {
    in->payload_count = below(EVENT_PAYLOADS + 2);
    for (size_t i = 0; i < in->payload_count; i++) {
        uint64_t schema = ONE_OF(random_id(), random_id(), random_number_type(), NVTX_PAYLOAD_ENTRY_TYPE_CSTRING,
                                 NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF32);
        in->payloads[i] = (nvtxPayloadData_t){schema, sizeof in->wide, below(2) ? (void *)in->wide : in->narrow};
    }
    in->event = named(below(20) ? in->narrow : NULL);
    if (below(3) == 0) in->event.messageType = NVTX_MESSAGE_TYPE_UNICODE, in->event.message.unicode = in->wide;
    if (below(3) == 0) in->event = registered(HANDLE(below(ONE_OF(10, 1000, 100000))));
    if (below(20) == 0) in->event.messageType = 99;
    in->event.category = (uint32_t)below(3);
    in->event.payloadType = (int32_t)below(8);
    in->event.payload.ullValue = random_state;
    if (below(3) == 0) carry_payloads(in);
}

static inline void random_schema(struct input *in, uint64_t rarity) {
    static nvtxPayloadSchemaEntry_t fields[SCHEMA_ENTRIES + 8];
    size_t count = size_up_to(2, SCHEMA_ENTRIES + 8, rarity), length = strlen(in->narrow);
    for (size_t i = 0; i < count; i++)
        fields[i] = (nvtxPayloadSchemaEntry_t){.type = random_number_type(), .name = below(4) ? in->narrow + below(length / 4 + 1) : NULL};
    if (below(3) == 0) {
        fields[0].flags = NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE | NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED;
        fields[0].type = ONE_OF(NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING_UTF32);
    }
    in->schema = schema_of(in->narrow, fields, count, 8 * count, random_id());
    in->counter = counter_of(in->narrow, ONE_OF(random_id(), random_number_type()), random_id());
    in->counter.scopeId = ONE_OF(NVTX_SCOPE_NONE, NVTX_SCOPE_NONE, below(32), random_id());
    in->scope = (nvtxScopeAttr_t){sizeof in->scope, in->narrow, ONE_OF(NVTX_SCOPE_ROOT, random_id()), random_id()};
}

static inline void random_input(struct input *in, uint64_t rarity) {
    static uint64_t values[2 * BATCH_VALUES];
    in->domain = below(2) ? NULL : HANDLE(ONE_OF(1, 2, below(70), 999));
    in->number = (uint32_t)below(ONE_OF(3, 3, 1000));
    in->range -= below(4) ? 0 : below(5000);
    in->value = below(10) ? (double)below(2000) - 1000 : __builtin_nan("");
    in->switches_off = below(20) == 0;
    random_text(in, rarity);
    random_event(in);
    random_schema(in, rarity);
    size_t count = size_up_to(2, 2 * BATCH_VALUES, rarity);
    for (size_t i = 0; i < count; i++) values[i] = below(2) * random_state;
    in->batch = (nvtxCounterBatch_t){.counterId = random_id(), .counters = values, .countersSize = 8 * count};
    in->label_key = below(2) ? "key" : in->narrow, in->label_value = below(2) ? "value" : in->narrow;
    ask_for_regions(in, size_up_to(2, 2 * REGION_HANDLES, rarity));
    shared_now += below(8) ? below(1000) << below(ONE_OF(4, 16, 24)) : -below(1000);
}

#endif
