// Workflow commands for GitHub Actions.
#include "report/remark.h"

#include "base/paths.h"

#include <string.h>

static void write_encoded(GString *out, const char *text, const char *reserved) {
    for (; *text; text++) {
        if (strchr(reserved, *text))
            g_string_append_printf(out, "%%%02X", *text);
        else
            g_string_append_c(out, *text);
    }
}

static void write_property(GString *out, const char *name, const char *text) {
    g_autoptr(GString) printable = g_string_new(NULL);
    write_printable(printable, text, strlen(text));
    g_string_append(out, name);
    write_encoded(out, printable->str, "%:,");
}

void github_write_annotation(GString *out, const Remark *remark) {
    g_string_append(out, remark->status == CASE_PASSED ? "::warning" : "::error");
    g_autofree char *file = path_in_checkout(remark->file);
    write_property(out, " file=", file);
    if (remark->line)
        g_string_append_printf(out, ",line=%u", remark->line);
    if (remark->column)
        g_string_append_printf(out, ",col=%u", remark->column);
    write_property(out, ",title=", remark->title);
    g_autoptr(GString) text = g_string_new(NULL);
    remark_write_without_colour(text, remark);
    g_string_append(out, "::");
    write_encoded(out, g_strchomp(text->str), "%\n");
    g_string_append_c(out, '\n');
}

// No text holds its own checksum, so none can turn commands on again.
void github_make_inert(GString *text) {
    g_autofree char *token = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    g_autofree char *lines = g_strdup(text->str);
    g_string_printf(text, "::stop-commands::%s\n%s::%s::\n", token, lines, token);
}
