/* The strict library's frames, appended to the file that the tests read. */
#ifndef STRICT_LOG_H
#define STRICT_LOG_H

#include "scenario.h"

#include <fcntl.h>

static inline int append_frame(void *path, const uint8_t *frame, size_t size) {
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    CHECK_EQ(write(log, frame, size), size);
    return close(log);
}

static inline int try_init(rangekeeper_sink sink, uint32_t window_ms) {
    return rangekeeper_init(&(rangekeeper_config){sizeof(rangekeeper_config), window_ms, sink, "log.rkf"});
}

static inline void init(void) { CHECK_EQ(try_init(append_frame, 0), RANGEKEEPER_OK); }

static inline void finish(void) { CHECK_EQ(rangekeeper_finish(), RANGEKEEPER_OK); }

static inline void poll_until_done(void) {
    int result;
    while ((result = rangekeeper_poll()) == RANGEKEEPER_MORE) {
    }
    CHECK_EQ(result, RANGEKEEPER_OK);
}

#endif
