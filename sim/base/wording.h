// Pieces of messages, which every layer words alike. Each writer appends to `out`.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    SECOND_NS = 1000000000,
    MILLISECOND_NS = 1000000
};

// Appends text with escapes in place of control characters, marks that reorder text and bytes that
// are no UTF-8.
void write_printable(GString *out, const char *bytes, size_t length);
// The same for one character. Returns the start of the next.
const char *write_printable_character(GString *out, const char *at, const char *end);
// How many cells printable text takes.
size_t terminal_width(const char *text, size_t length);

// "2s", "0.25s": seconds with every digit that is not zero.
void write_seconds(GString *out, int64_t time_ns);
// "1 run", "2 runs"
void write_counted(GString *out, uint64_t count, const char *noun);

// `words` are between spaces, or NULL.
bool lists_word(const char *words, const char *word);
