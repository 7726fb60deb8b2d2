// What tests of every part share. Tests start in the repository's root, each in a process of its
// own. Whatever these functions return lives until the test ends, and a failure fails the test.
#pragma once

#include <criterion/criterion.h>
#include <glib.h>
#include <stdint.h>
#include <string.h>

// Takes over memory from GLib or malloc, and frees it when the test ends.
void *keep(void *memory);
const char *formatted(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Absolute paths. The scratch folder starts empty and is removed when the test ends.
const char *repository_path(const char *relative);
const char *scratch_path(const char *relative);
// Writes a file in the scratch folder, making the folders above it, and returns its path.
const char *scratch_file(const char *relative, const char *text);
const char *file_text(const char *path);
// Turns each ' into ", so that JSON reads well in a C string.
const char *double_quoted(const char *text);

// The program under the sanitizers, and as it is shipped: only that one runs under `ulimit -v`.
const char *sanitized_program(void);
const char *release_program(void);

typedef struct {
    int status;
    const char *out;
    const char *err;
} Finished;

// These run in the scratch folder with no input. Death by a signal, which is how a sanitizer ends a
// program here, fails the test.
Finished run_program(const char *const *arguments);
#define CANCELSIM(...) run_program((const char *const[]){sanitized_program(), __VA_ARGS__, NULL})
// Runs bash with pipefail. `cancelsim` on its PATH is the sanitized program.
Finished run_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

#define assert_status(finished, wanted) assert_status_at(__FILE__, __LINE__, finished, wanted)
#define assert_contains(text, part) assert_holds_at(__FILE__, __LINE__, text, part, true)
#define assert_lacks(text, part) assert_holds_at(__FILE__, __LINE__, text, part, false)
void assert_status_at(const char *file, int line, Finished finished, int wanted);
void assert_holds_at(const char *file, int line, const char *text, const char *part, bool wanted);
