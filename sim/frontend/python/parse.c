// Asks the user's own Python for a file's syntax tree.
#include "base/embedded.h"
#include "frontend/python/importer.h"

EMBEDDED(frontend_python_import_dump_py);

static void fail_whole_file(Importer *importer, const char *path, const char *cause) {
    importer->error = diagnostic_new(path, 0, 0, (Chars){"", 0}, cause);
}

static void report_fault(Importer *importer, const char *path, const Syntax *fault) {
    const char *type = syntax_text(fault, "type");
    const char *cause = syntax_text(fault, *syntax_text(fault, "msg") ? "msg" : "cause");
    const char *excerpt = syntax_text(fault, "text");
    uint32_t line = (uint32_t)MAX(syntax_integer(fault, "lineno"), 0);
    uint32_t column = (uint32_t)MAX(syntax_integer(fault, "offset"), 1);
    if (strcmp(type, "RecursionError") == 0 || strcmp(type, "MemoryError") == 0)
        cause = "it is nested too deeply for Python to parse";
    else if (strcmp(type, "UnicodeDecodeError") == 0 || strstr(cause, "encoding"))
        cause = importer_text(importer, "%s; save the file as UTF-8", cause);
    else if (line && !strstr(cause, "cancelsim directive"))
        cause = importer_text(importer, "%s: %s (parsed by Python %s)", type, cause,
                              syntax_text(fault, "python"));
    if (*syntax_text(fault, "filename"))
        path = syntax_text(fault, "filename");
    importer->error = diagnostic_new(path, line, column,
                                     (Chars){excerpt, (uint32_t)strcspn(excerpt, "\n")}, cause);
}

Syntax *parse_python(Importer *importer, const char *path, const char *mode, const char *text) {
    if (importer->error)
        return NULL;
    const char *python = g_getenv("CANCELSIM_PYTHON") ? g_getenv("CANCELSIM_PYTHON") : "python3";
    // Isolated and without site, so that nothing beside the file or in the environment is imported.
    const char *arguments[] = {
        python, "-I", "-S", "-Wignore", "-c", embedded_frontend_python_import_dump_py,
        path,   mode, text, NULL};
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    bool ran = g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                            &output, &complaint, &status, &error);
    if (!ran || status != 0 || *output != '{') {
        const char *last_line = ran ? strrchr(g_strchomp(complaint), '\n') : NULL;
        const char *why = !ran ? error->message : last_line ? last_line + 1 : complaint;
        fail_whole_file(importer, path,
                        importer_text(importer,
                                      "reading Python needs python3, version 3.9 or later, and %s "
                                      "%s%s%s; install it, or set CANCELSIM_PYTHON to its path",
                                      python, ran ? "will not do" : "cannot be run",
                                      *why ? ": " : "", why));
        return NULL;
    }
    Syntax *dump = importer_tree(importer, cJSON_Parse(output));
    if (!dump)
        fail_whole_file(importer, path, "it is nested too deeply to import");
    else if (syntax_field(dump, "error"))
        report_fault(importer, path, syntax_field(dump, "error"));
    return importer->error ? NULL : dump;
}
