/* The names of kernels, and the tables that hold them. */
#include "gpu.h"

/* Its argument is the length. The two names differ in their last byte. */
SCENARIO(long_names) {
    size_t length = (size_t)atol(arguments[0]);
    char *name = memset(calloc(length + 1, 1), 'x', length);
    for (int i = 0; i < 2; i++) {
        name[length - 1] = (char)('a' + i);
        for (int again = 0; again <= i; again++) launches(kernel(name), 1);
    }
    simulation_finish();
}

SCENARIO(numbered) {
    char name[32];
    for (int i = 0; i < 300; i++) {
        sprintf(name, "fused_%d", i);
        launches(kernel(name), 1);
    }
    simulation_finish();
}

SCENARIO(one_name_for_three_kinds) {
    nvtxRangePushA("step");
    launches(kernel("step"), 1);
    SUCCEEDS(rangekeeper_cuda_end(rangekeeper_cuda_begin("step", NULL)));
    nvtxRangePop();
    simulation_finish();
}

SCENARIO(more_kernels_than_rows) {
    for (int i = 0; i < MOST_ROWS + 200; i++) {
        launches(kernel(lettered(i)), 2);
        if (i % 256 == 0) finish_and_harvest();
    }
    simulation_finish();
}

SCENARIO(more_kernels_than_handles) {
    const void *first = kernel("first");
    for (int i = 1; i < HANDLES; i++) kernel("unused");
    launches(first, 1);
    launches(kernel("one_too_many"), 2);
    simulation_finish();
}
