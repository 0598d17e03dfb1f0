/*
 * Two properties of supervision, for seeded scripts on a simulated clock:
 *
 * 1. Every breach that a reference model finds raises its alarm in the next poll, or the status is not positive. It
 *    is never positive while a fault stands. Until the clock has stepped, there is no other alarm.
 * 2. Calls without a budget change no alarm, no state and no status.
 *
 * A process has one run, so each script runs in two children: once alone, and once among such calls.
 */
#include "strict_log.h"

#include "schema.h"

#include <sys/mman.h>

static const uint64_t MS = 1000000, HOUR = 3600000000000;
enum { STEPS = 400, KINDS = RANGEKEEPER_ALARM_BELOW + 1, MOST_OPEN = 6 };

/* ---- The budgets. The test's configuration has the first of each name. ---- */

struct budget {
    rangekeeper_budget limits;
    /* What the reference remembers of the name under it. */
    uint64_t misses, last_start;
    enum { NO_START, STARTED, TAKEN_OVER } last;
    int is_missing;
};

enum { BRAKE_FRONT, BRAKE_REAR, CAMERA, FRAME, PLAN, ZONE, DEPTH, NAMES };
static const char *const texts[NAMES] = {"brake front", "brake rear", "cam0", "frame #", "plan", "zone 1500", "depth"};

static struct name {
    struct budget first, later, *current;
    nvtxStringHandle_t handle;
} names[NAMES];

static void describe_configuration(void) {
    names[BRAKE_FRONT].first.limits = (rangekeeper_budget){.max_ns = 8 * MS, .tolerated_misses = 1, .of_last = 3};
    names[BRAKE_REAR].first = names[BRAKE_FRONT].first;
    names[CAMERA].first.limits = (rangekeeper_budget){.period_ns = 90 * MS, .min_period_ns = 10 * MS};
    names[FRAME].first.limits = (rangekeeper_budget){.max_ns = 30 * MS, .period_ns = 120 * MS};
    names[DEPTH].first.limits = (rangekeeper_budget){.max_value = 5, .tolerated_misses = 1, .of_last = 2};
    for (int name = 0; name < NAMES; name++) names[name].current = &names[name].first;
}

/* ---- The reference. It goes by the true time, which the library's clock lags after a step. ---- */

static uint64_t now = 1000 * HOUR, lag;
static uint64_t read_clock(void) { return now - lag; }

struct open {
    int name, is_stalled;
    struct budget *budget;
    uint64_t start, id;
};

static struct open pushed[MOST_OPEN], started[MOST_OPEN];
static int pushes, starts;
/* Since the last poll. */
static int expected[NAMES][KINDS], raised[NAMES][KINDS];

static int is_overdue(const struct budget *budget) {
    return budget->last != NO_START && budget->limits.period_ns && now - budget->last_start > budget->limits.period_ns;
}

static void notice_missing(int name, struct budget *budget) {
    if (!is_overdue(budget) || budget->is_missing) return;
    budget->is_missing = 1;
    expected[name][RANGEKEEPER_ALARM_MISSING]++;
}

static struct open begin_instance(int name) {
    struct budget *budget = names[name].current;
    expected[name][RANGEKEEPER_ALARM_LATE] += is_overdue(budget);
    expected[name][RANGEKEEPER_ALARM_EARLY] += budget->last == STARTED && now - budget->last_start < budget->limits.min_period_ns;
    budget->last = STARTED, budget->last_start = now, budget->is_missing = 0;
    return (struct open){.name = name, .budget = budget, .start = now};
}

/* `miss` is the kind of its alarm, or 0. */
static void judge(int name, struct budget *budget, int miss) {
    budget->misses = budget->misses << 1 | (miss != 0);
    uint64_t last = budget->misses & ((1u << (budget->limits.of_last ? budget->limits.of_last : 1)) - 1);
    if (miss && (uint32_t)__builtin_popcountll(last) > budget->limits.tolerated_misses) expected[name][miss]++;
}

static void end_instance(struct open range) {
    const rangekeeper_budget *limits = &range.budget->limits;
    uint64_t took = now - range.start;
    int miss = limits->max_ns && took > limits->max_ns ? RANGEKEEPER_ALARM_OVERRUN : 0;
    judge(range.name, range.budget, took < limits->min_ns ? RANGEKEEPER_ALARM_UNDERRUN : miss);
}

static int notice_stalls(struct open *ranges, int count) {
    int stalled = 0;
    for (struct open *range = ranges; range < ranges + count; range++) {
        uint64_t limit = range->budget->limits.max_ns * (range->budget->limits.tolerated_misses + 1);
        if (!limit || now - range->start <= limit) continue;
        expected[range->name][RANGEKEEPER_ALARM_STALL] += !range->is_stalled;
        stalled = range->is_stalled = 1;
    }
    return stalled;
}

