// Instants that need not be numbers. Each is a fixed time after a variable of a zone, and a
// question about two that the zone leaves open is a decision, whose answer then narrows the zone.
//
// Variable 0 is the start of the run if the timing is anchored. Otherwise only differences mean
// anything, which is what lets an endless loop come back to a state that it was in before.
#pragma once

#include "search/core/decisions.h"
#include "search/time/constraints.h"
#include "vm/core/time/clock.h"

// An odd instant is a time after variable 0, and an even one a place in `terms`. No instant is 0,
// which is what a field holds until it is set. That leaves room for some 146 years.
#define TIME_LIMIT_NS (NEVER / 2)

enum {
    MAX_VARIABLES = 256
};

typedef struct Renaming Renaming;

typedef struct Timing {
    Zone zone;
    GArray *terms;
    int64_t grain_ns; // variables take only its multiples
    bool anchored;
    Decisions *decisions;

    PathConstraints *path;       // NULL unless the run is being written down
    Term origins[MAX_VARIABLES]; // what each variable is in the path constraints

    // Room for normalising.
    Renaming *renaming;
    Zone spare_zone;
    GArray *spare_terms;
} Timing;

void timing_init(Timing *timing, int64_t grain_ns, bool anchored, Decisions *decisions);
void timing_clear(Timing *timing);

// So long after variable 0. Past the limit it is NEVER.
Instant instant_of(int64_t time_ns);

static inline bool instant_is_plain(Instant instant) {
    return instant & 1;
}

static inline Term timing_term(const Timing *timing, Instant instant) {
    return instant_is_plain(instant) ? (Term){.offset_ns = instant >> 1}
                                     : g_array_index(timing->terms, Term, instant / 2 - 1);
}

Instant timing_add(Timing *timing, Instant instant, int64_t duration_ns);
// Any instant from `low_ns` to `high_ns` after `base`. There must be room for another variable.
Instant timing_vary(Timing *timing, Instant base, int64_t low_ns, int64_t high_ns,
                    Preference preference);

// The most that `left - right` can be.
int64_t timing_most(const Timing *timing, Instant left, Instant right);
// False if `left - right` varies.
bool timing_difference(const Timing *timing, Instant left, Instant right, int64_t *difference_ns);

// These three are about whether `left - right` is at most `bound_ns`.
static inline bool timing_allows(const Timing *timing, Instant left, Instant right,
                                 int64_t bound_ns) {
    return timing_most(timing, right, left) >= -bound_ns;
}
void timing_require(Timing *timing, Instant left, Instant right, int64_t bound_ns);
bool timing_decide(Timing *timing, Instant left, Instant right, int64_t bound_ns);

// Rewrites these instants, of which the first is now, and forgets all others. Two states that
// differ only in how they came about end up with the same instants, terms and zone.
void timing_normalise(Timing *timing, Instant *const *instants, uint32_t count);

Term timing_on_path(const Timing *timing, Instant instant);
