// Which statements bind each name. A scope is looked into only when something asks about it.
#include "frontend/python/importer.h"

Variable *scope_own(const Scope *scope, const char *name) {
    return g_hash_table_lookup(scope->module->importer->variables, &(ScopedName){scope, name});
}

static void give_name(Scope *scope, const char *name, Variable *variable) {
    ScopedName *key = IMPORTER_NEW(scope->module->importer, ScopedName);
    *key = (ScopedName){scope, name};
    g_hash_table_insert(scope->module->importer->variables, key, variable);
}

Variable *scope_add_variable(Scope *scope, const char *name) {
    Variable *variable = scope_own(scope, name);
    if (variable)
        return variable;
    variable = IMPORTER_NEW(scope->module->importer, Variable);
    *variable = (Variable){.scope = scope, .name = name};
    give_name(scope, name, variable);
    list_add(scope->module->importer, &scope->own, variable);
    return variable;
}

void variable_define(Variable *variable, Definition definition) {
    Definition *added = IMPORTER_NEW(variable->scope->module->importer, Definition);
    *added = definition;
    *(variable->definitions ? &variable->last_definition->next : &variable->definitions) = added;
    variable->last_definition = added;
}

static void collect_target(Scope *home, Definition definition, const Syntax *target) {
    if (target->kind == AST_Name) {
        definition.node = definition.node ? definition.node : target;
        variable_define(scope_add_variable(home, target->name), definition);
    } else if (target->kind == AST_Starred) {
        definition.value = NULL;
        collect_target(home, definition, target->value);
    } else if (syntax_is_sequence(target)) {
        definition.is_part = true;
        SYNTAX_EACH (item, target->items)
            collect_target(home, definition, item);
    }
}

static void collect_bindings(Scope *scope, const Syntax *statement, const Syntax *node) {
    SyntaxKind kind = node->kind;
    Definition definition = {.scope = scope, .statement = statement};
    definition.is_part = kind == AST_For || kind == AST_Clause || kind == AST_WithItem;
    if (definition.is_part || kind == AST_Assign || kind == AST_NamedExpr)
        definition.value = node->value;
    else if (kind != AST_AugAssign && kind != AST_Delete)
        definition.node = node;
    Scope *home = scope;
    while (kind == AST_NamedExpr && home->kind == SCOPE_COMPREHENSION)
        home = home->parent;
    SYNTAX_EACH (target, node->target)
        if (kind != AST_Assign || node->value)
            collect_target(home, definition, target);
        else if (scope->kind == SCOPE_FUNCTION && target->kind == AST_Name)
            scope_add_variable(scope, target->name);
    if (kind == AST_Alias && !node->target)
        list_add(scope->module->importer, &scope->module->stars,
                 memcpy(IMPORTER_NEW(scope->module->importer, Definition), &definition,
                        sizeof definition));
}

static void collect_declaration(Scope *scope, const Syntax *statement) {
    SYNTAX_EACH (item, statement->items) {
        Scope *home = statement->kind == AST_Global ? NULL : scope->parent;
        while (home && (home->kind == SCOPE_CLASS || !scope_own(home, item->name)))
            home = home->parent;
        give_name(scope, item->name,
                  scope_add_variable(home ? home : scope->module->scope, item->name));
    }
}

static bool opens_scope(const Syntax *node) {
    return node->kind == AST_FunctionDef || node->kind == AST_ClassDef || node->kind == AST_Lambda;
}

static void collect(Scope *scope, const Syntax *statement, const Syntax *node) {
    statement = syntax_is_statement(node) ? node : statement;
    if (node->kind == AST_Global || node->kind == AST_Nonlocal)
        collect_declaration(scope, node);
    else if (node->target || node->kind == AST_Alias)
        collect_bindings(scope, statement, node);
    // No statement lies in an expression, and so only := binds there.
    bool is_expression = node->kind > AST_Continue && node->kind < AST_MatchValue;
    if (opens_scope(node) || (is_expression && !syntax_has(node, HAS_BINDING)))
        return;
    if (syntax_is_comprehension(node))
        scope_opened_by(scope, node);
    else
        SYNTAX_CHILDREN (child, node)
            collect(scope, statement, child);
}

// A scope that says `global` or `nonlocal` defines another's variables, and so cannot wait.
static void open_declaring_scopes(Scope *scope, const Syntax *node) {
    SYNTAX_CHILDREN (child, node)
        if (syntax_has(child, HAS_DECLARATION) && opens_scope(child))
            scope_opened_by(scope, child);
        else if (syntax_has(child, HAS_DECLARATION))
            open_declaring_scopes(scope, child);
}