/* ---- What a run shows ---- */

struct seen {
    /* A hash of all that each step has brought. */
    uint64_t steps[STEPS];
    int alarms[KINDS], positive, held_back;
};

static struct seen *seen;
static int step;

static void note(uint64_t word) { seen->steps[step] = (seen->steps[step] ^ word) * 0x100000001B3 + 1; }

static void on_alarm(void *unused, const rangekeeper_alarm *alarm) {
    (void)unused;
    int name = 0;
    while (name < NAMES && strcmp(texts[name], alarm->name) != 0) name++;
    CHECK(name < NAMES && alarm->kind < KINDS);
    raised[name][alarm->kind] += (int)alarm->count;
    seen->alarms[alarm->kind]++;
    const uint64_t words[] = {(uint64_t)name, alarm->kind, alarm->count, alarm->observed_ns, alarm->limit_ns, alarm->start_ns};
    for (int i = 0; i < 6; i++) note(words[i]);
}

static void poll_and_check(int polls_once) {
    if (polls_once) CHECK(rangekeeper_poll() >= 0);
    else poll_until_done();
    rangekeeper_drain(SIZE_MAX);
    int is_failing = notice_stalls(pushed, pushes) | notice_stalls(started, starts);
    uint32_t status = rangekeeper_status();
    note(status);
    rangekeeper_budget_state state = {.size = sizeof state};
    for (uint32_t index = 0; rangekeeper_get_budget_state(index, &state) == RANGEKEEPER_OK; index++) note(state.state);
    for (int name = 0; name < NAMES; name++) {
        notice_missing(name, names[name].current);
        is_failing |= names[name].current->is_missing;
        for (int kind = 0; kind < KINDS; kind++) {
            if (!lag) CHECK_EQ(raised[name][kind], expected[name][kind]);
            if (raised[name][kind] < expected[name][kind]) CHECK(status != RANGEKEEPER_SUPERVISING), seen->held_back++;
            raised[name][kind] = expected[name][kind] = 0;
        }
    }
    if (is_failing) CHECK(status != RANGEKEEPER_SUPERVISING);
    if (!lag) CHECK_EQ(status & ~RANGEKEEPER_DEGRADED_COLLECTOR_LATE & ~1u, is_failing ? RANGEKEEPER_DEGRADED_FAILING : 0);
    seen->positive += status == RANGEKEEPER_SUPERVISING;
}

/* ---- The calls ---- */

static uint64_t below(uint64_t *state, uint64_t limit) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (*state >> 33) % limit;
}

static nvtxEventAttributes_t event_of(int name, uint64_t *dice) {
    static char text[32];
    if (name == FRAME) sprintf(text, "frame %d", step);
    else strcpy(text, texts[name]);
    if (name == FRAME || !names[name].handle) names[name].handle = nvtxDomainRegisterStringA(NULL, text);
    nvtxEventAttributes_t event = below(dice, 2) ? named(text) : registered(names[name].handle);
    event.category = (uint32_t)below(dice, 3);
    return event;
}

static void set_later_budget(int name, uint64_t *dice) {
    struct budget *old = names[name].current, *new = &names[name].later;
    if (old == new || name == FRAME) return;
    new->limits = (rangekeeper_budget){.size = sizeof new->limits, .name = texts[name], .max_ns = (4 + below(dice, 30)) * MS,
                                       .min_ns = below(dice, 4) * MS, .tolerated_misses = (uint32_t)below(dice, 3), .of_last = 4};
    new->limits.period_ns = below(dice, 2) * (40 + below(dice, 100)) * MS;
    CHECK_EQ(rangekeeper_set_budget(&new->limits), RANGEKEEPER_OK);
    notice_missing(name, old);
    if (old->limits.period_ns && old->last != NO_START && new->limits.period_ns)
        new->last = TAKEN_OVER, new->last_start = now, new->is_missing = old->is_missing;
    names[name].current = new;
}

