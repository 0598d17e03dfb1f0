/* Lets a program that is written for the library that starts itself run on the strict one: its whole run is
 * collected when it exits. */
#include <fcntl.h>
#include <rangekeeper.h>
#include <unistd.h>

static int append(void *path, const uint8_t *frame, size_t size) {
    int log = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    return write(log, frame, size) != (ssize_t)size || close(log);
}

__attribute__((destructor)) static void collect(void) {
    rangekeeper_config config = {sizeof config, 0, append, "log.rkf"};
    if (rangekeeper_init(&config) != RANGEKEEPER_OK || rangekeeper_finish() != RANGEKEEPER_OK) _exit(97);
}
