// Files that the build puts into the program: schema.sql, each .sql, .py, .js, .css, .html, .json
// and .txt file of the product, and NAME.so, which is built from each NAME.so.c.
#pragma once

#include <stddef.h>

// `name` is the path below sim/, with `_` for each `/`, `-` and `.`: EMBEDDED(report_page_css)
// declares embedded_report_page_css, ended by a NUL that embedded_report_page_css_size leaves out.
#define EMBEDDED(name)                                                                             \
    extern const char embedded_##name[];                                                           \
    extern const size_t embedded_##name##_size
