/* The C library's functions that the bounds have a model of, at lengths and alignments of each sort. */
#include "meter.h"

static char first[3 * 8192] __attribute__((aligned(4096))), second[sizeof first] __attribute__((aligned(4096)));
static char *to, *from;
static size_t length;
static volatile size_t result;

static void copy(struct input *in) { (void)in, memcpy(to, from, length); }
static void move(struct input *in) { (void)in, memmove(to, to + 1, length); }
static void set(struct input *in) { (void)in, memset(to, 'x', length); }
static void compare(struct input *in) { (void)in, result = (size_t)bcmp(to, from, length); }
static void find_end(struct input *in) { (void)in, result = strnlen(from, length); }

SCENARIO(lengths) {
    void (*const calls[])(struct input *) = {copy, move, set, compare, find_end};
    const char *const names[] = {"memcpy", "memmove", "memset", "bcmp", "strnlen"};
    const size_t offsets[] = {0, 1, 4095};
    memset(first, 'x', sizeof first), memset(second, 'x', sizeof second);
    measure_nothing();
    for (length = 0; length <= 8192; length += 1 + length / 3) {
        for (int i = 0; i < 5 * 9; i++) {
            char label[32];
            sprintf(label, "%s:%zu", names[i / 9], length);
            to = first + offsets[i % 3], from = second + offsets[i / 3 % 3];
            measure(&(struct entry){label, calls[i / 9], OTHER, NO_TEXT}, NULL);
        }
    }
}
