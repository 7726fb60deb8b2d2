// JSON as cJSON parses it, with what cJSON leaves out: positions, exact integers and strictness.
#pragma once

#include "program/program.h"

typedef struct Loader Loader;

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
typedef struct Place {
    uint32_t line;
    uint32_t column;
} Place;

typedef struct Json Json;
struct Json {
    JsonKind kind;
    uint32_t count; // of a list's items or an object's members
    Place place;
    Place key_place; // for an object's member; else as `place`
    const char *key; // or NULL
    Chars source;    // as written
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

// The tree of the scenario's text, which lasts as long as the loader.
const Json *json_parse(Loader *loader);
// Frees cJSON's own tree, which json_parse leaves behind if it rejects the text.
void json_free_parsed(Loader *loader);

// For json_parse. Each rejects the text if it is not strict JSON, and those given `at` return the
// end of the token that begins there.
const struct cJSON *json_run_parser(Loader *loader);
const char *json_check_string(Loader *loader, const char *at);
const char *json_check_number(Loader *loader, const char *at);
void json_check_encoding(Loader *loader, const char *start, const char *end);
// Says what is wrong with a text in which a fault was noticed at `noticed`.
_Noreturn void json_reject_syntax(Loader *loader, const char *noticed);
