// Finds a line of a text by its number.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// UTF-8 with a terminator after `length` bytes.
typedef struct Chars {
    const char *bytes;
    uint32_t length;
} Chars;

typedef struct LineMark {
    uint32_t line;
    uint32_t offset; // of its start
} LineMark;

// Only a line in every few thousand bytes is marked, so a small text is never scanned in advance.
typedef struct Lines {
    Chars text;
    const LineMark *marks;
    uint32_t mark_count;
} Lines;

uint32_t lines_most_marks(Chars text);
// `marks` has room for that many, and must last as long as the result.
Lines lines_of(Chars text, LineMark *marks);
// Counted from 1, without its ending or a terminator; empty if there is no such line.
Chars lines_at(const Lines *lines, uint32_t line);

// Where the byte `at` lies in `text`. Both numbers count from 1, the column in characters. Returns
// the start of its line.
const char *locate_byte(const char *text, const char *at, uint32_t *line, uint32_t *column);
