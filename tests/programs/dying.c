/* Programs that die, with either library. */
#include "log_file.h"
#include "strict_log.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/resource.h>

static int is(const char *argument, const char *word) { return argument && strcmp(argument, word) == 0; }

/* With HANDLER set, the program ends its run by the C call, as the strict library needs it to. */
static void begin(void) {
    CHECK_EQ(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}), 0);
    static char stack[1 << 16];
    if (!getenv("HANDLER")) return;
    CHECK_EQ(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL), 0);
    struct sigaction action = {.sa_handler = rangekeeper_end_by_signal, .sa_flags = SA_ONSTACK};
    for (int *signal = (int[]){SIGTERM, SIGABRT, SIGSEGV, 0}; *signal; signal++) sigaction(*signal, &action, NULL);
}

static void send_after(int signal, uint64_t nanos) {
    timer_t timer;
    CHECK_EQ(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = signal}, &timer), 0);
    struct itimerspec once = {.it_value = {(time_t)(nanos / 1000000000), (long)(nanos % 1000000000)}};
    CHECK_EQ(timer_settime(timer, 0, &once, NULL), 0);
}

static volatile int is_endless = 1;

static int overflow(volatile char *outer) {
    volatile char frame[512];
    frame[0] = outer[0];
    return is_endless ? overflow(frame) + frame[1] : 0;
}

static void die(const char *way) {
    if (is(way, "abort")) abort();
    if (is(way, "fault")) *(volatile int *)(uintptr_t)is_endless = 0;
    if (is(way, "overflow")) overflow((volatile char *)way);
    if (is(way, "_exit")) _exit(0);
    if (is(way, "exec")) execl("/bin/true", "true", (char *)NULL);
    if (is(way, "daemon")) _exit(daemon(1, 1));
    if (is(way, "terminate")) kill(getpid(), SIGTERM);
    if (is(way, "interrupt")) kill(getpid(), SIGINT);
    for (;;) pause();
}

/* ---- At any moment ---- */

enum { MOST_STEPS = 1 << 20 };

/* It outlives the process: the number of steps, and when each ended. */
static _Atomic uint64_t *open_journal(void) {
    int file = open("journal", O_RDWR | O_CREAT, 0600);
    CHECK_EQ(ftruncate(file, 8 * (1 + MOST_STEPS)), 0);
    return mmap(NULL, 8 * (1 + MOST_STEPS), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

/* Takes a way to die, after how many microseconds, and a pause between two steps. */
SCENARIO(steps) {
    const char *way = arguments[0];
    if (is(way, "worker")) {
        pid_t child = fork();
        if (child) wait_for_success(child), _exit(0);
        way = "_exit";
    }
    begin();
#ifdef STRICT
    init();
#endif
    _Atomic uint64_t *journal = open_journal();
    uint64_t life = 1000 * strtoull(arguments[1], NULL, 10), end = clock_ns(CLOCK_MONOTONIC) + life;
    int is_sent = is(way, "kill") || is(way, "terminate");
    nvtxRangePushA("life");
    if (is_sent) send_after(is(way, "kill") ? SIGKILL : SIGTERM, life);
    for (uint64_t step = 1; step <= MOST_STEPS && (is_sent || clock_ns(CLOCK_MONOTONIC) < end); step++) {
        nvtxRangePushA("step");
        for (int i = 0; i < 20; i++) nvtxRangePushA(lettered((int)step % 5 * 20 + i)), nvtxRangePop();
        nvtxRangePop();
        journal[step] = clock_ns(CLOCK_MONOTONIC);
        journal[0] = step;
#ifdef STRICT
        if (step % 400 == 0) rangekeeper_poll(), rangekeeper_drain(SIZE_MAX);
#endif
        if (arguments[2]) usleep((useconds_t)atoi(arguments[2]));
    }
    die(is_sent ? "wait" : way);
}

/* ---- In a known place ---- */

static void *work(void *way) {
    nvtxNameOsThreadA((uint32_t)gettid(), "planner");
    for (int cycle = 0; cycle < 3; cycle++) range("cycle", cycle == 1 ? 6000000 : 500000);
    nvtxRangePushA("smooth");
    nvtxRangePushA("qp_warm_start");
    if (is(way, "terminate")) raise(SIGTERM);
    die(way);
    return NULL;
}

/* On a thread of its own, after one cycle of three has taken 6 ms. */
SCENARIO(inside) {
    begin();
    use_virtual_clock();
    join(start_thread(work, arguments[0]));
}

SCENARIO(hangs) {
    ranges("before", 1);
    nvtxRangePushA("hung");
    die("wait");
}

static atomic_int sleepers;

static void *stay_deep(void *unused) {
    for (int i = 0; i < 60; i++) nvtxRangePushA("deep");
    sleepers++;
    die("wait");
    return unused;
}

SCENARIO(behind_more_open_ranges_than_are_listed) {
    begin();
    for (int i = 0; i < 5; i++) start_thread(stay_deep, NULL);
    while (sleepers < 5) sleep_ms(1);
    nvtxRangePushA("last");
    abort();
}

#ifdef STRICT
static int is_armed, interruption = SIGTERM;

static uint64_t read_and_raise(void) {
    if (is_armed) is_armed = 0, raise(interruption);
    return virtual_now;
}

static int append_and_raise(void *path, const uint8_t *frame, size_t size) {
    if (is_armed) is_armed = 0, raise(interruption);
    return append_frame(path, frame, size);
}

/* Neither a number that is no signal nor a signal before the run has begun has anything to end. */
SCENARIO(nothing_to_end) {
    rangekeeper_end_by_signal(SIGURG);
    ranges("before", 1);
    rangekeeper_end_by_signal(0);
    rangekeeper_end_by_signal(SIGTERM);
}

/* The signal comes in a poll, a drain or a pop. It may be a crash's, or the process may have no timers. */
SCENARIO(interrupted) {
    begin();
    if (arguments[1] && is(arguments[1], "crash")) interruption = SIGABRT;
    else if (arguments[1]) CHECK_EQ(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}), 0);
    CHECK_EQ(try_clock(read_and_raise, 1000000000), RANGEKEEPER_OK);
    CHECK_EQ(try_init(append_and_raise, 1), RANGEKEEPER_OK);
    ranges("before", 3);
    virtual_now += 2000000;
    poll_until_done();
    nvtxRangePushA("before");
    if (!is(arguments[0], "pop")) nvtxRangePop();
    is_armed = 1;
    if (is(arguments[0], "poll")) rangekeeper_poll();
    else if (is(arguments[0], "drain")) rangekeeper_drain(1);
    else nvtxRangePop();
    die("wait");
}
#else

