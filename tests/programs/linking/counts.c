/* Uses only what every NVTX header since version 2 has, and nothing of Rangekeeper's. */
#ifdef VERSION_2
#include <nvToolsExt.h>
#else
#include <nvtx3/nvToolsExt.h>
#endif
#include <pthread.h>

#ifdef WITH_RUST
int caught_panics(void);
#endif

static void *record(void *unused) {
    nvtxDomainHandle_t camera = nvtxDomainCreateA("camera");
    nvtxEventAttributes_t event = {.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(camera, "registered");
    for (int cycle = 0; cycle < 500; cycle++) {
        nvtxRangePushA("cycle");
        nvtxRangePushW(L"wide");
        for (int i = 0; i < 3; i++) {
            nvtxDomainRangePushEx(camera, &event);
            nvtxDomainRangePop(camera);
        }
        nvtxRangePop();
        nvtxMarkA("tick");
        nvtxRangePop();
        if (cycle % 2) nvtxRangeEnd(nvtxRangeStartA("flight"));
    }
    return unused;
}

/* The two threads make their first calls at once, which older headers do not keep apart. */
int main(void) {
#ifdef WITH_RUST
    if (caught_panics() != 1) return 1;
#endif
    pthread_t thread;
    if (pthread_create(&thread, NULL, record, NULL) != 0) return 1;
    record(NULL);
    return pthread_join(thread, NULL);
}
