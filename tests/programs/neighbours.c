/* What the strict library asks of its process and leaves to it. The link leads two of the C library's functions here. */
#define STRICT
#include "schema.h"
#include "supervised.h"

#include <elf.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/resource.h>

/* ---- Signals ---- */

static int sleeps, signal_to_end_by;

int __real_nanosleep(const struct timespec *time, struct timespec *left);
int __wrap_nanosleep(const struct timespec *time, struct timespec *left) { return sleeps++, __real_nanosleep(time, left); }

static uint64_t read_and_end(void) {
    int signal = signal_to_end_by;
    signal_to_end_by = 0;
    if (signal) rangekeeper_end_by_signal(signal), _exit(5);
    return now;
}

/* A thread that has crashed inside a call will never leave it. */
SCENARIO(a_crash_inside_a_call) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    CHECK_EQ(try_clock(read_and_end, 1000000000), RANGEKEEPER_OK);
    init(), timed("before", 1);
    signal_to_end_by = SIGFPE;
    nvtxRangePushA("crash");
}

static long refusals;

static int end_in_the_sink(void *path, const uint8_t *frame, size_t size) {
    (void)path, (void)frame, (void)size;
    if (refusals-- > 0) return 1;
    sigset_t all;
    sigfillset(&all), sigprocmask(SIG_BLOCK, &all, NULL);
    sleeps = 0, rangekeeper_end_by_signal(SIGUSR1);
    struct sigaction action;
    sigaction(SIGUSR1, NULL, &action);
    CHECK(sleeps == 0 && (action.sa_flags & SA_ONSTACK) && (action.sa_flags & SA_RESTART));
    _exit(0);
}

/* The argument is how often the sink refuses its frame before that, so that the drain is not the flush's. */
SCENARIO(a_signal_inside_a_drain) {
    refusals = atol(arguments[0]);
    CHECK_EQ(try_init(end_in_the_sink, 0), RANGEKEEPER_OK);
    rangekeeper_flush(), rangekeeper_drain(1), _exit(5);
}

/* ---- Keys of threads ---- */

static pthread_key_t first_free_key(void) {
    pthread_key_t key;
    CHECK(pthread_key_create(&key, NULL) == 0 && pthread_key_delete(key) == 0);
    return key;
}

static long key_before = -1;

/* It comes after the library's own destructor. */
static void after_unloading(void) {
    if (key_before >= 0) CHECK_EQ(first_free_key(), key_before);
}
__attribute__((used, section(".fini_array.00100"))) static void (*const last)(void) = after_unloading;

SCENARIO(keys) {
    key_before = first_free_key();
    init();
    pthread_key_t after = first_free_key();
    CHECK(after != key_before);
    pid_t child = fork();
    if (child == 0) init(), _exit(first_free_key() != after);
    wait_for_success(child);
}

static void *name_itself(void *unused) { return nvtxNameOsThreadA((uint32_t)gettid(), "worker"), unused; }

SCENARIO(threads_that_only_name_themselves) {
    init();
    for (int i = 0; i < 1100; i++) join(start_thread(name_itself, NULL));
    finish();
}

/* ---- A simulation of a static executable, which has no header that says where its headers are ---- */

static _Alignas(4096) struct {
    Elf64_Ehdr file;
    Elf64_Phdr segments[2];
    struct { Elf64_Nhdr head; char owner[4]; uint8_t id[4]; } note;
} image;
static int is_simulated;

unsigned long __real_getauxval(unsigned long entry);
unsigned long __wrap_getauxval(unsigned long entry) {
    return is_simulated && entry == AT_PHDR ? (unsigned long)image.segments : is_simulated && entry == AT_PHNUM ? 2 : __real_getauxval(entry);
}

/* The argument says whether its note is loaded, or begins just past what is. */
SCENARIO(a_static_executable) {
    const size_t at = (size_t)((char *)&image.note - (char *)&image);
    image.segments[0] = (Elf64_Phdr){.p_type = PT_LOAD, .p_vaddr = 0x400000, .p_memsz = at + (size_t)atol(arguments[0]) * sizeof image.note};
    image.segments[1] = (Elf64_Phdr){.p_type = PT_NOTE, .p_vaddr = 0x400000 + at, .p_filesz = sizeof image.note};
    image.note = (typeof(image.note)){{4, 4, NT_GNU_BUILD_ID}, "GNU", {0x12, 0x34, 0xAB, 0xCD}};
    is_simulated = 1, init(), is_simulated = 0;
    finish();
}

/* ---- Handles ---- */

/* They are offset by the library's address, so that those of another copy of it are unknown here. */
SCENARIO(handles_of_another_runtime) {
    begin();
    uintptr_t domain = (uintptr_t)nvtxDomainCreateA("own"), id = nvtxRangeStartA("open");
    const uintptr_t statics = (uintptr_t)&image, near = 1 << 28;
    CHECK(domain - statics + near < 2 * near && (id >> 16) - statics + near < 2 * near);
    nvtxRangeEnd(id);
    finish();
}
