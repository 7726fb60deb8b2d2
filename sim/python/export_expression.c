// Python's expressions, with no more brackets than they need.
#include "python/export_printer.h"

#include <string.h>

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

static void print_after(Printer *printer, const char *before, const Node *node, Precedence least) {
    put(printer, before);
    if (node)
        print_expression(printer, node, least);
}

void print_items(Printer *printer, Nodes items) {
    for (uint32_t i = 0; i < items.count; i++)
        print_after(printer, i ? ", " : "", items.at[i], PRECEDENCE_LAMBDA);
}

static void print_bracketed(Printer *printer, const char *open, Nodes items, const char *close) {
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

static bool are_literals(Nodes items) {
    for (uint32_t i = 0; i < items.count; i++)
        if (items.at[i]->kind > NODE_STRING)
            return false;
    return true;
}

static bool is_keyword(const Printer *printer, const Node *node, const char *name) {
    return node->kind == NODE_KEYWORD && strcmp(text_of(printer, node->symbol), name) == 0;
}

static void print_call(Printer *printer, const Node *call) {
    Nodes items = call->items;
    if (is_builtin(call->first, BUILTIN_LOG) && are_literals(items)) {
        put(printer, "print");
    } else if (is_builtin(call->first, BUILTIN_SET) && !is_for_board(printer)) {
        put_helper(printer, "TaskSet");
    } else if (needs_lenience(printer, call)) {
        put_helper(printer, "_lenient");
        print_bracketed(printer, "(", (Nodes){(const Node *[]){call->first}, 1}, ")");
    } else if (is_builtin(call->first, BUILTIN_CREATE_TASK) && is_for_board(printer) &&
               items.count == 2 && is_keyword(printer, items.at[1], "name")) {
        put_helper(printer, "named");
        print_after(printer, "(asyncio.create_task(", items.at[0], PRECEDENCE_LAMBDA);
        print_after(printer, "), ", items.at[1]->first, PRECEDENCE_LAMBDA);
        put(printer, ")");
        return;
    } else {
        print_expression(printer, call->first, PRECEDENCE_PRIMARY);
    }
    put(printer, "(");
    for (uint32_t i = 0; i < items.count; i++) {
        put(printer, i ? ", " : "");
        // The tree has one builtin for the class Task and for the function that makes one.
        if (is_builtin(call->first, BUILTIN_ISINSTANCE) &&
            is_builtin(items.at[i], BUILTIN_CREATE_TASK))
            put(printer, "asyncio.Task");
        else
            print_through(printer, argument_adapter(call->first, i), items.at[i],
                          PRECEDENCE_LAMBDA);
    }
    put(printer, ")");
}

static void print_keyword(Printer *printer, const Node *keyword) {
    const char *name = text_of(printer, keyword->symbol);
    if (!is_identifier(printer, name))
        name = g_hash_table_lookup(printer->parameters, name);
    if (name) {
        put(printer, name);
        print_after(printer, "=", keyword->first, PRECEDENCE_LAMBDA);
        return;
    }
    put(printer, "**{");
    write_string(printer->out, text_of(printer, keyword->symbol));
    print_after(printer, ": ", keyword->first, PRECEDENCE_LAMBDA);
    put(printer, "}");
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

static bool is_dotted_name(Printer *printer, const Node *node) {
    while (node->kind == NODE_ATTRIBUTE && is_identifier(printer, text_of(printer, node->symbol)))
        node = node->first;
    return is_variable(node);
}

static void print_template_text(Printer *printer, Symbol symbol) {
    size_t start = printer->out->len;
    write_escaped(printer->out, printer->program->strings[symbol], "");
    for (size_t at = printer->out->len; at-- > start;)
        if (strchr("{}", printer->out->str[at]))
            g_string_insert_c(printer->out, (gssize)at, printer->out->str[at]);
}

// Before 3.12, and on MicroPython, an f-string cannot hold just any expression.
static void print_format(Printer *printer, const Node *format) {
    bool is_inline = true;
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (uint32_t i = 0; i < format->items.count; i++) {
        const Node *item = format->items.at[i];
        if (item->kind != NODE_FIELD)
            continue;
        is_inline = is_inline && !item->second && is_dotted_name(printer, item->first);
        g_ptr_array_add(arguments, (Node *)item->first);
        if (item->second)
            g_ptr_array_add(arguments, (Node *)item->second);
    }
    put(printer, is_inline ? "f\"" : "\"");
    for (uint32_t i = 0; i < format->items.count; i++) {
        const Node *item = format->items.at[i];
        if (item->kind != NODE_FIELD) {
            print_template_text(printer, item->symbol);
            continue;
        }
        print_after(printer, "{", is_inline ? item->first : NULL, PRECEDENCE_PRIMARY);
        put(printer, item->index == 'r' ? "!r" : item->index == 's' ? "!s" : "");
        put(printer, item->second ? ":{}}" : "}");
    }
    put(printer, "\"");
    if (!is_inline)
        print_bracketed(printer, ".format(",
                        (Nodes){(const Node **)arguments->pdata, arguments->len}, ")");
}

static void print_choose(Printer *printer, Nodes items) {
    printer->used[BUILTIN_CHOOSE] = true;
    if (are_literals(items) || items.count == 1) {
        print_bracketed(printer, "[", items, "]");
        g_string_append_printf(printer->out, "[choose(%u)]", items.count);
        return;
    }
    for (uint32_t i = 0; i < items.count; i++) {
        print_after(printer, i ? " else " : "(", items.at[i], PRECEDENCE_OR);
        if (i == 0)
            g_string_append_printf(printer->out,
                                   items.count == 2 ? " if choose(%u) == 0"
                                                    : " if (_chosen := choose(%u)) == 0",
                                   items.count);
        else if (i + 1 < items.count)
            g_string_append_printf(printer->out, " if _chosen == %u", i);
    }
    put(printer, ")");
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
    bool needs_brackets = precedence_of(printer, node) < least;
    put(printer, needs_brackets ? "(" : "");
    print_bare(printer, node);
    put(printer, needs_brackets ? ")" : "");
}
