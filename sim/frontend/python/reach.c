// The work list: what has been named, and the statements that this leaves to visit.
#include "frontend/python/reach.h"

void reach_start(Importer *importer) {
    // Python's own functions call these on the user's objects.
    static const char *const implied[] = {"acquire", "aclose", "close",
                                          "keys",    "locked", "release"};
    Reach *reach = importer->reach = importer_allocate(importer, sizeof(Reach));
    *reach = (Reach){.work = importer_array(importer, sizeof(Found)),
                     .attributes = importer_table(importer),
                     .mentioned = importer_table(importer),
                     .waiting = importer_table(importer),
                     .required_methods = importer_table(importer),
                     .error_names = importer_table(importer),
                     .variables = importer_list(importer),
                     .flows = importer_array(importer, sizeof(Found)),
                     .functions = importer_table(importer),
                     .unknown_attributes = importer_table(importer),
                     .unknown_results = importer_table(importer),
                     .preferences = importer_array(importer, sizeof(Preference)),
                     .first_run_line = UINT32_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(implied); i++)
        reach_attribute(importer, implied[i]);
}

static void queue(Place place, Syntax *statement) {
    g_array_append_vals(place.importer->reach->work, &(Found){place, statement}, 1);
}

void reach_module(Module *module) {
    if (!module || module->reached)
        return;
    module->reached = true;
    if (module->scope->node)
        queue((Place){module->importer, module->scope, ON_ALL}, module->scope->node);
}

void reach_meanings(Place place, Meanings meanings) {
    for (const Meaning *meaning = meanings.at; meaning < meanings.at + meanings.count; meaning++) {
        Variable *variable = meaning_is(*meaning, TREAT_MODEL)
                                 ? model_named(place.importer, meaning->outside.detail)
                                 : meaning->variable;
        reach_module(meaning->module);
        if (variable) {
            Module *home = variable->scope->module;
            if (home->file->built_in && !home->first_use)
                home->first_use = place.scope->module->first_use;
            variable->is_named = true;
            g_hash_table_add(place.importer->reach->mentioned, (char *)variable->name);
            reach_variable(variable, meaning->on);
        }
    }
}

void reach_variable(Variable *variable, RuntimeSet live) {
    if (!variable || !(live & ~variable->needed))
        return;
    Importer *importer = variable->scope->module->importer;
    if (!variable->needed)
        g_ptr_array_add(importer->reach->variables, variable);
    variable->needed |= live;
    reach_module(variable->scope->module);
    for (guint i = 0; i < variable->definitions->len; i++) {
        const Definition *definition = definition_at(variable, i);
        Place place = {importer, definition->scope, live & definition_live(definition)};
        if (syntax_kind(definition->node) == AST_alias)
            reach_meanings(place, meanings_of_import(place, definition));
        else if (definition->statement && definition->scope->kind <= SCOPE_CLASS)
            queue(place, definition->statement);
    }
}

void reach_attribute(Importer *importer, const char *name) {
    g_hash_table_add(importer->reach->mentioned, (char *)name);
    reach_methods_named(importer, name);
}

void reach_methods_named(Importer *importer, const char *name) {
    Reach *reach = importer->reach;
    const GArray *methods = g_hash_table_add(reach->attributes, (char *)name)
                                ? g_hash_table_lookup(reach->waiting, name)
                                : NULL;
    if (methods)
        g_array_append_vals(reach->work, methods->data, methods->len);
}

void reach_finish(Importer *importer) {
    GArray *work = importer->reach->work;
    for (guint i = 0; i < work->len; i++) {
        Found found = g_array_index(work, Found, i);
        reach_statement(found.place, found.node);
        // A module that a name was followed through is imported too, for the imports that it makes.
        while (i + 1 == work->len && importer->reach->modules_seen < importer->parsed->len)
            reach_module(importer->parsed->pdata[importer->reach->modules_seen++]);
    }
    g_array_set_size(work, 0);
}
