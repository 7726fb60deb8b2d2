// Prints a program that was lowered from Python as a JSON scenario, which loads as the same tree.
// Each statement has a line, and each node is put in its most general form.
#include "program/builder.h"

#include <inttypes.h>
#include <math.h>

enum {
    DEEPEST_INDENT = 40
};

// What a function's text has to declare, since JSON's scopes follow from its assignments.
typedef struct Declarations Declarations;
struct Declarations {
    const Declarations *outer;
    const Function *function;
    GHashTable *globals;   // of Symbol
    GHashTable *nonlocals; // of Symbol
    GHashTable *assigned;  // of Symbol
};

typedef struct JsonPrinter {
    GString *out;
    const Scenario *scenario;
    const Program *program;
    Site site; // what a form inherits where it says nothing
    int indent;
    Declarations *declarations;
    const bool *is_called; // by FunctionId, or NULL to print them all
    GHashTable *lines;     // that sites were printed of, where `is_called` is given
} JsonPrinter;

static void *line_key(Symbol file, uint32_t line) {
    return GSIZE_TO_POINTER((gsize)file << 32 | line);
}

// How the node of each kind is printed. In a template, %1, %2 and %3 are its children, %s is its
// symbol, %o its operator, %i its items, and %b and %e its body and its else. A letter before a
// child says that it is a target (t), or that a literal must be wrapped to stand there (w). What
// lies between < and > is left out with a child or a list that is missing. %@ is its site.
static const char *const templates[] = {
    [NODE_RUNS_ON] = "{'runs_on': %r}",
    [NODE_CLASS] = "{'class': %s%@<, 'bases': %I>, 'members': %m}",
    [NODE_LIST] = "%i",
    [NODE_TUPLE] = "{'tuple': %i%@}",
    [NODE_SET] = "{'set_of': %i%@}",
    [NODE_DICT] = "{'dict': %i%@}",
    [NODE_PAIR] = "[%1, %2]",
    [NODE_STARRED] = "{'star': %1}",
    [NODE_KEYWORD] = "{'keyword': %s, 'value': %1}",
    [NODE_KEYWORDS] = "{'double_star': %1}",
    [NODE_ATTRIBUTE] = "{'attribute': %s%@, 'of': %1}",
    [NODE_INDEX] = "{'index': %1, 'at': %2%@}",
    [NODE_SLICE] = "{'slice': [%1, %2, %3]}",
    [NODE_CALL] = "{'apply': %w1<, 'args': %i>%@}",
    [NODE_UNARY] = "{%o: %1%@}",
    [NODE_BINARY] = "{%o: [%1, %2]%@}",
    [NODE_AND] = "{'and': [%1, %2]%@}",
    [NODE_OR] = "{'or': [%1, %2]%@}",
    [NODE_CONDITIONAL] = "{'conditional': %1, 'then': %2, 'else': %3%@}",
    [NODE_FORMAT] = "{'format': %i%@}",
    [NODE_FIELD] = "{'field': %1<, 'conversion': %c><, 'spec': %w2>}",
    [NODE_BIND] = "{'bind': %t1, 'value': %2%@}",
    [NODE_CHOOSE] = "{'choose': %i%@}",
    [NODE_AWAIT] = "{'await': %w1%@}",
    [NODE_YIELD] = "{'yield': %1%@}",
    [NODE_YIELD_FROM] = "{'yield_from': %1%@}",
    [NODE_ASSIGN] = "{'let': %t1%@, 'value': %2}",
    [NODE_UPDATE] = "{'update': %t1, 'operator': %o, 'value': %2%@}",
    [NODE_DELETE] = "{'delete': %t1%@}",
    [NODE_IF] = "{'if': %1%@, 'then': %b<, 'else': %e>}",
    [NODE_WHILE] = "{'while': %1%@, 'do': %b<, 'else': %e>}",
    [NODE_FOR] = "{'for_each': %w1<, 'as': %t2>%@, 'do': %b<, 'else': %e>}",
    [NODE_ASYNC_FOR] = "{'async_for': %w1<, 'as': %t2>%@, 'do': %b<, 'else': %e>}",
    [NODE_TRY] = "{'try': %b%@<, 'except': %h><, 'else': %e><, %3>}",
    [NODE_TRY_STAR] = "{'try': %b%@<, 'except_star': %h><, 'else': %e><, %3>}",
    [NODE_HANDLER] = "{<'type': %w1, ><'as': %t2, >'do': %b%@}",
    [NODE_FINALLY] = "'finally_source': %f, 'finally': %b",
    [NODE_WITH] = "{'plain_with': %w1<, 'as': %t2>%@, 'do': %b}",
    [NODE_ASYNC_WITH] = "{'with': %w1<, 'as': %t2>%@, 'do': %b}",
    [NODE_RAISE] = "{'raise': %w1<, 'from': %2>%@}",
    [NODE_RETURN] = "{'return': %1%@}",
    [NODE_BREAK] = "{'break': null%@}",
    [NODE_CONTINUE] = "{'continue': null%@}",
    [NODE_ASSERT] = "{'assert': %1<, 'message': %2>%@}",
    [NODE_RUN] = "{'run': %w1%@}",
};

