#include "export/literal.h"

#include <math.h>
#include <string.h>

static void write_code_point(GString *out, gunichar code, bool may_be_plain) {
    if (code == '"' || code == '\\')
        g_string_append_c(g_string_append_c(out, '\\'), (char)code);
    else if (code == '\n' || code == '\t')
        g_string_append(out, code == '\n' ? "\\n" : "\\t");
    else if (may_be_plain && g_unichar_isgraph(code) && !g_unichar_isspace(code))
        g_string_append_unichar(out, code);
    else if (code == ' ')
        g_string_append_c(out, ' ');
    else
        g_string_append_printf(out,
                               code < 0x100     ? "\\x%02x"
                               : code < 0x10000 ? "\\u%04x"
                                                : "\\U%08x",
                               code);
}

void write_escaped(GString *out, Chars text, const char *special) {
    for (const char *at = text.bytes; at < text.bytes + text.length; at = g_utf8_next_char(at))
        write_code_point(out, g_utf8_get_char(at), !strchr(special, *at));
}

void write_string(GString *out, const char *text) {
    g_string_append_c(out, '"');
    write_escaped(out, (Chars){text, (uint32_t)strlen(text)}, "");
    g_string_append_c(out, '"');
}

void write_bytes(GString *out, Chars code_points) {
    const char *end = code_points.bytes + code_points.length;
    g_string_append(out, "b\"");
    for (const char *at = code_points.bytes; at < end; at = g_utf8_next_char(at))
        write_code_point(out, g_utf8_get_char(at), g_ascii_isprint(*at));
    g_string_append_c(out, '"');
}

void write_float(GString *out, double number) {
    if (!isfinite(number)) {
        g_string_append_printf(out, "float(\"%s\")",
                               isnan(number) ? "nan"
                               : number < 0  ? "-inf"
                                             : "inf");
        return;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], number), NULL) ==
            number)
            break;
    g_string_append(out, digits);
    if (!strpbrk(digits, ".e"))
        g_string_append(out, ".0");
}
