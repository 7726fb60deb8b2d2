#include "frontend/python/directives.h"

#include "export/export.h"
#include "frontend/python/meaning.h"

static const char *const setting_keys[] = {"expect",   "explore", "until",       "interrupt_at",
                                           "runtimes", "name",    "description", NULL};

#define FAIL(remark, ...)                                                                          \
    import_fail((remark).module->importer, (remark).file, (remark).node, __VA_ARGS__)

// One directive, as it is being read.
typedef struct Reading {
    Remark remark;
    uint32_t line; // of the code that a comment is about; 0 in a file of directives
    Assumed *assumed;
} Reading;

typedef void EntryReader(Reading *reading, const char *key, Remark value);

static Remark remark_at(Remark remark, Syntax *node) {
    remark.node = node;
    return remark;
}

// A bare word does for a string.
static const char *word_of(const Syntax *node) {
    return syntax_kind(node) == AST_Name ? syntax_text(node, "id") : syntax_string(node);
}

// The items of a list, or a lone item itself.
static GPtrArray *items_of(Remark remark) {
    GPtrArray *items = importer_list(remark.module->importer);
    SYNTAX_EACH (item, remark.node, "elts")
        g_ptr_array_add(items, item);
    if (!syntax_field(remark.node, "elts"))
        g_ptr_array_add(items, remark.node);
    return items;
}

static void read_entries(Reading *reading, Remark dict, EntryReader *read) {
    if (syntax_kind(dict.node) != AST_Dict)
        FAIL(dict, "expected an object here, such as {\"takes\": [0.01, 2]}");
    Syntax *value = syntax_first(dict.node, "values");
    for (Syntax *key = syntax_first(dict.node, "keys"); key && value; key = key->next) {
        read(reading, word_of(key) ? word_of(key) : "", remark_at(dict, value));
        value = value->next;
    }
}

static Assumed *assumed_new(Remark remark, const char *name, uint32_t line) {
    Importer *importer = remark.module->importer;
    Assumed *assumed = importer_allocate(importer, sizeof *assumed);
    *assumed = (Assumed){.remark = remark, .name = name, .line = line};
    g_ptr_array_add(importer->directives->assumed, assumed);
    return assumed;
}

// As in a scenario, "TimeoutError" and "CancelledError" in quotes are asyncio's.
static GPtrArray *classes_of(Remark value) {
    GPtrArray *classes = items_of(value);
    for (guint i = 0; i < classes->len; i++) {
        const char *name = syntax_string(classes->pdata[i]);
        for (ExceptionId id = 0; name && id < EXCEPTION_COUNT; id++)
            if (strcmp(name, exception_info[id].name) == 0)
                name = exception_info[id].python;
        if (name)
            classes->pdata[i] = importer_tree(value.module->importer, syntax_from_dotted(name));
    }
    return classes;
}

static bool is_assumption_key(const char *key) {
    static const char *const keys[] = {"takes", "returns", "raises", "never_suspends", NULL};
    return g_strv_contains(keys, key);
}

static void read_assumption(Reading *reading, const char *key, Remark value) {
    Assumed *assumed = reading->assumed;
    bool is_null = syntax_is(value.node, "type", "NoneType") || syntax_is(value.node, "id", "null");
    if (strcmp(key, "returns") == 0)
        assumed->returns = value.node;
    else if (strcmp(key, "raises") == 0)
        assumed->raises = classes_of(value);
    else if (strcmp(key, "never_suspends") == 0)
        assumed->never_suspends =
            !syntax_is(value.node, "value", "False") && !syntax_is(value.node, "id", "false");
    else if (strcmp(key, "takes") != 0)
        FAIL(value,
             "unknown key \"%s\"; an assumption has takes, returns, raises and never_suspends",
             key);
    else if (is_null)
        assumed->never_suspends = true;
    else if (syntax_field(value.node, "elts") && syntax_count(value.node, "elts") != 2)
        FAIL(value, "takes is a number of seconds, or [LOW, HIGH]");
    else
        assumed->takes = value.node;
    if (assumed->takes && assumed->never_suspends)
        FAIL(value, "what never suspends takes no time");
}

static void read_named_assumption(Reading *reading, const char *name, Remark value) {
    Reading inner = {reading->remark, 0, assumed_new(value, name, 0)};
    read_entries(&inner, value, read_assumption);
}

