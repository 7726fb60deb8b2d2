// Follows names through imports and aliases to the variable, module or builtin that they stand for.
#include "frontend/python/meaning.h"

#include "export/export.h"

enum {
    MAX_ALIAS_DEPTH = 64
};

typedef struct Query {
    Importer *importer;
    RuntimeId runtime;
    uint32_t depth;
} Query;

static Meaning resolve(Query query, Scope *scope, const Syntax *node);
static Meaning follow(Query query, Variable *variable);
static Meaning member(Query query, Module *module, const char *name);

static bool same_meaning(Meaning left, Meaning right) {
    return left.kind == right.kind && left.variable == right.variable &&
           left.module == right.module && g_strcmp0(left.name, right.name) == 0 &&
           left.outside.detail == right.outside.detail;
}

Meaning meaning_outside(const char *dotted) {
    if (g_str_has_prefix(dotted, "builtins."))
        dotted += strlen("builtins.");
    return (Meaning){.kind = MEANS_OUTSIDE, .name = dotted, .outside = name_look_up(dotted)};
}

static Meaning module_meaning(Query query, const char *name) {
    Module *module = module_named(query.importer, name);
    return module ? (Meaning){.kind = MEANS_MODULE, .module = module}
                  : meaning_outside(name_of_module(name));
}

// Whether the machine has a value for it, whose attributes are then the machine's business.
static bool is_modelled(Meaning meaning) {
    Treatment treatment = meaning.outside.treatment;
    return meaning.kind == MEANS_OUTSIDE && treatment >= TREAT_BUILTIN &&
           treatment <= TREAT_IDENTITY;
}

static Meaning attribute_of(Query query, Meaning base, const char *name) {
    if (base.kind == MEANS_MODULE)
        return member(query, base.module, name);
    if (base.kind != MEANS_OUTSIDE)
        return (Meaning){.kind = base.kind == MEANS_NOTHING ? MEANS_NOTHING : MEANS_VALUE};
    const char *dotted = importer_text(query.importer, "%s.%s", base.name, name);
    Meaning meaning = meaning_outside(name_of_module(dotted));
    meaning.outside = name_look_up_on(meaning.name, runtime_bit(query.runtime));
    bool is_own_row = meaning.outside.detail != base.outside.detail;
    return is_modelled(base) && !is_own_row ? (Meaning){.kind = MEANS_VALUE} : meaning;
}

// A MicroPython package loads its members lazily, from a dict of names to submodules.
static const char *lazy_home(const Module *module, const char *name) {
    if (!scope_own(module->scope, "__getattr__"))
        return NULL;
    SYNTAX_EACH (statement, module->scope->node, "body") {
        const Syntax *table = syntax_field(statement, "value");
        const Syntax *home = syntax_first(table, "values");
        for (const Syntax *key = syntax_first(table, "keys"); key && home; key = key->next) {
            if (g_strcmp0(syntax_string(key), name) == 0)
                return syntax_string(home);
            home = home->next;
        }
    }
    return NULL;
}

static Meaning starred(Query query, Module *module, const char *name) {
    for (guint i = module->stars->len; i-- > 0 && *name != '_';) {
        const Definition *star = &g_array_index(module->stars, Definition, i);
        if (!(definition_live(star) & runtime_bit(query.runtime)))
            continue;
        Meaning from = module_meaning(query, module_imported_from(module, star->statement));
        if (from.module && from.module->stars_are_open)
            continue;
        module->stars_are_open = true;
        Meaning meaning = attribute_of(query, from, name);
        module->stars_are_open = false;
        if (meaning.kind == MEANS_VARIABLE || meaning.kind == MEANS_MODULE ||
            is_modelled(meaning) || meaning_is(meaning, TREAT_RUN) ||
            (meaning.name && name_is_listed_module(meaning.name) && !strchr(meaning.name, '.')))
            return meaning;
    }
    return (Meaning){.kind = MEANS_VALUE};
}

