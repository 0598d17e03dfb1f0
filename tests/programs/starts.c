/* Start/end ranges. */
#include "scenario.h"

SCENARIO(every_form) {
    nvtxEventAttributes_t event = named("work");
    nvtxRangeEnd(nvtxRangeStartA("work"));
    nvtxRangeEnd(nvtxRangeStartW(L"work"));
    nvtxRangeEnd(nvtxRangeStartEx(&event));
    nvtxDomainRangeEnd(NULL, nvtxDomainRangeStartEx(NULL, &event));
    range("work", 0);
}

static nvtxRangeId_t ids[3];

static void *end_out_of_order(void *unused) {
    virtual_now += 10;
    nvtxRangeEnd(ids[1]);
    virtual_now += 200;
    nvtxDomainRangeEnd(nvtxDomainCreateA("elsewhere"), ids[0]);
    virtual_now += 3000;
    nvtxDomainRangeEnd(nvtxDomainCreateA("camera"), ids[2]);
    return unused;
}

static void *start_three(void *unused) {
    nvtxDomainHandle_t camera = nvtxDomainCreateA("camera");
    nvtxEventAttributes_t first = named("first"), second = named("second");
    ids[0] = nvtxDomainRangeStartEx(camera, &first);
    ids[1] = nvtxDomainRangeStartEx(camera, &second);
    ids[2] = nvtxRangeStartA("third");
    return unused;
}

SCENARIO(across_threads) {
    use_virtual_clock();
    run_threads(1, start_three);
    run_threads(1, end_out_of_order);
}

SCENARIO(zero_invented_and_repeated_ids) {
    use_virtual_clock();
    nvtxRangeId_t open = nvtxRangeStartA("open"), once = nvtxRangeStartA("once");
    CHECK(open != 0 && once != 0 && open != once);
    nvtxRangeEnd(0);
    nvtxRangeEnd(0x0123456789abcdef);
    nvtxRangeEnd(UINT64_MAX);
    nvtxRangeEnd(once);
    nvtxRangeEnd(once);
    virtual_now += 500;
    nvtxRangeEnd(open);
}

/* Goes round the table several times, so that the stale id's entry is in use again. */
SCENARIO(stale_id) {
    use_virtual_clock();
    nvtxRangeId_t stale = nvtxRangeStartA("stale");
    nvtxRangeEnd(stale);
    for (int i = 0; i < 20000; i++) {
        nvtxRangeId_t live = nvtxRangeStartA("live");
        nvtxRangeEnd(stale);
        virtual_now += 5;
        nvtxRangeEnd(live);
    }
}

SCENARIO(leaked_starts) {
    use_virtual_clock();
    for (int cycle = 0; cycle < 20000; cycle++) {
        nvtxRangeId_t balanced = nvtxRangeStartA("balanced");
        CHECK(nvtxRangeStartA("leak") != 0);
        virtual_now += 70;
        nvtxRangeEnd(balanced);
    }
}

SCENARIO(end_of_evicted_start) {
    nvtxRangeId_t oldest = nvtxRangeStartA("leak");
    for (int i = 0; i < 20000; i++) nvtxRangeStartA("leak");
    nvtxRangeEnd(oldest);
}

SCENARIO(full_table) {
    static nvtxRangeId_t open[4096];
    for (int i = 0; i < 4096; i++) open[i] = nvtxRangeStartA("request");
    for (int i = 0; i < 4096; i++) nvtxRangeEnd(open[i]);
}

static nvtxRangeId_t contested[1000];
static pthread_barrier_t together;

static void *end_contested(void *unused) {
    pthread_barrier_wait(&together);
    for (int i = 0; i < 1000; i++) nvtxRangeEnd(contested[i]);
    return unused;
}

SCENARIO(racing_ends) {
    pthread_barrier_init(&together, NULL, 4);
    for (int i = 0; i < 1000; i++) contested[i] = nvtxRangeStartA("contested");
    run_threads(4, end_contested);
}

static nvtxRangeId_t spend(const char *name, uint64_t ms) {
    nvtxRangeId_t id = nvtxRangeStartA(name);
    virtual_now += ms * 1000000;
    return id;
}

/* As a scheduler that has only start/end. In one tick its codelet is slow, and the last never ends. */
SCENARIO(scopes) {
    use_virtual_clock();
    for (int tick = 0; tick < 20; tick++) {
        nvtxRangeId_t entity = spend("entity", 1), codelet = spend("codelet", tick == 9 ? 30 : 3);
        range("compute", 2000000);
        nvtxRangeEnd(codelet);
        nvtxRangeEnd(entity);
    }
    spend("entity", 0);
    spend("codelet", 0);
}

enum { HANDOVERS = 2000000 };
static pthread_mutex_t handover = PTHREAD_MUTEX_INITIALIZER;
static nvtxRangeId_t handed;
static int handovers;

/* Whichever thread has the mutex next ends the range. */
static void *hand_over(void *unused) {
    for (int is_done = 0; !is_done;) {
        if (pthread_mutex_trylock(&handover) != 0) continue;
        if (handed) nvtxRangeEnd(handed);
        is_done = handovers == HANDOVERS;
        handovers += !is_done;
        handed = is_done ? 0 : nvtxRangeStartA("handed over");
        pthread_mutex_unlock(&handover);
    }
    return unused;
}

SCENARIO(handed_over) { run_threads(2, hand_over); }
