/* Linked into the libraries of `cargo xtask mutants`: a program that a mutant hangs ends by itself, and so do its children. */
#include <pthread.h>
#include <unistd.h>

static void begin_the_time(void) { alarm(20); }

__attribute__((constructor)) static void limit(void) {
    begin_the_time();
    pthread_atfork(NULL, NULL, begin_the_time);
}
