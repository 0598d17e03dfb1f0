/* A simulation of faults of an x86-64 processor. It traps after each instruction, and answers some of them itself. */
#define STRICT
#include "supervised.h"

#include <signal.h>
#include <sys/auxv.h>
#include <x86intrin.h>

enum { TRAP_FLAG = 0x100 };

/* Says whether it has carried out the instruction of two bytes that comes next. */
static int (*simulate)(const uint8_t *next, greg_t *registers);
static uintptr_t kernels_code;
static volatile int simulated, is_done;

static void on_step(int signal, siginfo_t *information, void *context) {
    (void)signal, (void)information;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *next = (const uint8_t *)registers[REG_RIP];
    /* The system's clock stays true. */
    if ((uintptr_t)next - kernels_code < 16384 || next[0] != 0x0F) return;
    if (simulate(next, registers)) registers[REG_RIP] += 2, simulated++;
    if (is_done) registers[REG_EFL] &= ~TRAP_FLAG;
}

__attribute__((noinline)) static void with(int (*simulation)(const uint8_t *, greg_t *), void (*work)(void)) {
    simulate = simulation, kernels_code = getauxval(AT_SYSINFO_EHDR);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    __writeeflags(__readeflags() | TRAP_FLAG);
    work();
    __writeeflags(__readeflags() & ~(uint64_t)TRAP_FLAG);
    CHECK(simulated > 0);
}

/* The arguments are its greatest extended leaf, and whether that for power management says that the counter is invariant. */
static int old_cpuid(const uint8_t *next, greg_t *registers) {
    if (next[1] != 0xA2) return 0;
    greg_t greatest = 0x80000000 + atol(arguments[0]);
    is_done = (uint32_t)registers[REG_RAX] != 0x80000000 || greatest < 0x80000007;
    registers[REG_RAX] = greatest, registers[REG_RDX] = atol(arguments[1]) ? 0x100 : ~(greg_t)0x100;
    return 1;
}

SCENARIO(the_default_clock) {
    rangekeeper_set_recording(1);
    with(old_cpuid, init);
    nvtxMarkA("here");
    finish();
}

/* The counter reads 1, up to the first fence. */
static int early_counter(const uint8_t *next, greg_t *registers) {
    is_done = next[1] == 0xAE && next[2] == 0xE8;
    if (next[1] != 0x31) return 0;
    registers[REG_RAX] = 1, registers[REG_RDX] = 0;
    return 1;
}

static void begin_on_the_counter(void) {
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), RANGEKEEPER_CLOCK_CYCLE_COUNTER, 0, NULL}), RANGEKEEPER_OK);
    init();
}

static nvtxRangeId_t id;
static void end_the_range(void) { nvtxRangeEnd(id); }

SCENARIO(an_end_that_reads_the_counter_too_early) {
    begin_on_the_counter();
    id = nvtxRangeStartA("handed over");
    sleep_ms(2);
    with(early_counter, end_the_range);
    finish();
}

static int counter_before_a_reset(const uint8_t *next, greg_t *registers) {
    if (next[1] != 0x31) return 0;
    registers[REG_RAX] = 0, registers[REG_RDX] = 1 << 30;
    return 1;
}

static void first_call(void) { rangekeeper_set_recording(1); }

static uint64_t ticks_behind;


static int counter_before_a_jump(const uint8_t *next, greg_t *registers) {
    if (next[1] != 0x31) return 0;
    uint64_t ticks = __rdtsc() - ticks_behind;
    registers[REG_RAX] = (uint32_t)ticks, registers[REG_RDX] = (greg_t)(ticks >> 32);
    return 1;
}

/* The argument is "back", or the milliseconds by which the counter jumps forward after the first call. */
SCENARIO(a_counter_that_jumps_while_its_rate_is_measured) {
    uint64_t start = __rdtsc();
    sleep_ms(atol(arguments[0]));
    ticks_behind = __rdtsc() - start;
    with(atol(arguments[0]) ? counter_before_a_jump : counter_before_a_reset, first_call);
    begin_on_the_counter();
    for (int poll = 0; poll < 8; poll++) sleep_ms(5), collect();
    uint64_t before = clock_ns(CLOCK_MONOTONIC);
    nvtxRangePushA("after"), sleep_ms(20), nvtxRangePop();
    print_number("after", clock_ns(CLOCK_MONOTONIC) - before);
    finish();
}