static void flood(uint64_t *dice) {
    static int number;
    char text[32];
    nvtxDomainHandle_t far = nvtxDomainCreateA("far");
    switch (below(dice, 150)) {
    case 0: for (int i = 0; i < 4200; i++) nvtxMarkA("burst"); break;
    case 1: for (int i = 0; i < 4200; i++) nvtxRangeStartA("leak"); break;
    case 2: for (int i = 0; i < 70; i++) push_in(far, "leak"); break;
    case 3: for (int i = 0; i < 100; i++) nvtxDomainRangePop(far); break;
    case 4: for (int i = 0; i < 200; i++) i < 100 ? nvtxRangePushA("deep") : nvtxRangePop(); break;
    case 5: for (int i = 0; i < 5000; i++) nvtxDomainRegisterStringA(NULL, lettered(i)); break;
    case 6: for (int i = 0; i < 1200; i++) nvtxMarkA(lettered(i)); break;
    case 7: for (int i = 0; i < 200; i++) nvtxDomainCreateA(lettered(i)); break;
    case 8: for (int i = 3; i < 300; i++) nvtxNameCategoryA((uint32_t)i, lettered(i)); break;
    case 9: for (int i = 0; i < 1400; i++) sprintf(text, "zone %d", i), nvtxDomainRegisterStringA(NULL, text); break;
    case 10: for (int i = 0; i < 1200; i++) sprintf(text, "job %d", number++), nvtxRangePushA(text), nvtxRangePop(); break;
    case 11: nvtxRangeEnd(12345), rangekeeper_trigger("why"); break;
    }
}

static int take_frame(void *context, const uint8_t *frame, size_t size) { return (void)context, (void)frame, (void)size, 0; }

static void run_script(uint64_t seed, int has_floods, const char *compiled, size_t size) {
    uint64_t dice = seed * 7919 + 1, other_dice = ~dice, polled = 0;
    CHECK_EQ(try_clock(read_clock, 1000000000), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), on_alarm, NULL, NULL}), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_configure(compiled, size), RANGEKEEPER_OK);
    CHECK_EQ(try_init(take_frame, 0), RANGEKEEPER_OK);
    describe_configuration();
    nvtxNameCategoryA(1, "left"), nvtxNameCategoryA(2, "right");
    for (step = 0; step < STEPS; step++) {
        /* No two calls come on one tick, where their order would have no meaning. */
        now += 1 + below(&dice, 6) * MS;
        if (has_floods) flood(&other_dice);
        int name = (int)below(&dice, DEPTH), choice = (int)below(&dice, 200);
        if (choice < 30 && pushes < MOST_OPEN) {
            nvtxEventAttributes_t event = event_of(name, &dice);
            /* Without a budget, it may give way to a flood. */
            if (name >= PLAN && names[name].current == &names[name].first) continue;
            pushed[pushes++] = begin_instance(name);
            nvtxRangePushEx(&event);
        } else if (choice < 75 && pushes) {
            nvtxRangePop(), end_instance(pushed[--pushes]);
        } else if (choice < 95 && starts < MOST_OPEN) {
            nvtxEventAttributes_t event = event_of(name, &dice);
            started[starts] = begin_instance(name);
            started[starts++].id = nvtxRangeStartEx(&event);
        } else if (choice < 135 && starts) {
            struct open *range = &started[below(&dice, (uint64_t)starts)];
            nvtxRangeEnd(range->id), end_instance(*range);
            *range = started[--starts];
        } else if (choice < 145) {
            int64_t value = (int64_t)below(&dice, 10);
            nvtxCounterSampleInt64(NULL, new_counter("depth", 0), value);
            judge(DEPTH, &names[DEPTH].first, value > 5 ? RANGEKEEPER_ALARM_ABOVE : 0);
        } else if (choice < 148 && polled == (uint64_t)step - 1) {
            set_later_budget(name, &dice);
            poll_and_check(seed % 2), polled = (uint64_t)step;
        } else if (step == 40 && seed % 3 == 0) {
            lag += HOUR;
        } else {
            poll_and_check(seed % 2), polled = (uint64_t)step;
        }
    }
}

/* Takes the compiled configuration and the number of scripts. */
SCENARIO(scripts) {
    static char compiled[4096];
    size_t size = (size_t)read(open(arguments[0], O_RDONLY), compiled, sizeof compiled);
    struct seen *both = mmap(NULL, 2 * sizeof *both, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int seed = 0; seed < atoi(arguments[1]); seed++) {
        for (int has_floods = 0; has_floods < 2; has_floods++) {
            seen = &both[has_floods];
            memset(seen->steps, 0, sizeof seen->steps);
            pid_t child = fork();
            if (child == 0) run_script((uint64_t)seed, has_floods, compiled, size), _exit(0);
            int status;
            CHECK_EQ(waitpid(child, &status, 0), child);
            if (status) fprintf(stderr, "in script %d, with floods: %d\n", seed, has_floods), exit(1);
        }
        for (int at = 0; at < STEPS; at++)
            if (both[0].steps[at] != both[1].steps[at]) fprintf(stderr, "script %d differs at step %d\n", seed, at), exit(1);
    }
    for (int kind = 0; kind < KINDS; kind++) print_number("alarms", (uint64_t)both->alarms[kind]);
    print_number("positive", (uint64_t)both->positive);
    print_number("held_back", (uint64_t)both->held_back);
}
