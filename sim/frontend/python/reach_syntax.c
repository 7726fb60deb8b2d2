// The walk of a statement that is reached, which notes all that it names.
#include "frontend/python/class_traits.h"
#include "frontend/python/directives.h"
#include "frontend/python/reach.h"

static void visit_block(Place place, const Syntax *node, const char *field) {
    SYNTAX_EACH (statement, node, field) {
        Place here = place_on(place, syntax_live(statement));
        if (!here.live || syntax_has(statement, FACT_SKIPPED) ||
            (place.scope->kind == SCOPE_MODULE && waits_to_be_named(here, statement)) ||
            (place.scope->kind == SCOPE_CLASS && waits_to_be_called(here, statement)))
            continue;
        reach_statement(here, statement);
    }
}

static void note_error_name(Place place, const Syntax *node) {
    SYNTAX_EACH (item, node, "elts")
        note_error_name(place, item);
    Meaning meaning =
        meaning_of(place, syntax_kind(node) == AST_Call ? syntax_field(node, "func") : node);
    if (meaning_is(meaning, TREAT_UNKNOWN) &&
        (syntax_kind(node) != AST_Call ||
         g_ascii_isupper(*syntax_last_name(syntax_field(node, "func")))))
        g_hash_table_add(place.importer->reach->error_names, (char *)meaning.name);
}

// Returns whether an assumption by name stands in for the node's callee.
static bool visit_assumption(Place place, const Syntax *node) {
    const Assumed *assumed = directives_apply(place, node);
    if (!assumed)
        return false;
    Place there = assumed->name ? place_in(place, assumed->remark.module->scope) : place;
    setting_reach(there, assumed->returns, "returns");
    setting_reach(there, assumed->takes, "returns");
    for (guint i = 0; assumed->raises && i < assumed->raises->len; i++) {
        note_error_name(there, assumed->raises->pdata[i]);
        reach_node(there, assumed->raises->pdata[i]);
    }
    return assumed->name != NULL;
}

// A model's own lines mean nothing to the user, so it takes the place of its first use. The
// helpers of a model, and the models that it uses, take the same.
static Variable *note_use_of_model(Place place, const Syntax *node, const char *name) {
    Variable *model = model_named(place.importer, name);
    if (!model || model->first_use)
        return model;
    Module *home = model->scope->module;
    model->first_use = place_file(place)->built_in
                           ? place.scope->module->first_use
                           : source_file_site(place.importer, place_file(place), node);
    home->first_use = home->first_use ? home->first_use : model->first_use;
    return model;
}

static void visit_outside(Place place, const Syntax *node, Meaning meaning) {
    if (meaning_is(meaning, TREAT_MODEL))
        note_use_of_model(place, node, meaning.outside.detail);
    bool names_class = strcmp(meaning.name, "super") == 0 || strcmp(meaning.name, "__class__") == 0;
    if (names_class && scope_class(place.scope))
        scope_class(place.scope)->uses_class_cell = true;
    if (strcmp(meaning.name, "sys.platform") == 0 || strcmp(meaning.name, "os.name") == 0)
        import_assume(place, node, "%s is that of Linux", meaning.name);
    if (strcmp(meaning.name, "sys.maxsize") == 0)
        import_assume(place, node,
                      "sys.maxsize is 2**62 - 1, the largest integer that is modelled");
    if (meaning_is(meaning, TREAT_UNKNOWN))
        visit_assumption(place, node);
    Reach *reach = place.importer->reach;
    reach->runs_itself |= meaning_is(meaning, TREAT_RUN);
    if (meaning_is(meaning, TREAT_RUN) && place.scope == place.importer->main->scope)
        reach->first_run_line = MIN(reach->first_run_line, syntax_line(node));
    if (!syntax_has(node, FACT_GUARDS_NAME))
        require_runtimes(place, node, meaning.outside.runtimes, meaning.name);
}

static void visit_reference(Place place, Syntax *node) {
    Meanings meanings = meanings_of(place, node);
    reach_meanings(place, meanings);
    for (const Meaning *meaning = meanings.at; meaning < meanings.at + meanings.count; meaning++) {
        if (meaning->kind == MEANS_VALUE) {
            reach_attribute(place.importer, syntax_text(node, "attr"));
            place.importer->reach->reads_annotations |= syntax_is(node, "attr", "__annotations__");
            reach_node(place_on(place, meaning->on), syntax_field(node, "value"));
        } else if (meaning->kind == MEANS_OUTSIDE) {
            visit_outside(place_on(place, meaning->on), node, *meaning);
        } else if (meaning->variable && !syntax_is(node, "ctx", "Store")) {
            meaning->variable->scope->members_are_read = true;
            const Definition *definition = variable_definition(meaning->variable);
            meaning->variable->is_read_early |= definition && place.scope == definition->scope &&
                                                syntax_line(node) < syntax_line(definition->node);
        }
    }
}

