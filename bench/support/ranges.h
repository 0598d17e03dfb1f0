/* Rangekeeper's pairs, through NVIDIA's header. Each has its own names, so the log can vouch for each. */
#ifndef RANGES_H
#define RANGES_H

#include "harness.h"

/* A name of 24 bytes. Those for the tally want a full queue, and the others space in it. */
extern const struct pair registered_queue, plain_queue, registered_tally, plain_tally;
/* The same, on whichever path it finds open. */
extern const struct pair registered_any, plain_any;
extern const struct pair registered_rotation, plain_rotation, plain_long, start_end;
/* One buffer for eight names in turn; 40 bytes with a new id each time; and 24 wide characters. */
extern const struct pair plain_reused, plain_with_id, wide;

void make_names(void);

/* Fills this thread's queue, which stays full until the collector runs. */
void fill_queue(void);

/* Has the log checked for all these pairs. Each of `threads` ran as many as the caller. */
void expect_pairs(int threads);

#endif
