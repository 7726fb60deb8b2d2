#include "frontend/python/open/future_flow.h"
#include "base/wording.h"
#include "frontend/python/open/calls.h"
#include "program/verbs.h"

enum {
    MAX_EXPOSURES = 60, // they are passed to the model as one integer
    MAX_PASSES = 8,
    VARIABLES_FOLLOWED = 3,
};

#define RESOLVERS "set_result set_exception"
#define ASKERS "result exception"

typedef struct Exposure {
    const Syntax *node;
    const Syntax *function;
} Exposure;

struct FutureFlow {
    Module *module;
    GHashTable *variables;  // Exposures by Variable
    GHashTable *attributes; // by name, whatever the object
    GHashTable *functions;  // by name, a List of Scope
    Exposure exposures[MAX_EXPOSURES];
    uint32_t count;
    Exposures waits; // as against calls of `cancel`
    bool has_grown;
};

typedef void Visit(FutureFlow *flow, Scope *scope, const Syntax *node);

static void walk(FutureFlow *flow, Scope *scope, const Syntax *node, Visit *visit) {
    SYNTAX_CHILDREN (child, node) {
        bool opens_scope = child->kind == AST_FunctionDef || child->kind == AST_ClassDef ||
                           child->kind == AST_Lambda || syntax_is_comprehension(child);
        visit(flow, scope, child);
        walk(flow, opens_scope ? scope_opened_by(scope, child) : scope, child, visit);
    }
}

static const Syntax *receiver_of(const Syntax *method, const char *names) {
    return syntax_is(method, AST_Attribute) && lists_word(names, method->name) ? method->value
                                                                               : NULL;
}

// What an item is looked up in or taken from; else NULL.
static const Syntax *container_of(const Syntax *node) {
    if (syntax_is(node, AST_Subscript) || syntax_is(node, AST_Starred) ||
        (syntax_is(node, AST_Await) && syntax_callee(node->value)))
        return node->value;
    return receiver_of(syntax_callee(node),
                       "copy get get_nowait items pop popitem popleft setdefault values");
}

static bool only_repacks(const Syntax *node) {
    return syntax_is_sequence(node) || syntax_is(node, AST_Dict) ||
           lists_word("cast enumerate list reversed set sorted tuple zip",
                      syntax_last_name(syntax_callee(node)));
}

// A container stands for its items, and a tuple for each of its parts.
static Exposures held_by(const FutureFlow *flow, const Scope *scope, const Syntax *node) {
    if (container_of(node))
        return held_by(flow, scope, container_of(node));
    if (syntax_is(node, AST_Name))
        return GPOINTER_TO_SIZE(g_hash_table_lookup(flow->variables, scope_find(scope, node)));
    if (syntax_is(node, AST_Attribute))
        return GPOINTER_TO_SIZE(g_hash_table_lookup(flow->attributes, node->name));
    if (syntax_is_comprehension(node))
        return held_by(flow, scope_opened_by((Scope *)scope, node), node->value);
    if (syntax_is(node, AST_Pair))
        return held_by(flow, scope, node->second);
    Exposures held = 0;
    SYNTAX_EACH (part, only_repacks(node) ? node->items : NULL)
        held |= held_by(flow, scope, part);
    return held;
}

static void add_to_cell(FutureFlow *flow, GHashTable *cells, const void *key, Exposures more) {
    Exposures held = GPOINTER_TO_SIZE(g_hash_table_lookup(cells, key));
    if (!key || !(more & ~held))
        return;
    g_hash_table_insert(cells, (void *)key, GSIZE_TO_POINTER(held | more));
    flow->has_grown = true;
}

// With a depth, a variable is taken for another name of the place that it was read from.
static void put_in(FutureFlow *flow, const Scope *scope, const Syntax *place, Exposures more,
                   uint32_t depth) {
    const Variable *variable = syntax_is(place, AST_Name) ? scope_find(scope, place) : NULL;
    if (!more)
        return;
    if (container_of(place))
        put_in(flow, scope, container_of(place), more, depth ? depth : VARIABLES_FOLLOWED);
    else if (syntax_is(place, AST_Attribute))
        add_to_cell(flow, flow->attributes, place->name, more);
    SYNTAX_EACH (part, syntax_is_sequence(place) ? place->items : NULL)
        put_in(flow, scope, part, more, depth);
    if (!variable || same_text(variable->name, "self"))
        return;
    add_to_cell(flow, flow->variables, variable, more);
    DEFINITIONS (definition, variable) {
        const Syntax *source = definition->value;
        while (container_of(source))
            source = container_of(source);
        if (depth > 1 && syntax_is_reference(source))
            put_in(flow, definition->scope, source, more, depth - 1);
        // `future = self.waiter = Future()`.
        SYNTAX_EACH (target, depth > 1 && syntax_is(definition->statement, AST_Assign)
                                 ? definition->statement->target
                                 : NULL)
            if (target->kind != AST_Name)
                put_in(flow, definition->scope, target, more, depth - 1);
    }
}

