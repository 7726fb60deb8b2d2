// Shrinks JSON with no knowledge of the format: a candidate that does not load does not fail.
#include "tests/conformance/generate.h"

#include <cJSON.h>
#include <string.h>

// Edits are numbered in the order of a walk. The walk makes the one that it counts down to.
typedef struct Walk {
    int64_t to_skip;
} Walk;

static bool is_chosen(Walk *walk) {
    return walk->to_skip-- == 0;
}

static void splice(cJSON *list, cJSON *step, cJSON *block) {
    int place = 0;
    for (const cJSON *item = list->child; item != step; item = item->next)
        place++;
    // Taking the tail off and putting it back avoids cJSON's insertion, which some releases break.
    cJSON *tail = cJSON_CreateArray();
    while (step->next)
        cJSON_AddItemToArray(tail, cJSON_DetachItemFromArray(list, place + 1));
    while (block->child)
        cJSON_AddItemToArray(list, cJSON_DetachItemFromArray(block, 0));
    while (tail->child)
        cJSON_AddItemToArray(list, cJSON_DetachItemFromArray(tail, 0));
    cJSON_Delete(tail);
    cJSON_Delete(cJSON_DetachItemViaPointer(list, step));
}

static void replace(cJSON *parent, cJSON *old, cJSON *new) {
    if (old->string)
        cJSON_ReplaceItemInObjectCaseSensitive(parent, old->string, new);
    else
        cJSON_ReplaceItemViaPointer(parent, old, new);
}

// Puts something from inside the item in its place.
static bool unwrap(Walk *walk, cJSON *parent, cJSON *item) {
    for (cJSON *inner = cJSON_IsObject(item) ? item->child : NULL; inner; inner = inner->next) {
        if (cJSON_IsArray(inner) && cJSON_IsArray(parent) && is_chosen(walk)) {
            splice(parent, item, inner);
            return true;
        }
        cJSON *part = cJSON_IsArray(inner) ? inner->child : inner;
        if ((cJSON_IsObject(part) || (inner == item->child && cJSON_IsString(part))) &&
            is_chosen(walk)) {
            replace(parent, item, cJSON_Duplicate(part, true));
            return true;
        }
    }
    return false;
}

static bool edit(Walk *walk, cJSON *parent) {
    for (cJSON *item = parent->child; item; item = item->next) {
        bool says_what_it_is = cJSON_IsObject(parent) && item == parent->child &&
                               !cJSON_IsNumber(item) && !parent->string && parent->prev;
        if (!says_what_it_is && is_chosen(walk)) {
            cJSON_Delete(cJSON_DetachItemViaPointer(parent, item));
            return true;
        }
        if (unwrap(walk, parent, item) || edit(walk, item))
            return true;
    }
    return false;
}

// NULL past the last edit.
static char *edited(const char *json, int64_t number) {
    cJSON *tree = cJSON_Parse(json);
    char *printed = edit(&(Walk){number}, tree) ? cJSON_PrintUnformatted(tree) : NULL;
    char *text = g_strdup(printed);
    cJSON_free(printed);
    cJSON_Delete(tree);
    return text;
}

// Takes the shortest of the candidates that fail, and returns which do.
static bool *keep_shortest(char **best, const GPtrArray *candidates, BatchTrial *try_all,
                           void *context) {
    bool *fails = g_new0(bool, candidates->len + 1);
    try_all(candidates, fails, context);
    for (uint32_t i = 0; i < candidates->len; i++)
        if (fails[i] && strlen(candidates->pdata[i]) < strlen(*best)) {
            g_free(*best);
            *best = g_strdup(candidates->pdata[i]);
        }
    return fails;
}

// Tries each edit alone, and then more and more of the harmless ones together. Those are made from
// the last backwards, so that the numbers of the others stay what they were.
static bool shrink_once(char **best, BatchTrial *try_all, void *context) {
    g_autofree char *start = g_strdup(*best);
    g_autoptr(GPtrArray) singles = g_ptr_array_new_with_free_func(g_free);
    for (char *text; (text = edited(start, singles->len));)
        g_ptr_array_add(singles, text);
    g_autofree bool *fails = keep_shortest(best, singles, try_all, context);
    g_autoptr(GPtrArray) combined = g_ptr_array_new_with_free_func(g_free);
    const char *latest = start;
    for (uint32_t number = singles->len; number-- > 0;) {
        char *text = fails[number] ? edited(latest, number) : NULL;
        if (text) {
            g_ptr_array_add(combined, text);
            latest = text;
        }
    }
    g_free(keep_shortest(best, combined, try_all, context));
    return strlen(*best) < strlen(start);
}

char *shrink_in_batches(const char *json, BatchTrial *try_all, void *context) {
    char *best = g_strdup(json);
    while (shrink_once(&best, try_all, context))
        continue;
    return best;
}

typedef struct Predicate {
    bool (*fails)(const char *json, void *context);
    void *context;
} Predicate;

static void try_each(const GPtrArray *candidates, bool *fails, void *context) {
    const Predicate *predicate = context;
    for (uint32_t i = 0; i < candidates->len; i++)
        fails[i] = predicate->fails(candidates->pdata[i], predicate->context);
}

char *shrink_scenario(const char *json, bool (*fails)(const char *json, void *context),
                      void *context) {
    return shrink_in_batches(json, try_each, &(Predicate){fails, context});
}
