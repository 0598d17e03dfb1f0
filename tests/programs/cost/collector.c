/* The typical and the worst input of the strict library's life cycle. */
#include "inputs.h"
#include "meter.h"

#include <signal.h>

static struct input input, *const in = &input;
static const uint64_t SECOND = 1000000000;

static void call_use_clock(struct input *unused) { (void)unused, try_clock(read_shared_clock, 999999937); }
static void call_attach(struct input *unused) { (void)unused, rangekeeper_attach_thread(); }
/* This signal's default action is none. */
static void call_end(struct input *unused) { (void)unused, rangekeeper_end_by_signal(SIGURG); }
static void call_init(struct input *unused) {
    (void)unused, rangekeeper_init(&(rangekeeper_config){sizeof(rangekeeper_config), 0, discard, NULL});
}
static void call_configure(struct input *unused) { (void)unused, rangekeeper_configure(configuration, configuration_size); }
static void call_set_budget(struct input *it) {
    rangekeeper_set_budget(&(rangekeeper_budget){.size = sizeof(rangekeeper_budget), .name = it->narrow, .max_ns = 1000000});
}
static void call_set_handlers(struct input *unused) {
    (void)unused, rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), ignore_alarm, ignore_status, NULL});
}
static void call_use_time_base(struct input *unused) { (void)unused, rangekeeper_use_time_base(read_shared_clock); }
static void call_set_recovery_handler(struct input *unused) { (void)unused, rangekeeper_set_recovery_handler(NULL, NULL); }
static const struct entry recovery_entry = {"rangekeeper_set_recovery_handler", call_set_recovery_handler, OTHER, NO_TEXT};
static const struct entry configure_entry = {"rangekeeper_configure", call_configure, OTHER, NO_TEXT},
                          set_budget_entry = {"rangekeeper_set_budget", call_set_budget, OTHER, NO_TEXT},
                          set_handlers_entry = {"rangekeeper_set_handlers", call_set_handlers, OTHER, NO_TEXT},
                          time_base_entry = {"rangekeeper_use_time_base", call_use_time_base, OTHER, NO_TEXT};
static const struct entry use_clock_entry = {"rangekeeper_use_clock", call_use_clock, OTHER, NO_TEXT},
                          attach_entry = {"rangekeeper_attach_thread", call_attach, OTHER, NO_TEXT},
                          end_entry = {"rangekeeper_end_by_signal", call_end, OTHER, NO_TEXT},
                          init_entry = {"rangekeeper_init", call_init, OTHER, NO_TEXT};

static void timed(nvtxDomainHandle_t domain, nvtxEventAttributes_t event, uint64_t ticks) {
    nvtxDomainRangePushEx(domain, &event);
    shared_now += ticks;
    nvtxDomainRangePop(domain);
}

/* One thread, and 100 samples of 10 ranges in each poll. One of them has a budget. */
SCENARIO(typical) {
    measure_nothing();
    measure(&use_clock_entry, in);
    measure(&init_entry, in);
    measure(&attach_entry, in);
    CHECK(read_configuration());
    measure(&configure_entry, in);
    set_text(in, lettered(0));
    measure(&set_budget_entry, in);
    measure(&set_handlers_entry, in);
    measure(&recovery_entry, in);
    measure(&time_base_entry, in);
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 100; i++) timed(NULL, named(lettered(i % 10)), 100000 + 1000 * (uint64_t)i);
        if (round == 2) shared_now += SECOND;
        if (round == 1) measure(&poll_entry, in);
        else rangekeeper_poll();
    }
    measure(&drain_entry, in);
    measure(&flush_entry, in);
    IN_A_COPY(measure(&end_entry, in));
    measure(&finish_entry, in);
}

/* ---- Worst cases ---- */

static pthread_barrier_t all_attached;
static void (*on_each_lane)(void);

static void *hold_lane(void *unused) {
    attach();
    on_each_lane();
    pthread_barrier_wait(&all_attached);
    pause();
    return unused;
}

/* Has so many threads do this, one after the other, and then stay. */
static void open_lanes(int count, void (*work)(void)) {
    on_each_lane = work;
    pthread_barrier_init(&all_attached, NULL, 2);
    for (int i = 0; i < count; i++) start_thread(hold_lane, NULL), pthread_barrier_wait(&all_attached);
}

