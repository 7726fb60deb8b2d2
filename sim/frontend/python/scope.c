// Which names each scope binds, and where: Python's symbol table.
#include "frontend/python/importer.h"

static Scope *scope_new(Module *module, ScopeKind kind, Scope *parent, Syntax *node) {
    Importer *importer = module->importer;
    Scope *scope = importer_allocate(importer, sizeof *scope);
    *scope = (Scope){.kind = kind,
                     .module = module,
                     .parent = parent,
                     .node = node,
                     .variables = importer_table(importer),
                     .own = importer_list(importer)};
    return scope;
}

// Modules share the scenario's globals, and a class's members are variables of the scope around it.
static const char *spelling_in(const Scope *scope, const char *name) {
    Importer *importer = scope->module->importer;
    if (scope->kind == SCOPE_CLASS)
        return spelling_in(scope->parent, importer_text(importer, "%s.%s",
                                                        syntax_text(scope->node, "name"), name));
    if (scope->kind == SCOPE_MODULE && scope->module != importer->main)
        return importer_text(importer, "%s.%s", scope->module->name, name);
    return name;
}

Variable *scope_add_variable(Scope *scope, const char *name) {
    Variable *variable = g_hash_table_lookup(scope->variables, name);
    if (variable)
        return variable;
    Importer *importer = scope->module->importer;
    variable = importer_allocate(importer, sizeof *variable);
    *variable = (Variable){.scope = scope,
                           .name = name,
                           .spelling = spelling_in(scope, name),
                           .definitions = importer_array(importer, sizeof(Definition))};
    g_hash_table_insert(scope->variables, (char *)name, variable);
    g_ptr_array_add(scope->own, variable);
    return variable;
}

static void define(Scope *home, const char *name, Definition definition) {
    if (*name)
        g_array_append_val(scope_add_variable(home, name)->definitions, definition);
}

// `module.name = stub` makes that name a variable, whatever the module itself binds it to.
static void note_stored_attribute(Scope *scope, const Syntax *target) {
    Importer *importer = scope->module->importer;
    const Syntax *root = target;
    while (syntax_kind(root) == AST_Attribute)
        root = syntax_field(root, "value");
    const Variable *variable = syntax_kind(root) == AST_Name ? scope_find(scope, root) : NULL;
    char *name = (char *)syntax_text(target, "attr");
    g_hash_table_add(importer->stored, name);
    if (variable && variable->definitions->len &&
        syntax_kind(definition_at(variable, 0)->node) == AST_alias)
        g_hash_table_add(importer->patched, name);
}

static void collect_target(Definition definition, Syntax *target) {
    SyntaxKind kind = syntax_kind(target);
    definition.node = target;
    if (kind == AST_Name) {
        define(definition.scope, syntax_text(target, "id"), definition);
    } else if (kind == AST_Starred) {
        definition.value = NULL;
        collect_target(definition, syntax_field(target, "value"));
    } else if (kind == AST_Tuple || kind == AST_List) {
        definition.is_part = true;
        SYNTAX_EACH (item, target, "elts")
            collect_target(definition, item);
    }
}

static void collect_import(Scope *scope, Syntax *statement) {
    SYNTAX_EACH (alias, statement, "names") {
        const char *name = syntax_text(alias, syntax_field(alias, "asname") ? "asname" : "name");
        Definition definition = {scope, statement, alias, NULL, false};
        if (strcmp(name, "*") == 0)
            g_array_append_val(scope->module->stars, definition);
        else
            define(scope,
                   importer_text(scope->module->importer, "%.*s", (int)strcspn(name, "."), name),
                   definition);
    }
}

static void collect_declaration(Scope *scope, const Syntax *statement) {
    SYNTAX_EACH (item, statement, "names") {
        const char *name = cJSON_IsString(item) ? item->valuestring : "?";
        Scope *home = syntax_kind(statement) == AST_Global ? NULL : scope->parent;
        while (home && (home->kind == SCOPE_CLASS || !g_hash_table_contains(home->variables, name)))
            home = home->parent;
        Variable *variable = scope_add_variable(home ? home : scope->module->scope, name);
        g_hash_table_insert(scope->variables, (char *)name, variable);
    }
}

// The field that holds what a node assigns to, and the field whose value it gets.
static const struct {
    SyntaxKind kind;
    bool is_part;
    const char *target;
    const char *value;
} binders[] = {
    {AST_Assign, false, "targets", "value"},
    {AST_AnnAssign, false, "target", "value"},
    {AST_AugAssign, false, "target", ""},
    {AST_Delete, false, "targets", ""},
    {AST_For, true, "target", "iter"},
    {AST_AsyncFor, true, "target", "iter"},
    {AST_comprehension, true, "target", "iter"},
    {AST_withitem, true, "optional_vars", "context_expr"},
};

static void collect_bindings(Scope *scope, Syntax *statement, Syntax *node) {
    SyntaxKind kind = syntax_kind(node);
    for (size_t i = 0; i < G_N_ELEMENTS(binders); i++) {
        if (binders[i].kind != kind)
            continue;
        Syntax *target = syntax_field(node, binders[i].target);
        Definition definition = {scope, statement, NULL, syntax_field(node, binders[i].value),
                                 binders[i].is_part};
        if (kind == AST_AnnAssign && !definition.value) {
            if (scope->kind == SCOPE_FUNCTION && syntax_kind(target) == AST_Name)
                scope_add_variable(scope, syntax_text(target, "id"));
            return;
        }
        if (!cJSON_IsArray(target))
            collect_target(definition, target);
        SYNTAX_EACH (item, node, binders[i].target)
            collect_target(definition, item);
    }
    Definition named = {scope, statement, node, NULL, false};
    if (kind == AST_NamedExpr) {
        Scope *home = scope;
        while (home->kind == SCOPE_COMPREHENSION)
            home = home->parent;
        named.value = syntax_field(node, "value");
        define(home, syntax_text(syntax_field(node, "target"), "id"), named);
    } else if (kind == AST_MatchMapping) {
        define(scope, syntax_text(node, "rest"), named);
    } else if (kind == AST_ExceptHandler || kind == AST_MatchAs || kind == AST_MatchStar ||
               kind == AST_ClassDef || syntax_is_function(node)) {
        define(scope, syntax_text(node, "name"), named);
    } else if (kind == AST_Attribute && syntax_is(node, "ctx", "Store")) {
        note_stored_attribute(scope, node);
    }
}

