// JSON as cJSON parses it, with what cJSON leaves out: positions, exact integers and strictness.
#pragma once

#include "program/builder.h"

// Each is a bit, so that they make sets.
typedef enum JsonKind {
    JSON_NULL = 1 << 0,
    JSON_BOOLEAN = 1 << 1,
    JSON_INTEGER = 1 << 2,
    JSON_FLOAT = 1 << 3,    // has a point or an exponent
    JSON_TEXT = 1 << 4,     //
    JSON_VARIABLE = 1 << 5, // a string that begins with one dollar
    JSON_LIST = 1 << 6,
    JSON_OBJECT = 1 << 7,
    JSON_NUMBER = JSON_INTEGER | JSON_FLOAT,
    JSON_STRING = JSON_TEXT | JSON_VARIABLE,
    JSON_COMPUTED = JSON_VARIABLE | JSON_OBJECT,
    JSON_ANY = (1 << 8) - 1,
} JsonKind;

// Both count from 1, the column in characters.
typedef struct JsonPlace {
    uint32_t line;
    uint32_t column;
} JsonPlace;

typedef struct Json Json;
struct Json {
    JsonKind kind;
    uint32_t count; // of a list's items or an object's members
    JsonPlace place;
    JsonPlace key_place; // for an object's member; else as `place`
    const char *key;     // or NULL
    Chars source;        // as written
    union {
        bool truth;
        int64_t integer;
        double number;
        const char *text;
        const Json *items;
    };
};

// An object's member, or NULL.
const Json *json_member(const Json *object, const char *key);
// The same for a list or an object, which is empty if it is missing.
const Json *json_section(const Json *object, const char *key);

static inline double json_number(const Json *json) {
    return json->kind == JSON_INTEGER ? (double)json->integer : json->number;
}

// The tree of a text that has a terminator. It lasts as long as the builder.
const Json *json_parse(Builder *builder, Chars text, uint32_t max_nesting);

// The rest is for json_parse.
typedef struct JsonReader {
    Builder *builder;
    Chars text;
    uint32_t max_nesting;
    struct cJSON *parsed;
    Arena *pool; // holds `parsed`, if there is one
} JsonReader;

void json_free_parsed(void *json_reader);
// Each rejects the text if it is not strict JSON, and those given `at` return the end of the token
// that begins there.
const struct cJSON *json_run_parser(JsonReader *reader);
const char *json_check_string(JsonReader *reader, const char *at);
const char *json_check_number(JsonReader *reader, const char *at);
void json_check_encoding(JsonReader *reader, const char *start, const char *end);
// Says what is wrong with a text in which a fault was noticed at `noticed`.
_Noreturn void json_reject_syntax(JsonReader *reader, const char *noticed);
