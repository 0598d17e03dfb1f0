/* The first NVTX call of a process or of a child, in the places where least may be done. */
#include "scenario.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <sys/resource.h>

static void record(void) { nvtxRangePushA("anywhere"), nvtxRangePop(); }

/* ---- Before the C library has its environment, and before the library's constructor ---- */

static const char *place = "";

static void *record_on_thread(void *unused) {
    record();
    return unused;
}

static void on_signal(int signal) { (void)signal, record(); }

/* It never returns, and no constructor runs. */
static void hang_early(void) {
    for (record();;) pause();
}

static void earliest(int count, char **words) {
    place = count > 1 ? words[1] : "";
    if (strcmp(place, "in_the_earliest_initialiser") == 0) record();
    if (strcmp(place, "hangs_early") == 0) hang_early();
    if (strcmp(place, "in_an_allocator") == 0) free(strdup(place));
    if (strcmp(place, "in_a_signal_handler") == 0) signal(SIGUSR1, on_signal), raise(SIGUSR1);
}
__attribute__((used, section(".preinit_array"))) static void (*const first)(int, char **) = earliest;

/* ---- An allocator that holds its lock ---- */

static pthread_mutex_t heap = PTHREAD_MUTEX_INITIALIZER;

#ifndef USUAL_ALLOCATOR
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);

static void enter_heap(void) {
    pthread_mutex_lock(&heap);
    if (strcmp(place, "in_an_allocator") == 0) record();
}

void *malloc(size_t size) {
    enter_heap();
    void *block = __libc_malloc(size);
    pthread_mutex_unlock(&heap);
    return block;
}

void *calloc(size_t count, size_t size) {
    enter_heap();
    void *block = __libc_calloc(count, size);
    pthread_mutex_unlock(&heap);
    return block;
}
#endif

/* So in a child, and then in its child. */
static void in_children(void (*first_call)(void)) {
    for (int generation = 0; generation < 2; generation++) {
        pid_t child = fork();
        if (child) return wait_for_success(child);
        first_call();
        /* The emulator leaves a lock of its own held if a fork meets the end of a thread, here our starting one. */
        if (EMULATOR_THREADS) sleep_ms(300);
    }
}

static void allocate(void) { join(start_thread(record_on_thread, NULL)); }

static void raise_with_the_heap_locked(void) {
    pthread_mutex_lock(&heap);
    raise(SIGUSR1);
    pthread_mutex_unlock(&heap);
}

static void do_nothing(void) {}

SCENARIO(in_the_earliest_initialiser) {}

SCENARIO(in_an_allocator) { in_children(allocate); }

SCENARIO(in_a_signal_handler) { in_children(raise_with_the_heap_locked); }

SCENARIO(in_fork_handlers) {
    CHECK_EQ(pthread_atfork(record, record, record), 0);
    in_children(do_nothing);
}

/* The plugin's constructor makes the call, and waits for a thread that makes one too. */
void in_the_constructor(void) { record(), allocate(); }

static void load(void) { CHECK(dlopen(arguments[0], RTLD_NOW)); }

SCENARIO(under_the_loaders_lock) {
    pid_t child = fork();
    if (child) wait_for_success(child);
    load();
}

static pthread_barrier_t listing;

static int stay_in_the_list(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)module, (void)size, (void)unused;
    pthread_barrier_wait(&listing), pthread_barrier_wait(&listing);
    return 1;
}

static void *list_modules(void *unused) { return dl_iterate_phdr(stay_in_the_list, NULL), unused; }

/* In the child, that lock stays held for ever. */
SCENARIO(forked_beside_the_loaders_lock) {
    pthread_barrier_init(&listing, NULL, 2);
    pthread_t thread = start_thread(list_modules, NULL);
    pthread_barrier_wait(&listing);
    pid_t child = fork();
    if (!child) record(), exit(0);
    wait_for_success(child), pthread_barrier_wait(&listing), join(thread);
}

/* ---- Complaints ---- */

SCENARIO(with_standard_error_full) {
    CHECK_EQ(ftruncate(STDERR_FILENO, 1 << 20), 0);
    CHECK_EQ(lseek(STDERR_FILENO, 0, SEEK_END), 1 << 20);
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}), 0);
    /* The child cannot open its log, and says so. */
    CHECK(remove(getenv("RANGEKEEPER_OUT")) == 0 && symlink("nowhere/log", getenv("RANGEKEEPER_OUT")) == 0);
    pid_t child = fork();
    if (child) wait_for_success(child);
    else record();
}

#ifdef DEADLINE
/* A simulation of what the kernel answers a thread under SCHED_DEADLINE, which needs privileges. */
int __wrap_sched_getscheduler(pid_t process) { return (void)process, 6; }
int __wrap_pthread_create(void) { return EAGAIN; }
#endif
