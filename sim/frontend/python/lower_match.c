// `match`, as a chain of `if`. Each pattern is a test.
#include "frontend/python/lower.h"

// The tests of one pattern so far, of the value in `subject`.
typedef struct Matching {
    Env env;
    Builder *builder;
    const Node *subject;
    Nodes tests;
} Matching;

static const Node *lower_pattern(Env env, const Syntax *pattern, const Node *subject);

const char *helper_model(const Syntax *node) {
    switch (node->kind) {
    case AST_MatchSequence:
        return "patterns.is_sequence";
    case AST_MatchMapping:
        return "patterns.is_mapping";
    case AST_MatchClass:
        return node->items ? "patterns.class_arguments" : NULL;
    default:
        return node->kind == AST_UnaryOp && node->op == OPERATOR_ADD ? "functions.positive" : NULL;
    }
}

static void add_test(Matching *matching, const Node *test) {
    nodes_push(matching->builder, &matching->tests, test);
}

static void add_binding(Matching *matching, const Node *target, const Node *value) {
    Builder *builder = matching->builder;
    add_test(matching,
             node_after(builder, NODES(builder, node_with(builder, NODE_BIND, target, value)),
                        node_boolean(builder, true)));
}

static const Node *add_temporary(Matching *matching, const Node *value) {
    const Node *kept = node_variable(matching->builder, temporary_new(matching->env), ACCESS_WRITE);
    add_binding(matching, kept, value);
    return kept;
}

// A name is bound only once the whole pattern has matched. Until then its value waits here.
static const Node *captured(Env env, const Syntax *target) {
    return node_variable(builder_of(env), TEXT(env, "<captured %s>", target->name), ACCESS_WRITE);
}

static void add_capture(Matching *matching, const Syntax *pattern, const Node *value) {
    if (pattern->target)
        add_binding(matching, captured(matching->env, pattern->target), value);
}

static void add_part(Matching *matching, const Syntax *pattern, const Node *value) {
    add_test(matching, lower_pattern(matching->env, pattern, add_temporary(matching, value)));
}

static const Node *builtin_of_subject(const Matching *matching, BuiltinId id) {
    return call_builtin(matching->env, id, NODES(matching->builder, matching->subject));
}

static const Node *helper_call(const Matching *matching, const Syntax *pattern, Nodes arguments) {
    return node_apply(matching->builder, lower_model(matching->env, helper_model(pattern)),
                      arguments);
}

static void add_sequence(Matching *matching, const Syntax *pattern) {
    Builder *builder = matching->builder;
    int64_t count = syntax_count(pattern->items);
    bool has_star = syntax_find(pattern->items, AST_MatchStar);
    add_test(matching, helper_call(matching, pattern, NODES(builder, matching->subject)));
    add_test(matching, node_binary(builder, builtin_of_subject(matching, BUILTIN_LEN),
                                   has_star ? OPERATOR_GREATER_EQUAL : OPERATOR_EQUAL,
                                   node_integer(builder, count - has_star)));
    int64_t index = 0;
    SYNTAX_EACH (item, pattern->items) {
        const Node *start = node_integer(builder, index++);
        if (item->kind != AST_MatchStar) {
            add_part(matching, item, node_with(builder, NODE_INDEX, matching->subject, start));
            continue;
        }
        index -= count;
        const Node *slice =
            node_with(builder, NODE_SLICE, start, item->next ? node_integer(builder, index) : NULL);
        add_capture(
            matching, item,
            node_with(builder, NODE_INDEX, builtin_of_subject(matching, BUILTIN_LIST), slice));
    }
}

