// Shrinks JSON with no knowledge of the format: a candidate that does not load does not fail.
#include "tests/conformance/generate.h"

#include <cJSON.h>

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

char *shrink_in_batches(const char *json, uint32_t batch_size,
                        int (*first_failing)(const GPtrArray *candidates, void *context),
                        void *context) {
    char *best = g_strdup(json);
    bool has_shrunk = false;
    for (int64_t next = 0;;) {
        g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(g_free);
        for (char *text;
             candidates->len < batch_size && (text = edited(best, next + candidates->len));)
            g_ptr_array_add(candidates, text);
        if (!candidates->len && !has_shrunk)
            return best;
        int failing = candidates->len ? first_failing(candidates, context) : -1;
        has_shrunk = failing >= 0 || (has_shrunk && candidates->len);
        next = !candidates->len ? 0 : next + (failing >= 0 ? failing : (int)candidates->len);
        if (failing >= 0) {
            g_free(best);
            best = g_ptr_array_steal_index(candidates, (guint)failing);
        }
    }
}

typedef struct Predicate {
    bool (*fails)(const char *json, void *context);
    void *context;
} Predicate;

static int only_one_fails(const GPtrArray *candidates, void *context) {
    const Predicate *predicate = context;
    return predicate->fails(candidates->pdata[0], predicate->context) ? 0 : -1;
}

char *shrink_scenario(const char *json, bool (*fails)(const char *json, void *context),
                      void *context) {
    return shrink_in_batches(json, 1, only_one_fails, &(Predicate){fails, context});
}
