// The course of an import, whose passes importer.h describes.
#include "frontend/python/driver.h"
#include "frontend/python/entry.h"
#include "frontend/python/tests.h"

typedef struct ImportRequest {
    Project *project;
    const char *path;
    const ImportOptions *options;
    ImportNotes *notes;
    GString *text;      // the names of tests
    GPtrArray *drivers; // of GString
} ImportRequest;

bool import_is_python(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && g_ascii_strcasecmp(suffix, ".py") == 0;
}

static Importer *begin(Builder *builder, const ImportRequest *request) {
    Importer *importer = importer_new(builder, request->project);
    importer->open = request->options->open;
    importer->notes = request->notes;
    importer->wanted = request->options->wanted;
    modules_begin(importer, request->path, request->options->roots);
    const SourceFile *file = importer->subject->file;
    builder->scenario->is_python = true;
    // The harness of an exported script starts its clocks at zero.
    builder->scenario->program.has_real_clocks = !file->tree->number;
    builder->scenario->text = (Chars){"", 0};
    builder->context.origin = site_in_file(importer, file, file->tree);
    builder->context.site = add_site(builder, builder->context.origin);
    draft_script(builder);
    if (request->options->runtimes)
        need(builder, request->options->runtimes, "what this program was lowered for");
    reach_start(importer);
    return importer;
}

static Entry analyse(Importer *importer, const char *entry_name) {
    Module *subject = importer->subject;
    const OpenCode *open = importer->open;
    entry_name = entry_name ? entry_name : importer->directives->entry;
    List tests = open ? (List){0} : tests_find(importer, entry_name);
    if (!entry_name && !open && !tests.count)
        modules_rename_script(importer);
    liveness_analyse(subject->scope);
    LIST_EACH (Module, conftest, importer->conftests)
        liveness_analyse(conftest->scope);
    if (entry_name || tests.count)
        skip_loop_starts(subject);
    if (tests.count)
        tests_reach(importer, tests);
    reach_module(subject);
    LIST_EACH (const Setting, setting, importer->directives->settings)
        setting_reach(env_of(importer->main->scope), setting->said.node, setting->key);
    if (open && open->reach)
        open->reach(env_of(subject->scope), open->context);
    reach_finish(importer);
    Entry entry = {.tests = tests};
    if (!open && !tests.count &&
        (entry_name ||
         (!importer->reach->runs_itself && !syntax_has(subject->scope->node, HAS_AWAIT))))
        entry = entry_reach(importer, entry_name);
    for (flow_solve(importer); flow_reach_handlers(importer); flow_solve(importer))
        reach_finish(importer);
    require_preferences(importer);
    require_dialect(importer);
    return entry;
}

// A top level that awaits is the coroutine `main`.
static Nodes lower_awaiting_script(Env env) {
    Builder *builder = builder_of(env);
    BuildContext outer;
    Draft *main = function_begin(env, "main", &outer);
    main->is_async = true;
    intern(builder, "main")->names_entry = intern(builder, "main")->names_coroutine = true;
    main->function.body = lower_block(env, env.scope->node->body);
    builder->context = outer;
    return NODES(builder,
                 node_with(builder, NODE_RUN,
                           node_apply(builder, function_value(env, main), NO_NODES), NULL));
}

static Nodes lower_script(Env env, Entry entry) {
    const OpenCode *open = env.importer->open;
    Nodes script = NO_NODES;
    for (uint32_t i = entry.tests.count ? env.importer->conftests.count : 0; i-- > 0;)
        lower_importing(env, ((Module *)env.importer->conftests.at[i])->name, &script);
    if (module_is_imported(env.importer->subject))
        lower_importing(env, env.importer->subject->name, &script);
    else
        nodes_extend(builder_of(env), &script,
                     syntax_has(env.scope->node, HAS_AWAIT)
                         ? lower_awaiting_script(env)
                         : lower_block(env, env.scope->node->body));
    lower_tests(env, entry.tests, &script);
    if (entry.variable)
        nodes_push(builder_of(env), &script, lower_entry(env, entry));
    if (open && open->add_to_script)
        open->add_to_script(env, &script, open->context);
    return script;
}

static gint by_place(gconstpointer left, gconstpointer right, gpointer builder) {
    const Site *sites = ((const Builder *)builder)->sites;
    Site first = sites[((const Assumption *)left)->site];
    Site second = sites[((const Assumption *)right)->site];
    return first.file != second.file   ? (first.file < second.file ? -1 : 1)
           : first.line != second.line ? (int)first.line - (int)second.line
                                       : (int)first.column - (int)second.column;
}

