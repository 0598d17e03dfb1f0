/*
 * A control loop with the strict library, which has no thread or file of its own: the application
 * polls it, and takes its frames through a callback.
 *
 *     cc -DNVTX_NO_IMPL -I<NVTX headers> -Itarget/dist/include strict.c \
 *        -Ltarget/dist/lib -lrangekeeper_strict -o strict
 *     ./strict brake.rkf
 *     rangekeeper report brake.rkf
 *
 * `cargo xtask headers` prints a folder of NVTX headers.
 */
#define _POSIX_C_SOURCE 200809L

#include <nvtx3/nvToolsExt.h>
#include <rangekeeper.h>
#include <stdio.h>
#include <time.h>

/* On a vehicle this would hand the frame to the logger. A refused frame is offered again. */
static int write_frame(void *file, const uint8_t *frame, size_t size) {
    return fwrite(frame, size, 1, file) == 1 ? 0 : -1;
}

static void pause_us(long microseconds) {
    struct timespec time = {0, microseconds * 1000};
    nanosleep(&time, NULL);
}

static void control_cycle(void) {
    nvtxRangePushA("cycle");
    nvtxRangePushA("sense");
    pause_us(300);
    nvtxRangePop();
    nvtxRangePushA("act");
    pause_us(100);
    nvtxRangePop();
    nvtxRangePop();
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: strict LOG\n");
        return 2;
    }
    FILE *log = fopen(argv[1], "ab");
    if (!log) {
        perror(argv[1]);
        return 1;
    }

    rangekeeper_config config = {.size = sizeof config, .sink = write_frame, .context = log};
    /* Attaching now keeps system calls out of the loop's first NVTX call. */
    if (rangekeeper_init(&config) != RANGEKEEPER_OK || rangekeeper_attach_thread() != RANGEKEEPER_OK) {
        fprintf(stderr, "cannot start recording\n");
        return 1;
    }
    rangekeeper_set_label("unit", "brake controller");

    for (int cycle = 0; cycle < 150; cycle++) {
        control_cycle();
        /* A fixed amount of work in each cycle's slack. What is left waits for the next. */
        rangekeeper_poll();
        rangekeeper_drain(4);
        pause_us(9500);
    }

    if (rangekeeper_finish() != RANGEKEEPER_OK || fclose(log) != 0) {
        perror(argv[1]);
        return 1;
    }
    return 0;
}