static void visit_call(Place place, Syntax *call) {
    Syntax *callee = syntax_field(call, "func");
    const Syntax *first = syntax_first(call, "args");
    const char *name = outside_name_of(place, callee);
    Module *module = place.scope->module;
    flow_note_call(place, call);
    if (!visit_assumption(place, call) || syntax_has_effects(callee))
        reach_node(place, callee);
    if ((strcmp(name, "getattr") == 0 || strcmp(name, "hasattr") == 0) && first &&
        !syntax_string(first->next) && !module->file->built_in &&
        (module->whole || syntax_kind(first->next) != AST_Name)) {
        reach_all_methods(module);
        reach_all_methods(place.importer->main);
    }
    Reach *reach = place.importer->reach;
    reach->prints_in_parts |= syntax_keyword(call, "end") != NULL;
    reach->runs_itself |=
        syntax_is(callee, "attr", "run_until_complete") || syntax_is(callee, "attr", "run_forever");
    if (strcmp(name, "typing.cast") == 0 && first)
        reach_node(place, first->next);
    else
        reach_node(place, syntax_field(call, "args"));
    reach_node(place, syntax_field(call, "keywords"));
}

static void visit_function(Place place, Syntax *node) {
    Scope *scope = scope_opened_by(place.scope, node);
    reach_node(place, syntax_field(node, "decorator_list"));
    reach_node(place, syntax_field(node, "args"));
    // A decorator may keep it, and Python calls a special method by itself.
    if (syntax_first(node, "decorator_list") || g_str_has_suffix(syntax_text(node, "name"), "__"))
        g_hash_table_add(place.importer->reach->mentioned, (char *)syntax_text(node, "name"));
    if (syntax_kind(node) == AST_Lambda) {
        reach_node(place_in(place, scope), syntax_field(node, "body"));
        return;
    }
    if (!scope->analysed) {
        importer_file_under(place.importer, place.importer->reach->functions,
                            syntax_text(node, "name"), scope);
        if (syntax_is(node, "name", "__init__"))
            importer_file_under(place.importer, place.importer->reach->functions,
                                syntax_text(place.scope->node, "name"), scope);
    }
    liveness_analyse(scope);
    visit_block(place_in(place, scope), node, "body");
}

static void visit_class(Place place, Syntax *node) {
    Scope *scope = scope_opened_by(place.scope, node);
    reach_node(place, syntax_field(node, "decorator_list"));
    SYNTAX_EACH (base, node, "bases") {
        Syntax *bare = without_type_arguments(base);
        if (g_str_has_suffix(syntax_last_name(bare), "Error") ||
            g_str_has_suffix(syntax_last_name(bare), "Exception"))
            note_error_name(place, bare);
        if (enum_mixin(place, node, base))
            reach_variable(note_use_of_model(place, base, enum_mixin(place, node, base)),
                           place.live);
        else if (!is_type_only(place, base))
            reach_node(place, bare);
    }
    reach_node(place, syntax_field(node, "keywords"));
    if (syntax_first(node, "keywords"))
        require_runtimes(place, node, ON_CPYTHON, "a keyword in a class statement");
    // A hook may look through the members.
    if (class_is_watched(place, node) && place.scope->module->whole)
        reach_all_methods(place.scope->module);
    if (is_decorated_with(place, node, "typing.runtime_checkable"))
        for (guint i = 0; i < scope->own->len; i++)
            g_hash_table_add(place.importer->reach->required_methods,
                             (char *)((const Variable *)scope->own->pdata[i])->name);
    visit_block(place_in(place, scope), node, "body");
}

static void visit_import(Place place, Syntax *statement) {
    require_for_import(place, statement);
    const Module *module = place.scope->module;
    if (!module->whole)
        return;
    bool is_from = syntax_kind(statement) == AST_ImportFrom;
    SYNTAX_EACH (alias, statement, "names") {
        const char *name =
            is_from ? module_imported_from(module, statement) : syntax_text(alias, "name");
        reach_module(module_named(place.importer, name));
        if (is_from)
            reach_module(module_named(place.importer, importer_text(place.importer, "%s.%s", name,
                                                                    syntax_text(alias, "name"))));
    }
}

