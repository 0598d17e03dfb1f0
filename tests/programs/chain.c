/* Three processes pass frames through pipes. Each frame's true latency lies between the two that it prints. */
#include "scenario.h"

enum { FRAMES = 60, DROPPED = 17 };

struct frame {
    int64_t number;
    /* Just before and just after the first stage began. */
    uint64_t began_ns[2];
};

static void push_numbered(const char *stage, int64_t number) {
    char name[40];
    snprintf(name, sizeof name, "%s %" PRId64, stage, number);
    nvtxRangePushA(name);
}

static void detect(int in, int out) {
    for (struct frame frame; read(in, &frame, sizeof frame) == sizeof frame;) {
        if (frame.number == DROPPED) continue;
        push_numbered("detect", frame.number);
        /* It is slower than the camera, so its queue grows. */
        sleep_ms(8);
        CHECK_EQ(write(out, &frame, sizeof frame), sizeof frame);
        nvtxRangePop();
    }
}

static void actuate(int in, int unused) {
    (void)unused;
    for (struct frame frame; read(in, &frame, sizeof frame) == sizeof frame;) {
        nvtxEventAttributes_t event = named("actuate");
        event.payloadType = NVTX_PAYLOAD_TYPE_INT64, event.payload.llValue = frame.number;
        nvtxRangePushEx(&event);
        event = named("use");
        event.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, event.payload.ullValue = frame.began_ns[0];
        nvtxRangePushEx(&event), nvtxRangePop();
        print_number("least", clock_ns(CLOCK_MONOTONIC) - frame.began_ns[1]);
        nvtxRangePop();
        print_number("most", clock_ns(CLOCK_MONOTONIC) - frame.began_ns[0]);
    }
}

/* Returns the end to write to. */
static int start_stage(void (*stage)(int in, int out), int out, pid_t *child) {
    int ends[2];
    CHECK_EQ(pipe(ends), 0);
    if ((*child = fork()) == 0) close(ends[1]), stage(ends[0], out), exit(0);
    close(ends[0]), close(out);
    return ends[1];
}

SCENARIO(stack) {
    pid_t children[2];
    int out = start_stage(detect, start_stage(actuate, -1, &children[0]), &children[1]);
    for (int number = 0; number < FRAMES; number++) {
        struct frame frame = {number, {clock_ns(CLOCK_MONOTONIC)}};
        push_numbered("capture frame", number);
        frame.began_ns[1] = clock_ns(CLOCK_MONOTONIC);
        CHECK_EQ(write(out, &frame, sizeof frame), sizeof frame);
        nvtxRangePop();
        sleep_ms(2);
    }
    close(out);
    wait_for_success(children[1]), wait_for_success(children[0]);
}
