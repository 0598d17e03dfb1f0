/* What the scenarios on the simulated GPU share. */
#ifndef GPU_H
#define GPU_H

#include "../scenario.h"
#include "cuda_api.h"

#include <rangekeeper_cuda.h>
#include <simulation.h>

#define SUCCEEDS(call) CHECK_EQ(call, 0)

enum { US = 1000, MS = 1000000 };
/* The limits of the default build, as the manual states them. */
enum { EVENT_PAIRS = 1024, CONTEXTS = 8, HANDLES = 32768 };

static const struct dimensions ONE = {1, 1, 1};

static inline struct dimensions lasting(unsigned nanoseconds) { return (struct dimensions){nanoseconds, 1, 1}; }

/* Registers a kernel as nvcc's code does. The copy of its name stands for its host function. */
static inline const void *kernel(const char *name) {
    char *copy = strdup(name);
    __cudaRegisterFunction(NULL, copy, copy, copy, -1, NULL, NULL, NULL, NULL, NULL);
    return copy;
}

static inline int try_launch(const void *function, unsigned nanoseconds, handle stream) {
    return cudaLaunchKernel(function, lasting(nanoseconds), ONE, NULL, 0, stream);
}

static inline void launch(const void *function, unsigned nanoseconds, handle stream) {
    SUCCEEDS(try_launch(function, nanoseconds, stream));
}

static inline void launches(const void *function, int count) {
    for (int i = 0; i < count; i++) launch(function, US, NULL);
}

static inline handle new_stream(unsigned flags) {
    handle stream;
    SUCCEEDS(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static inline handle finish_capture(handle stream) {
    handle graph, executable;
    SUCCEEDS(cudaStreamEndCapture(stream, &graph));
    SUCCEEDS(cudaGraphInstantiate(&executable, graph, 0));
    return executable;
}

/* A graph of one copy, which counts as one captured launch. */
static inline handle graph_lasting(unsigned nanoseconds) {
    handle stream = new_stream(NON_BLOCKING);
    SUCCEEDS(cudaStreamBeginCapture(stream, GLOBAL_MODE));
    SUCCEEDS(cudaMemcpyAsync(NULL, NULL, 8 * (size_t)nanoseconds, DEVICE_TO_DEVICE, stream));
    return finish_capture(stream);
}

/* The self-starting library's own thread may be harvesting just now. */
static inline int harvest(void) {
    int result;
    while ((result = rangekeeper_cuda_harvest()) == RANGEKEEPER_ERROR_BUSY) sleep_ms(1);
    return result;
}

static inline void finish_and_harvest(void) {
    simulation_finish();
    CHECK_EQ(harvest(), RANGEKEEPER_OK);
}

#endif
