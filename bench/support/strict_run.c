#include "strict_run.h"

#include <rangekeeper.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

static FILE *log_file;
static bool keeping = true;
static uint64_t written;

static int sink(void *context, const uint8_t *frame, size_t size)
{
    (void)context;
    if (keeping) {
        CHECK(fwrite(frame, size, 1, log_file) == 1);
        written += size;
    }
    return 0;
}

void begin_run(void)
{
    const char *path = getenv("RANGEKEEPER_OUT");
    CHECK(path && (log_file = fopen(path, "wb")));
    rangekeeper_config config = {.size = sizeof config, .sink = sink};
    CHECK(rangekeeper_init(&config) == RANGEKEEPER_OK);
}

void finish_run(void)
{
    CHECK(rangekeeper_finish() == RANGEKEEPER_OK);
    CHECK(fclose(log_file) == 0);
}

void keep_frames(bool keep)
{
    keeping = keep;
}

uint64_t bytes_written(void)
{
    return written;
}

uint32_t collect(void)
{
    uint64_t ticks = 0;
    int result;
    do {
        uint64_t began = fenced_ticks();
        result = rangekeeper_poll();
        ticks += fenced_ticks() - began;
        CHECK(rangekeeper_drain(SIZE_MAX) == RANGEKEEPER_OK);
    } while (result == RANGEKEEPER_MORE);
    CHECK(result == RANGEKEEPER_OK);
    return (uint32_t)ticks;
}
