// Formatted text, as an f-string or a call of format().
#include "export/printer.h"

#include <string.h>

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
void print_format(Printer *printer, const Node *format) {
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