static void print_node(JsonPrinter *printer, const Node *node);

// Nothing in the result can act on a terminal.
void write_json_string(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    g_string_append_c(out, '"');
    for (const char *at = valid ? valid : text; *at; at = g_utf8_next_char(at)) {
        gunichar character = (unsigned char)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
        if (character == '"' || character == '\\' || character == '\n')
            g_string_append_c(g_string_append_c(out, '\\'), character == '\n' ? 'n' : *at);
        else if (character >= ' ' && character <= '~')
            g_string_append_c(out, *at);
        else if (character > UINT16_MAX || g_unichar_isgraph(character))
            g_string_append_unichar(out, character);
        else
            g_string_append_printf(out, "\\u%04x", character);
    }
    g_string_append_c(out, '"');
}

static void put(JsonPrinter *printer, const char *text) {
    g_string_append(printer->out, text);
}

static void put_symbol(JsonPrinter *printer, const char *before, Symbol symbol, const char *after) {
    g_autofree char *text =
        g_strconcat(before, program_text(printer->program, symbol), after, NULL);
    write_json_string(printer->out, text);
}

static void put_break(JsonPrinter *printer, bool is_first) {
    g_string_append_printf(printer->out, "%s\n%*s", is_first ? "" : ",",
                           MIN(printer->indent, DEEPEST_INDENT), "");
}

static void put_place(JsonPrinter *printer, Site site) {
    char numbers[32];
    if (printer->is_called)
        g_hash_table_add(printer->lines, line_key(site.file, site.line));
    g_snprintf(numbers, sizeof numbers, ":%u:%u", site.line, site.column);
    put_symbol(printer, "", site.file, numbers);
}

static void put_annotations(JsonPrinter *printer, Site site, Site outer) {
    if (site.line &&
        (site.line != outer.line || site.column != outer.column || site.file != outer.file)) {
        put(printer, ", \"source\": ");
        put_place(printer, site);
    }
    if (site.assumed != outer.assumed)
        put(printer, site.assumed ? ", \"assumed\": true" : ", \"assumed\": false");
    HazardSet added = site.allowed & ~outer.allowed;
    for (HazardId id = 0; id < HAZARD_COUNT; id++)
        if (added & 1U << id)
            g_string_append_printf(printer->out, "%s\"%s\"",
                                   added & ((1U << id) - 1) ? ", " : ", \"allow\": [",
                                   hazard_info[id].name);
    put(printer, added ? "]" : "");
}

static void put_runtimes(JsonPrinter *printer, RuntimeSet runtimes) {
    const char *before = "";
    put(printer, "[");
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        bool is_all = id < RUNTIME_MICROPYTHON && (runtimes & ON_CPYTHON) == ON_CPYTHON;
        if (runtimes & runtime_bit(id) && (!is_all || id == 0)) {
            g_string_append_printf(printer->out, "%s\"%s\"", before,
                                   is_all ? "cpython" : runtime_name(id));
            before = ", ";
        }
    }
    put(printer, "]");
}

static bool is_form(const Node *node) {
    return node->kind == NODE_RUNS_ON || (node->kind >= NODE_BYTES && node->kind != NODE_LIST &&
                                          node->kind != NODE_LOCAL && node->kind != NODE_GLOBAL);
}

// Where a bare string would be taken for a name, or a literal be refused.
static void print_wrapped(JsonPrinter *printer, const Node *node) {
    bool is_wrapped =
        node && !is_form(node) && node->kind != NODE_LOCAL && node->kind != NODE_GLOBAL;
    put(printer, is_wrapped ? "{\"eval\": " : "");
    print_node(printer, node);
    put(printer, is_wrapped ? "}" : "");
}

