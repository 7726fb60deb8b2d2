// Calls of what is not known, or of which the user has said what to assume.
#include "frontend/python/lower.h"

// What an await of an unknown takes at least.
#define SHORTEST_IO_SECONDS 0.001

// Whether it makes a coroutine or a task, as far as names tell.
static bool is_coroutine(Env env, const Syntax *node, bool follows_variable) {
    const Definition *definition =
        follows_variable ? variable_definition(meaning_of(env, node).variable) : NULL;
    if (definition && definition->value)
        return is_coroutine(env_in(env, definition->scope), definition->value, false);
    if (node->kind == AST_Starred || node->kind == AST_Keyword)
        return is_coroutine(env, node->value, follows_variable);
    if (syntax_is_comprehension(node))
        return is_coroutine(env_in(env, scope_opened_by(env.scope, node)), node->value, false);
    SYNTAX_EACH (item, syntax_is_sequence(node) ? node->items : NULL)
        if (is_coroutine(env, item, follows_variable))
            return true;
    const Syntax *callee = syntax_callee(node);
    if (!callee || may_be_unknown(env, callee))
        return false;
    const char *name = outside_name_of(env, callee);
    const List *namesakes =
        *name ? NULL
              : g_hash_table_lookup(env.importer->reach->functions, syntax_last_name(callee));
    return namesakes ? ((const Scope *)namesakes->at[0])->node->is_async
                     : (g_str_has_prefix(name, "asyncio.") &&
                        g_ascii_islower(name[strlen("asyncio.")]) && !strstr(name, "loop")) ||
                           (!node->items && (same_text(callee->name, "wait") ||
                                             same_text(callee->name, "acquire")));
}

static void check_arguments(Env env, const Syntax *call, const char *label) {
    SYNTAX_CHILDREN (argument, call)
        if (argument != call->value && is_coroutine(env, argument, true))
            import_warn(env.importer, env.scope->module->file, call,
                        "the unknown %s is handed a coroutine or task, and may be a timeout; here "
                        "it neither runs nor cancels it. Define %s in a driver to model that",
                        label, label);
}

static const char *where_said(Env env, const Assumed *assumed) {
    return TEXT(env, "%s:%u", assumed->said.file->path, assumed->said.node->line);
}

const Node *lower_assumed_value(Env env, const Assumed *assumed, const Syntax *node) {
    import_assume(env, node, "%s is what %s says", assumed->name, where_said(env, assumed));
    return lower_result(assumed_env(env, assumed), assumed->returns);
}

static Nodes lower_range(Env env, const Assumed *assumed) {
    Builder *builder = builder_of(env);
    if (!assumed->takes)
        return NODES(builder,
                     assumed->never_suspends ? node_new(builder, NODE_NONE)
                                             : node_float(builder, SHORTEST_IO_SECONDS),
                     node_new(builder, NODE_NONE));
    if (syntax_is_sequence(assumed->takes))
        return lower_each(env, assumed->takes->items);
    return NODES(builder, lower_expression(env, assumed->takes),
                 lower_expression(env, assumed->takes));
}

static const Node *lower_assumed_io(Env env, const Assumed *assumed, const char *label,
                                    const Node *result) {
    Builder *builder = builder_of(env);
    Nodes arguments = NODES(builder, node_string(builder, label));
    Nodes classes = NO_NODES;
    nodes_extend(builder, &arguments, lower_range(env, assumed));
    LIST_EACH (const Syntax, class, assumed->raises)
        nodes_push(builder, &classes, lower_expression(env, class));
    nodes_extend(builder, &arguments,
                 NODES(builder, result, node_listing(builder, NODE_LIST, classes)));
    return call_builtin(env, BUILTIN_IO, arguments);
}

