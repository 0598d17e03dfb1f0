/* NVTX calls before main, and after it. */
#include "scenario.h"

static nvtxDomainHandle_t domain;
static nvtxStringHandle_t text;
static nvtxRangeId_t whole_life;

/* 101 is the first priority that a program may use: first to be built, last to be destroyed. */
__attribute__((constructor(101))) static void first(void) {
    domain = nvtxDomainCreateA("early");
    text = nvtxDomainRegisterStringA(domain, "handle");
    whole_life = nvtxRangeStartA("whole life");
    range("first constructor", 0);
}

__attribute__((constructor)) static void constructor(void) { range("constructor", 0); }

static void exit_handler(void) { range("atexit", 0); }

__attribute__((destructor)) static void destructor(void) { range("destructor", 0); }

__attribute__((destructor(101))) static void last(void) {
    range_of(domain, registered(text), 0);
    nvtxRangeEnd(whole_life);
    range("last destructor", 0);
}

SCENARIO(whole_process) {
    atexit(exit_handler);
    range_of(domain, registered(text), 0);
}
