#include "rig.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SLOTS = 4096, GATE_SLOT = 0 };

CUdevice device;
CUcontext context;
const char *const kernel_names[KERNELS] = KERNEL_NAMES;

static CUfunction kernels[KERNELS];
static CUdeviceptr results;
static atomic_uint gates;
/* Each thread takes a block of slots, so that its own are in a row. */
static atomic_uint blocks_taken;
static _Thread_local unsigned next_slot, end_of_slots;
enum { SLOTS_IN_BLOCK = 512 };

const char *error_name(CUresult status)
{
    const char *name = NULL;
    cuGetErrorName(status, &name);
    return name ? name : "no name";
}

void fail(const char *file, int line, const char *why)
{
    fprintf(stderr, "%s:%d: %s\n", file, line, why);
    exit(FAILED);
}

void check(CUresult status, const char *call, const char *file, int line)
{
    char why[512];
    if (status == CUDA_SUCCESS)
        return;
    snprintf(why, sizeof why, "%s gave CUDA error %d (%s)", call, (int)status, error_name(status));
    fail(file, line, why);
}

static void load_kernels(void)
{
    CUmodule module;
    CHECK(cuModuleLoadData(&module, PTX));
    for (int kernel = 0; kernel < KERNELS; kernel++)
        CHECK(cuModuleGetFunction(&kernels[kernel], module, kernel_names[kernel]));
    CHECK(cuMemAlloc_v2(&results, SLOTS * sizeof(uint64_t)));
}

void use_primary_context(void)
{
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    load_kernels();
}

void use_new_context(void)
{
    CHECK(cuCtxCreate_v2(&context, 0, device));
    load_kernels();
}

CUstream new_stream(void)
{
    CUstream stream;
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

static void spin_into(unsigned slot, enum kernel kernel, CUstream stream, uint64_t nanoseconds)
{
    CUdeviceptr result = results + slot * sizeof(uint64_t);
    void *arguments[] = {&result, &nanoseconds};
    CHECK(cuLaunchKernel(kernels[kernel], 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL));
}

unsigned spin(enum kernel kernel, CUstream stream, uint64_t nanoseconds)
{
    if (end_of_slots == 0) {
        next_slot = (atomic_fetch_add(&blocks_taken, 1) + 1) * SLOTS_IN_BLOCK;
        end_of_slots = next_slot + SLOTS_IN_BLOCK;
    }
    REQUIRE(next_slot < end_of_slots && end_of_slots <= SLOTS, "the check has too few slots");
    spin_into(next_slot, kernel, stream, nanoseconds);
    return next_slot++;
}

void launch_empty(CUstream stream)
{
    CHECK(cuLaunchKernel(kernels[EMPTY], 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
}

void close_gate(CUstream stream, uint64_t nanoseconds)
{
    spin_into(GATE_SLOT, GATE, stream, nanoseconds);
    gates++;
}

uint64_t gates_closed(void)
{
    return gates;
}

void read_times(struct times *times, unsigned first_slot, unsigned slots)
{
    uint64_t nanoseconds[SLOTS_IN_BLOCK];
    CHECK(cuMemcpyDtoH_v2(nanoseconds, results + first_slot * sizeof(uint64_t), slots * sizeof(uint64_t)));
    for (unsigned slot = 0; slot < slots; slot++) {
        uint64_t taken = nanoseconds[slot];
        REQUIRE(taken > 0 && taken < MILLISECONDS(60000), "a kernel left no time: it never ran, or the timer jumped");
        if (times->count++ == 0 || taken < times->min_ns)
            times->min_ns = taken;
        times->total_ns += taken;
    }
}

struct stopwatch start_stopwatch(CUstream stream)
{
    struct stopwatch watch;
    CHECK(cuEventCreate(&watch.start, 0));
    CHECK(cuEventCreate(&watch.end, 0));
    CHECK(cuEventRecord(watch.start, stream));
    return watch;
}

void stop_stopwatch(struct stopwatch watch, CUstream stream)
{
    CHECK(cuEventRecord(watch.end, stream));
}

uint64_t stopwatch_ns(struct stopwatch watch)
{
    float milliseconds;
    CHECK(cuEventElapsedTime(&milliseconds, watch.start, watch.end));
    return (uint64_t)(milliseconds * 1e6 + 0.5);
}

uint64_t host_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return MILLISECONDS(1000) * (uint64_t)now.tv_sec + (uint64_t)now.tv_nsec;
}

void sleep_ns(uint64_t nanoseconds)
{
    struct timespec left = {(time_t)(nanoseconds / MILLISECONDS(1000)), (long)(nanoseconds % MILLISECONDS(1000))};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

int harvest(void)
{
    int result;
    while ((result = rangekeeper_cuda_harvest()) == RANGEKEEPER_ERROR_BUSY)
        sleep_ns(MICROSECONDS(100));
    return result;
}
