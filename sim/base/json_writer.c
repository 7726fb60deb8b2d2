#include "base/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void write_character(GString *out, gunichar character) {
    const char *plain = "\"\\\n\r\t";
    const char *found = character && character < 0x80 ? strchr(plain, (int)character) : NULL;
    GUnicodeType type = g_unichar_type(character);
    bool is_unsafe = character == '<' || type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
                     type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
    if (found)
        g_string_append_printf(out, "\\%c", "\"\\nrt"[found - plain]);
    else if (is_unsafe && character <= 0xFFFF)
        g_string_append_printf(out, "\\u%04x", character);
    else
        g_string_append_unichar(out, character);
}

static void write_string(GString *out, const char *bytes, size_t length) {
    const char *end = bytes + length;
    g_string_append_c(out, '"');
    while (bytes < end) {
        if (g_ascii_isprint(*bytes) && *bytes != '"' && *bytes != '\\' && *bytes != '<') {
            g_string_append_c(out, *bytes++);
            continue;
        }
        gunichar character = *bytes ? g_utf8_get_char_validated(bytes, end - bytes) : 0;
        bool is_valid = g_unichar_validate(character);
        write_character(out, is_valid ? character : 0xFFFD);
        bytes = is_valid ? g_utf8_next_char(bytes) : bytes + 1;
    }
    g_string_append_c(out, '"');
}

static void break_line(const Json *json) {
    g_string_append_printf(json->out, "\n%*s", (int)json->depth * 2, "");
}

static void begin_value(Json *json, const char *key) {
    if (json->has_member && json->depth)
        g_string_append_c(json->out, ',');
    if (json->depth && json->depth <= json->line_depth)
        break_line(json);
    else if (json->has_member && json->depth && json->line_depth)
        g_string_append_c(json->out, ' ');
    if (key) {
        write_string(json->out, key, strlen(key));
        g_string_append(json->out, json->line_depth ? ": " : ":");
    }
    json->has_member = true;
}

static void begin_container(Json *json, const char *key, char bracket) {
    begin_value(json, key);
    g_string_append_c(json->out, bracket);
    json->depth++;
    json->has_member = false;
}

static void end_container(Json *json, char bracket) {
    if (json->depth-- <= json->line_depth && json->has_member)
        break_line(json);
    g_string_append_c(json->out, bracket);
    json->has_member = true;
}

void json_begin_object(Json *json, const char *key) {
    begin_container(json, key, '{');
}

void json_end_object(Json *json) {
    end_container(json, '}');
}

void json_begin_array(Json *json, const char *key) {
    begin_container(json, key, '[');
}

void json_end_array(Json *json) {
    end_container(json, ']');
}

void json_raw(Json *json, const char *key, const char *already_json) {
    begin_value(json, key);
    g_string_append(json->out, already_json);
}

void json_bytes(Json *json, const char *key, const char *bytes, size_t length) {
    begin_value(json, key);
    write_string(json->out, bytes, length);
}

void json_string(Json *json, const char *key, const char *text) {
    if (text)
        json_bytes(json, key, text, strlen(text));
    else
        json_raw(json, key, "null");
}

void json_integer(Json *json, const char *key, int64_t integer) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, integer);
    json_raw(json, key, text);
}

void json_number(Json *json, const char *key, double number) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    // Seventeen digits always give the number back, but make 0.1 ugly.
    if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", number), NULL) != number)
        g_ascii_dtostr(text, sizeof text, number);
    json_raw(json, key, isfinite(number) ? text : "null");
}

void json_boolean(Json *json, const char *key, bool truth) {
    json_raw(json, key, truth ? "true" : "false");
}
