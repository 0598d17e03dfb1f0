/* Names with ids in them. */
#include "scenario.h"

#include <stdarg.h>

static const char *text(const char *format, ...) {
    static _Thread_local char name[128];
    va_list values;
    va_start(values, format);
    vsnprintf(name, sizeof name, format, values);
    va_end(values);
    return name;
}

/* The names of real stacks, for as many frames as the argument says. Frame 13 is the slow one. */
SCENARIO(stacks) {
    use_virtual_clock();
    int frames = atoi(arguments[0]);
    unsigned seed = 1;
    range("stage1", 1);
    range("stage2", 1);
    for (int frame = 0; frame < frames; frame++) {
        uint64_t ticks = frame == 13 ? 900 : 100, time = 1700000000000000 + 33333333 * (uint64_t)frame;
        for (int camera = 0; camera < 4; camera++) {
            range(text("[cam%d] Out(img, t=%" PRIu64 ")", camera, time), ticks * (camera == 2 ? 10 : 1));
        }
        range(text("detect_0: frames camera_0-out:%d", frame), ticks);
        for (int layer = 0; layer < 120; layer++) range(text("Conv_%d + Relu_%d", 2 * layer, 2 * layer + 1), 1 + layer);
        range(text("request %08x-%04x", rand_r(&seed), frame), ticks);
        nvtxRangeId_t capture = nvtxRangeStartA(text("capture frame %d", frame));
        range(text("publish ts=%d.%06d", 1798595890 + frame / 30, frame % 30 * 33333), ticks);
        nvtxRangeEnd(capture);
        range_of(NULL, registered(nvtxDomainRegisterStringA(NULL, text("python step %d", frame))), ticks);
        nvtxMarkA(text("buffer %p freed", (void *)(0x7f3a00000000 + 4096 * (uintptr_t)frame)));
    }
    range("emergency stop", 1);
}

/* Each line of the file is a range's ticks and its name, or just 0 for a second's pause. */
SCENARIO(from_file) {
    use_virtual_clock();
    FILE *file = fopen(arguments[0], "r");
    CHECK(file);
    char line[1024];
    while (fgets(line, sizeof line, file)) {
        char *name;
        uint64_t ticks = strtoull(line, &name, 10);
        name[strlen(name) - 1] = 0;
        if (ticks == 0) {
            sleep_ms(1100);
        } else {
            range(name + 1, ticks);
        }
    }
}

/* Frames of 10 ms, of which one takes 30, and the last never ends. */
SCENARIO(supervised) {
    use_virtual_clock();
    for (int frame = 0; frame < 10; frame++) {
        nvtxRangePushA(text("capture frame %d", frame));
        range(text("decode %d", 100 + frame), frame == 5 ? 30000000 : 10000000);
        nvtxRangePop();
    }
    nvtxRangePushA("capture frame 10");
}
