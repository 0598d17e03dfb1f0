/*
 * Linked into all that `cargo xtask mutants` builds. The file in MUTANT_SWITCHES has a byte for each site, with the
 * mutant that is to run there or 0, and then as many that say whether any process has come by.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static volatile uint8_t *chosen, *is_reached;

uint8_t mutant_at(uint32_t site) {
    if (!chosen) return 0;
    if (!is_reached[site]) is_reached[site] = 1;
    return chosen[site];
}

/* By a signal that no program can block. The C library's call might allocate, in a child that must not. */
static void limit_the_time(void) {
    int timer;
    struct sigevent end = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &end, &timer) == 0)
        syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_sec = 40}, NULL);
}

/* A program that a mutant hangs ends with its test. What outlives that ends by itself. */
static void open_switches(void) {
    const char *path = getenv("MUTANT_SWITCHES");
    if (!path) return;
    int file = open(path, O_RDWR);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED) abort();
    is_reached = bytes + size / 2, chosen = bytes;
    close(file);
    /* Not by the C library's name, which a program may have wrapped. */
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    limit_the_time();
    pthread_atfork(NULL, NULL, limit_the_time);
}

/* Before the library's own constructors, which have the first priority that the attribute allows. */
__attribute__((used, section(".init_array.00001"))) static void (*const first)(void) = open_switches;
