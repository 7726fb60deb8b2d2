// The harness is kept as Python modules, and a script gets just the definitions that it mentions.
#include "base/embedded.h"
#include "export/printer.h"
#include "program/stand_ins.h"

#include <string.h>

EMBEDDED(export_harness_common_py);
EMBEDDED(export_harness_unknowns_py);
EMBEDDED(export_harness_world_py);
EMBEDDED(export_harness_cpython_py);
EMBEDDED(export_harness_board_py);
EMBEDDED(export_harness_record_py);
EMBEDDED(export_harness_record_cpython_py);
EMBEDDED(export_harness_record_board_py);
EMBEDDED(export_regression_harms_py);
EMBEDDED(export_regression_loading_py);
EMBEDDED(export_regression_objects_py);
EMBEDDED(export_regression_operations_py);
EMBEDDED(export_regression_planning_py);
EMBEDDED(export_regression_running_py);
EMBEDDED(export_regression_sources_py);
EMBEDDED(export_regression_stubs_py);
EMBEDDED(export_regression_world_py);

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

const char *builtin_spelling(const Printer *printer, BuiltinId id) {
    for (size_t i = 0; stand_ins[i].name; i++)
        if (stand_ins[i].id == id && (stand_ins[i].runtimes & runtime_bit(printer->runtime)))
            return stand_ins[i].name;
    // The harness has the rest of our own, and a board's clocks, each under its last name.
    const char *name = builtin_info[id].name;
    bool is_clock =
        id == BUILTIN_WALL_CLOCK || id == BUILTIN_WALL_CLOCK_NS || id == BUILTIN_TICKS_US;
    if (!g_str_has_prefix(name, "cancelsim.") && !(is_clock && is_for_board(printer)))
        return name;
    g_autofree char *own = g_strconcat("_", strchr(name, '.') + 1, NULL);
    return g_intern_string(own);
}

// A statement at the top level of a module, with the comment above it.
typedef struct Definition {
    char *name;
    char *text;
} Definition;

static void definition_clear(void *definition) {
    g_free(((Definition *)definition)->name);
    g_free(((Definition *)definition)->text);
}

static void read_module(const char *source, GArray *definitions) {
    g_autoptr(GRegex) statement =
        g_regex_new("^(?:[#@].*\n)*(?:import |from typing import |(?:async )?def |class "
                    "|(?=\\w+[:=]|\\w+ =))(\\w+).*\n(?:\n*[] )}].*\n)*",
                    G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(statement, source, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        Definition definition = {g_match_info_fetch(match, 1), g_match_info_fetch(match, 0)};
        g_array_append_val(definitions, definition);
    }
}

static GArray *definitions_new(void) {
    GArray *definitions = g_array_new(false, false, sizeof(Definition));
    g_array_set_clear_func(definitions, definition_clear);
    return definitions;
}

static GArray *read_harness(RuntimeSet runtimes) {
    GArray *definitions = definitions_new();
    read_module(embedded_export_harness_common_py, definitions);
    read_module(embedded_export_harness_unknowns_py, definitions);
    read_module(embedded_export_harness_world_py, definitions);
    read_module(embedded_export_harness_record_py, definitions);
    if (runtimes & ON_CPYTHON) {
        read_module(embedded_export_harness_cpython_py, definitions);
        read_module(embedded_export_harness_record_cpython_py, definitions);
    }
    if (runtimes & ON_MICROPYTHON) {
        read_module(embedded_export_harness_board_py, definitions);
        read_module(embedded_export_harness_record_board_py, definitions);
    }
    return definitions;
}

static void reserve(GHashTable *names, const char *dotted) {
    g_hash_table_add(names, g_strndup(dotted, strcspn(dotted, ".")));
}

static void *list_reserved_names(void *unused) {
    (void)unused;
    static const char *const others[] = {"compile", "exec", "globals",
                                         "open",    "vars", "SyntaxError"};
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) definitions = read_harness(ON_ALL);
    for (uint32_t i = 0; i < definitions->len; i++)
        reserve(names, g_array_index(definitions, Definition, i).name);
    for (BuiltinId id = 0; id < BUILTIN_COUNT; id++)
        reserve(names, builtin_info[id].name);
    for (ExceptionId id = 0; id < EXCEPTION_COUNT; id++)
        reserve(names, exception_info[id].python);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        reserve(names, others[i]);
    return names;
}

