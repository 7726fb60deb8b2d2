#include "frontend/python/parser.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
    SCENARIO_BYTES_PER_SOURCE_BYTE = 8
};

typedef struct CachedFile {
    SourceFile file;
    GMutex reading; // held by the thread that parses it, so that others wait for no other file
    bool is_read;
} CachedFile;

struct Project {
    uint64_t max_source_bytes;
    GMutex lock;
    GHashTable *files; // of CachedFile, by path
    GHashTable *kinds; // of PathKind, by path
};

static void cached_file_free(void *pointer) {
    CachedFile *cached = pointer;
    diagnostic_free(cached->file.error);
    arena_free(cached->file.arena);
    g_free((char *)cached->file.path);
    g_mutex_clear(&cached->reading);
    g_free(cached);
}

Project *project_new(uint64_t file_bytes) {
    Project *project = g_new0(Project, 1);
    project->max_source_bytes = MIN(file_bytes, UINT32_MAX) / SCENARIO_BYTES_PER_SOURCE_BYTE;
    project->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, cached_file_free);
    project->kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return project;
}

void project_free(Project *project) {
    g_hash_table_unref(project->files);
    g_hash_table_unref(project->kinds);
    g_mutex_clear(&project->lock);
    g_free(project);
}

static void parse(SourceFile *file, Chars source) {
    g_autofree char *complaint = NULL;
    g_autofree Reply *reply = parser_ask(g_str_has_suffix(file->path, ".json"), source, &complaint);
    if (reply) {
        reply_decode(reply, file);
    } else {
        file->error = diagnostic_for_file(file->path, complaint);
        file->lacks_python = !python_program();
    }
}

static void read_file(const Project *project, const char *path, SourceFile *file) {
    GStatBuf status;
    const char *fault =
        g_stat(path, &status) != 0 ? g_strerror(errno)
        : !S_ISREG(status.st_mode) ? "it is not a file"
        : (uint64_t)status.st_size > project->max_source_bytes
            ? "it is larger than an eighth of the limit on a file's size (--max-file-size)"
            : NULL;
    g_autofree char *source = NULL;
    g_autoptr(GError) error = NULL;
    gsize length = 0;
    if (!fault && g_file_get_contents(path, &source, &length, &error)) {
        parse(file, (Chars){source, (uint32_t)length});
        return;
    }
    g_autofree char *cause = g_strconcat("cannot read it: ", fault ? fault : error->message, NULL);
    file->error = diagnostic_for_file(file->path, cause);
}

// `text` is NULL for one on the disk.
static const SourceFile *cached_file(Project *project, const char *path, const Chars *text) {
    g_mutex_lock(&project->lock);
    CachedFile *cached = g_hash_table_lookup(project->files, path);
    if (!cached) {
        cached = g_new0(CachedFile, 1);
        cached->file.path = g_utf8_make_valid(path, -1);
        g_hash_table_insert(project->files, g_strdup(path), cached);
    }
    g_mutex_unlock(&project->lock);

    g_mutex_lock(&cached->reading);
    if (!cached->is_read && text)
        parse(&cached->file, *text);
    else if (!cached->is_read)
        read_file(project, path, &cached->file);
    cached->is_read = true;
    g_mutex_unlock(&cached->reading);
    return &cached->file;
}

const SourceFile *project_file(Project *project, const char *path) {
    return cached_file(project, path, NULL);
}

const SourceFile *project_text(Project *project, const char *path, Chars text) {
    return cached_file(project, path, &text);
}

PathKind project_path_kind(Project *project, const char *path) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&project->lock);
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(project->kinds, path, NULL, &known))
        return GPOINTER_TO_UINT(known);
    GStatBuf status;
    PathKind kind = g_stat(path, &status) != 0 ? PATH_MISSING
                    : S_ISDIR(status.st_mode)  ? PATH_FOLDER
                                               : PATH_FILE;
    g_hash_table_insert(project->kinds, g_strdup(path), GUINT_TO_POINTER(kind));
    return kind;
}
