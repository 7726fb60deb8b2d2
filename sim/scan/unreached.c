#include "scan/unreached.h"
#include "frontend/python/open/open.h"
#include "scan/file_scan.h"

// The items of an `async with` may lie on later lines than its keyword.
static bool is_reached(const Syntax *await, GHashTable *lines) {
    uint32_t last = await->body ? MAX(await->line, await->body->line - 1) : await->line;
    for (uint32_t line = await->line; line <= last; line++)
        if (g_hash_table_contains(lines, GUINT_TO_POINTER(line)))
            return true;
    return false;
}

GArray *unreached_lines(const GArray *entries, const char *path, const GArray *reached) {
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < reached->len; i++) {
        const CancelsimPlace *place = &g_array_index(reached, CancelsimPlace, i);
        if (strcmp(place->file, path) == 0)
            g_hash_table_add(known, GUINT_TO_POINTER(place->line));
    }
    GArray *lines = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < entries->len; i++)
        SYNTAX_WITHIN (node, g_array_index(entries, OpenEntry, i).node)
            if (syntax_is_await(node) && !is_reached(node, known))
                g_array_append_vals(lines, &(uint32_t){node->line}, 1);
    return lines;
}

bool has_line_between(const GArray *lines, uint32_t first, uint32_t last) {
    for (guint i = 0; i < lines->len; i++)
        if (g_array_index(lines, uint32_t, i) >= first && g_array_index(lines, uint32_t, i) <= last)
            return true;
    return false;
}

bool *sites_on_lines(const Program *program, const GArray *lines) {
    bool *is_on_one = g_new(bool, program->site_count);
    for (SiteId site = 0; site < program->site_count; site++)
        is_on_one[site] =
            has_line_between(lines, program->sites[site].line, program->sites[site].line);
    return is_on_one;
}
