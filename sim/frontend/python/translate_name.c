// Names: the user's variables, Python's builtins, and those that are defined nowhere.
#include "frontend/python/translate.h"

cJSON *with_source(Writer writer, const Syntax *node, cJSON *form) {
    SourceFile *file = place_file(writer.place);
    if (file->built_in || !cJSON_IsObject(form) || !syntax_line(node) ||
        syntax_field(form, "source"))
        return form;
    return form_with_name(form, "source", source_file_site(writer.place.importer, file, node));
}

cJSON *form_refusal(const char *cause) {
    return form_builtin_call("cancelsim.refuse", FORM_LIST(form_string(cause)));
}

cJSON *translate_refusal(Writer writer, const Syntax *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const Module *module = writer.place.scope->module;
    if (module->whole)
        import_fail(writer.place.importer, module->file, node, "%s", cause);
    import_assume(writer.place, node, "a run that comes here is refused: %s", cause);
    return with_source(writer, node, form_refusal(cause));
}

cJSON *translate_threads(Writer writer, const Syntax *node, const char *name) {
    return translate_refusal(writer, node,
                             "%s cannot be modelled: it involves threads or processes. To take the "
                             "call for unknown work, add \"# cancelsim: takes=[LOW, HIGH]\"",
                             name);
}

static bool provides(Writer writer, const char *name) {
    return g_hash_table_add(writer.translation->provided, (char *)name);
}

cJSON *translate_raising(Writer writer, cJSON *exception) {
    static const char name[] = "<raise>";
    if (provides(writer, name)) {
        cJSON *function = form_new("params", FORM_LIST(cJSON_CreateString("error")));
        form_with(function, "do", FORM_LIST(form_new("raise", form_variable("error"))));
        form_with(writer.translation->functions, name, function);
    }
    return form_with(form_named("apply", name), "args", FORM_LIST(exception));
}

cJSON *translate_failure(Writer writer, const char *type, const char *message) {
    return translate_raising(writer, form_builtin_call(type, FORM_LIST(form_string(message))));
}

const char *translate_temporary(Writer writer) {
    return TEXT(writer, "<%u>", ++writer.translation->temporaries);
}

static bool is_literal(const Syntax *node) {
    return syntax_string(node) || syntax_is(node, "type", "int") ||
           syntax_is(node, "type", "bool") || syntax_is(node, "type", "NoneType") ||
           cJSON_IsNull(node) ||
           (syntax_is(node, "type", "float") && !syntax_is(node, "value", "inf"));
}

bool is_hoisted(const Variable *variable) {
    const Definition *definition = variable_definition(variable);
    if (!definition || definition->scope != variable->scope->module->importer->main->scope ||
        !syntax_is_function(definition->node) || syntax_first(definition->node, "decorator_list"))
        return false;
    // A use that may come before the `def` must be able to fail.
    if (variable->is_read_early ||
        syntax_line(definition->node) > variable->scope->module->importer->reach->first_run_line)
        return false;
    const Syntax *parameters = syntax_field(definition->node, "args");
    SYNTAX_EACH (value, parameters, "defaults")
        if (!is_literal(value))
            return false;
    SYNTAX_EACH (value, parameters, "kw_defaults")
        if (!is_literal(value))
            return false;
    // What runs on some runtimes only stays under its test, where it keeps no other from running.
    return !(variable->scope->module->importer->supported & ~syntax_needed(definition->statement));
}

static void declare(cJSON *names, const char *name) {
    for (const cJSON *item = names->child; item; item = item->next)
        if (strcmp(item->valuestring, name) == 0)
            return;
    form_push(names, cJSON_CreateString(name));
}

cJSON *translate_store(Writer writer, Variable *variable) {
    if (!variable)
        return cJSON_CreateString(translate_temporary(writer));
    const Scope *home = variable->scope;
    variable->is_assigned = true;
    if (home->kind == SCOPE_MODULE || home->inlined)
        declare(writer.body->globals, variable->spelling);
    else if (home->kind != SCOPE_CLASS && home != writer.body->scope)
        declare(writer.body->nonlocals, variable->spelling);
    return cJSON_CreateString(variable->spelling);
}

cJSON *translate_variable(Writer writer, Variable *variable) {
    if (is_hoisted(variable))
        return form_named("function", variable->name);
    const Scope *scope = writer.place.scope;
    if (variable->scope->kind == SCOPE_MODULE && scope->kind == SCOPE_FUNCTION &&
        scope_own(scope, variable->name) == variable)
        declare(writer.body->globals, variable->spelling);
    return form_variable(variable->spelling);
}

cJSON *translate_model(Writer writer, const char *name) {
    Variable *model = model_named(writer.place.importer, name);
    return model ? translate_variable(writer, model) : form_unknown(name);
}

