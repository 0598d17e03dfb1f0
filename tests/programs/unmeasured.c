/* Calls that carry nothing to measure. */
#include "schema.h"

#include <nvtx3/nvToolsExtMem.h>
#include <nvtx3/nvToolsExtSync.h>

SCENARIO(handles) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("domain");
    CHECK(nvtxDomainIsEnabled(domain) && nvtxDomainIsEnabled(NULL));

    nvtxResourceAttributes_t about = {.version = NVTX_VERSION, .size = sizeof about};
    nvtxResourceHandle_t resource = nvtxDomainResourceCreate(domain, &about);
    CHECK(resource);
    nvtxDomainResourceDestroy(resource);

    nvtxSyncUserAttributes_t mutex = {.version = NVTX_VERSION, .size = sizeof mutex};
    nvtxSyncUser_t sync = nvtxDomainSyncUserCreate(domain, &mutex);
    CHECK(sync);
    nvtxDomainSyncUserAcquireStart(sync);
    nvtxDomainSyncUserAcquireSuccess(sync);
    nvtxDomainSyncUserReleasing(sync);
    nvtxDomainSyncUserDestroy(sync);

    nvtxMemHeapDesc_t pool = {.extCompatID = NVTX_EXT_COMPATID_MEM, .structSize = sizeof pool};
    nvtxMemHeapHandle_t heap = nvtxMemHeapRegister(domain, &pool);
    CHECK(heap && heap != NVTX_MEM_HEAP_HANDLE_NO_TOOL);
    nvtxMemHeapUnregister(domain, heap);
    nvtxMemPermissionsHandle_t permissions = nvtxMemPermissionsCreate(domain, 0);
    CHECK(permissions && permissions != NVTX_MEM_PERMISSIONS_HANDLE_NO_TOOL);

    nvtxScopeAttr_t scope = {.structSize = sizeof scope, .path = "robot/arm"};
    CHECK(nvtxScopeRegister(domain, &scope) >= NVTX_SCOPE_ID_DYNAMIC_START);
    scope.scopeId = NVTX_SCOPE_ID_STATIC_START + 5;
    CHECK_EQ(nvtxScopeRegister(domain, &scope), scope.scopeId);
    CHECK(nvtxTimeDomainRegister(domain, &(nvtxTimeDomainAttr_t){0}) >= NVTX_TIME_DOMAIN_ID_DYNAMIC_START);

    nvtxPayloadEnumAttr_t modes = {.fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES |
                                                NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES |
                                                NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE,
                                   .entries = &(nvtxPayloadEnum_t){.name = "idle"},
                                   .numEntries = 1,
                                   .sizeOfEnum = 4};
    CHECK(nvtxPayloadEnumRegister(domain, &modes) >= NVTX_PAYLOAD_SCHEMA_ID_DYNAMIC_START);
    range("work", 0);
}

SCENARIO(deferred_event) {
    nvtxEventSubmit(NULL, &(nvtxPayloadData_t){NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, sizeof "past", "past"}, 1);
    range("work", 0);
}
