/*
 * The program behind `rangekeeper-board self-test`. Its argument is a case, `cases` to list them, or
 * `device` to name the machine. A case prints what the report of its log must say.
 */
#include <inttypes.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <rangekeeper.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

enum { THREADS = 4, CYCLES = 500, BURST = 500000, HANDOVERS = 200 };

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void expect_between(const char *list, const char *row, const char *field, uint64_t reference,
                           uint64_t low, uint64_t high)
{
    printf("expect\t%s\t%s\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", list, row, field, reference, low, high);
}

static void expect(const char *list, const char *row, const char *field, uint64_t value)
{
    expect_between(list, row, field, value, value, value);
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void sleep_ms(long milliseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

static void on_threads(int count, void *(*body)(void *), void *argument)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, body, argument) == 0, "start a thread");
    for (int i = 0; i < count; i++)
        require(pthread_join(threads[i], NULL) == 0, "join a thread");
}

static void *cycles(void *unused)
{
    for (int i = 0; i < CYCLES; i++) {
        nvtxRangePushA("outer");
        nvtxRangePushW(L"inner");
        nvtxMarkA("tick");
        nvtxRangePop();
        nvtxRangePop();
    }
    return unused;
}

static void nesting_case(void)
{
    on_threads(THREADS, cycles, NULL);
    expect("ranges", "outer", "count", THREADS * CYCLES);
    expect("ranges", "inner", "count", THREADS * CYCLES);
    expect("marks", "tick", "count", THREADS * CYCLES);
    /* Threads that follow each other on one lane can fill its queue. */
    expect_between("health", "", "samples_tallied", 0, 0, 3 * THREADS * CYCLES);
}

static void *burst(void *unused)
{
    for (int i = 0; i < BURST; i++) {
        nvtxRangePushA("burst");
        nvtxRangePop();
    }
    return unused;
}

/* The queues overflow, so tallies change hands between processors while they are being filled. */
static void overload_case(void)
{
    on_threads(THREADS, burst, NULL);
    expect("ranges", "burst", "count", THREADS * BURST);
    expect_between("health", "", "samples_tallied", 0, 0, THREADS * BURST);
}

static void *end_range(void *id)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)id);
    return NULL;
}

/* There are more threads than lanes, so lanes are reused. */
static void handover_case(void)
{
    for (int i = 0; i < HANDOVERS; i++) {
        nvtxRangeId_t id = nvtxRangeStartA("handed over");
        on_threads(1, end_range, &id);
        sleep_ms(1);
    }
    expect("ranges", "handed over", "count", HANDOVERS);
}

/* The kernel's clock is read inside and outside the range, so a delay only widens the bounds. */
static void clock_case(void)
{
    nvtxMarkA("attach");
    uint64_t before = now_ns();
    nvtxRangePushA("sleep");
    uint64_t began = now_ns();
    sleep_ms(300);
    uint64_t inside = now_ns() - began;
    nvtxRangePop();
    uint64_t outside = now_ns() - before;
    expect_between("ranges", "sleep", "total_ns", inside, inside - inside / 200, outside + outside / 200);
}

static void budget_case(void)
{
    rangekeeper_budget budget = {.size = sizeof budget, .name = "late", .max_ns = 1000000};
    require(rangekeeper_set_budget(&budget) == RANGEKEEPER_OK, "set a budget");
    for (int i = 0; i < 3; i++) {
        nvtxRangePushA("late");
        sleep_ms(3);
        nvtxRangePop();
    }
    expect("ranges", "late", "misses", 3);
    /* A window keeps only its worst incident. */
    expect_between("health", "", "incidents_not_kept", 0, 0, 6);
}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    {"nesting", nesting_case}, {"overload", overload_case}, {"handover", handover_case},
    {"clock", clock_case},     {"budget", budget_case},
};

int main(int count, char **arguments)
{
    const char *wanted = count == 2 ? arguments[1] : "";
    int is_listing = strcmp(wanted, "cases") == 0;
    if (strcmp(wanted, "device") == 0) {
        struct utsname system;
        require(uname(&system) == 0, "name the system");
        return printf("%s %s on %s\n", system.sysname, system.release, system.machine) < 0;
    }
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (is_listing) {
            puts(cases[i].name);
        } else if (strcmp(wanted, cases[i].name) == 0) {
            cases[i].run();
            return EXIT_SUCCESS;
        }
    }
    require(is_listing, "find that case: name one, or `cases` or `device`");
    return EXIT_SUCCESS;
}