/* ---- Beside the host's own handlers ---- */

static struct sigaction before;
static volatile sig_atomic_t heard;

static void chain(int signal, siginfo_t *cause, void *context) {
    heard++;
    if (before.sa_handler != SIG_DFL) before.sa_sigaction(signal, cause, context);
}

static int is_default(int signal) {
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

SCENARIO(own_handlers) {
    struct sigaction own = {.sa_sigaction = chain, .sa_flags = SA_SIGINFO};
    CHECK(is_default(SIGINT));
    signal(SIGHUP, SIG_IGN);
    sigaction(SIGINT, &own, NULL);
    nvtxMarkA("first");
    CHECK(!is_default(SIGTERM) && is_default(SIGPROF));
    raise(SIGHUP), raise(SIGINT);
    sigaction(SIGTERM, &own, &before);
    raise(SIGTERM);
    CHECK_EQ(heard, 2);
    nvtxMarkA("last");
}

/* The signal is let in only while the program waits. */
SCENARIO(in_ppoll) {
    sigset_t blocked, open;
    nvtxMarkA("first");
    sigemptyset(&blocked), sigaddset(&blocked, SIGTERM), sigprocmask(SIG_BLOCK, &blocked, &open);
    raise(SIGTERM);
    ppoll(NULL, 0, NULL, &open);
}

static void crash_on_alarm(void *context, const rangekeeper_alarm *alarm) { (void)context, (void)alarm, die("fault"); }

SCENARIO(in_a_handler) {
    begin();
    use_virtual_clock();
    rangekeeper_set_handlers(&(rangekeeper_handlers){sizeof(rangekeeper_handlers), crash_on_alarm, NULL, NULL});
    range("cycle", 6000000);
    die("wait");
}

static void *stay_busy(void *unused) {
    for (sleepers++;;) nvtxRangePushA("busy"), nvtxRangePop();
    return unused;
}

/* Takes their number, and perhaps a way to die. */
SCENARIO(beside_busy_threads) {
    ranges("main", 5);
    for (int i = 0; i < atoi(arguments[0]); i++) start_thread(stay_busy, NULL);
    while (sleepers < atoi(arguments[0])) sleep_ms(1);
    sleep_ms(30);
    if (arguments[1]) die(arguments[1]);
}

static atomic_int is_inside;

static uint64_t read_slowly(void) {
    is_inside = 1;
    sleep_ms(20);
    is_inside = 0;
    return 1;
}

/* The signal comes while the library's thread is in a poll. */
SCENARIO(raises_beside_a_poll) {
    nvtxMarkA("first");
    CHECK_EQ(rangekeeper_use_time_base(read_slowly), RANGEKEEPER_OK);
    while (!is_inside) sleep_ms(1);
    raise(SIGTERM);
    _exit(42);
}

/* As strict ISO C has `signal` do it. */
SCENARIO(puts_the_handler_back) {
    nvtxMarkA("first");
    sysv_signal(SIGTERM, sysv_signal(SIGTERM, SIG_IGN));
    raise(SIGTERM);
}

/* The stack is enough for the kernel and a small handler. */
SCENARIO(with_a_small_signal_stack) {
    size_t size = (size_t)sysconf(_SC_MINSIGSTKSZ) + 256, guard = 1 << 16;
    char *memory = mmap(NULL, 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK_EQ(mprotect(memory + guard, guard, PROT_READ | PROT_WRITE), 0);
    CHECK_EQ(sigaltstack(&(stack_t){.ss_sp = memory + guard, .ss_size = size}, NULL), 0);
    nvtxMarkA("first");
    raise(SIGTERM);
}
#endif
