/*
 * What the threads of -lrangekeeper cost a process that has recorded 100 ranges and now sleeps.
 * The arguments are the seconds to wait first, and the seconds to measure.
 */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "support/names.h"
#include "support/output.h"

enum { RANGES = 100 };

static double seconds(clockid_t clock)
{
    struct timespec now;
    CHECK(clock_gettime(clock, &now) == 0);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static long sleeps(int who)
{
    struct rusage usage;
    CHECK(getrusage(who, &usage) == 0);
    return usage.ru_nvcsw;
}

/* Of all threads but this one. */
struct usage {
    double wall_seconds, cpu_seconds;
    long sleeps;
};

static struct usage usage_so_far(void)
{
    return (struct usage){
        seconds(CLOCK_MONOTONIC),
        seconds(CLOCK_PROCESS_CPUTIME_ID) - seconds(CLOCK_THREAD_CPUTIME_ID),
        sleeps(RUSAGE_SELF) - sleeps(RUSAGE_THREAD),
    };
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    for (int i = 0; i < RANGES; i++) {
        char name[NAME_BYTES + 1];
        make_name(name, NAME_BYTES, "idle", i);
        nvtxRangePushA(name);
        nvtxRangePop();
    }
    sleep((unsigned)atoi(argv[1]));
    struct usage before = usage_so_far();
    sleep((unsigned)atoi(argv[2]));
    struct usage after = usage_so_far();

    double elapsed = after.wall_seconds - before.wall_seconds;
    CHECK(after.sleeps > before.sleeps);
    print_figure("share of a core", (after.cpu_seconds - before.cpu_seconds) / elapsed);
    print_figure("wake-ups a second", (double)(after.sleeps - before.sleeps) / elapsed);
    expect_in_log("idle", RANGES, RANGES, QUEUE_PATH);
    return EXIT_SUCCESS;
}
