/* The counters extension. */
#include "schema.h"

#include <math.h>
#include <pthread.h>

SCENARIO(integers_and_floats) {
    uint64_t depth = new_counter("depth", 0), volts = new_counter("volts", 0);
    const int64_t values[] = {4, -6, 20, 2};
    for (int i = 0; i < 4; i++) {
        nvtxCounterSampleInt64(NULL, depth, values[i]);
        nvtxCounterSampleFloat64(NULL, volts, (double)values[i] / 8);
    }
}

SCENARIO(static_ids) {
    const char *domains[] = {"left", "right"};
    for (int i = 0; i < 2; i++) register_counter(nvtxDomainCreateA(domains[i]), "speed", 0, 1 << 24);
    for (int i = 0; i < 2; i++) nvtxCounterSampleInt64(nvtxDomainCreateA(domains[i]), 1 << 24, 10 + i);
}

SCENARIO(by_reference) {
    nvtxCounterSample(NULL, new_counter("i16", NVTX_PAYLOAD_ENTRY_TYPE_INT16), &(int16_t){-300}, 2);
    nvtxCounterSample(NULL, new_counter("u8", NVTX_PAYLOAD_ENTRY_TYPE_UINT8), &(uint8_t){200}, 1);
    nvtxCounterSample(NULL, new_counter("float", NVTX_PAYLOAD_ENTRY_TYPE_FLOAT), &(float){1.5f}, 4);
}

SCENARIO(no_value) {
    uint64_t zeroed = new_counter("zeroed", 0), absent = new_counter("absent", 0);
    nvtxCounterSampleInt64(NULL, zeroed, 8);
    nvtxCounterSampleNoValue(NULL, zeroed, NVTX_COUNTER_SAMPLE_ZERO);
    nvtxCounterSampleNoValue(NULL, absent, NVTX_COUNTER_SAMPLE_UNCHANGED);
    nvtxCounterSampleInt64(NULL, absent, 2);
    nvtxCounterSampleFloat64(NULL, absent, 8);
    nvtxCounterSampleNoValue(NULL, absent, NVTX_COUNTER_SAMPLE_UNCHANGED);
    nvtxCounterSampleNoValue(NULL, absent, NVTX_COUNTER_SAMPLE_UNAVAILABLE);
}

SCENARIO(group) {
    struct battery {
        uint8_t cells;
        const char *maker;
        double volts;
        int32_t amps;
    };
    const nvtxPayloadSchemaEntry_t fields[] = {
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT8, .name = "cells"},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, .name = "maker", .flags = NVTX_PAYLOAD_ENTRY_FLAG_POINTER},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE, .name = "volts"},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_INT32, .name = "amps", .offset = offsetof(struct battery, amps)},
    };
    uint64_t schema = register_schema(NULL, "schema", NVTX_PAYLOAD_SCHEMA_FLAG_COUNTER_GROUP, fields, 4,
                                      sizeof(struct battery));
    uint64_t id = new_counter("battery", schema);
    const struct battery samples[] = {{12, "a", 48.5, -3}, {12, "b", 47.5, 9}, {12, "c", 45.0, 0}};
    nvtxCounterSample(NULL, id, &samples[0], sizeof samples[0]);
    nvtxCounterBatch_t rest = {.counterId = id, .counters = samples + 1, .countersSize = 2 * sizeof samples[0]};
    nvtxCounterBatchSubmit(NULL, &rest);
}

SCENARIO(wide_group) {
    char names[20][4];
    nvtxPayloadSchemaEntry_t fields[20];
    int32_t values[20];
    for (int i = 0; i < 20; i++) {
        strcpy(names[i], lettered(i));
        fields[i] = (nvtxPayloadSchemaEntry_t){.type = NVTX_PAYLOAD_ENTRY_TYPE_INT32, .name = names[i]};
        values[i] = i;
    }
    uint64_t schema =
        register_schema(NULL, "schema", NVTX_PAYLOAD_SCHEMA_FLAG_COUNTER_GROUP, fields, 20, sizeof values);
    nvtxCounterSample(NULL, new_counter("wide", schema), values, sizeof values);
}

SCENARIO(long_batch) {
    int64_t values[300];
    for (int i = 0; i < 300; i++) values[i] = i + 1;
    uint64_t id = new_counter("batch", NVTX_PAYLOAD_ENTRY_TYPE_INT64);
    nvtxCounterBatch_t batch = {.counterId = id, .counters = values, .countersSize = sizeof values};
    nvtxCounterBatchSubmit(NULL, &batch);
}

