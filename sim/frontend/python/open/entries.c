// The script of open code: a choice among calls of its coroutines.
#include "frontend/python/open/calls.h"
#include "frontend/python/open/open.h"

enum {
    // Enough for a class's bases and what its methods call at first hand.
    MAX_REACHED_NODES = 25000,
    MAX_MODULES = 40,
};

#define CANCEL_SCOPE "anyio._scopes.CancelScope"

typedef struct Driver {
    GArray *entries;
    Nodes choices;
    FutureFlow *flow; // made at its first use
} Driver;

static FutureFlow *flow_of(Env env) {
    Driver *driver = env.importer->open->context;
    if (!driver->flow)
        driver->flow = future_flow_new(env.importer->subject);
    return driver->flow;
}

static const Node *refine(Env env, const Syntax *node, const Node *value) {
    bool is_subjects = env.scope->module == env.importer->subject && is_in_module(env.scope, node);
    Exposures exposures = is_subjects && node->kind == AST_Attribute
                              ? exposures_of_receiver(flow_of(env), env.scope, node)
                              : 0;
    return refine_unknown(env, node, refine_receiver(env, exposures, value));
}

static const Node *make_companion(Env env, Companion companion) {
    Builder *builder = builder_of(env);
    if (!companion.function)
        return node_new(builder, NODE_NONE);
    return node_listing(builder, NODE_TUPLE,
                        NODES(builder, make_entry_call(env, companion.function),
                              node_boolean(builder, companion.function->is_async ||
                                                        hands_out_future(companion.function)),
                              node_boolean(builder, is_iterated(companion.function)),
                              node_boolean(builder, companion.wakes)));
}

static bool has_object(Env env, const Syntax *function) {
    return env.scope->kind == SCOPE_CLASS && !is_decorated(function, "staticmethod");
}

static bool may_have_company(Env env, const OpenEntry *entry, bool has_release) {
    return !entry->is_spawned && !keeps_one_future(env.scope, entry->node) &&
           (has_object(env, entry->node)
                ? !runs_its_object(entry->node) &&
                      (has_release || leaves_anything(env.scope, entry->node))
                : fills_what_is_shared(entry->node));
}

static const Node *make_companions(Env env, OpenEntry *entry) {
    Builder *builder = builder_of(env);
    const Syntax *method = entry->node;
    Companion found[MAX_COMPANIONS] = {{method, false}};
    uint32_t count = 0;
    if (!has_object(env, method))
        count = fills_what_is_shared(method) || answers_for_link(method);
    else if (!syntax_list_has(method->body, HAS_YIELD))
        count = find_companions(env.scope, method, found, MAX_COMPANIONS);
    Nodes companions = NO_NODES;
    const Syntax **callback = entry->callbacks;
    for (uint32_t i = 0; i < count; i++) {
        nodes_push(builder, &companions, make_companion(env, found[i]));
        if (!found[i].wakes || !settles_without_asking(found[i].function))
            continue;
        entry->hasty_wakers++;
        if (is_only_scheduled(env.scope->module, found[i].function))
            *callback++ = found[i].function;
    }
    return node_listing(builder, NODE_TUPLE, companions);
}

static const Node *make_hosts(Env env, const Syntax *method) {
    const Syntax *found[MAX_COMPANIONS];
    Nodes hosts = NO_NODES;
    for (uint32_t i = find_hosts(env.scope, method, found, MAX_COMPANIONS); i-- > 0;)
        nodes_push(builder_of(env), &hosts, node_string(builder_of(env), found[i]->name));
    return node_listing(builder_of(env), NODE_TUPLE, hosts);
}

static bool is_needed_within(const Scope *scope, const char *name) {
    SYNTAX_WITHIN (node, scope->node)
        if (node != scope->node && (node->kind == AST_FunctionDef || node->kind == AST_ClassDef) &&
            mentions_variable(node, name))
            return true;
    return false;
}

static const Node *value_of_definition(Env env, Scope *scope, const Syntax *node);