static Meaning member(Query query, Module *module, const char *name) {
    Importer *importer = query.importer;
    Variable *variable = scope_own(module->scope, name);
    if (variable && variable->definitions->len && !variable->resolving)
        return follow(query, variable);
    const char *dotted = importer_text(importer, "%s.%s", module->name, name);
    const char *home = module->folder ? lazy_home(module, name) : NULL;
    if (home && ++query.depth < MAX_ALIAS_DEPTH)
        return attribute_of(
            query, module_meaning(query, importer_text(importer, "%s.%s", module->name, home)),
            name);
    if (module->folder && module_exists(importer, dotted))
        return module_meaning(query, dotted);
    Meaning meaning = starred(query, module, name);
    return meaning.kind != MEANS_VALUE ? meaning : meaning_outside(dotted);
}

static Meaning imported(Query query, const Definition *definition) {
    Module *module = definition->scope->module;
    const char *name = syntax_text(definition->node, "name");
    if (syntax_kind(definition->statement) == AST_ImportFrom) {
        const char *from = module_imported_from(module, definition->statement);
        return *from ? attribute_of(query, module_meaning(query, from), name)
                     : module_meaning(query, name);
    }
    if (!syntax_field(definition->node, "asname"))
        name = importer_text(query.importer, "%.*s", (int)strcspn(name, "."), name);
    return module_meaning(query, name);
}

RuntimeSet definition_live(const Definition *definition) {
    return syntax_live(definition->statement) & syntax_live(definition->node);
}

static bool is_patched(const Variable *variable) {
    const Module *module = variable->scope->module;
    return variable->scope->kind == SCOPE_MODULE && module != module->importer->main &&
           g_hash_table_contains(module->importer->patched, variable->name);
}

static bool is_bound_once(Query query, const Variable *variable) {
    uint32_t count = 0;
    for (guint i = 0; i < variable->definitions->len; i++)
        count += (definition_live(definition_at(variable, i)) & runtime_bit(query.runtime)) != 0;
    return count <= 1 && !is_patched(variable);
}

// What a definition makes its variable another name for, or MEANS_VALUE.
static Meaning aliased(Query query, const Definition *definition) {
    if (syntax_kind(definition->node) == AST_alias) {
        Meaning meaning = imported(query, definition);
        if (meaning.kind != MEANS_VARIABLE || is_bound_once(query, meaning.variable))
            return meaning;
    } else if (definition->scope->kind == SCOPE_MODULE && !definition->is_part &&
               syntax_is_reference(definition->value)) {
        Meaning meaning = resolve(query, definition->scope, definition->value);
        if (meaning.kind == MEANS_MODULE || meaning_is(meaning, TREAT_RUN) ||
            (meaning.name && name_is_reserved_module(meaning.name)))
            return meaning;
    }
    return (Meaning){.kind = MEANS_VALUE};
}

static Meaning follow(Query query, Variable *variable) {
    Meaning itself = {.kind = MEANS_VARIABLE, .variable = variable};
    if (variable->resolving || ++query.depth > MAX_ALIAS_DEPTH || is_patched(variable) ||
        variable->scope->kind == SCOPE_CLASS)
        return itself;
    Meaning found = {.kind = MEANS_NOTHING};
    variable->resolving = true;
    for (guint i = 0; i < variable->definitions->len && found.kind != MEANS_VALUE; i++) {
        const Definition *definition = definition_at(variable, i);
        if (!(definition_live(definition) & runtime_bit(query.runtime)))
            continue;
        Meaning meaning = aliased(query, definition);
        bool agrees = found.kind == MEANS_NOTHING || same_meaning(found, meaning);
        found = agrees ? meaning : (Meaning){.kind = MEANS_VALUE};
    }
    variable->resolving = false;
    return found.kind == MEANS_VALUE ? itself : found;
}

static Meaning resolve_name(Query query, Scope *scope, const Syntax *node) {
    const char *name = syntax_text(node, "id");
    Variable *variable = scope_find(scope, node);
    if (variable && variable->definitions->len) {
        Meaning meaning = follow(query, variable);
        if (meaning.kind != MEANS_NOTHING || !is_modelled(meaning_outside(name)))
            return meaning;
    }
    BuiltinId helper = scope->module->has_harness ? harness_builtin_named(name) : BUILTIN_COUNT;
    if (helper != BUILTIN_COUNT) {
        const BuiltinInfo *info = &builtin_info[helper];
        return (Meaning){.kind = MEANS_OUTSIDE,
                         .name = info->name,
                         .outside = {TREAT_BUILTIN, info->name, info->runtimes}};
    }
    Meaning meaning = starred(query, scope->module, name);
    return meaning.kind != MEANS_VALUE ? meaning : meaning_outside(name_of_module(name));
}

