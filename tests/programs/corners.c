/* Corners of the payload and counter extensions, and of the calls that measure nothing. */
#include "schema.h"

enum { STATIC_ID = 1 << 24 };

SCENARIO(one_static_id_in_each_namespace) {
    nvtxScopeAttr_t scope = {.structSize = sizeof scope, .path = "wheel", .scopeId = STATIC_ID};
    CHECK_EQ(nvtxScopeRegister(NULL, &scope), STATIC_ID);
    CHECK_EQ(new_enum(2, STATIC_ID), STATIC_ID);
    nvtxCounterAttr_t counter = {.structSize = sizeof counter, .schemaId = STATIC_ID, .name = "gear",
                                 .scopeId = STATIC_ID, .counterId = STATIC_ID};
    CHECK_EQ(nvtxCounterRegister(NULL, &counter), STATIC_ID);
    register_counter(NULL, "other", 0, STATIC_ID + 1), register_counter(NULL, "third", 0, STATIC_ID + 2);
    nvtxCounterSample(NULL, STATIC_ID, &(uint16_t){5}, 2);
    nvtxCounterSampleInt64(NULL, STATIC_ID + 1, 6), nvtxCounterSampleInt64(NULL, STATIC_ID + 2, 7);
}

SCENARIO(an_id_that_the_mask_leaves_out) {
    nvtxPayloadEnumAttr_t modes = {.fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE, .sizeOfEnum = 4, .schemaId = STATIC_ID};
    CHECK(nvtxPayloadEnumRegister(NULL, &modes) >= NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START);
    nvtxMarkA("here");
}

SCENARIO(unchanged_integers) {
    const int64_t values[] = {-7, (INT64_C(1) << 53) - 1, (INT64_C(1) << 53) + 1, INT64_MIN + 1};
    for (int i = 0; i < 4; i++) {
        uint64_t counter = new_counter(lettered(i), 0);
        nvtxCounterSampleInt64(NULL, counter, values[i]);
        nvtxCounterSampleNoValue(NULL, counter, NVTX_COUNTER_SAMPLE_UNCHANGED);
    }
    uint64_t bytes = new_counter("bytes", TYPE(UINT64)), broken = new_counter("broken", 0);
    nvtxCounterSample(NULL, bytes, &(uint64_t){UINT64_MAX - 2}, 8);
    nvtxCounterSampleFloat64(NULL, broken, __builtin_nan("0x1000000000000"));
    nvtxCounterSampleNoValue(NULL, bytes, NVTX_COUNTER_SAMPLE_UNCHANGED), nvtxCounterSampleNoValue(NULL, broken, NVTX_COUNTER_SAMPLE_UNCHANGED);
    uint64_t large = new_counter("large", 0);
    nvtxCounterSampleFloat64(NULL, large, 0x1p53);
    nvtxCounterSampleNoValue(NULL, large, NVTX_COUNTER_SAMPLE_UNCHANGED);
}

SCENARIO(a_group_with_too_many_numbers_and_a_text) {
    enum { NUMBERS = 19 };
    nvtxPayloadSchemaEntry_t fields[NUMBERS + 1];
    for (int i = 0; i < NUMBERS; i++) fields[i] = (nvtxPayloadSchemaEntry_t){.type = TYPE(UINT8)};
    fields[NUMBERS] = (nvtxPayloadSchemaEntry_t){.type = TYPE(CSTRING_UTF16), .flags = FLAG(ARRAY_FIXED_SIZE), .arrayOrUnionDetail = 8};
    const uint8_t sample[NUMBERS + 17] = {0};
    nvtxCounterSample(NULL, new_counter("cell", register_schema(NULL, "cells", 0, fields, NUMBERS + 1, sizeof sample)), sample, sizeof sample);
}

SCENARIO(payloads_without_a_schema) {
    payload_range(NULL, TYPE(CSTRING), NULL, 8);
    payload_range(NULL, TYPE(UINT32), &(uint32_t){3}, 4);
}

SCENARIO(timestamps) {
    use_virtual_clock();
    virtual_now = 123456789012;
    CHECK_EQ(nvtxTimestampGet(), 123456789012);
    nvtxMarkA("here");
}

/* Only its first number lies in the sample itself. */
SCENARIO(numbers_that_lie_elsewhere) {
    const uint64_t flags[] = {0, FLAG(POINTER), FLAG(DEEP_COPY), FLAG(OFFSET_FROM_BASE), FLAG(OFFSET_FROM_HERE)}, sample[5] = {7};
    nvtxPayloadSchemaEntry_t fields[5];
    for (size_t i = 0; i < 5; i++) fields[i] = (nvtxPayloadSchemaEntry_t){.flags = flags[i], .type = TYPE(UINT64), .offset = 8 * i};
    nvtxCounterSample(NULL, new_counter("cell", register_schema(NULL, "cells", 0, fields, 5, sizeof sample)), sample, sizeof sample);
}

/* Each schema lacks one bit of its mask, and has a wrong value in that field. */
SCENARIO(fields_that_the_mask_leaves_out) {
    const nvtxPayloadSchemaEntry_t fields[] = {{.type = TYPE(UINT8)}, {.type = TYPE(UINT32)}};
#define FIELD(name) NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_##name
    const uint64_t both = FIELD(ENTRIES) | FIELD(NUM_ENTRIES), masks[] = {both, FIELD(ENTRIES), FIELD(NUM_ENTRIES)};
    for (int i = 0; i < 3; i++) {
        nvtxPayloadSchemaAttr_t schema = {.fieldMask = masks[i], .name = "wrong", .type = NVTX_PAYLOAD_SCHEMA_TYPE_UNION, .entries = fields,
                                          .numEntries = 2, .payloadStaticSize = 1, .packAlign = 1, .schemaId = STATIC_ID};
        uint64_t id = nvtxPayloadSchemaRegister(NULL, &schema);
        CHECK(id != STATIC_ID);
        const uint32_t sample[] = {5, 6};
        nvtxCounterSample(NULL, new_counter(lettered(i), id), sample, sizeof sample);
        if (i == 0) payload_range(NULL, id, sample, sizeof sample);
    }
}

static int is_destroyed;

static void destroy(void) { is_destroyed = 1; }

static uint64_t read_time_base(void) { return CHECK(!is_destroyed), clock_ns(CLOCK_MONOTONIC); }

SCENARIO(a_time_base_that_is_destroyed_at_exit) {
    atexit(destroy);
    CHECK_EQ(rangekeeper_use_time_base(read_time_base), RANGEKEEPER_OK);
    nvtxMarkA("here");
}

SCENARIO(not_started) { CHECK_EQ(nvtxDomainIsEnabled(NULL), 0); }
