// The awaits of a file that no run has executed yet, by their lines.
#pragma once

#include "program/program.h"

#include <glib.h>

// `entries` is of OpenEntry, and `reached` of CancelsimPlace. The result is of uint32_t.
GArray *unreached_lines(const GArray *entries, const char *path, const GArray *reached);
bool has_line_between(const GArray *lines, uint32_t first, uint32_t last);
// By SiteId, for the caller to free.
bool *sites_on_lines(const Program *program, const GArray *lines);
