/* A simulation of the item that cert/concept.md assumes, with its times: a control task, a polling task and a watchdog. */
#include "strict_log.h"

enum { CYCLE = 10, MAX = 6, TOLERANCE = 2, POLL_PERIOD = 5, POLL_GAP = 25, WATCHDOG = 17, HOLD = 30, ONSET = 200 };
static const uint64_t MS = 1000000;

static enum fault { NONE, OVERRUN, HANG, STOP, POLLS_STOP, FEED_HELD_UP, POP_TOO_MANY, CLOCK_STEPS, FAULTS } fault;

/* All times are in milliseconds of the world, which the library's clock need not keep. -1 is "not yet". */
static int world, fed_at, feeds_at = -1, alarm_at = -1;

static void on_alarm(void *context, const rangekeeper_alarm *alarm) {
    (void)context, (void)alarm;
    if (alarm_at < 0) alarm_at = world;
}

/* The worst that can happen to the polling task: it stops just before a feed, wakes in time for it, and dies. */
static void on_poll(void *context, uint32_t status) {
    (void)context;
    if (status != RANGEKEEPER_SUPERVISING) return;
    if (fault == FEED_HELD_UP && world >= ONSET) feeds_at = fed_at + WATCHDOG;
    else fed_at = world;
}

static int is_polling(void) { return feeds_at < 0 && !(fault == POLLS_STOP && world >= ONSET); }

/* The cycle that begins at ONSET has the fault. */
static void control(void) {
    int in_cycle = world % CYCLE, is_faulty = world >= ONSET && world < ONSET + CYCLE;
    int hangs = fault == HANG || fault == POLLS_STOP || fault == FEED_HELD_UP;
    if ((hangs && world > ONSET) || (fault == STOP && world >= ONSET)) return;
    if (in_cycle == 0) nvtxRangePushA("control");
    if (is_faulty && in_cycle == 1 && fault == POP_TOO_MANY) nvtxRangePop();
    if (is_faulty && in_cycle == 1 && fault == CLOCK_STEPS) virtual_now -= 50 * MS;
    if (in_cycle == (is_faulty && fault != NONE ? MAX + 1 : MAX)) nvtxRangePop();
}

static void drive(int poll_phase) {
    use_virtual_clock();
    rangekeeper_budget budget = {.size = sizeof budget, .name = "control", .max_ns = MAX * MS, .period_ns = CYCLE * MS, .tolerance_ns = TOLERANCE * MS};
    rangekeeper_timeouts timeouts = {.size = sizeof timeouts, .poll_gap_ns = POLL_GAP * MS, .hold_ns = HOLD * MS};
    CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_timeouts(&timeouts), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), on_alarm, on_poll, NULL}), RANGEKEEPER_OK);
    init();
    for (; world < 5 * ONSET && alarm_at < 0 && world - fed_at <= WATCHDOG; world++, virtual_now += MS) {
        control();
        if (world == feeds_at) fed_at = world;
        if (world % POLL_PERIOD == poll_phase && is_polling()) poll_until_done();
    }
    /* The fault is there once the budget's limit has passed. */
    int since = ONSET + (fault == STOP ? TOLERANCE : MAX);
    const char *way = alarm_at >= 0 ? "alarm" : world - fed_at > WATCHDOG ? "watchdog" : "none";
    printf("%d %s %d\n", fault, way, (alarm_at >= 0 ? alarm_at : fed_at + WATCHDOG) - since);
}

/* Prints each fault's number, its way to the safe state, and the time until that began. */
SCENARIO(every_fault_at_every_phase) {
    for (fault = NONE; fault < FAULTS; fault++)
        for (int phase = 0; phase < POLL_PERIOD; phase++) {
            pid_t child = fork();
            if (child == 0) drive(phase), exit(0);
            wait_for_success(child);
        }
}
