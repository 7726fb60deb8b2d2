// Marks each node with the runtimes that can come to it, given the tests and imports before it.
#include "frontend/python/meaning.h"

typedef struct Walk {
    Place place;
    unsigned facts;
} Walk;

static RuntimeSet mark(Walk walk, Syntax *node);

static Walk walk_on(Walk walk, RuntimeSet runtimes) {
    walk.place.live &= runtimes;
    return walk;
}

// These return the runtimes that can go on to the next statement.
static RuntimeSet mark_block(Walk walk, Syntax *node, const char *field) {
    SYNTAX_EACH (statement, node, field)
        walk.place.live = mark(walk, statement);
    return walk.place.live;
}

static bool ends_by_leaving(const Syntax *node, const char *field) {
    const Syntax *first = syntax_first(node, field);
    SyntaxKind last = syntax_kind(first ? first->prev : NULL);
    return last == AST_Return || last == AST_Raise || last == AST_Break || last == AST_Continue;
}

static RuntimeSet mark_if(Walk walk, Syntax *node) {
    Syntax *test = syntax_field(node, "test");
    Truth truth = settle_truth(walk.place, test);
    mark(walk, test);
    if (syntax_kind(node) == AST_IfExp) {
        mark(walk_on(walk, ~truth.fails), syntax_field(node, "body"));
        mark(walk_on(walk, ~truth.holds), syntax_field(node, "orelse"));
        return walk.place.live;
    }
    RuntimeSet after = mark_block(walk_on(walk, ~truth.fails), node, "body") |
                       mark_block(walk_on(walk, ~truth.holds), node, "orelse");
    return after & ~(ends_by_leaving(node, "body") ? truth.holds : 0) &
           ~(ends_by_leaving(node, "orelse") ? truth.fails : 0);
}

static bool is_named(const Syntax *type, const char *const *names) {
    SYNTAX_EACH (item, type, "elts")
        if (is_named(item, names))
            return true;
    return g_strv_contains(names, syntax_last_name(type));
}

static bool catches_failed_import(const Syntax *handler) {
    static const char *const names[] = {"ImportError", "ModuleNotFoundError", "Exception",
                                        "BaseException", NULL};
    const Syntax *type = syntax_field(handler, "type");
    return !type || is_named(type, names);
}

// Imports, and then flags: nothing in it can fail but an import, and nothing is done before that.
static bool only_imports(const Syntax *node) {
    bool imports = false;
    bool assigns = false;
    SYNTAX_EACH (statement, node, "body") {
        SyntaxKind kind = syntax_kind(statement);
        SyntaxKind value = syntax_kind(syntax_field(statement, "value"));
        if ((kind == AST_Import || kind == AST_ImportFrom) && !assigns)
            imports = true;
        else if (kind == AST_Assign && (value == AST_Constant || value == AST_Name))
            assigns = true;
        else
            return false;
    }
    return imports && !syntax_first(node, "finalbody");
}

static bool does_without(const Syntax *node, const Syntax *handler) {
    static const char *const names[] = {"ImportError", "ModuleNotFoundError", NULL};
    SYNTAX_EACH (statement, handler, "body")
        if (syntax_contains(statement, AST_Raise) ||
            strcmp(syntax_last_name(syntax_field(syntax_field(statement, "value"), "func")),
                   "exit") == 0)
            return false;
    return handler && (is_named(syntax_field(handler, "type"), names) || only_imports(node));
}

static void mark_try(Walk walk, Syntax *node) {
    static const char *const missing_names[] = {"AttributeError", "NameError", NULL};
    Walk body = walk;
    Syntax *fallback = NULL;
    SYNTAX_EACH (handler, node, "handlers") {
        if (!fallback && catches_failed_import(handler))
            fallback = handler;
        if (is_named(syntax_field(handler, "type"), missing_names))
            body.facts |= FACT_GUARDS_NAME;
    }
    body.facts |= fallback ? FACT_GUARDS_IMPORT : 0;
    body.facts |= does_without(node, fallback) ? FACT_OPTIONAL : 0;
    RuntimeSet imported = mark_block(body, node, "body");
    bool is_certain = fallback && only_imports(node);
    if (is_certain && !syntax_field(fallback, "name") && !syntax_contains(fallback, AST_Raise))
        syntax_add(node, FACT_SETTLED);
    SYNTAX_EACH (handler, node, "handlers")
        mark(walk_on(walk, !is_certain ? ON_ALL : handler == fallback ? ~imported : 0), handler);
    mark_block(walk_on(walk, imported), node, "orelse");
    mark_block(walk, node, "finalbody");
}

static RuntimeSet mark_import(Walk walk, Syntax *node) {
    SYNTAX_EACH (alias, node, "names") {
        if (walk.facts & FACT_GUARDS_IMPORT)
            walk.place.live &= import_runtimes(walk.place.scope->module, node, alias);
        syntax_set_live(alias, walk.place.live);
    }
    return walk.place.live;
}

// A program may give a runtime what it lacks: `asyncio.sleep_ms = lambda ms: ...`
static void note_patch(Place place, Syntax *statement) {
    Syntax *target = syntax_first(statement, "targets");
    const Syntax *owner = syntax_field(target, "value");
    if (syntax_kind(target) != AST_Attribute || syntax_kind(owner) != AST_Name ||
        !name_is_reserved_module(outside_name_of(place, owner)))
        return;
    Importer *importer = place.importer;
    Meaning meaning = meaning_of(place, target);
    if (meaning.kind != MEANS_OUTSIDE || meaning.outside.runtimes == ON_ALL)
        return;
    Variable *patch = scope_add_variable(importer->main->scope, meaning.name);
    Definition definition = {place.scope, statement, target, NULL, false};
    g_array_append_val(patch->definitions, definition);
    g_hash_table_insert(importer->patches, (char *)meaning.name, patch);
}

static void mark_children(Walk walk, Syntax *node) {
    for (Syntax *child = node->child; child; child = child->next)
        if (child->child && !(syntax_is_function(node) && child == syntax_field(node, "body")))
            mark(walk, child);
}

static RuntimeSet mark(Walk walk, Syntax *node) {
    if (!node)
        return walk.place.live;
    syntax_set_live(node, walk.place.live);
    syntax_add(node, walk.facts);
    switch (syntax_has(node, FACT_SKIPPED) ? AST_Constant : syntax_kind(node)) {
    case AST_Constant:
        break;
    case AST_If:
    case AST_IfExp:
        return mark_if(walk, node);
    case AST_Import:
    case AST_ImportFrom:
        return mark_import(walk, node);
    case AST_Try:
        mark_try(walk, node);
        break;
    case AST_BoolOp: {
        Walk rest = walk;
        SYNTAX_EACH (operand, node, "values") {
            Truth truth = settle_truth(rest.place, operand);
            mark(rest, operand);
            rest = walk_on(rest, syntax_is(node, "op", "Or") ? ~truth.holds : ~truth.fails);
        }
        break;
    }
    default:
        if (syntax_kind(node) == AST_Assign && walk.place.scope->kind == SCOPE_MODULE)
            note_patch(walk.place, node);
        if (syntax_kind(node) == AST_ClassDef || syntax_kind(node) == AST_Lambda ||
            syntax_is_comprehension(node))
            walk.place.scope = scope_opened_by(walk.place.scope, node);
        mark_children(walk, node);
    }
    return walk.place.live;
}

void liveness_analyse(Scope *scope) {
    if (scope->analysed)
        return;
    scope->analysed = true;
    mark_block((Walk){{scope->module->importer, scope, ON_ALL}, 0}, scope->node, "body");
}
