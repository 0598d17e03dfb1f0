/* The calls whose instructions are compared. The test has callgrind leave out the simulation's. */
#include "../cost/inputs.h"
#include "../cost/meter.h"
#include "gpu.h"

enum { BATCH = 100 };
static const void *work;
static handle stream;

int __real_cudaLaunchKernel(const void *, struct dimensions, struct dimensions, void **, size_t, handle);

static void push_and_pop(struct input *in) {
    nvtxRangePushA(in->narrow);
    nvtxRangePop();
}

static void launch_kernel(struct input *in) { (void)in, cudaLaunchKernel(work, ONE, ONE, NULL, 0, stream); }
static void launch_unwrapped(struct input *in) { (void)in, __real_cudaLaunchKernel(work, ONE, ONE, NULL, 0, stream); }
static void copy_bytes(struct input *in) { (void)in, cudaMemcpyAsync(NULL, NULL, 8, HOST_TO_DEVICE, stream); }
static void take_times(struct input *in) { (void)in, rangekeeper_cuda_harvest(); }

/* The option that leaves the simulation out of the measured call counts it elsewhere, hence the zeroing. */
static void measure_alone(const char *name, void (*call)(struct input *)) {
    static struct input input;
    typical_input(&input);
    call(&input);
    CALLGRIND_ZERO_STATS;
    measure(&(struct entry){name, call, OTHER, NO_TEXT}, &input);
}

static void harvest_batch(const char *name, int count) {
    finish_and_harvest();
    launches(work, count);
    simulation_finish();
    CALLGRIND_ZERO_STATS;
    measure(&(struct entry){name, take_times, OTHER, NO_TEXT}, NULL);
}

/* Every launch is inside one open range. */
SCENARIO(typical) {
    begin("cycle-counter");
    measure_nothing();
    measure_alone("pair", push_and_pop);
    work = kernel("work"), stream = new_stream(NON_BLOCKING);
    nvtxRangePushA("frame");
    measure_alone("unwrapped_launch", launch_unwrapped);
    measure_alone("launch", launch_kernel);
    measure_alone("copy", copy_bytes);
    harvest_batch("harvest_of_none", 0);
    harvest_batch("harvest_of_100", BATCH);
    SUCCEEDS(rangekeeper_cuda_select(&(rangekeeper_cuda_selection){.size = sizeof(rangekeeper_cuda_selection), .kernels = "other"}));
    measure_alone("unselected_launch", launch_kernel);
    _exit(0);
}
