#include "frontend/python/directives.h"

#include "frontend/python/lower.h"

static const char *const setting_keys[] = {
    "expect", "explore", "until", "interrupt_at", "pairs", "runtimes", "name", "description", NULL};

#define FAIL(said, ...) import_fail((said).module->importer, (said).file, (said).node, __VA_ARGS__)

// One directive, as it is being read.
typedef struct DirectiveReader {
    Said said;
    uint32_t line; // of the code that a comment is about; 0 in a file of directives
    Assumed *assumed;
} DirectiveReader;

typedef void EntryReader(DirectiveReader *reading, const char *key, Said value);

bool is_about_whole_run(const char *key) {
    return same_text(key, "entry") ||
           (g_strv_contains(setting_keys, key) && !same_text(key, "pairs"));
}

static Said said_at(Said said, const Syntax *node) {
    said.node = node;
    return said;
}

// The items of a list, or a lone item itself.
static const Syntax *items_of(const Syntax *node) {
    return syntax_is_sequence(node) ? node->items : node;
}

static void read_entries(DirectiveReader *reading, Said dict, EntryReader *read) {
    if (dict.node->kind != AST_Dict && dict.node->kind != AST_Directive)
        FAIL(dict, "expected an object here, such as {\"takes\": [0.01, 2]}");
    SYNTAX_EACH (pair, dict.node->items)
        read(reading, pair->second ? directive_word(pair->value) : "**",
             said_at(dict, pair->second ? pair->second : pair));
}

static Assumed *assumed_new(Said said, const char *name, uint32_t line) {
    Importer *importer = said.module->importer;
    Assumed *assumed = IMPORTER_NEW(importer, Assumed);
    *assumed = (Assumed){.said = said, .name = name, .line = line};
    list_add(importer, &importer->directives->assumed, assumed);
    return assumed;
}

// As in a scenario, "TimeoutError" and "CancelledError" in quotes are asyncio's.
static void read_classes(Assumed *assumed, Said value) {
    Importer *importer = value.module->importer;
    SYNTAX_EACH (class, items_of(value.node)) {
        const char *name = syntax_string(class);
        for (ExceptionId id = 0; name && id < EXCEPTION_COUNT; id++)
            if (same_text(name, exception_info[id].name))
                name = exception_info[id].python;
        list_add(importer, &assumed->raises,
                 name ? syntax_of_path(importer, class, name, false) : class);
    }
}

static bool is_assumption_key(const char *key) {
    static const char *const keys[] = {"takes", "returns", "raises", "never_suspends", NULL};
    return g_strv_contains(keys, key);
}

static void read_takes(Assumed *assumed, Said value) {
    const Syntax *low = items_of(value.node);
    if (syntax_is_sequence(value.node) && syntax_count(low) != 2)
        FAIL(value, "takes is a number of seconds, or [LOW, HIGH]");
    SYNTAX_EACH (bound, low)
        if (syntax_is_constant(bound) && bound->kind != AST_Int && bound->kind != AST_Float &&
            (bound == low || bound->kind != AST_NoneValue))
            FAIL(said_at(value, bound), "takes is a number of seconds, or [LOW, HIGH]");
    const Syntax *high = low->next && low->next->kind != AST_NoneValue ? low->next : low;
    if (syntax_is_constant(low) && *low->name == '-')
        FAIL(value, "a range of durations cannot begin below zero");
    if (syntax_is_constant(low) && syntax_is_constant(high) &&
        g_ascii_strtod(low->name, NULL) > g_ascii_strtod(high->name, NULL))
        FAIL(value, "this range is empty: its low end is above its high end");
    assumed->takes = value.node;
}

static void read_assumption(DirectiveReader *reading, const char *key, Said value) {
    Assumed *assumed = reading->assumed;
    if (same_text(key, "returns"))
        assumed->returns = value.node;
    else if (same_text(key, "raises"))
        read_classes(assumed, value);
    else if (same_text(key, "never_suspends"))
        assumed->never_suspends = value.node->kind != AST_Bool || value.node->number;
    else if (!same_text(key, "takes"))
        FAIL(value,
             "unknown key \"%s\"; an assumption has takes, returns, raises and never_suspends",
             key);
    else if (value.node->kind == AST_NoneValue)
        assumed->never_suspends = true;
    else
        read_takes(assumed, value);
    if (assumed->takes && assumed->never_suspends)
        FAIL(value, "what never suspends takes no time");
}

