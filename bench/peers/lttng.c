/* LTTng-UST: an event with the name, and an empty one. The session is made before the program starts. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"

#include "peers.h"

PAIR(lttng_pair, lttng_ust_tracepoint(bench, begin, PEER_NAME); lttng_ust_tracepoint(bench, end));

void lttng_print_events(void)
{
    CHECK(lttng_ust_tracepoint_enabled(bench, begin) && lttng_ust_tracepoint_enabled(bench, end));
    print_figure("lttng events", 2 * (double)lttng_pair.done());
}
