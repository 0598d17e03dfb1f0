/* An attached thread makes calls of every kind, under a filter that kills the process on any system call. */
#include "random.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <sys/prctl.h>

static atomic_long rounds_done;

static void *record(void *rounds) {
    static struct input input;
    attach();
    struct sock_filter kill = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    CHECK_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    CHECK_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &kill}), 0);
    for (long round = 1; round <= (long)rounds; round++) {
        random_input(&input, 100);
        for (int at = 0; at < ENTRY_COUNT; at++) entries[at].call(&input);
        rounds_done = round;
    }
    /* Even to exit would be a system call. */
    for (;;) {
    }
    return NULL;
}

SCENARIO(every_kind) {
    long rounds = atol(arguments[0]);
    begin("cycle-counter");
    start_thread(record, (void *)rounds);
    while (rounds_done < rounds) {
        sleep_ms(10);
#ifndef SELF_STARTING
        collect();
#endif
    }
    print_number("calls", (uint64_t)rounds_done * ENTRY_COUNT);
}
