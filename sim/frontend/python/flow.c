// Where unknown values may flow, and which calls are awaited. Attributes and functions are told
// apart by name alone: this decides what is listed and how it is spelled, while the machine itself
// knows an unknown value wherever it turns up.
#include "frontend/python/directives.h"
#include "frontend/python/reach.h"

enum {
    MAX_ROUNDS = 16,
    MAX_VARIABLES_FOLLOWED = 200,
};

static void mark_awaited(Place place, Syntax *node, uint32_t depth) {
    static const char *const parts[] = {"elt", "body", "orelse", "key"};
    SyntaxKind kind = syntax_kind(node);
    Variable *variable = kind == AST_Name ? meaning_of(place, node).variable : NULL;
    if (kind == AST_Call) {
        syntax_add(node, FACT_AWAITED);
    } else if (kind == AST_Starred) {
        mark_awaited(place, syntax_field(node, "value"), depth);
    } else if (variable && !variable->awaited && depth < MAX_VARIABLES_FOLLOWED) {
        variable->awaited = true;
        for (guint i = 0; i < variable->definitions->len; i++) {
            const Definition *definition = definition_at(variable, i);
            if (!definition->is_part || syntax_kind(definition->value) != AST_Call)
                mark_awaited(place_in(place, definition->scope), definition->value, depth + 1);
        }
    } else if (kind != AST_Lambda) {
        if (syntax_is_comprehension(node))
            place.scope = scope_opened_by(place.scope, node);
        SYNTAX_EACH (item, node, "elts")
            mark_awaited(place, item, depth);
        for (size_t i = 0; node && i < G_N_ELEMENTS(parts); i++)
            mark_awaited(place, syntax_field(node, parts[i]), depth);
    }
}

void flow_mark_awaited(Place place, Syntax *node) {
    mark_awaited(place, node, 0);
}

void flow_note_call(Place place, Syntax *call) {
    static const char *const awaiters[] = {"asyncio.as_completed",  "asyncio.create_task",
                                           "asyncio.ensure_future", "asyncio.gather",
                                           "asyncio.run",           "asyncio.shield",
                                           "asyncio.wait",          "asyncio.wait_for",
                                           "asyncio.wait_for_ms",   NULL};
    const Syntax *callee = syntax_field(call, "func");
    const char *name = outside_name_of(place, callee);
    g_array_append_vals(place.importer->reach->flows, &(Found){place, call}, 1);
    if (!g_strv_contains(awaiters, name) && !syntax_is(callee, "attr", "create_task") &&
        !syntax_is(callee, "attr", "run_until_complete"))
        return;
    SYNTAX_EACH (argument, call, "args") {
        flow_mark_awaited(place, argument);
        if (strcmp(name, "asyncio.gather") != 0)
            break;
    }
}

static bool is_unknown_name(Place place, const Syntax *node, Meaning meaning) {
    return meaning_is(meaning, TREAT_UNKNOWN) && !directives_applied(place.importer, node) &&
           !g_hash_table_contains(place.importer->reach->error_names, meaning.name) &&
           !g_str_has_prefix(meaning.name, "__") && !settle_truth(place, node).holds &&
           !settle_truth(place, node).fails;
}

// The event loop's dealings with the world outside are not modelled.
static bool is_loop_edge(Place place, const Syntax *node) {
    static const char *const edges[] = {"add_reader",
                                        "add_signal_handler",
                                        "add_writer",
                                        "call_exception_handler",
                                        "connect_read_pipe",
                                        "connect_write_pipe",
                                        "create_connection",
                                        "create_datagram_endpoint",
                                        "create_server",
                                        "create_unix_connection",
                                        "create_unix_server",
                                        "getaddrinfo",
                                        "getnameinfo",
                                        "remove_reader",
                                        "remove_signal_handler",
                                        "remove_writer",
                                        "set_debug",
                                        "set_exception_handler",
                                        "start_tls",
                                        "subprocess_exec",
                                        "subprocess_shell",
                                        NULL};
    const char *name = syntax_text(node, "attr");
    return (g_str_has_prefix(name, "sock_") || g_strv_contains(edges, name)) &&
           !g_hash_table_contains(place.importer->reach->functions, name) &&
           strstr(importer_label(place.importer, syntax_field(node, "value")), "loop");
}

static bool any_may_be_unknown(Place place, const Syntax *node, const char *field) {
    SYNTAX_EACH (item, node, field)
        if (may_be_unknown(place, item))
            return true;
    return !syntax_first(node, field) && may_be_unknown(place, syntax_field(node, field));
}

