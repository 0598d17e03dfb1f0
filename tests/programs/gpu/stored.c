/* The program behind tests/logs/gpu-*: every kind of GPU row, with times that are known. */
#include "../strict_log.h"
#include "gpu.h"

SCENARIO(drive) {
    use_virtual_clock();
    init();
    char long_name[301] = {0};
    const void *gemm = kernel("_ZN2ns4gemmIfEEvPT_"), *lengthy = kernel(memset(long_name, 'x', 300));
    handle stream = new_stream(NON_BLOCKING), graph = graph_lasting(50 * US);
    SUCCEEDS(rangekeeper_cuda_name_graph(graph, "planner"));
    SUCCEEDS(rangekeeper_cuda_select(&(rangekeeper_cuda_selection){.size = sizeof(rangekeeper_cuda_selection), .one_in = 2}));

    /* In cycle n the kernel takes n us, and the odd cycles' are timed. */
    for (unsigned cycle = 1; cycle <= 100; cycle++) {
        nvtxRangePushA("cycle");
        SUCCEEDS(cudaMemcpyAsync(NULL, NULL, 80000, HOST_TO_DEVICE, stream));
        launch(gemm, cycle * US, stream);
        virtual_now += 30 * MS;
        nvtxRangePop();
        rangekeeper_cuda_span span = rangekeeper_cuda_begin("inference", stream);
        SUCCEEDS(cudaGraphLaunch(graph, stream));
        SUCCEEDS(rangekeeper_cuda_end(span));
        finish_and_harvest();
        poll_until_done();
        CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
    }

    launch(lengthy, US, stream);
    simulation_fault(ILLEGAL_ADDRESS);
    finish_and_harvest();
    finish();
}
