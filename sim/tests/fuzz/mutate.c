#include "tests/fuzz/fuzz.h"

#include <cJSON.h>

// Where a value stands. Values under the same key mostly mean the same kind of thing.
typedef struct Place {
    cJSON *parent;
    cJSON *value;
    const char *key; // its own or, in an array, the array's
} Place;

static const char *const edge_values[] = {
    "0",     "1",     "2",     "3",    "-1",         "0.001",    "0.0005",    "0.5",
    "1000",  "65536", "1e-10", "9e18", "4294967296", "1e308",    "null",      "true",
    "false", "[]",    "{}",    "\"\"", "\"$self\"",  "\"main\"", "\"raise\"", "\"\\u001b\\\"é\"",
};

static guint below(GRand *random, guint bound) {
    return (guint)g_rand_int_range(random, 0, (gint32)bound);
}

static GArray *places_in(cJSON *root) {
    GArray *places = g_array_new(false, false, sizeof(Place));
    g_array_append_vals(places, &(Place){NULL, root, ""}, 1);
    for (guint i = 0; i < places->len; i++) {
        Place outer = g_array_index(places, Place, i);
        for (cJSON *value = outer.value->child; value; value = value->next) {
            Place inner = {outer.value, value, value->string ? value->string : outer.key};
            g_array_append_val(places, inner);
        }
    }
    return g_array_remove_index_fast(places, 0);
}

static Place any_place(GRand *random, GArray *places) {
    return g_array_index(places, Place, below(random, places->len));
}

// An object in an array is a step, a clause or an expectation, whichever array holds it.
static bool alike(Place a, Place b) {
    if (a.parent->type != b.parent->type)
        return false;
    return g_str_equal(a.key, b.key) ||
           (cJSON_IsArray(a.parent) && cJSON_IsObject(a.value) && cJSON_IsObject(b.value));
}

static cJSON *copy_of_like(GRand *random, GArray *places, Place like) {
    Place found = any_place(random, places);
    for (int tries = 0; tries < 100 && !alike(found, like); tries++)
        found = any_place(random, places);
    return cJSON_Duplicate(found.value, true);
}

static void replace(Place place, cJSON *value) {
    if (cJSON_IsObject(place.parent))
        cJSON_ReplaceItemInObjectCaseSensitive(place.parent, place.key, value);
    else
        cJSON_ReplaceItemViaPointer(place.parent, place.value, value);
}

static void add_beside(GRand *random, Place place, GArray *donated) {
    if (cJSON_IsArray(place.parent)) {
        // Debian 12's cJSON_InsertItemInArray fails, so append, then rotate the tail behind it.
        int count = cJSON_GetArraySize(place.parent);
        int index = g_rand_int_range(random, 0, count + 1);
        cJSON_AddItemToArray(place.parent, copy_of_like(random, donated, place));
        for (int moved = index; moved < count; moved++)
            cJSON_AddItemToArray(place.parent, cJSON_DetachItemFromArray(place.parent, index));
        return;
    }
    Place member = any_place(random, donated);
    cJSON_AddItemToObject(place.parent, member.key, cJSON_Duplicate(member.value, true));
}

static void mutate(GRand *random, Place place, GArray *donated) {
    guint roll = below(random, 100);
    if (roll < 35)
        replace(place, copy_of_like(random, donated, place));
    else if (roll < 70)
        add_beside(random, place, donated);
    else if (roll < 85)
        replace(place, cJSON_Parse(edge_values[below(random, G_N_ELEMENTS(edge_values))]));
    else
        cJSON_Delete(cJSON_DetachItemViaPointer(place.parent, place.value));
}

char *fuzz_mutate_json(GRand *random, Chars text, Chars donor) {
    cJSON *root = cJSON_ParseWithLength(text.bytes, text.length);
    cJSON *donor_root = cJSON_ParseWithLength(donor.bytes, donor.length);
    char *mutant = NULL;
    if (root && root->child && donor_root && donor_root->child) {
        g_autoptr(GArray) places = places_in(root);
        g_autoptr(GArray) donated = places_in(donor_root);
        mutate(random, any_place(random, places), donated);
        mutant = cJSON_PrintUnformatted(root);
    }
    cJSON_Delete(root);
    cJSON_Delete(donor_root);
    return mutant;
}

// The start of a line after its indentation, or of a word.
static Chars any_piece(GRand *random, Chars text, bool is_line) {
    const char *ends = is_line ? "\n" : " \n(),:";
    const char *start = text.bytes + below(random, text.length);
    while (start > text.bytes && !strchr(ends, start[-1]))
        start--;
    const char *end = text.bytes + text.length;
    while (start < end && *start == ' ')
        start++;
    uint32_t length = 0;
    while (start + length < end && !strchr(ends, start[length]))
        length++;
    return (Chars){start, length};
}

char *fuzz_mutate_python(GRand *random, Chars text, Chars donor) {
    if (!text.length || !donor.length)
        return NULL;
    bool is_line = g_rand_boolean(random);
    Chars old = any_piece(random, text, is_line);
    Chars new = any_piece(random, donor, is_line);
    const char *rest = old.bytes + old.length;
    return g_strdup_printf("%.*s%.*s%.*s", (int)(old.bytes - text.bytes), text.bytes,
                           (int)new.length, new.bytes, (int)(text.bytes + text.length - rest),
                           rest);
}
