/*
 * A supervised control loop with the strict library, which has no thread or file of its own: the
 * application polls it, and takes its frames through a callback. AOU-n is an assumption of use in
 * the safety manual, cert/manual.md.
 *
 *     cc -DNVTX_NO_IMPL -I<NVTX headers> -Itarget/dist/include strict.c -pthread \
 *        -Wl,-z,now -Ltarget/dist/lib -lrangekeeper_strict -o strict
 *     ./strict brake.rkf
 *     ./strict brake.rkf hang      # provokes the alarms, and the watchdog (AOU-10)
 *     rangekeeper report brake.rkf
 *
 * `cargo xtask headers` prints a folder of NVTX headers.
 */
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <rangekeeper.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define US UINT64_C(1000)
#define MS (1000 * US)
#define SECOND (1000 * MS)

#define CYCLES 150
#define PERIOD (10 * MS)
#define POLL_PERIOD (10 * MS)
/* The fault detection time: one poll period and two rounds must fit into it (AOU-4). */
#define POLL_GAP (50 * MS)
#define WATCHDOG_TIMEOUT (200 * MS)

static uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static void sleep_until(uint64_t ns) {
    struct timespec time = {(time_t)(ns / SECOND), (long)(ns % SECOND)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR) {
    }
}

static void require(int result, const char *what) {
    if (result != 0) {
        fprintf(stderr, "cannot %s: error %d\n", what, result);
        exit(1);
    }
}

/* ---- Stand-ins, which only print. On a vehicle they act, and in bounded time (AOU-5). ---- */

/* A real watchdog is outside the process, so that it also fires when the polls stop (AOU-8). */
static struct {
    uint64_t fed_ns;
    unsigned feeds;
    bool has_fired;
} watchdog;

static void feed_watchdog(void) {
    watchdog.fed_ns = now_ns();
    watchdog.feeds++;
}

static void check_watchdog(void) {
    bool is_starved = now_ns() - watchdog.fed_ns > WATCHDOG_TIMEOUT;
    if (is_starved && !watchdog.has_fired) {
        printf("the watchdog would reset the unit: %s\n", rangekeeper_status_text(rangekeeper_status()));
    }
    watchdog.has_fired = is_starved;
}

static void on_alarm(void *context, const rangekeeper_alarm *alarm) {
    (void)context;
    printf("alarm %u: %s\n", (unsigned)alarm->kind, alarm->name);
}

static void on_recovery(void *context, const rangekeeper_budget_state *budget) {
    (void)context;
    printf("recovered: %s\n", budget->name);
}

/* The only place that feeds the watchdog, and only on the positive answer (AOU-8). */
static void on_poll(void *context, uint32_t status) {
    (void)context;
    if (status == RANGEKEEPER_SUPERVISING) feed_watchdog();
}

/* A frame that is refused is offered again. */
static int write_frame(void *file, const uint8_t *frame, size_t size) {
    return fwrite(frame, size, 1, file) == 1 ? 0 : -1;
}

/* ---- The real-time thread ---- */

static bool is_to_hang;
static atomic_bool is_done;

static void stage(const char *name, uint64_t work_ns) {
    nvtxRangePushA(name);
    sleep_until(now_ns() + work_ns);
    nvtxRangePop();
}

static void control_cycle(bool hangs) {
    nvtxRangePushA("cycle");
    stage("sense", hangs ? 500 * MS : 300 * US);
    stage("act", 100 * US);
    nvtxRangePop();
}

/* Both stacks are there by now (AOU-3). A product must not start without this; the example goes on. */
static void lock_memory(void) {
    if (mlockall(MCL_CURRENT | MCL_FUTURE) != 0) {
        printf("memory is not locked (%s), so page faults may cost deadlines: raise `ulimit -l`\n",
               strerror(errno));
    }
}

static void *control(void *unused) {
    lock_memory();
    require(rangekeeper_attach_thread(), "attach the thread"); /* AOU-2 */
    /* A name's first use costs most, so one cycle runs before the deadlines begin. */
    control_cycle(false);
    uint64_t start = now_ns();
    for (int cycle = 1; cycle < CYCLES; cycle++) {
        sleep_until(start += PERIOD);
        control_cycle(is_to_hang && cycle == 50);
    }
    atomic_store(&is_done, true);
    return unused;
}

/* ---- The main thread, which polls. So a hang of the loop is reported while it lasts. ---- */

static void set_up_supervision(void) {
    rangekeeper_timeouts timeouts = {
        .size = sizeof timeouts,
        .startup_ns = SECOND,
        .poll_gap_ns = POLL_GAP,
        /* Longer than the watchdog waits, so that it fires for a loss that may have hidden a breach. */
        .hold_ns = 2 * WATCHDOG_TIMEOUT,
    };
    rangekeeper_budget budgets[] = {
        {.size = sizeof budgets[0], .name = "cycle", .max_ns = 8 * MS, .period_ns = PERIOD, .tolerance_ns = 10 * MS},
        {.size = sizeof budgets[0], .name = "act", .max_ns = 2 * MS, .tolerated_misses = 2, .of_last = 10},
    };
    rangekeeper_handlers handlers = {.size = sizeof handlers, .on_alarm = on_alarm, .on_poll = on_poll};

    require(rangekeeper_set_timeouts(&timeouts), "set the timeouts");
    for (size_t i = 0; i < sizeof budgets / sizeof budgets[0]; i++) {
        require(rangekeeper_set_budget(&budgets[i]), "set a budget");
    }
    require(rangekeeper_set_handlers(&handlers), "set the handlers");
    require(rangekeeper_set_recovery_handler(on_recovery, NULL), "set the recovery handler");
}

/* Until no work is left (AOU-4). */
static void poll_and_drain(void) {
    int result;
    do {
        result = rangekeeper_poll();
        /* MORE is a frame that the sink refused, which waits for the next turn. */
        int drained = rangekeeper_drain(SIZE_MAX);
        if (drained != RANGEKEEPER_MORE) require(drained, "drain");
    } while (result == RANGEKEEPER_MORE);
    require(result, "poll");
}

int main(int argc, char **argv) {
    is_to_hang = argc == 3 && strcmp(argv[2], "hang") == 0;
    if (argc != 2 && !is_to_hang) {
        fprintf(stderr, "usage: strict LOG [hang]\n");
        return 2;
    }
    FILE *log = fopen(argv[1], "ab");
    if (!log) {
        perror(argv[1]);
        return 1;
    }

    set_up_supervision();
    rangekeeper_config config = {.size = sizeof config, .sink = write_frame, .context = log};
    require(rangekeeper_init(&config), "begin the run");
    require(rangekeeper_set_label("unit", "brake controller"), "set a label");

    pthread_t loop;
    require(pthread_create(&loop, NULL, control, NULL), "start the loop");
    watchdog.fed_ns = now_ns();
    while (!atomic_load(&is_done)) {
        check_watchdog();
        poll_and_drain();
        sleep_until(now_ns() + POLL_PERIOD);
    }

    require(pthread_join(loop, NULL), "join the loop");
    if (rangekeeper_finish() != RANGEKEEPER_OK || fclose(log) != 0) {
        perror(argv[1]);
        return 1;
    }
    printf("feeds %u\n", watchdog.feeds);
    return 0;
}
