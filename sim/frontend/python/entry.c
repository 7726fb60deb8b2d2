#include "frontend/python/entry.h"

void entry_displace_script(Importer *importer) {
    Place place = {importer, importer->main->scope, ON_ALL};
    SYNTAX_EACH (statement, place.scope->node, "body")
        if (!syntax_is_function(statement) && starts_loop(place, statement))
            syntax_add(statement, FACT_SKIPPED);
}

GPtrArray *required_parameters(const Scope *function) {
    const Syntax *signature = syntax_field(function->node, "args");
    GPtrArray *parameters = positional_parameters(function->node);
    g_ptr_array_set_size(parameters,
                         MAX((int)parameters->len - syntax_count(signature, "defaults"), 0));
    bool is_static = false;
    SYNTAX_EACH (decorator, function->node, "decorator_list")
        is_static |= syntax_is(decorator, "id", "staticmethod");
    if (function->parent->kind == SCOPE_CLASS && parameters->len && !is_static)
        g_ptr_array_remove_index(parameters, 0);
    const Syntax *initial = syntax_first(signature, "kw_defaults");
    for (Syntax *parameter = syntax_first(signature, "kwonlyargs"); parameter && initial;
         parameter = parameter->next, initial = initial->next)
        if (cJSON_IsNull(initial))
            g_ptr_array_add(parameters, parameter);
    return parameters;
}

static Scope *opened_by(const Variable *variable, SyntaxKind kind) {
    for (guint i = variable ? variable->definitions->len : 0; i-- > 0;)
        if (syntax_kind(definition_at(variable, i)->node) == kind)
            return scope_opened_by(definition_at(variable, i)->scope,
                                   definition_at(variable, i)->node);
    return NULL;
}

static void collect_names(const Syntax *node, const char *own_name, GHashTable *names) {
    if (syntax_kind(node) == AST_Name && !syntax_is(node, "id", own_name))
        g_hash_table_add(names, (char *)syntax_text(node, "id"));
    for (const Syntax *child = node->child; child; child = child->next)
        collect_names(child, own_name, names);
}

// Appends the coroutines that could be named, and returns the only one that no other code uses.
static const char *list_candidates(const Scope *module, GString *list) {
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    SYNTAX_EACH (statement, module->node, "body")
        if (syntax_is_function(statement) || syntax_kind(statement) == AST_ClassDef)
            collect_names(statement, syntax_text(statement, "name"), used);
    const char *unused = NULL;
    uint32_t count = 0;
    SYNTAX_EACH (statement, module->node, "body") {
        const char *name = syntax_text(statement, "name");
        SYNTAX_EACH (method, syntax_kind(statement) == AST_ClassDef ? statement : NULL, "body")
            if (syntax_kind(method) == AST_AsyncFunctionDef && *syntax_text(method, "name") != '_')
                g_string_append_printf(list, ", %s.%s", name, syntax_text(method, "name"));
        if (syntax_kind(statement) != AST_AsyncFunctionDef)
            continue;
        g_string_append_printf(list, ", %s", name);
        if (!g_hash_table_contains(used, name)) {
            unused = name;
            count++;
        }
    }
    return count == 1 ? unused : NULL;
}

static Entry find_entry(const Scope *module, const char *name) {
    g_auto(GStrv) parts = g_strsplit(name, ".", 2);
    Entry entry = {.variable = parts[0] ? scope_own(module, parts[0]) : NULL};
    const Scope *owner = parts[0] && parts[1] ? opened_by(entry.variable, AST_ClassDef) : NULL;
    entry.is_method = owner != NULL;
    entry.function =
        opened_by(owner ? scope_own(owner, parts[1]) : entry.variable, AST_AsyncFunctionDef);
    entry.constructor = owner ? opened_by(scope_own(owner, "__init__"), AST_FunctionDef) : NULL;
    return entry;
}

