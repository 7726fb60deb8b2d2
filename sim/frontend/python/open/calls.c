#include "frontend/python/open/calls.h"
#include "frontend/python/open/open.h"

#define SUBJECT "<subject>"

Draft *begin_driver_function(Env env, const char *parameter, BuildContext *outer) {
    Draft *draft = function_begin(env, DRIVER_FUNCTION, outer);
    draft->function.is_model = true;
    draft->function.positional_count = parameter != NULL;
    if (parameter)
        node_variable(builder_of(env), parameter, ACCESS_PARAMETER);
    return draft;
}

const Node *end_driver_function(Env env, Draft *draft, Nodes body, const Node *result,
                                BuildContext outer) {
    nodes_push(builder_of(env), &body, node_with(builder_of(env), NODE_RETURN, result, NULL));
    draft->function.body = body;
    builder_of(env)->context = outer;
    return function_value(env, draft);
}

bool is_decorated(const Syntax *function, const char *suffix) {
    SYNTAX_EACH (decorator, function->decorators)
        if (g_str_has_suffix(syntax_last_name(decorator), suffix))
            return true;
    return false;
}

const Node *reported(Env env, const char *name, const char *mark, const Node *value) {
    Builder *builder = builder_of(env);
    const Node *label = node_string(builder, joined(env.importer, name, mark, NULL));
    return node_apply(builder, node_builtin(builder, BUILTIN_REPORTED),
                      NODES(builder, label, value));
}

// None, or all that it may be asked for.
static const Node *make_keywords(Env inside, const Syntax *parameter) {
    Builder *builder = builder_of(inside);
    Nodes options = NODES(
        builder, node_listing(builder, NODE_DICT, NO_NODES),
        call_maker(inside, "anything", NODES(builder, node_string(builder, parameter->name))));
    return node_with(builder, NODE_KEYWORDS, node_listing(builder, NODE_CHOOSE, options), NULL);
}

// A dict that is made up lacks the keys that a message or a set of options is expected to have.
static bool is_read_by_name(const Syntax *function, const Syntax *parameter) {
    SYNTAX_WITHIN (node, function)
        if (node->kind == AST_Subscript && !node->is_stored && syntax_is(node->second, AST_Str) &&
            syntax_is_named(node->value, AST_Name, parameter->name))
            return true;
    return false;
}

static const Node *make_argument(Env inside, const Syntax *parameter) {
    Recipes recipes = {.label = parameter->name, .is_filled_first = true, .may_be_anything = true};
    if (!is_read_by_name(inside.scope->node, parameter))
        recipes_add_annotation(inside, &recipes, parameter->annotation);
    recipes.may_be_none |= syntax_is(parameter->value, AST_NoneValue);
    Builder *builder = builder_of(inside);
    Nodes made =
        NODES(builder, node_string(builder, parameter->name), recipes_choice(inside, &recipes));
    return reported(inside, parameter->name, parameter->number == PARAMETER_KEYWORD_ONLY ? "=" : "",
                    call_maker(inside, "argument", made));
}

static const Node *call_with_made_up_arguments(Env env, const Syntax *function, const Node *callee,
                                               bool is_bound) {
    Builder *builder = builder_of(env);
    Env inside = env_in(env, scope_opened_by(env.scope, function));
    Nodes arguments = NO_NODES;
    SYNTAX_EACH (parameter, function->items) {
        if (is_bound && parameter == function->items && parameter->number != PARAMETER_REST)
            continue;
        const Node *value = parameter->number == PARAMETER_KEYWORDS
                                ? make_keywords(inside, parameter)
                                : make_argument(inside, parameter);
        if (parameter->number == PARAMETER_KEYWORD_ONLY)
            value = node_named(builder, NODE_KEYWORD, spelled_name(inside, parameter->name), value);
        nodes_push(builder, &arguments, value);
        // One of several tasks may be left running.
        if (parameter->number == PARAMETER_REST && starts_tasks(function))
            nodes_push(builder, &arguments,
                       call_maker(inside, "anything",
                                  NODES(builder, node_string(builder, parameter->name))));
    }
    return node_apply(builder, callee, arguments);
}

// A function that takes the subject and makes the call. `env` is the scope that defines the callee.
static const Node *make_call(Env env, const Syntax *function) {
    Builder *builder = builder_of(env);
    BuildContext outer;
    Draft *draft = begin_driver_function(env, SUBJECT, &outer);
    const Node *callee = node_variable(builder, SUBJECT, ACCESS_READ);
    bool is_method = env.scope->kind == SCOPE_CLASS;
    if (is_method)
        callee = node_named(builder, NODE_ATTRIBUTE, spelled_name(env, function->name), callee);
    const Node *call =
        is_decorated(function, "property")
            ? callee
            : call_with_made_up_arguments(env, function, callee,
                                          is_method && !is_decorated(function, "staticmethod"));
    const Node *note = reported(env, scope_qualified_name(scope_opened_by(env.scope, function)),
                                "()", node_string(builder, env.scope->module->file->path));
    return end_driver_function(env, draft, NODES(builder, note), call, outer);
}

static bool is_manager(const Syntax *function) {
    return is_decorated(function, "contextmanager");
}

static const Node *awaiting(Env env, const Node *value) {
    return node_with(builder_of(env), NODE_AWAIT, value, NULL);
}

// A coroutine that does the waiting for a function. It counts as the user's own code, since the
// checks look only at cancels that land there.
static Draft *begin_waiter(Env env, BuildContext *outer) {
    Draft *draft = begin_driver_function(env, SUBJECT, outer);
    draft->function.is_model = false;
    draft->is_async = true;
    return draft;
}

// It waits in a manager's block, or for the future that a function hands out.
static const Node *make_use(Env env, const Syntax *function) {
    Builder *builder = builder_of(env);
    BuildContext outer;
    Draft *draft = begin_waiter(env, &outer);
    const Node *result = node_apply(builder, make_call(env, function),
                                    NODES(builder, node_variable(builder, SUBJECT, ACCESS_READ)));
    if (!is_manager(function))
        return end_driver_function(
            env, draft, NO_NODES,
            awaiting(env, function->is_async ? awaiting(env, result) : result), outer);
    Node *with = node_with(builder, NODE_ASYNC_WITH, result, NULL);
    const Node *work = call_maker(
        env, "anything", NODES(builder, node_string(builder, "the block of the `async with`")));
    with->body = NODES(builder, awaiting(env, work));
    return end_driver_function(env, draft, NODES(builder, with), NULL, outer);
}

const Node *make_wait_for_request(Env env, Exposures exposure) {
    Builder *builder = builder_of(env);
    BuildContext outer;
    Draft *draft = begin_waiter(env, &outer);
    const Node *future =
        call_maker(env, "request", NODES(builder, node_integer(builder, (int64_t)exposure)));
    return end_driver_function(env, draft, NO_NODES, awaiting(env, future), outer);
}

bool is_iterated(const Syntax *function) {
    return syntax_list_has(function->body, HAS_YIELD) && !is_manager(function);
}

const Node *make_entry_call(Env env, const Syntax *function) {
    return (is_manager(function) || hands_out_future(function) ? make_use : make_call)(env,
                                                                                       function);
}
