/* A plugin that runs the strict library by itself, and writes "strict.rkf". */
#include <nvtx3/nvToolsExt.h>
#include <rangekeeper.h>
#include <stdio.h>

static int append(void *file, const uint8_t *frame, size_t size) { return fwrite(frame, size, 1, file) != 1; }

int right(void) {
    FILE *file = fopen("strict.rkf", "a");
    rangekeeper_init(&(rangekeeper_config){sizeof(rangekeeper_config), 0, append, file});
    nvtxRangePushA("strict");
    nvtxRangePop();
    rangekeeper_finish();
    return fclose(file);
}
