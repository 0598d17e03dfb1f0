/* More names than the tables hold. */
#include "scenario.h"

static const char *numbered(const char *stem, int number) {
    static char name[32];
    snprintf(name, sizeof name, "%s %d", stem, number);
    return name;
}

SCENARIO(plain_steps) {
    for (int i = 0; i < 10000; i++) range(numbered("step", i), 0);
    range("step 3", 0);
    range("layer 1", 0);
}

SCENARIO(registered_steps) {
    for (int i = 0; i < 10000; i++) {
        range_of(NULL, registered(nvtxDomainRegisterStringA(NULL, numbered("step", i))), 0);
    }
    range_of(NULL, registered(nvtxDomainRegisterStringA(NULL, "step 3")), 0);
    range_of(NULL, registered(nvtxDomainRegisterStringA(NULL, "layer 1")), 0);
}

SCENARIO(many_numbered_families) {
    for (int family = 0; family < 10; family++) {
        for (int i = 0; i < 60; i++) range(numbered(lettered(family), i), 0);
    }
    range("plain", 0);
}

SCENARIO(too_many_ranges) {
    use_virtual_clock();
    for (int i = 0; i < 2000; i++) range(lettered(i), 10);
    range(lettered(0), 10);
}

SCENARIO(too_many_domains) {
    for (int i = 0; i < 66; i++) {
        nvtxDomainHandle_t domain = nvtxDomainCreateA(lettered(i));
        CHECK(domain);
        range_of(domain, named("work"), 0);
    }
}

SCENARIO(too_many_strings) {
    nvtxStringHandle_t strings[6000];
    for (int i = 0; i < 6000; i++) CHECK(strings[i] = nvtxDomainRegisterStringA(NULL, lettered(i)));
    range_of(NULL, registered(strings[4095]), 0);
    range_of(NULL, registered(strings[5999]), 0);
}

SCENARIO(too_many_categories) {
    for (int i = 0; i < 260; i++) nvtxNameCategoryA((uint32_t)i + 1, lettered(i));
    nvtxEventAttributes_t event = named("work");
    for (event.category = 256; event.category <= 260; event.category++) range_of(NULL, event, 0);
}