// Gives a variable of a function that is not called what a function inside it would find there.
static void make_enclosing_variable(Env env, const Variable *variable, Nodes *body) {
    const Definition *first = variable->definitions;
    const Syntax *defined = first ? first->statement : NULL;
    if (syntax_is(defined, AST_FunctionDef) || syntax_is(defined, AST_ClassDef) ||
        syntax_is(defined, AST_Import) || syntax_is(defined, AST_ImportFrom)) {
        StatementLowering *lower = defined->kind == AST_FunctionDef ? lower_function_statement
                                   : defined->kind == AST_ClassDef  ? lower_class_statement
                                                                    : lower_import_statement;
        lower(env, defined, body);
        return;
    }
    const char *self = env.scope->parent->kind == SCOPE_CLASS ? self_name(env.scope) : NULL;
    const Node *value = NULL;
    if (self && strcmp(self, variable->name) == 0) {
        const Scope *class = env.scope->parent;
        value = call_maker(
            env, "instance",
            NODES(builder_of(env), value_of_definition(env, class->parent, class->node)));
    } else {
        Recipes recipes = {.label = variable->name};
        recipes_add_variable(env, &recipes, variable);
        value = reported(env, "nonlocal ", variable->name, recipes_choice(env, &recipes));
    }
    nodes_push(builder_of(env), body, assignment(env, lower_variable(env, variable), value));
}

// The function or class that a statement of this scope defines, once the functions around it have
// been stood in for.
static const Node *value_of_definition(Env env, Scope *scope, const Syntax *node) {
    if (scope->kind != SCOPE_CLASS)
        return lower_variable(env_in(env, scope), scope_own(scope, node->name));
    return node_named(builder_of(env), NODE_ATTRIBUTE, spelled_name(env_in(env, scope), node->name),
                      value_of_definition(env, scope->parent, scope->node));
}

static const Node *make_subject(Env env, const Syntax *coroutine) {
    if (env.scope->kind != SCOPE_CLASS)
        return value_of_definition(env, env.scope, coroutine);
    return call_maker(
        env, "instance",
        NODES(builder_of(env), value_of_definition(env, env.scope->parent, env.scope->node)));
}

// The outermost function that lies around `scope`, or is it, and lies inside `outside`.
static Scope *function_between(Scope *scope, const Scope *outside) {
    Scope *found = NULL;
    for (; scope != outside; scope = scope->parent)
        found = scope->kind == SCOPE_FUNCTION ? scope : found;
    return found;
}

// A nested coroutine needs its closure. Each function around it is stood in for by one that only
// gives its variables values.
static const Node *make_subject_within(Env env, Scope *outside, const Syntax *coroutine) {
    Scope *function = function_between(env.scope, outside);
    if (!function)
        return make_subject(env, coroutine);
    Env inside = env_in(env, function);
    BuildContext outer;
    Draft *draft = begin_driver_function(inside, NULL, &outer);
    declare_variables(inside);
    Nodes body = NO_NODES;
    for (int wants_definitions = 0; wants_definitions < 2; wants_definitions++)
        LIST_EACH (const Variable, variable, function->own) {
            const Syntax *defined = variable->definitions ? variable->definitions->statement : NULL;
            bool is_definition =
                syntax_is(defined, AST_FunctionDef) || syntax_is(defined, AST_ClassDef);
            if (is_definition == wants_definitions &&
                (is_definition || is_needed_within(function, variable->name)))
                make_enclosing_variable(inside, variable, &body);
        }
    const Node *subject = make_subject_within(env, function, coroutine);
    return node_apply(builder_of(env), end_driver_function(inside, draft, body, subject, outer),
                      NO_NODES);
}

static OpenEntry entry_of(Env env, const Syntax *function) {
    return (OpenEntry){.node = function,
                       .name =
                           g_strdup(scope_qualified_name(scope_opened_by(env.scope, function)))};
}

