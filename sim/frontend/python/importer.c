// The importer's memory, and what it reports.
#include "frontend/python/importer.h"

static void free_table(void *table) {
    g_hash_table_unref(table);
}

static GHashTable *table_new(Importer *importer, GHashFunc hash, GEqualFunc equal) {
    return builder_own(importer->builder, g_hash_table_new(hash, equal), free_table);
}

GHashTable *importer_table(Importer *importer) {
    return table_new(importer, g_str_hash, g_str_equal);
}

GHashTable *importer_pointer_table(Importer *importer) {
    return table_new(importer, NULL, NULL);
}

// A ScopedName is a key of `variables`.
static guint scoped_name_hash(const void *key) {
    const ScopedName *name = key;
    return g_str_hash(name->name) + g_direct_hash(name->scope);
}

static gboolean same_scoped_name(const void *left, const void *right) {
    const ScopedName *first = left;
    const ScopedName *second = right;
    return first->scope == second->scope && same_text(first->name, second->name);
}

Importer *importer_new(Builder *builder, Project *project) {
    Importer *importer = NEW_SCRATCH(builder, Importer, 1);
    importer->builder = builder;
    importer->project = project;
    importer->modules = importer_table(importer);
    importer->variables = table_new(importer, scoped_name_hash, same_scoped_name);
    importer->patched = importer_table(importer);
    importer->patches = importer_table(importer);
    importer->replaced = importer_table(importer);
    importer->stored = importer_table(importer);
    importer->cited = importer_pointer_table(importer);
    importer->said = importer_table(importer);
    return importer;
}

const char *joined(Importer *importer, ...) {
    va_list parts;
    size_t length = 0;
    va_start(parts, importer);
    for (const char *part = NULL; (part = va_arg(parts, const char *));)
        length += strlen(part);
    va_end(parts);
    char *text = NEW_SCRATCH(importer->builder, char, length + 1);
    char *end = text;
    va_start(parts, importer);
    for (const char *part = NULL; (part = va_arg(parts, const char *));)
        end = g_stpcpy(end, part);
    va_end(parts);
    return text;
}

const char *text_before(Importer *importer, const char *text, const char *end) {
    return scratch_text(importer->builder, text, end ? (size_t)(end - text) : 0);
}

void list_add(Importer *importer, List *list, const void *item) {
    list->at = with_room(importer->builder, list->at, list->count, sizeof item);
    list->at[list->count++] = (void *)item;
}

List *list_named(Importer *importer, GHashTable *table, const char *name) {
    List *list = g_hash_table_lookup(table, name);
    if (!list)
        g_hash_table_insert(table, (char *)name, list = IMPORTER_NEW(importer, List));
    return list;
}

const char *label_of(Importer *importer, const Syntax *node) {
    GString *label = g_string_new(NULL);
    syntax_write_label(node, label);
    return builder_own(importer->builder, g_string_free(label, false), g_free);
}

Site site_in_file(Importer *importer, const SourceFile *file, const Syntax *node) {
    Builder *builder = importer->builder;
    gpointer symbol = NULL;
    if (!g_hash_table_lookup_extended(importer->cited, file, NULL, &symbol)) {
        Chars text = file->lines.text;
        text.bytes = keep_text(builder, text.bytes, text.length);
        symbol = GUINT_TO_POINTER(add_source(builder, file->path, text));
        g_hash_table_insert(importer->cited, (SourceFile *)file, symbol);
    }
    return (Site){.file = GPOINTER_TO_UINT(symbol), .line = node->line, .column = node->column};
}

Site site_of(Env env, const Syntax *node) {
    const Module *module = env.scope->module;
    if (!module->file->is_model)
        return site_in_file(env.importer, module->file, node);
    const Scope *outermost = env.scope;
    while (outermost->parent && outermost->parent->parent)
        outermost = outermost->parent;
    const Variable *model =
        scope_own(module->scope, (outermost->parent ? outermost->node : node)->name);
    SiteId use = model && model->first_use ? model->first_use : module->first_use;
    return env.importer->builder->sites[use ? use : env.importer->builder->script->function.site];
}

static Diagnostic *diagnose(const SourceFile *file, const Syntax *node, const char *cause) {
    return node ? diagnostic_new(file->path, node->line, node->column,
                                 lines_at(&file->lines, node->line), cause)
                : diagnostic_for_file(file->path, cause);
}

// A line is told each thing once, however often the walks come to it.
static bool is_news(Importer *importer, const SourceFile *file, const Syntax *node,
                    const char *text) {
    return g_hash_table_add(importer->said, (char *)phrase(importer->builder, "%s:%u:%s",
                                                           file->path, node->line, text));
}

#define FORMAT_TEXT(text, importer, format)                                                        \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const char *text = phrase_from((importer)->builder, format, arguments);                        \
    va_end(arguments)

void import_fail(Importer *importer, const SourceFile *file, const Syntax *node, const char *format,
                 ...) {
    FORMAT_TEXT(cause, importer, format);
    reject_with(importer->builder, diagnose(file, node, cause));
}

void import_warn(Importer *importer, const SourceFile *file, const Syntax *node, const char *format,
                 ...) {
    if (!importer->notes || file->is_model)
        return;
    FORMAT_TEXT(cause, importer, format);
    if (is_news(importer, file, node, joined(importer, "warning: ", cause, NULL)))
        g_ptr_array_add(importer->notes->warnings, diagnose(file, node, cause));
}

void import_assume(Env env, const Syntax *node, const char *format, ...) {
    Importer *importer = env.importer;
    if (importer->open || in_model(env))
        return;
    FORMAT_TEXT(text, importer, format);
    if (!is_news(importer, env.scope->module->file, node, text))
        return;
    Assumption *assumption = IMPORTER_NEW(importer, Assumption);
    *assumption = (Assumption){add_site(importer->builder, site_of(env, node)),
                               keep_chars(importer->builder, text).bytes};
    list_add(importer, &importer->assumptions, assumption);
}
