// The part of the JSON Schema that follows from the tables, and the docs' account of them.
#include "frontend/json/lower/forms.h"
#include "tests/loader/loading.h"

#define SCHEMA "sim/frontend/json/scenario.schema.json"
#define FRESH_SCHEMA "build/scenario.schema.json"

static const char *const shape_names[] = {
#define X(id, kinds, wanted) #id,
#include "frontend/json/text/shapes.def"
#undef X
};

// Appends an item to the list that `out` ends in.
static void add(GString *out, const char *item) {
    g_string_append_printf(out, "%s%s", strchr("[{", out->str[out->len - 1]) ? "" : ", ", item);
}

static void add_name(GString *out, const char *name) {
    add(out, formatted("\"%s\"", name));
}

static void write_vocabularies(GString *out) {
    g_string_append(out, "    \"runtime\": {\"enum\": [");
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        add_name(out, runtime_name(id));
    g_string_append(out, "]},\n    \"outcome\": {\"enum\": [");
    for (Outcome id = 0; id < OUTCOME_COUNT; id++)
        add_name(out, outcome_info[id].name);
    g_string_append(out, "]},\n    \"hazard\": {\"enum\": [");
    for (HazardId id = 0; id < HAZARD_COUNT; id++)
        add_name(out, hazard_info[id].name);
    g_string_append(out, "]},\n    \"event_kind\": {\"enum\": [");
    for (EventKind id = 0; id < EVENT_KIND_COUNT; id++)
        if (event_info[id].tier != TIER_NOTE)
            add_name(out, event_info[id].name);
    g_string_append(out, "]},\n");
}

// An object has a head unless all its keys are no heads.
static void write_heads(GString *out, const char *name, FormRole excluded) {
    g_string_append_printf(out, "    \"%s\": {\"not\": {\"propertyNames\": {\"not\": {\"enum\": [",
                           name);
    for (const Form *form = forms; form < forms + form_count; form++)
        if (form->role != ROLE_PART && form->role != excluded)
            add_name(out, form->fields[0].key);
    g_string_append(out, "]}}}},\n");
}

static void write_description(GString *out, const Form *form) {
    const char *python = keep(g_strescape(form->python, NULL));
    g_string_append_printf(out, "\n      \"%s\": {\"description\": \"%s%s\"}", form->fields[0].key,
                           form->role == ROLE_PART ? "only " : "", python);
}

static void write_keys(GString *out, const Form *form) {
    g_string_append_printf(out, "\n      \"%s\": {\"required\": [", form->fields[0].key);
    for (const Field *field = form->fields; field->key; field++)
        if (field->presence == PRESENCE_REQUIRED)
            add_name(out, field->key);
    g_string_append(out, "], \"properties\": {");
    for (const Field *field = form->fields; field->key; field++)
        add(out, formatted("\"%s\": {\"$ref\": \"#/definitions/%s\"}", field->key,
                           (char *)keep(g_ascii_strdown(shape_names[field->shape], -1))));
    if (role_has_result(form->role))
        add(out, "\"as\": {\"$ref\": \"#/definitions/target\"}");
    g_string_append(out, "}, \"patternProperties\": {\"^(comment|allow|source|assumed)$\": true}, "
                         "\"additionalProperties\": false}");
}

static void write_each_form(GString *out, void (*write)(GString *, const Form *)) {
    for (uint32_t index = 0; index < form_count; index++) {
        g_string_append(out, index ? "," : "");
        write(out, &forms[index]);
    }
}

Test(loader_tables, the_schema_is_up_to_date) {
    const char *committed = file_text(SCHEMA);
    const char *generated = strchr(strstr(committed, "\"generated\""), '\n') + 1;
    GString *out = g_string_new_len(committed, generated - committed);
    write_vocabularies(out);
    write_heads(out, "has_step_head", ROLE_PART);
    write_heads(out, "has_value_head", ROLE_STATEMENT);
    g_string_append(
        out,
        "    \"form\": {\"allOf\": [{\"$ref\": \"#/definitions/annotated\"}], \"properties\": {");
    write_each_form(out, write_description);
    g_string_append(out, "\n    }, \"dependencies\": {");
    write_each_form(out, write_keys);
    g_string_append(out, "\n    }}\n  }\n}\n");
    const char *fresh = keep(g_string_free(out, FALSE));
    if (strcmp(fresh, committed) != 0) {
        g_file_set_contents(FRESH_SCHEMA, fresh, -1, NULL);
        cr_assert_fail("a table has changed: cp " FRESH_SCHEMA " " SCHEMA);
    }
}

Test(loader_tables, no_key_is_both_a_head_and_an_option) {
    for (const Form *form = forms; form < forms + form_count; form++)
        for (const Form *other = forms; other < forms + form_count; other++)
            cr_assert_null(field_named(other->fields + (form == other), form->fields[0].key), "%s",
                           form->fields[0].key);
}

Test(loader_tables, the_docs_have_every_key) {
    const char *docs =
        formatted("%s%s", file_text("docs/scenario-format.md"), file_text("docs/python-forms.md"));
    for (const Form *form = forms; form < forms + form_count; form++)
        for (const Field *field = form->fields; field->key; field++)
            cr_expect(strstr(docs, formatted("\"%s\"", field->key)) ||
                          strstr(docs, formatted("`%s`", field->key)) ||
                          strstr(docs, formatted("`\\%s`", field->key)),
                      "%s", field->key);
}
