#include "search/time/ledger.h"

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

typedef struct Variable {
    Term base;
    int64_t low_ns; // after the base
    bool prefers_low;
    GArray *constraints[2]; // of Constraint: those that have it on the left, and on the right
    // While solving: the most that it can be, and the most that its negative can be.
    int64_t most[2];
    bool queued;
} Variable;

struct Ledger {
    int64_t grain_ns;
    GArray *variables;
    bool cautious;
};

static Variable *variable_at(const Ledger *ledger, uint64_t index) {
    return &g_array_index(ledger->variables, Variable, index);
}

static void variable_clear(void *variable) {
    g_array_unref(((Variable *)variable)->constraints[LEFT]);
    g_array_unref(((Variable *)variable)->constraints[RIGHT]);
}

static Term add_variable(Ledger *ledger, Variable variable) {
    for (int side = LEFT; side <= RIGHT; side++)
        variable.constraints[side] = g_array_new(false, false, sizeof(Constraint));
    g_array_append_val(ledger->variables, variable);
    return (Term){.variable = ledger->variables->len - 1};
}

Ledger *ledger_new(int64_t grain_ns) {
    Ledger *ledger = g_new0(Ledger, 1);
    ledger->grain_ns = grain_ns;
    ledger->variables = g_array_new(false, false, sizeof(Variable));
    g_array_set_clear_func(ledger->variables, variable_clear);
    add_variable(ledger, (Variable){0});
    return ledger;
}

void ledger_free(Ledger *ledger) {
    g_array_unref(ledger->variables);
    g_free(ledger);
}

void ledger_restrict(Ledger *ledger, Term left, Term right, int64_t bound_ns, bool fragile) {
    if (bound_ns == UNBOUNDED || left.variable == right.variable)
        return;
    Constraint constraint = {{(uint32_t)left.variable, (uint32_t)right.variable},
                             bound_sum(bound_ns, right.offset_ns - left.offset_ns),
                             fragile};
    for (int side = LEFT; side <= RIGHT; side++)
        g_array_append_val(variable_at(ledger, constraint.sides[side])->constraints[side],
                           constraint);
}

Term ledger_add(Ledger *ledger, Term base, int64_t low_ns, int64_t high_ns, bool prefers_low) {
    Term added = add_variable(
        ledger, (Variable){.base = base, .low_ns = low_ns, .prefers_low = prefers_low});
    ledger_restrict(ledger, added, base, high_ns, false);
    ledger_restrict(ledger, base, added, -low_ns, false);
    return added;
}

static int64_t bound_of(const Ledger *ledger, const Constraint *constraint) {
    int64_t margin = ledger->cautious && constraint->fragile ? CAUTION_NS : 0;
    return floor_to(bound_sum(constraint->bound_ns, -margin), ledger->grain_ns);
}

// A cap on a right side caps the left, and one on a left side's negative caps the right's.
static void tighten(Ledger *ledger, uint32_t start, int side) {
    GQueue changed = G_QUEUE_INIT;
    g_queue_push_tail(&changed, variable_at(ledger, start));
    for (Variable *known; (known = g_queue_pop_head(&changed));) {
        known->queued = false;
        const GArray *constraints = known->constraints[!side];
        for (uint32_t i = 0; i < constraints->len; i++) {
            const Constraint *constraint = &g_array_index(constraints, Constraint, i);
            int64_t most = bound_sum(known->most[side], bound_of(ledger, constraint));
            Variable *capped = variable_at(ledger, constraint->sides[side]);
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
static void fix(Ledger *ledger, uint32_t index, int64_t time_ns) {
    variable_at(ledger, index)->most[LEFT] = time_ns;
    variable_at(ledger, index)->most[RIGHT] = -time_ns;
    tighten(ledger, index, LEFT);
    tighten(ledger, index, RIGHT);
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

static int64_t pleasant_time(const Ledger *ledger, const Variable *variable) {
    int64_t low = -variable->most[RIGHT];
    int64_t high = variable->most[LEFT];
    if (variable->prefers_low) {
        int64_t base = ledger_time_ns(ledger, variable->base);
        if (low - base == variable->low_ns && variable->low_ns > 1)
            return low;
        return base + roundest(low - base, bound_sum(high, -base));
    }
    if (high - low < 2 * ledger->grain_ns)
        return roundest(low, high);
    return roundest(low + ledger->grain_ns, high - ledger->grain_ns);
}

// Whether the constraints contradict each other, as only the margins of caution can make them.
static bool has_cycle(Ledger *ledger) {
    uint32_t count = ledger->variables->len;
    for (uint32_t index = 0; index < count; index++)
        variable_at(ledger, index)->most[LEFT] = 0;
    bool changed = true;
    for (uint32_t round = 0; changed && round <= count; round++) {
        changed = false;
        for (uint32_t index = 0; index < count; index++) {
            Variable *left = variable_at(ledger, index);
            for (uint32_t i = 0; i < left->constraints[LEFT]->len; i++) {
                const Constraint *constraint =
                    &g_array_index(left->constraints[LEFT], Constraint, i);
                int64_t most = bound_sum(variable_at(ledger, constraint->sides[RIGHT])->most[LEFT],
                                         bound_of(ledger, constraint));
                changed |= most < left->most[LEFT];
                left->most[LEFT] = MIN(left->most[LEFT], most);
            }
        }
    }
    return changed;
}

bool ledger_solve(Ledger *ledger, bool cautious) {
    ledger->cautious = cautious;
    if (cautious && has_cycle(ledger))
        return false;
    for (uint32_t index = 0; index < ledger->variables->len; index++) {
        variable_at(ledger, index)->most[LEFT] = UNBOUNDED;
        variable_at(ledger, index)->most[RIGHT] = UNBOUNDED;
    }
    fix(ledger, 0, 0);
    for (uint32_t index = 1; index < ledger->variables->len; index++)
        fix(ledger, index, pleasant_time(ledger, variable_at(ledger, index)));
    return true;
}

int64_t ledger_time_ns(const Ledger *ledger, Term term) {
    return variable_at(ledger, term.variable)->most[LEFT] + term.offset_ns;
}
