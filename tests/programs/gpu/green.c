/* Green contexts, whose events and streams outlive them. The argument names the API that makes them. */
#include "gpu.h"

static bool by_runtime(char **arguments) { return strcmp(arguments[0], "runtime") == 0; }

struct green {
    handle context, stream;
};

static struct green make(bool is_runtimes) {
    struct green it;
    SUCCEEDS((is_runtimes ? cudaGreenCtxCreate : cuGreenCtxCreate)(&it.context, NULL, 0, 0));
    SUCCEEDS((is_runtimes ? cudaExecutionCtxStreamCreate : cuGreenCtxStreamCreate)(&it.stream, it.context, NON_BLOCKING, 0));
    return it;
}

static void destroy(struct green it, bool is_runtimes) {
    SUCCEEDS((is_runtimes ? cudaExecutionCtxDestroy : cuGreenCtxDestroy)(it.context));
}

/* A neighbour has work under way all the time, and must keep its events. */
SCENARIO(lives) {
    SUCCEEDS(cudaSetDevice(0));
    struct green neighbour = make(by_runtime(arguments));
    launch(kernel("neighbour"), 100 * MS, neighbour.stream);
    for (int life = 0; life < 3 * CONTEXTS; life++) {
        struct green it = make(by_runtime(arguments));
        launch(kernel("done"), US, it.stream);
        simulation_advance(US);
        launch(kernel("under_way"), US, it.stream);
        destroy(it, by_runtime(arguments));
        CHECK_EQ(simulation_live_events(), 2 * EVENT_PAIRS);
    }
    simulation_finish();
    SUCCEEDS(cudaGetLastError());
}

SCENARIO(detached_stream) {
    const void *work = kernel("work");
    launches(work, 1);
    struct green it = make(by_runtime(arguments));
    destroy(it, by_runtime(arguments));
    CHECK_EQ(try_launch(work, US, it.stream), STREAM_DETACHED);
    launches(work, 2);
    simulation_finish();
}
