/*
 * Forces races on the strict library. Its statics are write-protected, so a call stops just before its first store
 * to each page: after it has looked at a word, and before it changes it. A rival thread then makes its move.
 */
#define STRICT
#include "supervised.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* The linker's bounds of the zeroed statics. */
extern char edata[], end_of_statics[] __asm__("_end");

enum { MOST_PAGES = 256, EVERY_STOP = -1 };

/* Thread-local, because statics are protected. */
static _Thread_local struct {
    uintptr_t page_size, pages[MOST_PAGES];
    int stops, chosen, is_last_stop;
    void *(*rival)(void *);
} race;

static void protect(int access) {
    uintptr_t first = ((uintptr_t)edata + race.page_size - 1) & -race.page_size;
    CHECK_EQ(mprotect((void *)first, ((uintptr_t)end_of_statics & -race.page_size) - first, access), 0);
    for (int i = 0; i < race.stops; i++) mprotect((void *)race.pages[i], race.page_size, PROT_READ | PROT_WRITE);
}

static void before_store(int signal, siginfo_t *fault, void *context) {
    (void)signal, (void)context;
    CHECK((char *)fault->si_addr >= edata && (char *)fault->si_addr < end_of_statics && race.stops < MOST_PAGES);
    protect(PROT_READ | PROT_WRITE);
    int is_chosen = race.chosen == race.stops || race.chosen == EVERY_STOP;
    if (is_chosen) join(start_thread(race.rival, NULL));
    race.pages[race.stops++] = (uintptr_t)fault->si_addr & -race.page_size;
    if (!(is_chosen && race.is_last_stop)) protect(PROT_READ);
}

/* Each stop has a process of its own, and then one has the rival at every stop. `check` is told how often it moved. */
static void at_each_stop(void (*prepare)(void), void *(*call)(void *), void *(*rival)(void *), void (*check)(int moves)) {
    enum { NO_SUCH_STOP = 7 };
    for (int chosen = 0;; chosen++) {
        pid_t child = fork();
        if (child == 0) {
            race.page_size = (uintptr_t)sysconf(_SC_PAGESIZE), race.chosen = chosen, race.rival = rival;
            prepare();
            sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = before_store, .sa_flags = SA_SIGINFO}, NULL);
            protect(PROT_READ), call(NULL), protect(PROT_READ | PROT_WRITE);
            if (race.stops <= chosen) _exit(NO_SUCH_STOP);
            check(chosen == EVERY_STOP ? race.stops : 1);
            _exit(0);
        }
        int status;
        CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
        if (WEXITSTATUS(status) == NO_SUCH_STOP) CHECK(chosen > 0), chosen = EVERY_STOP - 1;
        else CHECK_EQ(WEXITSTATUS(status), 0);
        if (chosen == EVERY_STOP) return;
    }
}

static void prepare_plan(void) {
    begin();
    set((rangekeeper_budget){.name = "plan", .max_ns = 10});
    CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_OK);
    collect();
}

static uint64_t count_overruns(void) {
    uint64_t count = 0;
    collect();
    for (int i = 0; i < alarm_count; i++) count += alarms[i].kind == RANGEKEEPER_ALARM_OVERRUN ? alarms[i].count : 0;
    return count;
}

static void *overrun(void *unused) {
    timed("plan", 11);
    return unused;
}

static void expect_every_overrun(int moves) {
    CHECK_EQ(count_overruns(), 1 + moves);
    expect_status(RANGEKEEPER_SUPERVISING, "supervising");
}

/* Both want the same entry for their new name, and the same place in the inbox. */
SCENARIO(two_first_overruns) { at_each_stop(prepare_plan, overrun, overrun, expect_every_overrun); }

/* ---- The last slots for starts ---- */

static void fill_starts_but(int free) {
    prepare_plan();
    nvtxRangeEnd(nvtxRangeStartA("plan"));
    for (int i = 0; i < 4096 - free; i++) nvtxRangeStartA("leak");
}

static void prepare_few_slots(void) { fill_starts_but(20); }
static void prepare_no_slot(void) { fill_starts_but(0); }

static void *start_plan(void *unused) {
    nvtxRangeStartA("plan");
    return unused;
}

static void expect_every_stall(int moves) {
    now += 11;
    collect();
    CHECK_EQ(alarm_count, 1 + moves);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_FAILING);
}

SCENARIO(two_starts) {
    at_each_stop(prepare_few_slots, start_plan, start_plan, expect_every_stall);
    at_each_stop(prepare_no_slot, start_plan, start_plan, expect_every_stall);
}

/* ---- A name that comes back ---- */

static void *numbered(void *unused) {
    timed("layer 1", 1), timed("layer 2", 1);
    return unused;
}

