/* Prints the resident memory of 4 threads with 100 ranges. It also runs without the library. */
#include "scenario.h"

static pthread_barrier_t together;

/* Goes on past a window's end, with durations spread widely, to touch what a long run would. */
static void *record(void *unused) {
    for (int round = 0; round < 150; round++) {
        for (int i = 0; i < 100; i++) {
            nvtxRangePushA(lettered(i));
            if (i == round % 100) sleep_ms(10);
            nvtxRangePop();
        }
    }
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    return unused;
}

SCENARIO(four_threads) {
    pthread_t threads[4];
    pthread_barrier_init(&together, NULL, 5);
    for (int i = 0; i < 4; i++) threads[i] = start_thread(record, NULL);
    pthread_barrier_wait(&together);

    FILE *memory = fopen("/proc/self/smaps_rollup", "r");
    uint64_t kib;
    CHECK(memory && fscanf(memory, "%*[^\n] Rss: %" SCNu64, &kib) == 1);
    print_number("resident", kib * 1024);

    pthread_barrier_wait(&together);
    for (int i = 0; i < 4; i++) join(threads[i]);
}