static void print_list(JsonPrinter *printer, Nodes nodes,
                       void (*print)(JsonPrinter *, const Node *)) {
    put(printer, "[");
    for (uint32_t i = 0; i < nodes.count; i++) {
        put(printer, i ? ", " : "");
        print(printer, nodes.at[i]);
    }
    put(printer, "]");
}

static bool hides_global(const Declarations *declarations, Symbol symbol) {
    for (; declarations; declarations = declarations->outer)
        for (uint32_t i = 0; i < declarations->function->local_count; i++)
            if (declarations->function->locals[i] == symbol)
                return true;
    return false;
}

static void print_target(JsonPrinter *printer, const Node *node) {
    Declarations *declarations = printer->declarations;
    if (node->kind == NODE_LOCAL || node->kind == NODE_GLOBAL) {
        g_hash_table_add(node->kind == NODE_GLOBAL ? declarations->globals
                         : node->depth             ? declarations->nonlocals
                                                   : declarations->assigned,
                         GUINT_TO_POINTER(node->symbol));
        put_symbol(printer, "", node->symbol, "");
    } else if (node->kind == NODE_TUPLE) {
        print_list(printer, node->items, print_target);
    } else if (node->kind == NODE_STARRED) {
        put(printer, "{\"star\": ");
        print_target(printer, node->first);
        put(printer, "}");
    } else {
        print_node(printer, node);
    }
}

// `allow` and `assumed` do not reach from a step to the steps inside it, but do to its clauses.
static void print_lines(JsonPrinter *printer, Nodes nodes, bool are_steps) {
    Site outer = printer->site;
    printer->site.allowed &= are_steps ? 0 : outer.allowed;
    printer->site.assumed &= !are_steps;
    printer->indent += 2;
    for (uint32_t i = 0; i < nodes.count; i++) {
        const Node *node = nodes.at[i];
        bool is_wrapped = !is_form(node) || node->kind == NODE_FUNCTION || node->kind == NODE_CLASS;
        put_break(printer, i == 0);
        put(printer, is_wrapped ? "{\"eval\": " : "");
        print_node(printer, node);
        if (is_wrapped)
            put_annotations(printer, printer->program->sites[node->site], printer->site);
        put(printer, is_wrapped ? "}" : "");
    }
    printer->indent -= 2;
    printer->site = outer;
}

static void print_block(JsonPrinter *printer, Nodes nodes, bool are_steps) {
    put(printer, "[");
    print_lines(printer, nodes, are_steps);
    put(printer, "]");
}

static void print_members(JsonPrinter *printer, Nodes members) {
    put(printer, "{");
    printer->indent += 2;
    for (uint32_t i = 0; i < members.count; i++) {
        put_break(printer, i == 0);
        put_symbol(printer, "", members.at[i]->symbol, "");
        put(printer, ": ");
        print_node(printer, members.at[i]->first);
    }
    printer->indent -= 2;
    put(printer, "}");
}

// Those of `symbols` for which `is_listed` has the wanted answer, after `before` and in a list.
static bool put_symbols(JsonPrinter *printer, const char *before, const Symbol *symbols,
                        uint32_t count, GHashTable *set, bool is_wanted) {
    bool is_any = false;
    for (uint32_t i = 0; i < count; i++) {
        if (g_hash_table_contains(set, GUINT_TO_POINTER(symbols[i])) != is_wanted)
            continue;
        put(printer, is_any ? ", " : before);
        put_symbol(printer, "", symbols[i], "");
        g_hash_table_remove(set, GUINT_TO_POINTER(symbols[i]));
        is_any = true;
    }
    put(printer, is_any ? "]" : "");
    return is_any;
}

static uint32_t parameter_count(const Function *function) {
    return function->positional_count + function->keyword_only_count + function->takes_rest +
           function->takes_keywords;
}

static void print_parameters(JsonPrinter *printer, const Function *function) {
    uint32_t named = function->positional_count + function->keyword_only_count;
    put(printer, "\"params\": [");
    for (uint32_t i = 0; i <= named; i++) {
        if (i == function->positional_count && (function->takes_rest || i < named)) {
            put_symbol(printer, "*", function->takes_rest ? function->locals[named] : SYMBOL_EMPTY,
                       "");
            put(printer, ", ");
        }
        const Node *value = i < function->defaults.count ? function->defaults.at[i] : NULL;
        if (i == named && !function->takes_keywords)
            break;
        put(printer, value ? "{\"name\": " : "");
        put_symbol(printer, i < named ? "" : "**",
                   function->locals[i < named ? i : parameter_count(function) - 1], "");
        if (value) {
            put(printer, ", \"default\": ");
            print_node(printer, value);
        }
        put(printer, value ? "}, " : ", ");
    }
    g_string_truncate(printer->out,
                      printer->out->len - (parameter_count(function) ? strlen(", ") : 0));
    put(printer, "]");
}

