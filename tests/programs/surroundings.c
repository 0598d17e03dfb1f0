/* The strict library beside a C library that fails, and beside simulations of other NVTX headers. */
#include "strict_log.h"

#include <nvtx3/nvToolsExtMem.h>

static int has_no_keys, has_no_fork_handlers, has_no_auxiliary_vector;
static void (*while_preparing)(void);

int __real_pthread_key_create(pthread_key_t *key, void (*destructor)(void *));
int __real_pthread_atfork(void (*before)(void), void (*parent)(void), void (*child)(void));
unsigned long __real_getauxval(unsigned long entry);

int __wrap_pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    if (while_preparing) while_preparing();
    return has_no_keys ? EAGAIN : __real_pthread_key_create(key, destructor);
}

int __wrap_pthread_atfork(void (*before)(void), void (*parent)(void), void (*child)(void)) {
    return has_no_fork_handlers ? ENOMEM : __real_pthread_atfork(before, parent, child);
}

unsigned long __wrap_getauxval(unsigned long entry) { return has_no_auxiliary_vector ? 0 : __real_getauxval(entry); }

static void *one_call(void *unused) {
    nvtxRangePushA("work");
    nvtxRangePop();
    return unused;
}

SCENARIO(no_keys) {
    has_no_keys = 1;
    init();
    for (int i = 0; i < 129; i++) join(start_thread(one_call, NULL));
    finish();
}

SCENARIO(no_fork_handlers) {
    has_no_fork_handlers = 1;
    CHECK(try_init(append_frame, 0) < 0);
    CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_status(), RANGEKEEPER_DEGRADED_NOT_RUNNING);
}

SCENARIO(no_auxiliary_vector) {
    has_no_auxiliary_vector = 1;
    init();
    one_call(NULL);
    finish();
}

/* It has the number of a build id, and another owner. */
__attribute__((used, section(".note.other"), aligned(4))) static const struct {
    uint32_t owner_size, description_size, type;
    char owner[4], description[4];
} other_note = {4, 4, 3, "XYZ", "abc"};

SCENARIO(no_build_id) {
    init();
    one_call(NULL);
    finish();
}

static void *finds_no_lane(void *unused) {
    CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_ERROR_FULL);
    return unused;
}

static const rangekeeper_budget plan = {.size = sizeof plan, .name = "plan", .max_ns = 1};
static int sets_a_budget;

/* As a signal handler on this thread would, and then another thread that waits in vain. */
static void interfere(void) {
    CHECK_EQ(try_init(append_frame, 0), RANGEKEEPER_ERROR_BUSY);
    CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_ERROR_BUSY);
    if (sets_a_budget) CHECK_EQ(rangekeeper_set_budget(&plan), RANGEKEEPER_ERROR_BUSY);
    else join(start_thread(finds_no_lane, NULL));
}

SCENARIO(calls_while_preparing) {
    while_preparing = interfere;
    init();
    join(start_thread(one_call, NULL));
    finish();
}

SCENARIO(a_budget_while_preparing) {
    while_preparing = interfere, sets_a_budget = 1;
    init();
    poll_until_done();
    CHECK(rangekeeper_status() & RANGEKEEPER_DEGRADED_CONFIGURATION_REFUSED);
}

static void *fork_and_exit(void *unused) {
    one_call(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* Its destructor comes after the library's, whose key is older. */
        pthread_key_t last;
        CHECK_EQ(__real_pthread_key_create(&last, (void (*)(void *))(void (*)(void))_exit), 0);
        pthread_setspecific(last, (void *)256);
    } else {
        wait_for_success(child);
    }
    return unused;
}

SCENARIO(thread_exits_in_a_child) {
    init();
    join(start_thread(fork_and_exit, NULL));
    finish();
}

/* ---- Other headers ---- */

typedef int get_module(int module, void ****slots, unsigned *count);
struct callbacks {
    size_t size;
    get_module *get;
};
struct segment {
    size_t id, count;
    void **slots;
};
struct extension {
    uint16_t version, size, module, compatibility;
    size_t segment_count;
    const struct segment *segments;
};
int rangekeeper_internal_inject(const struct callbacks *(*get_table)(uint32_t));
int rangekeeper_internal_inject_extension(const struct extension *extension);

static void *functions[3];

/* It has a short first module, lacks the second, and has no table for the third. */
static int few_modules(int module, void ****slots, unsigned *count) {
    static void **table[] = {NULL, &functions[1], &functions[2]};
    *slots = module == 1 ? table : module == 5 ? (void ***)1 : NULL;
    *count = 2;
    return module != 5;
}

static const struct callbacks *few_tables(uint32_t table) {
    static const struct callbacks callbacks = {sizeof callbacks, few_modules};
    return table == 1 ? &callbacks : NULL;
}

SCENARIO(other_headers) {
    CHECK_EQ(rangekeeper_internal_inject(few_tables), 1);
    CHECK(functions[1] && !functions[2]);
    const struct segment segment = {0, 1, &functions[0]};
    const struct extension unknown[] = {{3, 24, 9, 0x100, 1, &segment}, {3, 24, 2, 0x200, 1, &segment}, {3, 24, 2, 0x100, 0, &segment}};
    for (int i = 0; i < 3; i++) CHECK_EQ(rangekeeper_internal_inject_extension(&unknown[i]), 1);
    CHECK(!functions[0]);
    rangekeeper_internal_inject_extension(&(struct extension){3, 24, 2, 0x100, 1, &segment});
    CHECK(functions[0]);
}

static int handles_given(size_t regions) {
    static nvtxMemRegionHandle_t handles[2000];
    nvtxMemRegionsRegister(NULL, &(nvtxMemRegionsRegisterBatch_t){.regionCount = regions});
    nvtxMemRegionsRegister(NULL, &(nvtxMemRegionsRegisterBatch_t){.regionCount = regions, .regionHandleElementsOut = handles});
    int given = 0;
    while (handles[given]) given++;
    return given;
}

SCENARIO(region_handles) {
    CHECK_EQ(handles_given(3), 3);
    CHECK_EQ(handles_given(1500), 1024);
}
