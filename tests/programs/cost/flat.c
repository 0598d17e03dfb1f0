/* Resident memory and the cost of a call, after warm-up and again after many simulated hours. */
#include "inputs.h"
#include "stepper.h"

#include <fcntl.h>

enum { WARM_UP_NAMES = 1100, CYCLES_AN_HOUR = 180 };
static const uint64_t CYCLE = 20000000000;

static struct input input, *const in = &input;

/* The pages that the process has written, wherever they are now. Those of files are left out: the kernel
 * takes them away and maps them again as it likes. */
static uint64_t resident_bytes(void) {
    char text[2048] = {0};
    int file = open("/proc/self/smaps_rollup", O_RDONLY);
    CHECK(read(file, text, sizeof text - 1) > 0 && close(file) == 0);
    uint64_t kib = strtoull(strstr(text, "Anonymous:") + strlen("Anonymous:"), NULL, 10);
    return (kib + strtoull(strstr(text, "Swap:") + strlen("Swap:"), NULL, 10)) * 1024;
}

/* A window with one of `names` ranges, one that is leaked in each style, and a numbered one. */
static void one_cycle(uint64_t cycle, int names) {
    char numbered[32];
    uint64_t ticks = 1 + cycle * 2654435761 % 100000000;
    nvtxRangePushA(lettered((int)(cycle % (uint64_t)names)));
    shared_now += ticks;
    nvtxRangePop();
    sprintf(numbered, "step %" PRIu64, cycle);
    nvtxRangePushA(numbered);
    nvtxRangeStartA("leaked");
    shared_now += CYCLE - ticks;
    collect();
}

/* A known name, and one that the full table refuses. */
static void print_state(void) {
    const char *names[] = {lettered(0), "no space for this"};
    for (int i = 0; i < 2; i++) {
        set_text(in, names[i]);
        for (int round = 0; round < 2; round++) {
            uint64_t push = count_instructions(ENTRY(nvtxRangePushA), in, 100000);
            uint64_t pop = count_instructions(ENTRY(nvtxRangePop), in, 100000);
            if (round == 1) print_number(i ? "refused_pair" : "known_pair", push + pop);
        }
    }
    collect();
    print_number("resident", resident_bytes());
}

SCENARIO(hours) {
    uint64_t cycle = 0, warm_up = 20000, end = warm_up + CYCLES_AN_HOUR * strtoull(arguments[0], NULL, 10);
    begin("application");
    while (cycle < warm_up) one_cycle(cycle++, WARM_UP_NAMES);
    /* The first printing writes pages of the C library. */
    print_number("warming", resident_bytes());
    print_state();
    while (cycle < end) one_cycle(cycle++, 10 * WARM_UP_NAMES);
    print_state();
}
