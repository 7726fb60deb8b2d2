#include "search/reduce/cycles.h"

static int compare_sources(const void *left, const void *right) {
    uint64_t first = ((const Edge *)left)->from;
    uint64_t second = ((const Edge *)right)->from;
    return (first > second) - (first < second);
}

// Kahn's method: a graph has no cycle if taking away the states that nothing leads to empties it.
// A state is known by the place of its first edge. Unless `wanted` is NULL, a cycle counts only if
// one of those states lies on it or after it.
static bool has_cycle(GArray *kept, const GArray *wanted) {
    g_array_sort(kept, compare_sources);
    const Edge *edges = (const Edge *)(void *)kept->data;
    g_autoptr(GHashTable) places = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = kept->len; i-- > 0;)
        if (i == 0 || edges[i - 1].from != edges[i].from)
            g_hash_table_add(places, (void *)&edges[i]);
    g_autofree uint32_t *arriving = g_new0(uint32_t, kept->len);
    for (uint32_t i = 0; i < kept->len; i++) {
        const Edge *next = g_hash_table_lookup(places, &edges[i].to);
        if (next)
            arriving[next - edges]++;
    }
    g_autofree uint32_t *free_edges = g_new(uint32_t, kept->len);
    uint32_t count = 0;
    for (uint32_t i = 0; i < kept->len; i++)
        if (!arriving[i] && (i == 0 || edges[i - 1].from != edges[i].from))
            free_edges[count++] = i;
    for (uint32_t taken = 0; taken < count; taken++)
        for (uint32_t i = free_edges[taken];
             i < kept->len && edges[i].from == edges[free_edges[taken]].from; i++) {
            const Edge *next = g_hash_table_lookup(places, &edges[i].to);
            if (next && --arriving[next - edges] == 0)
                free_edges[count++] = (uint32_t)(next - edges);
        }
    for (uint32_t i = 0; wanted && i < wanted->len; i++) {
        const Edge *first = g_hash_table_lookup(places, &g_array_index(wanted, uint64_t, i));
        if (first && arriving[first - edges] > 0)
            return true;
    }
    return !wanted && count < g_hash_table_size(places);
}

bool has_any_cycle(GArray *edges) {
    return has_cycle(edges, NULL);
}

bool has_suspect_cycle(const GArray *edges, const GArray *clear_states, const GArray *open_states) {
    g_autoptr(GHashTable) clear = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < clear_states->len; i++)
        g_hash_table_add(clear, &g_array_index(clear_states, uint64_t, i));
    g_autoptr(GArray) instant = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) unclear = g_array_new(false, false, sizeof(Edge));
    for (uint32_t i = 0; i < edges->len; i++) {
        const Edge *edge = &g_array_index(edges, Edge, i);
        if (!edge->takes_time)
            g_array_append_vals(instant, edge, 1);
        if (!g_hash_table_contains(clear, &edge->from))
            g_array_append_vals(unclear, edge, 1);
    }
    return has_cycle(instant, NULL) || (open_states->len > 0 && has_cycle(unclear, open_states));
}
