// Marks each node with the runtimes that can come to it, given the tests and imports before it.
#include "frontend/python/meaning.h"

typedef struct Marking {
    Env env;
    unsigned facts;
} Marking;

static RuntimeSet mark(Marking marking, const Syntax *node);

static Marking marking_on(Marking marking, RuntimeSet runtimes) {
    marking.env.live &= runtimes;
    return marking;
}

// These return the runtimes that can go on to the next statement.
static RuntimeSet mark_block(Marking marking, const Syntax *block) {
    SYNTAX_EACH (statement, block)
        marking.env.live = mark(marking, statement);
    return marking.env.live;
}

static bool ends_by_leaving(const Syntax *block) {
    const Syntax *last = syntax_last(block);
    return last && (last->kind == AST_Return || last->kind == AST_Raise ||
                    last->kind == AST_Break || last->kind == AST_Continue);
}

// Names are followed better if they have one meaning, so an `if` that only sets a module up takes
// the platform for Linux.
static bool only_sets_up(const Scope *scope, const Syntax *node) {
    bool sets_up = !scope->module->is_whole;
    if (scope->kind > SCOPE_CLASS)
        return false;
    SYNTAX_WITHIN (inner, node) {
        if (inner->is_async || inner->kind == AST_Await)
            return false;
        sets_up |= inner->kind == AST_Import || inner->kind == AST_ImportFrom;
    }
    return sets_up;
}

static Marking marking_with(Marking marking, SyntaxFact fact, bool holds) {
    marking.facts |= holds ? fact : 0;
    return marking;
}

static RuntimeSet mark_if(Marking marking, const Syntax *node) {
    Env env = marking.env;
    Truth on_linux = settle_truth_on_linux(env, node->test);
    mark(marking_with(marking, FACT_ON_LINUX,
                      (on_linux.holds | on_linux.fails) && only_sets_up(env.scope, node)),
         node->test);
    Truth truth = settle_truth(env, node->test);
    Marking then = marking_with(marking, FACT_OFF_LINUX, on_linux.fails == env.live);
    Marking otherwise = marking_with(marking, FACT_OFF_LINUX, on_linux.holds == env.live);
    bool is_value = node->kind == AST_IfExp;
    RuntimeSet after =
        mark_block(marking_on(then, ~truth.fails), is_value ? node->value : node->body) |
        mark_block(marking_on(otherwise, ~truth.holds), is_value ? node->second : node->orelse);
    return after & ~(ends_by_leaving(node->body) ? truth.holds : 0) &
           ~(ends_by_leaving(node->orelse) ? truth.fails : 0);
}

static bool is_named(const Syntax *type, const char *const *names) {
    SYNTAX_EACH (item, syntax_is(type, AST_Tuple) ? type->items : NULL)
        if (is_named(item, names))
            return true;
    return g_strv_contains(names, syntax_last_name(type));
}

static bool catches_failed_import(const Syntax *handler) {
    static const char *const names[] = {"ImportError", "ModuleNotFoundError", "Exception",
                                        "BaseException", NULL};
    return !handler->value || is_named(handler->value, names);
}

// Imports, and then flags: nothing in it can fail but an import, and nothing is done before that.
static bool only_imports(const Syntax *node) {
    const Syntax *statement = node->body;
    while (syntax_is(statement, AST_Import) || syntax_is(statement, AST_ImportFrom))
        statement = statement->next;
    bool imports = statement != node->body;
    while (syntax_is(statement, AST_Assign) &&
           (syntax_is_constant(statement->value) || syntax_is(statement->value, AST_Name)))
        statement = statement->next;
    return imports && !statement && !node->second;
}

static bool does_without(const Syntax *node, const Syntax *handler) {
    static const char *const names[] = {"ImportError", "ModuleNotFoundError", NULL};
    if (!handler || syntax_has(handler, HAS_RAISE))
        return false;
    SYNTAX_EACH (statement, handler->body)
        if (same_text(syntax_last_name(syntax_callee(statement->value)), "exit"))
            return false;
    return is_named(handler->value, names) || only_imports(node);
}

static bool imports_optional_module(const Scope *scope, const Syntax *node) {
    SYNTAX_EACH (statement, node->body)
        SYNTAX_EACH (alias, statement->kind == AST_Assign ? NULL : statement->items)
            if (live_at(scope, alias) && import_is_optional(scope, statement, alias))
                return true;
    return false;
}

