// The directives about the whole run. Their values are a scenario's, in JSON's or Python's
// spelling, so they are put as JSON and read as a scenario's are. Python among them becomes a
// function that is named by its own text: {"always": len(free) <= 2} is {"always": {"apply":
// "len(free) <= 2"}}.
#include "frontend/json/loader.h"
#include "frontend/python/lower.h"

// A bare word is a variable where a value is wanted, and elsewhere a string.
static bool is_python(const Syntax *node, const char *key) {
    static const char *const value_keys[] = {"always", "when_idle", "at_end", NULL};
    if (node->kind == AST_Name)
        return g_strv_contains(value_keys, key);
    if (node->kind == AST_BinOp && (same_text(key, "allow") || g_str_has_suffix(key, "hazard")))
        return false;
    return node->kind > AST_Str && node->kind != AST_List && node->kind != AST_Tuple &&
           node->kind != AST_Dict;
}

void setting_reach(Env env, const Syntax *node, const char *key) {
    if (is_python(node, key)) {
        reach_node(env, node);
        return;
    }
    const char *word = directive_word(node);
    if (*word) {
        reach_variable(scope_own(env.scope, word + (*word == '$')), ON_ALL);
        (same_text(key, "coroutine") ? reach_methods_named : reach_attribute)(env.importer, word);
    }
    SYNTAX_EACH (item, node->items)
        setting_reach(env, item->kind == AST_Pair ? item->second : item,
                      item->kind == AST_Pair ? directive_word(item->value) : key);
}

const Node *lower_result(Env env, const Syntax *node) {
    const Syntax *pair =
        node->kind == AST_Dict && syntax_count(node->items) == 1 ? node->items : NULL;
    if (!pair || !same_text(directive_word(pair->value), "choose") ||
        !syntax_is_sequence(pair->second) || !pair->second->items)
        return lower_expression(env, node);
    Nodes choices = NO_NODES;
    SYNTAX_EACH (item, pair->second->items)
        nodes_push(builder_of(env), &choices, lower_result(env, item));
    return node_listing(builder_of(env), NODE_CHOOSE, choices);
}

static const char *function_for(Env env, Said said) {
    Builder *builder = builder_of(env);
    const Syntax *spelling = said.node + said.node->size;
    const Syntax *tree = said.file->tree;
    bool is_spelled = spelling < tree + tree->size && spelling->kind == AST_Spelling;
    const char *name = is_spelled ? spelling->name : label_of(env.importer, said.node);
    while (intern(builder, name)->function || scope_own(env.scope, name))
        name = TEXT(env, "(%s)", name);
    BuildContext outer = builder->context;
    builder->context.origin = site_in_file(env.importer, said.file, said.node);
    builder->context.site = add_site(builder, builder->context.origin);
    Draft *draft = top_level_function(env, name);
    draft_enter(builder, draft);
    draft->function.body =
        NODES(builder, node_with(builder, NODE_RETURN, lower_expression(env, said.node), NULL));
    builder->context = outer;
    return name;
}

static void warn_if_unused(Importer *importer, Said said) {
    const char *name = directive_word(said.node);
    if (g_hash_table_contains(importer->reach->functions, name) &&
        !g_hash_table_contains(importer->reach->mentioned, name) && !importer->main->keeps_methods)
        import_warn(importer, said.file, said.node,
                    "nothing in the program refers to %s, so this pattern matches no event", name);
}

static void write_value(Env env, Said said, const char *key, GString *out);

// The items of a list or the members of an object, each followed by a comma.
static void write_items(Env env, Said said, const Syntax *list, const char *key, GString *out) {
    SYNTAX_EACH (item, list) {
        bool is_pair = item->kind == AST_Pair;
        if (is_pair) {
            write_json_string(out, directive_word(item->value));
            g_string_append(out, ": ");
        }
        said.node = is_pair ? item->second : item;
        write_value(env, said, is_pair ? directive_word(item->value) : key, out);
        g_string_append(out, ", ");
    }
}

