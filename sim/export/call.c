// Calls, some of which go through the harness.
#include "export/printer.h"

#include <string.h>

static bool are_literals(Nodes items) {
    for (uint32_t i = 0; i < items.count; i++)
        if (items.at[i]->kind > NODE_STRING)
            return false;
    return true;
}

static bool is_keyword(const Printer *printer, const Node *node, const char *name) {
    return node->kind == NODE_KEYWORD && strcmp(text_of(printer, node->symbol), name) == 0;
}

void print_call(Printer *printer, const Node *call) {
    Nodes items = call->items;
    bool makes_task = is_builtin(call->first, BUILTIN_TASK) && !is_for_board(printer);
    if (makes_task)
        put_helper(printer, "_listed(");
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
    } else if (!print_text_method(printer, call->first)) {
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
    put(printer, makes_task ? "))" : ")");
}

void print_keyword(Printer *printer, const Node *keyword) {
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

void print_choose(Printer *printer, Nodes items) {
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
