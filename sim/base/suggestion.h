// "Did you mean": which of the names that would have been right is nearest to the one written.
#pragma once

#include <glib.h>

enum {
    MAX_LISTED_CANDIDATES = 14
};

// Set `written`, and leave the rest zero. The names must outlive it.
typedef struct Suggestion {
    const char *written;
    const char *nearest;
    size_t distance;
    const char *candidates[MAX_LISTED_CANDIDATES];
    size_t candidate_count;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);

// Appends '; did you mean "x"?' if one is near, or else the candidates if they are few.
void suggestion_write(const Suggestion *suggestion, GString *out);
