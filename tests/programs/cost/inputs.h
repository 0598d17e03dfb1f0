/* Pieces of a call's input, and the input of a typical call. */
#ifndef INPUTS_H
#define INPUTS_H

#include "entries.h"

enum { STATIC_ID = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START };

/* Makes the narrow text spell the wide one. */
static inline void match_narrow(struct input *in) {
    char *out = in->narrow;
    for (const wchar_t *unit = in->wide; *unit; unit++) {
        int more = *unit < 0x80 ? 0 : *unit < 0x800 ? 1 : *unit < 0x10000 ? 2 : 3;
        *out++ = (char)("\x00\xC0\xE0\xF0"[more] | *unit >> 6 * more);
        while (more--) *out++ = (char)(0x80 | (*unit >> 6 * more & 0x3F));
    }
    *out = 0;
}

static inline void set_text(struct input *in, const char *ascii) {
    for (wchar_t *unit = in->wide; (*unit++ = *ascii++);) {
    }
    match_narrow(in);
}

static inline nvtxPayloadSchemaAttr_t schema_of(const char *name, const nvtxPayloadSchemaEntry_t *fields, size_t count,
                                                size_t size, uint64_t id) {
    return (nvtxPayloadSchemaAttr_t){
        .fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_STATIC_SIZE |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ALIGNMENT | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_SCHEMA_ID,
        .name = name, .entries = fields, .numEntries = count, .payloadStaticSize = size, .packAlign = 8, .schemaId = id};
}

/* A schema whose payload is one string, which is the event's message. */
static inline uint64_t message_schema(nvtxDomainHandle_t domain, uint64_t type, uint64_t id) {
    nvtxPayloadSchemaEntry_t message = {
        .flags = NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE | NVTX_PAYLOAD_ENTRY_FLAG_ARRAY_ZERO_TERMINATED, .type = type};
    nvtxPayloadSchemaAttr_t schema = schema_of("message", &message, 1, 0, id);
    return nvtxPayloadSchemaRegister(domain, &schema);
}

static inline nvtxCounterAttr_t counter_of(const char *name, uint64_t schema, uint64_t id) {
    return (nvtxCounterAttr_t){.structSize = sizeof(nvtxCounterAttr_t), .schemaId = schema, .name = name, .counterId = id};
}

/* A counter with `count` numbers. They are scaled, which costs more. */
static inline uint64_t counter_group(nvtxDomainHandle_t domain, const char *name, uint64_t type, size_t count, uint64_t id) {
    nvtxPayloadSchemaEntry_t fields[GROUP_COUNTERS + 1];
    for (size_t i = 0; i < count; i++) fields[i] = (nvtxPayloadSchemaEntry_t){.type = type};
    nvtxPayloadSchemaAttr_t schema = schema_of(name, fields, count, count * sizeof(double), 0);
    nvtxCounterAttr_t counter = counter_of(name, nvtxPayloadSchemaRegister(domain, &schema), id);
    nvtxSemanticsCounter_t scale = scaled_by(3, 7, NVTX_COUNTER_FLAG_NORMALIZE);
    counter.semantics = &scale.header;
    return nvtxCounterRegister(domain, &counter);
}

static inline void carry_payloads(struct input *in) {
    in->event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
    in->event.reserved0 = (int32_t)in->payload_count;
    in->event.payload.ullValue = (uintptr_t)in->payloads;
}

static inline void ask_for_regions(struct input *in, size_t count) {
    static nvtxMemRegionHandle_t handles[2 * REGION_HANDLES];
    in->regions = (nvtxMemRegionsRegisterBatch_t){.regionCount = count, .regionHandleElementsOut = handles};
}

/* A name of 24 bytes, registered where the call allows it, and one value. */
static inline void typical_input(struct input *in) {
    static const double one_value = 1.5;
    static const nvtxPayloadSchemaEntry_t field = {.type = NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, .name = "value"};
    *in = (struct input){.domain = nvtxDomainCreateA("typical"), .label_key = "vehicle", .label_value = "mule-7",
                         .number = 1, .payload_count = 1, .value = one_value};
    set_text(in, "perception/lidar/cluster");
    in->event = registered(nvtxDomainRegisterStringA(in->domain, in->narrow));
    in->payloads[0] = (nvtxPayloadData_t){message_schema(in->domain, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, 0), SIZE_MAX, in->narrow};
    in->schema = schema_of(in->narrow, &field, 1, sizeof one_value, 0);
    in->enumeration = (nvtxPayloadEnumAttr_t){
        .fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE | NVTX_PAYLOAD_ENUM_ATTR_FIELD_SCHEMA_ID, .sizeOfEnum = 4};
    in->scope = (nvtxScopeAttr_t){.structSize = sizeof in->scope, .path = "robot/arm"};
    in->counter = counter_of(in->narrow, NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, 0);
    in->batch = (nvtxCounterBatch_t){.counterId = nvtxCounterRegister(in->domain, &in->counter),
                                     .counters = &one_value, .countersSize = sizeof one_value};
    ask_for_regions(in, 1);
}

/* After this, and until the next poll, every sample of this thread goes to a tally. */
static inline void fill_queue(void) {
    for (int i = 0; i < QUEUE_SLOTS; i++) nvtxMarkA("filler");
}

/* After this, and until the next poll, no sample with a budget finds a slot. */
static inline void fill_inbox(void) {
    for (int i = 0; i < INBOX_SLOTS; i++) nvtxMarkA(lettered(1));
}

/* After these, the next push or start evicts. */
static inline void fill_stack(nvtxDomainHandle_t domain) {
    for (int i = 0; i < OPEN_PUSHES; i++) push_in(domain, "filler");
}

static inline void fill_starts(void) {
    for (int i = 0; i < OPEN_STARTS; i++) nvtxRangeStartA("filler");
}

#endif
