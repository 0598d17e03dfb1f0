/*
 * Two threads at once against each alone, and ranges that start on one and end on the other. The
 * collector runs only between timed stretches. The argument is the rounds.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "peers/peers.h"
#include "support/cpus.h"
#include "support/names.h"
#include "support/ranges.h"
#include "support/strict_run.h"

enum { THREADS = 2, PARTS_PER_MILLION = 1000000 };

/* Both threads use the same name. A round's bursts fit the queue. */
static const struct bench_case cases[] = {
    {"floor", &floor_pair, NULL},
    {"registered queue", &registered_queue, NULL},
    {"plain queue", &plain_queue, NULL},
    {"registered tally", &registered_tally, fill_queue},
    {"plain tally", &plain_tally, fill_queue},
    {"mutex and map", &mutex_map, NULL},
};

/* What one thread measured in the present round, on a cache line of its own. */
static struct timing {
    _Alignas(128) uint32_t alone;
    uint64_t began, ended;
} timings[THREADS];

static size_t rounds;
static bool has_two_cpus;
static char crossing_name[NAME_BYTES + 1];

/* Spins, so that both threads leave within nanoseconds of each other. */
static void meet(void)
{
    static _Alignas(128) atomic_uint arrivals;
    unsigned all_here = (atomic_fetch_add(&arrivals, 1) / THREADS + 1) * THREADS;
    while (arrivals < all_here)
        SPIN();
}

static void collect_on_first(int self)
{
    meet();
    if (self == 0)
        collect();
    meet();
}

static void time_round(int self, const struct bench_case *it)
{
    collect_on_first(self);
    if (it->prepare)
        it->prepare();
    for (int turn = 0; turn < THREADS; turn++) {
        meet();
        if (turn == self)
            timings[self].alone = time_burst(it->pair);
    }
    meet();
    timings[self].began = fenced_ticks();
    it->pair->burst(BURST);
    timings[self].ended = fenced_ticks();
    meet();
}

/* False if a thread was pre-empted, and left the other to run alone. */
static bool began_together(void)
{
    int64_t apart = (int64_t)(timings[0].began - timings[1].began);
    return llabs(apart) < timings[0].alone / 10;
}

/* Prints "name/together": for each thread and round, its time with the other over its time alone. */
static void compare_with_alone(int self)
{
    size_t space = rounds * THREADS, kept[COUNT_OF(cases)] = {0};
    uint32_t *ratios = allocate_ticks(COUNT_OF(cases) * space);
    for (size_t round = 0; round < rounds; round++) {
        for (size_t c = 0; c < COUNT_OF(cases); c++) {
            time_round(self, &cases[c]);
            for (int t = 0; self == 0 && t < THREADS && began_together(); t++) {
                uint64_t together = (timings[t].ended - timings[t].began) * PARTS_PER_MILLION;
                ratios[c * space + kept[c]++] = (uint32_t)(together / timings[t].alone);
            }
        }
    }
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        print_series(cases[c].name, "together", &ratios[c * space], kept[c], 1.0 / PARTS_PER_MILLION);
    free(ratios);
}

/* Prints "across/burst": the time of a start on the first thread, plus that of its end on the second. */
static void start_and_end_apart(int self)
{
    static nvtxRangeId_t ids[BURST];
    static uint64_t starting;
    uint32_t *ticks = allocate_ticks(rounds);
    for (size_t round = 0; round < rounds; round++) {
        collect_on_first(self);
        if (self == 0) {
            uint64_t began = fenced_ticks();
            for (int i = 0; i < BURST; i++)
                ids[i] = nvtxRangeStartA(crossing_name);
            starting = fenced_ticks() - began;
        }
        meet();
        if (self == 1) {
            uint64_t began = fenced_ticks();
            for (int i = 0; i < BURST; i++)
                nvtxRangeEnd(ids[i]);
            ticks[round] = (uint32_t)(starting + fenced_ticks() - began);
        }
    }
    if (self == 1)
        print_series("across", "burst", ticks, rounds, tick_ns() / BURST);
    free(ticks);
}

static void *run_thread(void *number)
{
    int self = (int)(intptr_t)number;
    meet();
    if (has_two_cpus) {
        compare_with_alone(self);
        start_and_end_apart(self);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 && (rounds = strtoul(argv[1], NULL, 10)) > 0);
    begin_run();
    make_names();
    make_name(crossing_name, NAME_BYTES, "across", 0);

    pthread_t second;
    CHECK(pthread_create(&second, NULL, run_thread, (void *)1) == 0);
    has_two_cpus = take_own_cpu();
    run_thread((void *)0);
    CHECK(pthread_join(second, NULL) == 0);

    finish_run();
    CHECK(mutex_map_samples() == mutex_map.done() * THREADS);
    expect_pairs(THREADS);
    if (has_two_cpus)
        expect_in_log("across", 1, rounds * BURST, QUEUE_PATH);
    return EXIT_SUCCESS;
}
