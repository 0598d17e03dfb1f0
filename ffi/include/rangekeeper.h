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
/** The same, for a clock that may pause. Any other that stands still degrades the status. */
#define RANGEKEEPER_CLOCK_SIMULATION 4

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

/**
 * Pairs the log's times with a time base of the application's, such as PTP or simulation time, instead
 * of the wall clock. `read` returns nanoseconds. It may step: only a max_age on it depends on it. Null
 * goes back to the wall clock.
 *
 * Each poll and flush calls it. Results are those of rangekeeper_set_handlers.
 */
int rangekeeper_use_time_base(uint64_t (*read)(void));

/**
 * Switches recording on or off for all threads. A range is recorded if recording was on when it began,
 * and every push still has its pop. Wait-free. Returns OK or ERROR_STATE.
 */
int rangekeeper_set_recording(int on);

/**
 * Closes the window now, with the ranges that are open, and writes every frame. The run goes on.
 *
 * It is safe in a signal handler, if your sink and clocks are, and it never waits. Alarms that it finds
 * reach your handler in the next poll. A handler may call it.
 *
 * Returns OK, MORE (the sink refused a frame, or other threads kept it busy up to its bound), ERROR_STATE
 * or ERROR_BUSY (a poll or a write is under way).
 */
int rangekeeper_flush(void);

/**
 * For a fatal or terminating signal: ends the run, and then has the signal take its default action. The log names
 * the signal and the thread. Install it as the handler, or call it last in yours and then return. It is safe there,
 * if your sink and clocks are, and it calls none of your handlers. It is not in firmware.
 *
 * If the signal has interrupted one of this library's calls, it returns first, and a timer sends the signal again.
 * It gives up after about two seconds of a busy collector or a sink that refuses.
 */
void rangekeeper_end_by_signal(int signal);

/* ---- Supervision: both libraries. It only reports, and never acts. ---- */

/**
 * Puts a configuration from `rangekeeper compile` into force: whole, or not at all. The bytes are not
 * needed afterwards. Each instance is judged by the budget that was in force when it began.
 *
 * Returns OK, ERROR_ARGUMENT (damaged, or of a later version), ERROR_FULL, ERROR_STATE (there is one
 * already, or a budget for one of its names) or ERROR_BUSY (another thread is setting budgets, or was
 * when this process was forked). Recording goes on after a refusal, but the status is degraded: after
 * ERROR_BUSY until the same call succeeds, and otherwise for good.
 */
int rangekeeper_configure(const void *bytes, size_t size);

/** For `value_limits`. */
#define RANGEKEEPER_MIN_VALUE 0x1u
#define RANGEKEEPER_MAX_VALUE 0x2u

/**
 * A time of 0 is no limit. A budget limits times or values, and at least one of them. A mark or a counter
 * may have one budget of each sort.
 */
typedef struct rangekeeper_budget {
    /** sizeof(rangekeeper_budget) */
    uint32_t size;
    /** If not 0, the name is that of a kernel or other GPU work, which has no domain and no period. */
    uint32_t is_gpu;
    /** The exact name. Only a configuration can have patterns. */
    const char *name;
    /** Null for every domain, and "" for the default one. */
    const char *domain;
    uint64_t max_ns;
    uint64_t min_ns;
    /** A start is late if it comes more than period_ns + tolerance_ns after the one before. */
    uint64_t period_ns;
    uint64_t tolerance_ns;
    /** So many misses among the last `of_last` instances, 64 at most, raise no alarm. */
    uint32_t tolerated_misses;
    uint32_t of_last;
    /** A start is early if it comes less than this after the one before. */
    uint64_t min_period_ns;
    /** Which of the two below hold, for a counter's values or a mark's payloads. Any other is 0. */
    uint32_t value_limits;
    double min_value;
    double max_value;
} rangekeeper_budget;

/** Adds a budget, which holds for the rest of the process. Results are those of rangekeeper_configure. */
int rangekeeper_set_budget(const rangekeeper_budget *budget);

/** A time of 0 stays as it is. */
typedef struct rangekeeper_timeouts {
    /** sizeof(rangekeeper_timeouts) */
    uint32_t size;
    /** How long a periodic range may take to run for the first time: 10 s unless set. */
    uint64_t startup_ns;
    /** The collector is late when it has completed no round for longer than this: 100 ms unless set. */
    uint64_t poll_gap_ns;
    /** How long the status stays degraded after a loss that may have hidden a breach: 1 s unless set. */
    uint64_t hold_ns;
} rangekeeper_timeouts;

