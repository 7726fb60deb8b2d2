// Any choice of families is sound. A few runs show which are worth it.
#include "search/reduce/relaxed.h"

enum {
    CENSUS_TRANSITIONS = 200,
    RANDOM_RUNS = 8,
};

static Family *find_family(GArray *families, Family wanted) {
    for (uint32_t i = 0; i < families->len; i++) {
        Family *family = &g_array_index(families, Family, i);
        if (family->site == wanted.site && family->name == wanted.name)
            return family;
    }
    return &g_array_index(g_array_append_val(families, wanted), Family, families->len - 1);
}

static void count_state(const Machine *machine, GArray *families, uint32_t *newest) {
    g_autoptr(GArray) alive = g_array_new(false, false, sizeof(Family));
    for (const Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next)) {
        uint32_t size = ++find_family(alive, family_of(machine, task))->size;
        Family *family = find_family(families, family_of(machine, task));
        family->size = MAX(family->size, size);
        family->born += task->serial > *newest && !task->implicit && !task->internal;
        *newest = MAX(*newest, task->serial);
    }
}

// With no dice it is the plain run.
static void count_run(Walker *walker, GArray *families, GRand *dice) {
    uint32_t newest = dice ? UINT32_MAX : 0;
    walker_restore(walker, walker->start);
    walker_begin_looking_ahead(walker);
    walker_rule_out_events(walker);
    walker->decisions.dice = dice;
    for (uint32_t kind = 0; kind < DECISION_KIND_COUNT; kind++)
        walker->decisions.odds[kind] = 1;
    for (uint32_t i = 0; i < CENSUS_TRANSITIONS && walker_go(walker) == ARRIVED; i++) {
        count_state(walker->machine, families, &newest);
        decisions_begin(&walker->decisions, (Picks){0});
    }
    walker->decisions.dice = NULL;
    walker_end_looking_ahead(walker);
}

// As the handlers of a server may, though in the plain run each ends before the next begins.
static bool may_pile_up(const GArray *families) {
    for (uint32_t i = 0; i < families->len; i++) {
        const Family *family = &g_array_index(families, Family, i);
        if (family->size < SMALLEST_CROWD && family->born >= SMALLEST_CROWD)
            return true;
    }
    return false;
}

GArray *families_find(Walker *walker, uint32_t smallest_crowd) {
    GArray *families = g_array_new(false, false, sizeof(Family));
    count_run(walker, families, NULL);
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (uint32_t run = 0; run < RANDOM_RUNS && may_pile_up(families); run++)
        count_run(walker, families, dice);
    uint32_t largest = 0;
    for (uint32_t i = families->len; i-- > 0;) {
        largest = MAX(largest, g_array_index(families, Family, i).size);
        if (g_array_index(families, Family, i).size < 2)
            g_array_remove_index(families, i);
    }
    return g_array_set_size(families, largest < smallest_crowd ? 0 : families->len);
}
