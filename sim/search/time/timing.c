#include "search/time/timing.h"

#include <string.h>

// The variables of a zone that is being rebuilt.
struct Renaming {
    uint32_t count;
    Term made_from[MAX_VARIABLES]; // each new one, in terms of the old
    Term becomes[MAX_VARIABLES];   // each old one that has been met, in terms of the new
    bool met[MAX_VARIABLES];
};

void timing_init(Timing *timing, int64_t grain_ns, bool anchored, Decisions *decisions) {
    *timing = (Timing){.terms = g_array_new(false, false, sizeof(Term)),
                       .spare_terms = g_array_new(false, false, sizeof(Term)),
                       .renaming = g_new0(Renaming, 1),
                       .grain_ns = grain_ns,
                       .anchored = anchored,
                       .decisions = decisions};
    zone_resize(&timing->zone, 1);
    *zone_bound(&timing->zone, 0, 0) = 0;
}

void timing_clear(Timing *timing) {
    zone_clear(&timing->zone);
    zone_clear(&timing->spare_zone);
    g_array_unref(timing->terms);
    g_array_unref(timing->spare_terms);
    g_free(timing->renaming);
}

Instant instant_of(int64_t time_ns) {
    return time_ns >= TIME_LIMIT_NS ? NEVER : MAX(time_ns, -TIME_LIMIT_NS) * 2 + 1;
}

static Instant instant_from(GArray *terms, Term term) {
    if (term.variable == 0 || term.offset_ns >= TIME_LIMIT_NS)
        return instant_of(term.offset_ns);
    term.offset_ns = MAX(term.offset_ns, -TIME_LIMIT_NS);
    g_array_append_val(terms, term);
    return 2 * (Instant)terms->len;
}

Instant timing_add(Timing *timing, Instant instant, int64_t duration_ns) {
    if (instant == NEVER || duration_ns == 0)
        return instant;
    Term term = timing_term(timing, instant);
    term.offset_ns = bound_sum(term.offset_ns, duration_ns);
    return instant_from(timing->terms, term);
}

Term timing_on_path(const Timing *timing, Instant instant) {
    Term term = timing_term(timing, instant);
    Term origin = timing->origins[term.variable];
    return (Term){origin.offset_ns + term.offset_ns, origin.variable};
}

Instant timing_vary(Timing *timing, Instant base, int64_t low_ns, int64_t high_ns,
                    Preference preference) {
    if (low_ns == high_ns || low_ns >= TIME_LIMIT_NS || base == NEVER)
        return timing_add(timing, base, low_ns);
    if (high_ns >= TIME_LIMIT_NS)
        high_ns = UNBOUNDED;
    Term term = timing_term(timing, base);
    uint32_t added = zone_add(&timing->zone, (uint32_t)term.variable, term.offset_ns + low_ns,
                              bound_sum(term.offset_ns, high_ns));
    if (timing->path)
        timing->origins[added] = constraints_add(timing->path, timing_on_path(timing, base), low_ns,
                                                 high_ns, preference);
    return instant_from(timing->terms, (Term){.variable = added});
}

int64_t timing_most(const Timing *timing, Instant left, Instant right) {
    if (left == NEVER || right == NEVER)
        return left == right ? 0 : left == NEVER ? UNBOUNDED : -UNBOUNDED;
    Term later = timing_term(timing, left);
    Term sooner = timing_term(timing, right);
    return bound_sum(
        *zone_bound(&timing->zone, (uint32_t)later.variable, (uint32_t)sooner.variable),
        later.offset_ns - sooner.offset_ns);
}

bool timing_difference(const Timing *timing, Instant left, Instant right, int64_t *difference_ns) {
    *difference_ns = timing_most(timing, left, right);
    return *difference_ns == -timing_most(timing, right, left);
}

void timing_require(Timing *timing, Instant left, Instant right, int64_t bound_ns) {
    if (timing_most(timing, left, right) <= bound_ns)
        return;
    Term later = timing_term(timing, left);
    Term sooner = timing_term(timing, right);
    int64_t bound = bound_sum(bound_ns, sooner.offset_ns - later.offset_ns);
    zone_restrict(&timing->zone, (uint32_t)later.variable, (uint32_t)sooner.variable,
                  floor_to(bound, timing->grain_ns));
    if (timing->path)
        constraints_restrict(timing->path, timing_on_path(timing, left),
                             timing_on_path(timing, right), bound_ns, false);
}

bool timing_decide(Timing *timing, Instant left, Instant right, int64_t bound_ns) {
    if (!timing_allows(timing, left, right, bound_ns))
        return false;
    if (timing_most(timing, left, right) <= bound_ns)
        return true;
    // Being later comes first, since the rare case is mostly that two instants meet.
    bool holds = decide(timing->decisions, DECISION_FREE, 2);
    if (holds)
        timing_require(timing, left, right, bound_ns);
    else
        timing_require(timing, right, left, -bound_ns - 1);
    return holds;
}

// Old variables that move together become one.
static Term renamed(const Timing *timing, Renaming *renaming, Term term) {
    uint32_t old = (uint32_t)term.variable;
    if (!renaming->met[old]) {
        uint32_t kept = 0;
        while (kept < renaming->count &&
               !zone_is_rigid(&timing->zone, old, (uint32_t)renaming->made_from[kept].variable))
            kept++;
        if (kept == renaming->count)
            renaming->made_from[renaming->count++] =
                (Term){floor_to(term.offset_ns, timing->grain_ns), old};
        Term source = renaming->made_from[kept];
        int64_t apart_ns = *zone_bound(&timing->zone, old, (uint32_t)source.variable);
        renaming->becomes[old] = (Term){apart_ns - source.offset_ns, kept};
        renaming->met[old] = true;
    }
    Term base = renaming->becomes[old];
    return (Term){base.offset_ns + term.offset_ns, base.variable};
}

static void rename_zone(Timing *timing, const Renaming *renaming) {
    Zone zone = timing->spare_zone;
    zone_resize(&zone, renaming->count);
    for (uint32_t row = 0; row < zone.count; row++) {
        Term left = renaming->made_from[row];
        for (uint32_t column = 0; column < zone.count; column++) {
            Term right = renaming->made_from[column];
            *zone_bound(&zone, row, column) = bound_sum(
                *zone_bound(&timing->zone, (uint32_t)left.variable, (uint32_t)right.variable),
                left.offset_ns - right.offset_ns);
        }
    }
    timing->spare_zone = timing->zone;
    timing->zone = zone;
}

static void rename_origins(Timing *timing, const Renaming *renaming) {
    Term before[MAX_VARIABLES];
    memcpy(before, timing->origins, sizeof before);
    for (uint32_t index = 0; index < renaming->count; index++) {
        Term source = renaming->made_from[index];
        timing->origins[index] = before[source.variable];
        timing->origins[index].offset_ns += source.offset_ns;
    }
}

void timing_normalise(Timing *timing, Instant *const *instants, uint32_t count) {
    Renaming *renaming = timing->renaming;
    renaming->count = 0;
    memset(renaming->met, 0, timing->zone.count * sizeof(bool));
    if (timing->anchored || *instants[0] == NEVER)
        renamed(timing, renaming, (Term){0});

    GArray *terms = g_array_set_size(timing->spare_terms, 0);
    for (uint32_t i = 0; i < count; i++)
        if (*instants[i] != NEVER)
            *instants[i] =
                instant_from(terms, renamed(timing, renaming, timing_term(timing, *instants[i])));
    timing->spare_terms = timing->terms;
    timing->terms = terms;

    rename_zone(timing, renaming);
    if (timing->path)
        rename_origins(timing, renaming);
}