// A list of steps, whose last declares the variables that none of the others assigns. The list has
// been opened, and may have steps already.
static void print_body(JsonPrinter *printer, const Function *function, bool has_steps) {
    const Program *program = printer->program;
    bool is_script = function == &program->functions[program->script];
    g_autoptr(GHashTable) globals = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) nonlocals = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) assigned = g_hash_table_new(NULL, NULL);
    Declarations declarations = {printer->declarations, function, globals, nonlocals, assigned};
    printer->declarations = &declarations;
    put(printer, has_steps && function->body.count ? "," : "");
    print_lines(printer, function->body, true);
    printer->declarations = (Declarations *)declarations.outer;
    const char *before =
        has_steps || function->body.count ? ", {\"declare\": [" : "{\"declare\": [";
    uint32_t first = parameter_count(function);
    bool declares = is_script ? put_symbols(printer, before, program->globals,
                                            program->global_count, globals, false)
                              : put_symbols(printer, before, function->locals + first,
                                            function->local_count - first, assigned, false);
    put(printer, declares ? "}]" : "]");
    if (is_script)
        return;
    put_symbols(printer, ", \"global\": [", program->globals,
                g_hash_table_size(globals) ? program->global_count : 0, globals, true);
    g_autoptr(GArray) visible = g_array_new(false, false, sizeof(Symbol));
    for (const Declarations *outer = declarations.outer; outer && g_hash_table_size(nonlocals);
         outer = outer->outer)
        g_array_append_vals(visible, outer->function->locals, outer->function->local_count);
    put_symbols(printer, ", \"nonlocal\": [", (const Symbol *)(const void *)visible->data,
                visible->len, nonlocals, true);
}

static bool is_async(const Function *function) {
    return function->kind == FUNCTION_COROUTINE || function->kind == FUNCTION_ASYNC_GENERATOR;
}

// All of a function's object but its opening.
static void print_function(JsonPrinter *printer, const Function *function) {
    if (printer->is_called && !printer->is_called[function - printer->program->functions]) {
        put(printer, function->is_model ? "\"is_model\": true, " : "");
        put(printer,
            function->kind >= FUNCTION_GENERATOR ? "\"do\": [{\"yield\": null}]}" : "\"do\": []}");
        return;
    }
    Site outer = printer->site;
    printer->site = printer->program->sites[function->site];
    print_parameters(printer, function);
    put_annotations(printer, printer->site, outer);
    put(printer, function->is_model ? ", \"is_model\": true, \"do\": [" : ", \"do\": [");
    print_body(printer, function, false);
    put(printer, "}");
    printer->site = outer;
}

static void print_function_value(JsonPrinter *printer, const Function *function) {
    put(printer, function->parent ? "{\"def\": " : "{\"function\": ");
    put_symbol(printer, "", function->name, "");
    if (function->parent && function->qualified_name != function->name) {
        put(printer, ", \"qualified_name\": ");
        put_symbol(printer, "", function->qualified_name, "");
    }
    put(printer, !function->parent ? "}" : is_async(function) ? ", \"async\": true, " : ", ");
    if (function->parent)
        print_function(printer, function);
}

static void print_float(JsonPrinter *printer, double number) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", number), NULL) != number)
        g_ascii_dtostr(digits, sizeof digits, number);
    g_string_append_printf(printer->out,
                           !isfinite(number)       ? "{\"float\": \"%s\"}"
                           : strpbrk(digits, ".e") ? "%s"
                                                   : "%s.0",
                           digits);
}

static void print_bytes(JsonPrinter *printer, Chars bytes) {
    put(printer, "{\"bytes\": ");
    if (strlen(bytes.bytes) == bytes.length && g_str_is_ascii(bytes.bytes)) {
        write_json_string(printer->out, bytes.bytes);
    } else {
        for (const char *at = bytes.bytes; at < bytes.bytes + bytes.length;
             at = g_utf8_next_char(at))
            g_string_append_printf(printer->out, "%s%u", at == bytes.bytes ? "[" : ", ",
                                   g_utf8_get_char(at));
        put(printer, "]");
    }
    put(printer, "}");
}