static const Syntax *first_passed(const Scope *function) {
    const Syntax *first = function->node->items;
    return first && lists_word("self cls", first->name) ? first->next : first;
}

static const List *functions_named(const FutureFlow *flow, const Syntax *reference) {
    static const List none;
    const List *found = g_hash_table_lookup(flow->functions, syntax_last_name(reference));
    return found ? found : &none;
}

static void pass_to(FutureFlow *flow, const Scope *function, const char *name, Exposures more) {
    add_to_cell(flow, flow->variables, scope_own(function, name), more);
}

static void pass_arguments(FutureFlow *flow, const Scope *scope, const Syntax *callee,
                           const Syntax *arguments, const Syntax *keywords) {
    LIST_EACH (const Scope, function, *functions_named(flow, callee)) {
        const Syntax *parameter = first_passed(function);
        for (const Syntax *argument = arguments; argument && parameter;
             argument = argument->next, parameter = parameter->next)
            pass_to(flow, function, parameter->name, held_by(flow, scope, argument));
        SYNTAX_EACH (keyword, keywords)
            pass_to(flow, function, keyword->name, held_by(flow, scope, keyword->value));
    }
}

// `partial(wake, future)` and `call_soon(wake, future)` call `wake` with what follows it.
static void follow_arguments(FutureFlow *flow, const Scope *scope, const Syntax *call) {
    pass_arguments(flow, scope, call->value, call->items, call->keywords);
    if (call->items)
        pass_arguments(flow, scope, call->items, call->items->next, call->keywords);
}

static const Syntax *callback_of(const Syntax *call) {
    return is_call_of(call->items, "partial") ? call->items->items : call->items;
}

static void follow_done_callback(FutureFlow *flow, const Scope *scope, const Syntax *call) {
    Exposures held = held_by(flow, scope, receiver_of(call->value, "add_done_callback"));
    if (!held)
        return;
    LIST_EACH (const Scope, function, *functions_named(flow, callback_of(call)))
        if (first_passed(function))
            pass_to(flow, function, syntax_last(function->node->items)->name, held);
}

static void follow(FutureFlow *flow, Scope *scope, const Syntax *node) {
    if (node->kind == AST_Assign || node->kind == AST_NamedExpr || node->kind == AST_For ||
        node->kind == AST_Clause) {
        SYNTAX_EACH (target, node->target)
            put_in(flow, scope, target, held_by(flow, scope, node->value), 0);
    } else if (call_adds_item(node) || receiver_of(syntax_callee(node), "extend update")) {
        put_in(flow, scope, node->value->value, held_by(flow, scope, syntax_last(node->items)),
               VARIABLES_FOLLOWED);
    } else if (node->kind == AST_Call) {
        follow_arguments(flow, scope, node);
        follow_done_callback(flow, scope, node);
    }
}

static bool is_future_variable(const Scope *scope, const Syntax *name) {
    const Variable *variable = scope_find(scope, name);
    if (!variable)
        return false;
    DEFINITIONS (definition, variable)
        if (call_makes_future(definition->value))
            return true;
    return name_has_word(name->name, "fut future waiter");
}

// A caller may await what it is given, though a property is as often read for `asyncio.wait`.
static const Syntax *awaited_bare(const Scope *scope, const Syntax *node) {
    const Syntax *value = node->value;
    if (node->kind == AST_Return && !is_decorated(scope->node, "property"))
        SYNTAX_EACH (part, syntax_is(value, AST_Tuple) ? value->items : value)
            if (is_future_name(part) || (part->kind == AST_Name && is_future_variable(scope, part)))
                return part;
    const char *callee = syntax_last_name(syntax_callee(node));
    const Syntax *awaited =
        node->kind == AST_Await ? value
        : lists_word("wait_for wrap_future", callee) || name_has_word(callee, "timeout")
            ? node->items
            : NULL;
    return syntax_is_reference(awaited) || syntax_is(awaited, AST_Subscript) ? awaited : NULL;
}

static void expose(FutureFlow *flow, const Scope *scope, Exposure exposure, const Syntax *future,
                   bool is_wait) {
    if (flow->count == MAX_EXPOSURES)
        return;
    Exposures bit = (Exposures)1 << flow->count;
    flow->exposures[flow->count++] = exposure;
    flow->waits |= is_wait ? bit : 0;
    if (future->kind == AST_Parameter)
        pass_to(flow, scope, future->name, bit);
    else
        put_in(flow, scope, future, bit, VARIABLES_FOLLOWED);
}

static bool asks_for_outcome(const Syntax *function, const Syntax *parameter) {
    SYNTAX_WITHIN (node, function)
        if (syntax_is_named(receiver_of(syntax_callee(node), ASKERS), AST_Name, parameter->name))
            return true;
    return false;
}

