/* Counts the instructions of calls on the strict library, by having an x86-64 processor trap after each. */
#include "schema.h"
#include "strict_log.h"

#include <signal.h>
#include <x86intrin.h>

enum { TRAP_FLAG = 0x100 };

static volatile uint64_t steps;

static void on_step(int signal) { (void)signal, steps++; }

__attribute__((noinline)) static void trap(int is_on) {
    __writeeflags(is_on ? __readeflags() | TRAP_FLAG : __readeflags() & ~(uint64_t)TRAP_FLAG);
}

/* The call's third time. */
#define COUNT(key, before, call, after)             \
    for (int turn = 0; turn < 3; turn++) {          \
        before, steps = 0, trap(turn == 2);         \
        call, trap(0), after;                       \
        if (turn == 2) print_number(key, steps);    \
    }
#define NOTHING (void)0
#define COUNT_PUSH(key, event) COUNT(key, NOTHING, nvtxRangePushEx(&event), nvtxRangePop())

SCENARIO(known_names) {
    static _Alignas(64) char narrow[2][16] = {"left", "lift"}, buffer[16];
    static _Alignas(64) wchar_t wide[2][8] = {L"right", L"fight"};
    signal(SIGTRAP, on_step);
    CHECK_EQ(rangekeeper_use_clock(&(rangekeeper_clock){sizeof(rangekeeper_clock), RANGEKEEPER_CLOCK_CYCLE_COUNTER, 0, NULL}), RANGEKEEPER_OK);
    init();

    COUNT("narrow", NOTHING, nvtxRangePushA(narrow[0]), nvtxRangePop());
    COUNT("narrow-in-turn", (nvtxRangePushA(narrow[1]), nvtxRangePop()), nvtxRangePushA(narrow[0]), nvtxRangePop());
    COUNT("other-in-turn", (nvtxRangePushA(narrow[0]), nvtxRangePop()), nvtxRangePushA(narrow[1]), nvtxRangePop());
    COUNT("wide", NOTHING, nvtxRangePushW(wide[0]), nvtxRangePop());
    COUNT("wide-in-turn", (nvtxRangePushW(wide[1]), nvtxRangePop()), nvtxRangePushW(wide[0]), nvtxRangePop());

    nvtxEventAttributes_t text = named(narrow[0]), string = registered(nvtxDomainRegisterStringA(NULL, "string")), general = text;
    general.messageType = NVTX_MESSAGE_TYPE_UNICODE, general.message.unicode = wide[0];
    COUNT_PUSH("general", general);
    COUNT_PUSH("text", text);
    COUNT_PUSH("string", string);
    text.payloadType = string.payloadType = NVTX_PAYLOAD_TYPE_INT64;
    COUNT_PUSH("text-with-number", text);
    COUNT_PUSH("string-with-number", string);

    nvtxEventAttributes_t reused = named(buffer);
#define TURN_TO(name) (strcpy(buffer, "one"), nvtxRangePushA(buffer), nvtxRangePop(), strcpy(buffer, name))
    TURN_TO("two"), nvtxRangePushA(buffer), nvtxRangePop(), TURN_TO("six"), nvtxRangePushA(buffer), nvtxRangePop();
    COUNT("reused", TURN_TO("two"), nvtxRangePushA(buffer), nvtxRangePop());
    reused.payloadType = NVTX_PAYLOAD_TYPE_INT64;
    COUNT("reused-general", TURN_TO("two"), nvtxRangePushEx(&reused), nvtxRangePop());

    nvtxDomainHandle_t domain = nvtxDomainCreateA("domain");
    COUNT("pop", push_in(domain, narrow[0]), nvtxDomainRangePop(domain), NOTHING);
    COUNT("pop-of-null", push_in(NULL, narrow[0]), nvtxDomainRangePop(NULL), NOTHING);

    uint64_t counter = new_counter("depth", TYPE(INT64));
    COUNT("sample", NOTHING, nvtxCounterSampleInt64(NULL, counter, 0), NOTHING);
    COUNT("sample-general", NOTHING, nvtxCounterSampleNoValue(NULL, counter, NVTX_COUNTER_SAMPLE_ZERO), NOTHING);
}
