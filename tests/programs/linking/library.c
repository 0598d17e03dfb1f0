/* A shared library or plugin, whose one function and range are called NAME. */
#include <nvtx3/nvToolsExt.h>

#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)

#ifdef WITH_CONSTRUCTOR
__attribute__((constructor)) static void construct(void) {
    nvtxRangePushA(TEXT(NAME) " constructor");
    nvtxRangePop();
}
#endif

#ifdef WITHOUT_PAD
__attribute__((target("branch-protection=none")))
#endif
/* Returns the level of its range. */
int NAME(void) {
    nvtxEventAttributes_t event = {.messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = "both"};
    nvtxDomainHandle_t shared = nvtxDomainCreateA("shared");
    nvtxRangePushA(TEXT(NAME));
    nvtxDomainRangePushEx(shared, &event);
    nvtxDomainRangePop(shared);
    return nvtxRangePop();
}