static void do_nothing(void) {}

/* Each round glances at every open range, whether it has a budget or not. */
static void leak(void) { fill_stack(NULL); }

/* What a closing window has to write. */
enum rows { SHORT_ROWS, HUGE_VALUES, WIDEST_HISTOGRAMS, ROW_SORTS };
/* What a pass over the lanes has to take. */
enum samples { RANGE_SAMPLES, INSTANT_SAMPLES, WITHIN_BUDGET, MISSES, ORDERED_MISSES, SAMPLE_SORTS };

static const char *long_name(int number) {
    static char name[NAME_BYTES + 1];
    return memcpy(memset(name, 'x', NAME_BYTES), lettered(number), 3);
}

static void mark_value(const char *name, uint64_t value) {
    nvtxEventAttributes_t event = named(name);
    event.payloadType = value % 2 ? NVTX_PAYLOAD_TYPE_UNSIGNED_INT64 : NVTX_PAYLOAD_TYPE_DOUBLE;
    if (value % 2) event.payload.ullValue = value << 40;
    else event.payload.dValue = -(double)value;
    nvtxMarkEx(&event);
}

/* The clock is put back after each range, so that the window stays open. */
static void still(nvtxDomainHandle_t domain, nvtxEventAttributes_t event, uint64_t ticks) {
    timed(domain, event, ticks);
    shared_now -= ticks;
}

/* Every bucket, with the longest names for the row, its parent, their domain, categories and thread. */
static void widest_row(int row) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA(long_name(row));
    nvtxDomainNameCategoryA(domain, 1, long_name(100 + row));
    nvtxDomainNameCategoryA(domain, 2, long_name(200 + row));
    nvtxEventAttributes_t event = named(long_name(300 + row));
    event.category = 1;
    nvtxDomainRangePushEx(domain, &event);
    event.category = 2;
    for (uint64_t ticks = 1; ticks < UINT64_MAX / 4; ticks += ticks / 33 + 1) still(domain, event, ticks);
    collect();
}

static void prepare_rows(enum rows rows) {
    nvtxNameOsThreadA((uint32_t)gettid(), long_name(999));
    for (int row = 0; row < (rows == WIDEST_HISTOGRAMS ? 12 : 500); row++) {
        if (rows == WIDEST_HISTOGRAMS) widest_row(row);
        else still(NULL, named(lettered(row)), rows == HUGE_VALUES ? UINT64_MAX / 4 : 1);
        /* Short rows between the wide ones vary how much of a poll's share is spent before one begins. */
        for (int i = 0; rows == WIDEST_HISTOGRAMS && i < 20 + 2 * row; i++) still(NULL, named(lettered(50 * row + i)), 1);
    }
    collect();
}

static void feed(enum samples samples, int count) {
    static uint64_t rising;
    for (int i = 0; i < count; i++) {
        if (samples == RANGE_SAMPLES) still(NULL, named(lettered(700 + i % 256)), ++rising);
        else if (samples == WITHIN_BUDGET) still(NULL, named(lettered(i % BUDGETS / 2 * 2)), 2 + ++rising / 256 % 8);
        else if (samples != INSTANT_SAMPLES) timed(NULL, named(lettered(i % BUDGETS / 2 * 2 + (samples == ORDERED_MISSES))), 100 + ++rising);
        else mark_value(lettered(700 + i % 256), ++rising);
    }
}

static enum samples queued;

static void fill_lane(void) {
    if (queued == INSTANT_SAMPLES) fill_queue();
    else feed(queued, QUEUE_SLOTS);
    for (int row = 0; row < RANGES - 3; row++) nvtxRangePushA(lettered(row)), nvtxRangePop();
}

/* Each poll passes every lane, takes its full share of samples, and writes its full share of a window.
 * The second window has an incident and a trigger to gather spans for, and the third to write.
 * The last poll begins a round after one that had a full inbox. */
