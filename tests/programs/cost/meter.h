/* Measures one call under callgrind: its instructions, and the stack that it wrote to. */
#ifndef METER_H
#define METER_H

#include "entries.h"

#include <sys/syscall.h>
#include <valgrind/callgrind.h>

enum { PAINTED_WORDS = 2048 };
static const uint64_t PAINT = 0x5AFE5AFE5AFE5AFE;

/* Callgrind counts inside this function alone. */
__attribute__((noipa)) static void measured(void (*call)(struct input *), struct input *in) {
    call(in);
    __asm__ volatile("");
}

__attribute__((noipa)) static void reach_down(void) {
    volatile uint64_t words[PAINTED_WORDS + 64];
    words[0] = 0, (void)words[0];
}

/* The dump's label is the entry point and the stack's depth in bytes. */
__attribute__((noipa)) static void measure(const struct entry *entry, struct input *in) {
    volatile uint64_t *top, *word;
    reach_down();
    __asm__ volatile("mov %%rsp, %0" : "=r"(top));
    for (word = top - PAINTED_WORDS; word < top; word++) *word = PAINT;
    measured(entry->call, in);
    for (word = top - PAINTED_WORDS; *word == PAINT; word++) {
    }
    char label[128];
    snprintf(label, sizeof label, "%s %td", entry->name, (top - word) * 8);
    CALLGRIND_DUMP_STATS_AT(label);
}

static inline void call_nothing(struct input *in) { (void)in; }

/* What the meter itself adds to each figure. */
static inline void measure_nothing(void) {
    measure(&(struct entry){"nothing", call_nothing, OTHER, NO_TEXT}, NULL);
}

/* Runs a statement in a copy of the process, so that what it uses up is still there for the next.
 * It is the bare system call, because the library's fork handler would begin a new run. */
#define IN_A_COPY(...)                            \
    do {                                          \
        pid_t copy = (pid_t)syscall(SYS_fork);    \
        if (copy == 0) {                          \
            __VA_ARGS__;                          \
            _exit(0);                             \
        }                                         \
        wait_for_success(copy);                   \
    } while (0)

#ifdef SELF_STARTING
#include "parked.h"
#endif

#endif
