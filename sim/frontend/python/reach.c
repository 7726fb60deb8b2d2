// The work list: what has been named, and the statements that this leaves to visit.
#include "frontend/python/lower.h"

void reach_start(Importer *importer) {
    // Python's own functions call these on the user's objects.
    static const char *const implied[] = {"acquire", "aclose", "close",
                                          "keys",    "locked", "release"};
    Reach *reach = importer->reach = IMPORTER_NEW(importer, Reach);
    *reach = (Reach){.attributes = importer_table(importer),
                     .mentioned = importer_table(importer),
                     .waiting = importer_table(importer),
                     .required_methods = importer_table(importer),
                     .error_names = importer_table(importer),
                     .functions = importer_table(importer),
                     .unknown_attributes = importer_table(importer),
                     .unknown_results = importer_table(importer),
                     .first_run_line = UINT32_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(implied); i++)
        reach_attribute(importer, implied[i]);
}

void found_add(List *list, Env env, const Syntax *node) {
    Found *found = IMPORTER_NEW(env.importer, Found);
    *found = (Found){env, node};
    list_add(env.importer, list, found);
}

void reach_module(Module *module) {
    if (!module || module->is_reached)
        return;
    module->is_reached = true;
    if (module->is_whole || module->has_tests)
        note_replacements(module);
    if (module->is_forgiven)
        skip_loop_starts(module);
    found_add(&module->importer->reach->work, env_of(module->scope), module->scope->node);
}

// A model's own lines mean nothing to the user, so it takes the place of its first use. Its
// helpers, and the models that it uses, take the same.
static void reach_named(Env env, const Syntax *node, Variable *variable) {
    Module *home = variable->scope->module;
    if (home->file->is_model && !variable->first_use && !variable->scope->parent) {
        variable->first_use = add_site(env.importer->builder, site_of(env, node));
        home->first_use = home->first_use ? home->first_use : variable->first_use;
    }
    if (!variable->is_named && variable->scope->kind != SCOPE_COMPREHENSION)
        g_hash_table_add(env.importer->reach->mentioned, (char *)variable->name);
    variable->is_named = true;
    reach_variable(variable, env.live);
}

void reach_model(Env env, const Syntax *node, const char *name) {
    Variable *model = model_named(env.importer, name);
    if (model)
        reach_named(env, node, model);
}

void reach_meanings(Env env, const Syntax *node, Meanings meanings) {
    for (const Meaning *meaning = meanings.at; meaning < meanings.at + meanings.count; meaning++) {
        if (meaning->module) {
            reach_module(meaning->module);
            reach_model(env, node, "namespaces.Module");
            meaning->module->is_value = meaning->module->keeps_variables = true;
        }
        if (meaning_is(*meaning, TREAT_MODEL))
            reach_model(env_on(env, meaning->on), node, meaning->outside.detail);
        else if (meaning->variable)
            reach_named(env_on(env, meaning->on), node, meaning->variable);
    }
}

void reach_variable(Variable *variable, RuntimeSet live) {
    if (!variable || !(live & ~variable->needed))
        return;
    Importer *importer = variable->scope->module->importer;
    if (!variable->needed)
        list_add(importer, &importer->reach->variables, variable);
    variable->needed |= live;
    reach_module(variable->scope->module);
    DEFINITIONS (definition, variable) {
        Env env = env_on(env_of(definition->scope), live & definition_live(definition));
        if (definition->node->kind == AST_Alias)
            reach_meanings(env, definition->node,
                           meanings_of_import(env, definition->statement, definition->node));
        else if (definition->statement && definition->scope->kind <= SCOPE_CLASS)
            found_add(&importer->reach->work, env, definition->statement);
    }
}

void reach_attribute(Importer *importer, const char *name) {
    g_hash_table_add(importer->reach->mentioned, (char *)name);
    reach_methods_named(importer, name);
    // `_Pool__fill` is the method `__fill`.
    const char *private = *name == '_' ? strstr(name + 1, "__") : NULL;
    if (private && is_private_name(private))
        reach_methods_named(importer, private);
}

void reach_methods_named(Importer *importer, const char *name) {
    Reach *reach = importer->reach;
    const List *methods = g_hash_table_add(reach->attributes, (char *)name)
                              ? g_hash_table_lookup(reach->waiting, name)
                              : NULL;
    for (uint32_t i = 0; methods && i < methods->count; i++)
        list_add(importer, &reach->work, methods->at[i]);
}

// Any attribute that the program has a name for may be read from a module that is passed around.
static void reach_module_attributes(Importer *importer) {
    LIST_EACH (const Module, module, importer->parsed)
        for (uint32_t i = 0; module->is_value && i < module->scope->own.count; i++)
            if (g_hash_table_contains(importer->reach->attributes,
                                      ((Variable *)module->scope->own.at[i])->name))
                reach_variable(module->scope->own.at[i], ON_ALL);
}

void reach_finish(Importer *importer) {
    Reach *reach = importer->reach;
    for (uint32_t done = 0; done < reach->work.count;) {
        for (; done < reach->work.count; done++)
            reach_statement(((Found *)reach->work.at[done])->env,
                            ((Found *)reach->work.at[done])->node);
        reach_module_attributes(importer);
        // A module that a name was followed through is imported too, for the imports that it makes.
        while (reach->modules_seen < importer->parsed.count)
            reach_module(importer->parsed.at[reach->modules_seen++]);
    }
    reach->work = (List){0};
}
