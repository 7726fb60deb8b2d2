// Loading from start to end.
#include "scenario/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <unistd.h>

const LoadLimits default_load_limits = {.file_bytes = UINT64_C(32) << 20, .nesting = 512};

static const Field top_level_fields[] = {OPTIONAL("coroutines", TABLE),
                                         OPTIONAL("functions", TABLE),
                                         OPTIONAL("classes", TABLE),
                                         OPTIONAL("exceptions", TABLE),
                                         OPTIONAL("globals", TABLE),
                                         OPTIONAL("runtimes", RUNTIMES),
                                         OPTIONAL("until", SECONDS),
                                         OPTIONAL("interrupt_at", SECONDS),
                                         OPTIONAL("expect", LIST),
                                         OPTIONAL("explore", TABLE),
                                         OPTIONAL("name", STRING),
                                         OPTIONAL("description", STRING),
                                         END_OF_FIELDS};

// What tools write, and so is not offered as a choice in messages.
static const Field generated_fields[] = {OPTIONAL("$schema", STRING),
                                         OPTIONAL("comment", ANY),
                                         OPTIONAL("script", STEPS),
                                         OPTIONAL("sources", TABLE),
                                         OPTIONAL("assumptions", LIST),
                                         OPTIONAL("replay", TABLE),
                                         END_OF_FIELDS};

static const char *read_text(Loader *loader, const Json *json) {
    return json ? keep_chars(loader, json->text).bytes : NULL;
}

static void read_declared_runtimes(Loader *loader, const Json *list) {
    Scenario *scenario = loader->scenario;
    check_length(loader, list, 1, UNLIMITED);
    RuntimeSet seen = 0;
    for (uint32_t index = 0; index < list->count; index++) {
        RuntimeSet named = read_runtime(loader, &list->items[index]) & ~seen;
        seen |= named;
        for (RuntimeId id = RUNTIME_COUNT; id-- > 0;)
            if (named & runtime_bit(id))
                scenario->declared[scenario->declared_count++] = id;
    }
}

static void read_assumptions(Loader *loader, const Json *list) {
    static const Field fields[] = {REQUIRED("source", SOURCE), REQUIRED("text", STRING),
                                   END_OF_FIELDS};
    Assumption *assumptions = NEW_KEPT(loader, Assumption, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *json = &list->items[index];
        Context outer = loader->context;
        check_fields(loader, json, "an assumption", fields, NULL);
        assumptions[index].site = enter_site(loader, json, json->place);
        assumptions[index].text = read_text(loader, json_member(json, "text"));
        loader->context = outer;
    }
    loader->scenario->assumptions = assumptions;
    loader->scenario->assumption_count = list->count;
}

static void read_scenario(Loader *loader, const Json *root) {
    Scenario *scenario = loader->scenario;
    check_fields(loader, root, "the scenario", top_level_fields, generated_fields);
    if (json_member(root, "sources"))
        read_sources(loader, json_member(root, "sources"));
    scenario->name = read_text(loader, json_member(root, "name"));
    scenario->description = read_text(loader, json_member(root, "description"));
    scenario->until_ns = read_time_ns(loader, json_member(root, "until"));
    scenario->interrupt_ns = read_time_ns(loader, json_member(root, "interrupt_at"));
    if (json_member(root, "runtimes"))
        read_declared_runtimes(loader, json_member(root, "runtimes"));
    read_program(loader, root);
    read_exploration(loader, json_member(root, "explore"));
    scenario->expectations = read_expectations(loader, json_member(root, "expect"), false);
    if (json_member(root, "replay"))
        read_replay(loader, json_member(root, "replay"));
    read_assumptions(loader, json_section(root, "assumptions"));
    resolve_scopes(loader);
}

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
