// Functions and classes: as `def` and `class` where Python lets them be, and otherwise as values.
#include "export/printer.h"

#include <string.h>

static bool needs_a_statement(Printer *printer, const Node *node, void *context) {
    (void)context;
    return node->kind == NODE_BIND ||
           (is_nested_function(printer, node) && !is_lambda(printer, node->index));
}

bool is_lambda(Printer *printer, FunctionId id) {
    const Function *function = function_of(printer, id);
    Nodes body = function->body;
    return function->parent && function->kind == FUNCTION_PLAIN &&
           strcmp(text_of(printer, function->name), "<lambda>") == 0 && body.count == 1 &&
           body.at[0]->kind == NODE_RETURN && body.at[0]->first &&
           !nodes_any(printer, body, needs_a_statement, NULL);
}

static uint32_t parameter_count(const Function *function) {
    return function->positional_count + function->keyword_only_count + function->takes_rest +
           function->takes_keywords;
}

static void print_parameters(Printer *printer, FunctionId id) {
    const Function *function = function_of(printer, id);
    const char **names = printer->local_names[id];
    uint32_t named = function->positional_count + function->keyword_only_count;
    const char *separator = "";
    for (uint32_t i = 0; i <= named; i++) {
        if (i == function->positional_count && (function->takes_rest || i < named)) {
            g_string_append_printf(printer->out, "%s*%s", separator,
                                   function->takes_rest ? names[named] : "");
            separator = ", ";
        }
        if (i == named)
            break;
        put(printer, separator);
        put(printer, names[i]);
        separator = ", ";
        if (function->defaults.count && function->defaults.at[i]) {
            put(printer, "=");
            print_expression(printer, function->defaults.at[i], PRECEDENCE_CONDITIONAL);
        }
    }
    if (function->takes_keywords)
        g_string_append_printf(printer->out, "%s**%s", separator,
                               names[named + function->takes_rest]);
}

// The variables that a function assigns.
typedef struct Stores {
    GHashTable *names;
    GString *globals;
    GString *nonlocals;
} Stores;

static void note_target(Printer *printer, const Node *target, Stores *stores) {
    if (is_variable(target)) {
        const char *name = variable_name(printer, target);
        GString *list = target->kind == NODE_GLOBAL ? stores->globals : stores->nonlocals;
        if (g_hash_table_add(stores->names, (char *)name) &&
            (target->kind == NODE_GLOBAL || target->depth))
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", name);
    } else if (target && target->kind == NODE_STARRED) {
        note_target(printer, target->first, stores);
    } else if (target && (target->kind == NODE_LIST || target->kind == NODE_TUPLE)) {
        for (uint32_t i = 0; i < target->items.count; i++)
            note_target(printer, target->items.at[i], stores);
    }
}

static bool note_stores(Printer *printer, const Node *node, void *stores) {
    switch (node->kind) {
    case NODE_ASSIGN:
    case NODE_UPDATE:
    case NODE_DELETE:
    case NODE_BIND:
        note_target(printer, node->first, stores);
        return false;
    case NODE_FOR:
    case NODE_ASYNC_FOR:
    case NODE_HANDLER:
    case NODE_WITH:
    case NODE_ASYNC_WITH:
        note_target(printer, node->second, stores);
        return false;
    default:
        return false;
    }
}

static void print_declaration(Printer *printer, const char *before, const char *names,
                              const char *after) {
    if (*names) {
        print_line(printer, before);
        g_string_append_printf(printer->out, "%s%s\n", names, after);
    }
}

static void print_declarations(Printer *printer, Nodes opening) {
    const Function *function = function_of(printer, printer->function);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) globals = g_string_new(NULL);
    g_autoptr(GString) nonlocals = g_string_new(NULL);
    Stores stores = {names, globals, nonlocals};
    nodes_any(printer, opening, note_stores, &stores);
    nodes_any(printer, function->body, note_stores, &stores);
    print_declaration(printer, "global ", globals->str, "");
    print_declaration(printer, "nonlocal ", nonlocals->str, "");
    for (uint32_t i = parameter_count(function); i < function->local_count; i++)
        if (!g_hash_table_contains(names, printer->local_names[printer->function][i]))
            print_declaration(printer, "", printer->local_names[printer->function][i], ": object");
}

static void print_def(Printer *printer, FunctionId id, const char *name) {
    const Function *function = function_of(printer, id);
    bool is_async =
        function->kind == FUNCTION_COROUTINE || function->kind == FUNCTION_ASYNC_GENERATOR;
    Nodes opening = id == printer->main ? function_of(printer, printer->program->set_globals)->body
                                        : (Nodes){0};
    printer->function_names[id] = name;
    print_line(printer, is_async ? "async def " : "def ");
    put(printer, name);
    put(printer, "(");
    print_parameters(printer, id);
    put(printer, "):\n");

    FunctionId outer = printer->function;
    uint32_t indent = printer->indent++;
    printer->function = id;
    print_declarations(printer, opening);
    if (printer->recorded && is_async) {
        print_line(printer, "with _R:\n");
        printer->indent++;
    }
    print_statements(printer, opening);
    print_statements(printer, function->body);
    if (!opening.count && !function->body.count)
        print_line(printer, "pass\n");
    printer->function = outer;
    printer->indent = indent;
    print_blank_lines(printer);
}

// The name may have been taken, or be private, which a class around it would mangle.
static void print_own_name(Printer *printer, FunctionId id, const char *name) {
    const char *own = text_of(printer, function_of(printer, id)->name);
    if (strcmp(name, own) == 0 || *own == '<' || is_for_board(printer))
        return;
    print_line(printer, name);
    put(printer, ".__name__ = ");
    write_string(printer->out, own);
    put(printer, "\n");
}

