// A walker's state as bytes.
#include "search/core/walker.h"

#include "vm/core/memory/heap.h"

static uint32_t bound_count(const Walker *walker) {
    return walker->allowed->len + walker->timing.zone.count * walker->timing.zone.count;
}

static void write_bounds(const Walker *walker, int64_t *bounds) {
    const Zone *zone = &walker->timing.zone;
    bounds = mempcpy(bounds, walker->allowed->data, walker->allowed->len * sizeof(int64_t));
    for (uint32_t row = 0; row < zone->count; row++)
        bounds = mempcpy(bounds, zone_bound(zone, row, 0), zone->count * sizeof(int64_t));
}

Bounds snapshot_bounds(const Walker *walker, const Snapshot *snapshot) {
    return (Bounds){snapshot->bounds,
                    walker->plan->is_scouting ? walker->allowed->len : snapshot->bound_count};
}

Bounds walker_bounds(Walker *walker) {
    int64_t *bounds = (void *)g_array_set_size(walker->bounds, bound_count(walker))->data;
    write_bounds(walker, bounds);
    return (Bounds){bounds, walker->plan->is_scouting ? walker->allowed->len : walker->bounds->len};
}

Snapshot *walker_save(Walker *walker) {
    // A little garbage costs less to copy than to collect.
    if (machine_snapshot_size(walker->machine) > walker->live_size + walker->live_size / 8) {
        heap_collect(walker->machine);
        walker->live_size = (uint32_t)machine_snapshot_size(walker->machine);
    }
    const GArray *terms = walker->timing.terms;
    Snapshot header = {.course = walker->course,
                       .spin = walker->spin,
                       .fingerprint = walker->fingerprint,
                       .followed_hazards = walker->followed_hazards,
                       .live_size = walker->live_size,
                       .variable_count = walker->timing.zone.count,
                       .term_count = terms->len,
                       .bound_count = bound_count(walker),
                       .machine_size = (uint32_t)machine_snapshot_size(walker->machine)};
    header.size = sizeof header + header.bound_count * sizeof(int64_t) +
                  header.term_count * sizeof(Term) + header.machine_size;
    Snapshot *snapshot = g_malloc(header.size);
    *snapshot = header;
    write_bounds(walker, snapshot->bounds);
    void *rest = snapshot->bounds + header.bound_count;
    if (terms->len > 0)
        rest = mempcpy(rest, terms->data, terms->len * sizeof(Term));
    memcpy(rest, &walker->machine->state, header.machine_size);
    return snapshot;
}

void walker_restore(Walker *walker, const Snapshot *snapshot) {
    walker->course = snapshot->course;
    walker->spin = snapshot->spin;
    walker->live_size = snapshot->live_size;
    walker->fingerprint = snapshot->fingerprint;
    walker->followed_hazards = snapshot->followed_hazards;
    memcpy(walker->allowed->data, snapshot->bounds, walker->allowed->len * sizeof(int64_t));

    const int64_t *bounds = snapshot->bounds + walker->allowed->len;
    Zone *zone = &walker->timing.zone;
    zone_resize(zone, snapshot->variable_count);
    for (uint32_t row = 0; row < zone->count; row++, bounds += zone->count)
        memcpy(zone_bound(zone, row, 0), bounds, zone->count * sizeof(int64_t));

    const Term *terms = (const void *)bounds;
    g_array_append_vals(g_array_set_size(walker->timing.terms, 0), terms, snapshot->term_count);
    machine_restore(walker->machine, terms + snapshot->term_count, snapshot->machine_size);
}