static Meaning resolve(Query query, Scope *scope, const Syntax *node) {
    Meaning meaning = {.kind = MEANS_VALUE};
    if (syntax_kind(node) == AST_Name)
        meaning = resolve_name(query, scope, node);
    else if (syntax_kind(node) == AST_Attribute)
        meaning = attribute_of(query, resolve(query, scope, syntax_field(node, "value")),
                               syntax_text(node, "attr"));
    Variable *patch =
        meaning.name ? g_hash_table_lookup(query.importer->patches, meaning.name) : NULL;
    if (patch && !(meaning.outside.runtimes & runtime_bit(query.runtime)))
        return (Meaning){.kind = MEANS_VARIABLE, .variable = patch};
    return meaning;
}

Meaning meaning_on(Scope *scope, const Syntax *node, RuntimeId runtime) {
    return resolve((Query){scope->module->importer, runtime, 0}, scope, node);
}

// Of the import if there is one, and otherwise of the node.
static Meanings on_each_runtime(Place place, const Syntax *node, const Definition *import) {
    Meanings meanings = {.count = 0};
    for (RuntimeId runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (!(place.live & runtime_bit(runtime)))
            continue;
        Query query = {place.importer, runtime, 0};
        Meaning meaning = import ? imported(query, import) : resolve(query, place.scope, node);
        uint32_t at = 0;
        while (at < meanings.count && !same_meaning(meanings.at[at], meaning))
            at++;
        if (at == meanings.count)
            meanings.at[meanings.count++] = meaning;
        meanings.at[at].on |= runtime_bit(runtime);
    }
    return meanings;
}

Meanings meanings_of(Place place, const Syntax *node) {
    return on_each_runtime(place, node, NULL);
}

Meanings meanings_of_import(Place place, const Definition *definition) {
    return on_each_runtime(place, NULL, definition);
}

Meaning meaning_of(Place place, const Syntax *node) {
    Meanings meanings =
        syntax_is_reference(node) ? meanings_of(place, node) : (Meanings){.count = 0};
    return meanings.count == 1 ? meanings.at[0] : (Meaning){.kind = MEANS_VALUE};
}

const char *outside_name_of(Place place, const Syntax *node) {
    Meaning meaning = meaning_of(place, node);
    return meaning.kind == MEANS_OUTSIDE ? meaning.name : "";
}

// The only definition that the live runtimes can come to, or NULL.
static const Definition *live_definition(Place place, const Variable *variable) {
    const Definition *only = variable_definition(variable);
    for (guint i = 0; variable && variable->definitions->len > 1 && i < variable->definitions->len;
         i++) {
        if (!(definition_live(definition_at(variable, i)) & place.live))
            continue;
        if (only)
            return NULL;
        only = definition_at(variable, i);
    }
    return only;
}

Scope *meaning_definition(Place place, const Syntax *node) {
    const Definition *definition = live_definition(place, meaning_of(place, node).variable);
    bool opens_scope = definition && (syntax_is_function(definition->node) ||
                                      syntax_kind(definition->node) == AST_ClassDef);
    return opens_scope ? scope_opened_by(definition->scope, definition->node) : NULL;
}

bool import_is_absent(Module *module, const Syntax *statement, const Syntax *alias) {
    bool is_from = syntax_kind(statement) == AST_ImportFrom;
    const char *from =
        is_from ? module_imported_from(module, statement) : syntax_text(alias, "name");
    return syntax_has(statement, FACT_OPTIONAL) &&
           !syntax_integer(is_from ? statement : alias, "is_standard") &&
           !name_is_listed_module(from) && *from && !module_exists(module->importer, from);
}

RuntimeSet import_runtimes(Module *module, const Syntax *statement, const Syntax *alias) {
    Importer *importer = module->importer;
    bool is_from = syntax_kind(statement) == AST_ImportFrom;
    const char *name = syntax_text(alias, "name");
    const char *from = is_from ? module_imported_from(module, statement) : name;
    if (module_exists(importer, from))
        return ON_ALL;
    if (import_is_absent(module, statement, alias))
        return 0;
    const char *dotted = importer_text(importer, "%s.%s", name_of_module(from), name);
    return name_module_runtimes(from) & (is_from ? name_look_up(dotted).runtimes : ON_ALL);
}
