// Python's expressions, with no more brackets than they need.
#include "export/printer.h"

static Precedence operator_precedence(Operator op) {
    switch (op) {
    case OPERATOR_ADD:
    case OPERATOR_SUBTRACT:
        return PRECEDENCE_SUM;
    case OPERATOR_MULTIPLY:
    case OPERATOR_DIVIDE:
    case OPERATOR_FLOOR_DIVIDE:
    case OPERATOR_MODULO:
        return PRECEDENCE_PRODUCT;
    case OPERATOR_POWER:
        return PRECEDENCE_POWER;
    case OPERATOR_SHIFT_LEFT:
    case OPERATOR_SHIFT_RIGHT:
        return PRECEDENCE_SHIFT;
    case OPERATOR_BIT_AND:
        return PRECEDENCE_BIT_AND;
    case OPERATOR_BIT_OR:
        return PRECEDENCE_BIT_OR;
    case OPERATOR_BIT_XOR:
        return PRECEDENCE_BIT_XOR;
    case OPERATOR_NOT:
        return PRECEDENCE_NOT;
    case OPERATOR_NEGATE:
    case OPERATOR_INVERT:
        return PRECEDENCE_SIGN;
    default:
        return PRECEDENCE_COMPARISON;
    }
}

static Precedence precedence_of(Printer *printer, const Node *node) {
    switch (node->kind) {
    case NODE_INTEGER:
    case NODE_FLOAT:
        return PRECEDENCE_SIGN;
    case NODE_UNARY:
    case NODE_BINARY:
        return operator_precedence((Operator)node->index);
    case NODE_AND:
        return PRECEDENCE_AND;
    case NODE_OR:
        return PRECEDENCE_OR;
    case NODE_CONDITIONAL:
        return PRECEDENCE_CONDITIONAL;
    case NODE_AWAIT:
        return PRECEDENCE_AWAIT;
    case NODE_FUNCTION:
        return is_lambda(printer, node->index) ? PRECEDENCE_LAMBDA : PRECEDENCE_PRIMARY;
    default:
        return PRECEDENCE_PRIMARY;
    }
}

void print_after(Printer *printer, const char *before, const Node *node, Precedence least) {
    put(printer, before);
    if (node)
        print_expression(printer, node, least);
}

void print_items(Printer *printer, Nodes items) {
    for (uint32_t i = 0; i < items.count; i++)
        print_after(printer, i ? ", " : "", items.at[i], PRECEDENCE_LAMBDA);
}

void print_bracketed(Printer *printer, const char *open, Nodes items, const char *close) {
    put(printer, open);
    print_items(printer, items);
    put(printer, close);
}

void print_target(Printer *printer, const Node *target) {
    bool unpacks = target->kind == NODE_LIST || target->kind == NODE_TUPLE;
    if (unpacks && target->items.count > 1)
        print_items(printer, target->items);
    else
        print_expression(printer, target, PRECEDENCE_LAMBDA);
}

void print_watched(Printer *printer, const Node *node, const char *method, Precedence least) {
    // MicroPython awaits by iterating.
    const char *adapter = node->kind == NODE_AWAIT && is_for_board(printer) ? "_awaitable" : NULL;
    if (!printer->recorded) {
        print_through(printer, adapter, node->first, least);
        return;
    }
    put(printer, "_R.");
    put(printer, method);
    put(printer, "(");
    print_through(printer, adapter, node->first, PRECEDENCE_LAMBDA);
    g_string_append_printf(printer->out, ", %u)", node->site);
}

static void print_attribute(Printer *printer, const Node *attribute) {
    const char *name = text_of(printer, attribute->symbol);
    if (is_identifier(printer, name)) {
        print_expression(printer, attribute->first, PRECEDENCE_PRIMARY);
        put(printer, ".");
        put(printer, name);
        return;
    }
    put_helper(printer, "_Attributes");
    print_after(printer, "(", attribute->first, PRECEDENCE_LAMBDA);
    put(printer, ")[");
    write_string(printer->out, name);
    put(printer, "]");
}

static void print_binary(Printer *printer, const Node *node, const char *spelling) {
    Precedence own = precedence_of(printer, node);
    bool leans_left = own != PRECEDENCE_POWER && own != PRECEDENCE_COMPARISON;
    bool is_plain_base =
        own == PRECEDENCE_POWER && node->first->kind == NODE_INTEGER && node->first->integer >= 0;
    print_expression(printer, node->first,
                     is_plain_base ? PRECEDENCE_SIGN
                     : leans_left  ? own
                                   : own + 1);
    g_string_append_printf(printer->out, " %s ", spelling);
    print_expression(printer, node->second, own == PRECEDENCE_POWER ? PRECEDENCE_SIGN : own + 1);
}

