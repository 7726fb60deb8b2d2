// The walk of a statement that is reached, which notes all that it names.
#include "frontend/python/lower.h"

static void reach_each(Env env, const Syntax *list) {
    SYNTAX_EACH (node, list)
        reach_node(env, node);
}

static void visit_in_block(Env env, const Syntax *statement) {
    env.live &= live_at(env.scope, statement);
    if (env.live && !(env.scope->kind == SCOPE_MODULE && waits_to_be_named(env, statement)) &&
        !(env.scope->kind == SCOPE_CLASS && waits_to_be_called(env, statement)))
        reach_statement(env, statement);
}

static void visit_body(Env env, Scope *scope) {
    liveness_analyse(scope);
    SYNTAX_EACH (statement, scope->node->body)
        visit_in_block(env_in(env, scope), statement);
}

static void note_error_name(Env env, const Syntax *node) {
    SYNTAX_EACH (item, syntax_is_sequence(node) ? node->items : NULL)
        note_error_name(env, item);
    const Syntax *callee = syntax_callee(node);
    Meaning meaning = meaning_of(env, callee ? callee : node);
    if (meaning_is(meaning, TREAT_UNKNOWN) && (!callee || g_ascii_isupper(*callee->name)))
        g_hash_table_add(env.importer->reach->error_names, (char *)meaning.name);
}

// Returns whether an assumption by name stands in for the node's callee.
static bool visit_assumption(Env env, const Syntax *node) {
    const Assumed *assumed = directives_apply(env, node);
    if (!assumed)
        return false;
    Env there = assumed_env(env, assumed);
    reach_node(there, assumed->returns);
    reach_node(there, assumed->takes);
    LIST_EACH (const Syntax, class, assumed->raises) {
        note_error_name(there, class);
        reach_node(there, class);
    }
    return assumed->name != NULL;
}

static void visit_outside(Env env, const Syntax *node, Meaning meaning) {
    if ((same_text(meaning.name, "super") || same_text(meaning.name, "__class__")) &&
        scope_class(env.scope))
        scope_class(env.scope)->uses_class_cell = true;
    if (same_text(meaning.name, "sys.platform") || same_text(meaning.name, "os.name"))
        import_assume(env, node, "%s is ordinarily that of Linux", meaning.name);
    if (same_text(meaning.name, "sys.maxsize"))
        import_assume(env, node, "sys.maxsize is 2**62 - 1, the largest integer that is modelled");
    if (meaning_is(meaning, TREAT_UNKNOWN))
        visit_assumption(env, node);
    if (!has_fact(env.scope, node, FACT_GUARDS_NAME))
        require_runtimes(env, node, meaning.outside.runtimes, meaning.name);
}

// A method of the loop that is written in Python adds itself to the loop as it is defined.
static void reach_loop_method(Env env, const Syntax *node) {
    if (node->kind != AST_Attribute || in_model(env) || !strchr(node->name, '_'))
        return;
    g_autofree char *dotted = g_strconcat("cancelsim.loop.", node->name, NULL);
    OutsideName method = name_look_up(dotted);
    if (method.treatment == TREAT_MODEL)
        reach_model(env_on(env, method.runtimes), node, method.detail);
}

static void visit_reference(Env env, const Syntax *node) {
    Meanings meanings = meanings_of(env, node);
    reach_meanings(env, node, meanings);
    for (const Meaning *meaning = meanings.at; meaning < meanings.at + meanings.count; meaning++) {
        if (meaning->kind == MEANS_VALUE) {
            reach_attribute(env.importer, node->name);
            reach_loop_method(env_on(env, meaning->on), node);
            env.importer->reach->reads_annotations |= same_text(node->name, "__annotations__");
            reach_node(env_on(env, meaning->on), node->value);
        } else if (meaning->kind == MEANS_OUTSIDE) {
            visit_outside(env_on(env, meaning->on), node, *meaning);
        } else if (meaning->variable && !node->is_stored) {
            meaning->variable->scope->members_are_read = true;
            const Definition *definition = variable_definition(meaning->variable);
            meaning->variable->is_read_early |=
                definition && env.scope == definition->scope && node->line < definition->node->line;
        }
    }
}

