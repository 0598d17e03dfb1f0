/* A plugin that makes one handle of each kind, all called NAME, and uses any that it is given. */
#include "handles.h"

struct handles make_handles(void) {
    nvtxCounterAttr_t counter = {.structSize = sizeof counter, .name = NAME};
    return (struct handles){nvtxDomainCreateA(NAME), nvtxDomainRegisterStringA(NULL, NAME), nvtxRangeStartA(NAME),
                            nvtxCounterRegister(NULL, &counter)};
}

void use_handles(const struct handles *it) {
    nvtxEventAttributes_t event = {.messageType = NVTX_MESSAGE_TYPE_REGISTERED, .message.registered = it->string};
    nvtxDomainMarkEx(it->domain, &event);
    nvtxRangeEnd(it->range);
    nvtxCounterSampleInt64(NULL, it->counter, 1);
}
