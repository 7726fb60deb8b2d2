#include "report/terminal.h"

#include <string.h>
#include <unistd.h>

enum {
    PARAGRAPH_WIDTH = 96
};

static const char *const style_codes[] = {
    [STYLE_PLAIN] = NULL,        [STYLE_BOLD] = "\033[1m",     [STYLE_DIM] = "\033[2m",
    [STYLE_GOOD] = "\033[1;32m", [STYLE_BAD] = "\033[1;31m",   [STYLE_WARNING] = "\033[1;33m",
    [STYLE_CANCEL] = "\033[35m", [STYLE_TIMEOUT] = "\033[33m", [STYLE_CLEANUP] = "\033[36m",
};

bool terminal_has_colour(void) {
    const char *no_colour = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void terminal_begin(Terminal terminal, Style style) {
    if (terminal.colour && style_codes[style])
        g_string_append(terminal.out, style_codes[style]);
}

void terminal_end(Terminal terminal, Style style) {
    if (terminal.colour && style_codes[style])
        g_string_append(terminal.out, "\033[0m");
}

void terminal_say(Terminal terminal, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    terminal_begin(terminal, style);
    g_string_append_vprintf(terminal.out, format, arguments);
    terminal_end(terminal, style);
    va_end(arguments);
}

void terminal_quote(Terminal terminal, Style style, const char *text) {
    terminal_begin(terminal, style);
    write_printable(terminal.out, text, strlen(text));
    terminal_end(terminal, style);
}

void terminal_paragraph(Terminal terminal, const char *text) {
    g_auto(GStrv) words = g_strsplit_set(text, " \n", -1);
    g_autoptr(GString) printable = g_string_new(NULL);
    size_t column = 0;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        write_printable(g_string_truncate(printable, 0), *word, strlen(*word));
        size_t width = terminal_width(printable->str, printable->len);
        bool fits = column + 1 + width <= PARAGRAPH_WIDTH;
        g_string_append(terminal.out, !column ? "  " : fits ? " " : "\n  ");
        g_string_append(terminal.out, printable->str);
        column = (column && fits ? column + 1 : 2) + width;
    }
    if (column)
        g_string_append_c(terminal.out, '\n');
}
