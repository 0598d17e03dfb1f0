/*
 * A run of the strict library. Its recording path is that of the other library, and it lets a
 * benchmark decide when the collector runs.
 */
#ifndef STRICT_RUN_H
#define STRICT_RUN_H

#include <stdbool.h>
#include <stdint.h>

/* Frames go to the file that RANGEKEEPER_OUT names, as they would with the other library. */
void begin_run(void);
void finish_run(void);

/* Whether frames are written, as they are at first, or thrown away. */
void keep_frames(bool keep);
uint64_t bytes_written(void);

/* Empties every queue, and drains the frames. Returns the ticks of the polls alone. */
uint32_t collect(void);

#endif
