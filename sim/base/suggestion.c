#include "base/suggestion.h"

#include <stdbool.h>

enum {
    LONGEST_COMPARED_BYTES = 64,
    MOST_COMPARED_CANDIDATES = 5000, // so that a huge file is refused quickly
};

static bool same_letter(char left, char right) {
    return g_ascii_tolower(left) == g_ascii_tolower(right);
}

// Insertions, deletions, changes and swaps of neighbours. Case counts for nothing.
static size_t edit_distance(const char *left, size_t rows, const char *right, size_t columns) {
    size_t table[LONGEST_COMPARED_BYTES + 1][LONGEST_COMPARED_BYTES + 1];
    for (size_t row = 0; row <= rows; row++) {
        for (size_t column = 0; column <= columns; column++) {
            size_t best = row + column;
            if (row > 0 && column > 0) {
                best = table[row - 1][column - 1] + !same_letter(left[row - 1], right[column - 1]);
                best = MIN(best, MIN(table[row - 1][column], table[row][column - 1]) + 1);
            }
            if (row > 1 && column > 1 && same_letter(left[row - 1], right[column - 2]) &&
                same_letter(left[row - 2], right[column - 1]))
                best = MIN(best, table[row - 2][column - 2] + 1);
            table[row][column] = best;
        }
    }
    return table[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    if (suggestion->candidate_count < MAX_LISTED_CANDIDATES)
        suggestion->candidates[suggestion->candidate_count] = candidate;
    suggestion->candidate_count++;

    size_t written_length = strnlen(suggestion->written, LONGEST_COMPARED_BYTES + 1);
    size_t length = strlen(candidate);
    size_t longer = MAX(written_length, length);
    size_t shorter = MIN(written_length, length);
    if (longer > LONGEST_COMPARED_BYTES || suggestion->candidate_count > MOST_COMPARED_CANDIDATES)
        return;
    size_t tolerated = (longer + 1) / 3;
    size_t distance = edit_distance(suggestion->written, written_length, candidate, length);
    // A name that was cut short, or run on, is as near as the worst slip of the fingers.
    if (shorter >= 4 && g_ascii_strncasecmp(suggestion->written, candidate, shorter) == 0)
        distance = MIN(distance, tolerated);
    if (distance <= tolerated && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}

void suggestion_write(const Suggestion *suggestion, GString *out) {
    size_t count = suggestion->candidate_count;
    if (suggestion->nearest)
        g_string_append_printf(out, "; did you mean \"%s\"?", suggestion->nearest);
    else if (count <= MAX_LISTED_CANDIDATES)
        for (size_t index = 0; index < count; index++)
            g_string_append_printf(out, "%s\"%.*s\"",
                                   index == 0           ? "; expected "
                                   : index == count - 1 ? " or "
                                                        : ", ",
                                   LONGEST_COMPARED_BYTES, suggestion->candidates[index]);
}
