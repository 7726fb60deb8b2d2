// if, loops, try and with.
#include "frontend/python/lower.h"

enum {
    // A longer chain of branches is laid flat, since JSON may be nested only so deeply.
    MAX_NESTED_BRANCHES = 24
};

void chain_branches(Env env, List branches, Nodes otherwise, Nodes *block) {
    Builder *builder = builder_of(env);
    const Node *goes_on = branches.count > MAX_NESTED_BRANCHES
                              ? node_variable(builder, temporary_new(env), ACCESS_WRITE)
                              : NULL;
    for (uint32_t first = 0; first < branches.count; first += MAX_NESTED_BRANCHES) {
        uint32_t end = MIN(first + MAX_NESTED_BRANCHES, branches.count);
        Nodes rest = end == branches.count
                         ? otherwise
                         : NODES(builder, assignment(env, goes_on, node_boolean(builder, true)));
        for (uint32_t i = end; i-- > first;) {
            ((Node *)branches.at[i])->otherwise = rest;
            rest = NODES(builder, branches.at[i]);
        }
        if (goes_on)
            rest =
                NODES(builder, assignment(env, goes_on, node_boolean(builder, false)), rest.at[0]);
        nodes_extend(builder, block,
                     first ? NODES(builder, node_if(builder, goes_on, rest, NO_NODES)) : rest);
    }
}

void lower_if_statement(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    List branches = {0};
    bool is_idle = true;
    const Syntax *rest = node;
    for (; rest == node ||
           (syntax_is(rest, AST_If) && !rest->next && facts_of(env.scope, rest)->needed & env.live);
         rest = rest->orelse) {
        Truth truth = settle_truth(env, rest->test);
        if (truth.holds == env.live || truth.fails == env.live) {
            if (truth.holds == env.live || !rest->orelse) {
                rest = truth.holds ? rest->body : NULL;
                break;
            }
            continue;
        }
        BuildContext outer = enter_statement(env, rest);
        const Node *test = lower_test(env, rest->test);
        Nodes then = lower_block(env_on(env, ~truth.fails), rest->body);
        list_add(env.importer, &branches, node_if(builder, test, then, NO_NODES));
        // Nothing hangs on a test at a library's top level that only chose among what is left out.
        is_idle &= !then.count && ((truth.holds | truth.fails) == env.live ||
                                   (!env.scope->parent && !env.scope->module->is_whole));
        env.live &= ~truth.holds;
        builder->context = outer;
    }
    Nodes otherwise = lower_block(env, rest);
    if (!branches.count)
        nodes_extend(builder, block, otherwise);
    else if (!is_idle || otherwise.count)
        chain_branches(env, branches, otherwise, block);
}

Node *lower_for(Env env, const Syntax *node, const Node *iterable) {
    if (node->is_async && !can_await(env))
        iterable = lower_invalid(env, node, "'async for' outside async function");
    if (may_be_unknown(env, node->value))
        import_assume(env, node->value, "where %s is unknown, it has up to two items%s",
                      label_of(env.importer, node->value),
                      node->is_async ? ", and each step takes 1 ms or any time longer" : "");
    return node_with(builder_of(env), node->is_async && can_await(env) ? NODE_ASYNC_FOR : NODE_FOR,
                     iterable, lower_store(env, node->target));
}

void lower_loop_statement(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    Node *loop = node->test ? node_with(builder, NODE_WHILE, lower_test(env, node->test), NULL)
                            : lower_for(env, node, lower_expression(env, node->value));
    bool in_outer_loop = builder->context.in_loop;
    builder->context.in_loop = true;
    loop->body = lower_block(env, node->body);
    builder->context.in_loop = in_outer_loop;
    loop->otherwise = lower_block(env, node->orelse);
    nodes_push(builder, block, loop);
}

// Of a Handler or a Finally.
static const Node *lower_clause(Env env, const Syntax *node, bool is_star) {
    Builder *builder = builder_of(env);
    BuildContext outer = enter_statement(env, node);
    const Node *classes = node->value && !(env.live & live_at(env.scope, node))
                              ? node_new(builder, NODE_TUPLE)
                              : lower_expression(env, node->value);
    Node *clause = node_with(builder, node->kind == AST_Handler ? NODE_HANDLER : NODE_FINALLY,
                             classes, lower_store(env, node->target));
    builder->context.in_star_clause |= is_star;
    builder->context.in_loop &= !is_star;
    clause->body = lower_block(env, node->body);
    return leave(env, outer, clause);
}

static void lower_settled_try(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    RuntimeSet failing = 0;
    SYNTAX_EACH (handler, node->items)
        failing |= live_at(env.scope, handler);
    Nodes own = lower_block(env_on(env, ~failing), node->body);
    lower_statements(env_on(env, ~failing), node->orelse, &own);
    if (own.count && (failing & env.live))
        own = NODES(builder, node_if(builder, runs_on(env, ON_ALL & ~failing), own, NO_NODES));
    nodes_extend(builder, block, own);
    SYNTAX_EACH (handler, node->items)
        lower_statements(env, handler->body, block);
}

void lower_try_statement(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    if (has_fact(env.scope, node, FACT_SETTLED)) {
        lower_settled_try(env, node, block);
        return;
    }
    Node *try = node_new(builder, node->kind == AST_TryStar ? NODE_TRY_STAR : NODE_TRY);
    Env inside = env;
    inside.is_in_try = true;
    try->body = lower_block(inside, node->body);
    SYNTAX_EACH (handler, node->items) {
        if (!handler->value && handler->next)
            lower_invalid(env, handler, "default 'except:' must be last");
        nodes_push(builder, &try->items, lower_clause(env, handler, node->kind == AST_TryStar));
    }
    try->otherwise = lower_block(env, node->orelse);
    try->third = node->second ? lower_clause(env, node->second, false) : NULL;
    nodes_push(builder, block, try);
}

static void note_unknown_manager(Env env, const Syntax *manager, bool is_async) {
    const char *label = label_of(env.importer, manager);
    if (!same_text(label, "open()"))
        import_warn(
            env.importer, env.scope->module->file, manager,
            "the unknown %s wraps this block, and may be a timeout; here it never cancels the "
            "block or swallows its errors. Define it in a driver to model that",
            label);
    import_assume(env, manager, "where %s is unknown, it lets its block run%s", label,
                  is_async ? "; entering and leaving each take 1 ms or any time longer" : "");
}

void lower_with_statement(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    if (node->is_async && !can_await(env)) {
        nodes_push(builder, block, lower_invalid(env, node, "'async with' outside async function"));
        return;
    }
    SYNTAX_EACH (item, node->items) {
        if (may_be_unknown(env, item->value))
            note_unknown_manager(env, item->value, node->is_async);
        const Node *manager = lower_expression(env, item->value);
        Node *with = node_with(builder, node->is_async ? NODE_ASYNC_WITH : NODE_WITH, manager,
                               lower_store(env, item->target));
        nodes_push(builder, block, with);
        block = &with->body;
    }
    env.is_in_try = true;
    lower_statements(env, node->body, block);
}