// `locals()` and `globals()` give every variable of their scope.
static void visit_namespace(Env env, const Syntax *call) {
    const Scope *scope = namespace_of(env, call);
    if (!scope)
        return;
    reach_model(env, call, namespace_model(scope));
    scope->module->keeps_variables |= !scope->parent;
    LIST_EACH (Variable, variable, scope->own)
        reach_variable(variable, env.live);
}

static void visit_call(Env env, const Syntax *call) {
    const Syntax *first = call->items;
    const char *name = outside_name_of(env, call->value);
    Module *module = env.scope->module;
    Reach *reach = env.importer->reach;
    if (!visit_assumption(env, call) || syntax_has(call->value, HAS_EFFECTS))
        reach_node(env, call->value);
    if ((same_text(name, "getattr") || same_text(name, "hasattr")) && first && first->next &&
        !syntax_string(first->next) && !in_model(env) &&
        (module->is_whole || first->next->kind != AST_Name)) {
        reach_all_methods(module);
        reach_all_methods(env.importer->main);
    }
    if (!in_model(env) && is_loop_start(env, call)) {
        reach->runs_itself = true;
        if (env.scope == env.importer->main->scope)
            reach->first_run_line = MIN(reach->first_run_line, call->line);
    }
    visit_namespace(env, call);
    const Syntax *asked = attribute_asked_for(env, call);
    if (asked)
        reach_meanings(env, call, meanings_of(env, asked));
    reach_each(env, same_text(name, "typing.cast") && first ? first->next : first);
    reach_each(env, call->keywords);
}

// Whether open code can afford to go into a function.
static bool is_afforded(Env env, const Scope *function) {
    const OpenCode *open = env.importer->open;
    Reach *reach = env.importer->reach;
    if (open && !in_model(env) && !function->is_analysed &&
        (is_skipped(env, function->node) ||
         (open->is_beside_the_point && open->is_beside_the_point(function)))) {
        add_facts(env.scope, function->node, FACT_CUT);
        return false;
    }
    if (!open || !open->max_reached_nodes || function->is_analysed || in_model(env) ||
        env.scope->module == env.importer->subject || env.scope->kind > SCOPE_CLASS)
        return true;
    // An unknown's result in the place of an exit's might swallow the exception.
    if (reach->node_count >= open->max_reached_nodes &&
        !g_str_has_suffix(function->node->name, "exit__")) {
        add_facts(env.scope, function->node, FACT_CUT);
        return false;
    }
    reach->node_count += function->node->size;
    return true;
}

static void visit_function(Env env, const Syntax *node) {
    Importer *importer = env.importer;
    Scope *scope = scope_opened_by(env.scope, node);
    if (node->kind == AST_FunctionDef && !is_afforded(env, scope))
        return;
    reach_each(env, node->decorators);
    SYNTAX_EACH (decorator, node->decorators)
        if (context_decorator_model(env, decorator))
            reach_model(env, decorator, context_decorator_model(env, decorator));
    reach_node(env, dispatched_type(env, node));
    reach_each(env, node->items);
    // A decorator may keep it, and Python calls a special method by itself.
    if (node->decorators || g_str_has_suffix(node->name, "__"))
        g_hash_table_add(importer->reach->mentioned, (char *)node->name);
    if (!scope->is_analysed && node->kind == AST_FunctionDef) {
        list_add(importer, list_named(importer, importer->reach->functions, node->name), scope);
        if (same_text(node->name, "__init__"))
            list_add(importer,
                     list_named(importer, importer->reach->functions, env.scope->node->name),
                     scope);
    }
    reach_node(env_in(env, scope), node->value);
    visit_body(env, scope);
}

