#include "base/diagnostic.h"

// How many characters of a long line are shown on each side of the place.
enum {
    CONTEXT_CHARACTERS = 60
};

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
        at = write_printable_character(excerpt, at, end);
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

Diagnostic *diagnostic_for_file(const char *file, const char *cause) {
    return diagnostic_new(file, 0, 0, (Chars){0}, cause);
}

Diagnostic *diagnostic_copy(const Diagnostic *diagnostic) {
    Diagnostic *copy = g_memdup2(diagnostic, sizeof *copy);
    copy->file = g_strdup(copy->file);
    copy->cause = g_strdup(copy->cause);
    copy->excerpt = g_strdup(copy->excerpt);
    return copy;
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