static void keep_assumptions(const Importer *importer) {
    Scenario *scenario = importer->builder->scenario;
    Assumption *assumptions = NEW_KEPT(importer->builder, Assumption, importer->assumptions.count);
    LIST_EACH (const Assumption, assumption, importer->assumptions)
        assumptions[scenario->assumption_count++] = *assumption;
    g_qsort_with_data(assumptions, (gint)scenario->assumption_count, sizeof *assumptions, by_place,
                      importer->builder);
    scenario->assumptions = assumptions;
}

static void find_unnamed(Scope *scope, List *found) {
    SYNTAX_EACH (statement, scope->node->body)
        if (statement->kind == AST_ClassDef)
            find_unnamed(scope_opened_by(scope, statement), found);
        else if (syntax_is_coroutine(statement) && syntax_list_has(statement->body, HAS_AWAIT) &&
                 !scope_opened_by(scope, statement)->is_analysed)
            list_add(scope->module->importer, found, statement);
}

static void keep_unnamed(Env env) {
    Builder *builder = builder_of(env);
    List found = {0};
    find_unnamed(env.scope, &found);
    SiteId *sites = NEW_KEPT(builder, SiteId, found.count);
    LIST_EACH (const Syntax, coroutine, found)
        sites[builder->scenario->unnamed_count++] = add_site(builder, site_of(env, coroutine));
    builder->scenario->unnamed = sites;
}

static void import(Builder *builder, void *input) {
    const ImportRequest *request = input;
    Importer *importer = begin(builder, request);
    Entry entry = analyse(importer, request->options->entry);
    Env env = env_on(env_of(importer->subject->scope), supported_runtimes(importer));
    Nodes script = lower_script(env, entry);
    lower_modules(env);
    lower_module_values(env);
    // The Python in a setting may name more unknowns, which the prelude makes.
    lower_settings(env_in(env, importer->main->scope));
    nodes_extend(builder, &importer->prelude, script);
    builder->script->function.body = importer->prelude;
    builder->scenario->program.is_open =
        (entry.variable && entry.function->node->is_async) || entry.tests.count || importer->open;
    builder->scenario->program.is_scan = importer->open;
    builder->scenario->enters_method = entry.class != NULL;
    if (!entry.variable && !entry.tests.count && !importer->open)
        keep_unnamed(env);
    cross_refer_refusals(importer);
    keep_assumptions(importer);
    directives_check_use(importer);
}

static void free_diagnostic(void *diagnostic) {
    diagnostic_free(diagnostic);
}

Scenario *import_file(Project *project, const char *path, const ImportOptions *options,
                      ImportNotes *notes, Diagnostic **diagnostic) {
    if (notes)
        *notes = (ImportNotes){.warnings = g_ptr_array_new_with_free_func(free_diagnostic)};
    ImportRequest request = {.project = project, .path = path, .options = options, .notes = notes};
    Scenario *scenario = scenario_build(path, import, &request, diagnostic);
    if (scenario && !options->open) {
        g_autoptr(GString) text = g_string_new(NULL);
        scenario_print(scenario, true, text);
        char *kept = arena_allocate(&scenario->arena, text->len + 1);
        scenario->text = kept ? (Chars){memcpy(kept, text->str, text->len), (uint32_t)text->len}
                              : scenario->text;
    }
    return scenario;
}

static void list_tests(Builder *builder, void *input) {
    const ImportRequest *request = input;
    List tests = tests_find(begin(builder, request), NULL);
    LIST_EACH (const TestEntry, test, tests)
        g_string_append_printf(request->text, "%s%s", request->text->len ? " " : "", test->name);
}

char **import_test_names(Project *project, const char *path) {
    g_autoptr(GString) names = g_string_new(NULL);
    ImportRequest request = {project, path, &(ImportOptions){0}, NULL, names, NULL};
    Diagnostic *diagnostic = NULL;
    scenario_free(scenario_build(path, list_tests, &request, &diagnostic));
    diagnostic_free(diagnostic);
    return g_strsplit(names->str, " ", 0);
}

static void write_driver(Builder *builder, void *input) {
    const ImportRequest *request = input;
    driver_write(begin(builder, request), request->options->entry, request->drivers);
}

static void free_text(void *text) {
    g_string_free(text, true);
}

GPtrArray *import_drivers(Project *project, const char *path, const char *entry,
                          Diagnostic **diagnostic) {
    ImportRequest request = {.project = project,
                             .path = path,
                             .options = &(ImportOptions){.entry = entry},
                             .drivers = g_ptr_array_new_with_free_func(free_text)};
    Scenario *nothing = scenario_build(path, write_driver, &request, diagnostic);
    if (!nothing)
        g_clear_pointer(&request.drivers, g_ptr_array_unref);
    scenario_free(nothing);
    return request.drivers;
}
