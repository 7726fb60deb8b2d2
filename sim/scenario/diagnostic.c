#include "scenario/diagnostic.h"

// How many characters of a long line are shown on each side of the place.
enum {
    CONTEXT_CHARACTERS = 60
};

static bool is_printable(gunichar character) {
    bool reorders = character == 0x061C || character == 0x200E || character == 0x200F ||
                    (character >= 0x202A && character <= 0x202E) ||
                    (character >= 0x2066 && character <= 0x2069);
    bool breaks_line = character == 0x2028 || character == 0x2029;
    bool is_no_character = character == 0xFFFE || character == 0xFFFF;
    return !g_unichar_iscntrl(character) && !reorders && !breaks_line && !is_no_character;
}

// Returns the start of the next character.
static const char *write_character(GString *out, const char *at, const char *end) {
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
        at = write_character(out, at, bytes + length);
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

static void set_excerpt(Diagnostic *diagnostic, Chars text) {
    const char *at = text.bytes;
    const char *end = at + text.length;
    uint64_t column = 1;
    for (; at < end && column < diagnostic->column && g_ascii_isspace(*at); at++)
        column++;
    GString *excerpt = g_string_new(column + CONTEXT_CHARACTERS < diagnostic->column ? "..." : "");
    for (; at < end && column + CONTEXT_CHARACTERS < diagnostic->column; column++)
        at = g_utf8_next_char(at);
    for (; at < end && column < (uint64_t)diagnostic->column + CONTEXT_CHARACTERS; column++) {
        at = write_character(excerpt, at, end);
        if (column < diagnostic->column)
            diagnostic->caret = (uint32_t)terminal_width(excerpt->str, excerpt->len);
    }
    if (at < end)
        g_string_append(excerpt, "...");
    diagnostic->excerpt = g_string_free(excerpt, FALSE);
}

Diagnostic *diagnostic_new(const char *file, uint32_t line, uint32_t column, Chars text,
                           const char *cause) {
    GString *printable = g_string_new(NULL);
    write_printable(printable, cause, strlen(cause));
    Diagnostic *diagnostic = g_new(Diagnostic, 1);
    *diagnostic = (Diagnostic){.file = g_strdup(file),
                               .line = line,
                               .column = column,
                               .cause = g_string_free(printable, FALSE)};
    set_excerpt(diagnostic, text.bytes ? text : (Chars){"", 0});
    return diagnostic;
}

void diagnostic_free(Diagnostic *diagnostic) {
    if (!diagnostic)
        return;
    g_free(diagnostic->file);
    g_free(diagnostic->cause);
    g_free(diagnostic->excerpt);
    g_free(diagnostic);
}

void diagnostic_write(const Diagnostic *diagnostic, GString *out) {
    write_printable(out, diagnostic->file, strlen(diagnostic->file));
    if (diagnostic->line)
        g_string_append_printf(out, ":%u:%u", diagnostic->line, diagnostic->column);
    g_string_append_printf(out, ": error: %s\n", diagnostic->cause);
    if (*diagnostic->excerpt)
        g_string_append_printf(out, "    %s\n    %*s^\n", diagnostic->excerpt,
                               (int)diagnostic->caret, "");
}
