// Follows names through imports and aliases to the variable, module or builtin that they stand for.
#include "frontend/python/meaning.h"

#include "program/stand_ins.h"

enum {
    MAX_ALIAS_DEPTH = 64
};

static const Meaning any_value = {.kind = MEANS_VALUE};

static Meaning follow(Query query, Variable *variable);
static Meaning member(Query query, Module *module, const char *name);

static bool same_meaning(Meaning left, Meaning right) {
    return left.kind == right.kind && left.variable == right.variable &&
           left.module == right.module && g_strcmp0(left.name, right.name) == 0 &&
           left.outside.detail == right.outside.detail;
}

Meaning meaning_outside(Query query, const char *dotted) {
    if (g_str_has_prefix(dotted, "builtins."))
        dotted += strlen("builtins.");
    dotted = name_of_module(dotted);
    RuntimeSet same = ON_ALL;
    OutsideName outside = name_look_up_on(dotted, query.runtime, &same);
    *query.alike &= same;
    return (Meaning){.kind = MEANS_OUTSIDE, .name = dotted, .outside = outside};
}

static Meaning module_meaning(Query query, const char *name) {
    Module *module = module_named(query.importer, name);
    return module ? (Meaning){.kind = MEANS_MODULE, .module = module}
                  : meaning_outside(query, name);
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
    if (same_text(base.name, "__class__") || same_text(base.name, "__file__"))
        return any_value;
    const char *dotted = joined(query.importer, base.name, ".", name, NULL);
    return is_modelled(base) && !name_has_own_row(dotted) ? any_value
                                                          : meaning_outside(query, dotted);
}

// A package may load its members lazily, from a dict of names to submodules.
static const char *lazy_home(const Module *module, const char *name) {
    SYNTAX_EACH (statement,
                 scope_own(module->scope, "__getattr__") ? module->scope->node->body : NULL)
        SYNTAX_EACH (pair, syntax_is(statement->value, AST_Dict) ? statement->value->items : NULL)
            if (syntax_is_named(pair->value, AST_Str, name) && syntax_string(pair->second))
                return pair->second->name + (*pair->second->name == '.');
    return NULL;
}

// Each submodule may import the name from the package in turn, which must not search them all
// again.
static Meaning starred(Query query, Module *module, const char *name) {
    for (uint32_t i = module->stars.count; i-- > 0 && *name != '_' && !module->stars_are_open;) {
        const Definition *star = module->stars.at[i];
        if (!query_is_on(query, definition_live(star)))
            continue;
        Meaning from = module_meaning(query, module_imported(module, star->statement, star->node));
        if (from.module && from.module->stars_are_open)
            continue;
        module->stars_are_open = true;
        Meaning meaning = attribute_of(query, from, name);
        module->stars_are_open = false;
        if (meaning.kind == MEANS_VARIABLE || meaning.kind == MEANS_MODULE ||
            is_modelled(meaning) ||
            (meaning.name && name_is_listed_module(meaning.name) && !strchr(meaning.name, '.')))
            return meaning;
    }
    return any_value;
}

static Meaning member(Query query, Module *module, const char *name) {
    Importer *importer = query.importer;
    Variable *variable = scope_own(module->scope, name);
    if (variable && variable->definitions && !variable->is_resolving) {
        Meaning meaning = follow(query, variable);
        if (meaning.kind != MEANS_NOTHING)
            return meaning;
    }
    const char *dotted = joined(importer, module->name, ".", name, NULL);
    const char *home = module->is_package ? lazy_home(module, name) : NULL;
    if (home && ++query.depth < MAX_ALIAS_DEPTH) {
        const char *within = joined(importer, module->name, ".", home, NULL);
        return attribute_of(
            query, module_meaning(query, module_exists(importer, within) ? within : home), name);
    }
    if (module->is_package && module_named(importer, dotted))
        return module_meaning(query, dotted);
    Meaning meaning = starred(query, module, name);
    return meaning.kind != MEANS_VALUE ? meaning : meaning_outside(query, dotted);
}

static Meaning imported(Query query, const Module *module, const Syntax *statement,
                        const Syntax *alias) {
    if (statement->kind == AST_Import)
        return module_meaning(query, alias->number ? alias->name : alias->target->name);
    const char *from = module_imported(module, statement, alias);
    return *from ? attribute_of(query, module_meaning(query, from), alias->name)
                 : module_meaning(query, alias->name);
}