static void close_with(const char *bracket, GString *out) {
    g_string_truncate(out, out->len - (g_str_has_suffix(out->str, ", ") ? strlen(", ") : 0));
    g_string_append(out, bracket);
}

static void write_value(Env env, Said said, const char *key, GString *out) {
    const Syntax *node = said.node;
    if (same_text(key, "coroutine"))
        warn_if_unused(env.importer, said);
    if (is_python(node, key)) {
        g_string_append(out, "{\"apply\": ");
        write_json_string(out, function_for(env, said));
        g_string_append(out, "}");
    } else if (node->kind == AST_Dict || syntax_is_sequence(node)) {
        g_string_append(out, node->kind == AST_Dict ? "{" : "[");
        write_items(env, said, node->items, key, out);
        if (node->kind == AST_Dict && (same_text(key, "expect") || same_text(key, "explore"))) {
            site_in_file(env.importer, said.file, node);
            g_string_append(out, "\"source\": ");
            write_json_string(out,
                              TEXT(env, "%s:%u:%u", said.file->path, node->line, node->column));
        }
        close_with(node->kind == AST_Dict ? "}" : "]", out);
    } else if (node->kind < AST_Str) {
        g_string_append(out, node->kind == AST_NoneValue ? "null"
                             : node->kind != AST_Bool    ? node->name
                             : node->number              ? "true"
                                                         : "false");
    } else {
        write_json_string(out, directive_hyphenated(env.importer, node));
    }
}

// Expectations, runtimes and pairs that are given in several comments add up.
static void write_setting(Env env, const Setting *first, GString *out) {
    const char *key = first->key;
    bool is_list = same_text(key, "expect") || same_text(key, "runtimes");
    bool is_table = same_text(key, "pairs") && first->said.node->kind == AST_Dict;
    g_string_append_printf(out, "\"%s\": %s", key, is_list ? "[" : is_table ? "{" : "");
    LIST_EACH (const Setting, setting, env.importer->directives->settings) {
        const Syntax *node = setting->said.node;
        if (!same_text(setting->key, key))
            continue;
        if (setting != first && !is_list && !is_table)
            import_fail(env.importer, setting->said.file, node, "%s is given twice", key);
        bool is_several = is_list ? syntax_is_sequence(node) : is_table && node->kind == AST_Dict;
        write_items(env, setting->said, is_several ? node->items : node, key, out);
    }
    close_with(is_list ? "], " : is_table ? "}, " : ", ", out);
}

static void free_string(void *string) {
    g_string_free(string, true);
}

void lower_settings(Env env) {
    Builder *builder = builder_of(env);
    GString *text = builder_own(builder, g_string_new("{"), free_string);
    GHashTable *written = importer_table(env.importer);
    Site origin = {0};
    uint32_t line = 1;
    LIST_EACH (const Setting, setting, env.importer->directives->settings) {
        Said said = setting->said;
        // Each key is put on its own line, so that a fault in it is told there.
        for (; said.file == env.importer->subject->file && line < said.node->line; line++)
            g_string_append_c(text, '\n');
        if (said.file != env.importer->subject->file && !origin.line)
            origin = site_in_file(env.importer, said.file, said.node);
        if (g_hash_table_add(written, (char *)setting->key))
            write_setting(env, setting, text);
    }
    while (text->str[text->len - 1] == '\n')
        g_string_truncate(text, text->len - 1);
    close_with("}", text);
    builder->context.origin = origin;
    builder->scenario->lowered_function_count = builder->last_draft->id + 1;
    read_settings(builder, json_parse(builder, keep_chars(builder, text->str), MAX_NESTING));
    g_string_truncate(text, text->len - 1);
    g_string_replace(text, "\n", "", 0);
    builder->scenario->settings = keep_chars(builder, text->str + 1).bytes;
}
