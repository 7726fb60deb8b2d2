// Expressions.
#include "frontend/python/lower.h"

const Node *runs_on(Env env, RuntimeSet runtimes) {
    return runtimes ? node_indexed(builder_of(env), NODE_RUNS_ON, runtimes)
                    : node_boolean(builder_of(env), false);
}

static const Node *settled_value(Builder *builder, Settled value) {
    if (value.kind == SETTLED_TEXT)
        return node_string(builder, value.text);
    if (value.kind == SETTLED_BOOLEAN)
        return node_boolean(builder, value.integer != 0);
    if (value.kind != SETTLED_NUMBERS)
        return value.kind == SETTLED_INTEGER ? node_integer(builder, value.integer)
                                             : node_new(builder, NODE_NONE);
    Nodes parts = NO_NODES;
    for (uint32_t i = 0; i < value.count; i++)
        nodes_push(builder, &parts,
                   i == 3 ? node_string(builder, "final")
                          : node_integer(builder, value.numbers[i]));
    return node_listing(builder, NODE_TUPLE, parts);
}

// The value of a test of the runtime, or NULL if only the run can tell.
static const Node *lower_settled(Env env, const Syntax *node) {
    const Node *result = NULL;
    FOR_EACH_QUERY (query, env.importer, env.live, alike) {
        Settled value = settle(query, env.scope, node);
        if (value.kind == SETTLED_NOT || value.kind == SETTLED_OBJECT)
            return NULL;
        const Node *here = settled_value(builder_of(env), value);
        result =
            result ? node_conditional(builder_of(env), runs_on(env, alike), here, result) : here;
    }
    return result;
}

const Node *lower_item(Env env, const Syntax *item) {
    Builder *builder = builder_of(env);
    if (item->kind == AST_Starred || item->kind == AST_DoubleStarred) {
        builder->computes_task_names |= item->kind == AST_DoubleStarred;
        return node_with(builder, item->kind == AST_Starred ? NODE_STARRED : NODE_KEYWORDS,
                         lower_expression(env, item->value), NULL);
    }
    if (item->kind != AST_Keyword && item->kind != AST_Pair)
        return lower_expression(env, item);
    const Node *first = lower_expression(env, item->value);
    if (item->kind == AST_Pair)
        return node_with(builder, NODE_PAIR, first, lower_expression(env, item->second));
    if (same_text(item->name, "name") && syntax_string(item->value))
        intern(builder, item->value->name)->names_task = true;
    else if (same_text(item->name, "name"))
        builder->computes_task_names = true;
    return node_named(builder, NODE_KEYWORD, item->name, first);
}

Nodes lower_each(Env env, const Syntax *list) {
    Nodes nodes = NO_NODES;
    SYNTAX_EACH (item, list)
        nodes_push(builder_of(env), &nodes, lower_item(env, item));
    return nodes;
}

const Node *bind_temporary(Env env, const char *name, const Node *value) {
    return node_with(builder_of(env), NODE_BIND, node_variable(builder_of(env), name, ACCESS_WRITE),
                     value);
}

// Each operand between two comparisons is evaluated once.
static const Node *lower_comparison(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    Nodes tests = NO_NODES;
    const Node *left = lower_expression(env, node->value);
    SYNTAX_EACH (comparison, node->items) {
        const Node *right = lower_expression(env, comparison->value);
        bool is_kept = comparison->next && !syntax_is_constant(comparison->value) &&
                       comparison->value->kind != AST_Name;
        const char *kept = is_kept ? temporary_new(env) : NULL;
        nodes_push(builder, &tests,
                   node_binary(builder, left, comparison->op,
                               kept ? bind_temporary(env, kept, right) : right));
        left = kept ? node_variable(builder, kept, ACCESS_READ) : right;
    }
    return node_chain(builder, NODE_AND, tests);
}

static const Node *lower_unary_operation(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    const Node *operand =
        (node->op == OPERATOR_NOT ? lower_test : lower_expression)(env, node->value);
    if (node->op == OPERATOR_ADD)
        return node_apply(builder, lower_model(env, helper_model(node)), NODES(builder, operand));
    Node *operation = node_with(builder, NODE_UNARY, operand, NULL);
    operation->index = node->op;
    return operation;
}