static void collect(Scope *scope, Syntax *statement, Syntax *node) {
    SyntaxKind kind = syntax_kind(node);
    if (!node || syntax_has(node, FACT_SKIPPED))
        return;
    if (kind >= AST_FunctionDef && kind <= AST_Continue)
        statement = node;
    if (kind == AST_Import || kind == AST_ImportFrom)
        collect_import(scope, node);
    else if (kind == AST_Global || kind == AST_Nonlocal)
        collect_declaration(scope, node);
    else
        collect_bindings(scope, statement, node);
    // What has a scope of its own waits until this one is complete, for `nonlocal` to see it.
    if (syntax_is_comprehension(node))
        scope_opened_by(scope, node);
    else if (!syntax_is_function(node) && kind != AST_ClassDef && kind != AST_Lambda)
        for (Syntax *child = node->child; child; child = child->next)
            if (child->child)
                collect(scope, statement, child);
}

static void open_inner_scopes(Scope *scope, Syntax *node) {
    if (syntax_has(node, FACT_SKIPPED))
        return;
    if (syntax_is_function(node) || syntax_kind(node) == AST_ClassDef)
        scope_opened_by(scope, node);
    else
        for (Syntax *child = node ? node->child : NULL; child; child = child->next)
            open_inner_scopes(scope, child);
}

static void collect_body(Scope *scope) {
    collect(scope, NULL, syntax_field(scope->node, "body"));
    open_inner_scopes(scope, syntax_field(scope->node, "body"));
}

static void collect_parameters(Scope *scope, Syntax *node) {
    if (syntax_kind(node) == AST_arg)
        define(scope, syntax_text(node, "arg"), (Definition){.scope = scope, .node = node});
    else if (node && syntax_kind(node) == AST_OTHER)
        for (Syntax *child = node->child; child; child = child->next)
            collect_parameters(scope, child);
}

// No keyword can name a parameter that is spelled so.
static void hide_positional_only(Scope *scope) {
    SYNTAX_EACH (parameter, syntax_field(scope->node, "args"), "posonlyargs") {
        Variable *variable = scope_own(scope, syntax_text(parameter, "arg"));
        if (variable)
            variable->spelling = importer_text(scope->module->importer, "%s/", variable->name);
    }
}

const char *scope_parameter_spelling(const Scope *function, const Syntax *parameter) {
    const Variable *variable = scope_own(function, syntax_text(parameter, "arg"));
    return variable ? variable->spelling : "";
}

Scope *scope_opened_by(Scope *outer, Syntax *node) {
    Importer *importer = outer->module->importer;
    Scope *scope = g_hash_table_lookup(importer->scopes, node);
    if (scope)
        return scope;
    ScopeKind kind = syntax_kind(node) == AST_ClassDef ? SCOPE_CLASS
                     : syntax_is_comprehension(node)   ? SCOPE_COMPREHENSION
                                                       : SCOPE_FUNCTION;
    scope = scope_new(outer->module, kind, outer, node);
    g_hash_table_insert(importer->scopes, node, scope);
    if (outer->kind == SCOPE_CLASS && outer->module == importer->main)
        importer_file_under(importer, importer->methods, syntax_text(node, "name"), scope);
    if (kind == SCOPE_COMPREHENSION) {
        for (Syntax *child = node->child; child; child = child->next)
            collect(scope, NULL, child);
    } else {
        collect_parameters(scope, syntax_field(node, "args"));
        hide_positional_only(scope);
        collect_body(scope);
    }
    return scope;
}

void scope_collect_module(Module *module) {
    module->scope = scope_new(module, SCOPE_MODULE, NULL, syntax_field(module->dump, "tree"));
    collect_body(module->scope);
}

Variable *scope_own(const Scope *scope, const char *name) {
    return g_hash_table_lookup(scope->variables, name);
}

// A class body reads the outer name until it has bound its own.
static bool is_bound_before(const Variable *member, const Syntax *name) {
    if (!member->definitions->len || !syntax_is(name, "ctx", "Load"))
        return true;
    const Definition *first = definition_at(member, 0);
    return first->is_part || syntax_end_line(first->statement) < syntax_line(name);
}

Variable *scope_find(const Scope *scope, const Syntax *name) {
    for (const Scope *outer = scope; outer; outer = outer->parent) {
        Variable *variable = scope_own(outer, syntax_text(name, "id"));
        if (variable &&
            (outer->kind != SCOPE_CLASS || (outer == scope && is_bound_before(variable, name))))
            return variable;
    }
    return NULL;
}

Scope *scope_class(const Scope *scope) {
    Scope *outer = scope->parent;
    while (outer && outer->kind != SCOPE_CLASS)
        outer = outer->parent;
    return outer;
}

const Definition *variable_definition(const Variable *variable) {
    return variable && variable->definitions->len == 1 ? definition_at(variable, 0) : NULL;
}
