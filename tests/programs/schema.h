/* Static schemas of the payload extension. */
#ifndef SCHEMA_H
#define SCHEMA_H

#include "scenario.h"

#include <nvtx3/nvToolsExtPayload.h>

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

#endif
