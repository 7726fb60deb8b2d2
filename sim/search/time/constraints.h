// Every constraint on time along one run, from which a witness gets its numbers. A zone forgets
// the variables that no longer matter; a set of path constraints keeps them all.
#pragma once

#include "search/time/zone.h"

#include <glib.h>

// An instant: so long after a variable.
typedef struct Term {
    int64_t offset_ns;
    uint64_t variable;
} Term;

// Its variable 0 is the start of the run.
typedef struct PathConstraints PathConstraints;

// Variables take only multiples of the grain.
PathConstraints *constraints_new(int64_t grain_ns);
void constraints_free(PathConstraints *path);

// Where in its range solving puts a variable.
typedef enum Preference {
    PREFER_MIDDLE,
    PREFER_SHORT, // as early as it can be, unless durations are lengthened
    PREFER_LEAST, // as early as it can be
} Preference;

// A new variable that is between `low_ns` and `high_ns` after `base`.
Term constraints_add(PathConstraints *path, Term base, int64_t low_ns, int64_t high_ns,
                     Preference preference);
// `left - right` is at most `bound_ns`. A fragile constraint is one that the real program tests in
// floating point, so that it may come out either way when the two sides are equal.
void constraints_restrict(PathConstraints *path, Term left, Term right, int64_t bound_ns,
                          bool fragile);

// From now on, solving makes each short duration this long if it can.
void constraints_lengthen(PathConstraints *path, int64_t duration_ns);

// Gives each variable a value, as round as it can be. With `cautious`, it keeps clear of the edges
// of fragile constraints, and returns false if it cannot.
bool constraints_solve(PathConstraints *path, bool cautious);
int64_t constraints_time_ns(const PathConstraints *path, Term term);

static inline int64_t floor_to(int64_t number, int64_t grain) {
    if (grain == 1 || number == UNBOUNDED)
        return number;
    int64_t rest = number % grain;
    return number - (rest < 0 ? rest + grain : rest);
}
