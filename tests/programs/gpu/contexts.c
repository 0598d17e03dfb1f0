/* Devices and contexts that come, fail and go. Nothing here is newer than CUDA 11. */
#include "gpu.h"

#include <dirent.h>

static handle new_context(void) {
    handle context;
    SUCCEEDS(cuInit(0));
    SUCCEEDS(cuCtxCreate_v2(&context, 0, 0));
    return context;
}

SCENARIO(two_devices) {
    const void *work = kernel("work");
    for (int device = 0; device < 2; device++) {
        SUCCEEDS(cudaSetDevice(device));
        for (int i = 0; i < EVENT_PAIRS; i++) launch(work, (unsigned)(1 + device) * US, NULL);
    }
    finish_and_harvest();
    handle of_the_second = new_stream(BLOCKING);
    int device;
    SUCCEEDS(cudaGetDevice(&device));
    CHECK_EQ(device, 1);
    SUCCEEDS(cudaSetDevice(0));
    CHECK_EQ(try_launch(work, US, of_the_second), INVALID_HANDLE);
}

SCENARIO(destroyed_stream) {
    handle stream = new_stream(BLOCKING);
    launch(kernel("work"), MS, stream);
    SUCCEEDS(cudaStreamDestroy(stream));
    CHECK_EQ(harvest(), RANGEKEEPER_MORE);
    simulation_finish();
}

/* ---- Each life of a context ends with one launch done, and one under way ---- */

enum { LIVES = 3 * CONTEXTS };

static void live(void) {
    launch(kernel("done"), US, NULL);
    simulation_finish();
    launch(kernel("under_way"), US, NULL);
}

SCENARIO(device_reset) {
    for (int life = 0; life < LIVES; life++) {
        SUCCEEDS(cudaSetDevice(0));
        live();
        SUCCEEDS(life % 3 == 0 ? cudaDeviceReset() : life % 3 == 1 ? cudaThreadExit() : cuDevicePrimaryCtxReset_v2(0));
    }
}

SCENARIO(destroyed_contexts) {
    for (int life = 0; life < LIVES; life++) {
        handle context = new_context();
        live();
        SUCCEEDS(life % 2 ? cuCtxDestroy_v2(context) : cuCtxDetach(context));
    }
}

static void launch_by_driver(handle module, const char *name) {
    handle function;
    SUCCEEDS(cuModuleGetFunction(&function, module, name));
    SUCCEEDS(cuLaunchKernel(function, US, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
}

/* The first release leaves the context alive. The kernels swap handles from one life to the next. */
SCENARIO(released_primary_context) {
    SUCCEEDS(cuInit(0));
    for (int life = 0; life < LIVES; life++) {
        handle context, module;
        for (int i = 0; i < 2; i++) SUCCEEDS(cuDevicePrimaryCtxRetain(&context, 1));
        SUCCEEDS(cuCtxSetCurrent(context));
        SUCCEEDS(cuModuleLoadData(&module, ""));
        launch_by_driver(module, "done");
        SUCCEEDS(cuDevicePrimaryCtxRelease_v2(1));
        simulation_finish();
        launch_by_driver(module, "under_way");
        SUCCEEDS(cuDevicePrimaryCtxRelease_v2(1));
    }
}

/* The runtime makes the context anew inside the launch, which is too late for the start event. */
SCENARIO(launch_right_after_reset) {
    const void *work = kernel("work");
    SUCCEEDS(cudaSetDevice(0));
    SUCCEEDS(cudaDeviceReset());
    launches(work, 3);
    simulation_finish();
}

SCENARIO(set_up) {
    CHECK_EQ(rangekeeper_cuda_set_up(), RANGEKEEPER_ERROR_STATE);
    const void *work = kernel("work");
    handle first = NULL;
    for (int i = 0; i < CONTEXTS; i++) {
        handle context = new_context();
        first = first ? first : context;
        for (int again = 0; again < 2; again++) CHECK_EQ(rangekeeper_cuda_set_up(), RANGEKEEPER_OK);
        CHECK_EQ(simulation_live_events(), (i + 1) * 2 * EVENT_PAIRS);
    }
    new_context();
    CHECK_EQ(rangekeeper_cuda_set_up(), RANGEKEEPER_ERROR_FULL);
    launches(work, 5);
    SUCCEEDS(cuCtxDestroy_v2(first));
    launches(work, 2);
    simulation_finish();
}

/* ---- Errors ---- */

SCENARIO(sticky_error) {
    const void *work = kernel("work");
    SUCCEEDS(cudaSetDevice(1));
    launch(kernel("other_device"), US, NULL);
    SUCCEEDS(cudaSetDevice(0));
    launches(work, 3);
    simulation_fault(ILLEGAL_ADDRESS);
    finish_and_harvest();
    SUCCEEDS(cudaPeekAtLastError());
    for (int i = 0; i < 10; i++) {
        nvtxRangePushA("cycle");
        CHECK_EQ(try_launch(work, US, NULL), ILLEGAL_ADDRESS);
        nvtxRangePop();
    }
    CHECK_EQ(rangekeeper_cuda_set_up(), RANGEKEEPER_ERROR_STATE);

    SUCCEEDS(cudaDeviceReset());
    SUCCEEDS(cudaSetDevice(0));
    launch(kernel("after_reset"), US, NULL);
    simulation_finish();
}

/* As when a kernel of a prebuilt library faults. */
SCENARIO(sticky_error_with_nothing_under_way) {
    const void *work = kernel("work");
    launch(work, US, NULL);
    finish_and_harvest();
    simulation_fault(ILLEGAL_ADDRESS);
    for (int i = 0; i < 10; i++) CHECK_EQ(try_launch(work, US, NULL), ILLEGAL_ADDRESS);
}

/* Its arguments are a driver function, and the calls of it that still succeed. */
SCENARIO(injected_error) {
    const void *work = kernel("work");
    simulation_inject(arguments[0], (uint64_t)atol(arguments[1]), 999);
    for (int i = 0; i < 5; i++) {
        nvtxRangePushA("cycle");
        launch(work, US, NULL);
        finish_and_harvest();
        nvtxRangePop();
    }
    SUCCEEDS(cudaGetLastError());
    print_number("events", simulation_live_events());
}

/* What the driver answers for a stream of a green context. */
SCENARIO(stream_without_a_context) {
    const void *work = kernel("work");
    launches(work, 1);
    simulation_inject("cuStreamGetCtx", 0, 801);
    launches(work, 3);
    simulation_finish();
}

/* The first launch comes from a thread that has pinned itself. */
SCENARIO(pinned_launcher) {
    cpu_set_t at_load, one, its;
    CHECK_EQ(sched_getaffinity(0, sizeof at_load, &at_load), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    launches(kernel("work"), 1);
    simulation_finish();
    DIR *tasks = opendir("/proc/self/task");
    int others = 0;
    for (struct dirent *task; (task = readdir(tasks));) {
        pid_t id = atoi(task->d_name);
        if (id == 0 || id == gettid()) continue;
        CHECK(sched_getaffinity(id, sizeof its, &its) == 0 && CPU_EQUAL(&its, &at_load));
        others++;
    }
    CHECK_EQ(others, 4 + EMULATOR_THREADS);
}