static void print_leaf(JsonPrinter *printer, const Node *node) {
    const Program *program = printer->program;
    switch (node ? node->kind : NODE_NONE) {
    case NODE_BOOLEAN:
        put(printer, node->integer ? "true" : "false");
        break;
    case NODE_INTEGER:
        g_string_append_printf(printer->out, "%" PRId64, node->integer);
        break;
    case NODE_FLOAT:
        print_float(printer, program->floats[node->index]);
        break;
    case NODE_BYTES:
        print_bytes(printer, program->strings[node->symbol]);
        break;
    case NODE_STRING:
    case NODE_LOCAL:
    case NODE_GLOBAL:
        if (node->kind == NODE_GLOBAL && hides_global(printer->declarations, node->symbol))
            g_hash_table_add(printer->declarations->globals, GUINT_TO_POINTER(node->symbol));
        put_symbol(printer,
                   node->kind != NODE_STRING || *program_text(program, node->symbol) == '$' ? "$"
                                                                                            : "",
                   node->symbol, "");
        break;
    case NODE_FUNCTION:
        print_function_value(printer, &program->functions[node->index]);
        break;
    case NODE_BUILTIN:
    case NODE_EXCEPTION:
        g_string_append_printf(printer->out, "{\"builtin\": \"%s\"}",
                               node->kind == NODE_BUILTIN ? builtin_info[node->index].name
                                                          : exception_info[node->index].name);
        break;
    default:
        put(printer, "null");
    }
}

static const Node *child_named(const Node *node, char digit) {
    return digit == '1' ? node->first : digit == '2' ? node->second : node->third;
}

// Whether the node has what the part of a template that begins here would print.
static bool has_part(const Node *node, const char *at) {
    at = strchr(at, '%') + 1;
    at += *at == 't' || *at == 'w';
    return g_ascii_isdigit(*at) ? child_named(node, *at) != NULL
           : *at == 'e'         ? node->otherwise.count
           : *at == 'c'         ? node->index
                                : node->items.count;
}

static void print_part(JsonPrinter *printer, const Node *node, const char *at, Site outer) {
    static const char *const unary_keys[] = {"not", "negate", "invert"};
    if (*at == 't' || *at == 'w')
        (*at == 't' ? print_target : print_wrapped)(printer, child_named(node, at[1]));
    else if (g_ascii_isdigit(*at))
        print_node(printer, child_named(node, *at));
    else if (*at == 'i' || *at == 'I')
        print_list(printer, node->items, *at == 'i' ? print_node : print_wrapped);
    else if (*at == 'b' || *at == 'e' || *at == 'h')
        print_block(printer,
                    *at == 'b'   ? node->body
                    : *at == 'e' ? node->otherwise
                                 : node->items,
                    *at != 'h');
    else if (*at == 'o')
        write_json_string(printer->out, node->kind == NODE_UNARY
                                            ? unary_keys[node->index - OPERATOR_NOT]
                                            : operator_spellings[node->index]);
    else if (*at == 's')
        put_symbol(printer, "", node->symbol, "");
    else if (*at == 'c')
        g_string_append_printf(printer->out, "\"%c\"", node->index);
    else if (*at == 'r')
        put_runtimes(printer, node->index);
    else if (*at == 'm')
        print_members(printer, node->body);
    else if (*at == 'f')
        put_place(printer, printer->site);
    else
        put_annotations(printer, printer->site, outer);
}

static void print_node(JsonPrinter *printer, const Node *node) {
    const char *at = node ? templates[node->kind] : NULL;
    if (!at) {
        print_leaf(printer, node);
        return;
    }
    Site outer = printer->site;
    if (node->site && (strstr(at, "%@") || node->kind == NODE_FINALLY))
        printer->site = printer->program->sites[node->site];
    for (; *at; at++) {
        if (*at == '%') {
            print_part(printer, node, ++at, outer);
            at += *at == 't' || *at == 'w';
        } else if (*at == '<' && !has_part(node, at)) {
            at = strchr(at, '>');
        } else if (*at != '<' && *at != '>') {
            g_string_append_c(printer->out, *at == '\'' ? '"' : *at);
        }
    }
    printer->site = outer;
}