// Every operand but the last is tested, and the last too if the whole is.
static const Node *lower_chain(Env env, const Syntax *node, bool is_test) {
    Nodes operands = NO_NODES;
    SYNTAX_EACH (operand, node->items) {
        if (!is_test && operand->next && may_be_unknown(env, operand))
            import_assume(env, operand, "an unknown value here may be true or false");
        nodes_push(builder_of(env), &operands,
                   (is_test ? lower_test : lower_expression)(env, operand));
    }
    return node_chain(builder_of(env), node->kind == AST_Or ? NODE_OR : NODE_AND, operands);
}

const Node *lower_test(Env env, const Syntax *node) {
    env.live &= live_at(env.scope, node);
    Truth truth = settle_truth(env, node);
    if ((truth.holds | truth.fails) == env.live)
        return truth.fails ? runs_on(env, truth.holds) : node_boolean(builder_of(env), true);
    if (node->kind == AST_And || node->kind == AST_Or)
        return lower_chain(env, node, true);
    if (!may_be_unknown(env, node))
        return lower_expression(env, node);
    if (node->kind == AST_Call && is_surely_unknown(env, node))
        import_assume(env, node, "%s may be true or false, each time",
                      label_of(env.importer, node));
    else
        import_assume(env, node, "an unknown value in this condition may be true or false");
    BuildContext outer = enter_assumed(env);
    return leave(env, outer, lower_expression(env, node));
}

// Whether it names a class for which `[...]` is only a hint: Queue[int] does what Queue does.
static bool is_generic_class(Env env, const Syntax *node) {
    const Scope *definition = meaning_definition(env, node);
    Meaning meaning = meaning_of(env, node);
    const Variable *model =
        meaning_is(meaning, TREAT_MODEL) ? model_named(env.importer, meaning.outside.detail) : NULL;
    if (model && model->definitions)
        return model->definitions->node->kind == AST_ClassDef ||
               model->definitions->node->kind == AST_FunctionDef ||
               model->definitions->node->kind == AST_Alias;
    return meaning_is(meaning, TREAT_BUILTIN) || meaning_is(meaning, TREAT_EXCEPTION) ||
           (definition && definition->kind == SCOPE_CLASS &&
            !class_takes_keys(env_in(env, definition->parent), definition->node));
}

static const Node *lower_slice(Env env, const Syntax *node) {
    const Node *bounds[3] = {0};
    const Node **bound = bounds;
    SYNTAX_EACH (item, node->items)
        *bound++ = item->kind == AST_NoneValue ? NULL : lower_expression(env, item);
    Node *slice = node_with(builder_of(env), NODE_SLICE, bounds[0], bounds[1]);
    slice->third = bounds[2];
    return slice;
}

static const Node *lower_subscript(Env env, const Syntax *node) {
    const Node *container = lower_expression(env, node->value);
    if (!node->is_stored && is_generic_class(env, node->value))
        return container;
    return node_with(
        builder_of(env), NODE_INDEX, container,
        (node->second->kind == AST_Slice ? lower_slice : lower_expression)(env, node->second));
}

static const Node *lower_format(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    Nodes pieces = NO_NODES;
    SYNTAX_EACH (part, node->items) {
        bool is_field = part->kind == AST_FormattedValue;
        const Node *value = lower_expression(env, is_field ? part->value : part);
        Node *field = part->kind == AST_Str
                          ? NULL
                          : node_with(builder, NODE_FIELD, value,
                                      lower_expression(env, is_field ? part->second : NULL));
        if (field && is_field)
            field->index = part->number;
        nodes_push(builder, &pieces, field ? field : value);
    }
    return pieces.count == 1 && pieces.at[0]->kind == NODE_STRING
               ? pieces.at[0]
               : node_listing(builder, NODE_FORMAT, pieces);
}