static void add_mapping(Matching *matching, const Syntax *pattern) {
    Builder *builder = matching->builder;
    add_test(matching, helper_call(matching, pattern, NODES(builder, matching->subject)));
    SYNTAX_EACH (pair, pattern->items) {
        const Node *key = lower_expression(matching->env, pair->value);
        add_test(matching, node_binary(builder, key, OPERATOR_IN, matching->subject));
        add_part(matching, pair->second, node_with(builder, NODE_INDEX, matching->subject, key));
    }
    if (!pattern->target)
        return;
    const Node *rest = add_temporary(matching, builtin_of_subject(matching, BUILTIN_DICT));
    SYNTAX_EACH (pair, pattern->items)
        add_temporary(
            matching,
            node_method(builder, rest, "pop",
                        NODES(builder, lower_expression(matching->env, pair->value), rest)));
    add_capture(matching, pattern, rest);
}

static void add_class(Matching *matching, const Syntax *pattern) {
    Builder *builder = matching->builder;
    const Node *subject = matching->subject;
    const Node *class = lower_expression(matching->env, pattern->value);
    add_test(matching,
             call_builtin(matching->env, BUILTIN_ISINSTANCE, NODES(builder, subject, class)));
    const Node *values = NULL;
    if (pattern->items) {
        values = add_temporary(
            matching, helper_call(matching, pattern,
                                  NODES(builder, subject, class,
                                        node_integer(builder, syntax_count(pattern->items)))));
        add_test(matching, values);
    }
    int64_t index = 0;
    SYNTAX_EACH (item, pattern->items)
        add_part(matching, item,
                 node_with(builder, NODE_INDEX, values, node_integer(builder, index++)));
    SYNTAX_EACH (keyword, pattern->keywords) {
        add_test(matching,
                 call_builtin(matching->env, BUILTIN_HASATTR,
                              NODES(builder, subject, node_string(builder, keyword->name))));
        add_part(matching, keyword->value,
                 node_named(builder, NODE_ATTRIBUTE, keyword->name, subject));
    }
}

static const Node *lower_pattern(Env env, const Syntax *pattern, const Node *subject) {
    Builder *builder = builder_of(env);
    Matching matching = {env, builder, subject, NO_NODES};
    if (pattern->kind == AST_MatchValue) {
        add_test(&matching,
                 node_binary(builder, subject, pattern->op, lower_expression(env, pattern->value)));
    } else if (pattern->kind == AST_MatchSequence) {
        add_sequence(&matching, pattern);
    } else if (pattern->kind == AST_MatchMapping) {
        add_mapping(&matching, pattern);
    } else if (pattern->kind == AST_MatchClass) {
        add_class(&matching, pattern);
    } else {
        SYNTAX_EACH (inner, pattern->kind == AST_MatchOr ? pattern->items : pattern->value)
            add_test(&matching, lower_pattern(env, inner, subject));
        add_capture(&matching, pattern, subject);
    }
    return matching.tests.count
               ? node_chain(builder, pattern->kind == AST_MatchOr ? NODE_OR : NODE_AND,
                            matching.tests)
               : node_boolean(builder, true);
}

void lower_match_statement(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    if (may_be_unknown(env, node->value))
        import_assume(env, node, "an unknown value may or may not match each case");
    const Node *subject = node_variable(builder, temporary_new(env), ACCESS_WRITE);
    nodes_push(builder, block, assignment(env, subject, lower_expression(env, node->value)));
    List branches = {0};
    SYNTAX_EACH (option, node->items) {
        BuildContext outer = enter_site_of(env, option, allowed_at(env, option), false);
        Matching matching = {env, builder, subject,
                             NODES(builder, lower_pattern(env, option->value, subject))};
        SYNTAX_WITHIN (part, option->value)
            if (part->target)
                add_binding(&matching, lower_store(env, part->target), captured(env, part->target));
        if (option->test)
            add_test(&matching, lower_test(env, option->test));
        list_add(env.importer, &branches,
                 node_if(builder, node_chain(builder, NODE_AND, matching.tests),
                         lower_block(env, option->body), NO_NODES));
        builder->context = outer;
    }
    chain_branches(env, branches, NO_NODES, block);
}
