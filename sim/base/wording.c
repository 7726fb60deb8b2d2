#include "base/wording.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool is_printable(gunichar character) {
    bool reorders = character == 0x061C || character == 0x200E || character == 0x200F ||
                    (character >= 0x202A && character <= 0x202E) ||
                    (character >= 0x2066 && character <= 0x2069);
    bool breaks_line = character == 0x2028 || character == 0x2029;
    bool is_no_character = character == 0xFFFE || character == 0xFFFF;
    return !g_unichar_iscntrl(character) && !reorders && !breaks_line && !is_no_character;
}

const char *write_printable_character(GString *out, const char *at, const char *end) {
    if (g_ascii_isprint(*at)) {
        g_string_append_c(out, *at);
        return at + 1;
    }
    gunichar character = g_utf8_get_char_validated(at, end - at);
    if (!g_unichar_validate(character)) {
        g_string_append_printf(out, "\\x%02x", (unsigned char)*at);
        return at + 1;
    }
    if (is_printable(character))
        g_string_append_unichar(out, character);
    else if (character == '\n' || character == '\r' || character == '\t')
        g_string_append(out, character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t");
    else
        g_string_append_printf(out, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
    return g_utf8_next_char(at);
}

void write_printable(GString *out, const char *bytes, size_t length) {
    for (const char *at = bytes; at < bytes + length;)
        at = write_printable_character(out, at, bytes + length);
}

size_t terminal_width(const char *text, size_t length) {
    size_t width = 0;
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        if ((unsigned char)*at < 0x80) {
            width++;
            continue;
        }
        gunichar character = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(character) ? 0U : g_unichar_iswide(character) ? 2U : 1U;
    }
    return width;
}

void write_seconds(GString *out, int64_t time_ns) {
    char text[32];
    int length = snprintf(text, sizeof text, "%" PRId64 ".%09" PRId64, time_ns / SECOND_NS,
                          time_ns % SECOND_NS);
    while (text[length - 1] == '0')
        length--;
    g_string_append_len(out, text, length - (text[length - 1] == '.'));
    g_string_append_c(out, 's');
}

void write_counted(GString *out, uint64_t count, const char *noun) {
    g_string_append_printf(out, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

bool lists_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; at && length && (at = strchr(at, *word)); at++)
        if ((at == words || at[-1] == ' ') && strncmp(at, word, length) == 0 &&
            (at[length] == ' ' || !at[length]))
            return true;
    return false;
}
