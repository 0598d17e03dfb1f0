/* A seeded random search over call sequences, for a call that is costlier than its constructed worst case. */
#include "meter.h"
#include "random.h"

static struct input input, *const in = &input;

/* Takes the library to a state that single calls would be slow to reach. */
static void leap(void) {
    switch (below(6)) {
    case 0: return fill_stack(in->domain);
    case 1: return fill_starts();
    case 2: return collect();
    case 3:
        for (int calls = 0; calls < 200; calls++) random_input(in, 4), entries[below(ENTRY_COUNT)].call(in);
        return;
    default: return fill_queue();
    }
}

static void search(const char *clock, int calls) {
    begin(clock);
    while (calls--) {
        random_input(in, 2);
        if (below(5) == 0) rangekeeper_set_recording(1);
        if (below(60) == 0) leap();
        if (below(200) == 0) measure(&flush_entry, in);
        if (below(200) == 0) IN_A_COPY(measure(&finish_entry, in));
        uint64_t at = below(ENTRY_COUNT + 2);
        measure(at < ENTRY_COUNT ? &entries[at] : below(4) ? &poll_entry : &drain_entry, in);
    }
}

/* Each seed starts from empty tables, where names are new, and goes on until they are full. */
SCENARIO(seeds) {
    measure_nothing();
    for (int seed = 1; seed <= atoi(arguments[0]); seed++) {
        random_state = (uint64_t)seed;
        IN_A_COPY(search(seed % 2 ? "application" : "cycle-counter", 2500));
    }
}
