/*
 * Rangekeeper: always-on timing statistics for NVTX-annotated code.
 * SPDX-License-Identifier: Apache-2.0 OR MIT
 *
 * A program that links -lrangekeeper needs nothing from this header. One that links
 * -lrangekeeper_strict runs the life cycle at the end of it.
 *
 * Every function leaves errno as it was. Every struct begins with its size: zero it, set `size`
 * to its sizeof, and it keeps working when later versions add fields.
 */
#ifndef RANGEKEEPER_H
#define RANGEKEEPER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results. Errors are negative, and later versions may add some. ---- */

#define RANGEKEEPER_OK 0
/** Work is left: call again. */
#define RANGEKEEPER_MORE 1
/** A null pointer, a wrong `size`, or a value out of range. Nothing was changed. */
#define RANGEKEEPER_ERROR_ARGUMENT (-1)
/** Too early or too late for this call, or -lrangekeeper was not started. */
#define RANGEKEEPER_ERROR_STATE (-2)
/** A table is full. */
#define RANGEKEEPER_ERROR_FULL (-3)
/** The call would have had to wait for another that is in progress. */
#define RANGEKEEPER_ERROR_BUSY (-4)

/* ---- Both libraries. ---- */

/**
 * Gives the calling thread its lane now, instead of in its first NVTX call.
 *
 * Attaching may make system calls, and touches the lane's pages. Afterwards the thread's NVTX
 * calls are wait-free. Call it before a real-time thread enters its loop. Calling again is harmless.
 *
 * Returns OK, ERROR_FULL (every lane is taken), ERROR_STATE or ERROR_BUSY (in a signal handler
 * that interrupted an NVTX call).
 */
int rangekeeper_attach_thread(void);

/**
 * Labels the run, for example with the vehicle or the software version. Any thread may call it at
 * any time. A later value for a key replaces the earlier one.
 *
 * The key must not be empty or contain '='; key and value together have at most 254 bytes.
 * Returns OK, ERROR_ARGUMENT, ERROR_FULL (after 32 labels, replaced ones included) or ERROR_STATE.
 */
int rangekeeper_set_label(const char *key, const char *value);

/** The processor's counter, also where it does not say that it is invariant. */
#define RANGEKEEPER_CLOCK_CYCLE_COUNTER 1
/** clock_gettime(CLOCK_MONOTONIC). */
#define RANGEKEEPER_CLOCK_MONOTONIC 2
/** The function in `read`. */
#define RANGEKEEPER_CLOCK_APPLICATION 3

typedef struct rangekeeper_clock {
    /** sizeof(rangekeeper_clock) */
    uint32_t size;
    /** One of RANGEKEEPER_CLOCK_*. The fields below are for the application's clock alone. */
    uint32_t source;
    /** From 1000 to 10^12. */
    uint64_t ticks_per_second;
    /**
     * Returns the time in ticks. Every recording thread and the collector call it, once for each
     * timed NVTX call, so its cost adds to theirs. It must stay callable until the process ends.
     */
    uint64_t (*read)(void);
} rangekeeper_clock;

/**
 * Chooses the clock that times ranges. Without this call it is the cycle counter where that is
 * invariant, and otherwise the monotonic clock.
 *
 * A process has one clock, so this must come before rangekeeper_init and before any thread
 * attaches. Returns OK, ERROR_ARGUMENT or ERROR_STATE (too late).
 */
int rangekeeper_use_clock(const rangekeeper_clock *clock);

/* ---- The life cycle: -lrangekeeper_strict only. ---- */

/**
 * Takes one whole frame, which is valid only during the call. Returns 0 if it took the frame;
 * after anything else, the same frame is offered again by the next drain.
 */
typedef int (*rangekeeper_sink)(void *context, const uint8_t *frame, size_t size);

typedef struct rangekeeper_config {
    /** sizeof(rangekeeper_config) */
    uint32_t size;
    /** The length of a window, or 0 for one second. */
    uint32_t window_ms;
    /** Required. It is called only from rangekeeper_drain and rangekeeper_finish. */
    rangekeeper_sink sink;
    /** Passed to the sink. */
    void *context;
} rangekeeper_config;

/**
 * Begins the run. NVTX calls made earlier are part of it. A process has one run; a forked child
 * calls this again for its own. Returns OK, ERROR_ARGUMENT, ERROR_STATE or ERROR_BUSY.
 */
int rangekeeper_init(const rangekeeper_config *config);

/**
 * Does a bounded amount of the collector's work: it takes samples from the threads and, when a
 * window is over, encodes frames. Call it every 10 ms or so, and again while it returns MORE and
 * you have time. Polling late thins out percentiles, but counts, totals and extremes stay exact.
 *
 * Returns OK, MORE, ERROR_STATE or ERROR_BUSY (another thread is polling).
 */
int rangekeeper_poll(void);

/**
 * Hands up to `max_frames` waiting frames to the sink. It may run on another thread than poll.
 *
 * Returns OK (none is left), MORE (some are, or the sink refused one), ERROR_STATE or ERROR_BUSY
 * (another thread is draining).
 */
int rangekeeper_drain(size_t max_frames);

/**
 * Ends the run: collects what is left, closes the last window and drains every frame. NVTX calls
 * stay safe afterwards, but reach no log; poll then returns ERROR_STATE, and drain and finish OK.
 *
 * Returns OK, MORE (the sink refused a frame: call again), ERROR_STATE or ERROR_BUSY.
 */
int rangekeeper_finish(void);

#ifdef __cplusplus
}
#endif

#endif
