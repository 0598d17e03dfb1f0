/* Choosing the launches that are timed. */
#include "gpu.h"

#define TRY_SELECT(...) \
    rangekeeper_cuda_select(&(rangekeeper_cuda_selection){.size = sizeof(rangekeeper_cuda_selection), __VA_ARGS__})
#define SELECT(...) CHECK_EQ(TRY_SELECT(__VA_ARGS__), RANGEKEEPER_OK)

/* Launch n of either kernel takes n us, so a row's times say which were chosen. */
static void launch_in_turn(int rounds) {
    const void *left = kernel("left"), *right = kernel("right");
    for (int n = 1; n <= rounds; n++) {
        launch(left, (unsigned)n * US, NULL);
        launch(right, (unsigned)n * US, NULL);
    }
    simulation_finish();
}

/* Its arguments are kernels, skip, one_in and at_most. */
SCENARIO(by_numbers) {
    SELECT(.kernels = arguments[0], .skip = (uint64_t)atol(arguments[1]), .one_in = (uint64_t)atol(arguments[2]),
           .at_most = (uint64_t)atol(arguments[3]));
    nvtxRangePushA("all");
    launch_in_turn(20);
    nvtxRangePop();
    print_number("records", simulation_calls("cuEventRecord"));
}

SCENARIO(by_pattern) {
    SELECT(.kernels = "gemm*, re?u");
    const char *symbols[] = {"_ZN2ns9gemm_tileIfEEvPT_", "_Z4reluPf", "_Z10leaky_reluPf", "gemm_plain", "sgemm"};
    for (int i = 0; i < 5; i++) launches(kernel(symbols[i]), 2);
    SUCCEEDS(cudaMemcpyAsync(NULL, NULL, 8000, HOST_TO_DEVICE, NULL));
    SUCCEEDS(cudaGraphLaunch(graph_lasting(US), NULL));
    SUCCEEDS(rangekeeper_cuda_end(rangekeeper_cuda_begin("span", NULL)));
    simulation_finish();
}

SCENARIO(replaced) {
    SELECT(.kernels = "left", .at_most = 1);
    launch_in_turn(3);
    SELECT(.kernels = "right", .at_most = 2);
    launch_in_turn(3);
    SELECT();
    launch_in_turn(1);
}

SCENARIO(between_start_and_stop) {
    SELECT(.wait_for_profiler_start = 1);
    launch_in_turn(9);
    SUCCEEDS(cudaProfilerStart());
    launch_in_turn(2);
    SUCCEEDS(cudaProfilerStop());
    launch_in_turn(9);
    SUCCEEDS(cudaMemcpyAsync(NULL, NULL, 8000, HOST_TO_DEVICE, NULL));
    CHECK_EQ(rangekeeper_cuda_begin("span", NULL), 0);
    SUCCEEDS(cuProfilerStart());
    launch_in_turn(3);
    SUCCEEDS(cuProfilerStop());
    launch_in_turn(9);
}

SCENARIO(refused) {
    char pattern[257] = {0};
    SELECT(.kernels = memset(pattern, 'x', 255));
    for (int i = 1; i < 63; i++) SELECT(.kernels = lettered(i));
    SELECT(.kernels = "left");
    CHECK_EQ(TRY_SELECT(.kernels = "right"), RANGEKEEPER_ERROR_FULL);
    CHECK_EQ(TRY_SELECT(.kernels = memset(pattern, 'x', 256)), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_cuda_select(&(rangekeeper_cuda_selection){.size = 8}), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_cuda_select(NULL), RANGEKEEPER_ERROR_ARGUMENT);
    launch_in_turn(1);
}

/* The configuration waits for cudaProfilerStart, selects `left`, and gives it 2 us. */
SCENARIO(configured) {
    SUCCEEDS(cudaProfilerStart());
    launch_in_turn(4);
    CHECK_EQ(rangekeeper_set_recording(0), RANGEKEEPER_OK);
    launch_in_turn(9);
    CHECK_EQ(rangekeeper_set_recording(1), RANGEKEEPER_OK);
}
