// Where things stand in the user's files.
#include "frontend/json/loader.h"

void read_sources(Builder *builder, const Json *table) {
    // Whatever has been searched may have named its tasks in any way.
    builder->computes_task_names |= table != NULL;
    // A witness may go by the name of its Python, whose lines are others.
    const char *path = builder->scenario->path;
    if (table && json_member(table, path))
        builder->sources[0].file = intern(builder, phrase(builder, "%s (as JSON)", path))->symbol;
    for (uint32_t index = 0; table && index < table->count; index++) {
        const Json *file = check_shape(builder, &table->items[index], SHAPE_STRING);
        add_source(builder, file->key, keep_chars(builder, file->text));
    }
}

Site locate(const Builder *builder, JsonPlace place) {
    Site site = builder->context.origin;
    if (site.line == 0) {
        site.file = builder->scenario->sources[0].file;
        site.line = place.line;
        site.column = place.column;
    }
    return site;
}

// Takes ":12" off the end of `text`, and returns the number or 0.
static uint32_t cut_number(char *text) {
    char *colon = strrchr(text, ':');
    guint64 number = 0;
    if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 1, INT32_MAX, &number, NULL))
        *colon = '\0';
    return (uint32_t)number;
}

Site read_source(Builder *builder, const Json *source) {
    char *file = scratch_text(builder, source->text, strlen(source->text));
    uint32_t last = cut_number(file);
    uint32_t before = cut_number(file);
    if (last == 0 || *file == '\0')
        reject(builder, source->place, "%s is not a place such as \"app.py:12:5\"",
               quoted(builder, source->text));
    Site site = builder->context.origin;
    site.file = intern(builder, file)->symbol;
    site.line = before ? before : last;
    site.column = before ? last : 1;
    return site;
}

static void read_annotations(Builder *builder, const Json *json) {
    Site *origin = &builder->context.origin;
    const Json *source = json_member(json, "source");
    if (source)
        *origin = read_source(builder, check_shape(builder, source, SHAPE_SOURCE));
    const Json *assumed = json_member(json, "assumed");
    if (assumed)
        origin->assumed = check_shape(builder, assumed, SHAPE_BOOLEAN)->truth;
    const Json *allow = json_member(json, "allow");
    origin->allowed |= read_hazards(builder, allow);
}

SiteId enter_site(Builder *builder, const Json *json, JsonPlace place) {
    if (json && json->kind == JSON_OBJECT)
        read_annotations(builder, json);
    return builder->context.site = add_site(builder, locate(builder, place));
}

void drop_annotations(Builder *builder) {
    builder->context.origin.allowed = 0;
    builder->context.origin.assumed = false;
}

void reject(Builder *builder, JsonPlace place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = phrase_from(builder, format, arguments);
    va_end(arguments);
    reject_at(builder, locate(builder, place), cause);
}

void reject_unknown(Builder *builder, JsonPlace place, const char *what,
                    const Suggestion *suggestion) {
    reject(builder, place, "unknown %s %s%s", what, quoted(builder, suggestion->written),
           suggest(builder, suggestion));
}

Name *intern_name(Builder *builder, const char *text, JsonPlace place) {
    if (*text == '\0')
        reject(builder, place, "a name cannot be empty");
    if (*text == '$' || *text == '*')
        reject(builder, place, "a name cannot begin with %c; did you mean %s?", *text,
               quoted(builder, text + 1));
    return intern(builder, text);
}
