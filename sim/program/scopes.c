// Python's scopes. A name may be read above the step that makes it local, so every mention is
// recorded, and all are resolved once the whole file has been read.
#include "program/builder.h"

struct Slot {
    const Draft *owner; // NULL for a global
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
    Slot *variable;
    bool declares; // this is what makes the name visible in its function
    Slot *hidden;  // and this is what it hides
};

Draft *draft_new(Builder *builder, const char *name, Draft *parent) {
    Draft *draft = NEW_SCRATCH(builder, Draft, 1);
    draft->id = builder->last_draft ? builder->last_draft->id + 1 : 1;
    draft->function.qualified_name = draft->function.name = intern(builder, name)->symbol;
    draft->function.site = builder->context.site;
    *(builder->last_draft ? &builder->last_draft->next : &builder->first_draft) = draft;
    builder->last_draft = draft;
    if (parent) {
        draft->function.parent = parent->id;
        *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = draft;
        parent->last_child = draft;
    }
    return draft;
}

void draft_enter(Builder *builder, Draft *draft) {
    BuildContext *context = &builder->context;
    context->draft = draft;
    context->origin.function = draft->id;
    context->in_loop = context->in_star_clause = false;
    Site site = builder->sites[draft->function.site];
    site.function = draft->id;
    draft->function.site = context->site = add_site(builder, site);
}

void draft_script(Builder *builder) {
    builder->script = draft_new(builder, "<module>", NULL);
    builder->scenario->program.script = builder->script->id;
    draft_enter(builder, builder->script);
}

static Slot *global_variable(Builder *builder, Name *name) {
    if (!name->global) {
        name->global = NEW_SCRATCH(builder, Slot, 1);
        *name->global = (Slot){.index = builder->scenario->program.global_count++};
    }
    return name->global;
}

Node *node_global(Builder *builder, Name *name) {
    Node *node = node_indexed(builder, NODE_GLOBAL, global_variable(builder, name)->index);
    node->symbol = name->symbol;
    return node;
}

static bool is_read(Access access) {
    return access == ACCESS_READ || access == ACCESS_CANCEL;
}

Node *mention_at(Builder *builder, Name *name, Access access, Site site) {
    Draft *draft = builder->context.draft;
    if (access == ACCESS_GLOBAL || (draft == builder->script && !is_read(access)))
        global_variable(builder, name);
    name->names_variable = true;
    Mention *mention = NEW_SCRATCH(builder, Mention, 1);
    mention->name = name;
    mention->access = access;
    mention->node = node_new(builder, NODE_LOCAL);
    mention->site = site;
    mention->runtimes = builder->context.runtimes;
    mention->is_early = draft->id == builder->scenario->program.set_globals && !name->is_shared;
    mention->node->symbol = name->symbol;
    *(draft->last_mention ? &draft->last_mention->next : &draft->first_mention) = mention;
    draft->last_mention = mention;
    draft->mention_count++;
    return mention->node;
}

Node *node_variable(Builder *builder, const char *name, Access access) {
    return mention_at(builder, intern(builder, name), access,
                      builder->sites[builder->context.site]);
}

static _Noreturn void reject_mention(Builder *builder, const Mention *mention, const char *fault) {
    reject_at(builder, mention->site,
              phrase(builder, "%s %s", quoted(builder, mention->name->chars.bytes), fault));
}

static Slot *declared_variable(Builder *builder, Draft *draft, const Mention *mention,
                               uint32_t level) {
    Name *name = mention->name;
    if (mention->access == ACCESS_NONLOCAL) {
        if (!name->visible || !name->visible->owner)
            reject_mention(builder, mention, "is nonlocal, but no function around this one has it");
        return name->visible;
    }
    if (mention->access == ACCESS_GLOBAL || draft == builder->script ||
        (name->is_shared && mention->access != ACCESS_PARAMETER))
        return name->global;
    Slot *local = NEW_SCRATCH(builder, Slot, 1);
    *local = (Slot){.owner = draft, .index = draft->function.local_count++, .level = level};
    return local;
}

// Parameters, `global` and `nonlocal` are mentioned first, so they decide what a write means.
static void declare_variables(Builder *builder, Draft *draft, uint32_t level) {
    Symbol *locals = NEW_KEPT(builder, Symbol, draft->mention_count);
    draft->function.locals = locals;
    for (Mention *mention = draft->first_mention; mention; mention = mention->next) {
        Name *name = mention->name;
        if (is_read(mention->access))
            continue;
        if (name->declared_in == draft) {
            if (mention->access >= ACCESS_PARAMETER)
                reject_mention(builder, mention, "is declared twice in this function");
            continue;
        }
        mention->declares = true;
        mention->hidden = name->visible;
        name->visible = declared_variable(builder, draft, mention, level);
        name->declared_in = draft;
        if (name->visible->owner == draft)
            locals[name->visible->index] = name->symbol;
    }
}

