#include "collector_thread.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#include "output.h"
#include "strict_run.h"

enum order { NONE, ONCE, PERIODIC, STOP };

static pthread_t thread;
static sem_t ordered;
static _Atomic enum order order;
static uint32_t last_ticks;

static void *obey(void *unused)
{
    while (sem_wait(&ordered) == 0 && order != STOP) {
        while (order == PERIODIC) {
            nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
            collect();
        }
        if (order == ONCE) {
            last_ticks = collect();
            order = NONE;
        }
    }
    return unused;
}

static void give(enum order next)
{
    order = next;
    CHECK(sem_post(&ordered) == 0);
}

void start_collector(void)
{
    CHECK(sem_init(&ordered, 0, 0) == 0);
    CHECK(pthread_create(&thread, NULL, obey, NULL) == 0);
}

void stop_collector(void)
{
    give(STOP);
    CHECK(pthread_join(thread, NULL) == 0);
}

uint32_t collect_now(void)
{
    give(ONCE);
    /* Sleeping would let the processor and its caches go cold, and yielding costs a time slice. */
    for (unsigned spins = 1; order != NONE; spins++)
        if (spins % (1u << 22) == 0)
            sched_yield();
    return last_ticks;
}

void collect_periodically(void)
{
    give(PERIODIC);
}
