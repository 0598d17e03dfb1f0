/* A program around the libraries of library.c, or the one of prebuilt.c. */
#include "gpu.h"

#include <dlfcn.h>

#ifdef LINKED
int left(void), right(void);

SCENARIO(linked) {
    nvtxRangePushA("main");
    launches(kernel("own"), 1);
    for (int i = 0; i < 2; i++) SUCCEEDS(left());
    for (int i = 0; i < 3; i++) SUCCEEDS(right());
    nvtxRangePop();
    print_number("events", simulation_live_events());
    simulation_finish();
}
#elif defined(WITH_PREBUILT)
int prebuilt(void);

SCENARIO(beside_prebuilt) {
    launches(kernel("own"), 1);
    SUCCEEDS(prebuilt());
    simulation_finish();
}
#else
/* This one links no Rangekeeper itself. The plugin's work ends after the plugin has been closed. */
SCENARIO(loaded) {
    for (int round = 0; round < 3; round++) {
        void *library = dlopen(arguments[0], RTLD_NOW);
        CHECK(library);
        SUCCEEDS(((int (*)(void))dlsym(library, "plugin"))());
        SUCCEEDS(dlclose(library));
        simulation_finish();
        while (simulation_unread_events() != 0) sleep_ms(1);
    }
}

/* The same with two plugins that share a runtime, and really leave. */
SCENARIO(two_loaded) {
    const char *names[] = {"left", "right"};
    for (int turn = 0; turn < 6; turn++) {
        void *library = dlopen(arguments[turn % 2], RTLD_NOW | RTLD_LOCAL);
        CHECK(library);
        SUCCEEDS(((int (*)(void))dlsym(library, names[turn % 2]))());
        SUCCEEDS(dlclose(library));
        simulation_finish();
        while (simulation_unread_events() != 0) sleep_ms(1);
    }
    print_number("events", simulation_live_events());
}

SCENARIO(never_called) {
    void *library = dlopen(arguments[0], RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    SUCCEEDS(dlclose(library));
}

/* Then come the moments at which code that is left behind would run: a harvest, a fork and the exit. */
SCENARIO(never_called_and_outlived) {
    void *library = dlopen(arguments[0], RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    SUCCEEDS(dlclose(library));
    print_number("is_loaded", dlopen(arguments[0], RTLD_NOW | RTLD_NOLOAD) != NULL);
    print_number("recorded", simulation_calls("cuEventRecord"));
    sleep_ms(30);
    pid_t child = fork();
    if (child == 0) _exit(0);
    wait_for_success(child);
}

/* No harvest is waited for. The last time, the plugin stays until the exit. */
SCENARIO(unloaded_at_once) {
    void *library = NULL;
    for (int round = 0; round < 12; round++) {
        if (library) SUCCEEDS(dlclose(library));
        CHECK(library = dlopen(arguments[0], RTLD_NOW | RTLD_LOCAL));
        SUCCEEDS(((int (*)(void))dlsym(library, "plugin"))());
        simulation_finish();
    }
}
#endif
