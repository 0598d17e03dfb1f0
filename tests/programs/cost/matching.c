/* A new name under the costliest configuration: nearly every rule has a `#` for each of its numbers. */
#include "constructed.h"

/* "7-7-…-7", which is a group's name without `field`, and else that of one of its rows. */
static void numbers(const char *field) {
    char text[NAME_BYTES + 1] = "7";
    for (int i = 0; i < 125; i++) strcat(text, "-7");
    set_text(in, strcat(text, field));
}

static void new_name(const struct entry *entry) {
    numbers(".10");
    set_message(entry->form == PLAIN ? NARROW : WIDE_PAYLOAD, domain_of(entry));
    prepare(entry);
    measure(entry, in);
}

/* If its scope is the thread, the first sample makes a group's rows. */
static void new_group(void) {
    static int64_t values[BATCH_VALUES];
    static char names[GROUP_COUNTERS][4];
    nvtxPayloadSchemaEntry_t fields[GROUP_COUNTERS];
    for (int i = 0; i < GROUP_COUNTERS; i++) {
        sprintf(names[i], "%d", 10 + i);
        fields[i] = (nvtxPayloadSchemaEntry_t){.type = NVTX_PAYLOAD_ENTRY_TYPE_INT64, .name = names[i]};
    }
    numbers("");
    in->schema = schema_of("group", fields, GROUP_COUNTERS, 8 * GROUP_COUNTERS, 0);
    in->counter = counter_of(in->narrow, nvtxPayloadSchemaRegister(in->domain, &in->schema), 0);
    in->counter.scopeId = NVTX_SCOPE_CURRENT_SW_THREAD;
    in->batch = (nvtxCounterBatch_t){.counterId = nvtxCounterRegister(in->domain, &in->counter),
                                     .counters = values, .countersSize = sizeof values};
    in->number = NVTX_COUNTER_SAMPLE_ZERO;
}

SCENARIO(worst) {
    CALLGRIND_STOP_INSTRUMENTATION;
    find_fillers();
    begin("application");
    typical_input(in);
    new_group();
    CALLGRIND_START_INSTRUMENTATION;
    measure_nothing();
    for (const struct entry *entry = entries; entry < entries + ENTRY_COUNT; entry++) {
        if (is_sample(entry)) IN_A_COPY(measure(entry, in));
        else if (entry->use != OTHER && entry->use != DOMAIN) IN_A_COPY(new_name(entry));
    }
    _exit(0);
}
