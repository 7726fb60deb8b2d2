// The course of an import: read the main module, find what it reaches, and write the scenario.
#include "frontend/python/driver.h"
#include "frontend/python/entry.h"

bool import_is_python(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && g_ascii_strcasecmp(suffix, ".py") == 0;
}

static bool awaits_at_top_level(const Module *module) {
    const Syntax *tree = module->scope->node;
    return syntax_contains(tree, AST_Await) || syntax_contains(tree, AST_AsyncWith) ||
           syntax_contains(tree, AST_AsyncFor);
}

// A fragment's `global running` names a variable that the code around it has set.
static void make_unset_globals_unknown(const Scope *module) {
    for (guint i = 0; i < module->own->len; i++) {
        Variable *variable = module->own->pdata[i];
        variable->starts_unknown = variable->needed && variable->definitions->len;
        for (guint j = 0; j < variable->definitions->len; j++)
            variable->starts_unknown &= definition_at(variable, j)->scope != module;
    }
}

static Entry analyse(Importer *importer, const char *entry_name) {
    Module *main = importer->main;
    if (importer->error)
        return (Entry){0};
    entry_name = entry_name ? entry_name : importer->directives->entry;
    if (entry_name)
        main->name = "<entry>";
    liveness_analyse(main->scope);
    if (entry_name)
        entry_displace_script(importer);
    reach_start(importer);
    reach_module(main);
    const GArray *settings = importer->directives->settings;
    for (guint i = 0; i < settings->len; i++) {
        Setting setting = g_array_index(settings, Setting, i);
        setting_reach((Place){importer, main->scope, ON_ALL}, setting.remark.node, setting.key);
    }
    reach_finish(importer);
    Entry entry = {0};
    if (entry_name || (!importer->reach->runs_itself && !awaits_at_top_level(main))) {
        entry = entry_reach(importer, entry_name);
        make_unset_globals_unknown(main->scope);
    }
    require_preferences(importer);
    flow_solve(importer);
    return entry;
}

static cJSON *translate_main(Writer writer, Entry entry) {
    const Module *main = writer.place.importer->main;
    if (!awaits_at_top_level(main)) {
        cJSON *steps = translate_block(writer, main->scope->node, "body");
        return form_push(steps, entry.variable ? entry_step(writer, entry) : NULL);
    }
    Body body = body_new(NULL, "main");
    writer.body = &body;
    cJSON *steps = translate_block(writer, main->scope->node, "body");
    cJSON *function = form_with(form_named("def", body.name), "async", cJSON_CreateTrue());
    return FORM_LIST(form_new("run", form_apply(body_finish(body, function, steps), NULL)));
}

// A global that is read, but that no step of the scenario assigns, has to be declared.
static void add_unset_globals(Writer writer) {
    const GPtrArray *variables = writer.place.importer->reach->variables;
    cJSON *names = cJSON_CreateArray();
    for (guint i = 0; i < variables->len; i++) {
        const Variable *variable = variables->pdata[i];
        if (variable->scope->kind != SCOPE_MODULE)
            continue;
        if (variable->starts_unknown)
            form_push(writer.translation->prelude, form_let(cJSON_CreateString(variable->spelling),
                                                            form_unknown(variable->name)));
        else if (!variable->is_assigned && !is_hoisted(variable))
            form_push(names, cJSON_CreateString(variable->spelling));
    }
    form_push(writer.translation->prelude, form_if_any("declare", names));
}

// Expectations given in several comments add up; anything else may be said once.
static cJSON *translate_settings(Writer writer) {
    cJSON *settings = cJSON_CreateObject();
    const GArray *given = writer.place.importer->directives->settings;
    for (guint i = 0; i < given->len; i++) {
        Setting setting = g_array_index(given, Setting, i);
        cJSON *value = translate_setting(writer, setting.remark, setting.key);
        cJSON *earlier = syntax_field(settings, setting.key);
        bool is_list = strcmp(setting.key, "expect") == 0 || strcmp(setting.key, "runtimes") == 0;
        value = is_list && !cJSON_IsArray(value) ? FORM_LIST(value) : value;
        if (earlier && !is_list)
            import_fail(writer.place.importer, setting.remark.file, setting.remark.node,
                        "%s is given twice", setting.key);
        if (earlier && is_list)
            form_extend(earlier, value);
        else
            form_with(settings, setting.key, value);
    }
    return settings;
}

static gint by_place(gconstpointer left, gconstpointer right) {
    g_autofree char *first =
        g_utf8_collate_key_for_filename(syntax_text(*(cJSON *const *)left, "source"), -1);
    g_autofree char *second =
        g_utf8_collate_key_for_filename(syntax_text(*(cJSON *const *)right, "source"), -1);
    return strcmp(first, second);
}

