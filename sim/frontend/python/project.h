// The Python files that have been read. Each is parsed once, however many imports use it, and any
// number of threads may share a project.
#pragma once

#include "base/arena.h"
#include "base/diagnostic.h"
#include "frontend/python/syntax.h"

// Nothing in it changes, and it lasts as long as its project.
typedef struct SourceFile {
    const char *path;
    Lines lines;                      // of its text as UTF-8, each ended by "\n"
    const Syntax *tree;               // a Module; NULL if there is an error
    const Syntax **stored_attributes; // each Attribute that is assigned or deleted
    uint32_t stored_attribute_count;
    const Syntax *micropython_syntax; // the first that no CPython compiles, or NULL
    Diagnostic *error;                // why it could not be read or parsed
    bool lacks_python;                // the error is no fault of the file's
    bool is_model;                    // one of sim/stdlib, whose lines mean nothing to the user
    Arena *arena;
} SourceFile;

typedef struct Project Project;

// `file_bytes` is the limit on a scenario, of which each Python file may have an eighth.
Project *project_new(uint64_t file_bytes);
void project_free(Project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Project, project_free)

// Never NULL. A path that ends in .json is read as a file of directives.
const SourceFile *project_file(Project *project, const char *path);
// The same for text that is in no file. It takes the place of any file of that path.
const SourceFile *project_text(Project *project, const char *path, Chars text);

typedef enum PathKind {
    PATH_MISSING,
    PATH_FILE,
    PATH_FOLDER,
} PathKind;

// The disk is asked once for each path.
PathKind project_path_kind(Project *project, const char *path);

// The path of the Python that parses, or NULL if there is none. It lasts as long as the process.
const char *python_program(void);