// A done callback is also called for a task that is cancelled.
static void note_definition(FutureFlow *flow, Scope *outer, const Syntax *function) {
    bool makes_object = outer->kind == SCOPE_CLASS && same_text(function->name, "__init__");
    Importer *importer = flow->module->importer;
    Scope *scope = scope_opened_by(outer, function);
    list_add(importer,
             list_named(importer, flow->functions, (makes_object ? outer->node : function)->name),
             scope);
    SYNTAX_EACH (parameter, first_passed(scope))
        if (asks_for_outcome(function, parameter) &&
            hears_of_task(flow->module, function, parameter))
            expose(flow, scope, (Exposure){parameter, NULL}, parameter, false);
}

// The cancel of the main task ends the program too.
static void survey(FutureFlow *flow, Scope *scope, const Syntax *node) {
    if (node->kind == AST_FunctionDef)
        note_definition(flow, scope, node);
    if (scope->kind != SCOPE_FUNCTION)
        return;
    const Syntax *awaited = awaited_bare(scope, node);
    const Syntax *exposed = awaited ? awaited : receiver_of(syntax_callee(node), "cancel");
    if (exposed && !(awaited && is_main(flow->module, scope->node)))
        expose(flow, scope, (Exposure){node, scope->node}, exposed, awaited);
}

static bool may_trip_over_future(const Module *module) {
    SYNTAX_WITHIN (node, module->file->tree)
        if (receiver_of(node, RESOLVERS) ||
            (receiver_of(syntax_callee(node), ASKERS) && !node->items))
            return true;
    return false;
}

FutureFlow *future_flow_new(Module *module) {
    FutureFlow *flow = g_new(FutureFlow, 1);
    *flow = (FutureFlow){.module = module,
                         .variables = g_hash_table_new(NULL, NULL),
                         .attributes = importer_table(module->importer),
                         .functions = importer_table(module->importer)};
    if (may_trip_over_future(module))
        walk(flow, module->scope, module->file->tree, survey);
    for (int pass = 0; flow->has_grown && pass < MAX_PASSES; pass++) {
        flow->has_grown = false;
        walk(flow, module->scope, module->file->tree, follow);
    }
    return flow;
}

void future_flow_free(FutureFlow *flow) {
    if (flow)
        g_hash_table_unref(flow->variables);
    g_free(flow);
}

Exposures exposures_of_receiver(FutureFlow *flow, const Scope *scope, const Syntax *method) {
    return held_by(
        flow, scope,
        receiver_of(method, RESOLVERS " " ASKERS " done cancelled set_running_or_notify_cancel"));
}

static bool asks_if_cancelled(const Syntax *function) {
    SYNTAX_WITHIN (node, function)
        if (is_call_of(node, "cancelled"))
            return true;
    return false;
}

static bool has_caller_that(bool (*asks)(const Syntax *), const Module *module,
                            const Syntax *function) {
    SYNTAX_WITHIN (caller, module->file->tree)
        if (caller->kind == AST_FunctionDef && caller != function &&
            calls_function(caller, function) && asks(caller))
            return true;
    return false;
}

// The made-up future is asyncio's, so the handler of a thread's CancelledError would miss it.
static bool is_in_try_of_cancel(const Syntax *function, const Syntax *call) {
    SYNTAX_WITHIN (attempt, function)
        SYNTAX_EACH (handler, attempt->kind == AST_Try && attempt < call && call < attempt->items
                                  ? attempt->items
                                  : NULL)
            if (handler->value && mentions_name(handler->value, "CancelledError"))
                return true;
    return false;
}

// Whoever cancels a future that it resolves elsewhere has seen to that, as a rule.
static Exposures tripped_over_at(FutureFlow *flow, const Scope *function, const Syntax *node) {
    if (receiver_of(node, RESOLVERS))
        return held_by(flow, function, node->value) & flow->waits;
    Exposures asked =
        node->items ? 0 : held_by(flow, function, receiver_of(syntax_callee(node), ASKERS));
    return asked && is_in_try_of_cancel(function->node, node) ? 0 : asked;
}

Exposures exposure_met_by(FutureFlow *flow, Scope *function, Exposures *known,
                          const Syntax **place) {
    for (const Syntax *node = function->node + 1;
         flow->count && node < function->node + function->node->size;
         node += node->kind == AST_FunctionDef ? node->size : 1) {
        Exposures met = tripped_over_at(flow, function, node);
        if (!met || met & *known ||
            has_caller_that(syntax_callee(node) ? asks_if_cancelled : asks_if_done, flow->module,
                            function->node))
            continue;
        *known |= met;
        for (uint32_t i = 0; i < flow->count; i++) {
            *place = flow->exposures[i].node;
            if (met >> i & 1 && flow->exposures[i].function != function->node)
                return (Exposures)1 << i;
        }
    }
    return 0;
}
