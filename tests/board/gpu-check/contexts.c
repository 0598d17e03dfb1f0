/* The ends of contexts, and of the process. */
#include "cases.h"

#include <stdio.h>

/* More than the backend has places for. */
enum { CONTEXTS = 10 };

/* What a prebuilt library would call: the wrap flags do not see it. */
CUresult __real_cuCtxDestroy_v2(CUcontext context);

static void time_some(enum kernel kernel, struct times *times)
{
    CUstream stream = new_stream();
    close_gate(stream, GATE_NS / 3);
    unsigned first_slot = spin(kernel, stream, MILLISECONDS(1));
    spin(kernel, stream, MILLISECONDS(2));
    CHECK(cuCtxSynchronize());
    read_times(times, first_slot, 2);
}

/* The launch must be counted. Whether its time is taken or lost is the driver's choice. */
static void leave_work_under_way(void)
{
    spin(SPIN_D, new_stream(), GATE_NS);
    expect_exactly("gpu", kernel_names[SPIN_D], "launches", 1);
    expect_between("health", "", "gpu_times_lost", 1, 0, 1);
}

static void reset_primary_context(void)
{
    CHECK(cuDevicePrimaryCtxReset_v2(device));
    CHECK(cuDevicePrimaryCtxRelease_v2(device));
    use_primary_context();
}

/* Finished work keeps its times through a reset, and timing goes on after one. */
void reset_case(void)
{
    struct times a = {0}, b = {0}, c = {0};
    time_some(SPIN_A, &a);
    reset_primary_context();
    time_some(SPIN_B, &b);
    leave_work_under_way();
    reset_primary_context();
    time_some(SPIN_C, &c);
    expect_kernel(SPIN_A, a, 0);
    expect_kernel(SPIN_B, b, 0);
    expect_kernel(SPIN_C, c, 0);
}

/* Later contexts and functions may get the handles of earlier ones, so the kernels take turns. */
static void make_and_destroy_contexts(CUresult (*destroy)(CUcontext))
{
    struct times times[2] = {{0}, {0}};
    for (int index = 0; index < CONTEXTS; index++) {
        use_new_context();
        time_some(index % 2 ? SPIN_B : SPIN_A, &times[index % 2]);
        CHECK(destroy(context));
    }
    expect_kernel(SPIN_A, times[0], 0);
    expect_kernel(SPIN_B, times[1], 0);
}

void contexts_case(void)
{
    make_and_destroy_contexts(cuCtxDestroy_v2);
}

static CUresult destroy_unseen(CUcontext doomed)
{
    REQUIRE(harvest() == RANGEKEEPER_OK, "finished work was not harvested");
    return __real_cuCtxDestroy_v2(doomed);
}

/* The backend must find out by itself that a context is gone, which takes cuCtxGetId. */
void unseen_case(void)
{
    int version;
    CHECK(cuDriverGetVersion(&version));
    if (version < 12000)
        printf("skip\tit needs a driver for CUDA 12\n");
    else
        make_and_destroy_contexts(destroy_unseen);
}

void exit_case(void)
{
    struct times times = {0};
    time_some(SPIN_A, &times);
    expect_kernel(SPIN_A, times, 0);
    leave_work_under_way();
}