static void read_named_assumption(DirectiveReader *reading, const char *name, Said value) {
    DirectiveReader inner = {reading->said, 0, assumed_new(value, name, 0)};
    read_entries(&inner, value, read_assumption);
}

const char *directive_hyphenated(Importer *importer, const Syntax *node) {
    if (node->kind != AST_BinOp || node->op != OPERATOR_SUBTRACT)
        return directive_word(node);
    return joined(importer, directive_hyphenated(importer, node->value), "-",
                  directive_word(node->second), NULL);
}

static HazardSet hazards_named(Said value) {
    Suggestion suggestion = {.written = directive_hyphenated(value.module->importer, value.node)};
    if (same_text(suggestion.written, "*") || same_text(suggestion.written, "all"))
        return ALL_HAZARDS;
    for (HazardId id = 0; id < HAZARD_COUNT; id++) {
        if (same_text(suggestion.written, hazard_info[id].name))
            return 1U << id;
        suggestion_offer(&suggestion, hazard_info[id].name);
    }
    FAIL(value, "unknown hazard \"%s\"%s", suggestion.written,
         suggest(value.module->importer->builder, &suggestion));
}

static void read_allowance(G_GNUC_UNUSED DirectiveReader *reading, const char *place,
                           Said hazards) {
    const char *colon = strrchr(place, ':');
    guint64 line = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
        FAIL(hazards, "allow takes places such as {\"pool.py:120\": \"swallowed-cancel\"}");
    Importer *importer = hazards.module->importer;
    Allowed *allowed = IMPORTER_NEW(importer, Allowed);
    *allowed = (Allowed){
        .said = hazards, .path = text_before(importer, place, colon), .line = (uint32_t)line};
    SYNTAX_EACH (name, items_of(hazards.node))
        allowed->hazards |= hazards_named(said_at(hazards, name));
    list_add(importer, &importer->directives->allowed, allowed);
}

static void read_path(Said value) {
    Importer *importer = value.module->importer;
    const char *path = value.file->path;
    const char *here = strchr(path, '/') ? text_before(importer, path, strrchr(path, '/') + 1) : "";
    SYNTAX_EACH (item, items_of(value.node)) {
        const char *folder = joined(importer, g_path_is_absolute(item->name) ? "" : here,
                                    directive_word(item), NULL);
        if (project_path_kind(importer->project, folder) != PATH_FOLDER)
            FAIL(value, "path: there is no folder \"%s\"", folder);
        list_add(importer, &importer->roots, folder);
    }
}

// What a module says of the whole run counts only when it is the one that is run.
static void read_setting(const char *key, Said value) {
    Importer *importer = value.module->importer;
    if (value.module != importer->main && !same_text(key, "pairs"))
        return;
    Setting *setting = IMPORTER_NEW(importer, Setting);
    *setting = (Setting){value, key};
    SYNTAX_EACH (name, same_text(key, "runtimes") ? items_of(value.node) : NULL)
        importer->wanted |= runtime_set_named(name->name);
    if (same_text(key, "entry"))
        importer->directives->entry =
            value.node->kind == AST_Str ? value.node->name : label_of(importer, value.node);
    else
        list_add(importer, &importer->directives->settings, setting);
}

static void read_entry(DirectiveReader *reading, const char *key, Said value) {
    if (is_assumption_key(key) && reading->line) {
        if (!reading->assumed)
            reading->assumed = assumed_new(reading->said, NULL, reading->line);
        read_assumption(reading, key, value);
    } else if (same_text(key, "assume")) {
        read_entries(reading, value, read_named_assumption);
    } else if (same_text(key, "allow") && reading->line && value.node->kind != AST_Dict) {
        read_allowance(
            reading,
            phrase(value.module->importer->builder, "%s:%u", value.file->path, reading->line),
            value);
    } else if (same_text(key, "allow")) {
        read_entries(reading, value, read_allowance);
    } else if (same_text(key, "path")) {
        read_path(value);
    } else if (same_text(key, "entry") || g_strv_contains(setting_keys, key)) {
        read_setting(key, value);
    } else if (!same_text(key, "$schema")) {
        FAIL(value,
             "unknown directive \"%s\"; there are %sassume, allow, expect, explore, until, "
             "interrupt_at, runtimes, pairs, entry and path",
             key, reading->line ? "takes, returns, raises, never_suspends, " : "");
    }
}

static void read_file(Module *module, const SourceFile *file) {
    if (file->error)
        reject_with(module->importer->builder, diagnostic_copy(file->error));
    SYNTAX_EACH (directive, file->tree->items) {
        DirectiveReader reading = {{module, file, directive}, directive->number, NULL};
        read_entries(&reading, reading.said, read_entry);
    }
}

