/* The simulation's own rules. No Rangekeeper is linked. */
#include "gpu.h"

static handle new_event(void) {
    handle event;
    SUCCEEDS(cuEventCreate(&event, 0));
    return event;
}

static handle recorded_on(handle stream) {
    handle event = new_event();
    SUCCEEDS(cuEventRecord(event, stream));
    return event;
}

SCENARIO(order_of_streams) {
    handle blocking = new_stream(BLOCKING), apart = new_stream(NON_BLOCKING), start = recorded_on(NULL);
    launch(kernel("k"), MS, blocking);
    handle after_it = recorded_on(NULL), beside_it = recorded_on(apart), after_legacy = recorded_on((handle)PER_THREAD_STREAM);
    float elapsed;
    SUCCEEDS(cuEventQuery(new_event()));
    SUCCEEDS(cuEventQuery(beside_it));
    simulation_advance(MS - 1);
    CHECK_EQ(cuEventQuery(after_it), NOT_READY);
    CHECK_EQ(cuEventElapsedTime(&elapsed, start, after_legacy), NOT_READY);
    simulation_advance(1);
    SUCCEEDS(cuEventElapsedTime(&elapsed, start, after_legacy));
    CHECK(elapsed == 1.0f);
}

static void *query_in_both_modes(void *event) {
    int mode = RELAXED_MODE;
    SUCCEEDS(cuThreadExchangeStreamCaptureMode(&mode));
    SUCCEEDS(cuEventQuery(event));
    SUCCEEDS(cuThreadExchangeStreamCaptureMode(&mode));
    CHECK_EQ(cuEventQuery(event), CAPTURE_UNSUPPORTED);
    return NULL;
}

SCENARIO(capture_rules) {
    handle stream = new_stream(BLOCKING), earlier = recorded_on(stream), graph;
    SUCCEEDS(cudaStreamBeginCapture(stream, GLOBAL_MODE));
    handle captured = recorded_on(stream);
    CHECK_EQ(simulation_graph_nodes(finish_capture(stream)), 1);
    CHECK_EQ(cuEventQuery(captured), CAPTURED_EVENT);

    SUCCEEDS(cudaStreamBeginCapture(stream, GLOBAL_MODE));
    join(start_thread(query_in_both_modes, earlier));
    CHECK_EQ(cudaStreamEndCapture(stream, &graph), CAPTURE_INVALIDATED);
}

/* ---- Each of these must end the process ---- */

SCENARIO(waiting) { cudaDeviceSynchronize(); }

SCENARIO(destroyed_event) {
    SUCCEEDS(cudaSetDevice(0));
    handle event = new_event();
    SUCCEEDS(cudaDeviceReset());
    cuEventQuery(event);
}

static void call_the_driver(void) { cuInit(0); }

SCENARIO(after_shutdown) {
    atexit(call_the_driver);
    call_the_driver();
}

SCENARIO(after_fork) {
    call_the_driver();
    int status;
    if (fork() == 0) call_the_driver();
    else if (wait(&status) > 0) exit(WEXITSTATUS(status));
}
