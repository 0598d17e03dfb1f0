/* Threads that come and go, and calls that interrupt each other. */
#include "scenario.h"

#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>

static pthread_barrier_t together;

static void *leave_two_open(void *unused) {
    CHECK_EQ(nvtxRangePushA("abandoned"), 0);
    range("finished", 40);
    nvtxRangePushA("abandoned");
    return unused;
}

SCENARIO(abandoned) {
    use_virtual_clock();
    for (int i = 0; i < 3; i++) run_threads(1, leave_two_open);
}

static void *brief_task(void *index) {
    for (int i = 0; i < 5; i++) range("task", 10 + (uintptr_t)index);
    return NULL;
}

SCENARIO(short_lived) {
    use_virtual_clock();
    for (int batch = 0; batch < 200; batch++) run_threads(10, brief_task);
}

static void *crowd_member(void *unused) {
    CHECK(nvtxRangePushA("crowd") >= 0);
    pthread_barrier_wait(&together);
    nvtxRangePop();
    pthread_barrier_wait(&together);
    return unused;
}

SCENARIO(more_threads_than_lanes) {
    pthread_barrier_init(&together, NULL, MOST_LANES + 12);
    run_threads(MOST_LANES + 12, crowd_member);
    range("afterwards", 0);
}

static void *attach_in_crowd(void *unused) {
    int result = rangekeeper_attach_thread();
    CHECK(result == RANGEKEEPER_OK || result == RANGEKEEPER_ERROR_FULL);
    CHECK_EQ(rangekeeper_attach_thread(), result);
    print_number("attached", result == RANGEKEEPER_OK);
    pthread_barrier_wait(&together);
    return unused;
}

SCENARIO(attach_too_many) {
    pthread_barrier_init(&together, NULL, MOST_LANES + 12);
    run_threads(MOST_LANES + 12, attach_in_crowd);
}

static void *use_new_names(void *unused) {
    pthread_barrier_wait(&together);
    for (int i = 0; i < 200; i++) {
        nvtxDomainHandle_t domain = nvtxDomainCreateA(lettered(i % 20));
        range_of(domain, registered(nvtxDomainRegisterStringA(domain, lettered(i))), 0);
    }
    return unused;
}

SCENARIO(racing_names) {
    pthread_barrier_init(&together, NULL, 8);
    run_threads(8, use_new_names);
}

static void *named_worker(void *unused) {
    uint32_t id = (uint32_t)syscall(SYS_gettid);
    print_number("worker", id);
    nvtxNameOsThreadW(id, L"wörker");
    pthread_setname_np(pthread_self(), "system name");
    range("work", 900);
    return unused;
}

SCENARIO(thread_names) {
    use_virtual_clock();
    nvtxNameOsThreadA((uint32_t)getpid(), "main loop");
    range("work", 100);
    range("only main", 100);
    run_threads(1, named_worker);
}

static void *late_worker(void *id) {
    *(uint32_t *)id = (uint32_t)syscall(SYS_gettid);
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    range("work", 0);
    return NULL;
}

SCENARIO(named_by_another_thread) {
    uint32_t id;
    pthread_barrier_init(&together, NULL, 2);
    pthread_t worker = start_thread(late_worker, &id);
    pthread_barrier_wait(&together);
    nvtxNameOsThreadA(id, "pool");
    pthread_barrier_wait(&together);
    join(worker);
}

static void *name_yourself(void *index) {
    const char *const ranges[] = {"before", "after", "both", "unnamed"};
    intptr_t which = (intptr_t)index;
    if (which == 2) nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), "from nvtx");
    if (which == 0 || which == 2) pthread_setname_np(pthread_self(), "early");
    range(ranges[which], 0);
    if (which == 1) pthread_setname_np(pthread_self(), "late");
    return NULL;
}

static void *stay(void *unused) {
    range("by its creator", 0);
    pthread_barrier_wait(&together);
    pause();
    return unused;
}

SCENARIO(system_names) {
    run_threads(4, name_yourself);
    pthread_barrier_init(&together, NULL, 2);
    pthread_t thread = start_thread(stay, NULL);
    pthread_barrier_wait(&together);
    pthread_setname_np(thread, "given");
}

static void range_in_destructor(void *unused) {
    (void)unused;
    range("destructor", 0);
}

static void *set_key(void *key) {
    range("body", 0);
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

/* The key is younger than the library's, so its destructor runs after the lane is given back. */
SCENARIO(thread_local_destructor) {
    range("body", 0);
    pthread_key_t key;
    CHECK_EQ(pthread_key_create(&key, range_in_destructor), 0);
    for (int i = 0; i < 200; i++) join(start_thread(set_key, &key));
}

static volatile sig_atomic_t interruptions;

static void record_in_handler(int number) {
    (void)number;
    nvtxRangePushA("handler");
    nvtxRangePop();
    interruptions++;
}

static _Thread_local volatile sig_atomic_t interrupt_next_read;

static uint64_t interrupting_clock(void) {
    if (interrupt_next_read) {
        interrupt_next_read = 0;
        raise(SIGALRM);
    }
    return virtual_now;
}

/* The clock is read inside each call, so that is where the signal arrives. */
SCENARIO(signal_inside_every_call) {
    CHECK_EQ(try_clock(interrupting_clock, 1000000000), RANGEKEEPER_OK);
    signal(SIGALRM, record_in_handler);
    for (int i = 0; i < 100; i++) {
        interrupt_next_read = 1;
        CHECK_EQ(nvtxRangePushA("interrupted"), 0);
        virtual_now += 30;
        interrupt_next_read = 1;
        CHECK_EQ(nvtxRangePop(), 0);
    }
    CHECK_EQ(interruptions, 200);
}

SCENARIO(signal_storm) {
    use_virtual_clock();
    range("interrupted", 30);
    signal(SIGALRM, record_in_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    uint64_t count = 1;
    for (; interruptions < 1000; count++) range("interrupted", 30);
    signal(SIGALRM, SIG_IGN);
    print_number("ranges", count);
    print_number("signals", (uint64_t)interruptions);
}