static void mark_try(Marking marking, const Syntax *node) {
    static const char *const missing_names[] = {"AttributeError", "NameError", NULL};
    Marking body = marking;
    const Syntax *fallback = NULL;
    SYNTAX_EACH (handler, node->items) {
        if (!fallback && catches_failed_import(handler))
            fallback = handler;
        if (is_named(handler->value, missing_names))
            body.facts |= FACT_GUARDS_NAME;
    }
    body.facts |= fallback ? FACT_GUARDS_IMPORT : 0;
    body.facts |= does_without(node, fallback) ? FACT_OPTIONAL : 0;
    if (fallback &&
        (syntax_find(fallback->body, AST_Import) || syntax_find(fallback->body, AST_ImportFrom)))
        body.facts |= FACT_REPLACEABLE;
    RuntimeSet imported = mark_block(body, node->body);
    bool is_certain =
        fallback && only_imports(node) && !imports_optional_module(marking.env.scope, node);
    if (is_certain && !fallback->target && !syntax_has(fallback, HAS_RAISE))
        add_facts(marking.env.scope, node, FACT_SETTLED);
    SYNTAX_EACH (handler, node->items)
        mark(marking_on(marking, !is_certain           ? ON_ALL
                                 : handler == fallback ? ~imported
                                                       : 0),
             handler);
    mark_block(marking_on(marking, imported), node->orelse);
    mark_block(marking, node->second);
}

static void set_live(Env env, const Syntax *node) {
    facts_of(env.scope, node)->dead = (uint8_t)(ON_ALL & ~env.live);
}

static RuntimeSet mark_import(Marking marking, const Syntax *node) {
    SYNTAX_EACH (alias, node->items) {
        if (marking.facts & FACT_GUARDS_IMPORT)
            marking.env.live &= import_runtimes(marking.env.scope->module, node, alias);
        set_live(marking.env, alias);
    }
    return marking.env.live;
}

static void mark_chain(Marking marking, const Syntax *node) {
    SYNTAX_EACH (operand, node->items) {
        Truth truth = settle_truth(marking.env, operand);
        mark(marking, operand);
        marking = marking_on(marking, node->kind == AST_Or ? ~truth.holds : ~truth.fails);
    }
}

// A program may give a runtime what it lacks: `asyncio.sleep_ms = lambda ms: ...`
static void note_patch(Env env, const Syntax *statement) {
    const Syntax *target = statement->target;
    if (target->kind != AST_Attribute || target->value->kind != AST_Name ||
        !name_is_reserved_module(outside_name_of(env, target->value)))
        return;
    Meaning meaning = meaning_of(env, target);
    if (meaning.kind != MEANS_OUTSIDE || meaning.outside.runtimes == ON_ALL)
        return;
    Variable *patch = scope_add_variable(env.importer->main->scope, meaning.name);
    variable_define(patch,
                    (Definition){.scope = env.scope, .statement = statement, .node = target});
    g_hash_table_insert(env.importer->patches, (char *)meaning.name, patch);
}

// The body of a function or a class waits until it is reached.
static void mark_children(Marking marking, const Syntax *node) {
    bool is_definition = node->kind == AST_FunctionDef || node->kind == AST_ClassDef;
    if (node->kind == AST_Lambda || syntax_is_comprehension(node))
        marking.env.scope = scope_opened_by(marking.env.scope, node);
    SYNTAX_CHILDREN (child, node) {
        if (is_definition && child == node->body)
            break;
        mark(marking, child);
    }
}

static RuntimeSet mark(Marking marking, const Syntax *node) {
    set_live(marking.env, node);
    add_facts(marking.env.scope, node, marking.facts);
    if (node->kind == AST_If || node->kind == AST_IfExp)
        return mark_if(marking, node);
    if (node->kind == AST_Import || node->kind == AST_ImportFrom)
        return mark_import(marking, node);
    if (node->kind == AST_Assign && marking.env.scope->kind == SCOPE_MODULE)
        note_patch(marking.env, node);
    if (node->kind == AST_Try)
        mark_try(marking, node);
    else if (node->kind == AST_And || node->kind == AST_Or)
        mark_chain(marking, node);
    else
        mark_children(marking, node);
    return marking.env.live;
}

void liveness_analyse(Scope *scope) {
    if (scope->is_analysed)
        return;
    scope->is_analysed = true;
    mark_block((Marking){env_of(scope), 0}, scope->node->body);
}
