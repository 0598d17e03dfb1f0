/*
 * Makes a lookup take as many probes as it can, by adding entries that land on its first slots.
 * This repeats the library's hashing; the scenario `one_probe_too_many` shows that it still agrees.
 */
#ifndef COLLISIONS_H
#define COLLISIONS_H

#include "inputs.h"

enum { ROW_SLOTS = 8192, FAMILY_SLOTS = 2048, STRING_SLOTS = 32768, DOMAIN_SLOTS = 512, CATEGORY_SLOTS = 1024, ID_SLOTS = 8192 };
enum { SCHEMA_ROLE, COUNTER_ROLE, SCOPE_ROLE };
enum { COUNTER_ROW = 4 };

/* Slots that are taken. All but the last still leaves space. */
static int blocked = PROBES - 1;

static inline uint64_t mix(uint64_t word) {
    unsigned __int128 product = (unsigned __int128)(word ^ 0x7F4A7C159E3779B9) * 0x9E3779B97F4A7C15;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t folded(uint64_t word) { return mix(word ^ 0x7F4A7C159E3779B9); }

static inline uint64_t hash_bytes(uint32_t key, const char *text, size_t length) {
    uint64_t hash = folded(key | length << 32), word = 0;
    for (size_t at = 0; at + 8 <= length; at += 8) {
        memcpy(&word, text + at, 8);
        hash = folded(hash ^ word);
    }
    if (length >= 8) memcpy(&word, text + length - 8, 8);
    for (size_t at = 0; length < 8 && at < length; at++) word = word << 8 | (unsigned char)text[at];
    return folded(hash ^ word);
}

/* The hash of a name, or with `as_family` that of its family's key. Its fields are runs of digits. One that
 * is too long gets some other hash, and so not the longest probe sequence. */
static inline uint64_t hash_name(uint32_t key, const char *text, int as_family) {
    size_t whole = strlen(text) < NAME_BYTES ? strlen(text) : NAME_BYTES, length = 0;
    if (!as_family) return hash_bytes(key, text, whole);
    char family[NAME_BYTES];
    for (size_t at = 0, in_field = 0; at < whole; at++) {
        size_t is_digit = text[at] >= '0' && text[at] <= '9';
        if (!(is_digit && in_field)) family[length++] = is_digit ? 1 : text[at];
        in_field = is_digit;
    }
    return hash_bytes(key, family, length);
}

static inline uint32_t row_key(int kind, nvtxDomainHandle_t domain, nvtxStringHandle_t category) {
    return (uint32_t)(NUMBER(domain) | (uintptr_t)kind << 8 | NUMBER(category) << 16);
}

/* Filler `number` is six letters, and for a family a digit. Valid until the next call. */
static inline const char *filler_name(uint32_t number, int as_family) {
    static char name[8];
    for (int i = 0; i < 6; i++) name[i] = (char)('g' + (number >> 4 * i & 15));
    name[6] = as_family ? '1' : 0;
    return name;
}

static inline uint64_t id_hash(uint64_t role, nvtxDomainHandle_t domain, uint64_t id) {
    return mix(role << 48 | NUMBER(domain) << 32 | id);
}

enum table { ROWS, ROW_FAMILIES, STRINGS, STRING_FAMILIES, DOMAINS, CATEGORIES, IDS, TABLES };
static const size_t slots_of[] = {ROW_SLOTS, FAMILY_SLOTS, STRING_SLOTS, FAMILY_SLOTS, DOMAIN_SLOTS, CATEGORY_SLOTS, ID_SLOTS};
/* For each slot, a filler whose first probe it is. */
static uint32_t filler_at[TABLES][STRING_SLOTS];
enum { FILLER_IDS = STATIC_ID + 1000 };

static inline uint64_t filler_hash(enum table table, uint32_t number) {
    if (table == CATEGORIES) return mix(1000 + number);
    if (table == IDS) return id_hash(SCHEMA_ROLE, NULL, FILLER_IDS + number);
    int as_family = table == ROW_FAMILIES || table == STRING_FAMILIES;
    return hash_name(table <= ROW_FAMILIES ? row_key(MARK, NULL, NULL) : 0, filler_name(number, as_family), as_family);
}

static inline void find_fillers(void) {
    for (enum table table = 0; table < TABLES; table++) {
        for (uint32_t number = 1, found = 0; found < slots_of[table]; number++) {
            uint32_t *filler = &filler_at[table][filler_hash(table, number) % slots_of[table]];
            if (!*filler) *filler = number, found++;
        }
    }
}

static inline void block(enum table table, uint64_t hash) {
    for (int probe = 0; probe < blocked; probe++) {
        uint32_t number = filler_at[table][(hash + (uint64_t)probe * (hash >> 32 | 1)) % slots_of[table]];
        const char *name = filler_name(number, table == ROW_FAMILIES || table == STRING_FAMILIES);
        if (table <= ROW_FAMILIES) nvtxMarkA(name);
        else if (table <= STRING_FAMILIES) nvtxDomainRegisterStringA(NULL, name);
        else if (table == DOMAINS) nvtxDomainCreateA(name);
        else if (table == CATEGORIES) nvtxNameCategoryA(1000 + number, "filler");
        else message_schema(NULL, NVTX_PAYLOAD_ENTRY_TYPE_CSTRING, FILLER_IDS + number);
    }
}

static inline void block_row(uint32_t key, const char *name) {
    block(ROWS, hash_name(key, name, 0));
    block(ROW_FAMILIES, hash_name(key, name, 1));
}

static inline void block_string(const char *name) {
    block(STRINGS, hash_name(0, name, 0));
    block(STRING_FAMILIES, hash_name(0, name, 1));
}

static inline void block_category(nvtxDomainHandle_t domain, uint32_t category) {
    block(CATEGORIES, mix(NUMBER(domain) << 32 | category));
}

#endif
