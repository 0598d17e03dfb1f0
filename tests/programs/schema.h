/* Static schemas of the payload extension, and counters. */
#ifndef SCHEMA_H
#define SCHEMA_H

#include "scenario.h"

#include <nvtx3/nvToolsExtCounters.h>
#include <nvtx3/nvToolsExtPayload.h>
#include <nvtx3/nvToolsExtSemanticsCounters.h>
#include <nvtx3/nvToolsExtSemanticsScope.h>

#define TYPE(name) NVTX_PAYLOAD_ENTRY_TYPE_##name
#define FLAG(name) NVTX_PAYLOAD_ENTRY_FLAG_##name

static inline uint64_t register_schema(nvtxDomainHandle_t domain, const char *name, uint64_t flags,
                                       const nvtxPayloadSchemaEntry_t *entries, size_t count, size_t size) {
    nvtxPayloadSchemaAttr_t schema = {
        .fieldMask = NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NAME | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_TYPE |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_FLAGS | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_ENTRIES |
                     NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_NUM_ENTRIES | NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_STATIC_SIZE,
        .name = name,
        .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
        .flags = flags,
        .entries = entries,
        .numEntries = count,
        .payloadStaticSize = size,
    };
    uint64_t id = nvtxPayloadSchemaRegister(domain, &schema);
    CHECK(id >= NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START);
    return id;
}

static inline uint64_t register_counter(nvtxDomainHandle_t domain, const char *name, uint64_t schema, uint64_t id) {
    nvtxCounterAttr_t counter = {.structSize = sizeof counter, .schemaId = schema, .name = name, .counterId = id};
    uint64_t given = nvtxCounterRegister(domain, &counter);
    CHECK(id == NVTX_COUNTER_ID_NONE ? given >= NVTX_COUNTER_ID_DYNAMIC_START : given == id);
    return given;
}

static inline uint64_t new_counter(const char *name, uint64_t schema) {
    return register_counter(NULL, name, schema, NVTX_COUNTER_ID_NONE);
}

static inline uint64_t new_enum(size_t size, uint64_t id) {
    nvtxPayloadEnumAttr_t modes = {
        .fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES | NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES |
                     NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE | NVTX_PAYLOAD_ENUM_ATTR_FIELD_SCHEMA_ID,
        .entries = &(nvtxPayloadEnum_t){.name = "idle"}, .numEntries = 1, .sizeOfEnum = size, .schemaId = id};
    return nvtxPayloadEnumRegister(NULL, &modes);
}

static inline nvtxSemanticsScope_t in_scope(uint64_t scope) {
    return (nvtxSemanticsScope_t){{sizeof(nvtxSemanticsScope_t), NVTX_SEMANTIC_ID_SCOPE_V1, NVTX_SCOPE_SEMANTIC_VERSION, NULL}, scope};
}

static inline nvtxSemanticsCounter_t scaled_by(uint64_t numerator, uint64_t denominator, uint64_t flags) {
    return (nvtxSemanticsCounter_t){
        .header = {sizeof(nvtxSemanticsCounter_t), NVTX_SEMANTIC_ID_COUNTERS_V1, NVTX_COUNTER_SEMANTIC_VERSION, NULL},
        .flags = flags, .unitScaleNumerator = numerator, .unitScaleDenominator = denominator};
}

/* A schema of a number followed by a message, with offsets left for the tool to work out. */
static inline uint64_t number_and_message(nvtxDomainHandle_t domain, uint64_t type, uint64_t flags, uint64_t length,
                               size_t size) {
    const nvtxPayloadSchemaEntry_t entries[] = {
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT32, .name = "frame"},
        {.flags = NVTX_PAYLOAD_ENTRY_FLAG_EVENT_MESSAGE | flags, .type = type, .arrayOrUnionDetail = length},
    };
    return register_schema(domain, "schema", 0, entries, 2, size);
}

static inline void payload_range(nvtxDomainHandle_t domain, uint64_t schema, const void *payload, size_t size) {
    CHECK_EQ(nvtxRangePushPayload(domain, &(nvtxPayloadData_t){schema, size, payload}, 1), 0);
    CHECK_EQ(nvtxDomainRangePop(domain), 0);
}

static inline void submit_batch(uint64_t counter, const void *samples, size_t size) {
    nvtxCounterBatchSubmit(NULL, &(nvtxCounterBatch_t){.counterId = counter, .counters = samples, .countersSize = size});
}

#endif
