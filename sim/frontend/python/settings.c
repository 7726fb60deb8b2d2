// The values of directives, as the scenario's JSON. They are data, in JSON's or Python's spelling,
// and may hold Python to evaluate: {"always": len(pool.free) <= 2}.
#include "frontend/python/translate.h"

static const char *json_word(const Syntax *node) {
    static const char *const words[] = {"true", "false", "null", NULL};
    const char *name = syntax_text(node, "id");
    return g_strv_contains(words, name) ? name : NULL;
}

// A bare word is a variable where a value is wanted, and elsewhere a string.
static bool is_python(const Syntax *node, const char *key) {
    static const char *const value_keys[] = {"always", "when_idle", "at_end", "returns", NULL};
    SyntaxKind kind = syntax_kind(node);
    if (kind == AST_Name)
        return !json_word(node) && g_strv_contains(value_keys, key);
    if (strcmp(key, "allow") == 0 && kind == AST_BinOp)
        return false;
    return kind != AST_Constant && kind != AST_List && kind != AST_Dict &&
           (kind != AST_Tuple || strcmp(key, "returns") == 0);
}

static const char *key_of(const Syntax *node) {
    return syntax_string(node) ? syntax_string(node) : syntax_text(node, "id");
}

// What `returns` gives is Python throughout, but for a choice.
static bool is_result(const Syntax *node, const char *key) {
    return strcmp(key, "returns") == 0 && syntax_kind(node) == AST_Dict &&
           (syntax_count(node, "keys") != 1 ||
            strcmp(key_of(syntax_first(node, "keys")), "choose") != 0);
}

void setting_reach(Place place, Syntax *node, const char *key) {
    if (node && is_python(node, key)) {
        reach_node(place, node);
        return;
    }
    const char *text = key_of(node);
    if (*text) {
        reach_variable(scope_own(place.importer->main->scope, text + (*text == '$')), ON_ALL);
        (strcmp(key, "coroutine") == 0 ? reach_methods_named : reach_attribute)(place.importer,
                                                                                text);
    }
    SYNTAX_EACH (item, node, "elts")
        setting_reach(place, item, key);
    const Syntax *name = syntax_first(node, "keys");
    for (Syntax *value = syntax_first(node, "values"); name && value;
         value = value->next, name = name->next)
        setting_reach(place, value, strcmp(key, "returns") == 0 ? key : key_of(name));
}

static Remark part_of(Remark remark, Syntax *node) {
    remark.node = node;
    return remark;
}

static cJSON *translate_object(Writer writer, Remark remark, const char *key) {
    bool is_dict = is_result(remark.node, key);
    cJSON *object = is_dict ? cJSON_CreateArray() : cJSON_CreateObject();
    Syntax *name = syntax_first(remark.node, "keys");
    for (Syntax *value = syntax_first(remark.node, "values"); name && value;
         value = value->next, name = name->next) {
        cJSON *part = translate_setting(writer, part_of(remark, value),
                                        strcmp(key, "returns") == 0 ? key : key_of(name));
        if (is_dict)
            form_push(object,
                      FORM_LIST(translate_setting(writer, part_of(remark, name), ""), part));
        else
            form_with(object, key_of(name), part);
    }
    if (strcmp(key, "expect") == 0 || strcmp(key, "explore") == 0)
        form_with_name(object, "source",
                       source_file_site(writer.place.importer, remark.file, remark.node));
    return is_dict ? form_new("dict", object) : object;
}

static void warn_if_unused(Importer *importer, Remark remark) {
    const char *name = key_of(remark.node);
    if (g_hash_table_contains(importer->reach->functions, name) &&
        !g_hash_table_contains(importer->reach->mentioned, name) && !importer->main->keeps_methods)
        import_warn(importer, remark.file, remark.node,
                    "nothing in the program refers to %s, so this pattern matches no event", name);
}

cJSON *translate_setting(Writer writer, Remark remark, const char *key) {
    Syntax *node = remark.node;
    if (strcmp(key, "coroutine") == 0)
        warn_if_unused(writer.place.importer, remark);
    if (is_python(node, key)) {
        writer.line = syntax_line(node);
        return translate_value(writer, node);
    }
    if (json_word(node))
        return cJSON_CreateRaw(json_word(node));
    if (syntax_kind(node) == AST_Dict)
        return translate_object(writer, remark, key);
    if (syntax_kind(node) == AST_BinOp) {
        // swallowed-cancel, without quotes
        cJSON *left = translate_setting(writer, part_of(remark, syntax_field(node, "left")), key);
        cJSON *name =
            cJSON_CreateString(TEXT(writer, "%s-%s", cJSON_IsString(left) ? left->valuestring : "",
                                    key_of(syntax_field(node, "right"))));
        cJSON_Delete(left);
        return name;
    }
    if (syntax_kind(node) == AST_Name || (syntax_string(node) && strcmp(key, "returns") != 0))
        return cJSON_CreateString(key_of(node));
    if (syntax_kind(node) == AST_Constant)
        return translate_constant(writer, node);
    cJSON *items = cJSON_CreateArray();
    SYNTAX_EACH (item, node, "elts")
        form_push(items, translate_setting(writer, part_of(remark, item), key));
    return items;
}

cJSON *with_allowance(Writer writer, uint32_t first_line, uint32_t last_line, cJSON *form) {
    GArray *all = writer.place.importer->directives->allowed;
    const char *path = place_file(writer.place)->path;
    for (guint i = 0; i < all->len; i++) {
        Allowed *allowed = &g_array_index(all, Allowed, i);
        if (allowed->line < first_line || allowed->line > last_line ||
            (strcmp(path, allowed->path) != 0 &&
             !g_str_has_suffix(path, TEXT(writer, "/%s", allowed->path))))
            continue;
        allowed->used = true;
        cJSON *hazards = translate_setting(writer, allowed->remark, "allow");
        if (!syntax_field(form, "allow"))
            form_with(form, "allow", cJSON_CreateArray());
        (cJSON_IsArray(hazards) ? form_extend : form_push)(syntax_field(form, "allow"), hazards);
    }
    return form;
}
