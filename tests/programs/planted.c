/* A cycle at 30 Hz with seeded faults. It prints the truth of each, as "fault CYCLE CAUSE STAGE UNPLANTED_WAIT_NS". */
#include "scenario.h"

#include <fcntl.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>

#define MS UINT64_C(1000000)

enum fault { NONE, SLOW, SLEEP, LOCK, NEIGHBOUR, FRESH_MEMORY, FAULTS };
enum { WARM_UP = 12, SPACING = 9, NEIGHBOURS = 2, STAGES = 4, MOST_BYTES = 1 << 30 };

static const char *const causes[] = {"", "running", "blocked", "blocked", "preempted", "page_faults"};
static const char *const stages[] = {"sense", "detect", "search", "publish"};

static uint64_t fault_ns;
static pthread_mutex_t map = PTHREAD_MUTEX_INITIALIZER;
static sem_t hold_map, map_is_held, disturb;
static _Atomic uint64_t disturb_until_ns;
static char *memory;

static void compute(uint64_t ns) {
    for (uint64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ns; clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;) {
        for (volatile int turn = 0; turn < 5000; turn++) {
        }
    }
}

static void *hold(void *unused) {
    for (;;) {
        sem_wait(&hold_map);
        pthread_mutex_lock(&map);
        sem_post(&map_is_held);
        sleep_ms((long)(fault_ns / MS) + 1);
        pthread_mutex_unlock(&map);
    }
    return unused;
}

static void *neighbour(void *unused) {
    for (;;) {
        sem_wait(&disturb);
        while (clock_ns(CLOCK_MONOTONIC) < disturb_until_ns) {
        }
    }
    return unused;
}

static void plant(enum fault fault) {
    if (fault == SLOW) compute(fault_ns);
    if (fault == SLEEP) sleep_ms((long)(fault_ns / MS));
    if (fault == LOCK) sem_post(&hold_map), sem_wait(&map_is_held), pthread_mutex_lock(&map), pthread_mutex_unlock(&map);
    if (fault == NEIGHBOUR) {
        disturb_until_ns = clock_ns(CLOCK_MONOTONIC) + fault_ns;
        for (int i = 0; i < NEIGHBOURS; i++) sem_post(&disturb);
        while (clock_ns(CLOCK_MONOTONIC) < disturb_until_ns) sched_yield();
    }
    if (fault == FRESH_MEMORY) {
        uint64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + fault_ns;
        for (size_t at = 0; at < MOST_BYTES && (at % 65536 || clock_ns(CLOCK_THREAD_CPUTIME_ID) < end); at += 4096) memory[at] = 1;
    }
}

static uint64_t waited_ns(int schedstat) {
    char text[100] = {0};
    CHECK(pread(schedstat, text, sizeof text - 1, 0) > 0);
    return strtoull(strchr(text, ' '), NULL, 10);
}

static void cycle(int number, enum fault fault, int faulty_stage) {
    nvtxEventAttributes_t event = named("cycle");
    event.payloadType = NVTX_PAYLOAD_TYPE_INT64, event.payload.llValue = number;
    nvtxRangePushEx(&event);
    for (int stage = 0; stage < STAGES; stage++) {
        if (stage == 2) nvtxRangePushA("plan");
        nvtxRangePushA(stages[stage]);
        if (stage == 3) sleep_ms(1);
        else compute(MS + (uint64_t)stage * MS / 2);
        if (stage == faulty_stage) plant(fault);
        nvtxRangePop();
        if (stage == 2) nvtxRangePop();
    }
    nvtxRangePop();
}

/* The arguments are the seed and the number of faults. */
SCENARIO(faults) {
    unsigned seed = (unsigned)atoi(arguments[0]);
    int count = atoi(arguments[1]), schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
    memory = mmap(NULL, MOST_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, MOST_BYTES, MADV_NOHUGEPAGE);
    sem_init(&hold_map, 0, 0), sem_init(&map_is_held, 0, 0), sem_init(&disturb, 0, 0);
    start_thread(hold, NULL);
    /* The neighbours share the cycle's processor. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    for (int i = 0; i < NEIGHBOURS; i++) start_thread(neighbour, NULL);

    for (int number = 0; number <= WARM_UP + count * SPACING; number++) {
        int place = number - WARM_UP, stage = rand_r(&seed) % STAGES;
        enum fault fault = place >= 0 && place % SPACING == 1 ? 1 + place / SPACING % (FAULTS - 1) : NONE;
        fault_ns = 30 * MS + (uint64_t)rand_r(&seed) % (30 * MS);
        uint64_t before = waited_ns(schedstat);
        cycle(number, fault, stage);
        uint64_t unplanted = fault == NEIGHBOUR ? 0 : waited_ns(schedstat) - before;
        if (fault != NONE) printf("fault %d %s %s %" PRIu64 "\n", number, causes[fault], stages[stage], unplanted);
        if (fault == FRESH_MEMORY) madvise(memory, MOST_BYTES, MADV_DONTNEED);
        sleep_ms(25 + rand_r(&seed) % 5);
    }
}

/* While the library reads /proc, the host gets the lowest free number every time, and a closed pipe ends. */
SCENARIO(descriptors) {
    int ends[2];
    char byte;
    CHECK_EQ(pipe(ends), 0);
    pid_t child = fork();
    if (child) return close(ends[1]), wait_for_success(child);
    nvtxMarkA("starts the threads while the pipe is open");
    close(ends[1]);
    CHECK_EQ(read(ends[0], &byte, 1), 0);
    /* Its name is read once, in the first half second. */
    sleep_ms(700);
    int lowest = dup(0);
    for (uint64_t end = clock_ns(CLOCK_MONOTONIC) + 500 * MS; clock_ns(CLOCK_MONOTONIC) < end;) {
        nvtxRangePushA("reopen"), close(lowest);
        CHECK_EQ(dup(0), lowest);
        nvtxRangePop();
    }
}
