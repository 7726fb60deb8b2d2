// Files and standard output.
#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

// Neither need exist yet. A terminal or a pipe may well be both read and written.
static bool is_same_file(const char *path, const char *other_path) {
    struct stat file;
    struct stat other;
    if (stat(path, &file) == 0)
        return S_ISREG(file.st_mode) && stat(other_path, &other) == 0 &&
               other.st_dev == file.st_dev && other.st_ino == file.st_ino;
    g_autofree char *name = g_canonicalize_filename(path, NULL);
    g_autofree char *other_name = g_canonicalize_filename(other_path, NULL);
    return strcmp(name, other_name) == 0;
}

bool cli_spares_input(const char *path, const char *input) {
    if (!is_same_file(path, input))
        return true;
    cli_fail_with("cannot write %s: it would replace the input", path);
    return false;
}

bool cli_check_output(const Invocation *invocation, const char *path) {
    if (invocation->database && is_same_file(path, invocation->database)) {
        cli_fail_with("cannot write %s: it is the database", path);
        return false;
    }
    for (uint32_t i = 0; i < invocation->operand_count; i++)
        if (!cli_spares_input(path, invocation->operands[i]))
            return false;
    return true;
}

// A rename would replace a device or a pipe, such as /dev/stdout, so those are written in place.
static bool write_in_place(const char *path, const char *text) {
    fflush(stdout);
    FILE *file = fopen(path, "a");
    bool was_written = file && fputs(text, file) != EOF;
    return (file && fclose(file) == 0 && was_written) || errno == EPIPE;
}

bool replace_file(const char *path, const char *text, CancelsimError **error) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    bool is_stream = exists && (!S_ISREG(old.st_mode) || g_str_has_prefix(path, "/dev/std"));
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) problem = NULL;
    if (is_stream ? write_in_place(path, text)
                  : g_mkdir_with_parents(folder, 0777) == 0 &&
                        g_file_set_contents_full(
                            target ? target : path, text, -1,
                            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                            exists ? (int)(old.st_mode & 0777) : 0666, &problem))
        return true;
    *error = error_new("cannot write %s: %s", path, problem ? problem->message : g_strerror(errno));
    return false;
}

bool cli_write_file(const char *path, const char *text) {
    CancelsimError *error = NULL;
    bool was_written = replace_file(path, text, &error);
    if (!was_written)
        cli_fail(error);
    return was_written;
}

static int first_write_error;

void cli_print(GString *text) {
    if (fwrite(text->str, 1, text->len, stdout) < text->len && !first_write_error)
        first_write_error = errno;
    g_string_truncate(text, 0);
}

bool cli_flush(void) {
    if ((fflush(stdout) != 0 || ferror(stdout)) && !first_write_error)
        first_write_error = errno ? errno : EIO;
    // A reader that has gone wanted no more.
    if (!first_write_error || first_write_error == EPIPE)
        return true;
    cli_fail_with("cannot write the output: %s", g_strerror(first_write_error));
    return false;
}
