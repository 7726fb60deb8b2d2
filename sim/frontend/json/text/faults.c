// Names the cause of broken JSON, for cJSON says only that it failed, and roughly where.
#include "frontend/json/loader.h"

static JsonPlace place_of(const JsonReader *reader, const char *at) {
    JsonPlace place;
    locate_byte(reader->text.bytes, at, &place.line, &place.column);
    return place;
}

#define REJECT(reader, at, ...) reject((reader)->builder, place_of(reader, at), __VA_ARGS__)

enum {
    UNICODE_ESCAPE_BYTES = 6,
    LONGEST_NUMBER_BYTES = 63, // cJSON reads no more
};

// The code unit of a \uXXXX escape, or -1.
static int32_t escaped_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int index = 2; index < UNICODE_ESCAPE_BYTES; index++) {
        if (!g_ascii_isxdigit(at[index]))
            return -1;
        unit = unit * 16 + g_ascii_xdigit_value(at[index]);
    }
    return unit;
}

static const char *check_escape(JsonReader *reader, const char *at) {
    if (at[1] && strchr("\"\\/bfnrt", at[1]))
        return at + 2;
    int32_t unit = escaped_unit(at);
    if (unit < 0)
        REJECT(reader, at, "JSON has no such escape: for a backslash, write \\\\");
    if (unit == 0)
        REJECT(reader, at, "a string cannot hold \\u0000");
    const char *next = at + UNICODE_ESCAPE_BYTES;
    if (unit < 0xD800 || unit > 0xDFFF)
        return next;
    int32_t second = escaped_unit(next);
    if (unit >= 0xDC00 || second < 0xDC00 || second > 0xDFFF)
        REJECT(reader, at, "this escape is half of a surrogate pair, and so no character");
    return next + UNICODE_ESCAPE_BYTES;
}

const char *json_check_string(JsonReader *reader, const char *at) {
    const char *start = at++;
    while (*at != '"') {
        if (*at == '\0' && at < reader->text.bytes + reader->text.length)
            json_check_encoding(reader, at, at + 1);
        if (*at == '\0' || *at == '\n' || *at == '\r')
            REJECT(reader, start, "this string is not closed on its line");
        if ((unsigned char)*at < ' ')
            REJECT(reader, at, "a control character in a string must be escaped: write \\u%04x",
                   (unsigned)*at);
        at = *at == '\\' ? check_escape(reader, at) : at + 1;
    }
    return at + 1;
}

static const char *skip_digits(const char *at, bool *missing) {
    *missing |= !g_ascii_isdigit(*at);
    while (g_ascii_isdigit(*at))
        at++;
    return at;
}

const char *json_check_number(JsonReader *reader, const char *at) {
    const char *start = at;
    at += *at == '-';
    bool malformed = at[0] == '0' && g_ascii_isdigit(at[1]);
    at = skip_digits(at, &malformed);
    if (*at == '.')
        at = skip_digits(at + 1, &malformed);
    if (*at == 'e' || *at == 'E')
        at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'), &malformed);
    if (malformed || g_ascii_isalpha(*at) || *at == '.' || *at == '_')
        REJECT(reader, start,
               "this is not a JSON number: write it as 5, -0.5 or 1e3, with no unit");
    if (at - start > LONGEST_NUMBER_BYTES)
        REJECT(reader, start, "this number has more than %d characters", LONGEST_NUMBER_BYTES);
    return at;
}

// Also rejects what people write, or paste, between tokens and JSON does not allow.
static const char *skip_space(JsonReader *reader, const char *at) {
    at += strspn(at, " \t\r\n");
    gunichar character = g_utf8_get_char(at);
    if (g_str_has_prefix(at, "//") || g_str_has_prefix(at, "/*") || character == '#')
        REJECT(reader, at, "JSON has no comments: give the step a \"comment\" key instead");
    if (character == '\'')
        REJECT(reader, at, "JSON strings take double quotes, not single quotes");
    if (character >= 0x2018 && character <= 0x201F)
        REJECT(reader, at, "this is a curly quote: JSON strings take straight double quotes");
    if (character && (g_unichar_isspace(character) || !g_unichar_isprint(character)))
        REJECT(reader, at, "JSON does not allow the invisible character U+%04X here", character);
    return at;
}

