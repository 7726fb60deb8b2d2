// Loading from start to end.
#include "frontend/json/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

const LoadLimits default_load_limits = {.file_bytes = UINT64_C(32) << 20, .nesting = 512};

static const void *keep_array(Loader *loader, const void *items, size_t size) {
    return items ? memcpy(NEW_KEPT(loader, char, size), items, size) : NULL;
}

// False if it was stopped. The loader is the caller's, so a long jump leaves its contents defined.
static bool load(Loader *loader, const char *path, Chars text) {
    if (setjmp(loader->stop))
        return false;
    Scenario *scenario = loader->scenario;
    static atomic_uint_fast64_t load_count;
    scenario->serial = ++load_count;
    scenario->path = keep_chars(loader, path).bytes;
    scenario->text = (Chars){keep_text(loader, text.bytes, text.length), text.length};
    scenario->supported = loader->context.runtimes = ON_ALL;
    symbols_begin(loader);
    read_sources(loader, NULL);
    add_site(loader, (Site){0});
    read_scenario(loader, json_parse(loader));

    Program *program = &scenario->program;
    symbols_finish(loader);
    program->sites = keep_array(loader, loader->sites, program->site_count * sizeof(Site));
    program->floats = keep_array(loader, loader->floats, program->float_count * sizeof(double));
    loader->diagnostic = check_named_runtimes(scenario);
    return !loader->diagnostic;
}

static Scenario *reject_file(const char *path, const char *cause, Diagnostic **diagnostic) {
    *diagnostic = diagnostic_new(path, 0, 0, (Chars){0}, cause);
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
    Loader loader = {.scenario = g_new0(Scenario, 1),
                     .max_nesting = MIN(limits->nesting, MAX_NESTING)};
    bool loaded = load(&loader, path, (Chars){text + skipped, (uint32_t)(length - skipped)});
    json_free_parsed(&loader);
    arena_free(loader.scratch);
    loader.scenario->arena = loader.kept;
    if (loaded)
        return loader.scenario;
    scenario_free(loader.scenario);
    *diagnostic = loader.diagnostic;
    return loader.diagnostic
               ? NULL
               : reject_file(path, "there is not enough memory to load it", diagnostic);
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

void scenario_free(Scenario *scenario) {
    if (!scenario)
        return;
    arena_free(scenario->arena);
    g_free(scenario);
}