static bool print_atom(Printer *printer, const Node *node) {
    switch (node->kind) {
    case NODE_NONE:
        put(printer, "None");
        return true;
    case NODE_BOOLEAN:
        put(printer, node->integer ? "True" : "False");
        return true;
    case NODE_RUNS_ON:
        put(printer, node->index & runtime_bit(printer->runtime) ? "True" : "False");
        return true;
    case NODE_INTEGER:
        g_string_append_printf(printer->out, "%" G_GINT64_FORMAT, node->integer);
        return true;
    case NODE_FLOAT:
        write_float(printer->out, printer->program->floats[node->index]);
        return true;
    case NODE_STRING:
        write_string(printer->out, text_of(printer, node->symbol));
        return true;
    case NODE_BYTES:
        write_bytes(printer->out, printer->program->strings[node->symbol]);
        return true;
    case NODE_LOCAL:
    case NODE_GLOBAL:
        put(printer, variable_name(printer, node));
        return true;
    case NODE_BUILTIN:
        printer->used[node->index] = true;
        put(printer, builtin_spelling(printer, (BuiltinId)node->index));
        return true;
    case NODE_EXCEPTION:
        put(printer, exception_info[node->index].python);
        return true;
    default:
        return false;
    }
}

static bool print_display(Printer *printer, const Node *node) {
    switch (node->kind) {
    case NODE_LIST:
        print_bracketed(printer, "[", node->items, "]");
        return true;
    case NODE_TUPLE:
        print_bracketed(printer, "(", node->items, node->items.count == 1 ? ",)" : ")");
        return true;
    case NODE_SET:
        put_helper(printer, is_for_board(printer) ? "set" : "TaskSet");
        print_bracketed(printer, "([", node->items, "])");
        return true;
    case NODE_DICT:
        print_bracketed(printer, "{", node->items, "}");
        return true;
    case NODE_PAIR:
        print_expression(printer, node->first, PRECEDENCE_CONDITIONAL);
        print_after(printer, ": ", node->second, PRECEDENCE_LAMBDA);
        return true;
    case NODE_STARRED:
    case NODE_KEYWORDS:
        print_after(printer, node->kind == NODE_STARRED ? "*" : "**", node->first,
                    PRECEDENCE_BIT_OR);
        return true;
    case NODE_INDEX:
        print_expression(printer, node->first, PRECEDENCE_PRIMARY);
        print_after(printer, "[", node->second, PRECEDENCE_CONDITIONAL);
        put(printer, "]");
        return true;
    case NODE_SLICE:
        print_after(printer, "", node->first, PRECEDENCE_CONDITIONAL);
        print_after(printer, ":", node->second, PRECEDENCE_CONDITIONAL);
        print_after(printer, node->third ? ":" : "", node->third, PRECEDENCE_CONDITIONAL);
        return true;
    default:
        return false;
    }
}

static bool print_operation(Printer *printer, const Node *node) {
    switch (node->kind) {
    case NODE_UNARY:
        put(printer, operator_spellings[node->index]);
        print_after(printer, node->index == OPERATOR_NOT ? " " : "", node->first,
                    precedence_of(printer, node));
        return true;
    case NODE_BINARY:
        if (!print_lenient_operator(printer, node))
            print_binary(printer, node, operator_spellings[node->index]);
        return true;
    case NODE_AND:
    case NODE_OR:
        print_binary(printer, node, node->kind == NODE_AND ? "and" : "or");
        return true;
    case NODE_CONDITIONAL:
        print_expression(printer, node->second, PRECEDENCE_OR);
        print_after(printer, " if ", node->first, PRECEDENCE_OR);
        print_after(printer, " else ", node->third, PRECEDENCE_CONDITIONAL);
        return true;
    case NODE_BIND:
        print_after(printer, "(", node->first, PRECEDENCE_PRIMARY);
        print_after(printer, " := ", node->second, PRECEDENCE_LAMBDA);
        break;
    case NODE_YIELD:
        print_after(printer, node->first ? "(yield " : "(yield", node->first, PRECEDENCE_LAMBDA);
        break;
    case NODE_YIELD_FROM:
        print_after(printer, "(yield from ", node->first, PRECEDENCE_LAMBDA);
        break;
    case NODE_RUN:
        put(printer, "asyncio.run(");
        if (node->first == printer->started)
            g_string_append_printf(printer->out, "%s(", printer->starter);
        print_expression(printer, node->first, PRECEDENCE_LAMBDA);
        put(printer, node->first == printer->started ? ")" : "");
        break;
    default:
        return false;
    }
    put(printer, ")");
    return true;
}

static void print_bare(Printer *printer, const Node *node) {
    if (print_atom(printer, node) || print_display(printer, node) || print_operation(printer, node))
        return;
    switch (node->kind) {
    case NODE_FUNCTION:
        print_function_value(printer, node->index);
        break;
    case NODE_CLASS:
        print_class_value(printer, node);
        break;
    case NODE_KEYWORD:
        print_keyword(printer, node);
        break;
    case NODE_ATTRIBUTE:
        print_attribute(printer, node);
        break;
    case NODE_CALL:
        print_call(printer, node);
        break;
    case NODE_FORMAT:
        print_format(printer, node);
        break;
    case NODE_CHOOSE:
        print_choose(printer, node->items);
        break;
    case NODE_AWAIT:
        put(printer, "await ");
        print_watched(printer, node, "wait", PRECEDENCE_PRIMARY);
        break;
    default:
        g_assert_not_reached();
    }
}

void print_expression(Printer *printer, const Node *node, Precedence least) {
    bool is_text = makes_text(printer, node);
    bool needs_brackets = is_text || precedence_of(printer, node) < least;
    if (is_text)
        put_helper(printer, "_text");
    put(printer, needs_brackets ? "(" : "");
    print_bare(printer, node);
    put(printer, needs_brackets ? ")" : "");
}
