#include "cli/shards.h"

#include "search/core/search.h"

#include <cJSON.h>

enum {
    MAX_MISSING_NAMED = 10
};

typedef struct Shard {
    const StoredSearch *search;
    GArray *runs;
} Shard;

struct Shards {
    GPtrArray *stores;
    GPtrArray *arrays; // what was read from them
    GArray *all;       // of Shard
};

Shards *shards_new(void) {
    Shards *shards = g_new(Shards, 1);
    *shards = (Shards){g_ptr_array_new_with_free_func((GDestroyNotify)store_close),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       g_array_new(false, false, sizeof(Shard))};
    return shards;
}

void shards_free(Shards *shards) {
    g_array_unref(shards->all);
    g_ptr_array_unref(shards->arrays);
    g_ptr_array_unref(shards->stores);
    g_free(shards);
}

// A database gains a search each time, so it may hold some of an older text, or a shard twice.
static bool is_outdated(const GArray *searches, uint32_t index) {
    const StoredSearch *search = &g_array_index(searches, StoredSearch, index);
    for (uint32_t i = index + 1; i < searches->len; i++) {
        const StoredSearch *later = &g_array_index(searches, StoredSearch, i);
        if (strcmp(later->scenario, search->scenario) == 0 &&
            strcmp(later->runtime, search->runtime) == 0 &&
            (strcmp(later->identity, search->identity) != 0 ||
             (later->shard == search->shard && later->shard_count == search->shard_count)))
            return true;
    }
    return false;
}

int shards_add(Shards *shards, Store *store, GError **error) {
    g_ptr_array_add(shards->stores, store);
    GArray *searches = store_read_searches(store, error);
    if (!searches)
        return -1;
    g_ptr_array_add(shards->arrays, searches);
    int count = 0;
    for (uint32_t i = 0; i < searches->len; i++) {
        // A scan is stored as a search on no one runtime.
        if (is_outdated(searches, i) || !*g_array_index(searches, StoredSearch, i).runtime)
            continue;
        Shard shard = {.search = &g_array_index(searches, StoredSearch, i)};
        shard.runs = store_read_found_runs(store, shard.search->search_id, error);
        if (!shard.runs)
            return -1;
        g_ptr_array_add(shards->arrays, shard.runs);
        g_array_append_val(shards->all, shard);
        count++;
    }
    return count;
}

// The shards of a search come together in order, and before the result of an earlier merge.
static int compare_shards(const void *left, const void *right) {
    const StoredSearch *first = ((const Shard *)left)->search;
    const StoredSearch *second = ((const Shard *)right)->search;
    int order = strcmp(first->runtime, second->runtime);
    order = order ? order : strcmp(first->identity, second->identity);
    if (!order && first->shard_count != second->shard_count)
        return first->shard_count > second->shard_count ? -1 : 1;
    return order ? order : (first->shard > second->shard) - (first->shard < second->shard);
}

static bool is_counterexample(const FoundRun *run) {
    return run->failure && run->key[0] != '/';
}

static int compare_runs(const void *left, const void *right) {
    const FoundRun *first = left;
    const FoundRun *second = right;
    if (is_counterexample(first) != is_counterexample(second))
        return is_counterexample(first) ? -1 : 1;
    return (first->cost > second->cost) - (first->cost < second->cost);
}

static void keep_distinct_runs(Merged *merged) {
    cJSON *bounds = cJSON_Parse(merged->search.bounds);
    bool all = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(bounds, "all"));
    cJSON_Delete(bounds);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_array_sort(merged->runs, compare_runs);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < merged->runs->len; i++) {
        FoundRun run = g_array_index(merged->runs, FoundRun, i);
        bool has_new_failure = execution_has_new_failure(seen, run.key);
        bool has_new_ending = execution_has_new_ending(seen, run.key);
        if (!has_new_failure && !(all && has_new_ending))
            continue;
        if (has_new_failure)
            g_array_index(merged->runs, FoundRun, kept) =
                g_array_index(merged->runs, FoundRun, merged->failure_count);
        g_array_index(merged->runs, FoundRun, has_new_failure ? merged->failure_count++ : kept) =
            run;
        kept++;
    }
    g_array_set_size(merged->runs, kept);
}

