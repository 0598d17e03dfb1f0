/*
 * Rangekeeper's GPU timing: -lrangekeeper_cuda, beside either library.
 * SPDX-License-Identifier: Apache-2.0 OR MIT
 *
 * A program that is linked with the wrap flags and -lrangekeeper needs nothing from this header.
 * No call here waits for the GPU, but driver calls have no time bound, so neither have these.
 * The conventions and results are those of rangekeeper.h.
 */
#ifndef RANGEKEEPER_CUDA_H
#define RANGEKEEPER_CUDA_H

#include "rangekeeper.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What cudaStream_t and CUstream point to, and cudaGraphExec_t and CUgraphExec. */
struct CUstream_st;
struct CUgraphExec_st;

/**
 * Makes the events of the current context now, instead of in its first launch. Calling again is
 * harmless.
 *
 * Returns OK, ERROR_STATE (no context is current, the driver has failed in it, or -lrangekeeper was
 * not started), ERROR_FULL (too many contexts) or ERROR_BUSY.
 */
int rangekeeper_cuda_set_up(void);

/**
 * Harvests, and destroys the events of the current context. Call it after the last launch, and before
 * code that is not linked with the wrap flags destroys or resets that context. Work still under way is
 * counted as lost, and a later launch makes new events.
 *
 * Returns OK, ERROR_STATE (no context is current, or -lrangekeeper was not started) or ERROR_BUSY.
 */
int rangekeeper_cuda_release(void);

/**
 * Takes the times of work that has finished, in every context, and frees its events.
 *
 * -lrangekeeper does this by itself. With the strict library, call it every 10 ms or so from a thread
 * without deadlines, and once more between the last synchronisation and rangekeeper_finish.
 *
 * Returns OK, MORE (some work is still under way) or ERROR_BUSY (another thread is harvesting).
 */
int rangekeeper_cuda_harvest(void);

/** A span that has begun, or 0 for one that is not timed. */
typedef uint64_t rangekeeper_cuda_span;

/** Like rangekeeper_cuda_begin, but the null stream is always the legacy one. */
rangekeeper_cuda_span rangekeeper_cuda_begin_on(const char *name, struct CUstream_st *stream);

/**
 * Begins a named span on a stream, around work that the wrap flags cannot see. Spans may nest and
 * overlap. For a default stream, a context must be current.
 */
static inline rangekeeper_cuda_span rangekeeper_cuda_begin(const char *name, struct CUstream_st *stream)
{
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
    if (!stream)
        return rangekeeper_cuda_begin_on(name, (struct CUstream_st *)2); /* cudaStreamPerThread */
#endif
    return rangekeeper_cuda_begin_on(name, stream);
}

/**
 * Ends a span on the stream where it began, which must still exist. A span on a default stream must
 * end on its own thread. One that is never ended keeps its pair of events for good.
 *
 * Returns OK, also for 0, or ERROR_ARGUMENT (it has been ended, or its context destroyed).
 */
int rangekeeper_cuda_end(rangekeeper_cuda_span span);

/**
 * Names the row of a graph's launches, which is otherwise "graph 1", "graph 2" and so on.
 * Returns OK, ERROR_ARGUMENT or ERROR_STATE.
 */
int rangekeeper_cuda_name_graph(struct CUgraphExec_st *graph, const char *name);

/** Which kernel launches are timed. The fields apply in their order, and zeros select all. */
typedef struct rangekeeper_cuda_selection {
    /** sizeof(rangekeeper_cuda_selection) */
    uint32_t size;
    /** If not 0, no GPU work is timed until cudaProfilerStart. */
    uint32_t wait_for_profiler_start;
    /**
     * Patterns with commas between, 255 bytes at most; `*` is any text, and `?` one character. One must
     * match the kernel's whole symbol, or a whole identifier in it: "gemm*" selects ns::gemm_tile<float>,
     * and so does "ns::gemm*". Template arguments and parameters cannot be written.
     */
    const char *kernels;
    /** Leave out the first so many launches that match. */
    uint64_t skip;
    /** Of each kernel, time the first launch and then one in so many. */
    uint64_t one_in;
    /** Time no more than so many launches in all. */
    uint64_t at_most;
} rangekeeper_cuda_selection;

/**
 * Replaces the selection, and starts its counts anew. Launches that are left out are still counted.
 * Copies, graphs and spans are timed whatever the kernels' fields say.
 *
 * Returns OK, ERROR_ARGUMENT or ERROR_FULL (after 64 distinct values of `kernels`).
 */
int rangekeeper_cuda_select(const rangekeeper_cuda_selection *selection);

#ifdef __cplusplus
}
#endif

#endif
