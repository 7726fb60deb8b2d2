#include "program/builder.h"

#include <stdatomic.h>

enum {
    LONGEST_QUOTED_CHARACTERS = 60,
    FIRST_ARRAY_LENGTH = 16,
};

typedef struct Owned {
    struct Owned *earlier;
    void *thing;
    GDestroyNotify destroy;
} Owned;

void *builder_own(Builder *builder, void *thing, GDestroyNotify destroy) {
    Owned *owned = NEW_SCRATCH(builder, Owned, 1);
    *owned = (Owned){builder->owned, thing, destroy};
    builder->owned = owned;
    return thing;
}

void *with_room(Builder *builder, void *items, uint32_t count, size_t item_size) {
    if (!items)
        return allocate(builder, &builder->scratch, FIRST_ARRAY_LENGTH * item_size);
    bool is_full = count >= FIRST_ARRAY_LENGTH && (count & (count - 1)) == 0;
    size_t size = count * item_size;
    return is_full ? memcpy(NEW_SCRATCH(builder, char, 2 * size), items, size) : items;
}

const char *keep_text(Builder *builder, const char *bytes, size_t length) {
    return memcpy(NEW_KEPT(builder, char, length + 1), bytes, length);
}

Chars keep_chars(Builder *builder, const char *text) {
    size_t length = strlen(text);
    return (Chars){keep_text(builder, text, length), (uint32_t)length};
}

static const char *take_string(Builder *builder, GString *string) {
    const char *text = scratch_text(builder, string->str, string->len);
    g_string_free(string, TRUE);
    return text;
}

const char *phrase_from(Builder *builder, const char *format, va_list arguments) {
    GString *text = g_string_new(NULL);
    g_string_vprintf(text, format, arguments);
    return take_string(builder, text);
}

const char *phrase(Builder *builder, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = phrase_from(builder, format, arguments);
    va_end(arguments);
    return text;
}

const char *quoted(Builder *builder, const char *text) {
    const char *end = text;
    for (int count = 0; *end && count < LONGEST_QUOTED_CHARACTERS; count++)
        end = g_utf8_next_char(end);
    return phrase(builder, "\"%.*s%s\"", (int)(end - text), text, *end ? "..." : "");
}

const char *suggest(Builder *builder, const Suggestion *suggestion) {
    GString *text = g_string_new(NULL);
    suggestion_write(suggestion, text);
    return take_string(builder, text);
}

SiteId add_site(Builder *builder, Site site) {
    uint32_t *count = &builder->scenario->program.site_count;
    builder->sites = with_room(builder, builder->sites, *count, sizeof site);
    builder->sites[*count] = site;
    return (*count)++;
}

Symbol add_source(Builder *builder, const char *file, Chars text) {
    uint32_t *count = &builder->scenario->source_count;
    LineMark *marks = NEW_KEPT(builder, LineMark, lines_most_marks(text));
    builder->scenario->sources = builder->sources =
        with_room(builder, builder->sources, *count, sizeof(Source));
    builder->sources[*count] = (Source){intern(builder, file)->symbol, lines_of(text, marks)};
    return builder->sources[(*count)++].file;
}

void reject_with(Builder *builder, Diagnostic *diagnostic) {
    builder->diagnostic = diagnostic;
    longjmp(builder->stop, 1);
}

void reject_at(Builder *builder, Site site, const char *cause) {
    symbols_finish(builder);
    reject_with(builder, diagnose_at(builder->scenario, site, cause));
}

// The diagnostic is made once the memory has been given back.
void reject_for_memory(Builder *builder) {
    longjmp(builder->stop, 1);
}

static const void *keep_array(Builder *builder, const void *items, size_t size) {
    return items ? memcpy(NEW_KEPT(builder, char, size), items, size) : NULL;
}

// False if it was stopped. The builder is the caller's, so a long jump leaves its contents defined.
static bool build(Builder *builder, const char *path, FrontEnd *front_end, void *input) {
    if (setjmp(builder->stop))
        return false;
    Scenario *scenario = builder->scenario;
    static atomic_uint_fast64_t build_count;
    scenario->serial = ++build_count;
    scenario->path = keep_chars(builder, path).bytes;
    scenario->supported = builder->context.runtimes = ON_ALL;
    symbols_begin(builder);
    add_site(builder, (Site){0});
    front_end(builder, input);
    resolve_scopes(builder);
    find_tested_classes(builder);

    Program *program = &scenario->program;
    symbols_finish(builder);
    program->sites = keep_array(builder, builder->sites, program->site_count * sizeof(Site));
    program->floats = keep_array(builder, builder->floats, program->float_count * sizeof(double));
    scenario->sources =
        keep_array(builder, builder->sources, scenario->source_count * sizeof(Source));
    builder->diagnostic = check_named_runtimes(scenario);
    return !builder->diagnostic;
}

Scenario *scenario_build(const char *path, FrontEnd *front_end, void *input,
                         Diagnostic **diagnostic) {
    Builder builder = {.scenario = g_new0(Scenario, 1)};
    bool is_built = build(&builder, path, front_end, input);
    for (const Owned *owned = builder.owned; owned; owned = owned->earlier)
        owned->destroy(owned->thing);
    arena_free(builder.scratch);
    builder.scenario->arena = builder.kept;
    if (is_built)
        return builder.scenario;
    scenario_free(builder.scenario);
    *diagnostic = builder.diagnostic
                      ? builder.diagnostic
                      : diagnostic_for_file(path, "there is not enough memory to load it");
    return NULL;
}
