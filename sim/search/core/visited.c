#include "search/core/visited.h"

#include "base/arena.h"

#include <string.h>

enum {
    // Comparing with ever more zones would take quadratic time. Once a family is this large, its
    // further members are recognised only if they come again exactly.
    MAX_FAMILY = 256,

    TABLE_BYTES_PER_FAMILY = 32,
};

// The states that have one fingerprint, none of which covers another.
typedef struct StateFamily {
    Fingerprint fingerprint;
    VisitedState *first;
    uint32_t size;
    bool overflowed;
} StateFamily;

struct Visited {
    GHashTable *families;
    Arena *arena;
    uint64_t bytes;
};

Visited *visited_new(void) {
    Visited *visited = g_new0(Visited, 1);
    visited->families = fingerprint_set_new(NULL);

    return visited;
}

void visited_free(Visited *visited) {
    g_hash_table_unref(visited->families);
    arena_free(visited->arena);
    g_free(visited);
}

uint64_t visited_bytes(const Visited *visited) {
    return visited->bytes + (uint64_t)g_hash_table_size(visited->families) * TABLE_BYTES_PER_FAMILY;
}

static void *allocate(Visited *visited, size_t size) {
    visited->bytes += size;
    void *memory = arena_allocate(&visited->arena, size);
    if (!memory)
        g_error("there is no memory for more states; lower --search-memory");
    return memory;
}

static bool covers(const int64_t *wider, const int64_t *narrower, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (wider[i] < narrower[i])
            return false;
    return true;
}

Fingerprint fingerprint_with_bounds(Fingerprint fingerprint, Bounds bounds) {
    return fingerprint_extend(fingerprint, bounds.at, bounds.count * sizeof *bounds.at);
}

static bool family_covers(const Visited *visited, const StateFamily *family, Bounds bounds) {
    for (const VisitedState *visit = family->first; visit; visit = visit->next)
        if (covers(visit->bounds, bounds.at, bounds.count))
            return true;
    if (!family->overflowed)
        return false;
    Fingerprint exact = fingerprint_with_bounds(family->fingerprint, bounds);
    return g_hash_table_contains(visited->families, &exact);
}

bool visited_covers(const Visited *visited, Fingerprint fingerprint, Bounds bounds) {
    const StateFamily *family = g_hash_table_lookup(visited->families, &fingerprint);
    return family && family_covers(visited, family, bounds);
}

static StateFamily *add_family(Visited *visited, Fingerprint fingerprint) {
    StateFamily *family = allocate(visited, sizeof *family);
    *family = (StateFamily){.fingerprint = fingerprint};
    g_hash_table_add(visited->families, family);
    return family;
}

static void drop_covered(StateFamily *family, Bounds bounds) {
    for (VisitedState **link = &family->first; *link;) {
        VisitedState *visit = *link;
        visit->superseded = covers(bounds.at, visit->bounds, bounds.count);
        family->size -= visit->superseded;
        if (visit->superseded)
            *link = visit->next;
        else
            link = &visit->next;
    }
}

const VisitedState *visited_add(Visited *visited, Fingerprint fingerprint, Bounds bounds) {
    StateFamily *family = g_hash_table_lookup(visited->families, &fingerprint);
    if (!family)
        family = add_family(visited, fingerprint);
    if (family_covers(visited, family, bounds))
        return NULL;
    drop_covered(family, bounds);
    if (family->size == MAX_FAMILY) {
        family->overflowed = true;
        family = add_family(visited, fingerprint_with_bounds(fingerprint, bounds));
    }
    VisitedState *visit = allocate(visited, sizeof *visit + bounds.count * sizeof *bounds.at);
    *visit = (VisitedState){.next = family->first};
    memcpy(visit->bounds, bounds.at, bounds.count * sizeof *bounds.at);
    family->first = visit;
    family->size++;
    return visit;
}

const Trail *visited_add_trail(Visited *visited, const Trail *before, Picks picks) {
    Trail *trail = allocate(visited, sizeof *trail + picks.count * sizeof(Pick));
    *trail = (Trail){before, picks.count};
    for (uint32_t i = 0; i < picks.count; i++)
        trail->picks[i] = picks.at[i];
    return trail;
}
