/* Times begin/end pairs. Cases take turns, so that all share the machine's noise. */
#ifndef HARNESS_H
#define HARNESS_H

#include "output.h"
#include "processor.h"

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Pairs in a burst. It fits a lane's queue. */
enum { BURST = 1000 };

/* The code of one pair. PAIR defines it. */
struct pair {
    /* Runs pairs back to back. */
    void (*burst)(size_t count);
    /* Runs pairs, and stores each one's ticks, which include those of timing it. */
    void (*each)(size_t count, uint32_t *ticks);
    /* How many this thread has run. */
    uint64_t (*done)(void);
};

struct bench_case {
    const char *name;
    const struct pair *pair;
    /* Runs before each timed stretch, untimed. May be null. */
    void (*prepare)(void);
};

/* Stands for the application's work: the compiler may carry no value in memory across it. */
#define WORK() __asm__ volatile("" : : : "memory")

/* Defines the `struct pair` called `id` from its statements, which may use the pair's number, `i`. */
#define PAIR(id, ...)                                      \
    static __thread uint64_t id##_count;                   \
    static void id##_burst(size_t count)                   \
    {                                                      \
        for (size_t i = 0; i < count; i++) {               \
            { __VA_ARGS__; }                               \
            WORK();                                        \
        }                                                  \
        id##_count += count;                               \
    }                                                      \
    static void id##_each(size_t count, uint32_t *ticks)   \
    {                                                      \
        for (size_t i = 0; i < count; i++) {               \
            uint64_t began = fenced_ticks();               \
            { __VA_ARGS__; }                               \
            ticks[i] = (uint32_t)(fenced_ticks() - began); \
        }                                                  \
        id##_count += count;                               \
    }                                                      \
    static uint64_t id##_done(void)                        \
    {                                                      \
        return id##_count;                                 \
    }                                                      \
    const struct pair id = {id##_burst, id##_each, id##_done}

/* Nothing at all, which shows what timing costs; and two bare counter reads. */
extern const struct pair empty_pair, floor_pair;

/* The length of a tick of the cycle counter. */
double tick_ns(void);

/* Space for results, already touched, so that no page fault lands between timed pairs. */
uint32_t *allocate_ticks(size_t count);

/* The ticks of one burst. */
uint32_t time_burst(const struct pair *pair);

/* Prints "name/burst", a pair's mean time in each burst, and "name/each", the time of each pair. */
void run_warm(const struct bench_case *cases, size_t count, size_t rounds);

/* Prints "name/cold": the time of one pair after the caches were filled with other data. */
void run_cold(const struct bench_case *cases, size_t count, size_t rounds);

/* Prints "name/sustained": the time of each pair in one long run without a pause. */
void run_sustained(const struct bench_case *it, size_t pairs);

#ifdef __cplusplus
}
#endif

#endif