bool is_reserved(const char *name) {
    static GOnce once = G_ONCE_INIT;
    return g_hash_table_contains(g_once(&once, list_reserved_names, NULL), name);
}

// Comments and docstrings, and methods and attributes that only share a definition's name, mention
// nothing.
static void note_mentioned(const char *text, GHashTable *mentioned) {
    for (const char *at = text; *at;) {
        size_t length = strspn(at, NAME_CHARACTERS);
        if (length && (at == text || at[-1] != '.'))
            g_hash_table_add(mentioned, g_strndup(at, length));
        if (g_str_has_prefix(at, "\"\"\"") && strstr(at + 3, "\"\"\""))
            at = strstr(at + 3, "\"\"\"") + 3;
        else if (g_str_has_prefix(at, "def "))
            at += strcspn(at, "(");
        else
            at += g_str_has_prefix(at, "# ") ? strcspn(at, "\n") : MAX(length, 1);
    }
}

// Those that begin with `opening`, which are imports; or if it is NULL all that are left.
static void write_mentioned(const GArray *definitions, GHashTable *mentioned, const char *opening,
                            GString *out) {
    for (uint32_t i = 0; i < definitions->len; i++) {
        const Definition *definition = &g_array_index(definitions, Definition, i);
        if ((!opening || g_str_has_prefix(definition->text, opening)) &&
            g_hash_table_remove(mentioned, definition->name))
            g_string_append_printf(out, "%s%s", opening ? "" : "\n\n", definition->text);
    }
}

static int by_name(const void *one, const void *other) {
    return strcmp(((const Definition *)one)->name, ((const Definition *)other)->name);
}

static void write_imports(const GArray *definitions, GHashTable *mentioned, GString *out) {
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(Definition));
    g_array_sort(g_array_append_vals(sorted, definitions->data, definitions->len), by_name);
    write_mentioned(sorted, mentioned, "import ", out);
    write_mentioned(sorted, mentioned, "from ", out);
}

// The names in `wanted`, or if it is NULL all, and those that their definitions mention.
static GHashTable *names_needed(const GArray *definitions, const char *wanted) {
    GHashTable *mentioned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < (wanted ? 1 : definitions->len); i++)
        note_mentioned(wanted ? wanted : g_array_index(definitions, Definition, i).name, mentioned);
    for (uint32_t known = 0; known < g_hash_table_size(mentioned);) {
        known = g_hash_table_size(mentioned);
        for (uint32_t i = 0; i < definitions->len; i++)
            if (g_hash_table_contains(mentioned, g_array_index(definitions, Definition, i).name))
                note_mentioned(g_array_index(definitions, Definition, i).text, mentioned);
    }
    return mentioned;
}

void regression_harness_write(const char *test, GString *out) {
    g_autoptr(GArray) definitions = definitions_new();
    read_module(embedded_export_regression_harms_py, definitions);
    read_module(embedded_export_regression_planning_py, definitions);
    read_module(embedded_export_regression_running_py, definitions);
    read_module(embedded_export_regression_world_py, definitions);
    read_module(embedded_export_regression_objects_py, definitions);
    read_module(embedded_export_regression_loading_py, definitions);
    read_module(embedded_export_regression_sources_py, definitions);
    read_module(embedded_export_regression_operations_py, definitions);
    read_module(embedded_export_regression_stubs_py, definitions);
    g_autoptr(GHashTable) mentioned = names_needed(definitions, test);
    g_string_append(out, "from __future__ import annotations\n\n");
    write_imports(definitions, mentioned, out);
    g_string_append_printf(out, "\n\n%s\n\n# The rest is the same in every such test.\n", test);
    write_mentioned(definitions, mentioned, NULL, out);
}

void harness_write(RuntimeId runtime, const char *wanted, GString *out) {
    g_autoptr(GArray) definitions = read_harness(runtime_bit(runtime));
    g_autoptr(GHashTable) mentioned = names_needed(definitions, wanted);
    // MicroPython has no module `typing`, and does not read annotations.
    if (runtime == RUNTIME_MICROPYTHON)
        g_hash_table_remove(mentioned, "Any");
    // The program has imported asyncio, unless this is the recorder.
    if (wanted)
        g_hash_table_remove(mentioned, "asyncio");
    write_imports(definitions, mentioned, out);
    write_mentioned(definitions, mentioned, NULL, out);
}
