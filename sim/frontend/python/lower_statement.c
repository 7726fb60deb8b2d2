// Blocks, and the statements that hold no block.
#include "frontend/python/lower.h"

// A module of tests, or one of their helpers, such as tests/utils.py.
static bool asserts_for_tests(const Module *module) {
    return module->has_tests ||
           (module->importer->subject->has_tests &&
            (g_str_has_prefix(module->name, "test") || strstr(module->name, ".test")));
}

static bool is_test_code(Env env, const Syntax *node) {
    const Module *module = env.scope->module;
    for (const Scope *scope = env.scope; scope; scope = scope->parent)
        if (scope->is_test_code)
            return true;
    return in_model(env)
               ? strstr(module->name, "test") != NULL
               : asserts_for_tests(module) &&
                     (node->kind == AST_Assert || (node->kind == AST_FunctionDef &&
                                                   scope_opened_by(env.scope, node)->is_test_code));
}

// A statement's own lines end before the first statement inside it.
HazardSet allowed_at(Env env, const Syntax *node) {
    const Syntax *inner = node->kind == AST_Match ? node->items : node->body;
    bool is_compound = inner || node->kind == AST_Finally || node->kind == AST_Handler;
    return (is_test_code(env, node) ? HAZARDS_OF_TESTS : 0) |
           directives_allow(env, node->line,
                            inner         ? MAX(node->line, inner->line - 1)
                            : is_compound ? node->line
                                          : node->end_line);
}

BuildContext enter_statement(Env env, const Syntax *node) {
    HazardSet inherited = syntax_is_statement(node) ? 0 : builder_of(env)->context.origin.allowed;
    HazardSet of_finally = syntax_is(node->second, AST_Finally) ? allowed_at(env, node->second) : 0;
    return enter_site_of(env, node, inherited | of_finally | allowed_at(env, node), false);
}

const Node *assignment(Env env, const Node *target, const Node *value) {
    return node_with(builder_of(env), NODE_ASSIGN, target, value);
}

static void lower_assignment(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    const Syntax *target = node->target;
    if (!node->value || syntax_is_named(target, AST_Attribute, "__doc__"))
        return;
    // Another name for a module is followed wherever it is used.
    if (target->kind == AST_Name && meaning_of(env, node->value).module &&
        !meaning_of(env, target).variable)
        return;
    const Node *value = lower_expression(env, node->value);
    if (!target->next) {
        nodes_push(builder, block, assignment(env, lower_store(env, target), value));
        return;
    }
    const Node *kept = node_variable(builder, temporary_new(env), ACCESS_WRITE);
    nodes_push(builder, block, assignment(env, kept, value));
    SYNTAX_EACH (each, target)
        nodes_push(builder, block, assignment(env, lower_store(env, each), kept));
    nodes_push(builder, block, node_with(builder, NODE_DELETE, kept, NULL));
}

// A name that is only followed before the run has nothing to delete.
static void lower_deletion(Env env, const Syntax *targets, Nodes *block) {
    SYNTAX_EACH (target, targets) {
        const Variable *variable = target->kind == AST_Name ? scope_find(env.scope, target) : NULL;
        if (syntax_is_sequence(target))
            lower_deletion(env, target->items, block);
        else if (!variable || variable->scope->parent || env.scope->module->is_whole)
            nodes_push(builder_of(env), block,
                       node_with(builder_of(env), NODE_DELETE, lower_store(env, target), NULL));
    }
}

static void lower_delete_statement(Env env, const Syntax *node, Nodes *block) {
    lower_deletion(env, node->target, block);
}

static const Node *lower_jump(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    bool returns = node->kind == AST_Return;
    if (builder->context.in_star_clause && (returns || !builder->context.in_loop))
        return lower_invalid(env, node,
                             "'break', 'continue' and 'return' cannot appear in an except* block");
    if (returns ? env.scope->kind != SCOPE_FUNCTION : !builder->context.in_loop)
        return lower_invalid(env, node,
                             returns ? "'return' outside function"
                                     : "'break' or 'continue' outside loop");
    if (node->value && node->value->kind != AST_NoneValue)
        builder->context.draft->valued_return = builder->context.origin;
    return node_with(builder,
                     returns                   ? NODE_RETURN
                     : node->kind == AST_Break ? NODE_BREAK
                                               : NODE_CONTINUE,
                     lower_expression(env, node->value), NULL);
}