// An unknown name is a global that begins with "?", and has the rest of the name as attributes.
static cJSON *translate_unknown_name(Writer writer, const Syntax *node, const char *dotted) {
    const Assumed *assumed = directives_applied(writer.place.importer, node);
    if (assumed)
        return translate_assumed_value(writer, assumed, node);
    cJSON *prelude = writer.translation->prelude;
    if (g_hash_table_contains(writer.place.importer->reach->error_names, dotted)) {
        const char *global = TEXT(writer, "?class %s", dotted);
        cJSON *error =
            form_named("class", strrchr(dotted, '.') ? strrchr(dotted, '.') + 1 : dotted);
        form_with(error, "bases", FORM_LIST(cJSON_CreateString("Exception")));
        import_assume(writer.place, node,
                      "%s is unknown: it is taken for a direct subclass of Exception", dotted);
        if (provides(writer, global))
            form_push(prelude, form_let(cJSON_CreateString(global), error));
        else
            cJSON_Delete(error);
        return form_variable(global);
    }
    g_auto(GStrv) names = g_strsplit(*dotted ? dotted : "?", ".", 0);
    const char *global = TEXT(writer, "?%s", names[0]);
    if (provides(writer, global))
        form_push(prelude, form_let(cJSON_CreateString(global), form_unknown(names[0])));
    cJSON *value = form_variable(global);
    for (char **name = names + 1; *name; name++)
        value = form_attribute(value, *name);
    return value;
}

static cJSON *translate_available(Writer writer, const Syntax *node, Meaning meaning) {
    const char *detail = meaning.outside.detail;
    switch (meaning.outside.treatment) {
    case TREAT_BUILTIN:
    case TREAT_EXCEPTION:
        return form_named("builtin", detail);
    case TREAT_MODEL:
        return translate_model(writer, detail);
    case TREAT_TEXT:
        return form_string(detail);
    case TREAT_NUMBER:
        return cJSON_CreateRaw(detail);
    case TREAT_FLOAT:
        return form_named("float", detail);
    case TREAT_IDENTITY:
        return form_with(form_new("lambda", form_index(form_variable("values"), form_integer(-1))),
                         "params", FORM_LIST(cJSON_CreateString("*values")));
    case TREAT_RUN:
        return translate_refusal(writer, node, "%s can be called, but not passed around",
                                 meaning.name);
    case TREAT_THREADS:
        return translate_threads(writer, node, meaning.name);
    case TREAT_REFUSED:
        return translate_refusal(writer, node, "%s cannot be modelled: %s", meaning.name, detail);
    default:
        if (strcmp(meaning.name, "__class__") == 0)
            return translate_own_class(writer, node);
        if (syntax_has(node, FACT_GUARDS_NAME) && !strchr(meaning.name, '.') &&
            !scope_find(writer.place.scope, node))
            return translate_failure(writer, "NameError",
                                     TEXT(writer, "name '%s' is not defined", meaning.name));
        return translate_unknown_name(writer, node, meaning.name);
    }
}

static cJSON *translate_outside(Writer writer, const Syntax *node, Meaning meaning) {
    RuntimeSet runtimes = meaning.outside.runtimes;
    if (!(writer.place.importer->supported & ~runtimes))
        return translate_available(writer, node, meaning);
    const char *dot = strrchr(meaning.name, '.');
    cJSON *failure =
        dot ? translate_failure(writer, "AttributeError",
                                TEXT(writer, "module '%.*s' has no attribute '%s'",
                                     (int)(dot - meaning.name), meaning.name, dot + 1))
            : translate_failure(writer, "NameError",
                                TEXT(writer, "name '%s' is not defined", meaning.name));
    return runtimes & writer.place.live
               ? form_conditional(form_runs_on(runtimes),
                                  translate_available(writer, node, meaning), failure)
               : failure;
}

static cJSON *translate_meaning(Writer writer, const Syntax *node, Meaning meaning) {
    switch (meaning.kind) {
    case MEANS_VARIABLE:
        return translate_variable(writer, meaning.variable);
    case MEANS_OUTSIDE:
        return translate_outside(writer, node, meaning);
    case MEANS_VALUE:
        return form_attribute(translate_field(writer, node, "value"), syntax_text(node, "attr"));
    case MEANS_MODULE:
        import_assume(writer.place, node, "the module %s, passed around as a value, is unknown",
                      meaning.module->name);
        return form_unknown(meaning.module->name);
    default:
        return translate_failure(
            writer, "NameError",
            TEXT(writer, "name '%s' is not defined", importer_label(writer.place.importer, node)));
    }
}

cJSON *translate_meanings(Writer writer, const Syntax *node, Meanings meanings) {
    cJSON *value = NULL;
    for (uint32_t i = meanings.count; i-- > 0;) {
        Meaning meaning = meanings.at[i];
        cJSON *here = translate_meaning(writer_on(writer, meaning.on), node, meaning);
        value = value ? form_conditional(form_runs_on(meaning.on), here, value) : here;
    }
    return value ? value : cJSON_CreateNull();
}

cJSON *translate_reference(Writer writer, const Syntax *node) {
    return translate_meanings(writer, node, meanings_of(writer.place, node));
}

const char *plain_builtin(Writer writer, const Syntax *node) {
    Meaning meaning = meaning_of(writer.place, node);
    bool is_builtin = meaning_is(meaning, TREAT_BUILTIN) || meaning_is(meaning, TREAT_EXCEPTION);
    return is_builtin && !(writer.place.importer->supported & ~meaning.outside.runtimes)
               ? meaning.outside.detail
               : "";
}
