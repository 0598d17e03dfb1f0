/* A program under supervision, on either library, with a simulated clock and handlers that keep what they get. */
#ifndef SUPERVISED_H
#define SUPERVISED_H

#ifdef STRICT
#include "strict_log.h"
#else
#include "log_file.h"
#endif

#include <stdatomic.h>

static const uint64_t MS = 1000000;

static _Atomic uint64_t now = 1000000000;
static inline uint64_t read_now(void) { return now; }

static rangekeeper_alarm alarms[64];
static atomic_int alarm_count, polls;
static _Atomic uint32_t last_status;

static inline void on_alarm(void *context, const rangekeeper_alarm *alarm) {
    CHECK(context == alarms && alarm->size == sizeof *alarm && alarm_count < 64);
    alarms[alarm_count] = *alarm;
    alarm_count++;
    errno = EDOM;
}

static inline void on_poll(void *context, uint32_t status) {
    CHECK(context == alarms || !context);
    last_status = status;
    polls++;
}

static inline void set_alarm_handler(void (*handler)(void *, const rangekeeper_alarm *)) {
    rangekeeper_handlers handlers = {sizeof handlers, handler, on_poll, alarms};
    CHECK_EQ(rangekeeper_set_handlers(&handlers), RANGEKEEPER_OK);
}

static inline void set(rangekeeper_budget budget) {
    budget.size = sizeof budget;
    CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
}

/* More than the rest of one round and all of the next take in these scenarios. */
enum { ENOUGH_POLLS = 12 };

/* Returns when a whole round has been made since the call. */
static inline void collect(void) {
#ifdef STRICT
    poll_until_done();
    rangekeeper_drain(SIZE_MAX);
#else
    for (int before = polls; polls < before + ENOUGH_POLLS;) sleep_ms(1);
#endif
}

static inline void begin(void) {
    CHECK_EQ(try_clock(read_now, 1000000000), RANGEKEEPER_OK);
    set_alarm_handler(on_alarm);
#ifdef STRICT
    init();
#endif
}

static inline void end(void) {
#ifdef STRICT
    finish();
#endif
}

static inline void wait_for(uint64_t nanos) { now += nanos; }

static inline void timed(const char *name, uint64_t nanos) {
    int level = nvtxRangePushA(name);
    now += nanos;
    CHECK_EQ(nvtxRangePop(), level);
}

static inline void expect(int index, uint32_t kind, const char *name, uint64_t observed_ms, uint64_t limit_ms) {
    collect();
    CHECK_EQ(alarm_count, index + 1);
    CHECK_EQ(alarms[index].kind, kind);
    CHECK(strcmp(alarms[index].name, name) == 0);
    CHECK_EQ(alarms[index].observed_ns, observed_ms * MS);
    CHECK_EQ(alarms[index].limit_ns, limit_ms * MS);
}

static inline void expect_status(uint32_t status, const char *text) {
    collect();
    CHECK_EQ(last_status, status);
    CHECK_EQ(rangekeeper_status(), status);
    CHECK(strstr(rangekeeper_status_text(status), text));
}

#endif
