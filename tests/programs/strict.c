/* The strict library's life cycle. */
#include "strict_log.h"
#include "tasks.h"

static const uint64_t SECOND = 1000000000;
static int frames_taken;

static int counting_sink(void *path, const uint8_t *frame, size_t size) {
    CHECK_EQ(size, 1024);
    frames_taken++;
    return append_frame(path, frame, size);
}

static void close_window_of_many_rows(void) {
    for (int i = 0; i < 100; i++) range(lettered(i), 10);
    virtual_now += SECOND;
    poll_until_done();
}

SCENARIO(windows) {
    use_virtual_clock();
    CHECK_EQ(try_init(counting_sink, (uint32_t)atoi(arguments[0])), RANGEKEEPER_OK);
    for (int cycle = 0; cycle < 505; cycle++) {
        range("cycle", SECOND / 100);
        poll_until_done();
        CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
    }
    finish();
    print_number("frames", (uint64_t)frames_taken);
}

SCENARIO(calls_before_init) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("early");
    nvtxStringHandle_t text = nvtxDomainRegisterStringA(domain, "handle");
    CHECK_EQ(rangekeeper_set_label("set", "early"), RANGEKEEPER_OK);
    ranges("before", 10000);
    nvtxRangePushA("across");
    init();
    nvtxRangePop();
    range_of(domain, registered(text), 0);
    finish();
}

static void check_not_running(void) {
    CHECK_EQ(rangekeeper_poll(), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_drain(1), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(rangekeeper_finish(), RANGEKEEPER_ERROR_STATE);
}

SCENARIO(out_of_order) {
    check_not_running();
    init();
    CHECK_EQ(try_init(append_frame, 0), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(try_clock(read_virtual_clock, SECOND), RANGEKEEPER_ERROR_STATE);
    ranges("work", 1);
    finish();
    for (int i = 0; i < 10000; i++) {
        nvtxRangePushA("too late");
        nvtxRangePop();
    }
    CHECK_EQ(rangekeeper_poll(), RANGEKEEPER_ERROR_STATE);
    CHECK_EQ(try_init(append_frame, 0), RANGEKEEPER_ERROR_STATE);
}

SCENARIO(finish_twice) {
    CHECK_EQ(try_init(counting_sink, 0), RANGEKEEPER_OK);
    ranges("work", 1);
    finish();
    int frames = frames_taken;
    ranges("too late", 1);
    CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
    finish();
    CHECK_EQ(frames_taken, frames);
}

SCENARIO(bad_config) {
    CHECK_EQ(rangekeeper_init(NULL), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(rangekeeper_init(&(rangekeeper_config){.sink = append_frame}), RANGEKEEPER_ERROR_ARGUMENT);
    CHECK_EQ(try_init(NULL, 0), RANGEKEEPER_ERROR_ARGUMENT);
    init();
    ranges("work", 1);
    finish();
}

SCENARIO(limited_drain) {
    use_virtual_clock();
    CHECK_EQ(try_init(counting_sink, 0), RANGEKEEPER_OK);
    close_window_of_many_rows();
    CHECK_EQ(frames_taken, 0);
    CHECK_EQ(rangekeeper_drain(0), RANGEKEEPER_MORE);
    CHECK_EQ(rangekeeper_drain(2), RANGEKEEPER_MORE);
    CHECK_EQ(frames_taken, 2);
    finish();
}

/* Refuses each frame once, and expects the same bytes again. */
static int reluctant_sink(void *path, const uint8_t *frame, size_t size) {
    static uint8_t refused[1024];
    static int offers;
    if (offers++ % 2 == 0) {
        memcpy(refused, frame, sizeof refused);
        return 1;
    }
    CHECK_EQ(memcmp(refused, frame, size), 0);
    return append_frame(path, frame, size);
}

SCENARIO(refused_frames) {
    use_virtual_clock();
    CHECK_EQ(try_init(reluctant_sink, 0), RANGEKEEPER_OK);
    close_window_of_many_rows();
    CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_MORE);
    int result = rangekeeper_finish();
    CHECK_EQ(result, RANGEKEEPER_MORE);
    while (result == RANGEKEEPER_MORE) result = rangekeeper_finish();
    CHECK_EQ(result, RANGEKEEPER_OK);
}

SCENARIO(never_drained) {
    use_virtual_clock();
    init();
    for (int window = 0; window < 300; window++) close_window_of_many_rows();
    finish();
}

static int nested_calls;

static int nesting_sink(void *path, const uint8_t *frame, size_t size) {
    CHECK_EQ(rangekeeper_drain(1), RANGEKEEPER_ERROR_BUSY);
    CHECK_EQ(rangekeeper_finish(), RANGEKEEPER_ERROR_BUSY);
    nested_calls++;
    return append_frame(path, frame, size);
}

SCENARIO(drain_during_drain) {
    use_virtual_clock();
    CHECK_EQ(try_init(nesting_sink, 0), RANGEKEEPER_OK);
    close_window_of_many_rows();
    CHECK_EQ(rangekeeper_drain(SIZE_MAX), RANGEKEEPER_OK);
    CHECK(nested_calls > 0);
    finish();
}

static int polling;

static void *poll_too(void *unused) {
    CHECK_EQ(rangekeeper_poll(), RANGEKEEPER_ERROR_BUSY);
    nested_calls++;
    return unused;
}

/* The collector reads the clock, which is the one place to stop inside a poll. */
static uint64_t nesting_clock(void) {
    if (polling) {
        polling = 0;
        run_threads(1, poll_too);
    }
    return virtual_now;
}

SCENARIO(poll_during_poll) {
    CHECK_EQ(try_clock(nesting_clock, SECOND), RANGEKEEPER_OK);
    init();
    ranges("work", 1);
    polling = 1;
    poll_until_done();
    CHECK_EQ(nested_calls, 1);
    finish();
}

SCENARIO(takes_nothing) {
    int descriptors = count_descriptors();
    init();
    ranges("work", 1);
    poll_until_done();
    CHECK_EQ(count_threads(), 1);
    CHECK_EQ(count_descriptors(), descriptors);
    finish();
}

SCENARIO(forked_child) {
    init();
    ranges("before", 100);
    pid_t child = fork();
    if (child == 0) {
        check_not_running();
        init();
        ranges("child", 20);
        finish();
        exit(0);
    }
    wait_for_success(child);
    finish();
}
