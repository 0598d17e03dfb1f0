/* Services for the watchdog's tests. Each goes from one step to the next when the test makes a file. */
#include "scenario.h"

#include <fcntl.h>
#include <sys/socket.h>

static int is_told(const char *step) { return access(step, F_OK) == 0; }

static void wait_to(const char *step) {
    while (!is_told(step)) sleep_ms(2);
}

static void loop_until(const char *step) {
    while (!is_told(step)) {
        nvtxRangePushA("cycle");
        nvtxRangePop();
        sleep_ms(2);
    }
}

/* These three know nothing of Rangekeeper. */
SCENARIO(steady) { loop_until("end"); }

SCENARIO(silent) { wait_to("end"); }

SCENARIO(hangs) {
    loop_until("hang");
    nvtxRangePushA("cycle");
    wait_to("resume");
    nvtxRangePop();
    loop_until("end");
}

#ifndef NOT_RELINKED
static void tell(const char *step) { CHECK_EQ(close(creat(step, 0600)), 0); }

static void wait_for_supervision(void) {
    while (rangekeeper_status() != RANGEKEEPER_SUPERVISING) sleep_ms(1);
}

static void set_budget(rangekeeper_budget budget) {
    budget.size = sizeof budget;
    CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
}

SCENARIO(odd_names) {
    rangekeeper_timeouts timeouts = {.size = sizeof timeouts, .startup_ns = 1};
    CHECK_EQ(rangekeeper_set_timeouts(&timeouts), RANGEKEEPER_OK);
    const char *name = "a\nWATCHDOG=1\r\xff\xc3\xa9\xef\xbf\xbf\xc2\x85\xe2\x82";
    nvtxMarkA("begun");
    wait_to("set");
    set_budget((rangekeeper_budget){.name = name, .domain = "d\nREADY=1", .period_ns = 1});
    set_budget((rangekeeper_budget){.name = "cycle", .period_ns = 1});
    wait_to("run");
    push_in(nvtxDomainCreateA("d\nREADY=1"), name);
    wait_to("end");
}

/* As a daemon does. It then puts a socket of its own under the number that the library had. */
SCENARIO(tidies_up) {
    loop_until("tidy");
    CHECK_EQ(clearenv(), 0);
    CHECK_EQ(fcntl(1000, F_GETFD), FD_CLOEXEC);
    int pair[2];
    CHECK_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair), 0);
    CHECK_EQ(dup2(pair[0], 1000), 1000);
    set_budget((rangekeeper_budget){.name = "cycle", .max_ns = UINT64_MAX / 4});
    loop_until("end");
    CHECK_EQ(recv(pair[1], &(char){0}, 1, MSG_DONTWAIT), -1);
}

/* The child supervises, and lives on through several of its polls. */
SCENARIO(child) {
    set_budget((rangekeeper_budget){.name = "cycle", .max_ns = UINT64_MAX / 4});
    nvtxMarkA("begun");
    wait_for_supervision();
    sleep_ms(50);
}

/* The parent has no budget, so any feed would be a child's. */
SCENARIO(parent) {
    for (int execs = 0; execs < 2; execs++) {
        pid_t id = fork();
        if (id == 0) {
            if (execs) CHECK(execvp(arguments[0], arguments) != -1);
            child();
            exit(0);
        }
        wait_for_success(id);
    }
}

SCENARIO(supervises) {
    nvtxMarkA("begun");
    wait_for_supervision();
    sleep_ms(30);
}

static _Atomic int polls;

static void count_poll(void *context, uint32_t status) {
    (void)context;
    polls += status == RANGEKEEPER_SUPERVISING;
}

SCENARIO(polls_often) {
    rangekeeper_handlers handlers = {.size = sizeof handlers, .on_poll = count_poll};
    CHECK_EQ(rangekeeper_set_handlers(&handlers), RANGEKEEPER_OK);
    nvtxMarkA("begun");
    while (polls < atoi(arguments[0])) sleep_ms(2);
    tell("polled");
    wait_to("end");
}

/* It makes more frames than the queue holds. */
SCENARIO(flushes) {
    for (int flushed = 0; flushed < 300;) {
        ranges("cycle", 1);
        int result = rangekeeper_flush();
        CHECK(result == RANGEKEEPER_OK || result == RANGEKEEPER_ERROR_BUSY);
        flushed += result == RANGEKEEPER_OK;
    }
    wait_for_supervision();
}

SCENARIO(is_not_started) { CHECK_EQ(rangekeeper_attach_thread(), RANGEKEEPER_ERROR_STATE); }
#endif
