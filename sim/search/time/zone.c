#include "search/time/zone.h"

#include <glib.h>
#include <string.h>

void zone_clear(Zone *zone) {
    g_free(zone->bounds);
}

void zone_resize(Zone *zone, uint32_t count) {
    if (count > zone->stride) {
        Zone larger = {.count = zone->count, .stride = 2 * count};
        larger.bounds = g_new(int64_t, (size_t)larger.stride * larger.stride);
        for (uint32_t row = 0; row < zone->count; row++)
            memcpy(zone_bound(&larger, row, 0), zone_bound(zone, row, 0),
                   zone->count * sizeof(int64_t));
        zone_clear(zone);
        *zone = larger;
    }
    zone->count = count;
}

uint32_t zone_add(Zone *zone, uint32_t base, int64_t low, int64_t high) {
    uint32_t added = zone->count;
    zone_resize(zone, added + 1);
    for (uint32_t other = 0; other < added; other++) {
        *zone_bound(zone, added, other) = bound_sum(high, *zone_bound(zone, base, other));
        *zone_bound(zone, other, added) = bound_sum(*zone_bound(zone, other, base), -low);
    }
    *zone_bound(zone, added, added) = 0;
    return added;
}

void zone_restrict(Zone *zone, uint32_t left, uint32_t right, int64_t bound) {
    for (uint32_t from = 0; from < zone->count; from++) {
        int64_t to_right = bound_sum(*zone_bound(zone, from, left), bound);
        if (to_right >= *zone_bound(zone, from, right))
            continue;
        for (uint32_t to = 0; to < zone->count; to++) {
            int64_t *known = zone_bound(zone, from, to);
            *known = MIN(*known, bound_sum(to_right, *zone_bound(zone, right, to)));
        }
    }
}