static void read_allowance(Reading *reading, const char *place, Remark hazards) {
    (void)reading;
    const char *colon = strrchr(place, ':');
    guint64 line = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL)) {
        FAIL(hazards, "allow takes places such as {\"pool.py:120\": \"swallowed-cancel\"}");
        return;
    }
    Importer *importer = hazards.module->importer;
    Allowed allowed = {hazards, importer_text(importer, "%.*s", (int)(colon - place), place),
                       (uint32_t)line, false};
    g_array_append_val(importer->directives->allowed, allowed);
}

static void read_path(Remark value) {
    Importer *importer = value.module->importer;
    g_autofree char *here = g_path_get_dirname(value.file->path);
    const GPtrArray *folders = items_of(value);
    for (guint i = 0; i < folders->len && importer->reads_files; i++) {
        const char *folder =
            syntax_string(folders->pdata[i]) ? syntax_string(folders->pdata[i]) : "";
        if (!g_path_is_absolute(folder) && strcmp(here, ".") != 0)
            folder = importer_text(importer, "%s/%s", here, folder);
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
            FAIL(value, "path: there is no folder \"%s\"", folder);
        g_ptr_array_add(importer->roots, (char *)folder);
    }
}

// What a module says of the whole run counts only when it is the one that is run.
static void read_entry(Reading *reading, const char *key, Remark value) {
    Importer *importer = value.module->importer;
    bool is_main = value.module == importer->main;
    if (is_assumption_key(key) && reading->line) {
        if (!reading->assumed)
            reading->assumed = assumed_new(reading->remark, NULL, reading->line);
        read_assumption(reading, key, value);
    } else if (strcmp(key, "assume") == 0) {
        read_entries(reading, value, read_named_assumption);
    } else if (strcmp(key, "allow") == 0 && reading->line && syntax_kind(value.node) != AST_Dict) {
        read_allowance(reading, importer_text(importer, "%s:%u", value.file->path, reading->line),
                       value);
    } else if (strcmp(key, "allow") == 0) {
        read_entries(reading, value, read_allowance);
    } else if (strcmp(key, "path") == 0) {
        read_path(value);
    } else if (strcmp(key, "entry") == 0 &&
               (word_of(value.node) || syntax_is_reference(value.node))) {
        if (is_main)
            importer->directives->entry =
                word_of(value.node) ? word_of(value.node) : importer_label(importer, value.node);
    } else if (g_strv_contains(setting_keys, key)) {
        if (is_main)
            g_array_append_vals(importer->directives->settings, &(Setting){value, key}, 1);
    } else if (strcmp(key, "$schema") != 0) {
        FAIL(value,
             "unknown directive \"%s\"; there are %sassume, allow, expect, explore, until, "
             "interrupt_at, runtimes, entry and path",
             key, reading->line ? "takes, returns, raises, never_suspends, " : "");
    }
}

static void read_directive(Remark call, uint32_t line) {
    Reading reading = {call, line, NULL};
    SYNTAX_EACH (argument, call.node, "args") {
        if (syntax_is(argument, "id", "never_suspends"))
            read_entry(&reading, "never_suspends", remark_at(call, argument));
        else if (syntax_kind(argument) == AST_Dict)
            read_entries(&reading, remark_at(call, argument), read_entry);
        else
            FAIL(remark_at(call, argument), "a directive is KEY=VALUE, ... or a JSON object");
    }
    SYNTAX_EACH (keyword, call.node, "keywords")
        read_entry(&reading, syntax_text(keyword, "arg"),
                   remark_at(call, syntax_field(keyword, "value")));
}

// A comment on a line of its own is about the next line of code.
static uint32_t line_of_code(const SourceFile *file, uint32_t line) {
    for (; line < file->lines->len; line++) {
        const char *text = source_file_line(file, line).bytes;
        if (!strchr("#\n", text[strspn(text, " \t\f")]))
            break;
    }
    return MAX(line, 1);
}

// An exported script's harness does what the simulator does itself.
static void skip_harness(Module *module, uint32_t first_line, uint32_t last_line) {
    module->has_harness = true;
    SYNTAX_EACH (statement, syntax_field(module->dump, "tree"), "body") {
        if (syntax_line(statement) < first_line || syntax_line(statement) > last_line)
            continue;
        syntax_add(statement, FACT_SKIPPED);
        const Syntax *call = syntax_field(statement, "value");
        SYNTAX_EACH (keyword, syntax_is(syntax_field(call, "func"), "id", "begin") ? call : NULL,
                     "keywords")
            if (g_strv_contains(setting_keys, syntax_text(keyword, "arg")))
                read_entry(&(Reading){.line = 0}, syntax_text(keyword, "arg"),
                           (Remark){module, module->file, syntax_field(keyword, "value")});
    }
}