static cJSON *take_assumptions(Importer *importer) {
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    while (importer->assumptions->child)
        g_ptr_array_add(all, cJSON_DetachItemFromArray(importer->assumptions, 0));
    g_ptr_array_sort(all, by_place);
    return form_list_of((cJSON **)all->pdata, all->len);
}

static cJSON *translate_scenario(Importer *importer, Entry entry, Translation *translation) {
    Body script = body_new(NULL, "main");
    script.is_script = true;
    Writer writer = {
        {importer, importer->main->scope, importer->supported}, translation, &script, 0, NULL, 0};
    cJSON *steps = translate_main(writer, entry);
    cJSON *settings = translate_settings(writer);
    for (guint i = 1; i < importer->parsed->len; i++)
        if (((Module *)importer->parsed->pdata[i])->reached)
            translate_module(writer, importer->parsed->pdata[i]);
    add_unset_globals(writer);
    const GPtrArray *models = models_in_use(importer);
    for (guint i = 0; i < models->len; i++)
        form_push(translation->prelude, step_importing(writer, models->pdata[i]));
    cJSON_Delete(body_finish(script, cJSON_CreateObject(), NULL));
    directives_check_use(importer);

    cJSON *scenario =
        form_with_any(cJSON_CreateObject(), "assumptions", take_assumptions(importer));
    form_with_any(scenario, "coroutines", translation->coroutines);
    form_with_any(scenario, "functions", translation->functions);
    cJSON *opening =
        form_extend(cJSON_Duplicate(importer->requirements, true), translation->prelude);
    form_with(scenario, "script", form_extend(opening, steps));
    return form_extend(scenario, settings);
}

static cJSON *cited_sources(const Importer *importer) {
    cJSON *sources = cJSON_CreateObject();
    for (guint i = 0; i < importer->files->len; i++) {
        const SourceFile *file = importer->files->pdata[i];
        if (file->cited && !syntax_field(sources, file->path))
            form_with_name(sources, file->path, file->text);
    }
    return sources;
}

// Frees the importer, and on failure what has been written.
static Imported *conclude(Importer *importer, Imported *imported, Diagnostic **diagnostic) {
    imported->warnings = g_ptr_array_ref(importer->warnings);
    *diagnostic = g_steal_pointer(&importer->error);
    importer_free(importer);
    if (*diagnostic)
        imported_free(g_steal_pointer(&imported));
    return imported;
}

static Imported *imported_new(void) {
    Imported *imported = g_new0(Imported, 1);
    imported->text = g_string_new(NULL);
    imported->listing = g_string_new(NULL);
    return imported;
}

static Imported *import_analysed(Importer *importer, Entry entry, Diagnostic **diagnostic) {
    Imported *imported = imported_new();
    if (importer->error)
        return conclude(importer, imported, diagnostic);
    Translation translation = {cJSON_CreateObject(),
                               cJSON_CreateObject(),
                               cJSON_CreateArray(),
                               importer_table(importer),
                               0,
                               0,
                               0};
    cJSON *scenario = importer_tree(importer, translate_scenario(importer, entry, &translation));
    imported->await_count = translation.await_count;
    imported->unknown_await_count = translation.unknown_await_count;
    form_write(scenario, imported->listing);
    form_write(form_with(scenario, "sources", cited_sources(importer)), imported->text);
    return conclude(importer, imported, diagnostic);
}

Imported *import_file(const char *path, const char *entry, uint64_t file_bytes,
                      Diagnostic **diagnostic) {
    Importer *importer = importer_new();
    module_read_main(importer, path, file_bytes);
    Entry found = analyse(importer, entry);
    if (importer->supported & ON_MICROPYTHON && importer->has_private_names) {
        bool is_for_both = importer->supported != ON_MICROPYTHON;
        importer_free(importer);
        importer = importer_new();
        importer->private_names = is_for_both ? PRIVATE_NAMES_BY_RUNTIME : PRIVATE_NAMES_KEPT;
        module_read_main(importer, path, file_bytes);
        found = analyse(importer, entry);
    }
    return import_analysed(importer, found, diagnostic);
}

Imported *import_tree(const char *dump, size_t length, Diagnostic **diagnostic) {
    Importer *importer = importer_new();
    Syntax *tree = cJSON_ParseWithLength(dump, length);
    module_new(importer, "__main__", "tree.py",
               importer_tree(importer, tree ? tree : cJSON_CreateObject()));
    return import_analysed(importer, analyse(importer, NULL), diagnostic);
}

Imported *import_driver(const char *path, const char *entry, uint64_t file_bytes,
                        Diagnostic **diagnostic) {
    Importer *importer = importer_new();
    Imported *imported = imported_new();
    if (module_read_main(importer, path, file_bytes) && !importer->error)
        driver_write(importer, entry, imported->listing);
    return conclude(importer, imported, diagnostic);
}

void imported_free(Imported *imported) {
    g_string_free(imported->text, true);
    g_string_free(imported->listing, true);
    g_ptr_array_unref(imported->warnings);
    g_free(imported);
}