// The functions that its settings make come after those that were lowered, and are not printed.
static void print_functions(JsonPrinter *printer, bool are_async) {
    const Program *program = printer->program;
    bool is_first = true;
    put(printer, are_async ? "  \"coroutines\": {" : "  \"functions\": {");
    for (FunctionId id = 1; id < printer->scenario->lowered_function_count; id++) {
        const Function *function = &program->functions[id];
        if (function->parent || id == program->script || is_async(function) != are_async)
            continue;
        put_break(printer, is_first);
        put_symbol(printer, "", function->name, "");
        put(printer, ": {");
        print_function(printer, function);
        is_first = false;
    }
    put(printer, "},\n");
}

static void print_script(JsonPrinter *printer) {
    const Scenario *scenario = printer->scenario;
    bool is_first = true;
    put(printer, "  \"script\": [");
    for (const Lack *lack = scenario->lacks; lack < scenario->lacks + RUNTIME_COUNT; lack++) {
        if (!lack->feature || (lack > scenario->lacks && lack[-1].feature == lack->feature))
            continue;
        put_break(printer, is_first);
        put(printer, "{\"requires\": ");
        put_runtimes(printer, lack->runtimes);
        put(printer, ", \"feature\": ");
        write_json_string(printer->out, lack->feature);
        put_annotations(printer, printer->program->sites[lack->site], printer->site);
        put(printer, "}");
        is_first = false;
    }
    printer->indent -= 2;
    print_body(printer, &printer->program->functions[printer->program->script], !is_first);
    printer->indent += 2;
}

// The functions that run a module's top level have names such as "<import aiohttp>".
static bool has_called_function(const JsonPrinter *printer, Symbol file) {
    const Program *program = printer->program;
    for (FunctionId id = 1; id < program->function_count; id++)
        if (printer->is_called[id] && program->sites[program->functions[id].site].file == file &&
            !g_str_has_prefix(program_text(program, program->functions[id].name), "<import "))
            return true;
    return false;
}

// Of a file that was only imported, the lines that no site names are left blank.
static void print_source(JsonPrinter *printer, const Source *source) {
    if (!printer->is_called || has_called_function(printer, source->file)) {
        write_json_string(printer->out, source->lines.text.bytes);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(source->lines.text.bytes, "\n", 0);
    for (uint32_t i = 0; lines[i]; i++)
        if (!g_hash_table_contains(printer->lines, line_key(source->file, i + 1)))
            *lines[i] = '\0';
    g_autofree char *text = g_strjoinv("\n", lines);
    write_json_string(printer->out, g_strchomp(text));
}

static void print_scenario(const Scenario *scenario, const bool *is_called, bool with_sources,
                           GString *out) {
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    JsonPrinter printer = {.out = out,
                           .scenario = scenario,
                           .program = &scenario->program,
                           .indent = 4,
                           .is_called = is_called,
                           .lines = lines};
    put(&printer, "{\n  \"assumptions\": [");
    for (uint32_t i = 0; i < scenario->assumption_count; i++) {
        put_break(&printer, i == 0);
        put(&printer, "{\"source\": ");
        put_place(&printer, scenario->program.sites[scenario->assumptions[i].site]);
        put(&printer, ", \"text\": ");
        write_json_string(out, scenario->assumptions[i].text);
        put(&printer, "}");
    }
    put(&printer, scenario->program.is_open ? "],\n  \"is_open\": true,\n" : "],\n");
    put(&printer, scenario->program.is_scan ? "  \"is_scan\": true,\n" : "");
    put(&printer, scenario->program.has_real_clocks ? "  \"clocks\": \"real\",\n" : "");
    print_functions(&printer, true);
    print_functions(&printer, false);
    print_script(&printer);
    g_string_append_printf(out, "%s%s", *scenario->settings ? ",\n  " : "", scenario->settings);
    for (uint32_t i = 0; with_sources && i < scenario->source_count; i++) {
        put(&printer, i ? "" : ",\n  \"sources\": {");
        put_break(&printer, i == 0);
        put_symbol(&printer, "", scenario->sources[i].file, "");
        put(&printer, ": ");
        print_source(&printer, &scenario->sources[i]);
    }
    put(&printer, with_sources ? "}\n}\n" : "\n}\n");
}

void scenario_print(const Scenario *scenario, bool with_sources, GString *out) {
    print_scenario(scenario, NULL, with_sources, out);
}

void scenario_print_part(const Scenario *scenario, const bool *is_called, GString *out) {
    print_scenario(scenario, is_called, true, out);
}
