#include "base/lines.h"

#include <glib.h>

enum {
    // The next mark is on the first line that begins more than this far on.
    STRIDE_BYTES = 4096
};

static const char *find_newline(const char *start, const char *end) {
    return memchr(start, '\n', (size_t)(end - start));
}

static uint32_t count_newlines(const char *start, const char *end) {
    uint32_t count = 0;
    for (const char *at = start; (at = find_newline(at, end)); at++)
        count++;
    return count;
}

uint32_t lines_most_marks(Chars text) {
    return text.length / STRIDE_BYTES + 1;
}

Lines lines_of(Chars text, LineMark *marks) {
    const char *end = text.bytes + text.length;
    uint32_t count = 0;
    uint32_t line = 1;
    for (const char *at = text.bytes;;) {
        marks[count++] = (LineMark){line, (uint32_t)(at - text.bytes)};
        const char *newline = end - at > STRIDE_BYTES ? find_newline(at + STRIDE_BYTES, end) : NULL;
        if (!newline)
            return (Lines){text, marks, count};
        line += count_newlines(at, newline + 1);
        at = newline + 1;
    }
}

static const LineMark *mark_before(const Lines *lines, uint32_t line) {
    uint32_t low = 0;
    for (uint32_t high = lines->mark_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(lines->marks[middle].line <= line ? &low : &high) = middle;
    }
    return &lines->marks[low];
}

Chars lines_at(const Lines *lines, uint32_t line) {
    const LineMark *mark = mark_before(lines, line);
    bool is_last = mark == &lines->marks[lines->mark_count - 1];
    const char *start = lines->text.bytes + mark->offset;
    const char *end = lines->text.bytes + (is_last ? lines->text.length : mark[1].offset - 1);
    // A whole scenario may stand on one line, which is not searched through each time.
    const char *stride_end = start + MIN(end - start, STRIDE_BYTES);
    uint32_t reached = mark->line;
    const char *newline = find_newline(start, stride_end);
    for (; newline && reached < line; reached++) {
        start = newline + 1;
        newline = find_newline(start, stride_end);
    }
    if (reached != line)
        return (Chars){"", 0};
    end = newline ? newline : end;
    end -= end > start && end[-1] == '\r';
    return (Chars){start, (uint32_t)(end - start)};
}

const char *locate_byte(const char *text, const char *at, uint32_t *line, uint32_t *column) {
    const char *newline = memrchr(text, '\n', (size_t)(at - text));
    const char *start = newline ? newline + 1 : text;
    *line = count_newlines(text, at) + 1;
    *column = (uint32_t)g_utf8_strlen(start, at - start) + 1;
    return start;
}
