// Writes JSON as it goes, with exact integers. Start with `Json json = {.out = text}`; the text may
// be printed and emptied at any point. Each value takes the key that it has in an object, or NULL
// in an array and at the top. Bytes that are no UTF-8 become U+FFFD, and `<` and all control
// characters are escaped, so the result is safe in a <script> and on a terminal.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    JSON_LINE_DEPTH = 8 // for a command's report
};

typedef struct Json {
    GString *out;
    uint32_t line_depth; // members down to this depth each get a line; 0 is compact
    uint32_t depth;
    bool has_member;
} Json;

void json_begin_object(Json *json, const char *key);
void json_end_object(Json *json);
void json_begin_array(Json *json, const char *key);
void json_end_array(Json *json);

void json_string(Json *json, const char *key, const char *text); // NULL is null
void json_bytes(Json *json, const char *key, const char *bytes, size_t length);
void json_integer(Json *json, const char *key, int64_t integer);
void json_number(Json *json, const char *key, double number); // null unless finite
void json_boolean(Json *json, const char *key, bool truth);
void json_raw(Json *json, const char *key, const char *already_json);