RuntimeSet definition_live(const Definition *definition) {
    return live_at(definition->scope, definition->statement) &
           live_at(definition->scope, definition->node);
}

static bool is_patched(const Variable *variable) {
    const Module *module = variable->scope->module;
    return variable->scope->kind == SCOPE_MODULE && module != module->importer->main &&
           g_hash_table_contains(module->importer->patched, variable->name);
}

static bool is_bound_once(Query query, const Variable *variable) {
    uint32_t count = 0;
    DEFINITIONS (definition, variable)
        count += query_is_on(query, definition_live(definition));
    // Each function is lowered in turn, so a name for the last is no more than a name.
    bool are_overloads =
        variable->definitions && variable->definitions->node->kind == AST_FunctionDef;
    return (count <= 1 || are_overloads) && !is_patched(variable);
}

// What a definition makes its variable another name for, or MEANS_VALUE.
static Meaning aliased(Query query, const Definition *definition) {
    if (definition->node->kind == AST_Alias) {
        Meaning meaning =
            imported(query, definition->scope->module, definition->statement, definition->node);
        if (meaning.kind != MEANS_VARIABLE || is_bound_once(query, meaning.variable))
            return meaning;
    } else if (definition->scope->kind == SCOPE_MODULE && !definition->is_part &&
               syntax_is_reference(definition->value)) {
        Meaning meaning = meaning_on(query, definition->scope, definition->value);
        if (meaning.kind == MEANS_MODULE || (meaning.name && name_is_reserved_module(meaning.name)))
            return meaning;
    }
    return any_value;
}

static Meaning follow(Query query, Variable *variable) {
    Meaning itself = {.kind = MEANS_VARIABLE, .variable = variable};
    if (variable->is_resolving || ++query.depth > MAX_ALIAS_DEPTH ||
        variable->scope->kind == SCOPE_CLASS || is_patched(variable))
        return itself;
    Meaning found = {.kind = MEANS_NOTHING};
    variable->is_resolving = true;
    DEFINITIONS (definition, variable) {
        // A library tidies its namespace with `del`, which is left out.
        if (!query_is_on(query, definition_live(definition)) ||
            (syntax_is(definition->statement, AST_Delete) && !variable->scope->parent &&
             !variable->scope->module->is_whole))
            continue;
        Meaning meaning = aliased(query, definition);
        found = found.kind == MEANS_NOTHING || same_meaning(found, meaning) ? meaning : any_value;
        if (found.kind == MEANS_VALUE)
            break;
    }
    variable->is_resolving = false;
    // A local is there for the run to find unbound.
    bool is_unbound_local = found.kind == MEANS_NOTHING && variable->scope->kind != SCOPE_MODULE;
    return found.kind == MEANS_VALUE || is_unbound_local ? itself : found;
}

static Meaning meaning_of_name(Query query, Scope *scope, const Syntax *node) {
    const char *name = node->name;
    if (node->number)
        return module_meaning(query, name);
    Variable *variable = scope_find(scope, node);
    if (is_private_name(name) && (!variable || !variable->scope->parent) &&
        query_is_on(query, ON_CPYTHON))
        variable = scope_own(scope->module->scope, scope_mangled(scope, name));
    if (variable && (variable->definitions || variable->scope->kind == SCOPE_FUNCTION)) {
        Meaning meaning = follow(query, variable);
        if (meaning.kind != MEANS_NOTHING || !is_modelled(meaning_outside(query, name)))
            return meaning;
    }
    BuiltinId helper =
        scope->module->scope->node->number ? harness_builtin_named(name) : BUILTIN_COUNT;
    if (helper != BUILTIN_COUNT) {
        const BuiltinInfo *info = &builtin_info[helper];
        return (Meaning){.kind = MEANS_OUTSIDE,
                         .name = info->name,
                         .outside = {TREAT_BUILTIN, info->name, info->runtimes, helper}};
    }
    Meaning meaning = starred(query, scope->module, name);
    return meaning.kind != MEANS_VALUE ? meaning : meaning_outside(query, name);
}

