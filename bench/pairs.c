/* One begin/end pair of Rangekeeper and of each peer, in one run. The argument is the rounds. */
#include <stdlib.h>

#include "peers/peers.h"
#include "support/collector_thread.h"
#include "support/cpus.h"
#include "support/ranges.h"
#include "support/strict_run.h"

enum { SUSTAINED_PAIRS_PER_ROUND = 2 * BURST, ROUNDS_PER_COLD_ROUND = 5 };

static void empty_queue(void)
{
    collect_now();
}

/* The queue's lines then never leave this processor's cache. */
static void empty_queue_here(void)
{
    collect();
}

#ifdef WITH_TRACY
#define TRACY_CASES \
    {"tracy static", &tracy_static, NULL}, {"tracy dynamic", &tracy_dynamic, NULL},
#else
#define TRACY_CASES
#define tracy_connect()
#define tracy_catch_up()
#define tracy_disconnect()
#endif

#ifdef WITH_LTTNG
#define LTTNG_CASES {"lttng", &lttng_pair, NULL},
#else
#define LTTNG_CASES
#define lttng_print_events()
#endif

/* A package's copy needs no C++ library. */
#ifdef WITHOUT_PEERS
#define PEER_CASES
#else
#define PEER_CASES TRACY_CASES LTTNG_CASES {"mutex and map", &mutex_map, NULL},
#endif

static const struct bench_case warm[] = {
    {"nothing", &empty_pair, NULL},
    {"floor", &floor_pair, NULL},
    {"registered queue", &registered_queue, empty_queue},
    {"plain queue", &plain_queue, empty_queue},
    {"registered local", &registered_queue, empty_queue_here},
    {"plain local", &plain_queue, empty_queue_here},
    {"registered tally", &registered_tally, fill_queue},
    {"plain tally", &plain_tally, fill_queue},
    {"registered rotation", &registered_rotation, empty_queue},
    {"plain rotation", &plain_rotation, empty_queue},
    {"long name", &plain_long, empty_queue},
    {"start end", &start_end, empty_queue},
    {"reused", &plain_reused, empty_queue},
    {"with id", &plain_with_id, empty_queue},
    {"wide", &wide, empty_queue},
    PEER_CASES
};

static const struct bench_case busy[] = {
    {"busy floor", &floor_pair, NULL},
    {"busy registered", &registered_queue, empty_queue},
    {"busy plain", &plain_queue, empty_queue},
#ifdef WITH_TRACY
    {"busy tracy static", &tracy_static, NULL},
#endif
};

static const struct bench_case cold[] = {
    {"floor", &floor_pair, NULL},
    {"registered queue", &registered_queue, empty_queue},
    {"plain queue", &plain_queue, empty_queue},
    PEER_CASES
};

static const struct bench_case sustained[] = {
    {"floor", &floor_pair, NULL},
    {"registered", &registered_any, collect_periodically},
    {"plain", &plain_any, collect_periodically},
    PEER_CASES
};

/* A poll's fixed cost is shared among a burst's records. */
static void time_collector(const char *name, const struct pair *pair, size_t rounds)
{
    uint32_t *ticks = allocate_ticks(rounds);
    collect_now();
    for (size_t round = 0; round < rounds; round++) {
        pair->burst(BURST);
        ticks[round] = collect_now();
    }
    print_series(name, "burst", ticks, rounds, tick_ns() / BURST);
    free(ticks);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    size_t rounds = strtoul(argv[1], NULL, 10);
    CHECK(rounds >= ROUNDS_PER_COLD_ROUND);
    begin_run();
    make_names();
    start_collector();
    tracy_connect();
    take_own_cpu();

    run_warm(warm, COUNT_OF(warm), rounds);
    tracy_catch_up();
    start_neighbours();
    run_warm(busy, COUNT_OF(busy), rounds);
    stop_neighbours();
    tracy_catch_up();
    time_collector("collector", &registered_queue, rounds);
    time_collector("collector rotation", &registered_rotation, rounds);
    run_cold(cold, COUNT_OF(cold), rounds / ROUNDS_PER_COLD_ROUND);
    for (size_t c = 0; c < COUNT_OF(sustained); c++) {
        run_sustained(&sustained[c], rounds * SUSTAINED_PAIRS_PER_ROUND);
        collect_now();
        tracy_catch_up();
    }

    tracy_disconnect();
    lttng_print_events();
#ifndef WITHOUT_PEERS
    CHECK(mutex_map_samples() == mutex_map.done());
#endif
    print_figure("tick", tick_ns());
    stop_collector();
    finish_run();
    expect_pairs(1);
    return EXIT_SUCCESS;
}
