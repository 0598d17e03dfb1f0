/* As many names and threads as a real stack has, and the memory that they take. */
#include "scenario.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum { STACK_BYTES = 256 * 1024 };

static pthread_barrier_t together;

static void run_small_threads(int count, void *(*body)(void *)) {
    pthread_t threads[count];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    pthread_barrier_init(&together, NULL, (unsigned)count);
    for (intptr_t i = 0; i < count; i++) CHECK_EQ(pthread_create(&threads[i], &small, body, (void *)i), 0);
    for (int i = 0; i < count; i++) join(threads[i]);
}

/* All at once, and each with a string and a category of its own. */
SCENARIO(many_rows) {
    static nvtxEventAttributes_t events[8192];
    for (int i = 0; i < 8192; i++) {
        char name[64];
        sprintf(name, "operator %d", i);
        nvtxNameCategoryA((uint32_t)i + 1, name);
        sprintf(name, "a stage that goes by the name of x%s", lettered(i));
        events[i] = registered(nvtxDomainRegisterStringA(NULL, name));
        events[i].category = (uint32_t)i + 1;
    }
    for (int turn = 0; turn < 5 * 8192; turn++) range_of(NULL, events[turn % 8192], 0);
}

static void *named_worker(void *index) {
    char name[32];
    sprintf(name, "worker %d", (int)(intptr_t)index);
    nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), name);
    range((intptr_t)index == 1023 ? "last" : "work", 0);
    pthread_barrier_wait(&together);
    return NULL;
}

SCENARIO(many_threads) {
    run_small_threads(1024, named_worker);
}

static void *only_the_last_works(void *index) {
    nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), "pool");
    pthread_barrier_wait(&together);
    if ((intptr_t)index == MOST_LANES + 9) range("work", 0);
    pthread_barrier_wait(&together);
    return NULL;
}

SCENARIO(threads_that_only_name_themselves) { run_small_threads(MOST_LANES + 10, only_the_last_works); }

static void print_memory(void) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    uint64_t kib;
    while (status && fgets(line, sizeof line, status)) {
        if (sscanf(line, "VmSize: %" SCNu64, &kib) == 1) print_number("mapped", kib * 1024);
    }
}

static void *use_a_thousand_rows(void *index) {
    for (int turn = 0; turn < 100 * 1000; turn++) {
        nvtxRangePushA(lettered(turn % 1000));
        nvtxRangePop();
    }
    pthread_barrier_wait(&together);
    if (!index) {
        sleep_ms(1200);
        print_memory();
    }
    pthread_barrier_wait(&together);
    return NULL;
}

/* All that is mapped is what `mlockall` would lock. It also runs without the library. */
SCENARIO(sixteen_threads) { run_small_threads(16, use_a_thousand_rows); }

static void *late_worker(void *unused) {
    nvtxRangePushA("late");
    nvtxRangePop();
    pthread_barrier_wait(&together);
    return unused;
}

/* The first printing allocates. */
SCENARIO(what_is_left) {
    uint64_t bytes = 0;
    print_number("begun", 1);
    while (mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) bytes += 4096;
    print_number("left", bytes);
}

/* From here on nothing more can be mapped. */
SCENARIO(memory_runs_out) {
    static char stack[STACK_BYTES] __attribute__((aligned(4096)));
    pthread_attr_t given;
    pthread_t thread;
    pthread_attr_init(&given);
    pthread_attr_setstack(&given, stack, sizeof stack);
    pthread_barrier_init(&together, NULL, 1);
    range("early", 0);
    free(malloc(1));
    CHECK_EQ(setrlimit(RLIMIT_AS, &(struct rlimit){1, RLIM_INFINITY}), 0);
    CHECK_EQ(pthread_create(&thread, &given, late_worker, NULL), 0);
    join(thread);
    range("early", 0);
}