Meaning meaning_on(Query query, Scope *scope, const Syntax *node) {
    Meaning meaning = any_value;
    if (node->kind == AST_Name)
        meaning = meaning_of_name(query, scope, node);
    else if (node->kind == AST_Attribute)
        meaning = attribute_of(query, meaning_on(query, scope, node->value), node->name);
    Variable *patch =
        meaning.name ? g_hash_table_lookup(query.importer->patches, meaning.name) : NULL;
    bool is_replaced =
        patch && patch->replaces && node->kind == AST_Attribute && !scope->module->file->is_model;
    if (is_replaced || (patch && !query_is_on(query, meaning.outside.runtimes)))
        return (Meaning){.kind = MEANS_VARIABLE, .variable = patch};
    return meaning;
}

// Of an Alias if there is a statement, and otherwise of a reference.
static Meanings on_each_runtime(Env env, const Syntax *statement, const Syntax *node) {
    Meanings meanings;
    meanings.count = 0;
    FOR_EACH_QUERY (query, env.importer, env.live, alike) {
        Meaning meaning = statement ? imported(query, env.scope->module, statement, node)
                                    : meaning_on(query, env.scope, node);
        uint32_t at = 0;
        while (at < meanings.count && !same_meaning(meanings.at[at], meaning))
            at++;
        if (at == meanings.count)
            meanings.at[meanings.count++] = meaning;
        meanings.at[at].on |= alike;
    }
    return meanings;
}

Meanings meanings_of(Env env, const Syntax *node) {
    return on_each_runtime(env, NULL, node);
}

Meanings meanings_of_import(Env env, const Syntax *statement, const Syntax *alias) {
    return on_each_runtime(env, statement, alias);
}

Meaning meaning_of(Env env, const Syntax *node) {
    if (!syntax_is_reference(node))
        return any_value;
    Meanings meanings = meanings_of(env, node);
    return meanings.count == 1 ? meanings.at[0] : any_value;
}

const char *outside_name_of(Env env, const Syntax *node) {
    Meaning meaning = meaning_of(env, node);
    return meaning.kind == MEANS_OUTSIDE ? meaning.name : "";
}

Scope *meaning_definition(Env env, const Syntax *node) {
    const Variable *variable = meaning_of(env, node).variable;
    const Definition *only = NULL;
    for (const Definition *each = variable ? variable->definitions : NULL; each;
         each = each->next) {
        if (!(definition_live(each) & env.live))
            continue;
        if (only)
            return NULL;
        only = each;
    }
    bool opens_scope =
        only && (only->node->kind == AST_FunctionDef || only->node->kind == AST_ClassDef);
    return opens_scope ? scope_opened_by(only->scope, only->node) : NULL;
}

static bool is_missing(const Scope *scope, const Syntax *statement, const Syntax *alias) {
    const char *from = module_imported(scope->module, statement, alias);
    return has_fact(scope, statement, FACT_OPTIONAL) && *from && !name_is_listed_module(from) &&
           !module_exists(scope->module->importer, from);
}

// A package's own extension module stands for the Python that it falls back on. So, in open code,
// does any module for which another is imported instead.
static bool is_passed_over(const Scope *scope, const Syntax *statement, const Syntax *alias) {
    Importer *importer = scope->module->importer;
    const char *from = module_imported(scope->module, statement, alias);
    return (importer->open && has_fact(scope, statement, FACT_REPLACEABLE)) ||
           (strchr(from, '.') &&
            module_exists(importer, text_before(importer, from, strchr(from, '.'))));
}

bool import_is_optional(const Scope *scope, const Syntax *statement, const Syntax *alias) {
    return is_missing(scope, statement, alias) && !is_passed_over(scope, statement, alias);
}

RuntimeSet import_runtimes(Module *module, const Syntax *statement, const Syntax *alias) {
    const char *from = module_imported(module, statement, alias);
    if (module_exists(module->importer, from))
        return ON_ALL;
    if (is_missing(module->scope, statement, alias) &&
        is_passed_over(module->scope, statement, alias))
        return 0;
    const char *dotted = joined(module->importer, name_of_module(from), ".", alias->name, NULL);
    return name_module_runtimes(from) &
           (statement->kind == AST_ImportFrom ? name_look_up(dotted).runtimes : ON_ALL);
}
