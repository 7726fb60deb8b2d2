// Walks cJSON's tree in pre-order while a cursor follows it through the text.
#include "frontend/json/loader.h"

#include <cJSON.h>
#include <math.h>

// Up to this many keys, comparing each pair is quicker than a table.
enum {
    FEW_KEYS = 16
};

typedef struct TextCursor {
    Builder *builder;
    JsonReader *reader;
    const char *at;
    const char *end;
    uint32_t line;
    const char *column_origin; // the line's start, moved on by the bytes that begin no character
} TextCursor;

const Json *json_member(const Json *object, const char *key) {
    for (uint32_t index = 0; index < object->count; index++)
        if (same_text(object->items[index].key, key))
            return &object->items[index];
    return NULL;
}

const Json *json_section(const Json *object, const char *key) {
    static const Json empty = {.kind = JSON_OBJECT};
    const Json *member = json_member(object, key);
    return member ? member : &empty;
}

// cJSON has checked the punctuation, but takes any control character for a space.
static inline JsonPlace skip_to_token(TextCursor *cursor) {
    const char *at = cursor->at;
    at += *at == ',' || *at == ':';
    for (;; at++) {
        while (*at == ' ')
            at++;
        if (*at == '\n') {
            cursor->line++;
            cursor->column_origin = at + 1;
        } else if (*at != ',' && *at != ':' && *at != '\t' && *at != '\r') {
            break;
        }
    }
    cursor->at = at;
    if (at < cursor->end && (unsigned char)(*at - '!') > '~' - '!')
        json_reject_syntax(cursor->reader, at);
    return (JsonPlace){cursor->line, (uint32_t)(at - cursor->column_origin) + 1};
}

static bool is_plain(char character) {
    return (unsigned char)(character - ' ') <= '~' - ' ' && character != '"' && character != '\\';
}

// Returns a copy of `parsed`, the string as cJSON has read it.
static const char *read_string(TextCursor *cursor, const char *parsed) {
    Builder *builder = cursor->builder;
    const char *start = cursor->at;
    const char *at = start + 1;
    while (is_plain(*at))
        at++;
    if (*at == '"') {
        cursor->at = at + 1;
        return scratch_text(builder, parsed, (size_t)(at - start - 1));
    }
    cursor->at = json_check_string(cursor->reader, start);
    json_check_encoding(cursor->reader, at, cursor->at);
    for (; at < cursor->at; at++)
        cursor->column_origin += (*at & 0xC0) == 0x80;
    return scratch_text(builder, parsed, strlen(parsed));
}

static void read_number(TextCursor *cursor, const cJSON *parsed, Json *json) {
    const char *start = cursor->at;
    cursor->at = json_check_number(cursor->reader, start);
    char *digits_end = NULL;
    json->kind = JSON_INTEGER;
    json->integer = g_ascii_strtoll(start, &digits_end, 10);
    if (digits_end < cursor->at) {
        json->kind = JSON_FLOAT;
        json->number = parsed->valuedouble;
        if (isinf(json->number))
            reject(cursor->builder, json->place, "this number is too large for a float");
    } else if (json->integer > INT64_MAX / 2 || json->integer < INT64_MIN / 2) {
        reject(cursor->builder, json->place,
               "this integer is too large: integers lie between -2^62 and 2^62 - 1");
    }
}

static _Noreturn void reject_duplicate(Builder *builder, const Json *object, const Json *member) {
    reject(builder, member->key_place, "duplicate key %s: it is first given on line %u",
           quoted(builder, member->key), json_member(object, member->key)->key_place.line);
}

static void check_keys_differ(Builder *builder, const Json *object) {
    const Json *repeated = NULL;
    GHashTable *seen = object->count > FEW_KEYS ? g_hash_table_new(text_hash, g_str_equal) : NULL;
    for (uint32_t index = 0; index < object->count && !repeated; index++) {
        const Json *member = &object->items[index];
        if (seen ? !g_hash_table_add(seen, (char *)member->key)
                 : json_member(object, member->key) != member)
            repeated = member;
    }
    if (seen)
        g_hash_table_destroy(seen);
    if (repeated)
        reject_duplicate(builder, object, repeated);
}

static void read_value(TextCursor *cursor, const cJSON *parsed, Json *json, uint32_t depth);

static void read_items(TextCursor *cursor, const cJSON *parsed, Json *json, uint32_t depth) {
    if (depth > cursor->reader->max_nesting)
        json_reject_syntax(cursor->reader, cursor->at);
    json->kind = *cursor->at++ == '{' ? JSON_OBJECT : JSON_LIST;
    json->count = (uint32_t)cJSON_GetArraySize(parsed);
    Json *item = NEW_SCRATCH(cursor->builder, Json, json->count);
    json->items = item;
    for (const cJSON *child = parsed->child; child; child = child->next)
        read_value(cursor, child, item++, depth);
    skip_to_token(cursor);
    cursor->at++;
    if (json->kind == JSON_OBJECT)
        check_keys_differ(cursor->builder, json);
}

static void read_value(TextCursor *cursor, const cJSON *parsed, Json *json, uint32_t depth) {
    json->key_place = json->place = skip_to_token(cursor);
    if (parsed->string) {
        json->key = read_string(cursor, parsed->string);
        json->place = skip_to_token(cursor);
    }
    const char *start = cursor->at;
    switch (parsed->type) {
    case cJSON_Array:
    case cJSON_Object:
        read_items(cursor, parsed, json, depth + 1);
        break;
    case cJSON_String:
        json->text = read_string(cursor, parsed->valuestring);
        json->kind = json->text[0] == '$' && json->text[1] != '$' ? JSON_VARIABLE : JSON_TEXT;
        break;
    case cJSON_Number:
        read_number(cursor, parsed, json);
        break;
    default:
        json->kind = parsed->type == cJSON_NULL ? JSON_NULL : JSON_BOOLEAN;
        json->truth = parsed->type == cJSON_True;
        cursor->at += parsed->type == cJSON_False ? strlen("false") : strlen("true");
    }
    json->source = (Chars){start, (uint32_t)(cursor->at - start)};
}

const Json *json_parse(Builder *builder, Chars text, uint32_t max_nesting) {
    JsonReader *reader =
        builder_own(builder, NEW_SCRATCH(builder, JsonReader, 1), json_free_parsed);
    *reader = (JsonReader){.builder = builder, .text = text, .max_nesting = max_nesting};
    TextCursor cursor = {builder, reader, text.bytes, text.bytes + text.length, 1, text.bytes};
    Json *root = NEW_SCRATCH(builder, Json, 1);
    read_value(&cursor, json_run_parser(reader), root, 0);
    // Outside its strings, what has been read is ASCII.
    json_check_encoding(reader, cursor.at, cursor.end);
    json_free_parsed(reader);
    return root;
}
