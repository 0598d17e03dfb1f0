/* What the host program must not notice: signals, errno, descriptors and threads. */
#include "log_file.h"
#include "tasks.h"

#include <nvtx3/nvToolsExtMem.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

static const char *const library_threads[] = {"rk-collect", "rk-write", "rk-sample"};

SCENARIO(signal_state) {
    nvtxMarkA("attaches");
    const char *keys[] = {"SigBlk", "SigIgn", "SigCgt"};
    /* The C library keeps signals 32 to 34 for itself, and sets them up with the first thread. */
    for (int i = 0; i < 3; i++) {
        print_number(keys[i], strtoull(thread_status(getpid(), keys[i]), NULL, 16) & ~(7ull << 31));
    }
}

SCENARIO(library_threads_block_signals) {
    for (int i = 0; i < 3; i++) {
        const char *mask = thread_status(thread_named(library_threads[i]), "SigBlk");
        uint64_t blocked = strtoull(mask, NULL, 16);
        for (int number = 1; number <= SIGRTMAX; number++) {
            if (number == SIGKILL || number == SIGSTOP || (number > 31 && number < SIGRTMIN)) continue;
            CHECK_EQ(blocked >> (number - 1) & 1 ? number : 0, number);
        }
    }
}

/* If another thread could take the signal, its default action would end the process. */
SCENARIO(waits_for_signal) {
    ranges("work", 1);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    kill(getpid(), SIGTERM);
    sleep_ms(50);
    CHECK_EQ(sigwaitinfo(&set, NULL), SIGTERM);
}

#define KEEPS_ERRNO(call) (errno = EDOM, (void)(call), check_eq(errno, EDOM, "errno after " #call, __LINE__))

static void *call_with_errno(void *unused) {
    nvtxRangeId_t id;
    KEEPS_ERRNO(nvtxRangePushA("attaches"));
    KEEPS_ERRNO(nvtxRangePop());
    KEEPS_ERRNO(id = nvtxRangeStartW(L"wide"));
    KEEPS_ERRNO(nvtxRangeEnd(id));
    KEEPS_ERRNO(nvtxMarkA("mark"));
    KEEPS_ERRNO(nvtxDomainRegisterStringA(nvtxDomainCreateA("domain"), "text"));
    KEEPS_ERRNO(nvtxNameOsThreadA(0x7fffffff, "no such thread"));
    KEEPS_ERRNO(rangekeeper_attach_thread());
    KEEPS_ERRNO(rangekeeper_set_label("key", "value"));
    return unused;
}

/* The child's first call starts a run, which opens the log again. */
SCENARIO(errno_is_kept) {
    CHECK_EQ(errno, 0);
    call_with_errno(NULL);
    run_threads(1, call_with_errno);
    pid_t child = fork();
    if (child == 0) {
        call_with_errno(NULL);
        exit(0);
    }
    wait_for_success(child);
}

SCENARIO(errno_at_start) { CHECK_EQ(errno, 0); }

static void check_log_descriptor(void) {
    struct stat log, file;
    CHECK_EQ(stat(getenv("RANGEKEEPER_OUT"), &log), 0);
    int descriptors[64], found = 0, appending = 0;
    for (int i = list_numbers("/proc/self/fd", descriptors); i-- > 0;) {
        int fd = descriptors[i];
        if (fstat(fd, &file) != 0 || file.st_dev != log.st_dev || file.st_ino != log.st_ino) continue;
        CHECK(fd > 2);
        CHECK(fcntl(fd, F_GETFD) & FD_CLOEXEC);
        appending += (fcntl(fd, F_GETFL) & O_APPEND) != 0;
        found++;
    }
    CHECK(found == 2 && appending == 1);
}

SCENARIO(log_descriptor) {
    ranges("work", 1);
    check_log_descriptor();
}

SCENARIO(start_without_standard_streams) {
    setenv("RANGEKEEPER_OUT", arguments[0], 1);
    for (int fd = 0; fd <= 2; fd++) close(fd);
    CHECK(execl("/proc/self/exe", "host", "standard_streams_stay_closed", NULL) == 0);
}

SCENARIO(standard_streams_stay_closed) {
    ranges("work", 1);
    for (int fd = 0; fd <= 2; fd++) CHECK_EQ(fcntl(fd, F_GETFD), -1);
    check_log_descriptor();
}

SCENARIO(prints) {
    printf("before, ");
    ranges("work", 1);
    printf("after");
}

SCENARIO(file_size_limit) {
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096}), 0);
    for (int i = 0; i < 500; i++) range(lettered(i), 0);
}

SCENARIO(switched_off) {
    CHECK_EQ(nvtxRangePushA("work"), NVTX_NO_PUSH_POP_TRACKING);
    CHECK_EQ(nvtxRangePop(), NVTX_NO_PUSH_POP_TRACKING);
    CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_set_label("key", "value"), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(count_threads(), 1);
}

SCENARIO(started_at_load) {
    CHECK_EQ(count_threads(), 4);
    CHECK_EQ(access(getenv("RANGEKEEPER_OUT"), F_OK), 0);
}

static void print_scheduling(const char *key, int thread) {
    struct sched_param parameters;
    CHECK_EQ(sched_getparam(thread, &parameters), 0);
    printf("%s: %s %d on %s\n", key, sched_getscheduler(thread) == SCHED_FIFO ? "fifo" : "normal",
           parameters.sched_priority, thread_status(thread, "Cpus_allowed_list"));
}

/* Once a frame is written, both threads have been through their set-up. */
SCENARIO(scheduling) {
    wait_for_frame();
    print_scheduling("main", getpid());
    for (int i = 0; i < 3; i++) print_scheduling(library_threads[i], thread_named(library_threads[i]));
}

SCENARIO(may_use_fifo) {
    print_number("allowed", sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){7}) == 0);
}

SCENARIO(forks_while_off) {
    nvtxMemRegionHandle_t handle = NULL;
    pid_t child = fork();
    nvtxMemRegionsRegister(NULL, &(nvtxMemRegionsRegisterBatch_t){.regionCount = 1, .regionHandleElementsOut = &handle});
    CHECK(handle == NULL);
    CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_ERROR_STATE);
    if (child != 0) wait_for_success(child);
}
