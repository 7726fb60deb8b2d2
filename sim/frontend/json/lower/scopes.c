// Python's scopes. A name may be read above the step that makes it local, so every mention is
// recorded, and all are resolved once the whole file has been read.
#include "frontend/json/lower/lower.h"

struct Variable {
    const Scope *owner; // NULL for a global
    uint32_t index;
    uint32_t level; // how many functions lie around its owner
    bool holds_group;
    bool holds_other;
};

struct Mention {
    Mention *next;
    Name *name;
    Access access;
    Node *node;
    Site site;
    RuntimeSet runtimes;
    bool is_early; // made before "globals" has given the name a value
    Variable *variable;
    bool declares;    // this is what makes the name visible in its function
    Variable *hidden; // and this is what it hides
};

Scope *scope_new(Loader *loader, const char *name, Scope *parent) {
    Scope *scope = NEW_SCRATCH(loader, Scope, 1);
    scope->id = loader->last_scope ? loader->last_scope->id + 1 : 1;
    scope->function.name = intern(loader, name)->symbol;
    scope->function.site = loader->context.site;
    *(loader->last_scope ? &loader->last_scope->next : &loader->first_scope) = scope;
    loader->last_scope = scope;
    if (parent) {
        scope->function.parent = parent->id;
        *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = scope;
        parent->last_child = scope;
    }
    return scope;
}

void scope_enter(Loader *loader, Scope *scope) {
    Context *context = &loader->context;
    context->scope = scope;
    context->origin.function = scope->id;
    context->in_loop = context->in_star_clause = false;
    Site site = loader->sites[scope->function.site];
    site.function = scope->id;
    scope->function.site = context->site = add_site(loader, site);
}

static Variable *global_variable(Loader *loader, Name *name) {
    if (!name->global) {
        name->global = NEW_SCRATCH(loader, Variable, 1);
        *name->global = (Variable){.index = loader->scenario->program.global_count++};
    }
    return name->global;
}

Node *node_global(Loader *loader, Name *name) {
    Node *node = node_indexed(loader, NODE_GLOBAL, global_variable(loader, name)->index);
    node->symbol = name->symbol;
    return node;
}

static bool is_read(Access access) {
    return access == ACCESS_READ || access == ACCESS_CANCEL;
}

Node *mention(Loader *loader, Name *name, Access access, Place place) {
    Scope *scope = loader->context.scope;
    if (access == ACCESS_GLOBAL || (scope == loader->script && !is_read(access)))
        global_variable(loader, name);
    name->names_variable = true;
    Mention *mention = NEW_SCRATCH(loader, Mention, 1);
    mention->name = name;
    mention->access = access;
    mention->node = node_new(loader, NODE_LOCAL);
    mention->site = locate(loader, place);
    mention->runtimes = loader->context.runtimes;
    mention->is_early = scope->id == loader->scenario->program.set_globals && !name->is_shared;
    mention->node->symbol = name->symbol;
    *(scope->last_mention ? &scope->last_mention->next : &scope->first_mention) = mention;
    scope->last_mention = mention;
    scope->mention_count++;
    return mention->node;
}

static _Noreturn void reject_mention(Loader *loader, const Mention *mention, const char *fault) {
    reject_at(loader, mention->site,
              phrase(loader, "%s %s", quoted(loader, mention->name->chars.bytes), fault));
}

static Variable *declared_variable(Loader *loader, Scope *scope, const Mention *mention,
                                   uint32_t level) {
    Name *name = mention->name;
    if (mention->access == ACCESS_NONLOCAL) {
        if (!name->visible || !name->visible->owner)
            reject_mention(loader, mention, "is nonlocal, but no function around this one has it");
        return name->visible;
    }
    if (mention->access == ACCESS_GLOBAL || scope == loader->script ||
        (name->is_shared && mention->access != ACCESS_PARAMETER))
        return name->global;
    Variable *local = NEW_SCRATCH(loader, Variable, 1);
    *local = (Variable){.owner = scope, .index = scope->function.local_count++, .level = level};
    return local;
}

// Parameters, `global` and `nonlocal` are mentioned first, so they decide what a write means.
static void declare_variables(Loader *loader, Scope *scope, uint32_t level) {
    Symbol *locals = NEW_KEPT(loader, Symbol, scope->mention_count);
    scope->function.locals = locals;
    for (Mention *mention = scope->first_mention; mention; mention = mention->next) {
        Name *name = mention->name;
        if (is_read(mention->access))
            continue;
        if (name->declared_in == scope) {
            if (mention->access >= ACCESS_PARAMETER)
                reject_mention(loader, mention, "is declared twice in this function");
            continue;
        }
        mention->declares = true;
        mention->hidden = name->visible;
        name->visible = declared_variable(loader, scope, mention, level);
        name->declared_in = scope;
        if (name->visible->owner == scope)
            locals[name->visible->index] = name->symbol;
    }
}

