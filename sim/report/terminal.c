#include "report/terminal.h"

#include "machine/chooser.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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

void write_seconds(GString *out, int64_t time_ns) {
    char text[32];
    int length = snprintf(text, sizeof text, "%" PRId64 ".%09" PRId64, time_ns / SECOND_NS,
                          time_ns % SECOND_NS);
    while (text[length - 1] == '0')
        length--;
    g_string_append_len(out, text, length - (text[length - 1] == '.'));
    g_string_append_c(out, 's');
}

void write_runtimes(GString *out, RuntimeSet runtimes) {
    const char *separator = "";
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        if (!(runtimes & runtime_bit(id)))
            continue;
        g_string_append_printf(out, "%s%s", separator, runtime_name(id));
        separator = ", ";
        RuntimeId first = id;
        while (runtimes & ON_CPYTHON & runtime_bit(id + 1))
            id++;
        if (id > first)
            g_string_append_printf(out, " %s %s", id == first + 1 ? "and" : "to",
                                   strchr(runtime_name(id), '-') + 1);
    }
}

RuntimeId leading_runtime(RuntimeSet runtimes) {
    return (RuntimeId)g_bit_nth_msf(runtimes & ON_CPYTHON ? runtimes & ON_CPYTHON : runtimes, -1);
}

void write_counted(GString *out, uint64_t count, const char *noun) {
    g_string_append_printf(out, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}
