// Python takes no stand-in for a class, a number or a length. So where a program has unknown
// values, what may be one goes through a function of harness/unknowns.py on its way to such a
// place.
#include "export/printer.h"

static bool is_unknown_builtin(Printer *printer, const Node *node, void *context) {
    (void)printer, (void)context;
    return node->kind == NODE_BUILTIN &&
           (node->index == BUILTIN_UNKNOWN || node->index == BUILTIN_UNMODELLED ||
            node->index == BUILTIN_OPTIONAL);
}

bool program_has_unknowns(Printer *printer) {
    for (FunctionId id = 1; id < printer->program->function_count; id++)
        if (nodes_any(printer, function_of(printer, id)->body, is_unknown_builtin, NULL))
            return true;
    return false;
}

static bool may_be_unknown(const Printer *printer, const Node *node) {
    if (!printer->has_unknowns || node->kind <= NODE_BYTES)
        return false;
    switch (node->kind) {
    case NODE_EXCEPTION:
    case NODE_KEYWORD:
    case NODE_KEYWORDS:
    case NODE_STARRED:
    case NODE_LIST:
        return false;
    case NODE_CALL:
        if (node->first->kind == NODE_BUILTIN)
            return node->first->index >= ASYNCIO_BUILTIN_COUNT;
        return node->first->kind != NODE_EXCEPTION &&
               !(node->first->kind == NODE_CALL && is_builtin(node->first->first, BUILTIN_AWAITED));
    default:
        return true;
    }
}

void print_through(Printer *printer, const char *adapter, const Node *node, Precedence least) {
    if (!adapter || !may_be_unknown(printer, node)) {
        print_expression(printer, node, least);
        return;
    }
    put_helper(printer, adapter);
    put(printer, "(");
    print_expression(printer, node, PRECEDENCE_LAMBDA);
    put(printer, ")");
}

void print_unpacked(Printer *printer, const Node *target, const Node *value) {
    if ((target->kind != NODE_LIST && target->kind != NODE_TUPLE) || value->kind == NODE_TUPLE ||
        !may_be_unknown(printer, value)) {
        print_expression(printer, value, PRECEDENCE_LAMBDA);
        return;
    }
    put_helper(printer, "_unpacked");
    put(printer, "(");
    print_expression(printer, value, PRECEDENCE_LAMBDA);
    g_string_append_printf(printer->out, ", %u)", target->items.count);
}

const char *argument_adapter(const Node *callee, uint32_t position) {
    static const struct {
        BuiltinId callee;
        uint32_t position;
        const char *adapter;
    } places[] = {
        {BUILTIN_SLEEP, 0, "_seconds"},         {BUILTIN_SLEEP_MS, 0, "_milliseconds"},
        {BUILTIN_WAIT_FOR, 1, "_limit"},        {BUILTIN_WAIT_FOR_MS, 1, "_limit_ms"},
        {BUILTIN_BUSY, 0, "_seconds"},          {BUILTIN_BUSY_MS, 0, "_milliseconds"},
        {BUILTIN_TIMEOUT, 0, "_limit"},         {BUILTIN_WAIT_FOR, 0, "_awaitable"},
        {BUILTIN_WAIT_FOR_MS, 0, "_awaitable"}, {BUILTIN_CREATE_TASK, 0, "_awaitable"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (is_builtin(callee, places[i].callee) && position == places[i].position)
            return places[i].adapter;
    return is_builtin(callee, BUILTIN_GATHER) ? "_awaitable" : NULL;
}

bool needs_lenience(const Printer *printer, const Node *call) {
    static const BuiltinId strict[] = {
        BUILTIN_LEN,        BUILTIN_INT,     BUILTIN_FLOAT, BUILTIN_BYTES, BUILTIN_BYTEARRAY,
        BUILTIN_ABS,        BUILTIN_ROUND,   BUILTIN_MIN,   BUILTIN_MAX,   BUILTIN_SUM,
        BUILTIN_SORTED,     BUILTIN_CHR,     BUILTIN_ORD,   BUILTIN_HEX,   BUILTIN_NEXT,
        BUILTIN_ISINSTANCE, BUILTIN_HASATTR, BUILTIN_FLOOR, BUILTIN_CEIL,  BUILTIN_SQRT};
    for (size_t i = 0; i < G_N_ELEMENTS(strict); i++)
        if (is_builtin(call->first, strict[i]))
            return printer->has_unknowns;
    return false;
}

bool print_lenient_operator(Printer *printer, const Node *node) {
    bool is_identity = node->index == OPERATOR_IS || node->index == OPERATOR_IS_NOT;
    bool is_template = node->index == OPERATOR_MODULO &&
                       (node->first->kind == NODE_STRING || node->first->kind == NODE_BYTES);
    if (!(is_identity || is_template) ||
        !(may_be_unknown(printer, node->first) || may_be_unknown(printer, node->second)))
        return false;
    put(printer, node->index == OPERATOR_IS_NOT ? "(not " : "");
    put_helper(printer, is_identity ? "_is" : "_filled");
    print_bracketed(printer, "(", (Nodes){(const Node *[]){node->first, node->second}, 2},
                    node->index == OPERATOR_IS_NOT ? "))" : ")");
    return true;
}

static bool is_attribute_among(const Printer *printer, const Node *node, const char *const *names) {
    return node->kind == NODE_ATTRIBUTE && g_strv_contains(names, text_of(printer, node->symbol));
}

bool makes_text(const Printer *printer, const Node *node) {
    if (!printer->has_unknowns)
        return false;
    if (node->kind != NODE_CALL)
        return node->kind == NODE_FORMAT;
    return is_builtin(node->first, BUILTIN_STR) || is_builtin(node->first, BUILTIN_REPR) ||
           is_builtin(node->first, BUILTIN_FORMAT) ||
           is_attribute_among(printer, node->first, (const char *[]){"format", NULL});
}

bool print_text_method(Printer *printer, const Node *callee) {
    static const char *const names[] = {"join", "startswith", "endswith",  "replace", "split",
                                        "find", "strip",      "partition", NULL};
    if (!printer->has_unknowns || !is_attribute_among(printer, callee, names))
        return false;
    put_helper(printer, "_text_method");
    print_after(printer, "(", callee->first, PRECEDENCE_LAMBDA);
    g_string_append_printf(printer->out, ", \"%s\")", text_of(printer, callee->symbol));
    return true;
}
