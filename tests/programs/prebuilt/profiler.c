/* As Nsight Systems: a library for NVTX_INJECTION64_PATH. It prints each push. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

enum { LEVEL = 7 };

static int push(const char *name) { return puts(name); }

static int pop(void) { return LEVEL; }

static nvtxDomainHandle_t create_domain(const char *name) { return (nvtxDomainHandle_t)name; }

static int push_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    return printf("%s:%s\n", (const char *)domain, event->message.ascii);
}

static void name_category(nvtxDomainHandle_t domain, uint32_t category, const char *name) {
    printf("%s:%u=%s\n", (const char *)domain, category, name);
}

#define SERVE(id, function) (*table[id] = (NvtxFunctionPointer)(void (*)(void))function)

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table;
    unsigned size;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
    SERVE(NVTX_CBID_CORE_RangePushA, push);
    SERVE(NVTX_CBID_CORE_RangePop, pop);
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
    SERVE(NVTX_CBID_CORE2_DomainCreateA, create_domain);
    SERVE(NVTX_CBID_CORE2_DomainRangePushEx, push_in);
    SERVE(NVTX_CBID_CORE2_DomainNameCategoryA, name_category);
    return 1;
}