SCENARIO(unusable_values) {
    uint64_t id = new_counter("volts", NVTX_PAYLOAD_ENTRY_TYPE_DOUBLE);
    nvtxCounterSampleFloat64(NULL, id, 3);
    nvtxCounterSampleFloat64(NULL, id, NAN);
    nvtxCounterSampleFloat64(NULL, id, -INFINITY);
    nvtxCounterSampleInt64(NULL, id + 12345, 1);
    nvtxCounterSample(NULL, id, &(double){9}, 4);
}

SCENARIO(counter_burst) {
    uint64_t id = new_counter("burst", 0);
    for (int64_t value = 1; value <= 100001; value++) nvtxCounterSampleInt64(NULL, id, value);
}

/* Each has a size of its own, so no two share an entry. */
SCENARIO(too_many_schemas) {
    uint64_t early = new_counter("early", 0);
    nvtxPayloadSchemaEntry_t entry = {.type = NVTX_PAYLOAD_ENTRY_TYPE_INT32};
    for (size_t size = 1; size <= MOST_LAYOUTS + 9; size++) register_schema(NULL, "schema", 0, &entry, 1, size);
    nvtxCounterSampleInt64(NULL, early, 1);
    nvtxCounterSampleInt64(NULL, new_counter("late", 0), 1);
}

static uint64_t new_scope(const char *path, uint64_t parent, uint64_t id) {
    return nvtxScopeRegister(NULL, &(nvtxScopeAttr_t){sizeof(nvtxScopeAttr_t), path, parent, id});
}

static uint64_t counter_in(uint64_t scope, const char *name, uint64_t schema, const nvtxSemanticsHeader_t *semantics) {
    return nvtxCounterRegister(NULL, &(nvtxCounterAttr_t){.structSize = sizeof(nvtxCounterAttr_t), .schemaId = schema,
                                                          .name = name, .scopeId = scope, .semantics = semantics});
}

static void load_in(uint64_t scope, int64_t value) { nvtxCounterSampleInt64(NULL, counter_in(scope, "load", 0, NULL), value); }

SCENARIO(scopes) {
    uint64_t left = new_scope("/robot/left", NVTX_SCOPE_ROOT, 0), right = new_scope("robot/right", NVTX_SCOPE_NONE, 1 << 24);
    load_in(new_scope("GPU[CUDAID:0]", NVTX_SCOPE_ROOT, 0), 40);
    load_in(new_scope("GPU[CUDAID:1]", NVTX_SCOPE_ROOT, 0), 90);
    load_in(new_scope("wheel", left, 0), 1);
    load_in(new_scope("//wheel", right, 0), 2);
    load_in(new_scope(NULL, right, 0), 3);
    load_in(new_scope("", NVTX_SCOPE_NONE, 0), 4);
    load_in(NVTX_SCOPE_CURRENT_HW_MACHINE, 5);
    load_in(NVTX_SCOPE_CURRENT_SW_PROCESS, 6);
    load_in(NVTX_SCOPE_NONE, 7);
    for (uint64_t scope = NVTX_SCOPE_CURRENT_HYPERVISOR; scope <= NVTX_SCOPE_CURRENT_OS; scope++) load_in(scope, (int64_t)scope);
    nvtxCounterSampleInt64(NULL, counter_in(NVTX_SCOPE_ROOT, "top", 0, NULL), 8);
}

static void *sample_ninety(void *counter) {
    submit_batch(*(uint64_t *)counter, (int64_t[]){89, 91}, 16);
    return NULL;
}

SCENARIO(thread_scope) {
    uint64_t id = counter_in(NVTX_SCOPE_CURRENT_SW_THREAD, "load", TYPE(INT64), NULL);
    nvtxCounterSampleInt64(NULL, id, 40);
    pthread_t other;
    CHECK_EQ(pthread_create(&other, NULL, sample_ninety, &id), 0);
    CHECK_EQ(pthread_join(other, NULL), 0);
    nvtxCounterSampleInt64(NULL, id, 42);
}

SCENARIO(scopes_of_entries) {
    const nvtxSemanticsScope_t left = in_scope(new_scope("left", 0, 0)), right = in_scope(new_scope("right", 0, 0));
    nvtxPayloadSchemaEntry_t fields[] = {
        {.flags = FLAG(COUNTER), .type = TYPE(INT32), .name = "speed", .semantics = &left.header},
        {.flags = FLAG(COUNTER), .type = TYPE(INT32), .name = "speed", .semantics = &right.header},
        {.flags = FLAG(COUNTER), .type = TYPE(INT32), .name = "slip"},
    };
    const int32_t values[] = {40, 90, 1};
    uint64_t axle = new_scope("axle", 0, 0);
    nvtxCounterSample(NULL, counter_in(axle, "own", register_schema(NULL, "schema", 0, fields, 3, 12), NULL), values, 12);
    /* Without a role, an entry's scope is that of all that have none. */
    fields[0].flags = 0;
    nvtxCounterSample(NULL, counter_in(axle, "general", register_schema(NULL, "schema", 0, fields, 3, 12), NULL), values, 12);
}