static void make_parameters_unknown(const Scope *function, bool is_also_called) {
    g_autoptr(GPtrArray) parameters = function ? required_parameters(function) : g_ptr_array_new();
    for (guint i = 0; i < parameters->len; i++) {
        Variable *variable = scope_own(function, syntax_text(parameters->pdata[i], "arg"));
        if (!variable)
            continue;
        variable->starts_unknown = true;
        variable->may_be_known = is_also_called;
    }
}

Entry entry_reach(Importer *importer, const char *name) {
    const Scope *module = importer->main->scope;
    g_autoptr(GString) candidates = g_string_new(NULL);
    const char *only = list_candidates(module, candidates);
    Entry entry = find_entry(module, name ? name : "main");
    if (!entry.function && !name && only)
        entry = find_entry(module, only);
    if (!entry.function) {
        const char *problem =
            name ? importer_text(importer, "there is no coroutine \"%s\" to run", name)
                 : "nothing here calls asyncio.run";
        import_fail(importer, importer->main->file, NULL, "%s%s%.400s", problem,
                    candidates->len ? "; name one of these with --entry:"
                                    : ", and it defines no coroutine",
                    candidates->len ? candidates->str + 1 : "");
        return (Entry){0};
    }
    reach_variable(entry.variable, ON_ALL);
    reach_attribute(importer, syntax_text(entry.function->node, "name"));
    reach_finish(importer);
    make_parameters_unknown(entry.function, entry.is_method || entry.variable->is_named);
    make_parameters_unknown(entry.constructor, true);
    Scope *owner = entry.function->parent;
    owner->is_fragment =
        entry.is_method && !entry.constructor && !syntax_first(owner->node, "bases");
    return entry;
}

static cJSON *unknown_arguments(Writer writer, const Scope *function) {
    cJSON *arguments = cJSON_CreateArray();
    g_autoptr(GPtrArray) parameters = function ? required_parameters(function) : g_ptr_array_new();
    g_autoptr(GPtrArray) positional = positional_parameters(function ? function->node : NULL);
    for (guint i = 0; i < parameters->len; i++) {
        const char *name = syntax_text(parameters->pdata[i], "arg");
        cJSON *value = form_unknown(name);
        import_assume(writer.place, parameters->pdata[i], "the argument %s is unknown", name);
        form_push(arguments, g_ptr_array_find(positional, parameters->pdata[i], NULL)
                                 ? value
                                 : form_with(form_named("keyword", name), "value", value));
    }
    return arguments;
}

// Whoever names a method of an abstract class wants it run, and has no subclass to give.
static cJSON *made_concrete(Writer writer, Entry entry, cJSON *class) {
    import_assume(writer.place, entry.function->parent->node,
                  "%s can be made, even if it is abstract", entry.variable->name);
    cJSON *arguments = FORM_LIST(cJSON_Duplicate(class, true), form_string("__abstractmethods__"),
                                 cJSON_CreateArray());
    return form_after(FORM_LIST(form_builtin_call("setattr", arguments)), class);
}

cJSON *entry_step(Writer writer, Entry entry) {
    const Syntax *node = entry.function->node;
    cJSON *callee = translate_variable(writer, entry.variable);
    if (!entry.is_method)
        return with_source(
            writer, node,
            form_new("run", form_apply(callee, unknown_arguments(writer, entry.function))));
    if (g_hash_table_size(writer.place.importer->reach->required_methods) > 0)
        callee = made_concrete(writer, entry, callee);
    // The object is made within the loop, as its constructor may make tasks.
    cJSON *object = form_apply(callee, unknown_arguments(writer, entry.constructor));
    cJSON *call =
        form_method(object, syntax_text(node, "name"), unknown_arguments(writer, entry.function));
    cJSON *main = form_with(form_named("def", "main"), "async", cJSON_CreateTrue());
    form_with(main, "do", FORM_LIST(form_new("return", form_new("await", call))));
    return with_source(writer, node, form_new("run", form_apply(main, NULL)));
}
