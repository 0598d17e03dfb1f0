/* More names than the tables hold. */
#include "scenario.h"

SCENARIO(too_many_ranges) {
    use_virtual_clock();
    for (int i = 0; i < MOST_ROWS + 976; i++) range(lettered(i), 10);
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
    static nvtxStringHandle_t strings[2 * 17576];
    for (int i = 0; i < 2 * 17576; i++) {
        char name[8];
        sprintf(name, "%c%s", 'x' + i / 17576, lettered(i % 17576));
        CHECK(strings[i] = nvtxDomainRegisterStringA(NULL, name));
    }
    range_of(NULL, registered(strings[16383]), 0);
    range_of(NULL, registered(strings[2 * 17576 - 1]), 0);
}

SCENARIO(too_many_categories) {
    for (int i = 0; i < MOST_CATEGORIES + 4; i++) nvtxNameCategoryA((uint32_t)i + 1, lettered(i));
    nvtxEventAttributes_t event = named("work");
    for (event.category = MOST_CATEGORIES; event.category <= MOST_CATEGORIES + 4; event.category++) range_of(NULL, event, 0);
}
