// Loading from start to end.
#include "frontend/json/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

const LoadLimits default_load_limits = {.file_bytes = UINT64_C(32) << 20, .nesting = 512};

typedef struct JsonFile {
    Chars text;
    uint32_t max_nesting;
} JsonFile;

static void load(Builder *builder, void *input) {
    const JsonFile *file = input;
    Scenario *scenario = builder->scenario;
    scenario->text =
        (Chars){keep_text(builder, file->text.bytes, file->text.length), file->text.length};
    add_source(builder, scenario->path, scenario->text);
    read_scenario(builder, json_parse(builder, scenario->text, file->max_nesting));
}

static Scenario *reject_file(const char *path, const char *cause, Diagnostic **diagnostic) {
    *diagnostic = diagnostic_for_file(path, cause);
    return NULL;
}

static uint64_t size_limit_bytes(const LoadLimits *limits) {
    return MIN(limits->file_bytes, UINT32_MAX - 1);
}

Scenario *scenario_load(const char *path, const char *text, size_t length, const LoadLimits *limits,
                        Diagnostic **diagnostic) {
    static const char byte_order_mark[3] = "\xEF\xBB\xBF";
    if (length > size_limit_bytes(limits)) {
        char cause[80];
        g_snprintf(cause, sizeof cause, "the file is too large: the limit is %" PRIu64 " bytes",
                   size_limit_bytes(limits));
        return reject_file(path, cause, diagnostic);
    }
    size_t skipped = length >= sizeof byte_order_mark &&
                             memcmp(text, byte_order_mark, sizeof byte_order_mark) == 0
                         ? sizeof byte_order_mark
                         : 0;
    JsonFile file = {{text + skipped, (uint32_t)(length - skipped)},
                     MIN(limits->nesting, MAX_NESTING)};
    return scenario_build(path, load, &file, diagnostic);
}

// Stops once it is past the limit, so that an endless stream is refused. Returns an errno or 0.
static int read_at_most(int file, uint64_t limit_bytes, char **text, size_t *length) {
    enum {
        FIRST_READ_BYTES = 16 * 1024
    };
    for (size_t room = 0; *length <= limit_bytes;) {
        if (*length == room) {
            room = MIN(MAX(2 * room, FIRST_READ_BYTES), limit_bytes + 1);
            char *longer = g_try_realloc(*text, room);
            if (!longer)
                return ENOMEM;
            *text = longer;
        }
        ssize_t count = TEMP_FAILURE_RETRY(read(file, *text + *length, room - *length));
        if (count <= 0)
            return count < 0 ? errno : 0;
        *length += (size_t)count;
    }
    return 0;
}

Scenario *scenario_load_file(const char *path, const LoadLimits *limits, Diagnostic **diagnostic) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return reject_file(path, g_strerror(errno), diagnostic);
    g_autofree char *text = NULL;
    size_t length = 0;
    int error = read_at_most(file, size_limit_bytes(limits), &text, &length);
    close(file);
    return error ? reject_file(path, g_strerror(error), diagnostic)
                 : scenario_load(path, text, length, limits, diagnostic);
}