static void worst_polls(enum rows rows, enum samples samples) {
    for (int window = 0; window < 3; window++) {
        prepare_rows(rows);
        rangekeeper_trigger("now");
        shared_now += SECOND;
        for (int polls = 0; polls == 0 || (int)in->number == RANGEKEEPER_MORE; polls++) {
            if (polls < 30) feed(samples, samples < MISSES && window == 0 ? SAMPLES_PER_POLL : 256);
            measure(&poll_entry, in);
            rangekeeper_drain(SIZE_MAX);
        }
    }
    fill_inbox();
    collect();
    shared_now += SECOND;
    feed(samples, SAMPLES_PER_POLL);
    measure(&poll_entry, in);
}

/* Every stack and the table of starts are full of ranges with budgets, which stall one worse than the other. */
static void leave_open(void) {
    for (int i = 0; i < OPEN_PUSHES; i++) shared_now -= 1, nvtxRangePushA(lettered(i));
}

static void worst_open_polls(void) {
    open_lanes(LANES - 1, leave_open);
    for (int i = 0; i < OPEN_STARTS; i++) nvtxRangeStartA(lettered(i % BUDGETS));
    for (int window = 0; window < 2; window++) {
        shared_now += SECOND;
        do measure(&poll_entry, in), rangekeeper_drain(SIZE_MAX);
        while ((int)in->number == RANGEKEEPER_MORE);
    }
}

/* The same with a full share of tallies, which a poll reaches after the two that empty the queue. */
static void worst_tally_polls(enum rows rows, enum samples samples) {
    prepare_rows(rows);
    shared_now += SECOND;
    rangekeeper_poll();
    for (int round = 0; round < 6; round++) {
        fill_queue();
        feed(samples, 512);
        for (int i = 0; i < 3; i++) measure(&poll_entry, in), rangekeeper_drain(SIZE_MAX);
    }
}

static void worst_drain(void) {
    for (int window = 0; window < 2 * QUEUED_FRAMES; window++) shared_now += SECOND, rangekeeper_poll();
    measure(&drain_entry, in);
}

static void fill_lane_and_leak(void) { fill_lane(), leak(); }

/* Every lane has a full queue, a tally for each row and a full stack. The inbox and the table of starts are full.
 * Marks cost an end by a signal more than ranges do. */
static void worst_finish(enum samples samples) {
    int by_signal = samples == INSTANT_SAMPLES;
    queued = samples;
    open_lanes(LANES - 1, fill_lane_and_leak);
    fill_starts();
    feed(ORDERED_MISSES, INBOX_SLOTS);
    fill_lane_and_leak();
    if (!by_signal) IN_A_COPY(measure(&flush_entry, in));
    measure(by_signal ? &end_entry : &finish_entry, in);
}

static void *attach_last(void *unused) {
    measure(&attach_entry, in);
    return unused;
}

/* The last lane, after trying all others. */
static void worst_attach(void) {
    open_lanes(LANES - 2, do_nothing);
    join(start_thread(attach_last, NULL));
}

/* Every row has a longest name, and is there before the run and its rules. */
static void worst_init(void) {
    measure(&use_clock_entry, in);
    for (int row = 0; row < RANGES; row++) nvtxMarkA(long_name(row));
    measure(&init_entry, in);
    measure(&set_handlers_entry, in);
    measure(&recovery_entry, in);
    measure(&time_base_entry, in);
    CHECK(read_configuration());
    measure(&configure_entry, in);
    set_text(in, long_name(0));
    measure(&set_budget_entry, in);
}

SCENARIO(worst) {
    measure_nothing();
    IN_A_COPY(worst_init());
    IN_A_COPY(measure(&attach_entry, in));
    unsetenv("CONFIGURATION");
    begin("application");
    IN_A_COPY(worst_open_polls());
    IN_A_COPY(worst_drain());
    IN_A_COPY(worst_attach());
    IN_A_COPY(worst_finish(RANGE_SAMPLES));
    IN_A_COPY(worst_finish(MISSES));
    IN_A_COPY(worst_finish(INSTANT_SAMPLES));
    open_lanes(LANES - 1, leak);
    fill_starts();
    for (enum rows rows = 0; rows < ROW_SORTS; rows++) {
        for (enum samples samples = 0; samples < SAMPLE_SORTS; samples++) {
            IN_A_COPY(worst_polls(rows, samples));
            IN_A_COPY(worst_tally_polls(rows, samples));
        }
    }
}
