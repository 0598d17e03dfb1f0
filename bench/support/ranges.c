#include "ranges.h"

#include <rangekeeper.h>

#include "names.h"

enum { QUEUE_SLOTS = 4096, ROTATION = 200, TURNS = 8, LONG_NAME_BYTES = 200 };

struct name {
    char text[NAME_BYTES + 1];
    nvtxEventAttributes_t registered;
};

enum { REGISTERED_QUEUE, PLAIN_QUEUE, REGISTERED_TALLY, PLAIN_TALLY, REGISTERED_ANY, PLAIN_ANY,
       START_END, SINGLES };

static nvtxDomainHandle_t domain;
static struct name single[SINGLES], registered_names[ROTATION], plain_names[ROTATION], turns[TURNS];
static char long_name[LONG_NAME_BYTES + 1];
static __thread char buffer[NAME_BYTES + 1], with_id[] = "[cam0] Rectify(image, t=100000000000000)";

/* It counts in place, which costs next to nothing beside the pair. */
static const char *with_next_id(void)
{
    char *digit = with_id + sizeof with_id - 3;
    for (; *digit == '9'; digit--)
        *digit = '0';
    ++*digit;
    return with_id;
}

#define REGISTERED(name) nvtxDomainRangePushEx(domain, &(name).registered); nvtxDomainRangePop(domain)
#define PLAIN(text) nvtxRangePushA(text); nvtxRangePop()

PAIR(registered_queue, REGISTERED(single[REGISTERED_QUEUE]));
PAIR(plain_queue, PLAIN(single[PLAIN_QUEUE].text));
PAIR(registered_tally, REGISTERED(single[REGISTERED_TALLY]));
PAIR(plain_tally, PLAIN(single[PLAIN_TALLY].text));
PAIR(registered_any, REGISTERED(single[REGISTERED_ANY]));
PAIR(plain_any, PLAIN(single[PLAIN_ANY].text));
PAIR(start_end, nvtxRangeEnd(nvtxRangeStartA(single[START_END].text)));
PAIR(registered_rotation, REGISTERED(registered_names[i % ROTATION]));
PAIR(plain_rotation, PLAIN(plain_names[i % ROTATION].text));
PAIR(plain_long, PLAIN(long_name));
PAIR(plain_reused, PLAIN(memcpy(buffer, turns[i % TURNS].text, sizeof buffer)));
PAIR(plain_with_id, PLAIN(with_next_id()));
PAIR(wide, nvtxRangePushW(L"wide____________________"); nvtxRangePop());

static const struct {
    const struct pair *pair;
    const char *prefix;
    /* Null for those that are spelled elsewhere. */
    struct name *names;
    int rows;
    enum path path;
} uses[] = {
    {&registered_queue, "registered queue", &single[REGISTERED_QUEUE], 1, QUEUE_PATH},
    {&plain_queue, "plain queue", &single[PLAIN_QUEUE], 1, QUEUE_PATH},
    {&registered_tally, "registered tally", &single[REGISTERED_TALLY], 1, TALLY_PATH},
    {&plain_tally, "plain tally", &single[PLAIN_TALLY], 1, TALLY_PATH},
    {&registered_any, "registered any", &single[REGISTERED_ANY], 1, ANY_PATH},
    {&plain_any, "plain any", &single[PLAIN_ANY], 1, ANY_PATH},
    {&start_end, "start end", &single[START_END], 1, QUEUE_PATH},
    {&registered_rotation, "registered rotation", registered_names, ROTATION, QUEUE_PATH},
    {&plain_rotation, "plain rotation", plain_names, ROTATION, QUEUE_PATH},
    {&plain_long, "long", NULL, 1, QUEUE_PATH},
    {&plain_reused, "reused", turns, TURNS, QUEUE_PATH},
    {&plain_with_id, "[cam0]", NULL, 1, QUEUE_PATH},
    {&wide, "wide", NULL, 1, QUEUE_PATH},
};

/* The first 100 names get a budget that they keep, and those that are timed alone come first. */
static void set_budget(const char *name)
{
    static int budgets;
    rangekeeper_budget budget = {.size = sizeof budget, .name = name, .max_ns = 10000000000};
    if (budgets++ < 100)
        CHECK(rangekeeper_set_budget(&budget) == RANGEKEEPER_OK);
}

void make_names(void)
{
    domain = nvtxDomainCreateA("bench");
    make_name(long_name, LONG_NAME_BYTES, "long", 0);
    for (size_t u = 0; u < COUNT_OF(uses); u++) {
        for (int row = 0; uses[u].names && row < uses[u].rows; row++) {
            struct name *name = &uses[u].names[row];
            make_name(name->text, NAME_BYTES, uses[u].prefix, row);
            name->registered = register_name(domain, name->text);
            set_budget(name->text);
        }
    }
}

void fill_queue(void)
{
    registered_any.burst(QUEUE_SLOTS);
}

void expect_pairs(int threads)
{
    for (size_t u = 0; u < COUNT_OF(uses); u++) {
        uint64_t count = uses[u].pair->done() * (uint64_t)threads;
        if (count > 0)
            expect_in_log(uses[u].prefix, uses[u].rows, count, uses[u].path);
    }
}
