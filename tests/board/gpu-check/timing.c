/* Work of known length on streams, and what timing it costs. */
#include "cases.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* The library defines these itself. */
int nvtxRangePushA(const char *name);
int nvtxRangePop(void);

/* Returns the first slot. */
static unsigned spin_times(unsigned launches, enum kernel kernel, CUstream stream, uint64_t nanoseconds)
{
    unsigned first = spin(kernel, stream, nanoseconds);
    while (--launches)
        spin(kernel, stream, nanoseconds);
    return first;
}

/* Three lengths on one stream: the first two in a range, and the last in a span. */
void kernels_case(void)
{
    CUstream stream = new_stream();
    close_gate(stream, GATE_NS);
    CUevent gate_opened = start_stopwatch(stream).start;
    nvtxRangePushA("range");
    unsigned first_a = spin_times(50, SPIN_A, stream, MICROSECONDS(100));
    unsigned first_b = spin_times(20, SPIN_B, stream, MILLISECONDS(2));
    nvtxRangePop();
    rangekeeper_cuda_span span = rangekeeper_cuda_begin("span", stream);
    unsigned first_c = spin_times(3, SPIN_C, stream, MILLISECONDS(40));
    REQUIRE(rangekeeper_cuda_end(span) == RANGEKEEPER_OK, "the span did not end");
    REQUIRE(harvest() == RANGEKEEPER_MORE, "a harvest waited for the GPU, or nothing is being timed");
    REQUIRE(cuEventQuery(gate_opened) == CUDA_ERROR_NOT_READY, "a call waited for the GPU, or the host was held up");
    CHECK(cuCtxSynchronize());

    struct times a = {0}, b = {0}, c = {0};
    read_times(&a, first_a, 50);
    read_times(&b, first_b, 20);
    read_times(&c, first_c, 3);
    expect_kernel(SPIN_A, a, 0);
    expect_kernel(SPIN_B, b, 0);
    expect_kernel(SPIN_C, c, 0);
    expect_exactly("ranges", "range", "gpu_launches", 70);
    expect_time("ranges", "range", "gpu_ns", a.total_ns + b.total_ns, 70, 0);
    expect_launches("span", 1);
    expect_time("gpu", "span", "total_ns", c.total_ns, 3 + 1, 0);
}

enum { STREAM_LAUNCHES = 20 };

struct feeder {
    enum kernel kernel;
    CUstream stream;
    uint64_t nanoseconds;
    unsigned first_slot;
    pthread_t thread;
};

static void *fill_stream(void *argument)
{
    struct feeder *feeder = argument;
    CHECK(cuCtxSetCurrent(context));
    close_gate(feeder->stream, GATE_NS);
    feeder->first_slot = spin_times(STREAM_LAUNCHES, feeder->kernel, feeder->stream, feeder->nanoseconds);
    /* The thread's own stream goes with the thread. */
    if (feeder->stream == CU_STREAM_PER_THREAD)
        CHECK(cuCtxSynchronize());
    return NULL;
}

/* Three threads race to the first launch. Two streams are made here, and two are the default ones. */
void streams_case(void)
{
    struct feeder feeders[] = {
        {.kernel = SPIN_A, .stream = new_stream(), .nanoseconds = MILLISECONDS(1)},
        {.kernel = SPIN_B, .stream = new_stream(), .nanoseconds = MILLISECONDS(2)},
        {.kernel = SPIN_C, .stream = NULL, .nanoseconds = MILLISECONDS(3)},
        {.kernel = SPIN_D, .stream = CU_STREAM_PER_THREAD, .nanoseconds = MILLISECONDS(4)},
    };
    for (int index = 0; index < 3; index++)
        REQUIRE(pthread_create(&feeders[index].thread, NULL, fill_stream, &feeders[index]) == 0, "no thread");
    for (int index = 0; index < 3; index++)
        pthread_join(feeders[index].thread, NULL);
    /* A stream may be destroyed with its work under way. */
    CHECK(cuStreamDestroy_v2(feeders[0].stream));
    /* The default streams wait for each other, so this one comes after the legacy one. */
    REQUIRE(pthread_create(&feeders[3].thread, NULL, fill_stream, &feeders[3]) == 0, "no thread");
    pthread_join(feeders[3].thread, NULL);
    CHECK(cuCtxSynchronize());

    for (int index = 0; index < 4; index++) {
        struct times times = {0};
        read_times(&times, feeders[index].first_slot, STREAM_LAUNCHES);
        /* Streams may share a queue on the GPU, and a pair then holds some of the others' work. */
        expect_kernel(feeders[index].kernel, times, feeders[index].nanoseconds / 2);
    }
}