void print_function(Printer *printer, FunctionId id, const char *name) {
    print_blank_lines(printer);
    print_def(printer, id, name);
}

// Puts a `def` before the statement that is being written.
static const char *hoist_function(Printer *printer, FunctionId id) {
    const char *own = text_of(printer, function_of(printer, id)->name);
    const char *name = name_fresh(printer, own);
    g_autoptr(GString) definition = g_string_new(NULL);
    GString *out = printer->out;
    Hoisting hoisting = printer->hoisting;
    uint32_t indent = printer->indent;
    printer->out = definition;
    printer->hoisting.offset = 0;
    printer->indent = hoisting.indent;
    print_def(printer, id, name);
    print_own_name(printer, id, name);
    printer->out =
        g_string_insert_len(out, (gssize)hoisting.offset, definition->str, (gssize)definition->len);
    printer->hoisting.offset = hoisting.offset + definition->len;
    printer->indent = indent;
    return name;
}

void print_function_value(Printer *printer, FunctionId id) {
    const Function *function = function_of(printer, id);
    if (!is_lambda(printer, id)) {
        const char *name =
            function->parent ? hoist_function(printer, id) : printer->function_names[id];
        put(printer, name);
        return;
    }
    put(printer, parameter_count(function) ? "lambda " : "lambda");
    print_parameters(printer, id);
    put(printer, ": ");
    FunctionId outer = printer->function;
    printer->function = id;
    print_expression(printer, function->body.at[0]->first, PRECEDENCE_LAMBDA);
    printer->function = outer;
}

static void print_bases(Printer *printer, const Node *class) {
    for (uint32_t i = 0; i < class->items.count; i++) {
        put(printer, i ? ", " : "");
        print_through(printer, "_classes", class->items.at[i], PRECEDENCE_LAMBDA);
    }
}

void print_class_value(Printer *printer, const Node *class) {
    put(printer, "type(");
    write_string(printer->out, text_of(printer, class->symbol));
    put(printer, ", (");
    print_bases(printer, class);
    put(printer, class->items.count == 1 ? ",), {" : "), {");
    for (uint32_t i = 0; i < class->body.count; i++) {
        put(printer, i ? ", " : "");
        write_string(printer->out, text_of(printer, class->body.at[i]->symbol));
        put(printer, ": ");
        print_expression(printer, class->body.at[i]->first, PRECEDENCE_LAMBDA);
    }
    put(printer, "})");
}

// The body of a `class` is a scope: its members hide the variables around it, and it cannot await.
static bool is_unfit_for_class(Printer *printer, const Node *node, void *context) {
    const Node *class = context;
    if (node->kind == NODE_BIND || (node->kind >= NODE_CHOOSE && node->kind <= NODE_YIELD_FROM))
        return true;
    const char *name =
        is_nested_function(printer, node) ? NULL : implied_name(printer, node, printer->function);
    for (uint32_t i = 0; name && i < class->body.count; i++) {
        const char *member = text_of(printer, class->body.at[i]->symbol);
        if (strlen(member) == strcspn(name, ".") && g_str_has_prefix(name, member))
            return true;
    }
    return false;
}

static bool print_class(Printer *printer, const char *name, const Node *class) {
    for (uint32_t i = 0; i < class->body.count; i++)
        if (!is_identifier(printer, text_of(printer, class->body.at[i]->symbol)) ||
            node_any(printer, class->body.at[i]->first, is_unfit_for_class, (Node *)class))
            return false;
    print_blank_lines(printer);
    print_line(printer, "class ");
    put(printer, name);
    put(printer, class->items.count ? "(" : "");
    print_bases(printer, class);
    put(printer, class->items.count ? "):\n" : ":\n");
    printer->indent++;
    for (uint32_t i = 0; i < class->body.count; i++) {
        const Node *member = class->body.at[i];
        if (print_definition(printer, text_of(printer, member->symbol), member->first))
            continue;
        print_line(printer, text_of(printer, member->symbol));
        put(printer, " = ");
        print_expression(printer, member->first, PRECEDENCE_LAMBDA);
        put(printer, "\n");
    }
    if (!class->body.count)
        print_line(printer, "pass\n");
    printer->indent--;
    print_blank_lines(printer);
    return true;
}

static bool is_decorating(const Node *node) {
    if (node->kind != NODE_CALL || node->items.count != 1)
        return false;
    // MicroPython takes only a name, or a call of one.
    const Node *name = node->first->kind == NODE_CALL ? node->first->first : node->first;
    return name->kind == NODE_BUILTIN || is_variable(name);
}

bool print_definition(Printer *printer, const char *name, const Node *value) {
    if (value->kind == NODE_CLASS)
        return strcmp(name, text_of(printer, value->symbol)) == 0 &&
               print_class(printer, name, value);
    const Node *inner = value;
    while (is_decorating(inner))
        inner = inner->items.at[0];
    if (!is_nested_function(printer, inner) || is_lambda(printer, inner->index) ||
        (inner != value &&
         strcmp(name, text_of(printer, function_of(printer, inner->index)->name)) != 0))
        return false;
    print_blank_lines(printer);
    for (; value != inner; value = value->items.at[0]) {
        print_line(printer, "@");
        print_expression(printer, value->first, PRECEDENCE_PRIMARY);
        put(printer, "\n");
    }
    print_def(printer, inner->index, name);
    if (program_mentions(printer->program, "__name__"))
        print_own_name(printer, inner->index, name);
    return true;
}