static const Node *lower_constant(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    switch (node->kind) {
    case AST_Bool:
        return node_boolean(builder, node->number);
    case AST_Int:
    case AST_Float:
        return lower_number(env, node->name);
    case AST_Str:
        return node_string(builder, node->name);
    case AST_Bytes: {
        Node *bytes = node_new(builder, NODE_BYTES);
        bytes->symbol = intern_chars(builder, (Chars){node->name, node->number})->symbol;
        return bytes;
    }
    case AST_Ellipsis:
        return node_indexed(builder, NODE_BUILTIN, BUILTIN_ELLIPSIS);
    default:
        return node_new(builder, NODE_NONE);
    }
}

// (lambda value: (yield value))(value), whose `yield` goes to the scheduler when it is awaited.
static const Node *yield_to_scheduler(Env env, const Node *value) {
    Builder *builder = builder_of(env);
    BuildContext outer;
    Draft *generator = function_begin(env, "<yield>", &outer);
    generator->function.positional_count = 1;
    generator->function.is_model = generator->yields = true;
    const Node *given = node_variable(builder, "value", ACCESS_PARAMETER);
    generator->function.body = NODES(builder, node_with(builder, NODE_YIELD, given, NULL));
    builder->context = outer;
    return node_apply(builder, function_value(env, generator),
                      NODES(builder, value ? value : node_new(builder, NODE_NONE)));
}

static const Node *lower_yield(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    if (env.scope->kind != SCOPE_FUNCTION)
        return lower_invalid(env, node, "'yield' outside function");
    const Node *value = lower_expression(env, node->value);
    if (env.scope->wraps_test == ANSWER_YES)
        return node_apply(builder, lower_model(env, "testing.provide"),
                          value ? NODES(builder, value) : NO_NODES);
    // To MicroPython a coroutine is a generator, which yields what has queued it for a stream.
    bool is_queued = !(supported_runtimes(env.importer) & ON_CPYTHON) &&
                     g_str_has_prefix(syntax_last_name(syntax_callee(node->value)), "queue_");
    if (builder->context.draft->is_async && (is_queued || node->kind == AST_YieldFrom))
        return node_with(builder, NODE_AWAIT, value, NULL);
    if (builder->context.draft->is_async && !(supported_runtimes(env.importer) & ON_CPYTHON))
        return node_with(builder, NODE_AWAIT, yield_to_scheduler(env, value), NULL);
    builder->context.draft->yields = true;
    return node_with(builder, node->kind == AST_Yield ? NODE_YIELD : NODE_YIELD_FROM, value, NULL);
}

static const Node *lower_operation(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    const Node *test = node->test ? lower_test(env, node->test) : NULL;
    const Node *first = lower_expression(env, node->value);
    const Node *second = lower_expression(env, node->second);
    return test     ? node_conditional(builder, test, first, second)
           : second ? node_binary(builder, first, node->op, second)
                    : node_with(builder, NODE_BIND, lower_store(env, node->target), first);
}

static const Node *lower_collection(Env env, const Syntax *node) {
    static const NodeKind kinds[] = {NODE_LIST, NODE_TUPLE, NODE_SET, NODE_DICT};
    return node_listing(builder_of(env), kinds[node->kind - AST_List],
                        lower_each(env, node->items));
}

static const Node *lower_and_or(Env env, const Syntax *node) {
    return lower_chain(env, node, false);
}

static const Node *lower_unmodelled_syntax(Env env, const Syntax *node) {
    Nodes operands = node->kind == AST_Unmodelled ? lower_each(env, node->items) : NO_NODES;
    return node_after(
        builder_of(env), operands,
        lower_unmodelled(env, node, *node->name ? node->name : "a slice among other keys"));
}

