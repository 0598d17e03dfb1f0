/* What the cases share: a context with the kernels, and a way to say what the report must hold. */
#ifndef RIG_H
#define RIG_H

#include "driver.h"
#include "kernels.h"

#include <rangekeeper_cuda.h>
#include <stdint.h>

#define MICROSECONDS(count) ((uint64_t)(count) * 1000)
#define MILLISECONDS(count) ((uint64_t)(count) * 1000000)

/* The exit statuses, besides 0. */
enum { FAILED = 1, NO_GPU = 2 };

/* These end the process, and say where and why. */
#define CHECK(call) check((call), #call, __FILE__, __LINE__)
#define REQUIRE(condition, why) ((condition) ? (void)0 : fail(__FILE__, __LINE__, why))
void check(CUresult status, const char *call, const char *file, int line);
_Noreturn void fail(const char *file, int line, const char *why);
const char *error_name(CUresult status);

/* ---- rig.c ---- */

extern CUdevice device;
extern CUcontext context;
extern const char *const kernel_names[KERNELS];

/* Each makes a context current, with the kernels loaded. */
void use_primary_context(void);
void use_new_context(void);
CUstream new_stream(void);

/* Launches, and returns the slot that will hold the time. One thread's slots rise by one. */
unsigned spin(enum kernel kernel, CUstream stream, uint64_t nanoseconds);
void launch_empty(CUstream stream);
/* Without it, an event pair on an idle stream would also measure the host's way to the launch. */
void close_gate(CUstream stream, uint64_t nanoseconds);
uint64_t gates_closed(void);

/* What kernels measured by the GPU's own timer. */
struct times {
    uint64_t count, total_ns, min_ns;
};
/* Adds the times of the slots, whose kernels must be done. */
void read_times(struct times *times, unsigned first_slot, unsigned slots);

/* Two events of the check's own. Read them once their stream is done. */
struct stopwatch {
    CUevent start, end;
};
struct stopwatch start_stopwatch(CUstream stream);
void stop_stopwatch(struct stopwatch watch, CUstream stream);
uint64_t stopwatch_ns(struct stopwatch watch);

uint64_t host_ns(void);
void sleep_ns(uint64_t nanoseconds);
/* Harvests by hand, and returns RANGEKEEPER_OK or RANGEKEEPER_MORE. */
int harvest(void);

/* ---- expect.c: lines on standard output, which `cargo xtask gpu-check` holds against the report ---- */

/* `list` is "gpu", "ranges" or "health" of the JSON report. A health counter has no row. */
void expect_between(const char *list, const char *row, const char *field, uint64_t reference, uint64_t low, uint64_t high);
void expect_exactly(const char *list, const char *row, const char *field, uint64_t value);
/* So many launches, all timed. */
void expect_launches(const char *row, uint64_t launches);
/* A time that is that of `parts` kernels, or at most `waiting_ns` more. */
void expect_time(const char *list, const char *row, const char *field, uint64_t timer_ns, uint64_t parts, uint64_t waiting_ns);
/* A kernel's launches, shortest time and mean time. */
void expect_kernel(enum kernel kernel, struct times times, uint64_t waiting_ns);

#endif
