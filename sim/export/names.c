// Gives each variable and function a Python name: its own, unless that is no identifier or would
// hide something that the script needs.
#include "export/printer.h"

#include <string.h>

static const char *const keywords[] = {
    "False",   "None",     "True",     "and",       "as",   "assert",  "async",   "await",
    "break",   "class",    "continue", "def",       "del",  "elif",    "else",    "except",
    "finally", "for",      "from",     "global",    "if",   "import",  "in",      "is",
    "lambda",  "nonlocal", "not",      "or",        "pass", "raise",   "return",  "try",
    "while",   "with",     "yield",    "__debug__", "_R",   "_chosen", "_caught", NULL};

bool nodes_any(Printer *printer, Nodes nodes, NodeTest *test, void *context) {
    for (uint32_t i = 0; i < nodes.count; i++)
        if (node_any(printer, nodes.at[i], test, context))
            return true;
    return false;
}

bool node_any(Printer *printer, const Node *node, NodeTest *test, void *context) {
    if (!node)
        return false;
    if (test(printer, node, context))
        return true;
    if (node->kind == NODE_FUNCTION)
        return nodes_any(printer, function_of(printer, node->index)->defaults, test, context);
    Nodes operands = {(const Node *[]){node->first, node->second, node->third}, 3};
    return nodes_any(printer, operands, test, context) ||
           nodes_any(printer, node->items, test, context) ||
           nodes_any(printer, node->body, test, context) ||
           nodes_any(printer, node->otherwise, test, context);
}

bool is_identifier(const Printer *printer, const char *text) {
    if (!*text || g_ascii_isdigit(*text) || g_strv_contains(keywords, text))
        return false;
    for (const char *at = text; *at; at++)
        if (!g_ascii_isalnum(*at) && *at != '_')
            return false;
    // Within a class, CPython would rewrite a private name.
    return is_for_board(printer) || !g_str_has_prefix(text, "__") || g_str_has_suffix(text, "__");
}