// Keeps the value, and gives a test of whether it is unknown.
static const Node *keep_and_doubt(Env env, const Syntax *node, const Node **kept) {
    Builder *builder = builder_of(env);
    *kept = node_variable(builder, temporary_new(env), ACCESS_WRITE);
    return call_builtin(
        env, BUILTIN_IS_UNKNOWN,
        NODES(builder, node_with(builder, NODE_BIND, *kept, lower_expression(env, node))));
}

// A test is taken to be right in what it asserts of an unknown value.
static const Node *lower_trusted_test(Env env, const Syntax *test) {
    Builder *builder = builder_of(env);
    const Node *left = NULL;
    const Node *right = NULL;
    Nodes parts = NO_NODES;
    SYNTAX_EACH (part, test->kind == AST_And ? test->items : NULL)
        nodes_push(builder, &parts, lower_trusted_test(env, part));
    if (parts.count)
        return node_chain(builder, NODE_AND, parts);
    if (test->kind == AST_Compare && !test->items->next) {
        const Node *doubt = keep_and_doubt(env, test->value, &left);
        doubt = node_binary(builder, doubt, OPERATOR_BIT_OR,
                            keep_and_doubt(env, test->items->value, &right));
        return node_with(builder, NODE_OR, doubt,
                         node_binary(builder, left, test->items->op, right));
    }
    bool is_negated = test->kind == AST_UnaryOp && test->op == OPERATOR_NOT;
    const Node *doubt = keep_and_doubt(env, is_negated ? test->value : test, &left);
    return node_with(builder, NODE_OR, doubt,
                     node_conditional(builder, left, node_boolean(builder, !is_negated),
                                      node_boolean(builder, is_negated)));
}

// A test's assertion only raises. That fails its plain run, but not one that a search has
// cancelled.
static const Node *lower_assertion(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    const Node *test =
        (asserts_for_tests(env.scope->module) ? lower_trusted_test : lower_test)(env, node->test);
    if (!asserts_for_tests(env.scope->module))
        return node_with(builder, NODE_ASSERT, test, lower_expression(env, node->second));
    Chars line = lines_at(&env.scope->module->file->lines, node->line);
    const Node *message =
        node->second
            ? lower_expression(env, node->second)
            : node_string(builder, g_strstrip(scratch_text(builder, line.bytes, line.length)));
    const Node *error =
        node_apply(builder, node_indexed(builder, NODE_EXCEPTION, CLASS_ASSERTION_ERROR),
                   NODES(builder, message));
    return node_if(builder, test, NO_NODES,
                   NODES(builder, node_with(builder, NODE_RAISE, error, NULL)));
}

// NULL for one that does nothing.
static const Node *lower_simple(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    switch (node->kind) {
    case AST_Expr:
        return lower_expression(env, node->value);
    case AST_AugAssign: {
        Node *update = node_with(builder, NODE_UPDATE, lower_store(env, node->target),
                                 lower_expression(env, node->value));
        update->index = node->op;
        return update;
    }
    case AST_Raise:
        return node_with(builder, NODE_RAISE, lower_expression(env, node->value),
                         lower_expression(env, node->second));
    case AST_Assert:
        return lower_assertion(env, node);
    case AST_Return:
    case AST_Break:
    case AST_Continue:
        return lower_jump(env, node);
    default:
        return NULL;
    }
}

static StatementLowering *const lowerings[SYNTAX_KIND_COUNT] = {
    [AST_FunctionDef] = lower_function_statement,
    [AST_ClassDef] = lower_class_statement,
    [AST_Delete] = lower_delete_statement,
    [AST_Assign] = lower_assignment,
    [AST_For] = lower_loop_statement,
    [AST_While] = lower_loop_statement,
    [AST_If] = lower_if_statement,
    [AST_With] = lower_with_statement,
    [AST_Match] = lower_match_statement,
    [AST_Try] = lower_try_statement,
    [AST_TryStar] = lower_try_statement,
    [AST_Import] = lower_import_statement,
    [AST_ImportFrom] = lower_import_statement,
};

