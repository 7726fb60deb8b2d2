// The JSON Schema against the loader: it takes all that the loader takes, and refuses whatever the
// loader refuses for its keys or types.
#include "frontend/json/lower/forms.h"
#include "tests/loader/loading.h"

#include <cJSON.h>

// One of each kind of JSON.
static const char *const samples[] = {"null",     "true",   "2",  "0.5",
                                      "\"main\"", "\"$x\"", "[]", "{\"now\": null}"};

static const char *const examples[] = {[SHAPE_NOTHING] = "null",
                                       [SHAPE_BOOLEAN] = "true",
                                       [SHAPE_STRING] = "'+'",
                                       [SHAPE_NAME] = "'main'",
                                       [SHAPE_NAMES] = "[]",
                                       [SHAPE_RUNTIMES] = "['cpython']",
                                       [SHAPE_VALUES] = "[1, 2]",
                                       [SHAPE_PAIR] = "[1, 2]",
                                       [SHAPE_CONSTRUCTOR] = "'Queue'",
                                       [SHAPE_ENTRIES] = "[[1, 2]]",
                                       [SHAPE_PIECES] = "[{'field': 1}]",
                                       [SHAPE_TARGET] = "'x'",
                                       [SHAPE_STEPS] = "[]",
                                       [SHAPE_FUNCTION] = NULL};

static bool is_about_structure(const char *said) {
    return g_regex_match_simple("error: (\\S+ must be|expected|unknown key \\S+ in \"|.* needs the "
                                "key|unknown (step|value))",
                                said, 0, 0);
}

// Returns how many the loader took.
static size_t assert_agreement(GPtrArray *texts) {
    GString *all = g_string_new(NULL);
    for (guint index = 0; index < texts->len; index++)
        g_string_append_printf(all, "%s\f", (char *)texts->pdata[index]);
    Finished validated = run_shell("/usr/bin/python3 '%s' '%s' '%s'",
                                   repository_path("sim/tests/loader/validate.py"),
                                   repository_path("sim/frontend/json/scenario.schema.json"),
                                   scratch_file("texts", keep(g_string_free(all, FALSE))));
    assert_status(validated, 0);
    cr_assert_eq(strlen(validated.out), texts->len);
    size_t taken = 0;
    for (guint index = 0; index < texts->len; index++) {
        const char *text = texts->pdata[index];
        const char *said = loader_verdict(text, strlen(text), &default_load_limits);
        bool is_valid = validated.out[index] == '1';
        cr_expect(said || is_valid, "only the schema refuses %s", text);
        cr_expect(!said || !is_valid || !is_about_structure(said), "only the loader refuses: %s",
                  said);
        taken += !said;
    }
    g_ptr_array_unref(texts);
    return taken;
}

// The form with its required keys, and `changed` holding `sample`.
static char *use_of(const Form *form, const Field *changed, const char *sample) {
    const char *members = "";
    for (const Field *field = form->fields; field->key; field++) {
        const char *example = examples[field->shape] ? examples[field->shape] : "'$x'";
        if (field == changed || field->presence == PRESENCE_REQUIRED)
            members =
                formatted("%s'%s': %s, ", members, field->key, field == changed ? sample : example);
    }
    return (char *)double_quoted(
        formatted(MAIN_AND("{%s'comment': 1}", "'globals': {'x': 1}"), members));
}

Test(loader_schema, agrees_on_each_key_of_each_form_with_each_kind_of_value) {
    GPtrArray *texts = g_ptr_array_new();
    for (const Form *form = forms; form < forms + form_count; form++)
        for (const Field *field = form->fields; field->key; field++)
            for (size_t sample = 0; sample < G_N_ELEMENTS(samples); sample++)
                g_ptr_array_add(texts, use_of(form, field, samples[sample]));
    size_t count = texts->len;
    size_t taken = assert_agreement(texts);
    cr_assert(taken > count / 4 && taken < count / 2, "%zu of %zu", taken, count);
}

static void add_printed(GPtrArray *texts, const cJSON *root) {
    g_ptr_array_add(texts, keep(cJSON_PrintUnformatted(root)));
}

// Each object with a stray key, and each value in turn as a sample.
static void add_variants(GPtrArray *texts, const cJSON *root, cJSON *json) {
    if (cJSON_IsObject(json)) {
        cJSON_AddNullToObject(json, "stray");
        add_printed(texts, root);
        cJSON_DeleteItemFromObject(json, "stray");
    }
    for (cJSON *child = json->child; child; child = child->next) {
        cJSON original = *child;
        child->type = cJSON_Raw;
        child->valuestring = (char *)samples[texts->len % G_N_ELEMENTS(samples)];
        add_printed(texts, root);
        *child = original;
        add_variants(texts, root, child);
    }
}

Test(loader_schema, agrees_on_variants_of_a_scenario_with_every_section) {
    GPtrArray *texts = g_ptr_array_new();
    cJSON *root = cJSON_Parse(file_text("sim/tests/loader/everything.json"));
    add_printed(texts, root);
    add_variants(texts, root, root);
    cJSON_Delete(root);
    cr_assert_gt(assert_agreement(texts), 10);
}

Test(loader_schema, takes_the_catalogue) {
    Finished found = run_shell("find '%s' -name '*.json'", repository_path("scenarios"));
    char **paths = g_strsplit(found.out, "\n", -1);
    GPtrArray *texts = g_ptr_array_new();
    for (char **path = paths; *path && **path; path++)
        g_ptr_array_add(texts, (char *)file_text(*path));
    g_strfreev(paths);
    size_t count = texts->len;
    cr_assert_gt(count, 0);
    cr_assert_eq(assert_agreement(texts), count);
}