/** Sets these times, whatever a configuration says. Wait-free. Returns OK, ERROR_ARGUMENT or ERROR_STATE. */
int rangekeeper_set_timeouts(const rangekeeper_timeouts *timeouts);

/** A range took longer than max_ns. */
#define RANGEKEEPER_ALARM_OVERRUN 1
/** A range took less than min_ns. */
#define RANGEKEEPER_ALARM_UNDERRUN 2
/** A range is still open, past max_ns; with m tolerated misses, past m + 1 times that. */
#define RANGEKEEPER_ALARM_STALL 3
/** A periodic range began late. */
#define RANGEKEEPER_ALARM_LATE 4
/** A periodic range is overdue, and has not begun. */
#define RANGEKEEPER_ALARM_MISSING 5
/** A periodic range has not run by the end of the start-up time, or any other by the end of the run. */
#define RANGEKEEPER_ALARM_NEVER_RAN 6
/** A range began sooner than min_period_ns after the one before. */
#define RANGEKEEPER_ALARM_EARLY 8
/** A value was above max_value, or below min_value. */
#define RANGEKEEPER_ALARM_ABOVE 9
#define RANGEKEEPER_ALARM_BELOW 10
/** When a range ended, the timestamp in its id or payload was older than the configuration's max_age. */
#define RANGEKEEPER_ALARM_STALE 13

typedef struct rangekeeper_alarm {
    /** sizeof(rangekeeper_alarm) in the library. */
    uint32_t size;
    /** One of RANGEKEEPER_ALARM_*. Later versions may add some. */
    uint32_t kind;
    /** Both stay valid for good. The default domain is "". */
    const char *name;
    const char *domain;
    /** 1, or the number of misses in a burst. The fields below are then about the worst. */
    uint64_t count;
    /** The duration, the age, or the time since the last start; and the limit that it passed. */
    uint64_t observed_ns;
    uint64_t limit_ns;
    /** When that time began, on CLOCK_MONOTONIC; with the strict library, on your clock if you gave one. */
    uint64_t start_ns;
    /** The operating system's id of the thread, or 0. */
    uint32_t thread;
    /** For ABOVE and BELOW, whose two times are 0: the value, and the limit that it passed. */
    double value;
    double value_limit;
} rangekeeper_alarm;

/** Either may be null. They run at the end of a poll, so they must be quick, and must not throw. */
typedef struct rangekeeper_handlers {
    /** sizeof(rangekeeper_handlers) */
    uint32_t size;
    /** The alarm is valid only during the call. */
    void (*on_alarm)(void *context, const rangekeeper_alarm *alarm);
    /** Called at the end of each poll that leaves no alarm waiting for on_alarm, with what rangekeeper_status returns. */
    void (*on_poll)(void *context, uint32_t status);
    void *context;
} rangekeeper_handlers;

/**
 * Replaces the handlers; null removes them. After OK, the old ones are not running and never run again.
 * With -lrangekeeper they run on its collector thread, and are removed when the process begins to exit.
 * A forked child begins without any. Alarms wait until there is an on_alarm.
 *
 * It waits for a handler that is running. Returns OK, ERROR_ARGUMENT, ERROR_STATE or ERROR_BUSY (the wait
 * did not end in 50 ms).
 */
int rangekeeper_set_handlers(const rangekeeper_handlers *handlers);

/** The one positive answer. Any other is degraded, and holds one or more of the bits below. */
#define RANGEKEEPER_SUPERVISING 0x1u
/** Before the collector's first round, after its last, or -lrangekeeper was not started. */
#define RANGEKEEPER_DEGRADED_NOT_RUNNING 0x2u
#define RANGEKEEPER_DEGRADED_NO_BUDGETS 0x4u
#define RANGEKEEPER_DEGRADED_CONFIGURATION_REFUSED 0x8u
/** Also while a range with a budget is open that began with recording off. */
#define RANGEKEEPER_DEGRADED_RECORDING_OFF 0x10u
#define RANGEKEEPER_DEGRADED_COLLECTOR_LATE 0x20u
#define RANGEKEEPER_DEGRADED_THREAD_WITHOUT_LANE 0x40u
/** A range with a budget was evicted, or its thread exited inside it. */
#define RANGEKEEPER_DEGRADED_RANGE_EVICTED 0x80u
/** A call with a budget interrupted another or got no row, or too many alarms were left waiting. */
#define RANGEKEEPER_DEGRADED_CALL_LOST 0x100u
/** A burst of calls with budgets, or time with recording off, has left a period or a streak unknown. */
#define RANGEKEEPER_DEGRADED_INCOMPLETE 0x200u
#define RANGEKEEPER_DEGRADED_GPU_TIME_LOST 0x400u
/** A budget's state is STALLED, MISSING or NEVER_RAN. */
#define RANGEKEEPER_DEGRADED_FAILING 0x800u
/** The clock that times ranges has jumped, as it does when the system suspends. */
#define RANGEKEEPER_DEGRADED_CLOCK_STEPPED 0x1000u
/** The application's clock has not been seen to advance for longer than poll_gap, by the system's. */
#define RANGEKEEPER_DEGRADED_CLOCK_STOPPED 0x2000u
/** A pop too many may have cut a range with a budget short. */
#define RANGEKEEPER_DEGRADED_UNMATCHED_POP 0x4000u
/** GPU work with a budget is under way, and there has been no harvest for longer than poll_gap. */
#define RANGEKEEPER_DEGRADED_HARVEST_LATE 0x8000u

