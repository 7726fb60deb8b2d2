// Python's statements.
#include "export/printer.h"

void print_line(Printer *printer, const char *beginning) {
    for (uint32_t level = 0; level < printer->indent; level++)
        put(printer, "    ");
    put(printer, beginning);
}

void print_blank_lines(Printer *printer) {
    GString *out = printer->out;
    size_t ends = 0;
    while (ends < out->len && out->str[out->len - 1 - ends] == '\n')
        ends++;
    if (printer->recorded || ends == out->len || out->str[out->len - 1 - ends] == ':')
        return;
    for (; ends < (printer->indent ? 2 : 3); ends++)
        put(printer, "\n");
}

static void print_block(Printer *printer, Nodes statements) {
    put(printer, ":\n");
    printer->indent++;
    print_statements(printer, statements);
    if (!statements.count)
        print_line(printer, "pass\n");
    printer->indent--;
}

// The block of an `except` or a `finally`.
static void print_reporting_block(Printer *printer, const Node *node) {
    if (!printer->recorded || printer->program->functions[printer->function].is_model) {
        print_block(printer, node->body);
        return;
    }
    put(printer, ":\n");
    printer->indent++;
    // MicroPython's sys.exc_info() can forget the exception.
    bool raises_again = node->kind == NODE_HANDLER && is_for_board(printer);
    if (raises_again) {
        print_line(printer, "try: raise\n");
        print_line(printer, "except BaseException as _caught: _R.caught(");
    } else {
        print_line(printer, node->kind == NODE_HANDLER ? "_R.caught(" : "_R.cleaning(");
    }
    g_string_append_printf(printer->out, "%u%s)\n", node->site, raises_again ? ", _caught" : "");
    print_statements(printer, node->body);
    printer->indent--;
}

static void print_else(Printer *printer, Nodes otherwise) {
    if (otherwise.count) {
        print_line(printer, "else");
        print_block(printer, otherwise);
    }
}

static void print_optional(Printer *printer, const char *before, const Node *node) {
    if (node) {
        put(printer, before);
        print_expression(printer, node, PRECEDENCE_LAMBDA);
    }
}

static void print_classes(Printer *printer, const Node *node) {
    if (node) {
        put(printer, " ");
        print_through(printer, "_classes", node, PRECEDENCE_LAMBDA);
    }
}

static void print_if(Printer *printer, const Node *node) {
    for (const char *keyword = "if";; keyword = "elif") {
        print_line(printer, keyword);
        print_optional(printer, " ", node->first);
        print_block(printer, node->body);
        if (node->otherwise.count != 1 || node->otherwise.at[0]->kind != NODE_IF)
            break;
        node = node->otherwise.at[0];
    }
    print_else(printer, node->otherwise);
}

static void print_loop(Printer *printer, const Node *loop) {
    if (loop->kind == NODE_WHILE) {
        print_line(printer, "while ");
    } else {
        print_line(printer, loop->kind == NODE_FOR ? "for " : "async for ");
        if (loop->second)
            print_target(printer, loop->second);
        else
            put(printer, printer->spare_name);
        put(printer, " in ");
    }
    if (loop->kind == NODE_ASYNC_FOR)
        print_watched(printer, loop, "iterable", PRECEDENCE_CONDITIONAL);
    else
        print_expression(printer, loop->first, PRECEDENCE_CONDITIONAL);
    print_block(printer, loop->body);
    print_else(printer, loop->otherwise);
}

static void print_try(Printer *printer, const Node *node) {
    // Where there is no except*, it can stand only in a branch that is never taken.
    bool is_starred = node->kind == NODE_TRY_STAR && (runtime_bit(printer->runtime) & SINCE_3_11);
    print_line(printer, "try");
    print_block(printer, node->body);
    for (uint32_t i = 0; i < node->items.count; i++) {
        const Node *handler = node->items.at[i];
        print_line(printer, is_starred ? "except*" : "except");
        if (!handler->first && (handler->second || is_starred || i + 1 < node->items.count))
            put(printer, " BaseException");
        print_classes(printer, handler->first);
        print_optional(printer, " as ", handler->second);
        print_reporting_block(printer, handler);
    }
    print_else(printer, node->otherwise);
    if (node->third) {
        print_line(printer, "finally");
        print_reporting_block(printer, node->third);
    }
}

static void print_with(Printer *printer, const Node *node) {
    print_line(printer, node->kind == NODE_WITH ? "with " : "async with ");
    // `with (a, b):` would be two managers.
    bool is_tuple = node->first->kind == NODE_TUPLE;
    put(printer, is_tuple ? "(" : "");
    if (node->kind == NODE_WITH)
        print_expression(printer, node->first, PRECEDENCE_CONDITIONAL);
    else
        print_watched(printer, node, "manager", PRECEDENCE_CONDITIONAL);
    put(printer, is_tuple ? ")" : "");
    print_optional(printer, " as ", node->second);
    print_block(printer, node->body);
}

static void print_simple_statement(Printer *printer, const Node *node) {
    switch (node->kind) {
    case NODE_ASSIGN:
        print_target(printer, node->first);
        put(printer, " = ");
        print_unpacked(printer, node->first, node->second);
        break;
    case NODE_UPDATE:
        print_target(printer, node->first);
        g_string_append_printf(printer->out, " %s", operator_spellings[node->index]);
        print_optional(printer, "= ", node->second);
        break;
    case NODE_DELETE:
        print_optional(printer, "del ", node->first);
        break;
    case NODE_RAISE:
        put(printer, "raise");
        print_classes(printer, node->first);
        print_optional(printer, " from ", node->second);
        break;
    case NODE_RETURN:
        put(printer, "return");
        print_optional(printer, " ", node->first);
        break;
    case NODE_BREAK:
    case NODE_CONTINUE:
        put(printer, node->kind == NODE_BREAK ? "break" : "continue");
        break;
    case NODE_ASSERT:
        print_optional(printer, "assert ", node->first);
        print_optional(printer, ", ", node->second);
        break;
    case NODE_YIELD:
        put(printer, "yield");
        print_optional(printer, " ", node->first);
        break;
    default:
        print_expression(printer, node, PRECEDENCE_LAMBDA);
    }
}

static void print_statement(Printer *printer, const Node *node) {
    switch (node->kind) {
    case NODE_IF:
        print_if(printer, node);
        break;
    case NODE_WHILE:
    case NODE_FOR:
    case NODE_ASYNC_FOR:
        print_loop(printer, node);
        break;
    case NODE_TRY:
    case NODE_TRY_STAR:
        print_try(printer, node);
        break;
    case NODE_WITH:
    case NODE_ASYNC_WITH:
        print_with(printer, node);
        break;
    default:
        if (node->kind == NODE_ASSIGN && is_variable(node->first) &&
            print_definition(printer, variable_name(printer, node->first), node->second))
            break;
        print_line(printer, "");
        print_simple_statement(printer, node);
        put(printer, "\n");
    }
}

void print_statements(Printer *printer, Nodes statements) {
    Hoisting outer = printer->hoisting;
    for (uint32_t i = 0; i < statements.count; i++) {
        printer->hoisting = (Hoisting){printer->out->len, printer->indent};
        print_statement(printer, statements.at[i]);
    }
    printer->hoisting = outer;
}
