#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP_ROUNDS = 20 };

#define READ_COUNTER() __asm__ volatile("" : : "r"(__rdtsc()))
PAIR(floor, READ_COUNTER(); READ_COUNTER())
const struct bench_case floor_case = {"two counter reads (floor)", NULL, floor_burst, floor_each};

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static void run_round(const struct bench_case *it, uint32_t *burst, uint32_t *each)
{
    if (it->prepare)
        it->prepare();
    uint64_t began = fenced_ticks();
    it->burst();
    *burst = (uint32_t)(fenced_ticks() - began);
    if (it->prepare)
        it->prepare();
    it->each(each);
}

void run_cases(const struct bench_case *cases, size_t count, size_t rounds)
{
    size_t pairs = rounds * BURST;
    uint32_t *bursts = calloc(count * rounds, sizeof *bursts);
    uint32_t *eaches = calloc(count * pairs, sizeof *eaches);
    if (!bursts || !eaches)
        abort();
    /* Page faults in the results would land between timed pairs. */
    for (size_t i = 0; i < count * pairs; i += 1024)
        ((volatile uint32_t *)eaches)[i] = 1;

    double first_second = seconds();
    uint64_t first_tick = fenced_ticks();
    for (size_t turn = 0; turn < WARM_UP_ROUNDS + rounds; turn++) {
        size_t round = turn < WARM_UP_ROUNDS ? 0 : turn - WARM_UP_ROUNDS;
        for (size_t c = 0; c < count; c++)
            run_round(&cases[c], &bursts[c * rounds + round], &eaches[c * pairs + round * BURST]);
    }
    double tick_ns = (seconds() - first_second) * 1e9 / (double)(fenced_ticks() - first_tick);

    for (size_t c = 0; c < count; c++) {
        uint32_t *burst = &bursts[c * rounds], *each = &eaches[c * pairs];
        qsort(burst, rounds, sizeof *burst, ascending);
        qsort(each, pairs, sizeof *each, ascending);
        printf("%s\t%.2f\t%.1f\t%.1f\t%.1f\n", cases[c].name, burst[rounds / 2] * tick_ns / BURST,
               each[pairs / 2] * tick_ns, each[pairs / 100 * 99] * tick_ns,
               each[pairs / 1000 * 999] * tick_ns);
    }
    free(bursts);
    free(eaches);
}
