// Bad input, told as a compiler would: the place, the cause, and the offending line.
#pragma once

#include "base/lines.h"
#include "base/wording.h"

typedef struct Diagnostic {
    char *file;
    uint32_t line;   // from 1; 0 if the fault is the whole file's
    uint32_t column; // from 1, in characters
    char *cause;     // safe for a terminal
    char *excerpt;   // the text around the place, safe for a terminal; may be empty
    uint32_t caret;  // how many terminal cells of the excerpt lie before the place
} Diagnostic;

// `text` is the line that holds the place, without its ending. Everything is copied.
Diagnostic *diagnostic_new(const char *file, uint32_t line, uint32_t column, Chars text,
                           const char *cause);
// For a fault of the whole file.
Diagnostic *diagnostic_for_file(const char *file, const char *cause);
Diagnostic *diagnostic_copy(const Diagnostic *diagnostic);
void diagnostic_free(Diagnostic *diagnostic);

// Appends "file:line:column: error: cause", the excerpt and a caret, each with its newline.
void diagnostic_write(const Diagnostic *diagnostic, GString *out);
