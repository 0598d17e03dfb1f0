/* Push/pop ranges. */
#include "scenario.h"

SCENARIO(levels) {
    for (int level = 0; level < 3; level++) CHECK_EQ(nvtxRangePushA("nested"), level);
    for (int level = 2; level >= 0; level--) CHECK_EQ(nvtxRangePop(), level);
}

static void *push_at_level_zero(void *unused) {
    CHECK_EQ(nvtxRangePushA("thread"), 0);
    CHECK_EQ(nvtxRangePop(), 0);
    return unused;
}

SCENARIO(levels_per_thread) {
    CHECK_EQ(nvtxRangePushA("main"), 0);
    run_threads(2, push_at_level_zero);
    CHECK_EQ(nvtxRangePop(), 0);
}

SCENARIO(known_durations) {
    use_virtual_clock();
    const uint64_t durations[] = {2000, 4000, 4000, 4000, 5000, 5000, 7000, 9000};
    for (int i = 0; i < 8; i++) range("work", durations[i]);
}

SCENARIO(self_time) {
    use_virtual_clock();
    nvtxDomainHandle_t other = nvtxDomainCreateA("other");
    nvtxRangePushA("outer");
    virtual_now += 1;
    nvtxRangePushA("middle");
    virtual_now += 20;
    range("inner", 300);
    nvtxRangePop();
    range("inner", 4000);
    range_of(other, named("aside"), 50000);
    nvtxRangePop();
}

SCENARIO(interleaved_domains) {
    use_virtual_clock();
    nvtxDomainHandle_t a = nvtxDomainCreateA("a"), b = nvtxDomainCreateA("b");
    CHECK_EQ(push_in(a, "work"), 0);
    virtual_now += 1;
    CHECK_EQ(push_in(b, "work"), 0);
    virtual_now += 20;
    CHECK_EQ(nvtxDomainRangePop(a), 0);
    virtual_now += 300;
    CHECK_EQ(nvtxDomainRangePop(b), 0);
}

SCENARIO(null_domain) {
    CHECK_EQ(push_in(NULL, "work"), 0);
    CHECK_EQ(nvtxRangePushA("work"), 1);
    CHECK_EQ(nvtxDomainRangePop(NULL), 1);
    CHECK_EQ(nvtxRangePop(), 0);
}

SCENARIO(unmatched_pops) {
    use_virtual_clock();
    nvtxDomainHandle_t empty = nvtxDomainCreateA("empty");
    CHECK_EQ(nvtxRangePop(), -1);
    CHECK_EQ(nvtxRangePushA("open"), 0);
    virtual_now += 10;
    CHECK_EQ(nvtxDomainRangePop(empty), -1);
    virtual_now += 200;
    CHECK_EQ(nvtxRangePop(), 0);
    CHECK_EQ(nvtxRangePop(), -1);
}

SCENARIO(leaked_pushes) {
    use_virtual_clock();
    for (int cycle = 0; cycle < 10000; cycle++) {
        CHECK_EQ(nvtxRangePushA("leak"), cycle);
        range("balanced", 70);
    }
}

SCENARIO(inner_leak) {
    for (int cycle = 0; cycle < 10; cycle++) {
        nvtxRangePushA("cycle");
        nvtxRangePushA("leak");
        nvtxRangePop();
    }
}

SCENARIO(leak_in_another_domain) {
    use_virtual_clock();
    nvtxDomainHandle_t leaky = nvtxDomainCreateA("leaky");
    nvtxRangePushA("mission");
    for (int cycle = 0; cycle < 1000; cycle++, virtual_now++) push_in(leaky, "leak");
    CHECK_EQ(nvtxRangePop(), 0);
}

SCENARIO(deep_recursion) {
    use_virtual_clock();
    for (int level = 0; level < 100; level++) CHECK_EQ(nvtxRangePushA("recurse"), level);
    for (int level = 99; level >= 0; level--) {
        virtual_now++;
        CHECK_EQ(nvtxRangePop(), level);
    }
    CHECK_EQ(nvtxRangePushA("afterwards"), 0);
    CHECK_EQ(nvtxRangePop(), 0);
}

SCENARIO(open_at_exit) {
    range("closed", 0);
    nvtxRangePushA("open");
    nvtxRangePushA("open");
    nvtxRangeStartA("open");
}
