/*
 * The collector on a thread of its own, as in a real program: the queue's cache lines then travel
 * between processors, and both sides pay for that.
 */
#ifndef COLLECTOR_THREAD_H
#define COLLECTOR_THREAD_H

#include <stdint.h>

void start_collector(void);
void stop_collector(void);

/* Has the thread empty every queue, and waits for it. Returns the ticks of its polls. */
uint32_t collect_now(void);

/* Has the thread collect every 10 ms, until the next collect_now. */
void collect_periodically(void);

#endif