static void prepare_numbered(void) { prepare_plan(), timed("layer 1", 1); }

static void print_moves(int moves) {
    print_number("moves", (uint64_t)moves), fflush(stdout);
    end();
}

SCENARIO(two_returns) { at_each_stop(prepare_numbered, numbered, numbered, print_moves); }

/* ---- A miss that overflows, beside the collector and a fork ---- */

static void count_alarm(void *count, const rangekeeper_alarm *alarm) {
    if (alarm->kind == RANGEKEEPER_ALARM_OVERRUN) *(uint64_t *)count += alarm->count;
}

static _Thread_local uint64_t counted;

static void prepare_full_inbox(void) {
    prepare_plan();
    rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), count_alarm, NULL, &counted});
    for (int i = 0; i < 4097; i++) timed("plan", 11);
}

static void *run_a_child(void *unused) {
    pid_t child = fork();
    if (child == 0) {
        alarm_count = 0;
        init();
        rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), on_alarm, on_poll, alarms});
        overrun(NULL);
        /* A fork in the middle of a change of the rules leaves them refused. */
        CHECK(count_overruns() == 1 && (rangekeeper_status() & ~RANGEKEEPER_DEGRADED_CONFIGURATION_REFUSED) <= RANGEKEEPER_SUPERVISING);
        _exit(0);
    }
    wait_for_success(child);
    return unused;
}

static void *fork_and_collect(void *unused) {
    run_a_child(NULL);
    collect();
    return unused;
}

static void expect_every_miss(int moves) {
    (void)moves, collect();
    CHECK_EQ(counted, 4098);
}

SCENARIO(an_overflow_beside_the_collector) { at_each_stop(prepare_full_inbox, overrun, fork_and_collect, expect_every_miss); }

/* ---- Budgets ---- */

static void *add_budget(void *unused) {
    set((rangekeeper_budget){.name = "other", .max_ns = 10});
    return unused;
}

/* More requests are told "busy" than the library can remember. */
static void *ask_in_vain(void *unused) {
    run_a_child(NULL);
    rangekeeper_budget budget = {.size = sizeof budget, .name = "plan", .max_ns = 10};
    if (rangekeeper_set_budget(&budget) != RANGEKEEPER_ERROR_BUSY) return unused;
    for (int i = 0; i < 600; i++) budget.name = lettered(i), CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_ERROR_BUSY);
    return unused;
}

static void expect_refusal(int moves) { (void)moves, expect_status(RANGEKEEPER_DEGRADED_CONFIGURATION_REFUSED, "refused"); }

SCENARIO(budgets_beside_a_budget) { at_each_stop(prepare_plan, add_budget, ask_in_vain, expect_refusal); }

/* ---- The end of the run, beside a tally ---- */

static void prepare_tally(void) {
    prepare_plan();
    /* Its tally then lies on another page than the word that says that it is being written. */
    for (int i = 0; i < 200; i++) timed(lettered(i), 1);
    for (int i = 0; i < 4096; i++) timed("busy", 1);
    nvtxRangePushA("busy");
}

static void *pop(void *unused) {
    nvtxRangePop();
    return unused;
}

/* The default action of this signal is to do nothing. */
static void *end_by_signal(void *unused) {
    static int has_ended;
    if (!has_ended++) rangekeeper_end_by_signal(SIGURG);
    return unused;
}

static void expect_the_end(int moves) { (void)moves, CHECK_EQ(rangekeeper_poll(), RANGEKEEPER_ERROR_STATE); }

SCENARIO(a_signal_beside_a_tally) { at_each_stop(prepare_tally, pop, end_by_signal, expect_the_end); }

/* The thread leaves its tally once the end has paused for it, or is over. */
static pthread_t ender;
static _Thread_local int is_ender;
static atomic_int may_go_on;

/* In the place of the C library's. */
int nanosleep(const struct timespec *time, struct timespec *left) {
    if (is_ender) may_go_on = 1;
    return (int)syscall(SYS_nanosleep, time, left);
}

static void *end_and_tell(void *unused) {
    is_ender = 1;
    end_by_signal(NULL);
    may_go_on = 1;
    return unused;
}

static void prepare_short_stop(void) { prepare_tally(), race.is_last_stop = 1; }

static void *begin_to_end(void *unused) {
    ender = start_thread(end_and_tell, NULL);
    while (!may_go_on) sleep_ms(1);
    return unused;
}

static void expect_the_end_soon(int moves) { join(ender), expect_the_end(moves); }

SCENARIO(a_signal_beside_a_tally_that_goes_on) { at_each_stop(prepare_short_stop, pop, begin_to_end, expect_the_end_soon); }
