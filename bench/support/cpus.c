#define _GNU_SOURCE
#include "cpus.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include "output.h"

enum { MOST_NEIGHBOURS = 64, NEIGHBOUR_WORDS = 1 << 20 };

static cpu_set_t others;
static pthread_t neighbours[MOST_NEIGHBOURS];
static int neighbour_count;
static atomic_bool are_busy;

bool take_own_cpu(void)
{
    cpu_set_t own;
    CHECK(sched_getaffinity(0, sizeof others, &others) == 0);
    if (CPU_COUNT(&others) < 2)
        return false;
    int first = 0;
    while (!CPU_ISSET(first, &others))
        first++;
    CPU_CLR(first, &others);
    CPU_ZERO(&own);
    CPU_SET(first, &own);

    DIR *threads = opendir("/proc/self/task");
    CHECK(threads);
    for (struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = atoi(entry->d_name);
        if (thread > 0)
            CHECK(sched_setaffinity(thread, sizeof others, &others) == 0 || errno == ESRCH);
    }
    closedir(threads);
    CHECK(sched_setaffinity(0, sizeof own, &own) == 0);
    return true;
}

static void *be_busy(void *unused)
{
    volatile uint64_t *words = calloc(NEIGHBOUR_WORDS, sizeof *words);
    CHECK(words && sched_setaffinity(0, sizeof others, &others) == 0);
    for (uint64_t turn = 0; are_busy; turn++)
        words[turn % NEIGHBOUR_WORDS] += turn * turn ^ turn >> 7;
    free((void *)words);
    return unused;
}

void start_neighbours(void)
{
    are_busy = true;
    for (; neighbour_count < CPU_COUNT(&others) && neighbour_count < MOST_NEIGHBOURS; neighbour_count++)
        CHECK(pthread_create(&neighbours[neighbour_count], NULL, be_busy, NULL) == 0);
}

void stop_neighbours(void)
{
    are_busy = false;
    while (neighbour_count > 0)
        CHECK(pthread_join(neighbours[--neighbour_count], NULL) == 0);
}
