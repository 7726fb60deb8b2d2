// Zones and the path constraints, against plain enumeration of small whole numbers.
#include "search/time/constraints.h"
#include "tests/support/support.h"

enum {
    VARIABLES = 4,
    LONGEST = 4,
    SPAN = VARIABLES * LONGEST,
    POINTS = SPAN * SPAN * SPAN,
    ROUNDS = 200,
};

typedef struct System {
    Zone zone;
    PathConstraints *path;
    bool allowed[POINTS];
} System;

static int64_t value_in(int point, uint32_t variable) {
    for (uint32_t i = 1; i < variable; i++)
        point /= SPAN;
    return variable ? point % SPAN : 0;
}

static void keep_points(System *system, uint32_t left, uint32_t right, int64_t bound) {
    for (int point = 0; point < POINTS; point++)
        system->allowed[point] &= value_in(point, left) - value_in(point, right) <= bound;
}

static void build(System *system, GRand *dice) {
    zone_resize(&system->zone, 1);
    *zone_bound(&system->zone, 0, 0) = 0;
    memset(system->allowed, true, sizeof system->allowed);
    for (uint32_t added = 1; added < VARIABLES; added++) {
        uint32_t base = g_rand_int(dice) % added;
        int64_t low = g_rand_int_range(dice, 0, LONGEST);
        int64_t high = g_rand_int_range(dice, (int)low, LONGEST + 1);
        zone_add(&system->zone, base, low, high);
        constraints_add(system->path, (Term){.variable = base}, low, high, g_rand_boolean(dice));
        keep_points(system, added, base, high);
        keep_points(system, base, added, -low);
    }
    for (int i = 0; i < VARIABLES; i++) {
        uint32_t left = g_rand_int(dice) % VARIABLES;
        uint32_t right = g_rand_int(dice) % VARIABLES;
        int64_t bound = g_rand_int_range(dice, -LONGEST, LONGEST);
        if (*zone_bound(&system->zone, right, left) < -bound)
            continue;
        zone_restrict(&system->zone, left, right, bound);
        constraints_restrict(system->path, (Term){.variable = left}, (Term){.variable = right},
                             bound, false);
        keep_points(system, left, right, bound);
    }
}

static int64_t greatest_difference(const System *system, uint32_t left, uint32_t right) {
    int64_t most = INT64_MIN;
    for (int point = 0; point < POINTS; point++)
        if (system->allowed[point])
            most = MAX(most, value_in(point, left) - value_in(point, right));
    return most;
}

Test(explore_constraints, bounds_are_tight_and_solutions_satisfy_them) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        System system = {.path = constraints_new(1)};
        build(&system, dice);
        for (uint32_t pair = 0; pair < VARIABLES * VARIABLES; pair++)
            cr_assert_eq(*zone_bound(&system.zone, pair / VARIABLES, pair % VARIABLES),
                         greatest_difference(&system, pair / VARIABLES, pair % VARIABLES),
                         "round %d", round);
        cr_assert(constraints_solve(system.path, false));
        int64_t point = 0;
        for (uint32_t variable = VARIABLES - 1; variable > 0; variable--)
            point = point * SPAN + constraints_time_ns(system.path, (Term){.variable = variable});
        cr_assert(point >= 0 && point < POINTS && system.allowed[point], "round %d", round);
        zone_clear(&system.zone);
        constraints_free(system.path);
    }
}

Test(explore_constraints, caution_gives_way_where_only_the_edge_will_do) {
    PathConstraints *path = constraints_new(1);
    Term end = constraints_add(path, (Term){0}, 1000000, 2000000, true);
    constraints_restrict(path, (Term){0}, end, -2000000, true);
    cr_assert_not(constraints_solve(path, true));
    cr_assert(constraints_solve(path, false));
    cr_assert_eq(constraints_time_ns(path, end), 2000000);
    constraints_free(path);
}
