// Where things stand in the user's files.
#include "frontend/json/loader.h"

static Source index_source(Loader *loader, const char *file, Chars text) {
    LineMark *marks = NEW_KEPT(loader, LineMark, lines_most_marks(text));
    return (Source){intern(loader, file)->symbol, lines_of(text, marks)};
}

void read_sources(Loader *loader, const Json *table) {
    Scenario *scenario = loader->scenario;
    uint32_t count = table ? table->count : 0;
    Source *sources = NEW_KEPT(loader, Source, count + 1);
    // What was imported on the fly goes by the name of its Python, whose lines are others.
    bool name_is_taken = table && json_member(table, scenario->path);
    sources[0] = index_source(
        loader, name_is_taken ? phrase(loader, "%s (imported)", scenario->path) : scenario->path,
        scenario->text);
    for (uint32_t index = 0; index < count; index++) {
        const Json *file = check_shape(loader, &table->items[index], SHAPE_STRING);
        sources[index + 1] = index_source(loader, file->key, keep_chars(loader, file->text));
    }
    scenario->sources = sources;
    scenario->source_count = count + 1;
}

Place place_of(const Loader *loader, const char *at) {
    Place place;
    locate_byte(loader->scenario->text.bytes, at, &place.line, &place.column);
    return place;
}

Site locate(const Loader *loader, Place place) {
    Site site = loader->context.origin;
    if (site.line == 0) {
        site.file = loader->scenario->sources[0].file;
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

Site read_source(Loader *loader, const Json *source) {
    char *file = scratch_text(loader, source->text, strlen(source->text));
    uint32_t last = cut_number(file);
    uint32_t before = cut_number(file);
    if (last == 0 || *file == '\0')
        reject(loader, source->place, "%s is not a place such as \"app.py:12:5\"",
               quoted(loader, source->text));
    Site site = loader->context.origin;
    site.file = intern(loader, file)->symbol;
    site.line = before ? before : last;
    site.column = before ? last : 1;
    return site;
}

static void read_annotations(Loader *loader, const Json *json) {
    Site *origin = &loader->context.origin;
    const Json *source = json_member(json, "source");
    if (source)
        *origin = read_source(loader, check_shape(loader, source, SHAPE_SOURCE));
    const Json *assumed = json_member(json, "assumed");
    if (assumed)
        origin->assumed = check_shape(loader, assumed, SHAPE_BOOLEAN)->truth;
    const Json *allow = json_member(json, "allow");
    origin->allowed |= read_hazards(loader, allow);
}

SiteId add_site(Loader *loader, Site site) {
    uint32_t *count = &loader->scenario->program.site_count;
    loader->sites = with_room(loader, loader->sites, *count, sizeof site);
    loader->sites[*count] = site;
    return (*count)++;
}

SiteId enter_site(Loader *loader, const Json *json, Place place) {
    if (json && json->kind == JSON_OBJECT)
        read_annotations(loader, json);
    return loader->context.site = add_site(loader, locate(loader, place));
}

void drop_annotations(Loader *loader) {
    loader->context.origin.allowed = 0;
    loader->context.origin.assumed = false;
}

static Chars line_at(const Scenario *scenario, Site site) {
    for (uint32_t index = 0; index < scenario->source_count; index++)
        if (scenario->sources[index].file == site.file)
            return lines_at(&scenario->sources[index].lines, site.line);
    return (Chars){"", 0};
}

Chars scenario_source_line(const Scenario *scenario, SiteId site) {
    return line_at(scenario, scenario->program.sites[site]);
}

Diagnostic *diagnose_at(const Scenario *scenario, Site site, const char *cause) {
    const char *file = site.line ? program_text(&scenario->program, site.file) : scenario->path;
    return diagnostic_new(file, site.line, site.column, line_at(scenario, site), cause);
}

Diagnostic *scenario_diagnose(const Scenario *scenario, SiteId site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Diagnostic *diagnostic = diagnose_at(scenario, scenario->program.sites[site], cause);
    g_free(cause);
    return diagnostic;
}
