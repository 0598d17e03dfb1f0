/* Keeps the timed thread on a processor of its own, where the process may use more than one. */
#ifndef CPUS_H
#define CPUS_H

#include <stdbool.h>

/*
 * Gives the calling thread the first processor, and the threads that already run the others.
 * Returns false, and changes nothing, if there is only one.
 */
bool take_own_cpu(void);

/* Keeps the other processors busy, with arithmetic and with memory, until `stop_neighbours`. It follows `take_own_cpu`. */
void start_neighbours(void);
void stop_neighbours(void);

#endif
