// Which files a scan takes, and where each one's imports are looked for.
#pragma once

#include "scan/config.h"
#include "scan/scan.h"

// The Python files that the operands stand for, each once, as absolute paths in a stable order. In
// a folder it leaves out tests and what git ignores. NULL on an error.
GPtrArray *scan_find_files(char *const *operands, const Config *config, CancelsimError **error);

// Works out how the files of a repository import each other.
typedef struct ImportLayout ImportLayout;

ImportLayout *import_layout_new(const Config *config);
void import_layout_free(ImportLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportLayout, import_layout_free)

// `path` is absolute. The layout owns the result's text. It does not depend on what else is asked,
// so a file is scanned alone as it is with the rest.
ScanFile import_layout_place(ImportLayout *layout, const char *path);