static bool call_may_be_unknown(Place place, const Syntax *call) {
    static const char *const passers[] = {"abs",
                                          "bool",
                                          "bytes",
                                          "float",
                                          "getattr",
                                          "int",
                                          "len",
                                          "max",
                                          "min",
                                          "next",
                                          "range",
                                          "round",
                                          "sum",
                                          "asyncio.wait_for",
                                          "asyncio.wait_for_ms",
                                          "asyncio.shield",
                                          NULL};
    const Assumed *assumed = directives_applied(place.importer, call);
    const Syntax *callee = syntax_field(call, "func");
    if (assumed)
        return !assumed->returns;
    if (g_strv_contains(passers, outside_name_of(place, callee)))
        return any_may_be_unknown(place, call, "args");
    return may_be_unknown(place, callee) ||
           g_hash_table_contains(place.importer->reach->unknown_results, syntax_last_name(callee));
}

static bool reference_may_be_unknown(Place place, const Syntax *node) {
    Meanings meanings = meanings_of(place, node);
    for (const Meaning *meaning = meanings.at; meaning < meanings.at + meanings.count; meaning++) {
        if (meaning->variable ? meaning->variable->may_be_unknown
                              : is_unknown_name(place, node, *meaning))
            return true;
        if (meaning->kind == MEANS_VALUE &&
            (g_hash_table_contains(place.importer->reach->unknown_attributes,
                                   syntax_text(node, "attr")) ||
             may_be_unknown(place, syntax_field(node, "value"))))
            return true;
    }
    return false;
}

bool may_be_unknown(Place place, const Syntax *node) {
    switch (syntax_kind(node)) {
    case AST_Name:
    case AST_Attribute:
        return is_loop_edge(place, node) || reference_may_be_unknown(place, node);
    case AST_Call:
        return call_may_be_unknown(place, node);
    case AST_Await:
    case AST_Subscript:
    case AST_NamedExpr:
        return any_may_be_unknown(place, node, "value");
    case AST_UnaryOp:
        return !syntax_is(node, "op", "Not") && any_may_be_unknown(place, node, "operand");
    case AST_BinOp:
        return any_may_be_unknown(place, node, "left") || any_may_be_unknown(place, node, "right");
    case AST_Compare:
        return !g_str_has_prefix(cJSON_IsString(syntax_first(node, "ops"))
                                     ? syntax_first(node, "ops")->valuestring
                                     : "",
                                 "Is") &&
               (any_may_be_unknown(place, node, "left") ||
                any_may_be_unknown(place, node, "comparators"));
    case AST_BoolOp:
        return any_may_be_unknown(place, node, "values");
    case AST_IfExp:
        return any_may_be_unknown(place, node, "body") || any_may_be_unknown(place, node, "orelse");
    default:
        return false;
    }
}

static bool surely(Place place, const Syntax *node, uint32_t depth);

static bool variable_is_surely_unknown(Place place, Variable *variable, uint32_t depth) {
    if (variable->surely_unknown || !variable->may_be_unknown || depth > MAX_VARIABLES_FOLLOWED)
        return variable->surely_unknown == VERDICT_YES;
    variable->surely_unknown = VERDICT_NO;
    for (guint i = 0; i < variable->definitions->len; i++) {
        const Definition *definition = definition_at(variable, i);
        if (definition->statement || !variable->starts_unknown
                ? !surely(place_in(place, definition->scope), definition->value, depth + 1)
                : variable->may_be_known)
            return false;
    }
    bool is_patched = g_hash_table_contains(place.importer->patched, variable->name);
    variable->surely_unknown = is_patched ? VERDICT_NO : VERDICT_YES;
    return !is_patched;
}

static bool surely(Place place, const Syntax *node, uint32_t depth) {
    SyntaxKind kind = syntax_kind(node);
    if (kind == AST_Await)
        return surely(place, syntax_field(node, "value"), depth + 1);
    if (kind == AST_Call) {
        const Assumed *assumed = directives_applied(place.importer, node);
        return assumed ? !assumed->returns : surely(place, syntax_field(node, "func"), depth + 1);
    }
    Meaning meaning = meaning_of(place, node);
    if (meaning.variable)
        return variable_is_surely_unknown(place, meaning.variable, depth);
    // Each runtime may have a model of its own.
    if (syntax_is_reference(node) && meanings_of(place, node).count > 1)
        return false;
    // The program may have put something of its own on an unknown object.
    for (const Syntax *part = node; syntax_kind(part) == AST_Attribute;
         part = syntax_field(part, "value"))
        if (g_hash_table_contains(place.importer->stored, syntax_text(part, "attr")))
            return false;
    return is_unknown_name(place, node, meaning) || is_loop_edge(place, node) ||
           (kind == AST_Attribute && meaning.kind == MEANS_VALUE &&
            surely(place, syntax_field(node, "value"), depth + 1));
}

bool is_surely_unknown(Place place, const Syntax *node) {
    return surely(place, node, 0);
}