// A plain call blocks for as long as it takes.
static const Node *lower_assumed_marker(Env env, const Assumed *assumed, const char *label,
                                        const Node *result) {
    Builder *builder = builder_of(env);
    Nodes effects = NODES(builder, call_with_text(env, BUILTIN_MARK, label));
    if (assumed->takes)
        nodes_push(builder, &effects,
                   call_builtin(env, BUILTIN_BUSY,
                                NODES(builder, call_builtin(env, BUILTIN_BETWEEN,
                                                            lower_range(env, assumed)))));
    Nodes endings = NODES(builder, node_new(builder, NODE_NONE));
    LIST_EACH (const Syntax, class, assumed->raises)
        nodes_push(builder, &endings, lower_raising(env, lower_expression(env, class)));
    if (assumed->raises.count)
        nodes_push(builder, &effects, node_listing(builder, NODE_CHOOSE, endings));
    return node_after(builder, effects, result);
}

// The call is not made, but whatever its callee and its arguments do is done.
static const Node *lower_assumed_call(Env env, const Syntax *call, const Assumed *assumed,
                                      const char *label) {
    import_assume(env, call, "%s does what %s says, and nothing else", label,
                  where_said(env, assumed));
    Nodes effects = NO_NODES;
    SYNTAX_CHILDREN (part, call) {
        const Syntax *value = part->kind == AST_Keyword || part->kind == AST_Starred ||
                                      part->kind == AST_DoubleStarred
                                  ? part->value
                                  : part;
        while (part == call->value && value->kind == AST_Attribute)
            value = value->value;
        if (syntax_has(value, part == call->value ? HAS_EFFECTS : HAS_EFFECTS | HAS_SUBSCRIPT))
            nodes_push(builder_of(env), &effects, lower_expression(env, value));
    }
    bool waits = has_fact(env.scope, call, FACT_AWAITED) || assumed->never_suspends;
    Env there = assumed_env(env, assumed);
    const Node *result = assumed->returns ? lower_result(there, assumed->returns)
                                          : unknown_value(env, TEXT(env, "%s()", label));
    return node_after(
        builder_of(env), effects,
        (waits ? lower_assumed_io : lower_assumed_marker)(there, assumed, label, result));
}

static const Node *lower_real_call(Env env, const Syntax *call, const char *label) {
    Builder *builder = builder_of(env);
    bool waits = has_fact(env.scope, call, FACT_AWAITED);
    bool is_sure = is_surely_unknown(env, call->value);
    import_assume(env, call, "%s%s is unknown%s %s", is_sure ? "" : "where ", label,
                  is_sure ? ":" : ",",
                  waits ? "it takes 1 ms or any time longer, and can be cancelled"
                        : "its call is a marker in the trace");
    const Node *callee = lower_expression(env, call->value);
    Nodes stand_in =
        is_sure ? NODES(builder, callee, node_string(builder, label)) : NODES(builder, callee);
    if (waits || is_sure)
        callee = call_builtin(env, waits ? BUILTIN_AWAITED : BUILTIN_CALLED, stand_in);
    return node_apply(builder, callee, lower_arguments(env, call));
}

const Node *lower_unknown_call(Env env, const Syntax *call) {
    const Assumed *assumed = directives_applied(env.importer, call);
    if (!assumed && !may_be_unknown(env, call->value))
        return NULL;
    const char *label = label_of(env.importer, call->value);
    check_arguments(env, call, label);
    BuildContext outer = enter_assumed(env);
    return leave(env, outer,
                 assumed ? lower_assumed_call(env, call, assumed, label)
                         : lower_real_call(env, call, label));
}

bool can_await(Env env) {
    return builder_of(env)->context.draft->is_async;
}

const Node *lower_await_expression(Env env, const Syntax *node) {
    const Syntax *operand = node->value;
    if (!can_await(env))
        return lower_invalid(env, node, "'await' outside async function");
    bool is_unknown = may_be_unknown(env, syntax_callee(operand) ? operand->value : operand);
    ImportNotes *notes = in_model(env) ? NULL : env.importer->notes;
    if (notes) {
        notes->await_count++;
        notes->unknown_await_count += is_unknown || directives_applied(env.importer, operand);
    }
    if (is_unknown && !syntax_callee(operand))
        import_assume(env, node, "where %s is unknown, awaiting it takes 1 ms or any time longer",
                      label_of(env.importer, operand));
    return node_with(builder_of(env), NODE_AWAIT, lower_expression(env, operand), NULL);
}
