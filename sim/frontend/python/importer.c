// The importer's memory, and what it reports.
#include "frontend/python/importer.h"

#include "frontend/python/forms.h"

typedef struct Owned {
    void *thing;
    GDestroyNotify destroy;
} Owned;

static void free_diagnostic(void *diagnostic) {
    diagnostic_free(diagnostic);
}

static void free_table(void *table) {
    g_hash_table_unref(table);
}

static void free_list(void *list) {
    g_ptr_array_unref(list);
}

static void free_array(void *array) {
    g_array_unref(array);
}

static void free_tree(void *tree) {
    cJSON_Delete(tree);
}

Importer *importer_new(void) {
    Importer *importer = g_new0(Importer, 1);
    importer->strings = g_string_chunk_new(4096);
    importer->owned = g_array_new(false, false, sizeof(Owned));
    importer->modules = importer_table(importer);
    importer->parsed = importer_list(importer);
    importer->files = importer_list(importer);
    importer->roots = importer_list(importer);
    importer->scopes = importer_node_table(importer);
    importer->patched = importer_table(importer);
    importer->patches = importer_table(importer);
    importer->stored = importer_table(importer);
    importer->methods = importer_table(importer);
    importer->said = importer_table(importer);
    importer->supported = ON_ALL;
    importer->requirements = importer_tree(importer, cJSON_CreateArray());
    importer->assumptions = importer_tree(importer, cJSON_CreateArray());
    importer->warnings = g_ptr_array_new_with_free_func(free_diagnostic);
    return importer;
}

void importer_free(Importer *importer) {
    for (guint i = 0; i < importer->owned->len; i++) {
        Owned owned = g_array_index(importer->owned, Owned, i);
        owned.destroy(owned.thing);
    }
    if (importer->error)
        diagnostic_free(importer->error);
    g_ptr_array_unref(importer->warnings);
    g_array_unref(importer->owned);
    g_string_chunk_free(importer->strings);
    g_free(importer);
}

void *importer_own(Importer *importer, void *thing, GDestroyNotify destroy) {
    Owned owned = {thing, destroy};
    g_array_append_val(importer->owned, owned);
    return thing;
}

void *importer_allocate(Importer *importer, size_t size) {
    return importer_own(importer, g_malloc0(size), g_free);
}

GHashTable *importer_table(Importer *importer) {
    return importer_own(importer, g_hash_table_new(g_str_hash, g_str_equal), free_table);
}

GHashTable *importer_node_table(Importer *importer) {
    return importer_own(importer, g_hash_table_new(NULL, NULL), free_table);
}

GPtrArray *importer_list(Importer *importer) {
    return importer_own(importer, g_ptr_array_new(), free_list);
}

void importer_file_under(Importer *importer, GHashTable *table, const char *name, void *item) {
    if (!g_hash_table_contains(table, name))
        g_hash_table_insert(table, (char *)name, importer_list(importer));
    g_ptr_array_add(g_hash_table_lookup(table, name), item);
}

GArray *importer_array(Importer *importer, size_t item_size) {
    return importer_own(importer, g_array_new(false, false, (guint)item_size), free_array);
}

Syntax *importer_tree(Importer *importer, Syntax *tree) {
    return importer_own(importer, tree, free_tree);
}

G_GNUC_PRINTF(2, 0)
static const char *text_from(Importer *importer, const char *format, va_list arguments) {
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_string_chunk_insert_const(importer->strings, text);
}

#define FORMAT_TEXT(text, importer, format)                                                        \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    const char *text = text_from(importer, format, arguments);                                     \
    va_end(arguments)

const char *importer_text(Importer *importer, const char *format, ...) {
    FORMAT_TEXT(text, importer, format);
    return text;
}

const char *importer_label(Importer *importer, const Syntax *node) {
    g_autoptr(GString) label = g_string_new(NULL);
    syntax_write_label(node, label);
    return g_string_chunk_insert_const(importer->strings, label->str);
}

SourceFile *source_file_new(Importer *importer, const char *path, const char *text) {
    SourceFile *file = importer_allocate(importer, sizeof *file);
    file->path = importer_own(importer, g_utf8_make_valid(path, -1), g_free);
    file->text = importer_own(importer, g_utf8_make_valid(text, -1), g_free);
    file->lines = importer_list(importer);
    for (const char *line = file->text; line;) {
        g_ptr_array_add(file->lines, (char *)line);
        const char *end = strchr(line, '\n');
        line = end ? end + 1 : NULL;
    }
    g_ptr_array_add(importer->files, file);
    return file;
}

Chars source_file_line(const SourceFile *file, uint32_t line) {
    const char *start = line && line <= file->lines->len ? file->lines->pdata[line - 1] : "";
    return (Chars){start, (uint32_t)strcspn(start, "\n")};
}

static uint32_t column_of(const SourceFile *file, const Syntax *node) {
    Chars line = source_file_line(file, syntax_line(node));
    return 1 + (uint32_t)g_utf8_strlen(line.bytes, MIN(syntax_byte_column(node), line.length));
}

const char *source_file_site(Importer *importer, SourceFile *file, const Syntax *node) {
    file->cited = true;
    return importer_text(importer, "%s:%u:%u", file->path, MAX(syntax_line(node), 1),
                         column_of(file, node));
}

static Diagnostic *diagnose(const SourceFile *file, const Syntax *node, const char *cause) {
    uint32_t line = syntax_line(node);
    return diagnostic_new(file->path, line, column_of(file, node), source_file_line(file, line),
                          cause);
}

// A line is told each thing once, however often the walks come to it.
static bool is_news(Importer *importer, const SourceFile *file, const Syntax *node,
                    const char *text) {
    const char *key = importer_text(importer, "%s:%u:%s", file->path, syntax_line(node), text);
    return !file->built_in && g_hash_table_add(importer->said, (char *)key);
}

void import_fail(Importer *importer, const SourceFile *file, const Syntax *node, const char *format,
                 ...) {
    FORMAT_TEXT(cause, importer, format);
    if (!importer->error)
        importer->error = diagnose(file, node, cause);
}

void import_warn(Importer *importer, const SourceFile *file, const Syntax *node, const char *format,
                 ...) {
    FORMAT_TEXT(cause, importer, format);
    if (is_news(importer, file, node, cause))
        g_ptr_array_add(importer->warnings, diagnose(file, node, cause));
}

void import_assume(Place place, const Syntax *node, const char *format, ...) {
    FORMAT_TEXT(text, place.importer, format);
    if (!is_news(place.importer, place_file(place), node, text))
        return;
    const char *site = source_file_site(place.importer, place_file(place), node);
    form_push(place.importer->assumptions,
              form_with_name(form_named("source", site), "text", text));
}