// `details` are the keyword arguments of `exercise` in open_code.py.
static void add_choice(Env env, Driver *driver, const OpenEntry *entry, const Node *call,
                       Nodes details) {
    Builder *builder = builder_of(env);
    Nodes arguments =
        NODES(builder, make_subject_within(env, env.scope->module->scope, entry->node), call);
    nodes_extend(builder, &arguments, details);
    nodes_push(builder, &driver->choices, call_maker(env, "exercise", arguments));
    g_array_append_vals(driver->entries, entry, 1);
}

static const Node *detail(Env env, const char *name, const Node *value) {
    return node_named(builder_of(env), NODE_KEYWORD, name, value);
}

static bool cleans_up_by_waiting(const Syntax *coroutine) {
    SYNTAX_WITHIN (node, coroutine)
        if (node->kind == AST_Try && syntax_has(node, HAS_AWAIT))
            return true;
    return false;
}

static void add_entry(Env env, const Syntax *coroutine, Driver *driver) {
    Builder *builder = builder_of(env);
    const Module *module = env.scope->module;
    OpenEntry entry = entry_of(env, coroutine);
    entry.is_spawned = coroutine->is_async && is_only_spawned(module, coroutine);
    entry.is_main = is_main(module, coroutine);
    entry.is_shielded = is_only_shielded(module, coroutine);
    Companion release = {find_release(env.scope, coroutine), false};
    Nodes details =
        NODES(builder, detail(env, "is_generator", node_boolean(builder, is_iterated(coroutine))),
              detail(env, "companions", make_companions(env, &entry)),
              detail(env, "release", make_companion(env, release)),
              detail(env, "hosts", make_hosts(env, coroutine)),
              detail(env, "may_have_company",
                     node_boolean(builder, may_have_company(env, &entry, release.function))));
    if (entry.is_spawned)
        nodes_push(builder, &details,
                   detail(env, "spawned", node_string(builder, coroutine->name)));
    if (imports_library(module, "anyio") && cleans_up_by_waiting(coroutine))
        nodes_push(builder, &details, detail(env, "make_scope", lower_model(env, CANCEL_SCOPE)));
    add_choice(env, driver, &entry, make_entry_call(env, coroutine), details);
}

static void add_callback_entries(Env env, const Syntax *function, Driver *driver) {
    Builder *builder = builder_of(env);
    Scope *scope = scope_opened_by(env.scope, function);
    const Syntax *wait = NULL;
    for (Exposures known = 0, met; (met = exposure_met_by(flow_of(env), scope, &known, &wait));) {
        OpenEntry entry = entry_of(env, function);
        entry.wait = wait;
        entry.callbacks[0] = is_only_scheduled(env.scope->module, function) ? function : NULL;
        Nodes resolver = NODES(builder, make_companion(env, (Companion){function, false}));
        add_choice(
            env, driver, &entry, make_wait_for_request(env, met),
            NODES(builder, detail(env, "companions", node_listing(builder, NODE_TUPLE, resolver))));
    }
}

// A coroutine that never waits may still start a task for others to cancel.
static bool is_entry(const Syntax *node) {
    if (syntax_is_coroutine(node) &&
        (syntax_list_has(node->body, HAS_AWAIT | HAS_YIELD) || starts_tasks(node)))
        return true;
    return node->kind == AST_FunctionDef && hands_out_future(node);
}

static bool ends_on_line(const Syntax *block, uint32_t line) {
    const Syntax *last = syntax_last(block);
    if (syntax_is(last, AST_If))
        return ends_on_line(last->body, line) || ends_on_line(last->orelse, line);
    return syntax_is(last, AST_Expr) && last->line == line;
}

bool ends_callback(const OpenEntry *entry, uint32_t line) {
    for (size_t i = 0; i < MAX_COMPANIONS && entry->callbacks[i]; i++)
        if (ends_on_line(entry->callbacks[i]->body, line))
            return true;
    return false;
}

