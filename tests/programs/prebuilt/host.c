/* A program whose arguments are plugins: of linking/library.c, unless a scenario says otherwise. */
#include "../linking/handles.h"
#ifdef STRICT
#include "../strict_log.h"
#else
#include "../scenario.h"
#endif

#include <dlfcn.h>
#include <stdatomic.h>

static void *load(const char *path) {
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK(plugin);
    return plugin;
}

/* Returns the level of its range. */
static int call(void *plugin) {
    void *left = dlsym(plugin, "left");
    return ((int (*)(void))(left ? left : dlsym(plugin, "right")))();
}

/* Each plugin is loaded, called inside a range of ours, and unloaded. */
SCENARIO(nest) {
#ifdef STRICT
    init();
#endif
    for (char **path = arguments; *path; path++) {
        nvtxRangePushA("main");
        void *plugin = load(*path);
        call(plugin);
        CHECK_EQ(dlclose(plugin), 0);
        nvtxRangePop();
    }
#ifdef STRICT
    finish();
#endif
}

/* The same without any NVTX call of ours, and then once more. */
SCENARIO(only_load) {
    for (int round = 0; round < 2; round++) {
        for (char **path = arguments; *path; path++) {
            void *plugin = load(*path);
            call(plugin);
            CHECK_EQ(dlclose(plugin), 0);
        }
    }
}

/* The plugins stay, and the last is called first. */
SCENARIO(load_both) {
    void *first = load(arguments[0]);
    call(load(arguments[1]));
    call(first);
}

/* Of linking/handles.c, which uses an extension too. */
SCENARIO(pass_handles) {
    struct handles made = ((struct handles (*)(void))dlsym(load(arguments[0]), "make_handles"))();
    ((void (*)(const struct handles *))dlsym(load(arguments[1]), "use_handles"))(&made);
}

/* Each symbol's first call comes between a failure and the question for it. */
SCENARIO(errors_stay) {
    CHECK(!dlerror());
    CHECK(!dlopen("/nothing.so", RTLD_NOW));
    errno = EDOM;
    nvtxDomainNameCategoryA(nvtxDomainCreateA("camera"), 5, "lens");
    nvtxMarkA("mark");
    CHECK_EQ(errno, EDOM);
    const char *error = dlerror();
    CHECK(error && strstr(error, "/nothing.so"));
}

#ifdef WITH_BUDGET
static atomic_int alarms;

static void on_alarm(void *context, const rangekeeper_alarm *alarm) {
    CHECK(!context && strcmp(alarm->name, "left") == 0);
    alarms++;
}

/* The plugin's range is shorter than an hour. */
SCENARIO(budget) {
    rangekeeper_budget budget = {.size = sizeof budget, .name = "left", .min_ns = 3600000000000};
    CHECK_EQ(rangekeeper_set_budget(&budget), RANGEKEEPER_OK);
    rangekeeper_handlers handlers = {.size = sizeof handlers, .on_alarm = on_alarm};
    CHECK_EQ(rangekeeper_set_handlers(&handlers), RANGEKEEPER_OK);
    call(load(arguments[0]));
    for (int waited = 0; !alarms && waited < 30000; waited++) sleep_ms(1);
    CHECK_EQ(alarms, 1);
}
#endif
