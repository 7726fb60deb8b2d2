#include "check/intent.h"

static bool has_handler(const Node *node, const void *handler) {
    for (uint32_t i = 0; node->kind == NODE_TRY && i < node->items.count; i++)
        if (node->items.at[i] == handler)
            return true;
    return false;
}

static bool is_node(const Node *node, const void *sought) {
    return node == sought;
}

static bool repeats(const Node *node, const void *catch) {
    return node->kind == NODE_WHILE && node_contains(node, is_node, catch);
}

// Any but `await handler(event)` or `await handlers[name](event)`.
static bool awaits_own_work(const Node *node, G_GNUC_UNUSED const void *context) {
    if (node->kind != NODE_AWAIT)
        return node->kind == NODE_ASYNC_WITH || node->kind == NODE_ASYNC_FOR;
    const Node *callee = node->first->kind == NODE_CALL ? effect_callee(node->first) : NULL;
    return !callee || (callee->kind != NODE_LOCAL && callee->kind != NODE_INDEX);
}

static bool guards_callback(const Node *node, const void *catch) {
    const Node body = {.body = node->body};
    return (node == catch ? node->kind == NODE_WITH : has_handler(node, catch)) &&
           node_contains(&body, is_await, NULL) && !node_contains(&body, awaits_own_work, NULL);
}

static bool returns_outcome(const Node *node, const void *program) {
    return node->kind == NODE_RETURN && call_asks_for_outcome(program, node->first);
}

// It names the cancel, once and not in a loop: around a function that it was given to run, to save
// a result that has come, or beside the timeout of a wait that it gives up either way.
bool ends_cancel_on_purpose(const Machine *machine, SiteId site) {
    const Program *program = machine->program;
    FunctionId function = program->sites[site].function;
    const Node *catch = node_at(machine, site, NODE_HANDLER);
    catch = catch ? catch : node_at(machine, site, NODE_WITH);
    if (!catch || !node_names_class(machine, catch->first, CLASS_CANCELLED_ERROR) ||
        node_names_class(machine, catch->first, CLASS_EXCEPTION) ||
        function_contains(program, function, repeats, catch))
        return false;
    return function_contains(program, function, guards_callback, catch) ||
           (catch->kind == NODE_HANDLER && node_contains(catch, returns_outcome, program)) ||
           node_names_class(machine, catch->first, CLASS_TIMEOUT_ERROR) ||
           node_names_class(machine, catch->first, CLASS_OS_TIMEOUT_ERROR);
}
