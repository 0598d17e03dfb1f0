/* Other ways to time a range. Each is given a name of 24 bytes, as Rangekeeper is. */
#ifndef PEERS_H
#define PEERS_H

#include "../support/harness.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PEER_NAME "perception/lidar/cluster"

/* A name fixed at compile time, and one that is copied at each call. */
extern const struct pair tracy_static, tracy_dynamic;
void tracy_connect(void);
/* Waits until every zone that this thread has ended has come out of the socket. */
void tracy_catch_up(void);
void tracy_disconnect(void);

extern const struct pair lttng_pair;
/* Prints how many events the trace should have. */
void lttng_print_events(void);

extern const struct pair mutex_map;
uint64_t mutex_map_samples(void);

#ifdef __cplusplus
}
#endif

#endif
