/* The strict library, where the program harvests, and no other thread does. */
#include "../strict_log.h"
#include "gpu.h"

int __real_cudaDeviceReset(void);
int __real_cuCtxDestroy_v2(handle context);

SCENARIO(harvests_only_when_called) {
    const void *work = kernel("work");
    launch(work, US, NULL);
    CHECK_EQ(try_init(append_frame, 1), RANGEKEEPER_OK);
    launch(work, US, NULL);
    CHECK_EQ(rangekeeper_cuda_harvest(), RANGEKEEPER_MORE);
    simulation_finish();

    uint64_t calls = simulation_calls(NULL);
    for (int i = 0; i < 15; i++) {
        sleep_ms(10);
        poll_until_done();
        CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
    }
    CHECK_EQ(simulation_calls(NULL), calls);
    CHECK_EQ(rangekeeper_cuda_harvest(), RANGEKEEPER_OK);

    launch(kernel("never_harvested"), US, NULL);
    simulation_finish();
    calls = simulation_calls(NULL);
    finish();
    CHECK_EQ(simulation_calls(NULL), calls);
}

/* Prebuilt code ends the context. Some lives are followed by a harvest, and some by a launch. */
SCENARIO(unseen_ends_of_contexts) {
    init();
    SUCCEEDS(cuInit(0));
    for (int life = 0; life < 4 * CONTEXTS; life++) {
        handle context;
        SUCCEEDS(life % 2 ? cuCtxCreate_v2(&context, 0, 0) : cudaSetDevice(0));
        launch(kernel("done"), US, NULL);
        finish_and_harvest();
        if (life < 2 * CONTEXTS) launch(kernel("under_way"), US, NULL);
        SUCCEEDS(life % 2 ? __real_cuCtxDestroy_v2(context) : __real_cudaDeviceReset());
        if (life < CONTEXTS) CHECK_EQ(rangekeeper_cuda_harvest(), RANGEKEEPER_OK);
    }
    finish();
}

/* The simulation fails the test if a dead event is used. */
SCENARIO(released_before_unseen_ends) {
    init();
    for (int life = 0; life < 2 * CONTEXTS; life++) {
        SUCCEEDS(cudaSetDevice(0));
        launch(kernel("done"), US, NULL);
        simulation_finish();
        CHECK_EQ(rangekeeper_cuda_release(), RANGEKEEPER_OK);
        SUCCEEDS(__real_cudaDeviceReset());
    }
    CHECK_EQ(simulation_calls("cuEventDestroy_v2"), simulation_calls("cuEventCreate"));
    finish();
}

/* More samples than a lane's queue holds. */
SCENARIO(never_polled) {
    init();
    const void *work = kernel("work");
    for (unsigned round = 1; round <= 10; round++) {
        for (int i = 0; i < 1000; i++) launch(work, round * US, NULL);
        finish_and_harvest();
    }
    finish();
}
