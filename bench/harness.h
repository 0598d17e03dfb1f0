/* Times one begin/end pair of each case, in rounds that take turns, so that all share the noise. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stddef.h>
#include <stdint.h>
#include <x86intrin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Pairs in a burst. It fits a lane's queue. */
enum { BURST = 1000 };

struct bench_case {
    const char *name;
    /* Runs before each burst, untimed. May be null. */
    void (*prepare)(void);
    /* Runs a burst. The pair's typical cost is the burst's time divided by BURST. */
    void (*burst)(void);
    /* Runs a burst, and stores each pair's ticks, which include those of timing it. */
    void (*each)(uint32_t *ticks);
};

/* A reading that nothing moves across. */
static inline uint64_t fenced_ticks(void)
{
    _mm_lfence();
    uint64_t ticks = __rdtsc();
    _mm_lfence();
    return ticks;
}

/* Defines id_burst and id_each around the statements of one pair, which may use its number, `i`. */
#define PAIR(id, ...)                                         \
    static void id##_burst(void)                              \
    {                                                         \
        for (int i = 0; i < BURST; i++) {                     \
            __VA_ARGS__;                                      \
        }                                                     \
    }                                                         \
    static void id##_each(uint32_t *ticks)                    \
    {                                                         \
        for (int i = 0; i < BURST; i++) {                     \
            uint64_t began = fenced_ticks();                  \
            __VA_ARGS__;                                      \
            ticks[i] = (uint32_t)(fenced_ticks() - began);    \
        }                                                     \
    }

/* Two bare counter reads. */
extern const struct bench_case floor_case;

/* Prints a line for each case: its name, then typical, median, p99 and p99.9 in nanoseconds. */
void run_cases(const struct bench_case *cases, size_t count, size_t rounds);

#ifdef __cplusplus
}
#endif

#endif