static const Scope *scope_assigning(const Loader *loader, const Name *name) {
    for (const Scope *scope = loader->first_scope; scope; scope = scope->next)
        for (const Mention *mention = scope->first_mention; mention; mention = mention->next)
            if (mention->name == name && !is_read(mention->access))
                return scope;
    return NULL;
}

static _Noreturn void reject_unknown_variable(Loader *loader, const Mention *mention) {
    const Name *written = mention->name;
    Suggestion suggestion = {.written = phrase(loader, "$%s", written->chars.bytes)};
    for (const Name *name = loader->first_name; name; name = name->next)
        if (name->visible || name->global)
            suggestion_offer(&suggestion, phrase(loader, "$%s", name->chars.bytes));
    const char *advice = suggest(loader, &suggestion);
    if (scope_assigning(loader, written))
        advice =
            ": it is local to another function; pass it as an argument, or list it in \"globals\"";
    else if (written->function)
        advice = phrase(loader, "; did you mean %s, without the $?",
                        quoted(loader, written->chars.bytes));
    else if (!g_ascii_isalpha(*written->chars.bytes) && !suggestion.nearest)
        advice = "; a literal dollar is written \"$$\"";
    reject_at(loader, mention->site,
              phrase(loader, "unknown variable %s%s", quoted(loader, suggestion.written), advice));
}

static void resolve_mention(Loader *loader, Mention *mention, uint32_t level) {
    Name *name = mention->name;
    Node *node = mention->node;
    Variable *variable = mention->variable = name->visible ? name->visible : name->global;
    if (!variable && same_text(name->chars.bytes, "self")) {
        loader->context.site = node->site;
        *node = *node_call(loader, node_builtin(loader, BUILTIN_CURRENT_TASK), 0);
        return;
    }
    if (!variable)
        reject_unknown_variable(loader, mention);
    if (mention->is_early && name->is_shared)
        reject_mention(loader, mention, "has no value yet: \"globals\" are evaluated in order");
    node->kind = variable->owner ? NODE_LOCAL : NODE_GLOBAL;
    node->index = variable->index;
    node->depth = variable->owner ? level - variable->level : 0;
    variable->holds_group |= mention->access == ACCESS_GROUP;
    variable->holds_other |= mention->access == ACCESS_WRITE || mention->access == ACCESS_PARAMETER;
}

static void resolve_scope(Loader *loader, Scope *scope, uint32_t level) {
    declare_variables(loader, scope, level);
    for (Mention *mention = scope->first_mention; mention; mention = mention->next)
        resolve_mention(loader, mention, level);
    for (Scope *child = scope->first_child; child; child = child->next_sibling)
        resolve_scope(loader, child, level + 1);
    for (Mention *mention = scope->first_mention; mention; mention = mention->next)
        if (mention->declares)
            mention->name->visible = mention->hidden;
}

static void find_group_cancels(Loader *loader, const Scope *scope) {
    for (const Mention *mention = scope->first_mention; mention; mention = mention->next) {
        const Variable *variable = mention->variable;
        if (mention->access != ACCESS_CANCEL || !variable || !variable->holds_group ||
            variable->holds_other)
            continue;
        loader->context.site = mention->node->site;
        loader->context.runtimes = mention->runtimes;
        need(loader, SINCE_3_15, "TaskGroup.cancel");
    }
}

void resolve_scopes(Loader *loader) {
    Program *program = &loader->scenario->program;
    for (Scope *scope = loader->first_scope; scope; scope = scope->next)
        if (!scope->function.parent)
            resolve_scope(loader, scope, 0);

    program->function_count = loader->last_scope->id + 1;
    Function *functions = NEW_KEPT(loader, Function, program->function_count);
    for (const Scope *scope = loader->first_scope; scope; scope = scope->next) {
        functions[scope->id] = scope->function;
        find_group_cancels(loader, scope);
    }
    program->functions = functions;

    Symbol *globals = NEW_KEPT(loader, Symbol, program->global_count);
    for (const Name *name = loader->first_name; name; name = name->next)
        if (name->global)
            globals[name->global->index] = name->symbol;
    program->globals = globals;
}
