/* Marks, numeric payloads, and the payload extension. */
#include "schema.h"

static nvtxEventAttributes_t with_payload(const char *name, int32_t type, union payload_t value) {
    nvtxEventAttributes_t event = named(name);
    event.payloadType = type;
    event.payload = value;
    return event;
}

static nvtxEventAttributes_t with_integer(const char *name, int64_t value) {
    return with_payload(name, NVTX_PAYLOAD_TYPE_INT64, (union payload_t){.llValue = value});
}

SCENARIO(marks) {
    nvtxEventAttributes_t event = named("tick");
    nvtxMarkA("tick");
    nvtxMarkW(L"tick");
    nvtxMarkEx(&event);
    nvtxDomainMarkEx(nvtxDomainCreateA("camera"), &event);
    range("tick", 0);
}

SCENARIO(mark_values) {
    const int64_t values[] = {4, -6, 20, 2};
    for (int i = 0; i < 4; i++) {
        nvtxEventAttributes_t event = with_integer("depth", values[i]);
        nvtxMarkEx(&event);
    }
}

/* The 32-bit types leave garbage in the rest of the union. */
SCENARIO(payload_types) {
    union payload_t value = {.ullValue = UINT64_MAX};
    range_of(NULL, with_payload("u64", NVTX_PAYLOAD_TYPE_UNSIGNED_INT64, value), 0);
    value.llValue = INT64_MIN;
    range_of(NULL, with_payload("i64", NVTX_PAYLOAD_TYPE_INT64, value), 0);
    value.dValue = -0.1;
    range_of(NULL, with_payload("f64", NVTX_PAYLOAD_TYPE_DOUBLE, value), 0);
    value.uiValue = 4000000000;
    range_of(NULL, with_payload("u32", NVTX_PAYLOAD_TYPE_UNSIGNED_INT32, value), 0);
    value.iValue = -7;
    range_of(NULL, with_payload("i32", NVTX_PAYLOAD_TYPE_INT32, value), 0);
    value.fValue = 2.5f;
    range_of(NULL, with_payload("f32", NVTX_PAYLOAD_TYPE_FLOAT, value), 0);
    range_of(NULL, with_payload("none", NVTX_PAYLOAD_UNKNOWN, value), 0);
}

SCENARIO(worst_instance) {
    use_virtual_clock();
    for (int frame = 0; frame < 50000; frame++) {
        nvtxRangePushA(frame == 40000 ? "relocalise" : "track");
        range_of(NULL, with_integer("match", frame), frame == 40000 ? 9000 : 100);
        nvtxRangePop();
    }
}

SCENARIO(said_at_the_end) {
    use_virtual_clock();
    struct {
        uint32_t frame;
        char name[12];
    } popped = {1, "popped"}, ended = {2, "ended"};
    uint64_t schema = number_and_message(NULL, TYPE(CSTRING), 0, 12, sizeof popped);
    nvtxEventAttributes_t event = with_integer("unknown yet", 7);
    int64_t result = 42;
    nvtxRangePushA("outer");
    nvtxRangePushEx(&event);
    CHECK_EQ(nvtxRangePopPayload(NULL, &(nvtxPayloadData_t){schema, sizeof popped, &popped}, 1), 1);
    nvtxRangeEndPayload(NULL, nvtxRangeStartEx(&event), &(nvtxPayloadData_t){schema, sizeof ended, &ended}, 1);
    nvtxRangePushA("kept");
    virtual_now += 5;
    nvtxRangePopPayload(NULL, &(nvtxPayloadData_t){TYPE(INT64), sizeof result, &result}, 1);
    nvtxRangePushA("kept");
    nvtxRangePopPayload(NULL, NULL, 0);
    nvtxRangePop();
}

SCENARIO(payload_names) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("nccl");
    struct {
        uint32_t frame;
        char name[8];
    } inlined = {1, "inline"}, unterminated = {2, {'e', 'i', 'g', 'h', 't', 'e', 'e', 'n'}};
    uint64_t schema = number_and_message(domain, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, 0, 8, sizeof inlined);
    payload_range(domain, schema, &inlined, sizeof inlined);
    payload_range(domain, schema, &unterminated, sizeof unterminated);

    struct {
        uint32_t frame;
        const void *name;
    } pointer = {3, "pointer"}, handle = {4, nvtxDomainRegisterStringA(domain, "handle")};
    schema = number_and_message(domain, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, NVTX_PAYLOAD_ENTRY_FLAG_POINTER, 0,
                            sizeof pointer);
    payload_range(domain, schema, &pointer, sizeof pointer);
    schema = number_and_message(domain, NVTX_PAYLOAD_ENTRY_TYPE_NVTX_REGISTERED_STRING_HANDLE, 0, 0, sizeof handle);
    payload_range(domain, schema, &handle, sizeof handle);

    payload_range(domain, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, "string", sizeof "string");

    const nvtxPayloadSchemaEntry_t number = {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT32, .name = "bytes"};
    payload_range(domain, register_schema(domain, "all-reduce", 0, &number, 1, 4), &inlined.frame, 4);
}