SCENARIO(scopes_that_cannot_be_told) {
    load_in(NVTX_SCOPE_CURRENT_HW_CPU_LOGICAL, 1);
    const nvtxPayloadSchemaEntry_t fields[] = {{.type = TYPE(SCOPE_ID)}, {.type = TYPE(UINT64)}};
    const uint64_t samples[] = {new_scope("left", 0, 0), 40, new_scope("right", 0, 0), 90};
    submit_batch(new_counter("each", register_schema(NULL, "schema", 0, fields, 2, 16)), samples, sizeof samples);
    load_in(1 << 24, 2);
}

SCENARIO(scales) {
    const nvtxSemanticsCounter_t milli = scaled_by(1, 1000, 0), kibi = scaled_by(1024, 1, NVTX_COUNTER_FLAG_VALUETYPE_DELTA),
                                 unset = scaled_by(0, 0, 0), percent = scaled_by(100, 1, NVTX_COUNTER_FLAG_NORMALIZE);
    uint64_t volts = counter_in(0, "volts", 0, &milli.header);
    nvtxCounterSampleInt64(NULL, volts, 48300);
    nvtxCounterSampleNoValue(NULL, volts, NVTX_COUNTER_SAMPLE_UNCHANGED);
    nvtxCounterSampleFloat64(NULL, counter_in(0, "bytes", 0, &kibi.header), 1.5);
    nvtxCounterSampleInt64(NULL, counter_in(0, "unset", 0, &unset.header), 7);
    nvtxCounterSample(NULL, counter_in(0, "duty", TYPE(UINT8), &percent.header), &(uint8_t){51}, 1);
    submit_batch(counter_in(0, "steer", TYPE(INT16), &percent.header), (int16_t[]){INT16_MIN, INT16_MAX}, 4);

    nvtxSemanticsScope_t chained = in_scope(NVTX_SCOPE_NONE);
    chained.header.next = &kibi.header;
    const nvtxPayloadSchemaEntry_t fields[] = {{.type = TYPE(INT32), .name = "own", .semantics = &chained.header},
                                               {.type = TYPE(INT32), .name = "common"}};
    nvtxCounterSample(NULL, counter_in(0, "group", register_schema(NULL, "schema", 0, fields, 2, 8), &milli.header),
                      (int32_t[]){2, 250}, 8);
}

SCENARIO(endless_semantics) {
    nvtxSemanticsCounter_t half = scaled_by(1, 2, 0);
    half.header.next = &half.header;
    nvtxCounterSampleInt64(NULL, counter_in(0, "half", 0, &half.header), 5);
}

SCENARIO(group_by_value) {
    const nvtxPayloadSchemaEntry_t fields[] = {{.type = TYPE(INT64)}, {.type = TYPE(INT64)},
                                               {.type = TYPE(INT64), .flags = FLAG(ARRAY_FIXED_SIZE), .arrayOrUnionDetail = 4}};
    nvtxCounterSampleInt64(NULL, new_counter("group", register_schema(NULL, "schema", 0, fields, 3, 48)), 1);
}

SCENARIO(rare_samples) {
    nvtxSemanticsCounter_t percent = scaled_by(100, 1, NVTX_COUNTER_FLAG_NORMALIZE);
    const nvtxSemanticsHeader_t foreign = {sizeof foreign, 99, 1, &percent.header};
    uint64_t share = counter_in(0, "share", TYPE(FLOAT), &foreign), huge = new_counter("huge", 0);
    nvtxCounterSampleInt64(NULL, share, 1);
    nvtxCounterSampleNoValue(NULL, share, NVTX_COUNTER_SAMPLE_UNAVAILABLE);
    nvtxCounterSampleFloat64(NULL, share, 0.5);
    nvtxCounterSampleFloat64(NULL, huge, 1e18);
    nvtxCounterSampleNoValue(NULL, huge, NVTX_COUNTER_SAMPLE_UNCHANGED);

    char name[256] = {0};
    const nvtxPayloadSchemaEntry_t fields[] = {{.type = TYPE(INT64)}, {.type = TYPE(CSTRING)}};
    nvtxCounterSampleInt64(NULL, new_counter(memset(name, 'x', 255), register_schema(NULL, "schema", 0, fields, 2, 16)), 1);
}

SCENARIO(too_many_static_ids) {
    for (uint64_t id = 0; id <= MOST_LAYOUTS; id++) new_enum(4, (1 << 24) + id);
    nvtxMarkA("still recorded");
}
