/* Where a schema's entries lie, held against the structs that the compiler lays out. */
#include "schema.h"

#include <wchar.h>

#define FIELD(name) NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_##name

typedef nvtxPayloadSchemaEntry_t entry;

static const entry BEFORE = {.type = TYPE(UINT8), .name = "before"}, AFTER = {.type = TYPE(UINT8), .name = "after"};

static void sample_between(const char *name, entry middle, const void *bytes, size_t size) {
    const entry entries[] = {BEFORE, middle, AFTER};
    nvtxCounterSample(NULL, new_counter(name, register_schema(NULL, "schema", 0, entries, 3, size)), bytes, size);
}

/* A group in which a 1 and a 2 lie around a member that is -3, as far as its type can hold that. */
#define BETWEEN(name, c_type, ...)                                   \
    do {                                                             \
        struct {                                                     \
            uint8_t before;                                          \
            c_type middle;                                           \
            uint8_t after;                                           \
        } group = {1, (c_type)-3, 2};                                \
        sample_between(name, (entry){__VA_ARGS__}, &group, sizeof group); \
    } while (0)
#define OF_TYPE(name, c_type) BETWEEN(#name, c_type, .type = TYPE(name))

SCENARIO(numbers) {
    OF_TYPE(CHAR, char);
    nvtxCounterSampleInt64(NULL, new_counter("plain.char", 0), (char)-3);
    OF_TYPE(UCHAR, unsigned char);
    OF_TYPE(SHORT, short);
    OF_TYPE(USHORT, unsigned short);
    OF_TYPE(INT, int);
    OF_TYPE(UINT, unsigned);
    OF_TYPE(LONG, long);
    OF_TYPE(ULONG, unsigned long);
    OF_TYPE(LONGLONG, long long);
    OF_TYPE(ULONGLONG, unsigned long long);
    OF_TYPE(SIZE, size_t);
    OF_TYPE(FLOAT, float);
    OF_TYPE(DOUBLE, double);
}

SCENARIO(other_members) {
    OF_TYPE(CHAR8, char);
    OF_TYPE(CHAR16, uint16_t);
    OF_TYPE(WCHAR, wchar_t);
    OF_TYPE(ADDRESS, uintptr_t);
    OF_TYPE(LONGDOUBLE, long double);
    BETWEEN("time", int64_t, .type = TYPE(INT64), .flags = FLAG(TIMESTAMP));
    BETWEEN("text", uintptr_t, .type = TYPE(CSTRING));
    BETWEEN("array", uint16_t, .type = TYPE(UINT16), .flags = FLAG(ARRAY_FIXED_SIZE), .arrayOrUnionDetail = 1);
}

/* What follows these cannot be found. */
SCENARIO(members_of_unknown_size) {
    BETWEEN("offset", int64_t, .type = TYPE(INT64), .flags = FLAG(OFFSET_FROM_BASE));
    BETWEEN("list", int64_t, .type = TYPE(INT64), .flags = FLAG(ARRAY_ZERO_TERMINATED));
}

static const uint64_t ENTRIES = FIELD(ENTRIES) | FIELD(NUM_ENTRIES);

SCENARIO(optional_fields) {
    const entry entries[] = {BEFORE, {.type = TYPE(UINT32), .name = "after"}};
    const uint8_t bytes[8] = {1, 2, 0, 0, 0, 0, 0, 1};
    nvtxPayloadSchemaAttr_t schema = {.name = (const char *)1, .entries = entries, .numEntries = 2,
                                      .payloadStaticSize = 1, .packAlign = 1, .schemaId = 1 << 24};
    const struct {
        const char *name;
        uint64_t mask;
        size_t packing;
    } cases[] = {{"packed", ENTRIES | FIELD(ALIGNMENT), 1}, {"zero", ENTRIES | FIELD(ALIGNMENT), 0},
                 {"unsaid", ENTRIES, 1}, {"static", ENTRIES | FIELD(SCHEMA_ID), 1}};
    for (int i = 0; i < 4; i++) {
        schema.fieldMask = cases[i].mask, schema.packAlign = cases[i].packing;
        uint64_t id = nvtxPayloadSchemaRegister(NULL, &schema);
        CHECK_EQ(id == 1 << 24, i == 3);
        nvtxCounterSample(NULL, new_counter(cases[i].name, id), bytes, sizeof bytes);
    }
}