SCENARIO(payload_calls_mix_with_plain_ones) {
    use_virtual_clock();
    const nvtxPayloadData_t data = {NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, sizeof "payload", "payload"};
    CHECK_EQ(nvtxRangePushA("outer"), 0);
    CHECK_EQ(nvtxRangePushPayload(NULL, &data, 1), 1);
    virtual_now += 10;
    CHECK_EQ(nvtxRangePop(), 1);
    virtual_now += 200;
    CHECK_EQ(nvtxRangePopPayload(NULL, &data, 1), 0);

    const nvtxPayloadData_t flight = {NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, sizeof "flight", "flight"};
    nvtxRangeEnd(nvtxRangeStartPayload(NULL, &flight, 1));
    nvtxRangeEndPayload(NULL, nvtxRangeStartA("flight"), &data, 1);
    nvtxMarkPayload(NULL, &data, 1);
}

SCENARIO(payload_in_attributes) {
    const nvtxPayloadSchemaEntry_t number = {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT32, .name = "bytes"};
    uint64_t schema = register_schema(NULL, "schema", 0, &number, 1, 4);
    nvtxEventAttributes_t event = named("message");
    uint32_t bytes = 512;
    nvtxPayloadRangePush(NULL, &event, schema, &bytes, sizeof bytes);
    CHECK_EQ(nvtxRangePop(), 0);
}

/* The pointer that the schema describes lies beyond the payload's size. */
SCENARIO(unusable_payloads) {
    const uint64_t garbage[] = {1, 1};
    uint64_t schema = number_and_message(NULL, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, NVTX_PAYLOAD_ENTRY_FLAG_POINTER, 0, 16);
    payload_range(NULL, schema, garbage, 4);
    payload_range(NULL, schema, NULL, 16);
    payload_range(NULL, schema + 12345, garbage, 16);
    CHECK_EQ(nvtxRangePushPayload(NULL, NULL, 1), 0);
    CHECK_EQ(nvtxRangePop(), 0);
}

SCENARIO(many_payloads) {
    nvtxPayloadData_t payloads[11] = {{TYPE(CSTRING), SIZE_MAX, "many"}};
    for (int i = 1; i < 11; i++) payloads[i] = (nvtxPayloadData_t){NVTX_TYPE_PAYLOAD_SCHEMA_RAW, 1, ""};
    nvtxMarkPayload(NULL, payloads, 8);
    nvtxMarkPayload(NULL, payloads, 11);
}

static void mark_with(const char *name, nvtxPayloadData_t first, nvtxPayloadData_t second) {
    nvtxMarkPayload(NULL, (nvtxPayloadData_t[]){{TYPE(CSTRING), SIZE_MAX, name}, first, second}, 3);
}

SCENARIO(several_values) {
    const int32_t values[] = {5, 6, 7};
    const nvtxPayloadData_t colour = {TYPE(COLOR_ARGB), 4, values};
    mark_with("array", (nvtxPayloadData_t){TYPE(INT32), sizeof values, values}, colour);
    mark_with("two", (nvtxPayloadData_t){TYPE(INT32), 4, values}, (nvtxPayloadData_t){TYPE(INT32), 4, values + 1});
    mark_with("open", (nvtxPayloadData_t){TYPE(INT32), SIZE_MAX, values + 2}, colour);
    mark_with("enum", (nvtxPayloadData_t){new_enum(4, 0), 4, values}, colour);
}

SCENARIO(unreadable_values) {
    const uint64_t bytes[2] = {0};
    mark_with("types", (nvtxPayloadData_t){TYPE(FLOAT16), 2, bytes}, (nvtxPayloadData_t){TYPE(CSTRING_UTF16), 2, bytes});
    mark_with("short", (nvtxPayloadData_t){TYPE(INT64), 4, bytes}, (nvtxPayloadData_t){TYPE(CATEGORY), 2, bytes});
    mark_with("absent", (nvtxPayloadData_t){TYPE(INT64), 8, NULL}, (nvtxPayloadData_t){1 << 24, 8, bytes});
}
