/* Faults in the strict library's static memory: stray writes, and a simulation of pages that are not resident. */
#include "strict_log.h"

#include <signal.h>
#include <sys/mman.h>

/* The linker's bounds of the zeroed statics, which hold all of the library's state. */
extern char edata[], end[];

enum { BUDGET_NS = 777123, FAULT_NS = 1000000 };

static int alarms;

static void on_alarm(void *context, const rangekeeper_alarm *alarm) {
    (void)context;
    CHECK_EQ(alarm->kind, RANGEKEEPER_ALARM_OVERRUN);
    alarms++;
}

static void begin_supervising(void) {
    use_virtual_clock();
    CHECK_EQ(rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), on_alarm, NULL, NULL}), RANGEKEEPER_OK);
    CHECK_EQ(rangekeeper_set_budget(&(rangekeeper_budget){.size = sizeof(rangekeeper_budget), .name = "plan", .max_ns = BUDGET_NS}), RANGEKEEPER_OK);
    init();
    poll_until_done();
}

/* The status never shows any of these faults. */
static void finish_with_alarms(int expected) {
    poll_until_done();
    CHECK_EQ(alarms, expected);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_SUPERVISING);
    finish();
}

/* ---- Stray writes ---- */

__attribute__((no_sanitize("address", "undefined"))) static void overwrite(uint64_t old, uint64_t new) {
    int found = 0;
    for (uintptr_t at = ((uintptr_t)edata + 7) & ~(uintptr_t)7; at + 8 <= (uintptr_t)end; at += 8) {
        volatile uint64_t *word = (volatile uint64_t *)at;
        if (*word == old) *word = new, found++;
    }
    CHECK(found > 0);
}

SCENARIO(overwritten_budget) {
    begin_supervising();
    range("plan", 2 * BUDGET_NS);
    poll_until_done();
    overwrite(BUDGET_NS, 100 * BUDGET_NS);
    range("plan", 2 * BUDGET_NS);
    finish_with_alarms(1);
}

SCENARIO(overwritten_start) {
    begin_supervising();
    uint64_t start = virtual_now += 12345;
    nvtxRangePushA("plan");
    virtual_now += 2 * BUDGET_NS;
    overwrite(start, virtual_now - 5);
    nvtxRangePop();
    finish_with_alarms(0);
}

/* ---- Page faults: each is a real fault, and takes FAULT_NS of virtual time ---- */

static _Thread_local uintptr_t page_size;
static _Thread_local int faults;

static void page_in(int signal, siginfo_t *fault, void *context) {
    (void)signal, (void)context;
    char *at = fault->si_addr;
    if (at < edata || at >= end) _exit(98);
    mprotect((void *)((uintptr_t)at & -page_size), page_size, PROT_READ | PROT_WRITE);
    virtual_now += FAULT_NS, faults++;
}

static void protect_statics(int access) {
    uintptr_t first = ((uintptr_t)edata + page_size - 1) & -page_size, last = (uintptr_t)end & -page_size;
    CHECK_EQ(mprotect((void *)first, last - first, access), 0);
}

static int faults_of_a_cold_range(void) {
    page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = page_in, .sa_flags = SA_SIGINFO}, NULL);
    protect_statics(PROT_NONE);
    range("step", 0);
    protect_statics(PROT_READ | PROT_WRITE);
    return *(volatile int *)&faults;
}

SCENARIO(page_faults) {
    begin_supervising();
    range("step", 0);
    nvtxRangePushA("plan");
    print_number("lost_ns", (uint64_t)faults_of_a_cold_range() * FAULT_NS);
    nvtxRangePop();
    finish_with_alarms(1);
}

static void *first_call(void *is_attached) {
    if (is_attached) CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_OK);
    print_number("faults", (uint64_t)faults_of_a_cold_range());
    return NULL;
}

SCENARIO(first_calls) {
    begin_supervising();
    range("step", 0), range("plan", 1);
    join(start_thread(first_call, NULL));
    join(start_thread(first_call, &alarms));
    finish_with_alarms(0);
}
