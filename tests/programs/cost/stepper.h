/* Counts a call's instructions on the real processor, by trapping after each. */
#ifndef STEPPER_H
#define STEPPER_H

#include "entries.h"

#include <signal.h>
#include <x86intrin.h>

enum { TRAP_FLAG = 0x100 };

static volatile uint64_t steps, step_limit;

/* Ends a call that has passed its limit, because it may never end by itself. */
static inline void count_step(int signal) {
    if ((void)signal, ++steps > step_limit) _exit(3);
}

__attribute__((noipa)) static uint64_t trace(void (*call)(struct input *), struct input *in) {
    steps = 0;
    __writeeflags(__readeflags() | TRAP_FLAG);
    call(in);
    __writeeflags(__readeflags() & ~(uint64_t)TRAP_FLAG);
    return steps;
}

static inline void trace_nothing(struct input *in) { (void)in; }

/* The process exits with status 3 if the call takes more than `limit`. */
static inline uint64_t count_instructions(const struct entry *entry, struct input *in, uint64_t limit) {
    signal(SIGTRAP, count_step);
    step_limit = UINT64_MAX;
    uint64_t overhead = trace(trace_nothing, in);
    step_limit = limit + overhead;
    return trace(entry->call, in) - overhead;
}

#endif
