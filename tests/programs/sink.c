/* Work for the file sink, and labels. */
#include "log_file.h"

#include <fcntl.h>

SCENARIO(little) { ranges("work", 10); }

/* Checks no level, since a library that cannot start leaves NVTX switched off. */
SCENARIO(runs_either_way) {
    nvtxRangePushA("work");
    nvtxRangePop();
}

/* The names and statistics of a thousand rows are more than a pipe holds. */
static void many_rows(void) {
    for (int i = 0; i < 1000; i++) {
        char name[128];
        snprintf(name, sizeof name, "%-100s.", lettered(i));
        range(name, 0);
    }
}

SCENARIO(much) { many_rows(); }

/* Spans a window's end, so that the sink is used more than once. */
SCENARIO(much_for_a_while) {
    many_rows();
    sleep_ms(1300);
    many_rows();
}

/* The reader is this process's own standard input, there at load and closed in main. */
SCENARIO(start_with_a_brief_reader) {
    CHECK_EQ(mkfifo("fifo", 0600), 0);
    CHECK_EQ(dup2(open("fifo", O_RDONLY | O_NONBLOCK | O_CLOEXEC), 0), 0);
    setenv("RANGEKEEPER_OUT", "fifo", 1);
    CHECK(execl("/proc/self/exe", "sink", "reader_goes_away", NULL) == 0);
}

SCENARIO(reader_goes_away) {
    close(0);
    much_for_a_while();
}

SCENARIO(changes_folder) {
    ranges("work", 10);
    CHECK_EQ(mkdir("elsewhere", 0700), 0);
    CHECK_EQ(chdir("elsewhere"), 0);
    pid_t child = fork();
    ranges("work", 10);
    if (child == 0) exit(0);
    wait_for_success(child);
}

SCENARIO(deletes_its_log) {
    ranges("work", 10);
    wait_for_frame();
    CHECK_EQ(unlink(getenv("RANGEKEEPER_OUT")), 0);
    ranges("work", 20);
}

SCENARIO(forks_without_rights) {
    CHECK_EQ(chmod(getenv("RANGEKEEPER_OUT"), 0400), 0);
    CHECK(getuid() != 0 || setuid(65534) == 0);
    pid_t child = fork();
    if (child == 0) ranges("child", 10), exit(0);
    wait_for_success(child);
}

SCENARIO(labels) {
    CHECK_EQ(rangekeeper_set_label("vehicle", "first"), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_label("route", "a=b, c"), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_label("vehicle", "second"), RANGEKEEPER_OK);
}

SCENARIO(bad_labels) {
    char value[255] = {0};
    memset(value, 'v', 254);
    CHECK_EQ(rangekeeper_set_label("k", value), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_set_label("k", value + 1), RANGEKEEPER_OK);
    char far_too_long[400] = {0};
    memset(far_too_long, 'v', 399);
    CHECK_EQ(rangekeeper_set_label("k", far_too_long), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_set_label(far_too_long, "v"), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_set_label("", "value"), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_set_label("a=b", "value"), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_set_label(NULL, "value"), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_set_label("key", NULL), RANGEKEEPER_ERROR_ARGUMENT);
}

SCENARIO(too_many_labels) {
    for (int i = 0; i < 32; i++) CHECK_EQ(rangekeeper_set_label(lettered(i), "v"), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_label("one more", "v"), RANGEKEEPER_ERROR_FULL);
}