static void collect_scope(Scope *scope) {
    const Syntax *node = scope->node;
    SYNTAX_EACH (parameter, scope->kind == SCOPE_FUNCTION ? node->items : NULL)
        variable_define(scope_add_variable(scope, parameter->name),
                        (Definition){.scope = scope, .node = parameter});
    SYNTAX_EACH (clause, scope->kind == SCOPE_COMPREHENSION ? node->items : NULL)
        collect(scope, NULL, clause);
    SYNTAX_EACH (part, node->body ? node->body : node->value)
        collect(scope, NULL, part);
    open_declaring_scopes(scope, node);
}

Scope *scope_opened_by(Scope *outer, const Syntax *node) {
    Importer *importer = outer->module->importer;
    // A file may be imported under two names.
    Scope **found = &outer->module->scopes[node->id % SCOPE_BUCKETS];
    while (*found && (*found)->node != node)
        found = &(*found)->next_in_bucket;
    if (*found)
        return *found;
    Scope *scope = *found = IMPORTER_NEW(importer, Scope);
    *scope = (Scope){.kind = node->kind == AST_ClassDef      ? SCOPE_CLASS
                             : syntax_is_comprehension(node) ? SCOPE_COMPREHENSION
                                                             : SCOPE_FUNCTION,
                     .module = outer->module,
                     .parent = outer,
                     .node = node};
    collect_scope(scope);
    return scope;
}

// `module.name = stub` makes that name a variable, whatever the module itself binds it to.
static void note_stored_attribute(const Module *module, const Syntax *target) {
    const Syntax *root = target;
    while (root->kind == AST_Attribute)
        root = root->value;
    const Variable *variable = root->kind == AST_Name ? scope_own(module->scope, root->name) : NULL;
    if (variable && variable->definitions && variable->definitions->node->kind == AST_Alias)
        g_hash_table_add(module->importer->patched, (char *)target->name);
    if (!module->importer->open)
        g_hash_table_add(module->importer->stored, (char *)target->name);
}

void scope_collect_module(Module *module) {
    module->scope = IMPORTER_NEW(module->importer, Scope);
    *module->scope = (Scope){.kind = SCOPE_MODULE, .module = module, .node = module->file->tree};
    collect_scope(module->scope);
    for (uint32_t i = 0; i < module->file->stored_attribute_count; i++)
        note_stored_attribute(module, module->file->stored_attributes[i]);
}

// A class body reads the outer name until it has bound its own.
static bool is_bound_before(const Variable *member, const Syntax *name) {
    const Definition *first = member->definitions;
    if (!first || name->is_stored || first->is_part || member->scope->kind != SCOPE_CLASS)
        return true;
    // The head of a compound statement binds for its body: `if (size := 3) > 2:`
    SyntaxKind kind = first->statement->kind;
    bool is_compound = kind == AST_If || kind == AST_While || kind == AST_Match || kind == AST_Try;
    return (is_compound ? first->node : first->statement + first->statement->size) <= name;
}

Variable *scope_find(const Scope *scope, const Syntax *name) {
    for (const Scope *outer = scope; outer; outer = outer->parent) {
        Variable *variable =
            outer->kind != SCOPE_CLASS || outer == scope ? scope_own(outer, name->name) : NULL;
        if (variable && (outer->kind != SCOPE_CLASS || is_bound_before(variable, name)))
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

const char *scope_qualified_name(const Scope *scope) {
    const Scope *outer = scope->parent;
    if (!outer || !outer->parent)
        return scope->node->name;
    return joined(scope->module->importer, scope_qualified_name(outer),
                  outer->kind == SCOPE_CLASS ? "." : ".<locals>.", scope->node->name, NULL);
}

const char *scope_mangled(const Scope *scope, const char *name) {
    if (!is_private_name(name) || scope->module->file->is_model)
        return name;
    const Scope *owner = scope->kind == SCOPE_CLASS ? scope : scope_class(scope);
    const char *prefix = owner ? owner->node->name + strspn(owner->node->name, "_") : "";
    return *prefix ? joined(scope->module->importer, "_", prefix, name, NULL) : name;
}

const Definition *variable_definition(const Variable *variable) {
    return variable && variable->definitions == variable->last_definition ? variable->definitions
                                                                          : NULL;
}

// Modules share the program's globals, and a class's members are variables of the scope around it.
static const char *spelling_in(const Scope *scope, const char *name) {
    Importer *importer = scope->module->importer;
    if (scope->kind == SCOPE_CLASS)
        return spelling_in(scope->parent, joined(importer, scope->node->name, ".", name, NULL));
    if (scope->kind == SCOPE_MODULE && scope->module != importer->main)
        return joined(importer, scope->module->name, ".", name, NULL);
    return name;
}

const char *variable_spelling(const Variable *variable) {
    const Syntax *first = variable->definitions ? variable->definitions->node : NULL;
    // No keyword can name a parameter that is spelled so.
    if (syntax_is(first, AST_Parameter) && first->number == PARAMETER_POSITIONAL_ONLY)
        return joined(variable->scope->module->importer, variable->name, "/", NULL);
    return spelling_in(variable->scope, variable->name);
}