bool is_forgiving(Env env) {
    for (const Scope *scope = env.scope; scope; scope = scope->parent)
        if (scope->kind > SCOPE_CLASS)
            return false;
    return env.scope->module->is_forgiven && !env.is_in_try;
}

const Node *attempt(Env env, Nodes body, Nodes instead) {
    Builder *builder = builder_of(env);
    Node *handler = node_with(builder, NODE_HANDLER,
                              node_indexed(builder, NODE_EXCEPTION, CLASS_BASE_EXCEPTION), NULL);
    Node *node = node_listing(builder, NODE_TRY, NODES(builder, handler));
    handler->site = add_site(builder, (Site){0}); // it is no clause of the user's
    handler->body = instead;
    node->body = body;
    return node;
}

bool may_fail(const Syntax *statement) {
    SYNTAX_EACH (parameter, statement->kind == AST_FunctionDef ? statement->items : NULL)
        if (parameter->value && !syntax_is_constant(parameter->value))
            return true;
    return statement->kind == AST_Assign
               ? statement->target->kind != AST_Name ||
                     (statement->value && !syntax_is_constant(statement->value))
               : statement->kind != AST_FunctionDef && statement->kind != AST_Pass;
}

// Whatever a statement that has failed was to bind is unknown.
static void bind_unknowns(Env env, const Syntax *targets, Nodes *block) {
    SYNTAX_EACH (target, targets)
        if (target->kind == AST_Name)
            nodes_push(builder_of(env), block,
                       assignment(env, lower_store(env, target), unknown_value(env, target->name)));
        else if (syntax_is_sequence(target) || target->kind == AST_Alias)
            bind_unknowns(env, target->kind == AST_Alias ? target->target : target->items, block);
}

bool is_skipped(Env env, const Syntax *statement) {
    const GArray *all = env.importer->open ? env.importer->open->skipped : NULL;
    for (guint i = 0; all && statement->kind != AST_ClassDef && i < all->len; i++) {
        const SkippedStatement *skipped = &g_array_index(all, SkippedStatement, i);
        if (skipped->line >= statement->line && skipped->line <= statement->end_line &&
            same_text(skipped->path, env.scope->module->file->path))
            return true;
    }
    return false;
}

static Nodes forgiven(Env env, const Syntax *statement, Nodes own) {
    bool is_import = statement->kind == AST_Import || statement->kind == AST_ImportFrom;
    Nodes instead = NO_NODES;
    if (!own.count || !may_fail(statement) ||
        (is_import && own.at[own.count - 1]->kind == NODE_CALL))
        return own;
    bind_unknowns(env, is_import ? statement->items : statement->target, &instead);
    return is_skipped(env, statement) ? instead
                                      : NODES(builder_of(env), attempt(env, own, instead));
}

static void lower_statement(Env env, const Syntax *statement, RuntimeSet on, Nodes *block) {
    Builder *builder = builder_of(env);
    Env here = env_on(env, facts_of(env.scope, statement)->needed & on);
    if (!here.live)
        return;
    BuildContext outer = enter_statement(here, statement);
    const Node *simple = lower_simple(here, statement);
    Nodes own = simple ? NODES(builder, simple) : NO_NODES;
    if (lowerings[statement->kind])
        lowerings[statement->kind](here, statement, &own);
    if (is_forgiving(env))
        own = forgiven(here, statement, own);
    if (here.live == env.live)
        nodes_extend(builder, block, own);
    else if (own.count)
        nodes_push(builder, block, node_if(builder, runs_on(env, here.live), own, NO_NODES));
    builder->context = outer;
}

void lower_statements(Env env, const Syntax *list, Nodes *block) {
    SYNTAX_EACH (statement, list) {
        // CPython mangles a class's private names, and MicroPython does not.
        bool is_split = statement->kind == AST_ClassDef && syntax_has(statement, HAS_PRIVATE_NAME);
        lower_statement(env, statement, is_split ? ON_CPYTHON : ON_ALL, block);
        if (is_split)
            lower_statement(env, statement, ON_MICROPYTHON, block);
    }
}

Nodes lower_block(Env env, const Syntax *list) {
    Nodes block = NO_NODES;
    lower_statements(env, list, &block);
    return block;
}
