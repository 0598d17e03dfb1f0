/* Links no Rangekeeper itself, and unloads a plugin that does. */
#include "../scenario.h"
#include "handles.h"

#include <dlfcn.h>

static int (*plugin)(void);
static pthread_barrier_t together;

static void *outlive_plugin(void *unused) {
    CHECK_EQ(plugin(), 0);
    pthread_barrier_wait(&together);
    pthread_barrier_wait(&together);
    return unused;
}

/* After dlclose come the moments at which the library's code would run: its own threads' next
 * turn, a thread's exit, a fork, and the process's exit. */
SCENARIO(load_and_unload) {
    pthread_barrier_init(&together, NULL, 2);
    for (int round = 0; round < 3; round++) {
        void *library = dlopen(arguments[0], RTLD_NOW);
        CHECK(library && (plugin = (int (*)(void))dlsym(library, "plugin")));
        CHECK_EQ(plugin(), 0);
        pthread_t thread = start_thread(outlive_plugin, NULL);
        pthread_barrier_wait(&together);
        CHECK_EQ(dlclose(library), 0);

        sleep_ms(50);
        pthread_barrier_wait(&together);
        join(thread);
        pid_t child = fork();
        if (child == 0) exit(0);
        wait_for_success(child);
    }
}

/* Each plugin has a runtime of its own, and the second is given the first's handles. */
SCENARIO(foreign_handles) {
    void (*use[2])(const struct handles *);
    struct handles made[2];
    for (int i = 0; i < 2; i++) {
        void *library = dlopen(arguments[i], RTLD_NOW);
        CHECK(library && (use[i] = (void (*)(const struct handles *))dlsym(library, "use_handles")));
        made[i] = ((struct handles (*)(void))dlsym(library, "make_handles"))();
    }
    use[1](&made[0]);
    use[0](&made[0]);
}
