/* Watches the self-starting library's log from inside the program. */
#ifndef LOG_FILE_H
#define LOG_FILE_H

#include "scenario.h"

#include <sys/stat.h>

static inline off_t file_size(const char *path) {
    struct stat file;
    CHECK_EQ(stat(path, &file), 0);
    return file.st_size;
}

/* Returns once the writer has added a frame. */
static inline void wait_for_frame(void) {
    const char *log = getenv("RANGEKEEPER_OUT");
    for (off_t before = file_size(log); file_size(log) == before;) sleep_ms(5);
}

#endif
