/* Each case runs in a process of its own, with the primary context current. */
#ifndef CASES_H
#define CASES_H

#include "rig.h"

/* Ample for a host to queue a few hundred launches, and far below a display's watchdog. */
#define GATE_NS MILLISECONDS(300)

/* timing.c */
void kernels_case(void);
void streams_case(void);
void copies_case(void);
void cost_case(void);

/* graphs.c */
void capture_case(void);
void graphs_case(void);

/* contexts.c */
void reset_case(void);
void contexts_case(void);
void unseen_case(void);
void exit_case(void);

#endif
