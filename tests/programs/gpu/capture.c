/* Launches and harvests during a stream capture. */
#include "gpu.h"

SCENARIO(left_alone) {
    const void *work = kernel("work");
    handle stream = new_stream(BLOCKING), apart = new_stream(NON_BLOCKING);
    SUCCEEDS(cudaStreamBeginCapture(stream, GLOBAL_MODE));
    for (int i = 0; i < 3; i++) launch(work, 10 * US, stream);
    /* The first pool is made here, in the middle of the capture. */
    launch(work, US, apart);
    handle graph = finish_capture(stream);
    CHECK_EQ(simulation_graph_nodes(graph), 3);
    SUCCEEDS(cudaGraphLaunch(graph, stream));
    simulation_finish();
}

static void *harvest_all(void *own_context) {
    finish_and_harvest();
    int mode = GLOBAL_MODE;
    handle context;
    SUCCEEDS(cuThreadExchangeStreamCaptureMode(&mode));
    CHECK_EQ(mode, GLOBAL_MODE);
    SUCCEEDS(cuCtxGetCurrent(&context));
    CHECK_EQ(context, own_context);
    return NULL;
}

/* By the library's thread, by another of the program's, and by the one that captures. */
SCENARIO(harvests_meanwhile) {
    const void *work = kernel("work");
    handle stream = new_stream(BLOCKING), context;
    SUCCEEDS(cuCtxGetCurrent(&context));
    for (int harvester = 0; harvester < 3; harvester++) {
        launch(work, US, stream);
        SUCCEEDS(cudaStreamBeginCapture(stream, GLOBAL_MODE));
        if (harvester == 0) simulation_finish();
        if (harvester == 1) join(start_thread(harvest_all, NULL));
        if (harvester == 2) harvest_all(context);
        while (simulation_unread_events() != 0) sleep_ms(1);
        CHECK_EQ(simulation_graph_nodes(finish_capture(stream)), 0);
    }
}

/* The program's own mistake, which costs it the capture and nothing else. */
SCENARIO(legacy_stream_meanwhile) {
    const void *work = kernel("work");
    handle stream = new_stream(BLOCKING), graph;
    SUCCEEDS(cudaStreamBeginCapture(stream, GLOBAL_MODE));
    CHECK_EQ(try_launch(work, US, NULL), CAPTURE_IMPLICIT);
    CHECK_EQ(try_launch(work, US, stream), CAPTURE_INVALIDATED);
    CHECK_EQ(cudaStreamEndCapture(stream, &graph), CAPTURE_INVALIDATED);
    /* As if another thread began a capture between the check and the record. */
    simulation_inject("cuEventRecord", 0, CAPTURE_IMPLICIT);
    launch(work, US, NULL);
    launch(work, US, NULL);
    simulation_finish();
}
