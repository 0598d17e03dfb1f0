/*
 * The cost of a push/pop pair, through NVIDIA's header. It links the strict library, whose recording
 * path is that of the other, so that it can decide when the collector runs.
 */
#include <nvtx3/nvToolsExt.h>
#include <rangekeeper.h>
#include <stdlib.h>

#include "harness.h"

enum { ROUNDS = 1000, QUEUE_SLOTS = 4096 };

static const char plain_name[] = "perception/lidar/cluster";
static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t registered_name;

PAIR(registered, nvtxDomainRangePushEx(domain, &registered_name); nvtxDomainRangePop(domain))
PAIR(plain, nvtxRangePushA(plain_name); nvtxRangePop())

static int discard(void *context, const uint8_t *frame, size_t size)
{
    (void)context, (void)frame, (void)size;
    return 0;
}

static void empty_the_queue(void)
{
    while (rangekeeper_poll() == RANGEKEEPER_MORE)
        ;
    rangekeeper_drain(SIZE_MAX);
}

static void fill_the_queue(void)
{
    for (int pairs = 0; pairs < QUEUE_SLOTS; pairs += BURST)
        registered_burst();
}

int main(void)
{
    rangekeeper_config config = {.size = sizeof config, .sink = discard};
    if (rangekeeper_init(&config) != RANGEKEEPER_OK)
        return EXIT_FAILURE;
    domain = nvtxDomainCreateA("bench");
    registered_name.version = NVTX_VERSION;
    registered_name.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    registered_name.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    registered_name.message.registered = nvtxDomainRegisterStringA(domain, plain_name);
    /* A program that the library does not reach would look very quick. */
    if (nvtxRangePushA(plain_name) != 0 || nvtxRangePop() != 0)
        return EXIT_FAILURE;

    const struct bench_case cases[] = {
        floor_case,
        {"registered name, queue", empty_the_queue, registered_burst, registered_each},
        {"plain 24-byte name, queue", empty_the_queue, plain_burst, plain_each},
        {"registered name, tally", fill_the_queue, registered_burst, registered_each},
        {"plain 24-byte name, tally", fill_the_queue, plain_burst, plain_each},
    };
    run_cases(cases, sizeof cases / sizeof *cases, ROUNDS);
    return EXIT_SUCCESS;
}
