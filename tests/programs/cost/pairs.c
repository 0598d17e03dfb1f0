/*
 * Whole pairs, with names as real code writes them, and each with one of 100 budgets. It prints each pair's label
 * before it runs it between two stores to `marker`. Callgrind gets the labels too.
 */
#include <inttypes.h>
#include <nvtx3/nvToolsExt.h>
#include <rangekeeper.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef SELF_STARTING
#include "parked.h"
#endif

#ifdef __x86_64__
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_DUMP_STATS_AT(label)
#endif

#define NAME "perception/lidar/cluster"

static volatile int marker;
static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t event = {.version = NVTX_VERSION, .size = sizeof event};
static _Alignas(64) char buffer[64], other_buffer[64];
static char *text = buffer;

static void nothing(void) {}
static void described(void) { nvtxDomainRangePushEx(domain, &event), nvtxDomainRangePop(domain); }
static void plain(void) { nvtxRangePushA(text), nvtxRangePop(); }
static void wide(void) { nvtxRangePushW(L"" NAME), nvtxRangePop(); }
static void started(void) { nvtxRangeEnd(nvtxRangeStartA(text)); }
static void described_start(void) { nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &event)); }

__attribute__((noipa)) static void toggle(void) { marker = 1; }

__attribute__((noipa)) static void measured(void (*pair)(void)) {
    toggle();
    pair();
    toggle();
    __asm__ volatile("");
}

static void measure(const char *label, void (*pair)(void)) {
    char with_stack[64];
    puts(label);
    measured(pair);
    sprintf(with_stack, "%s 0", label);
    CALLGRIND_DUMP_STATS_AT(with_stack);
}

/* The first instance shows that the budget has run, and the second is remembered. */
static void measure_known(const char *label, void (*pair)(void)) {
    pair(), pair();
    measure(label, pair);
}

static void set_budget(const char *name) {
    rangekeeper_budget budget = {.size = sizeof budget, .name = name, .max_ns = 100000000000};
    if (rangekeeper_set_budget(&budget) != RANGEKEEPER_OK) abort();
}

static void with_ids(const char *label, const char *camera, uint64_t warm_up) {
    for (uint64_t frame = 0; frame < warm_up + 10; frame++) {
        sprintf(text, "[%s] Rectify(image, t=%" PRIu64 ")", camera, 170000003333333 + 33333 * frame);
        frame < warm_up ? plain() : measure(label, plain);
    }
}

static int discard(void *context, const uint8_t *frame, size_t size) { return (void)context, (void)frame, (void)size, 0; }

int main(int argc, char **argv) {
    (void)argv;
    rangekeeper_clock clock = {.size = sizeof clock, .source = RANGEKEEPER_CLOCK_CYCLE_COUNTER};
    if (rangekeeper_use_clock(&clock) != RANGEKEEPER_OK) abort();
#ifdef SELF_STARTING
    (void)discard;
#else
    if (rangekeeper_init(&(rangekeeper_config){.size = sizeof(rangekeeper_config), .sink = discard})) abort();
#endif
    set_budget(NAME), set_budget("[cam1] Rectify(image, t=#)");
    for (int number = 0; number < 98; number++) {
        sprintf(text, "perception/lidar/stage%c%c", 'g' + number / 10, 'g' + number % 10);
        set_budget(text);
    }
    domain = nvtxDomainCreateA("perception");
    nvtxDomainNameCategoryA(domain, 7, "lidar");
    measure("nothing", nothing);

    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(domain, NAME);
    measure_known("registered", described);
    measure_known("registered_start", described_start);
    event.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
    measure_known("payload", described);
    event.payloadType = NVTX_PAYLOAD_UNKNOWN;
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.category = 7;
    measure_known("wide", wide);
    for (text = buffer; text < buffer + 16; text++) {
        /* That empties the cache, so that no address meets an earlier one's entry. */
        nvtxNameCategoryA(100 + (uint32_t)(text - buffer), "other");
        event.message.ascii = strcpy(text, NAME);
        measure_known("plain", plain);
        measure_known("category", described);
        measure_known("start", started);
    }
    text = buffer;
    for (int turn = 0; turn < 24; turn++) {
        sprintf(text, "perception/lidar/stageg%c", 'g' + turn % 8);
        turn < 16 ? plain() : measure("reused", plain);
    }
    text = other_buffer;
    /* An argument leaves out what takes long to warm up. */
    if (argc == 1) with_ids("id", "cam0", 1500), with_ids("configured_id", "cam1", 2);
    fflush(stdout);
    _exit(0);
}
