/*
 * Freezes a thread inside each call, and has another thread make every call meanwhile.
 *
 * Threads see each other only through static memory, so a thread that is frozen anywhere looks like
 * one frozen just after its last store there. That memory is write-protected to find the stores. After
 * each storing instruction's first run, the process is copied; in the copy, the thread never moves again.
 */
#include "inputs.h"
#include "stepper.h"

#include <sys/mman.h>
#include <sys/syscall.h>

extern char __data_start[], _end[];

enum { MOST_STORES = 4096, COUNTED_OTHERS = 2, HANG_SECONDS = 30 };

/* Thread-local, because static memory is protected. */
static _Thread_local struct experiment {
    const struct entry *frozen_in;
    struct input input;
    int queue_is_full, tables_are_full;
    greg_t storing, stores[MOST_STORES];
    int store_count;
} experiment;

/* The arguments are each entry point's name, followed by its bound. */
static uint64_t bound_of(const struct entry *entry) {
    char **name = arguments;
    while (strcmp(*name, entry->name) != 0) name += 2;
    return strtoull(name[1], NULL, 10);
}

static void within_bound(const struct entry *entry, struct input *in) { count_instructions(entry, in, bound_of(entry)); }

/* Counting is slow. So it counts the call that is most likely to collide, a poll, and a few others in turn. */
static void *rival(void *frozen) {
    struct experiment *it = frozen;
    attach();
    within_bound(it->frozen_in, &it->input);
    if (it->queue_is_full) collect();
    /* With thousands of open ranges to look at, counting would take minutes. */
    if (!it->tables_are_full) within_bound(&poll_entry, &it->input);
    for (int at = 0; at < ENTRY_COUNT; at++) {
        if ((at + it->store_count) % (ENTRY_COUNT / COUNTED_OTHERS) == 0) within_bound(&entries[at], &it->input);
        else entries[at].call(&it->input);
    }
    shared_now += 2000000000;
    collect();
    _exit(0);
}

static void protect(int access) {
    uintptr_t first = (uintptr_t)__data_start & ~(uintptr_t)4095;
    CHECK_EQ(mprotect((void *)first, (uintptr_t)_end - first, access), 0);
}

static void before_store(int signal, siginfo_t *about, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    CHECK(signal == SIGSEGV && about->si_code == SEGV_ACCERR);
    protect(PROT_READ | PROT_WRITE);
    experiment.storing = registers[REG_RIP];
    registers[REG_EFL] |= TRAP_FLAG;
}

static void freeze_if_new(void) {
    for (int i = 0; i < experiment.store_count; i++)
        if (experiment.stores[i] == experiment.storing) return;
    CHECK(experiment.store_count < MOST_STORES);
    experiment.stores[experiment.store_count++] = experiment.storing;
    pid_t copy = (pid_t)syscall(SYS_fork);
    if (copy == 0) {
        alarm(HANG_SECONDS);
        join(start_thread(rival, &experiment));
    }
    int status;
    CHECK_EQ(waitpid(copy, &status, 0), copy);
    if (status != 0) {
        fprintf(stderr, "a call was held up by a thread frozen in %s (status %#x)\n", experiment.frozen_in->name, status);
        _exit(1);
    }
}

static void after_store(int signal, siginfo_t *about, void *context) {
    (void)signal, (void)about;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    freeze_if_new();
    protect(PROT_READ);
}

static void freeze_inside(const struct entry *entry) {
    experiment.frozen_in = entry;
    protect(PROT_READ);
    entry->call(&experiment.input);
    protect(PROT_READ | PROT_WRITE);
}

/* Each call has a new name of a family, so that it goes through every table. */
static void freeze_inside_all(int round) {
    struct input *in = &experiment.input;
    for (int at = 0; at < ENTRY_COUNT; at++) {
        char name[16];
        sprintf(name, "%s %d", lettered(round), at);
        set_text(in, name);
        if (round % 2) in->event = registered(nvtxDomainRegisterStringA(NULL, name));
        in->number = (uint32_t)(100 * round + at);
        freeze_inside(&entries[at]);
        /* Again, with the name cached and a tally begun. */
        freeze_inside(&entries[at]);
    }
}

static void freeze_inside_collector(void) {
    shared_now += 2000000000;
    do freeze_inside(&poll_entry);
    while ((int)experiment.input.number == RANGEKEEPER_MORE);
    freeze_inside(&drain_entry);
}

SCENARIO(everywhere) {
    begin(getenv("CLOCK"));
    typical_input(&experiment.input);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = before_store, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = after_store, .sa_flags = SA_SIGINFO | SA_NODEFER}, NULL);
    freeze_inside_all(0);
    freeze_inside_collector();

    fill_queue();
    experiment.queue_is_full = 1;
    freeze_inside_all(1);
    /* It leaves the queue's last samples and the tallies to the poll that is frozen. */
    rangekeeper_poll();
    freeze_inside_collector();

    fill_stack(NULL);
    fill_starts();
    experiment.tables_are_full = 1;
    freeze_inside_all(2);
    print_number("stores", (uint64_t)experiment.store_count);
}