SCENARIO(nothing_to_sample) {
    nvtxPayloadSchemaAttr_t unsaid = {.entries = (const entry *)1, .numEntries = 1}, null = {.fieldMask = ENTRIES, .numEntries = 1};
    nvtxCounterSampleInt64(NULL, new_counter("unsaid", nvtxPayloadSchemaRegister(NULL, &unsaid)), 1);
    nvtxCounterSampleInt64(NULL, new_counter("null", nvtxPayloadSchemaRegister(NULL, &null)), 1);
    uint64_t id = new_counter("depth", TYPE(UINT8));
    nvtxCounterSample(NULL, id, NULL, 1);
    nvtxCounterSample(NULL, id, "", 0);
    nvtxCounterSample(NULL, id, "", SIZE_MAX);
    CHECK_EQ(rangekeeper_set_recording(0), RANGEKEEPER_OK);
    nvtxCounterSampleInt64(NULL, id, 1);
}

SCENARIO(static_id_in_a_full_table) {
    for (size_t size = 1; size <= MOST_LAYOUTS; size++) register_schema(NULL, "schema", 0, &BEFORE, 1, size);
    nvtxCounterSampleInt64(NULL, register_counter(NULL, "late", 0, 1 << 24), 1);
}

SCENARIO(messages) {
    struct {
        uint32_t frame;
        wchar_t name[4];
    } wide = {1, {L'w', L'e', L'i', L'ß'}};
    payload_range(NULL, number_and_message(NULL, TYPE(CSTRING_UTF32), 0, 4, sizeof wide), &wide, sizeof wide);
    struct {
        uint32_t frame;
        char name[12];
    } ended = {2, "to its zero"};
    payload_range(NULL, number_and_message(NULL, TYPE(CSTRING), FLAG(ARRAY_ZERO_TERMINATED), 0, 0), &ended, sizeof ended);

    nvtxStringHandle_t handle = nvtxDomainRegisterStringA(NULL, "handle");
    const nvtxPayloadData_t payloads[] = {{TYPE(INT16), 2, &(int16_t){-7}},
                                          {TYPE(INT64), 2, &(int16_t){9}},
                                          {TYPE(CSTRING), 0, "empty"},
                                          {TYPE(NVTX_REGISTERED_STRING_HANDLE), sizeof handle, &handle}};
    nvtxRangePushPayload(NULL, payloads, 4);
    nvtxRangePop();
}

static uint64_t schema_of_kind(uint64_t kind, const entry *entries, size_t count, size_t size) {
    nvtxPayloadSchemaAttr_t schema = {.fieldMask = ENTRIES | FIELD(NAME) | FIELD(TYPE) | (size ? FIELD(STATIC_SIZE) : 0),
                                      .name = "schema", .type = kind, .entries = entries, .numEntries = count,
                                      .payloadStaticSize = size};
    return nvtxPayloadSchemaRegister(NULL, &schema);
}

