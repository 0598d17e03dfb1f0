/* Two stages hand on 40 frames. The second sleeps through one of them, and then the program aborts. */
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>
#include <unistd.h>

static void stage(const char *name, uint64_t frame, useconds_t time) {
    nvtxEventAttributes_t event = {.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = name;
    event.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    event.payload.ullValue = frame;
    nvtxRangePushEx(&event);
    usleep(time);
    nvtxRangePop();
}

int main(void) {
    for (uint64_t frame = 1; frame <= 40; frame++) {
        stage("sense", frame, 2000);
        stage("act", frame, frame == 30 ? 600000 : 3000);
    }
    abort();
}
