/* Forks, and the ways in which a process ends. */
#include "log_file.h"
#include "tasks.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>

SCENARIO(forked_child) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("inherited");
    nvtxStringHandle_t text = nvtxDomainRegisterStringA(domain, "handle");
    ranges("before", 100);
    pid_t child = fork();
    if (child == 0) {
        ranges("child", 20);
        range_of(domain, registered(text), 0);
        exit(0);
    }
    wait_for_success(child);
    print_number("child", (uint64_t)child);
    ranges("after", 3);
}

SCENARIO(child_without_calls) {
    ranges("before", 100);
    pid_t child = fork();
    if (child == 0) {
        CHECK_EQ(count_threads(), 1);
        if (strcmp(arguments[0], "exec") == 0) CHECK(execlp("true", "true", NULL) == 0);
        exit(0);
    }
    wait_for_success(child);
}

static atomic_int stop;
static atomic_ullong busy_ranges;

static void *record_until_stopped(void *unused) {
    for (; !stop; busy_ranges++) range("busy", 0);
    return unused;
}

static pthread_t start_busy_thread(void) {
    pthread_t thread = start_thread(record_until_stopped, NULL);
    while (busy_ranges < 1000) sleep_ms(1);
    return thread;
}

SCENARIO(fork_while_recording) {
    pthread_t busy = start_busy_thread();
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) {
            ranges("child", 5);
            exit(0);
        }
        wait_for_success(child);
    }
    stop = 1;
    join(busy);
    print_number("busy", busy_ranges);
}

static void *outlive_main(void *main_thread) {
    join((pthread_t)main_thread);
    sleep_ms(50);
    ranges("survivor", 7);
    printf("flushed by exit 1\n");
    return NULL;
}

SCENARIO(main_leaves_first) {
    ranges("main", 2);
    start_thread(outlive_main, (void *)pthread_self());
    pthread_exit(NULL);
}

SCENARIO(main_leaves_without_calls) { pthread_exit(NULL); }

SCENARIO(exit_while_recording) {
    start_busy_thread();
    ranges("main", 2);
    exit(0);
}

SCENARIO(exit_status) {
    ranges("main", 2);
    exit(42);
}

SCENARIO(terminated) {
    ranges("main", 2);
    kill(getpid(), SIGTERM);
    for (;;) pause();
}

SCENARIO(idle_for_ever) {
    ranges("main", 2);
    for (;;) pause();
}

/* The daemon's files take over every low descriptor, the log's former one among them. */
SCENARIO(closes_descriptors) {
    ranges("before", 10);
    /* Just after a window's frames, none is being written, which is the one admitted race. */
    wait_for_frame();
    sleep_ms(100);
    for (int fd = 3; fd < 4096; fd++) close(fd);
    for (int fd = 3; fd < 256; fd++) CHECK(open("own", O_WRONLY | O_CREAT | O_APPEND, 0600) >= 0);
    ranges("after", 20);
    wait_for_frame();
    for (int fd = 3; fd < 256; fd++) CHECK_EQ(write(fd, "x", 1), 1);
}
