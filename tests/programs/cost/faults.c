/*
 * Planted faults. Linked with --wrap=strnlen, they run inside the library, whenever it copies a name.
 * FAULT chooses one.
 */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t __real_strnlen(const char *text, size_t limit);

static inline void spin(int turns) {
    for (volatile int turn = 0; turn < turns; turn++) {
    }
}

static inline void system_call(size_t length) { (void)length, getppid(); }

static inline void long_loop(size_t length) { spin(32 * (int)length); }

/* For a length that no constructed case has. */
static inline void rare_loop(size_t length) { spin(length == 9 ? 80000 : 0); }

__attribute__((noinline, unused)) static void deep_stack(size_t length) {
    volatile char frame[12000];
    frame[length] = 1, (void)frame[length];
}

static inline void lock(size_t length) {
    static atomic_flag held;
    while ((void)length, atomic_flag_test_and_set(&held)) {
    }
    atomic_flag_clear(&held);
}

static inline void leak(size_t length) {
    static void *volatile last;
    last = calloc(1, length + 1), *(char *)last = 1;
}

/* As if each name went into a list that is searched. */
static inline void slowing(size_t length) {
    static int calls;
    (void)length, spin(++calls / 2000);
}

size_t __wrap_strnlen(const char *text, size_t limit) {
    size_t length = __real_strnlen(text, limit);
    FAULT(length);
    return length;
}
