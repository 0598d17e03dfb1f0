/*
 * A program that includes this header is a set of scenarios, chosen by its first argument. What
 * only the program can see, such as a call's result, it checks itself; the test checks the log.
 */
#ifndef SCENARIO_H
#define SCENARIO_H

#define _GNU_SOURCE
#include <errno.h>
#include <inttypes.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <rangekeeper.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The harness sets it where an emulator has threads of its own in the process. */
#ifndef EMULATOR_THREADS
#define EMULATOR_THREADS 0
#endif

/* The limits of the library that starts itself. */
enum { MOST_LANES = 1088, MOST_ROWS = 16381 - 256, MOST_CATEGORIES = 8192, MOST_LAYOUTS = 16381 + 256 };

/* ---- Checks and output ---- */

#define CHECK_EQ(actual, expected) check_eq((int64_t)(actual), (int64_t)(expected), #actual, __LINE__)
#define CHECK(condition) check_eq(!!(condition), 1, #condition, __LINE__)

static inline void check_eq(int64_t actual, int64_t expected, const char *text, int line) {
    if (actual != expected) {
        fprintf(stderr, "line %d: %s is %" PRId64 ", not %" PRId64 "\n", line, text, actual, expected);
        _exit(99);
    }
}

static inline void print_number(const char *key, uint64_t number) {
    printf("%s %" PRIu64 "\n", key, number);
}

/* ---- Time ---- */

/* Each thread has its own virtual time, so durations are exact however threads are scheduled. */
static _Thread_local uint64_t virtual_now = 1000000000;

static inline uint64_t read_virtual_clock(void) { return virtual_now; }

static inline int try_clock(uint64_t (*read)(void), uint64_t ticks_per_second) {
    rangekeeper_clock clock = {sizeof clock, RANGEKEEPER_CLOCK_SIMULATION, ticks_per_second, read};
    return rangekeeper_use_clock(&clock);
}

static inline void use_virtual_clock(void) {
    CHECK_EQ(try_clock(read_virtual_clock, 1000000000), RANGEKEEPER_OK);
}

static inline uint64_t clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline void sleep_ms(long ms) {
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0) {
    }
}

/* ---- Events ---- */

static inline nvtxEventAttributes_t named(const char *name) {
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = name};
}

static inline nvtxEventAttributes_t registered(nvtxStringHandle_t name) {
    nvtxEventAttributes_t event = named(NULL);
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = name;
    return event;
}

static inline int push_in(nvtxDomainHandle_t domain, const char *name) {
    nvtxEventAttributes_t event = named(name);
    return nvtxDomainRangePushEx(domain, &event);
}

/* One range, whose push and pop must agree on a level. */
static inline void range_of(nvtxDomainHandle_t domain, nvtxEventAttributes_t event, uint64_t ticks) {
    int level = nvtxDomainRangePushEx(domain, &event);
    CHECK(level >= 0);
    virtual_now += ticks;
    CHECK_EQ(nvtxDomainRangePop(domain), level);
}

static inline void range(const char *name, uint64_t ticks) {
    int level = nvtxRangePushA(name);
    CHECK(level >= 0);
    virtual_now += ticks;
    CHECK_EQ(nvtxRangePop(), level);
}

static inline void ranges(const char *name, int count) {
    for (int i = 0; i < count; i++) range(name, 100);
}

/* A distinct name without digits, which therefore never folds. Valid until the next call. */
static inline const char *lettered(int number) {
    static _Thread_local char name[4]; /* There are 17,576. */
    name[0] = (char)('a' + number / 676);
    name[1] = (char)('a' + number / 26 % 26);
    name[2] = (char)('a' + number % 26);
    return name;
}

/* ---- Threads and children ---- */

static inline pthread_t start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, body, argument), 0);
    return thread;
}

static inline void join(pthread_t thread) { CHECK_EQ(pthread_join(thread, NULL), 0); }

/* Runs `count` threads at once, each with its index, and waits for them. */
static inline void run_threads(int count, void *(*body)(void *)) {
    pthread_t threads[count];
    for (intptr_t i = 0; i < count; i++) threads[i] = start_thread(body, (void *)i);
    for (int i = 0; i < count; i++) join(threads[i]);
}

static inline void wait_for_success(pid_t child) {
    int status = -1;
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}

/* ---- Choosing a scenario ---- */

struct scenario {
    const char *name;
    void (*run)(void);
    struct scenario *next;
};

static struct scenario *scenarios;

/* What follows the scenario's name on the command line. */
static char **arguments;

#define SCENARIO(name)                                             \
    static void name(void);                                        \
    __attribute__((constructor)) static void add_##name(void) {    \
        static struct scenario entry = {#name, name, NULL};        \
        entry.next = scenarios;                                    \
        scenarios = &entry;                                        \
    }                                                              \
    static void name(void)

int main(int argc, char **argv) {
    for (struct scenario *entry = scenarios; argc > 1 && entry; entry = entry->next) {
        if (strcmp(entry->name, argv[1]) == 0) {
            arguments = argv + 2;
            entry->run();
            return 0;
        }
    }
    fprintf(stderr, "no such scenario\n");
    return 2;
}

#endif