static const char *check_word(JsonReader *reader, const char *at) {
    static const char *const spellings[][2] = {
        {"true", "True"}, {"false", "False"}, {"null", "None"}};
    size_t length = 0;
    while (g_ascii_isalnum(at[length]) || at[length] == '_' || at[length] == '$')
        length++;
    if (length == 0)
        REJECT(reader, at, "expected a value");
    const char *word = keep_text(reader->builder, at, length);
    for (size_t index = 0; index < G_N_ELEMENTS(spellings); index++) {
        const char *literal = spellings[index][0];
        if (same_text(word, literal))
            return at + length;
        if (same_text(word, spellings[index][1]) || g_ascii_strcasecmp(word, literal) == 0)
            REJECT(reader, at, "JSON spells %s as %s", word, literal);
    }
    if (same_text(word, "NaN") || same_text(word, "Infinity"))
        REJECT(reader, at, "JSON has no number %s", word);
    REJECT(reader, at, "a string needs double quotes: write %s", quoted(reader->builder, word));
}

static const char *check_value(JsonReader *reader, const char *at, uint32_t depth);

static const char *check_key(JsonReader *reader, const char *at) {
    if (*at != '"')
        REJECT(reader, at, "expected a key in double quotes");
    at = skip_space(reader, json_check_string(reader, at));
    if (*at != ':')
        REJECT(reader, at, "expected a colon after the key");
    return skip_space(reader, at + 1);
}

static const char *check_items(JsonReader *reader, const char *open, uint32_t depth) {
    if (depth > reader->max_nesting)
        REJECT(reader, open, "nesting is too deep: the limit is %u lists and objects",
               reader->max_nesting);
    char close = *open == '{' ? '}' : ']';
    const char *at = skip_space(reader, open + 1);
    while (*at != close) {
        if (*at == '\0')
            REJECT(reader, open, "the file ends before this '%c' is closed", *open);
        if (*at == '}' || *at == ']')
            REJECT(reader, at, "expected '%c' to close the '%c' on line %u", close, *open,
                   place_of(reader, open).line);
        at = check_value(reader, close == '}' ? check_key(reader, at) : at, depth);
        const char *after = at;
        at = skip_space(reader, at);
        if (*at == ',') {
            const char *comma = at;
            at = skip_space(reader, at + 1);
            if (*at == close)
                REJECT(reader, comma, "JSON allows no trailing comma before '%c'", close);
        } else if (*at == ':' && close == ']') {
            REJECT(reader, at,
                   "a key cannot stand in a list: close the '[' on line %u, or add braces",
                   place_of(reader, open).line);
        } else if (*at && *at != '}' && *at != ']') {
            REJECT(reader, after, "expected a comma or '%c' here", close);
        }
    }
    return at + 1;
}

static const char *check_value(JsonReader *reader, const char *at, uint32_t depth) {
    if (*at == '{' || *at == '[')
        return check_items(reader, at, depth + 1);
    if (*at == '"')
        return json_check_string(reader, at);
    if (g_ascii_isdigit(*at) || *at == '-' || *at == '+' || *at == '.')
        return json_check_number(reader, at);
    if (*at == '\0')
        REJECT(reader, at, "the file ends where a value is expected");
    return check_word(reader, at);
}

void json_check_encoding(JsonReader *reader, const char *start, const char *end) {
    const char *invalid = NULL;
    if (!g_utf8_validate_len(start, (size_t)(end - start), &invalid))
        REJECT(reader, invalid, "the text is not UTF-8: save the file as UTF-8");
}

void json_reject_syntax(JsonReader *reader, const char *noticed) {
    Chars text = reader->text;
    json_check_encoding(reader, text.bytes, text.bytes + text.length);
    const char *at = skip_space(reader, text.bytes);
    if (*at == '\0')
        reject(reader->builder, (JsonPlace){1, 1}, "the file is empty");
    if (*at != '{' && *at != '[')
        REJECT(reader, at, "a scenario is a JSON object, and begins with '{'");
    at = skip_space(reader, check_value(reader, at, 0));
    if (*at == ',')
        REJECT(reader, at, "JSON allows no trailing comma after the scenario");
    if (*at)
        REJECT(reader, at, "there is more text after the end of the scenario");
    REJECT(reader, noticed, "this is not valid JSON");
}