static void visit_class(Env env, const Syntax *node) {
    Scope *scope = scope_opened_by(env.scope, node);
    reach_each(env, node->decorators);
    SYNTAX_EACH (base, node->items) {
        const Syntax *bare = without_type_arguments(base);
        scope->keeps_methods |=
            scope->module->is_whole && meaning_is(meaning_of(env, bare), TREAT_UNKNOWN);
        if (g_str_has_suffix(syntax_last_name(bare), "Error") ||
            g_str_has_suffix(syntax_last_name(bare), "Exception"))
            note_error_name(env, bare);
        if (!is_type_only(env, base))
            reach_node(env, bare);
    }
    reach_each(env, node->keywords);
    // A hook may look through the members.
    scope->keeps_methods |= !env.importer->open && class_is_watched(env, node);
    if (scope->module->is_whole && scope->keeps_methods && class_is_watched(env, node))
        reach_all_methods(scope->module);
    scope->keeps_methods |= class_extends_asyncio(env, node);
    if (is_decorated_with(env, node, "typing.runtime_checkable"))
        LIST_EACH (Variable, member, scope->own)
            g_hash_table_add(env.importer->reach->required_methods, (char *)member->name);
    visit_body(env, scope);
}

static void visit_import(Env env, const Syntax *statement) {
    require_for_import(env, statement);
    SYNTAX_EACH (alias, env.scope->module->is_whole ? statement->items : NULL) {
        const char *name = module_imported(env.scope->module, statement, alias);
        reach_module(module_named(env.importer, name));
        if (statement->kind == AST_ImportFrom)
            reach_module(
                module_named(env.importer, joined(env.importer, name, ".", alias->name, NULL)));
    }
}

// Its first iterable alone belongs to the scope around it.
static void visit_comprehension(Env env, const Syntax *node) {
    Env inside = env_in(env, scope_opened_by(env.scope, node));
    SYNTAX_EACH (clause, node->items) {
        require_for_node(env, clause);
        reach_node(clause == node->items ? env : inside, clause->value);
        reach_node(inside, clause->target);
        reach_each(inside, clause->items);
    }
    reach_node(inside, node->value);
}

// It may be a name for getattr, a path for attrgetter, or a template with "{0.name}".
static void visit_text(Importer *importer, const char *text) {
    if (strchr(text, ' ') && !strchr(text, '{'))
        return;
    reach_attribute(importer, text);
    for (const char *part = strchr(text, '.') ? text : NULL; part; part = strchr(part, '.')) {
        part += *part == '.';
        reach_attribute(importer, text_before(importer, part, part + strcspn(part, ".[!:}")));
    }
}

static void visit_parts(Env env, const Syntax *node) {
    if (helper_model(node))
        reach_model(env, node, helper_model(node));
    if (node->kind == AST_Raise || node->kind == AST_Handler)
        note_error_name(env, node->value);
    SYNTAX_EACH (keyword, node->kind == AST_MatchClass ? node->keywords : NULL)
        reach_attribute(env.importer, keyword->name);
    SYNTAX_CHILDREN (child, node)
        (syntax_is_statement(child) ? visit_in_block : reach_node)(env, child);
}

void reach_node(Env env, const Syntax *node) {
    env.live &= live_at(env.scope, node);
    if (!node || !env.live)
        return;
    require_for_node(env, node);
    flow_note(env, node);
    if (!in_model(env) && lists_members_of_class(env, node))
        reach_all_methods(env.scope->module);
    if (syntax_is_reference(node))
        visit_reference(env, node);
    else if (node->kind == AST_Str)
        visit_text(env.importer, node->name);
    else if (node->kind == AST_Call)
        visit_call(env, with_owner_resolved(env, node));
    else if (node->kind == AST_FunctionDef || node->kind == AST_Lambda)
        visit_function(env, node);
    else if (node->kind == AST_ClassDef)
        visit_class(env, node);
    else if (node->kind == AST_Import || node->kind == AST_ImportFrom)
        visit_import(env, node);
    else if (syntax_is_comprehension(node))
        visit_comprehension(env, node);
    else if (node->kind != AST_Directive)
        visit_parts(env, node);
}

void reach_statement(Env env, const Syntax *statement) {
    NodeFacts *facts = facts_of(env.scope, statement);
    RuntimeSet live = env.live & live_at(env.scope, statement);
    if (!(live & ~(RuntimeSet)facts->needed) || facts->facts & FACT_SKIPPED)
        return;
    facts->needed |= (uint8_t)live;
    reach_node(env, statement);
}