bool has_open_entries(const Syntax *module) {
    bool names_asyncio = false;
    SYNTAX_WITHIN (node, module) {
        const char *name = syntax_last_name(node);
        names_asyncio |= (node->kind == AST_Alias || node->kind == AST_ImportFrom) &&
                         same_text(node->name, "asyncio");
        if (is_entry(node) || same_text(name, "add_done_callback") ||
            (names_asyncio && same_text(name, "set_result")))
            return true;
    }
    return false;
}

// It may never wait itself, and a cancel still keep what it has taken from being given back.
static bool is_given_back_by_waiting(const Scope *scope, const Syntax *node) {
    const Syntax *release = syntax_is_coroutine(node) ? find_release(scope, node) : NULL;
    return release && syntax_list_has(release->body, HAS_AWAIT) && leaves_anything(scope, node);
}

static void add_entries(Env env, const Syntax *node, Driver *driver) {
    SYNTAX_CHILDREN (child, node) {
        bool is_definition = child->kind == AST_FunctionDef || child->kind == AST_ClassDef;
        if (is_definition &&
            !(facts_of(env.scope, child)->needed && scope_own(env.scope, child->name)))
            continue;
        if (is_entry(child) || is_given_back_by_waiting(env.scope, child))
            add_entry(env, child, driver);
        if (child->kind == AST_FunctionDef)
            add_callback_entries(env, child, driver);
        if (is_definition)
            add_entries(env_in(env, scope_opened_by(env.scope, child)), child, driver);
        else if (child->body || child->kind == AST_Match)
            add_entries(env, child, driver);
    }
}

static void add_driver(Env env, Nodes *script, void *context) {
    Builder *builder = builder_of(env);
    Driver *driver = context;
    BuildContext outer;
    Draft *draft = begin_driver_function(env, NULL, &outer);
    add_entries(env, env.scope->node, driver);
    const Node *choice =
        driver->choices.count ? node_listing(builder, NODE_CHOOSE, driver->choices) : NULL;
    const Node *main = call_maker(
        env, "main", NODES(builder, end_driver_function(env, draft, NO_NODES, choice, outer)));
    nodes_push(builder, script, node_with(builder, NODE_RUN, main, NULL));
}

static void reach_driver(Env env, G_GNUC_UNUSED void *context) {
    reach_makers(env);
    static const Syntax first_line = {.line = 1, .column = 1};
    if (imports_library(env.scope->module, "anyio"))
        reach_model(env, &first_line, CANCEL_SCOPE);
    if (imports_library(env.scope->module, "async_timeout"))
        reach_model(env, &first_line, ANY_ASYNC_TIMEOUT);
}

static void entry_clear(void *entry) {
    g_free(((OpenEntry *)entry)->name);
}

// Where leaving out statements does not make the top level end, it is the sum of its imports.
static uint32_t module_budget(const GArray *skipped) {
    return skipped->len > 2 ? MAX(1U, (uint32_t)MAX_MODULES >> 2 * (skipped->len - 2))
                            : MAX_MODULES;
}

Scenario *import_open_code(Project *project, const char *path, const OpenExtent *extent,
                           const ImportOptions *options, GArray **entries,
                           Diagnostic **diagnostic) {
    Driver driver = { *entries = g_array_new(false, false, sizeof(OpenEntry)), NO_NODES, NULL};
    g_array_set_clear_func(driver.entries, entry_clear);
    OpenCode open = {.module = extent->module,
                     .max_reached_nodes = MAX_REACHED_NODES,
                     .max_modules = module_budget(extent->skipped),
                     .leaves_imports_unknown = extent->is_alone,
                     .skipped = extent->skipped,
                     .context = &driver,
                     .reach = reach_driver,
                     .add_to_class = add_attribute_makers,
                     .add_to_script = add_driver,
                     .refine = refine,
                     .is_beside_the_point = only_computes};
    ImportOptions with_driver = *options;
    with_driver.open = &open;
    Scenario *scenario = import_file(project, path, &with_driver, NULL, diagnostic);
    future_flow_free(driver.flow);
    return scenario;
}
