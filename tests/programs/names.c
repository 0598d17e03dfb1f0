/* Names, domains, registered strings and categories. */
#include "scenario.h"

#include <sys/mman.h>
#include <wchar.h>

SCENARIO(created_twice) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("Größe");
    CHECK(domain && domain == nvtxDomainCreateA("Größe") && domain == nvtxDomainCreateW(L"Größe"));
    nvtxStringHandle_t text = nvtxDomainRegisterStringA(domain, "路径 🚗");
    CHECK(text && text == nvtxDomainRegisterStringW(domain, L"路径 🚗"));

    nvtxEventAttributes_t wide = named(NULL);
    wide.messageType = NVTX_MESSAGE_TYPE_UNICODE;
    wide.message.unicode = L"路径 🚗";
    range_of(domain, wide, 0);
    range_of(domain, named("路径 🚗"), 0);
    range_of(domain, registered(text), 0);
}

SCENARIO(registered_for_every_range) {
    for (int i = 0; i < 10000; i++) {
        nvtxDomainHandle_t domain = nvtxDomainCreateA("python");
        range_of(domain, registered(nvtxDomainRegisterStringA(domain, "call")), 0);
    }
}

SCENARIO(destroyed_domain) {
    for (int i = 0; i < 100; i++) {
        nvtxDomainHandle_t domain = nvtxDomainCreateA("plugin");
        range_of(domain, named("work"), 0);
        nvtxDomainDestroy(domain);
    }
}

SCENARIO(reused_buffer) {
    const char *narrow_names[] = {"plan", "planner", "pla", "plot"};
    const wchar_t *wide_names[] = {L"plan", L"planner", L"pla", L"plot"};
    char narrow[16];
    wchar_t wide[16];
    for (int i = 0; i < 40; i++) {
        nvtxRangePushA(strcpy(narrow, narrow_names[i % 4]));
        strcpy(narrow, "too late");
        nvtxRangePop();
        nvtxRangePushW(wcscpy(wide, wide_names[i % 4]));
        wcscpy(wide, L"too late");
        nvtxRangePop();
    }
}

/* Copies a value to the very end of a page that an unreadable one follows. */
static void *at_page_edge(const void *value, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    CHECK_EQ(mprotect(pages + page, page, PROT_NONE), 0);
    return memcpy(pages + page - size, value, size);
}

SCENARIO(freed_buffer) {
    char *text = at_page_edge("gone", 5);
    nvtxDomainHandle_t domain = nvtxDomainCreateA(text);
    nvtxStringHandle_t handle = nvtxDomainRegisterStringA(domain, text);
    nvtxRangePushA(text);
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    CHECK_EQ(mprotect(text + 5 - page, page, PROT_NONE), 0);
    nvtxRangePop();
    range_of(domain, registered(handle), 0);
}

SCENARIO(long_names) {
    char name[1000] = {0};
    range(memset(name, 'a', 255), 0);
    range(memset(name, 'b', 999), 0);
    name[998] = 'c';
    range(name, 0);
    for (int i = 0; i < 999; i++) name[i] = i < 998 ? "é"[i % 2] : 0;
    range(name, 0);
    wchar_t wide[100] = {0};
    nvtxRangePushW(wmemset(wide, L'🚗', 99));
    nvtxRangePop();
}

SCENARIO(invalid_text) {
    range("caf\xe9", 0);
    nvtxRangePushW((const wchar_t[]){L'w', 0xd800, 0x110000, 0});
    nvtxRangePop();
}

static void compute_in(nvtxDomainHandle_t domain, uint32_t category, int count) {
    nvtxEventAttributes_t event = named("compute");
    event.category = category;
    for (int i = 0; i < count; i++) range_of(domain, event, 0);
}

SCENARIO(named_categories) {
    nvtxDomainHandle_t holoscan = nvtxDomainCreateA("holoscan");
    nvtxDomainNameCategoryA(holoscan, 1, "source");
    nvtxDomainNameCategoryW(holoscan, 0xfffffff0, L"sink");
    nvtxNameCategoryA(1, "narrow");
    nvtxNameCategoryW(2, L"wide");
    compute_in(holoscan, 1, 1);
    compute_in(holoscan, 0xfffffff0, 2);
    compute_in(NULL, 1, 3);
    compute_in(NULL, 2, 4);
}

SCENARIO(unnamed_categories) {
    nvtxDomainNameCategoryA(nvtxDomainCreateA("elsewhere"), 1, "not here");
    for (uint32_t category = 0; category < 2000; category++) compute_in(NULL, category, 1);
}

SCENARIO(null_category_name) {
    nvtxNameCategoryA(0, NULL);
    compute_in(NULL, 0, 1);
}

SCENARIO(category_named_late) {
    compute_in(NULL, 7, 2);
    nvtxNameCategoryA(7, "late");
    compute_in(NULL, 7, 3);
}

SCENARIO(sloppy_attributes) {
    nvtxEventAttributes_t event = named("zero size");
    event.version = event.size = 0;
    range_of(NULL, event, 0);

    memset(&event, 0xa5, sizeof event);
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = "garbage";
    range_of(NULL, event, 0);
}

SCENARIO(no_message) {
    nvtxEventAttributes_t event = named((const char *)1);
    event.messageType = NVTX_MESSAGE_UNKNOWN;
    range_of(NULL, event, 0);
}

SCENARIO(invalid_messages) {
    nvtxEventAttributes_t unknown_type = named((const char *)1);
    unknown_type.messageType = 77;
    range_of(NULL, unknown_type, 0);
    range_of(NULL, named(NULL), 0);
    range_of(NULL, registered(NULL), 0);
    range_of(NULL, registered((nvtxStringHandle_t)0xdeadbeef), 0);
    range(NULL, 0);
    CHECK_EQ(nvtxRangePushW(NULL), 0);
    CHECK_EQ(nvtxRangePop(), 0);
    CHECK_EQ(nvtxRangePushEx(NULL), 0);
    CHECK_EQ(nvtxRangePop(), 0);
}

SCENARIO(unknown_domain) { range_of((nvtxDomainHandle_t)0xdeadbeef, named("kept"), 0); }

SCENARIO(older_habits) {
    nvtxNameOsThreadA((uint32_t)pthread_self(), "by its handle");
    wchar_t name[] = L"Straße";
    for (int i = 0; i < 3; i++) {
        if (i == 2) name[0] = L's';
        nvtxRangePushW(name);
        nvtxRangePop();
    }
}

SCENARIO(wide_buffer_that_grows) {
    wchar_t buffer[400] = L"ß";
    nvtxMarkW(buffer);
    wmemset(buffer, L'ß', 399);
    nvtxMarkW(buffer);
}