// `wanted` if it is free, or else the like with a number.
static const char *name_like(Printer *printer, const char *wanted, GHashTable *taken,
                             bool is_global) {
    g_autoptr(GString) name = g_string_new(g_ascii_isalpha(*wanted) ? "" : "_");
    g_string_append(name, wanted + strspn(wanted, "_"));
    g_strcanon(name->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    while (g_str_has_prefix(name->str, "__"))
        g_string_erase(name, 0, 1);
    size_t stem = name->len;
    const char *candidate = is_identifier(printer, wanted) ? wanted : name->str;
    for (uint32_t number = 2;
         !is_identifier(printer, candidate) || g_hash_table_contains(taken, candidate) ||
         (is_global && is_reserved(candidate));
         number++) {
        // Many alike would otherwise try the same numbers again and again.
        uint32_t suffix = number < 10 ? number : number + g_hash_table_size(taken);
        g_string_append_printf(g_string_truncate(name, stem),
                               stem > 1 || *name->str != '_' ? "_%u" : "%u", suffix);
        candidate = name->str;
    }
    char *kept = g_string_chunk_insert(printer->names, candidate);
    g_hash_table_add(taken, kept);
    return kept;
}

const char *name_fresh(Printer *printer, const char *wanted) {
    return name_like(printer, wanted, printer->module_names, true);
}

static const char *local_name(const Printer *printer, FunctionId function, const Node *variable) {
    for (uint32_t depth = 0; depth < variable->depth; depth++)
        function = function_of(printer, function)->parent;
    return printer->local_names[function] ? printer->local_names[function][variable->index] : NULL;
}

const char *variable_name(const Printer *printer, const Node *variable) {
    if (variable->kind == NODE_GLOBAL)
        return printer->global_names[variable->index];
    return local_name(printer, printer->function, variable);
}

typedef struct NamesInUse {
    GHashTable *names;
    FunctionId function;
} NamesInUse;

static void mention(Printer *printer, NamesInUse *mentions, const char *dotted) {
    if (dotted)
        g_hash_table_add(mentions->names, g_string_chunk_insert_len(printer->names, dotted,
                                                                    (gssize)strcspn(dotted, ".")));
}

const char *implied_name(Printer *printer, const Node *node, FunctionId function) {
    switch (node->kind) {
    case NODE_LOCAL:
        return local_name(printer, function, node);
    case NODE_GLOBAL:
        return printer->global_names[node->index];
    case NODE_FUNCTION:
        return printer->function_names[node->index];
    case NODE_BUILTIN:
        return builtin_spelling(printer, (BuiltinId)node->index);
    case NODE_EXCEPTION:
        return exception_info[node->index].python;
    case NODE_CHOOSE:
        return "choose";
    case NODE_CLASS:
        return "type";
    case NODE_FLOAT:
        return "float";
    case NODE_SET:
        return "TaskSet";
    case NODE_KEYWORD:
        return is_for_board(printer) ? "named" : NULL;
    case NODE_ATTRIBUTE:
        return is_identifier(printer, text_of(printer, node->symbol)) ? NULL : "_Attributes";
    default:
        return NULL;
    }
}

static bool note_mentions(Printer *printer, const Node *node, void *context) {
    NamesInUse *mentions = context;
    mention(printer, mentions, implied_name(printer, node, mentions->function));
    if (node->kind == NODE_BUILTIN && node->index == BUILTIN_LOG)
        mention(printer, mentions, "print");
    if (node->kind == NODE_BUILTIN && node->index == BUILTIN_SET)
        mention(printer, mentions, "TaskSet");
    if (is_nested_function(printer, node))
        nodes_any(printer, function_of(printer, node->index)->body, note_mentions,
                  &(NamesInUse){mentions->names, node->index});
    return false;
}

// Outer functions come first, so that the locals which have names by now are those that this
// function's own must not hide.
static void name_locals(Printer *printer, FunctionId id) {
    const Function *function = function_of(printer, id);
    if (printer->local_names[id])
        return;
    if (function->parent)
        name_locals(printer, function->parent);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    nodes_any(printer, function->body, note_mentions, &(NamesInUse){taken, id});
    if (id == printer->main)
        nodes_any(printer, function_of(printer, printer->program->set_globals)->body, note_mentions,
                  &(NamesInUse){taken, id});
    const char **names = g_new(const char *, function->local_count + 1);
    for (uint32_t i = 0; i < function->local_count; i++) {
        const char *own = text_of(printer, function->locals[i]);
        names[i] = name_like(printer, own, taken, false);
        if (i < function->positional_count + function->keyword_only_count &&
            !is_identifier(printer, own))
            g_hash_table_insert(printer->parameters, (char *)own, (char *)names[i]);
    }
    printer->local_names[id] = names;
}

void printer_choose_names(Printer *printer) {
    const Program *program = printer->program;
    printer->names = g_string_chunk_new(1024);
    printer->module_names = g_hash_table_new(g_str_hash, g_str_equal);
    printer->parameters = g_hash_table_new(g_str_hash, g_str_equal);
    printer->global_names = g_new0(const char *, program->global_count + 1);
    printer->function_names = g_new0(const char *, program->function_count);
    printer->local_names = g_new0(const char **, program->function_count);
    for (uint32_t i = 0; i < program->global_count; i++)
        printer->global_names[i] = name_fresh(printer, text_of(printer, program->globals[i]));
    for (FunctionId id = 1; id < program->function_count; id++)
        if (!program->functions[id].parent)
            printer->function_names[id] =
                name_fresh(printer, text_of(printer, program->functions[id].name));
    for (FunctionId id = 1; id < program->function_count; id++)
        name_locals(printer, id);
    // A function that is given a fresh name later on must not take a local's.
    for (FunctionId id = 1; id < program->function_count; id++)
        for (uint32_t i = 0; i < program->functions[id].local_count; i++)
            g_hash_table_add(printer->module_names, (char *)printer->local_names[id][i]);
    printer->spare_name = name_fresh(printer, "_");
}

void printer_free_names(Printer *printer) {
    for (FunctionId id = 0; id < printer->program->function_count; id++)
        g_free(printer->local_names[id]);
    g_free(printer->local_names);
    g_free(printer->function_names);
    g_free(printer->global_names);
    g_hash_table_unref(printer->parameters);
    g_hash_table_unref(printer->module_names);
    g_string_chunk_free(printer->names);
}
