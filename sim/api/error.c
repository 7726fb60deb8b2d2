#include "api/library.h"

static CancelsimError *error_of(GString *message, char *cause) {
    CancelsimError *error = g_new0(CancelsimError, 1);
    error->message = g_string_free(message, FALSE);
    error->cause = cause;
    return error;
}

CancelsimError *error_about(const Diagnostic *diagnostic) {
    GString *message = g_string_new(NULL);
    diagnostic_write(diagnostic, message);
    CancelsimError *error = error_of(message, g_strdup(diagnostic->cause));
    error->file = g_strdup(diagnostic->file);
    error->line = diagnostic->line;
    error->column = diagnostic->column;
    return error;
}

CancelsimError *warning_about(const Diagnostic *diagnostic) {
    CancelsimError *warning = error_about(diagnostic);
    GString *message = g_string_new(warning->message);
    g_string_replace(message, ": error: ", ": warning: ", 1);
    g_free((char *)warning->message);
    warning->message = g_string_free(message, FALSE);
    return warning;
}

CancelsimError *error_from_diagnostic(Diagnostic *diagnostic) {
    CancelsimError *error = error_about(diagnostic);
    diagnostic_free(diagnostic);
    return error;
}

CancelsimError *error_from_glib(GError *error) {
    CancelsimError *converted = error_new("%s", error->message);
    g_error_free(error);
    return converted;
}

CancelsimError *error_new(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GString *cause = g_string_new(NULL);
    write_printable(cause, text, strlen(text));
    GString *message = g_string_new(NULL);
    g_string_printf(message, "cancelsim: error: %s\n", cause->str);
    return error_of(message, g_string_free(cause, FALSE));
}

CancelsimError *error_unknown(const char *noun, const Suggestion *suggestion) {
    g_autoptr(GString) advice = g_string_new(NULL);
    suggestion_write(suggestion, advice);
    return error_new("unknown %s \"%s\"%s", noun, suggestion->written, advice->str);
}

void cancelsim_error_free(CancelsimError *error) {
    if (!error)
        return;
    g_free((char *)error->message);
    g_free((char *)error->cause);
    g_free((char *)error->file);
    g_free(error);
}