static const Node *(*const lowerings[SYNTAX_KIND_COUNT])(Env env, const Syntax *node) = {
    [AST_Unmodelled] = lower_unmodelled_syntax,
    [AST_Name] = lower_reference,
    [AST_Attribute] = lower_reference,
    [AST_Subscript] = lower_subscript,
    [AST_Slice] = lower_unmodelled_syntax,
    [AST_Call] = lower_call_expression,
    [AST_List] = lower_collection,
    [AST_Tuple] = lower_collection,
    [AST_Set] = lower_collection,
    [AST_Dict] = lower_collection,
    [AST_ListComp] = lower_comprehension,
    [AST_SetComp] = lower_comprehension,
    [AST_DictComp] = lower_comprehension,
    [AST_GeneratorExp] = lower_comprehension,
    [AST_And] = lower_and_or,
    [AST_Or] = lower_and_or,
    [AST_BinOp] = lower_operation,
    [AST_UnaryOp] = lower_unary_operation,
    [AST_Compare] = lower_comparison,
    [AST_IfExp] = lower_operation,
    [AST_NamedExpr] = lower_operation,
    [AST_Lambda] = lower_definition,
    [AST_Await] = lower_await_expression,
    [AST_Yield] = lower_yield,
    [AST_YieldFrom] = lower_yield,
    [AST_JoinedStr] = lower_format,
};

static const Node *lower_by_kind(Env env, const Syntax *node) {
    const OpenCode *open = env.importer->open;
    const Node *value = lowerings[node->kind](env, node);
    return open && open->refine && !in_model(env) ? open->refine(env, node, value) : value;
}

const Node *lower_expression(Env env, const Syntax *node) {
    if (!node)
        return NULL;
    Builder *builder = builder_of(env);
    env.live &= live_at(env.scope, node);
    if (!env.live || syntax_is_constant(node))
        return env.live ? lower_constant(env, node) : node_new(builder, NODE_NONE);
    if (!lowerings[node->kind])
        return lower_invalid(env, node, "can't use starred expression here");
    const Node *settled = lower_settled(env, node);
    if (settled)
        return settled;
    // Each await has a site, and so has whatever may make an event on a line of its own.
    bool may_fail =
        node->kind == AST_Call || node->kind == AST_Subscript || node->kind == AST_BinOp;
    if (node->kind != AST_Await && (!may_fail || node->line == builder->context.origin.line))
        return lower_by_kind(env, node);
    BuildContext outer = enter_node(env, node);
    return leave(env, outer, lower_by_kind(env, node));
}

static const Node *lower_attribute_store(Env env, const Syntax *node) {
    Meanings meanings = meanings_of(env, node);
    for (uint32_t i = 0; i < meanings.count; i++)
        if (meanings.at[i].variable)
            return lower_variable(env, meanings.at[i].variable);
    Meaning meaning = meaning_of(env, node);
    if (meaning_is(meaning, TREAT_MODEL) && name_has_own_row(meaning.name))
        return lower_model(env, meaning.outside.detail);
    if (meaning.kind == MEANS_VALUE || meaning.kind == MEANS_NOTHING ||
        meaning_is(meaning, TREAT_UNKNOWN))
        return lower_attribute_of(env, node);
    const Node *refusal =
        lower_refusal(env, node, "replacing %s cannot be modelled", label_of(env.importer, node));
    return node_named(builder_of(env), NODE_ATTRIBUTE, node->name, refusal);
}

const Node *lower_store(Env env, const Syntax *target) {
    Builder *builder = builder_of(env);
    if (!target)
        return NULL;
    if (target->kind == AST_Attribute)
        return lower_attribute_store(env, target);
    if (target->kind == AST_Subscript)
        return lower_subscript(env, target);
    if (target->kind == AST_Name && scope_find(env.scope, target))
        return lower_variable(env, scope_find(env.scope, target));
    if (!syntax_is_sequence(target))
        return node_variable(builder, temporary_new(env), ACCESS_WRITE);
    Nodes targets = NO_NODES;
    SYNTAX_EACH (item, target->items) {
        bool is_starred = item == syntax_find(target->items, AST_Starred);
        const Node *part = lower_store(env, is_starred ? item->value : item);
        nodes_push(builder, &targets,
                   is_starred ? node_with(builder, NODE_STARRED, part, NULL) : part);
    }
    return node_listing(builder, NODE_TUPLE, targets);
}