/* Without a size. */
#define SCHEMA(kind, ...) \
    schema_of_kind(NVTX_PAYLOAD_SCHEMA_TYPE_##kind, (entry[]){__VA_ARGS__}, sizeof((entry[]){__VA_ARGS__}) / sizeof(entry), 0)
#define OF(name) {.type = TYPE(name)}
#define MESSAGE(name, more, detail) {.flags = FLAG(EVENT_MESSAGE) | (more), .type = TYPE(name), .arrayOrUnionDetail = detail}
#define RANGE(schema, payload) payload_range(NULL, schema, &payload, sizeof payload)

SCENARIO(lengths_in_entries) {
    struct {
        uint8_t tag;
        uint32_t length;
        char name[12];
    } inlined = {1, 4, "planning"};
    uint64_t schema = SCHEMA(DYNAMIC, OF(UINT8), OF(UINT32), MESSAGE(CSTRING, FLAG(ARRAY_LENGTH_INDEX), 1));
    RANGE(schema, inlined);
    inlined.length = 8;
    RANGE(schema, inlined);
    /* The payload ends first. */
    payload_range(NULL, schema, &inlined, 10);

    struct {
        int16_t length;
        const wchar_t *name;
    } view = {4, L"größer"};
    schema = SCHEMA(STATIC, OF(INT16), MESSAGE(CSTRING_UTF32, FLAG(ARRAY_LENGTH_INDEX) | FLAG(POINTER), 0));
    RANGE(schema, view);
    view.length = -1;
    RANGE(schema, view);
}

SCENARIO(enums) {
    struct {
        uint8_t tag;
        enum { IDLE, BUSY } mode;
        char name[12];
    } first = {1, BUSY, "after enum"};
    RANGE(SCHEMA(STATIC, OF(UINT8), {.type = new_enum(sizeof first.mode, 0)}, MESSAGE(CSTRING, 0, 12)), first);
    BETWEEN("byte", uint8_t, .type = new_enum(1, 1 << 24));
    BETWEEN("int", int, .type = new_enum(4, 0));
    nvtxCounterSample(NULL, new_counter("mode.alone", new_enum(2, 0)), &(uint16_t){7}, 2);
}

SCENARIO(nested) {
    struct pose {
        double x;
        uint8_t valid;
    };
    uint64_t pose = SCHEMA(STATIC, OF(DOUBLE), OF(UINT8));
    struct {
        uint8_t tag;
        struct pose poses[2];
        char name[16];
    } after = {.name = "after structs"};
    const entry poses = {.type = pose, .flags = FLAG(ARRAY_FIXED_SIZE), .arrayOrUnionDetail = 2};
    RANGE(SCHEMA(STATIC, OF(UINT8), poses, MESSAGE(CSTRING, 0, 16)), after);

    struct {
        uint8_t tag;
        union {
            uint8_t small;
            uint64_t large;
        } either;
        char name[16];
    } mixed = {.name = "after union"};
    RANGE(SCHEMA(STATIC, OF(UINT8), {.type = SCHEMA(UNION, OF(UINT8), OF(UINT64))}, MESSAGE(CSTRING, 0, 16)), mixed);

    struct {
        uint8_t tag;
        struct {
            uint32_t frame;
            char name[8];
        } header;
    } inside = {1, {2, "inside"}};
    RANGE(SCHEMA(STATIC, OF(UINT8), {.type = SCHEMA(STATIC, OF(UINT32), MESSAGE(CSTRING, 0, 8))}), inside);

    struct {
        uint8_t before;
        struct pose middle;
        uint8_t after;
    } group = {1, {9, 9}, 2};
    sample_between("pose", (entry){.type = pose}, &group, sizeof group);
}

SCENARIO(union_as_a_group) {
    nvtxCounterSample(NULL, new_counter("either", SCHEMA(UNION, OF(UINT32), OF(FLOAT))), (uint32_t[]){1, 2}, 4);
}

SCENARIO(messages_that_are_not_served) {
    const uint64_t bytes[4] = {1, 'x', 'y', 'z'};
    const entry list = {.type = TYPE(UINT8), .flags = FLAG(ARRAY_LENGTH_INDEX)};
    RANGE(SCHEMA(STATIC, MESSAGE(CSTRING_UTF16, 0, 4)), bytes);
    RANGE(SCHEMA(DYNAMIC, OF(UINT8), list, MESSAGE(CSTRING, 0, 4)), bytes);
    RANGE(SCHEMA(DYNAMIC, MESSAGE(CSTRING, FLAG(ARRAY_LENGTH_PAYLOAD_INDEX), 1)), bytes);
    RANGE(SCHEMA(DYNAMIC, MESSAGE(CSTRING, FLAG(ARRAY_LENGTH_INDEX), 1), OF(UINT8)), bytes);
    RANGE(SCHEMA(STATIC, MESSAGE(CSTRING, FLAG(OFFSET_FROM_BASE), 4)), bytes);
    RANGE(SCHEMA(STATIC, MESSAGE(NVTX_REGISTERED_STRING_HANDLE, FLAG(POINTER), 0)), bytes);
    RANGE(SCHEMA(STATIC, {.type = new_enum(0, 0)}, MESSAGE(CSTRING, 0, 4)), bytes);
    RANGE(SCHEMA(UNION, OF(UINT8), MESSAGE(CSTRING, 0, 4)), bytes);
    RANGE(SCHEMA(DYNAMIC, {.type = SCHEMA(DYNAMIC, OF(UINT8), MESSAGE(CSTRING, FLAG(ARRAY_LENGTH_INDEX), 0))}), bytes);

    entry many[65];
    for (int i = 0; i < 64; i++) many[i] = (entry)OF(UINT8);
    many[64] = (entry)MESSAGE(CSTRING, 0, 4);
    const char long_one[68] = {0};
    RANGE(schema_of_kind(NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, many, 65, 68), long_one);
}

SCENARIO(attributes_that_are_not_served) {
    const uint64_t bytes[2] = {0};
    const nvtxSemanticsScope_t scope = in_scope(NVTX_SCOPE_CURRENT_SW_PROCESS);
    RANGE(SCHEMA(STATIC, OF(SCOPE_ID)), bytes);
    RANGE(SCHEMA(STATIC, {.type = TYPE(INT64), .semantics = &scope.header}), bytes);
    RANGE(SCHEMA(STATIC, {.type = TYPE(INT64), .flags = FLAG(COUNTER)}), bytes);
    RANGE(SCHEMA(STATIC, {.type = TYPE(INT64), .flags = FLAG(TIMESTAMP) | FLAG(RANGE_BEGIN)}), bytes);
    RANGE(SCHEMA(STATIC, {.type = TYPE(CATEGORY), .flags = FLAG(POINTER)}), bytes);
    RANGE(SCHEMA(STATIC, {.type = SCHEMA(STATIC, OF(CATEGORY))}), bytes);
}

SCENARIO(categories) {
    nvtxNameCategoryA(1, "front");
    nvtxNameCategoryA(2, "rear");
    struct {
        char name[5];
        uint32_t category;
    } event = {"grab", 1};
    uint64_t schema = SCHEMA(STATIC, MESSAGE(CSTRING, 0, 5), OF(CATEGORY));
    RANGE(schema, event);
    event.category = 2;
    RANGE(schema, event);
    const nvtxPayloadData_t later[] = {{schema, sizeof event, &event}, {TYPE(CATEGORY), 4, &(uint32_t){1}}};
    nvtxMarkPayload(NULL, later, 2);
}

SCENARIO(batches_without_a_size) {
    const int64_t values[] = {10, 20, 30, 40};
    submit_batch(new_counter("single", SCHEMA(STATIC, OF(INT64))), values, sizeof values);
    const struct {
        int64_t time;
        double volts;
        uint8_t cells;
    } padded[] = {{100, 48, 12}, {200, 47, 11}, {300, 46, 10}};
    const entry entries[] = {{.type = TYPE(INT64), .flags = FLAG(TIMESTAMP)}, OF(DOUBLE), OF(UINT8)};
    submit_batch(new_counter("padded", schema_of_kind(NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, entries, 3, 0)), padded, sizeof padded);
    /* NVTX says that a dynamic schema's size is ignored. */
    submit_batch(new_counter("dynamic", schema_of_kind(NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC, entries, 3, 1)), padded, sizeof padded);
    submit_batch(new_counter("strided", schema_of_kind(NVTX_PAYLOAD_SCHEMA_TYPE_STATIC, &(entry)OF(INT64), 1, 16)), values, sizeof values);
}

SCENARIO(uncertain_strides) {
    const int64_t values[] = {10, 20, 30, 40};
    const entry list = {.type = TYPE(INT64), .flags = FLAG(ARRAY_ZERO_TERMINATED)};
    submit_batch(new_counter("varying", SCHEMA(DYNAMIC, OF(INT64), list)), values, sizeof values);
    submit_batch(new_counter("uneven", SCHEMA(STATIC, OF(INT64))), values, 20);
    nvtxCounterSample(NULL, new_counter("longer", SCHEMA(STATIC, OF(INT64))), values, sizeof values);
}

SCENARIO(rare_entries) {
    OF_TYPE(PID_UINT64, uint64_t);
    OF_TYPE(INT128, __int128);
    const struct {
        float length;
        char name[4];
    } event = {2, "odd"};
    RANGE(SCHEMA(DYNAMIC, OF(FLOAT), MESSAGE(CSTRING, FLAG(ARRAY_LENGTH_INDEX), 0)), event);
    const uint64_t unsized = nvtxPayloadEnumRegister(NULL, &(nvtxPayloadEnumAttr_t){.sizeOfEnum = 4});
    RANGE(SCHEMA(STATIC, {.type = unsized}, MESSAGE(CSTRING, 0, 4)), event);
    const nvtxSemanticsScope_t scope = in_scope(NVTX_SCOPE_CURRENT_VM);
    RANGE(SCHEMA(STATIC, {.type = SCHEMA(STATIC, {.type = TYPE(INT64), .semantics = &scope.header})}), event);
}

SCENARIO(payloads_of_attributes) {
    nvtxNameCategoryA(1, "front");
    const entry entries[] = {MESSAGE(CSTRING, 0, 8), OF(CATEGORY)};
    const nvtxPayloadSchemaAttr_t nameless = {.fieldMask = ENTRIES, .entries = entries, .numEntries = 2};
    const struct {
        char name[8];
        uint32_t category;
    } said = {"payload", 1};
    const nvtxPayloadData_t data = {nvtxPayloadSchemaRegister(NULL, &nameless), sizeof said, &said};
    nvtxEventAttributes_t event = {.messageType = NVTX_MESSAGE_TYPE_REGISTERED, .payloadType = NVTX_PAYLOAD_TYPE_EXT};
    event.message.registered = nvtxDomainRegisterStringA(NULL, "own");
    event.payload.ullValue = (uintptr_t)&data;
    for (event.reserved0 = 0; event.reserved0 < 2; event.reserved0++) {
        nvtxRangePushEx(&event);
        nvtxRangePop();
    }
    CHECK_EQ(rangekeeper_set_recording(0), RANGEKEEPER_OK);
    nvtxRangePushA("unrecorded");
    CHECK_EQ(rangekeeper_set_recording(1), RANGEKEEPER_OK);
    nvtxRangePopPayload(NULL, &data, 1);
}