static const Draft *scope_assigning(const Builder *builder, const Name *name) {
    for (const Draft *draft = builder->first_draft; draft; draft = draft->next)
        for (const Mention *mention = draft->first_mention; mention; mention = mention->next)
            if (mention->name == name && !is_read(mention->access))
                return draft;
    return NULL;
}

static _Noreturn void reject_unknown_variable(Builder *builder, const Mention *mention) {
    const Name *written = mention->name;
    Suggestion suggestion = {.written = phrase(builder, "$%s", written->chars.bytes)};
    for (const Name *name = builder->first_name; name; name = name->next)
        if (name->visible || name->global)
            suggestion_offer(&suggestion, phrase(builder, "$%s", name->chars.bytes));
    const char *advice = suggest(builder, &suggestion);
    if (scope_assigning(builder, written))
        advice =
            ": it is local to another function; pass it as an argument, or list it in \"globals\"";
    else if (written->function)
        advice = phrase(builder, "; did you mean %s, without the $?",
                        quoted(builder, written->chars.bytes));
    else if (!g_ascii_isalpha(*written->chars.bytes) && !suggestion.nearest)
        advice = "; a literal dollar is written \"$$\"";
    reject_at(
        builder, mention->site,
        phrase(builder, "unknown variable %s%s", quoted(builder, suggestion.written), advice));
}

static void resolve_mention(Builder *builder, Mention *mention, uint32_t level) {
    Name *name = mention->name;
    Node *node = mention->node;
    Slot *variable = mention->variable = name->visible ? name->visible : name->global;
    if (!variable && same_text(name->chars.bytes, "self")) {
        builder->context.site = node->site;
        *node = *node_call(builder, node_builtin(builder, BUILTIN_CURRENT_TASK), 0);
        return;
    }
    if (!variable)
        reject_unknown_variable(builder, mention);
    if (mention->is_early && name->is_shared)
        reject_mention(builder, mention, "has no value yet: \"globals\" are evaluated in order");
    node->kind = variable->owner ? NODE_LOCAL : NODE_GLOBAL;
    node->index = variable->index;
    node->depth = variable->owner ? level - variable->level : 0;
    variable->holds_group |= mention->access == ACCESS_GROUP;
    variable->holds_other |= mention->access == ACCESS_WRITE || mention->access == ACCESS_PARAMETER;
}

static void resolve_scope(Builder *builder, Draft *draft, uint32_t level) {
    declare_variables(builder, draft, level);
    for (Mention *mention = draft->first_mention; mention; mention = mention->next)
        resolve_mention(builder, mention, level);
    for (Draft *child = draft->first_child; child; child = child->next_sibling)
        resolve_scope(builder, child, level + 1);
    for (Mention *mention = draft->first_mention; mention; mention = mention->next)
        if (mention->declares)
            mention->name->visible = mention->hidden;
}

static void find_group_cancels(Builder *builder, const Draft *draft) {
    for (const Mention *mention = draft->first_mention; mention; mention = mention->next) {
        const Slot *variable = mention->variable;
        if (mention->access != ACCESS_CANCEL || !variable || !variable->holds_group ||
            variable->holds_other)
            continue;
        builder->context.site = mention->node->site;
        builder->context.runtimes = mention->runtimes;
        need(builder, SINCE_3_15, "TaskGroup.cancel");
    }
}

static Function finished(Builder *builder, const Draft *draft) {
    static const FunctionKind kinds[2][2] = {{FUNCTION_PLAIN, FUNCTION_GENERATOR},
                                             {FUNCTION_COROUTINE, FUNCTION_ASYNC_GENERATOR}};
    Function function = draft->function;
    function.kind = kinds[draft->is_async][draft->yields];
    if (function.kind == FUNCTION_ASYNC_GENERATOR && draft->valued_return.line)
        reject_at(builder, draft->valued_return, "an asynchronous generator cannot return a value");
    return function;
}

void resolve_scopes(Builder *builder) {
    Program *program = &builder->scenario->program;
    for (Draft *draft = builder->first_draft; draft; draft = draft->next)
        if (!draft->function.parent)
            resolve_scope(builder, draft, 0);

    program->function_count = builder->last_draft->id + 1;
    Function *functions = NEW_KEPT(builder, Function, program->function_count);
    for (const Draft *draft = builder->first_draft; draft; draft = draft->next) {
        functions[draft->id] = finished(builder, draft);
        find_group_cancels(builder, draft);
    }
    program->functions = functions;

    Symbol *globals = NEW_KEPT(builder, Symbol, program->global_count);
    for (const Name *name = builder->first_name; name; name = name->next)
        if (name->global)
            globals[name->global->index] = name->symbol;
    program->globals = globals;
}