void directives_read(Module *module, const char *path) {
    Importer *importer = module->importer;
    if (!importer->directives) {
        importer->directives = IMPORTER_NEW(importer, Directives);
        importer->directives->applied = importer_pointer_table(importer);
    }
    read_file(module, module->file);
    const char *beside =
        joined(importer, text_before(importer, path, strrchr(path, '.')), ".cancelsim.json", NULL);
    if (project_path_kind(importer->project, beside) == PATH_FILE)
        read_file(module, project_file(importer->project, beside));
}

static bool ends_with_part(const char *whole, const char *end, char separator) {
    size_t start = strlen(whole) - strlen(end);
    return g_str_has_suffix(whole, end) && (start == 0 || whole[start - 1] == separator);
}

static bool is_about_name(Env env, const Assumed *assumed, const Syntax *callee) {
    if (ends_with_part(label_of(env.importer, callee), assumed->name, '.'))
        return true;
    Meaning meaning = meaning_of(env, callee);
    const char *dotted = meaning.variable ? variable_spelling(meaning.variable) : meaning.name;
    return dotted && strchr(assumed->name, '.') && ends_with_part(dotted, assumed->name, '.');
}

// Of the calls on its line that are not Python's own, it is about the first that is awaited, or
// failing that the first.
static bool is_about_line(Env env, const Assumed *assumed, const Syntax *call) {
    if (assumed->said.module != env.scope->module || assumed->line < call->line ||
        assumed->line > call->end_line || call->kind != AST_Call)
        return false;
    Meaning callee = meaning_of(env, call->value);
    if (meaning_is(callee, TREAT_BUILTIN) || meaning_is(callee, TREAT_EXCEPTION))
        return false;
    return !assumed->call || assumed->call == call ||
           (has_fact(env.scope, call, FACT_AWAITED) &&
            !has_fact(env.scope, assumed->call, FACT_AWAITED));
}

// The Python in a directive is taken as it stands.
static bool lies_in_directive(Env env, const Syntax *node) {
    const Syntax *tree = env.scope->module->file->tree;
    return node - node->id != tree || (tree->items && node >= tree->items);
}

Assumed *directives_apply(Env env, const Syntax *node) {
    const Directives *directives = env.importer->directives;
    if (!directives->assumed.count || in_model(env) || lies_in_directive(env, node))
        return NULL;
    const Syntax *callee = node->kind == AST_Call ? node->value : node;
    Assumed *found = NULL;
    for (uint32_t i = 0; i < directives->assumed.count; i++) {
        Assumed *assumed = directives->assumed.at[i];
        if (!assumed->name && is_about_line(env, assumed, node)) {
            g_hash_table_remove(directives->applied, assumed->call);
            found = assumed;
            break;
        }
        if (assumed->name && (!found || strlen(assumed->name) > strlen(found->name)) &&
            (callee != node || assumed->returns) && is_about_name(env, assumed, callee))
            found = assumed;
    }
    if (found) {
        found->call = node;
        g_hash_table_insert(directives->applied, (Syntax *)node, found);
    }
    return found;
}

Assumed *directives_applied(const Importer *importer, const Syntax *node) {
    return importer->directives->assumed.count
               ? g_hash_table_lookup(importer->directives->applied, node)
               : NULL;
}

HazardSet directives_allow(Env env, uint32_t first_line, uint32_t last_line) {
    HazardSet hazards = 0;
    LIST_EACH (Allowed, allowed, env.importer->directives->allowed) {
        if (allowed->line >= first_line && allowed->line <= last_line &&
            ends_with_part(env.scope->module->file->path, allowed->path, '/')) {
            allowed->is_used = true;
            hazards |= allowed->hazards;
        }
    }
    return hazards;
}

void directives_check_use(Importer *importer) {
    LIST_EACH (const Assumed, assumed, importer->directives->assumed)
        if (!assumed->call && assumed->said.module == importer->main)
            import_warn(importer, assumed->said.file, assumed->said.node,
                        "this assumption is not used: the program reaches no call %s%s",
                        assumed->name ? "of " : "on that line", assumed->name ? assumed->name : "");
    LIST_EACH (const Allowed, allowed, importer->directives->allowed)
        if (!allowed->is_used && allowed->said.module == importer->main)
            import_warn(importer, allowed->said.file, allowed->said.node,
                        "this allowance is not used: the program reaches no statement at %s:%u",
                        allowed->path, allowed->line);
}
