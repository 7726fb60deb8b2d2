#include "search/time/constraints.h"

#include "vm/core/chooser.h"

// left - right <= bound_ns
typedef struct Constraint {
    uint32_t sides[2];
    int64_t bound_ns;
    bool fragile;
} Constraint;

enum {
    LEFT,
    RIGHT,
    CAUTION_NS = 1000
};

typedef struct TimeVariable {
    Term base;
    int64_t low_ns; // after the base
    Preference preference;
    GArray *constraints[2]; // of Constraint: those that have it on the left, and on the right
    // While solving: the most that it can be, and the most that its negative can be.
    int64_t most[2];
    bool queued;
} TimeVariable;

struct PathConstraints {
    int64_t grain_ns;
    GArray *variables;
    bool cautious;
    int64_t short_ns;
};

static TimeVariable *variable_at(const PathConstraints *path, uint64_t index) {
    return &g_array_index(path->variables, TimeVariable, index);
}

static void variable_clear(void *variable) {
    g_array_unref(((TimeVariable *)variable)->constraints[LEFT]);
    g_array_unref(((TimeVariable *)variable)->constraints[RIGHT]);
}

static Term add_variable(PathConstraints *path, TimeVariable variable) {
    for (int side = LEFT; side <= RIGHT; side++)
        variable.constraints[side] = g_array_new(false, false, sizeof(Constraint));
    g_array_append_val(path->variables, variable);
    return (Term){.variable = path->variables->len - 1};
}

PathConstraints *constraints_new(int64_t grain_ns) {
    PathConstraints *path = g_new0(PathConstraints, 1);
    path->grain_ns = grain_ns;
    path->variables = g_array_new(false, false, sizeof(TimeVariable));
    g_array_set_clear_func(path->variables, variable_clear);
    add_variable(path, (TimeVariable){0});
    return path;
}

void constraints_free(PathConstraints *path) {
    g_array_unref(path->variables);
    g_free(path);
}

void constraints_restrict(PathConstraints *path, Term left, Term right, int64_t bound_ns,
                          bool fragile) {
    if (bound_ns == UNBOUNDED || left.variable == right.variable)
        return;
    Constraint constraint = {{(uint32_t)left.variable, (uint32_t)right.variable},
                             bound_sum(bound_ns, right.offset_ns - left.offset_ns),
                             fragile};
    for (int side = LEFT; side <= RIGHT; side++)
        g_array_append_val(variable_at(path, constraint.sides[side])->constraints[side],
                           constraint);
}

Term constraints_add(PathConstraints *path, Term base, int64_t low_ns, int64_t high_ns,
                     Preference preference) {
    Term added = add_variable(
        path, (TimeVariable){.base = base, .low_ns = low_ns, .preference = preference});
    constraints_restrict(path, added, base, high_ns, false);
    constraints_restrict(path, base, added, -low_ns, false);
    return added;
}

static int64_t bound_of(const PathConstraints *path, const Constraint *constraint) {
    int64_t margin = path->cautious && constraint->fragile ? CAUTION_NS : 0;
    return floor_to(bound_sum(constraint->bound_ns, -margin), path->grain_ns);
}

// A cap on a right side caps the left, and one on a left side's negative caps the right's.
static void tighten(PathConstraints *path, uint32_t start, int side) {
    GQueue changed = G_QUEUE_INIT;
    g_queue_push_tail(&changed, variable_at(path, start));
    for (TimeVariable *known; (known = g_queue_pop_head(&changed));) {
        known->queued = false;
        const GArray *constraints = known->constraints[!side];
        for (uint32_t i = 0; i < constraints->len; i++) {
            const Constraint *constraint = &g_array_index(constraints, Constraint, i);
            int64_t most = bound_sum(known->most[side], bound_of(path, constraint));
            TimeVariable *capped = variable_at(path, constraint->sides[side]);
            if (most >= capped->most[side])
                continue;
            capped->most[side] = most;
            if (!capped->queued)
                g_queue_push_tail(&changed, capped);
            capped->queued = true;
        }
    }
}

// Any value within a variable's tightened range leaves values for all the others.
static void fix(PathConstraints *path, uint32_t index, int64_t time_ns) {
    variable_at(path, index)->most[LEFT] = time_ns;
    variable_at(path, index)->most[RIGHT] = -time_ns;
    tighten(path, index, LEFT);
    tighten(path, index, RIGHT);
}

// The number in the range with the fewest digits, counting steps of 1 and 5.
static int64_t roundest(int64_t low, int64_t high) {
    int64_t step = SECOND_NS;
    while (step < low / 10)
        step *= 10;
    for (bool halve = true;; step /= halve ? 2 : 5, halve = !halve) {
        int64_t candidate = -floor_to(-low, step);
        if (candidate <= high)
            return candidate;
    }
}

static int64_t pleasant_time(const PathConstraints *path, const TimeVariable *variable) {
    int64_t low = -variable->most[RIGHT];
    int64_t high = variable->most[LEFT];
    if (variable->preference != PREFER_MIDDLE) {
        int64_t base = constraints_time_ns(path, variable->base);
        if (variable->preference == PREFER_SHORT && base + path->short_ns > low)
            return MIN(base + path->short_ns, high);
        if (low - base == variable->low_ns && variable->low_ns > 1)
            return low;
        return base + roundest(low - base, bound_sum(high, -base));
    }
    if (high - low < 2 * path->grain_ns)
        return roundest(low, high);
    return roundest(low + path->grain_ns, high - path->grain_ns);
}

// Whether the constraints contradict each other, as only the margins of caution can make them.
static bool has_cycle(PathConstraints *path) {
    uint32_t count = path->variables->len;
    for (uint32_t index = 0; index < count; index++)
        variable_at(path, index)->most[LEFT] = 0;
    bool changed = true;
    for (uint32_t round = 0; changed && round <= count; round++) {
        changed = false;
        for (uint32_t index = 0; index < count; index++) {
            TimeVariable *left = variable_at(path, index);
            for (uint32_t i = 0; i < left->constraints[LEFT]->len; i++) {
                const Constraint *constraint =
                    &g_array_index(left->constraints[LEFT], Constraint, i);
                int64_t most = bound_sum(variable_at(path, constraint->sides[RIGHT])->most[LEFT],
                                         bound_of(path, constraint));
                changed |= most < left->most[LEFT];
                left->most[LEFT] = MIN(left->most[LEFT], most);
            }
        }
    }
    return changed;
}

void constraints_lengthen(PathConstraints *path, int64_t duration_ns) {
    path->short_ns = duration_ns;
}

bool constraints_solve(PathConstraints *path, bool cautious) {
    path->cautious = cautious;
    if (cautious && has_cycle(path))
        return false;
    for (uint32_t index = 0; index < path->variables->len; index++) {
        variable_at(path, index)->most[LEFT] = UNBOUNDED;
        variable_at(path, index)->most[RIGHT] = UNBOUNDED;
    }
    fix(path, 0, 0);
    for (uint32_t index = 1; index < path->variables->len; index++)
        fix(path, index, pleasant_time(path, variable_at(path, index)));
    return true;
}

int64_t constraints_time_ns(const PathConstraints *path, Term term) {
    return variable_at(path, term.variable)->most[LEFT] + term.offset_ns;
}