static void visit_children(Place place, Syntax *node) {
    bool has_blocks = syntax_kind(node) != AST_IfExp;
    for (Syntax *child = node->child; child; child = child->next) {
        SyntaxKind first = syntax_kind(cJSON_IsArray(child) ? child->child : NULL);
        if (has_blocks && child->string && first >= AST_FunctionDef && first <= AST_Continue)
            visit_block(place, node, child->string);
        else if (child->child)
            reach_node(place, child);
    }
}

// The model that the translation of the node will call, or NULL.
static const char *helper_for(const Syntax *node) {
    switch (syntax_kind(node)) {
    case AST_MatchSequence:
        return "patterns.is_sequence";
    case AST_MatchMapping:
        return "patterns.is_mapping";
    case AST_MatchClass:
        return syntax_first(node, "patterns") ? "patterns.class_arguments" : NULL;
    case AST_UnaryOp:
        return syntax_is(node, "op", "UAdd") ? "functions.positive" : NULL;
    default:
        return NULL;
    }
}

// It may be a name for getattr, a path for attrgetter, or a template with "{0.name}".
static void visit_text(Importer *importer, const char *text) {
    reach_attribute(importer, text);
    if (!strchr(text, '.') || (strchr(text, ' ') && !strchr(text, '{')))
        return;
    g_auto(GStrv) parts = g_strsplit(text, ".", 0);
    for (char **part = parts; *part; part++)
        reach_attribute(importer,
                        importer_text(importer, "%.*s", (int)strcspn(*part, "[!:}"), *part));
}

static void note_flows(Place place, Syntax *node) {
    SyntaxKind kind = syntax_kind(node);
    Reach *reach = place.importer->reach;
    if (kind == AST_Await || kind == AST_YieldFrom)
        flow_mark_awaited(place, syntax_field(node, "value"));
    if (kind == AST_Raise || kind == AST_ExceptHandler)
        note_error_name(place, syntax_field(node, kind == AST_Raise ? "exc" : "type"));
    if (kind == AST_Return || kind == AST_Assign || kind == AST_AnnAssign)
        g_array_append_vals(reach->flows, &(Found){place, node}, 1);
    if (kind == AST_MatchClass)
        SYNTAX_EACH (name, node, "kwd_attrs")
            reach_attribute(place.importer, cJSON_IsString(name) ? name->valuestring : "");
}

void reach_node(Place place, Syntax *node) {
    place.live &= syntax_live(node);
    if (!node || !place.live || place.importer->error)
        return;
    SyntaxKind kind = syntax_kind(node);
    if (!place_file(place)->built_in && lists_members_of_class(place, node))
        reach_all_methods(place.scope->module);
    require_for_node(place, node);
    note_flows(place, node);
    if (helper_for(node))
        reach_variable(note_use_of_model(place, node, helper_for(node)), place.live);
    if (syntax_is_reference(node)) {
        visit_reference(place, node);
    } else if (kind == AST_Constant) {
        if (syntax_string(node))
            visit_text(place.importer, syntax_string(node));
    } else if (kind == AST_Call) {
        visit_call(place, node);
    } else if (syntax_is_function(node) || kind == AST_Lambda) {
        visit_function(place, node);
    } else if (kind == AST_ClassDef) {
        visit_class(place, node);
    } else if (kind == AST_Import || kind == AST_ImportFrom) {
        visit_import(place, node);
    } else if (syntax_is_comprehension(node)) {
        // Its first iterable alone belongs to the scope around it.
        Place inside = place_in(place, scope_opened_by(place.scope, node));
        Syntax *outermost = syntax_field(syntax_first(node, "generators"), "iter");
        reach_node(place, outermost);
        SYNTAX_EACH (generator, node, "generators")
            for (Syntax *part = generator->child; part; part = part->next)
                reach_node(inside, part == outermost ? NULL : part);
        for (Syntax *part = node->child; part; part = part->next)
            reach_node(inside, cJSON_IsObject(part) ? part : NULL);
    } else if (kind != AST_TypeAlias) {
        visit_children(place, node);
    }
}

void reach_statement(Place place, Syntax *statement) {
    if (!(place.live & syntax_live(statement) & ~syntax_needed(statement)))
        return;
    syntax_add_needed(statement, place.live & syntax_live(statement));
    reach_node(place, statement);
}