/**
 * Whether a fault would be noticed now, and no budget is failing. Feed a watchdog only if it equals
 * RANGEKEEPER_SUPERVISING. Wait-free, for any thread.
 */
uint32_t rangekeeper_status(void);

/** "supervising", or "degraded: " and the chief reason. The text stays valid for good. */
const char *rangekeeper_status_text(uint32_t status);

/** It would be GOOD, but supervision is degraded, and a fault may have gone unnoticed. */
#define RANGEKEEPER_STATE_UNKNOWN 0
/** No instance has come yet. */
#define RANGEKEEPER_STATE_WAITING 1
#define RANGEKEEPER_STATE_GOOD 2
/** Failing: a range is stalled, a start is missing, or the first has not come in time. */
#define RANGEKEEPER_STATE_STALLED 3
#define RANGEKEEPER_STATE_MISSING 4
#define RANGEKEEPER_STATE_NEVER_RAN 5

typedef struct rangekeeper_budget_state {
    /** sizeof(rangekeeper_budget_state) */
    uint32_t size;
    /** One of RANGEKEEPER_STATE_*, as of the last round. A pattern fails if any of its names does. */
    uint32_t state;
    /** As the budget has them: the domain is null for every domain. Both stay valid for good. */
    const char *name;
    const char *domain;
} rangekeeper_budget_state;

/**
 * The state of the budget with this name or pattern, as it is spelled there. If there are several for
 * the domain, or for any with a null one, it is the worst of them. Wait-free, for any thread.
 *
 * Returns one of RANGEKEEPER_STATE_*, or ERROR_ARGUMENT (there is no such budget).
 */
int rangekeeper_state_of(const char *name, const char *domain);

/**
 * Lists the budgets, from index 0 on, in the order in which they were set. Set `size` first. Wait-free,
 * for any thread. Returns OK, or ERROR_ARGUMENT (also past the last).
 */
int rangekeeper_get_budget_state(uint32_t index, rangekeeper_budget_state *state);

/**
 * Sets a handler for budgets that were failing and are no longer; null removes it. The state is valid only
 * during the call. It runs where on_alarm does, and all that rangekeeper_set_handlers says holds for it.
 */
int rangekeeper_set_recovery_handler(void (*on_recovery)(void *context, const rangekeeper_budget_state *state),
                                     void *context);

/**
 * Has the flight recorder keep the last 200 ms as an incident. A window keeps its first trigger, and
 * counts the others. The reason is a name, like a mark's. Wait-free on an attached thread.
 *
 * Returns OK, ERROR_ARGUMENT, ERROR_STATE (recording is off), ERROR_FULL or ERROR_BUSY.
 */
int rangekeeper_trigger(const char *reason);

/* ---- The life cycle: -lrangekeeper_strict only. ---- */

/**
 * Takes one whole frame, which is valid only during the call. Returns 0 if it took the frame;
 * after anything else, the same frame is offered again by the next drain.
 */
typedef int (*rangekeeper_sink)(void *context, const uint8_t *frame, size_t size);

typedef struct rangekeeper_config {
    /** sizeof(rangekeeper_config) */
    uint32_t size;
    /** The length of a window, or 0 for the configuration's, which is one second unless set. */
    uint32_t window_ms;
    /** Required. It is called only from rangekeeper_drain, _flush and _finish. */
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
 * Alarms and the status reach your handlers from here.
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
 * Returns OK, MORE (as for a flush: call again), ERROR_STATE or ERROR_BUSY.
 */
int rangekeeper_finish(void);

#ifdef __cplusplus
}
#endif

#endif