GPtrArray *positional_parameters(const Syntax *function) {
    GPtrArray *parameters = g_ptr_array_new();
    SYNTAX_EACH (parameter, syntax_field(function, "args"), "posonlyargs")
        g_ptr_array_add(parameters, parameter);
    SYNTAX_EACH (parameter, syntax_field(function, "args"), "args")
        g_ptr_array_add(parameters, parameter);
    return parameters;
}

// These return whether they have learnt something.
static bool pass_argument(Place place, Syntax *argument, Variable *parameter) {
    if (parameter && parameter->awaited)
        flow_mark_awaited(place, argument);
    if (!parameter || parameter->may_be_unknown || !may_be_unknown(place, argument))
        return false;
    parameter->may_be_unknown = true;
    return true;
}

static bool flow_into_function(Place place, const Syntax *call, const Scope *function) {
    g_autoptr(GPtrArray) parameters = positional_parameters(function->node);
    guint next = function->parent->kind == SCOPE_CLASS && parameters->len &&
                 (syntax_is(parameters->pdata[0], "arg", "self") ||
                  syntax_is(parameters->pdata[0], "arg", "cls"));
    bool learnt = false;
    SYNTAX_EACH (argument, call, "args")
        if (next < parameters->len)
            learnt |=
                pass_argument(place, argument,
                              scope_own(function, syntax_text(parameters->pdata[next++], "arg")));
    SYNTAX_EACH (keyword, call, "keywords")
        learnt |= pass_argument(place, syntax_field(keyword, "value"),
                                scope_own(function, syntax_text(keyword, "arg")));
    return learnt;
}

static bool flow_through_call(Place place, const Syntax *call) {
    const Syntax *callee = syntax_field(call, "func");
    if (syntax_is(callee, "attr", "append") || syntax_is(callee, "attr", "add")) {
        const Variable *list = meaning_of(place, syntax_field(callee, "value")).variable;
        if (list && list->awaited)
            flow_mark_awaited(place, syntax_first(call, "args"));
    }
    const GPtrArray *functions =
        g_hash_table_lookup(place.importer->reach->functions, syntax_last_name(callee));
    if (!functions || meaning_of(place, callee).kind == MEANS_OUTSIDE)
        return false;
    const Scope *named = meaning_definition(place, callee);
    if (named && named->kind == SCOPE_FUNCTION)
        return flow_into_function(place, call, named);
    bool learnt = false;
    for (guint i = 0; i < MIN(functions->len, MAX_ROUNDS); i++)
        learnt |= flow_into_function(place, call, functions->pdata[i]);
    return learnt;
}

static bool flow_through(Place place, const Syntax *node) {
    Reach *reach = place.importer->reach;
    if (syntax_kind(node) == AST_Call)
        return flow_through_call(place, node);
    const Syntax *target = syntax_first(node, "targets") ? syntax_first(node, "targets")
                                                         : syntax_field(node, "target");
    bool is_member = syntax_kind(target) == AST_Attribute || place.scope->kind == SCOPE_CLASS;
    if ((target && !is_member && !syntax_field(target, "elts")) ||
        !may_be_unknown(place, syntax_field(node, "value")))
        return false;
    if (!target)
        return g_hash_table_add(reach->unknown_results,
                                (char *)syntax_text(place.scope->node, "name"));
    bool learnt =
        is_member && g_hash_table_add(reach->unknown_attributes, (char *)syntax_last_name(target));
    SYNTAX_EACH (part, target, "elts")
        if (syntax_kind(part) == AST_Attribute)
            learnt |= g_hash_table_add(reach->unknown_attributes, (char *)syntax_last_name(part));
    return learnt;
}

static bool flow_into_variable(Importer *importer, Variable *variable) {
    if (variable->may_be_unknown)
        return false;
    variable->may_be_unknown = variable->starts_unknown;
    for (guint i = 0; i < variable->definitions->len && !variable->may_be_unknown; i++) {
        const Definition *definition = definition_at(variable, i);
        Place place = {importer, definition->scope,
                       definition_live(definition) & importer->supported};
        variable->may_be_unknown = may_be_unknown(place, definition->value);
    }
    return variable->may_be_unknown;
}

void flow_solve(Importer *importer) {
    const Reach *reach = importer->reach;
    bool learnt = true;
    for (int round = 0; learnt && round < MAX_ROUNDS; round++) {
        learnt = false;
        for (guint i = 0; i < reach->variables->len; i++)
            learnt |= flow_into_variable(importer, reach->variables->pdata[i]);
        for (guint i = 0; i < reach->flows->len; i++) {
            Found flow = g_array_index(reach->flows, Found, i);
            learnt |= flow_through(place_on(flow.place, importer->supported), flow.node);
        }
    }
}
