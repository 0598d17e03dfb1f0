/* Spans, around work that the wrap flags do not see. */
#include "gpu.h"

int __real_cudaMemcpyAsync(void *to, const void *from, size_t bytes, int kind, handle stream);
int __real_cudaDeviceReset(void);

static void prebuilt_work(unsigned nanoseconds, handle stream) {
    SUCCEEDS(__real_cudaMemcpyAsync(NULL, NULL, 8 * (size_t)nanoseconds, DEVICE_TO_DEVICE, stream));
}

static rangekeeper_cuda_span begin(const char *name, handle stream) {
    rangekeeper_cuda_span span = rangekeeper_cuda_begin(name, stream);
    CHECK(span != 0);
    return span;
}

static void *end(void *span) {
    CHECK_EQ(rangekeeper_cuda_end((uintptr_t)span), RANGEKEEPER_OK);
    return NULL;
}
#define END(span) end((void *)(uintptr_t)(span))

SCENARIO(nested_and_overlapping) {
    handle stream = new_stream(NON_BLOCKING);
    char name[] = "outer";
    nvtxRangePushA("infer");
    rangekeeper_cuda_span outer = begin(name, stream);
    prebuilt_work(1 * US, stream);
    rangekeeper_cuda_span inner = begin(strcpy(name, "inner"), stream);
    nvtxRangePop();
    prebuilt_work(10 * US, stream);
    rangekeeper_cuda_span overlap = begin("overlap", stream);
    END(inner);
    prebuilt_work(100 * US, stream);
    END(outer);
    prebuilt_work(1000 * US, stream);
    join(start_thread(end, (void *)(uintptr_t)overlap));
    simulation_finish();
}

/* The legacy stream would wait for the other one too. */
SCENARIO(on_the_null_stream) {
    handle other = new_stream(BLOCKING);
    rangekeeper_cuda_span span = begin("span", NULL);
    prebuilt_work(US, (handle)PER_THREAD_STREAM);
    prebuilt_work(MS, other);
    END(span);
    simulation_finish();
}

SCENARIO(misuse) {
    CHECK_EQ(rangekeeper_cuda_begin("no context", NULL), 0);
    SUCCEEDS(cudaSetDevice(0));
    rangekeeper_cuda_span first = begin(NULL, NULL);
    END(first);
    CHECK_EQ(rangekeeper_cuda_end(first), RANGEKEEPER_ERROR_ARGUMENT);
    finish_and_harvest();

    /* It has the first one's events. */
    rangekeeper_cuda_span second = begin("second", NULL);
    CHECK_EQ(rangekeeper_cuda_end(first), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_cuda_end(UINT64_MAX), RANGEKEEPER_ERROR_ARGUMENT);
    END(0);
    prebuilt_work(US, NULL);
    END(second);
    begin("never ended", NULL);
    simulation_finish();
}

SCENARIO(across_a_capture) {
    handle stream = new_stream(BLOCKING);
    rangekeeper_cuda_span span = begin("before", stream);
    SUCCEEDS(cudaStreamBeginCapture(stream, GLOBAL_MODE));
    CHECK_EQ(rangekeeper_cuda_begin("during", stream), 0);
    END(span);
    CHECK_EQ(simulation_graph_nodes(finish_capture(stream)), 0);
}

SCENARIO(across_resets) {
    SUCCEEDS(cudaSetDevice(0));
    rangekeeper_cuda_span span = begin("seen", NULL);
    SUCCEEDS(cudaDeviceReset());
    SUCCEEDS(cudaSetDevice(0));
    CHECK_EQ(rangekeeper_cuda_end(span), RANGEKEEPER_ERROR_ARGUMENT);

    span = begin("unseen", NULL);
    SUCCEEDS(__real_cudaDeviceReset());
    SUCCEEDS(cudaSetDevice(0));
    rangekeeper_cuda_end(span);
}