/* A copy cannot read the timer, so each direction is held against two events around all its copies. */
void copies_case(void)
{
    enum { COPIES = 8, BYTES = 16 << 20 };
    const char *const rows[] = {"memcpy HtoD", "memcpy DtoD", "memcpy DtoH"};
    CUstream stream = new_stream();
    CUdeviceptr first, second;
    void *host;
    CHECK(cuMemAlloc_v2(&first, BYTES));
    CHECK(cuMemAlloc_v2(&second, BYTES));
    CHECK(cuMemAllocHost_v2(&host, BYTES));

    for (int direction = 0; direction < 3; direction++) {
        close_gate(stream, GATE_NS);
        struct stopwatch watch = start_stopwatch(stream);
        for (int copy = 0; copy < COPIES; copy++) {
            if (direction == 0)
                CHECK(cuMemcpyHtoDAsync_v2(first, host, BYTES, stream));
            else if (direction == 1)
                CHECK(cuMemcpyDtoDAsync_v2(second, first, BYTES, stream));
            else
                CHECK(cuMemcpyDtoHAsync_v2(host, second, BYTES, stream));
        }
        stop_stopwatch(watch, stream);
        CHECK(cuCtxSynchronize());
        /* The outer events also hold the gaps between the pairs. */
        uint64_t outer_ns = stopwatch_ns(watch), gaps_ns = (COPIES + 1) * MICROSECONDS(30) + outer_ns / 20;
        uint64_t least_ns = outer_ns > gaps_ns + COPIES ? outer_ns - gaps_ns : COPIES;
        expect_launches(rows[direction], COPIES);
        expect_exactly("gpu", rows[direction], "bytes", (uint64_t)COPIES * BYTES);
        expect_between("gpu", rows[direction], "total_ns", outer_ns, least_ns, outer_ns + COPIES * MICROSECONDS(2));
    }
}

static int compare(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void print_median(const char *what, uint64_t *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare);
    printf("cost\t%s\t%" PRIu64 "\n", what, samples[count / 2]);
}

/* Runs with recording and without. A batch and its events fit the driver's queue, so no call waits. */
void cost_case(void)
{
    enum { BATCHES = 31, LAUNCHES = 100 };
    uint64_t on_host[BATCHES], on_stream[BATCHES];
    CUstream stream = new_stream();
    for (int batch = 0; batch < BATCHES; batch++) {
        close_gate(stream, MILLISECONDS(20));
        struct stopwatch watch = start_stopwatch(stream);
        uint64_t start_ns = host_ns();
        for (int launch = 0; launch < LAUNCHES; launch++)
            launch_empty(stream);
        on_host[batch] = (host_ns() - start_ns) / LAUNCHES;
        stop_stopwatch(watch, stream);
        CHECK(cuCtxSynchronize());
        on_stream[batch] = stopwatch_ns(watch) / LAUNCHES;
        harvest();
    }
    print_median("on the calling thread", on_host, BATCHES);
    print_median("on the stream", on_stream, BATCHES);
    expect_launches(kernel_names[EMPTY], BATCHES * LAUNCHES);
}