void directives_read(Module *module) {
    Importer *importer = module->importer;
    if (!importer->directives) {
        importer->directives = importer_allocate(importer, sizeof(Directives));
        *importer->directives = (Directives){
            importer_list(importer), importer_array(importer, sizeof(Allowed)),
            importer_array(importer, sizeof(Setting)), importer_node_table(importer), NULL};
    }
    uint32_t harness_line = 0;
    SYNTAX_EACH (directive, module->dump, "directives") {
        uint32_t line = (uint32_t)syntax_integer(directive, "line");
        if (!syntax_field(directive, "marker"))
            read_directive((Remark){module, module->file, syntax_field(directive, "call")},
                           line_of_code(module->file, line));
        else if (g_str_has_suffix(HARNESS_BEGINS, syntax_text(directive, "marker")))
            harness_line = line;
        else if (harness_line)
            skip_harness(module, harness_line, line);
    }
    const Syntax *beside = syntax_field(module->dump, "beside");
    if (beside) {
        SourceFile *file =
            source_file_new(importer, syntax_text(beside, "path"), syntax_text(beside, "text"));
        read_directive((Remark){module, file, syntax_field(beside, "call")}, 0);
    }
}

static bool ends_with_name(const char *dotted, const char *name) {
    size_t start = strlen(dotted) - strlen(name);
    return g_str_has_suffix(dotted, name) && (start == 0 || dotted[start - 1] == '.');
}

static bool is_about_name(Place place, const Assumed *assumed, const Syntax *callee) {
    if (ends_with_name(importer_label(place.importer, callee), assumed->name))
        return true;
    Meaning meaning = meaning_of(place, callee);
    const char *dotted = meaning.variable ? meaning.variable->spelling : meaning.name;
    return dotted && strchr(assumed->name, '.') && ends_with_name(dotted, assumed->name);
}

// Of the calls on its line that are not Python's own, it is about the first that is awaited, or
// failing that the first.
static bool is_about_line(Place place, const Assumed *assumed, const Syntax *call) {
    if (assumed->remark.module != place.scope->module || assumed->line < syntax_line(call) ||
        assumed->line > syntax_end_line(call) || syntax_kind(call) != AST_Call)
        return false;
    Meaning callee = meaning_of(place, syntax_field(call, "func"));
    if (meaning_is(callee, TREAT_BUILTIN) || meaning_is(callee, TREAT_EXCEPTION) ||
        meaning_is(callee, TREAT_RUN))
        return false;
    return !assumed->call || assumed->call == call ||
           (syntax_has(call, FACT_AWAITED) && !syntax_has(assumed->call, FACT_AWAITED));
}

Assumed *directives_apply(Place place, const Syntax *node) {
    const Directives *directives = place.importer->directives;
    const Syntax *callee = syntax_kind(node) == AST_Call ? syntax_field(node, "func") : node;
    Assumed *found = NULL;
    for (guint i = 0; i < directives->assumed->len && !place_file(place)->built_in; i++) {
        Assumed *assumed = directives->assumed->pdata[i];
        if (!assumed->name && is_about_line(place, assumed, node)) {
            g_hash_table_remove(directives->applied, assumed->call);
            found = assumed;
            break;
        }
        if (assumed->name && (!found || strlen(assumed->name) > strlen(found->name)) &&
            (callee != node || assumed->returns) && is_about_name(place, assumed, callee))
            found = assumed;
    }
    if (found) {
        found->call = node;
        g_hash_table_insert(directives->applied, (Syntax *)node, found);
    }
    return found;
}

Assumed *directives_applied(const Importer *importer, const Syntax *node) {
    return g_hash_table_lookup(importer->directives->applied, node);
}

void directives_check_use(Importer *importer) {
    const Directives *directives = importer->directives;
    for (guint i = 0; i < directives->assumed->len; i++) {
        const Assumed *assumed = directives->assumed->pdata[i];
        if (!assumed->call && assumed->remark.module == importer->main)
            import_warn(importer, assumed->remark.file, assumed->remark.node,
                        "this assumption is not used: the program reaches no call %s%s",
                        assumed->name ? "of " : "on that line", assumed->name ? assumed->name : "");
    }
    for (guint i = 0; i < directives->allowed->len; i++) {
        const Allowed *allowed = &g_array_index(directives->allowed, Allowed, i);
        if (!allowed->used && allowed->remark.module == importer->main)
            import_warn(importer, allowed->remark.file, allowed->remark.node,
                        "this allowance is not used: the program reaches no statement at %s:%u",
                        allowed->path, allowed->line);
    }
}