static GString *next_gap(Merged *merged) {
    return g_string_append(merged->unfinished, merged->unfinished->len ? "; " : "");
}

static void add_shard(Merged *merged, const Shard *shard) {
    g_autofree char *unfinished = NULL;
    Coverage coverage = coverage_from_json(shard->search->coverage, &unfinished);
    coverage_add(&merged->coverage, &coverage);
    g_array_append_vals(merged->runs, shard->runs->data, shard->runs->len);
    if (strcmp(shard->search->verdict, verdict_name(VERDICT_FAILS)) == 0) {
        merged->verdict = VERDICT_FAILS;
    } else if (strcmp(shard->search->verdict, verdict_name(VERDICT_HOLDS)) != 0 && !unfinished) {
        unfinished = g_strdup("it has no verdict");
    }
    if (unfinished && !merged->unfinished->len) {
        g_string_append_printf(merged->unfinished, "in shard %u, ", shard->search->shard);
        write_printable(merged->unfinished, unfinished, strlen(unfinished));
    }
}

// `present` is the numbers of the shards that there are, rising.
static void note_missing(Merged *merged, const GArray *present) {
    uint32_t count = merged->search.shard_count;
    uint32_t missing = count - present->len;
    if (missing == 0)
        return;
    g_string_append(next_gap(merged), missing == 1 ? "shard" : "shards");
    for (uint32_t shard = 1, next = 0, named = 0; shard <= count && named < MAX_MISSING_NAMED;
         shard++)
        if (next < present->len && g_array_index(present, uint32_t, next) == shard)
            next++;
        else
            g_string_append_printf(merged->unfinished, "%s %u", named++ ? "," : "", shard);
    g_string_append_printf(merged->unfinished, "%s of %u %s missing",
                           missing > MAX_MISSING_NAMED ? " and more" : "", count,
                           missing == 1 ? "is" : "are");
}

static Merged merge_group(const Shard *group, uint32_t count) {
    Merged merged = {.search = *group->search,
                     .unfinished = g_string_new(NULL),
                     .runs = g_array_new(false, false, sizeof(FoundRun))};
    g_autoptr(GArray) present = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0, last = 0; i < count; i++) {
        const StoredSearch *search = group[i].search;
        if (search->shard_count != merged.search.shard_count || search->shard <= last ||
            search->shard > search->shard_count)
            continue;
        last = search->shard;
        g_array_append_val(present, last);
        add_shard(&merged, &group[i]);
    }
    note_missing(&merged, present);
    keep_distinct_runs(&merged);
    merged.verdict =
        MAX(merged.verdict, merged.unfinished->len ? VERDICT_UNDECIDED : VERDICT_HOLDS);
    return merged;
}

static void merged_clear(void *merged) {
    g_string_free(((Merged *)merged)->unfinished, true);
    g_array_unref(((Merged *)merged)->runs);
}

GArray *shards_merge(Shards *shards) {
    GArray *wholes = g_array_new(false, false, sizeof(Merged));
    g_array_set_clear_func(wholes, merged_clear);
    g_array_sort(shards->all, compare_shards);
    const Shard *all = (const Shard *)(void *)shards->all->data;
    for (uint32_t first = 0, end = 0; first < shards->all->len; first = end) {
        while (end < shards->all->len &&
               strcmp(all[end].search->identity, all[first].search->identity) == 0)
            end++;
        Merged merged = merge_group(&all[first], end - first);
        g_array_append_val(wholes, merged);
    }
    return wholes;
}

bool merged_store(Merged *merged, Store *store, GError **error) {
    g_autoptr(GString) coverage = g_string_new(NULL);
    json_coverage(&(Json){.out = coverage}, NULL, &merged->coverage,
                  merged->unfinished->len ? merged->unfinished->str : NULL);
    StoredSearch whole = merged->search;
    whole.shard = whole.shard_count = 1;
    whole.verdict = (char *)verdict_name(merged->verdict);
    whole.coverage = coverage->str;
    return store_add_search(store, &whole, (FoundRun *)(void *)merged->runs->data,
                            merged->runs->len, error);
}
