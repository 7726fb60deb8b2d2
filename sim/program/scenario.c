// What can be asked of a scenario once it is built.
#include "program/builder.h"

void scenario_free(Scenario *scenario) {
    if (!scenario)
        return;
    arena_free(scenario->arena);
    g_free(scenario);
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

static void add_replay(GString *json, const char *replay) {
    const char *end = strrchr(json->str, '}');
    while (g_ascii_isspace(end[-1]))
        end--;
    g_string_truncate(json, (size_t)(end - json->str));
    g_string_append_printf(json, ",\n  \"replay\": %s\n}\n", replay);
}

char *scenario_part_with_replay(const Scenario *scenario, const bool *is_called,
                                const char *replay) {
    GString *out = g_string_new(NULL);
    scenario_print_part(scenario, is_called, out);
    add_replay(out, replay);
    return g_string_free(out, FALSE);
}

char *scenario_text_with_replay(const Scenario *scenario, const char *replay) {
    Chars text = scenario->text;
    GString *out = g_string_new_len(text.bytes, text.length);
    if (!text.length)
        scenario_print(scenario, true, out);
    if (scenario->replay) {
        Chars old = scenario->replay_source;
        g_string_erase(out, old.bytes - text.bytes, old.length);
        g_string_insert(out, old.bytes - text.bytes, replay);
    } else {
        add_replay(out, replay);
    }
    return g_string_free(out, FALSE);
}

size_t task_name_stem(const char *name) {
    const char *mark = strrchr(name, '#');
    bool is_repeat = mark && mark[1] != '0' &&
                     g_ascii_string_to_unsigned(mark + 1, 10, 2, UINT32_MAX, NULL, NULL);
    return is_repeat ? (size_t)(mark - name) : strlen(name);
}

bool task_pattern_matches(const TaskPattern *pattern, const char *name) {
    if (!pattern->name.bytes)
        return true;
    size_t length = pattern->name.length;
    if (!name || strncmp(name, pattern->name.bytes, length) != 0)
        return false;
    return name[length] == '\0' || (pattern->any_repeat && task_name_stem(name) == length);
}

// The import names the global of an unknown name with a "?".
bool scenario_has_unknowns(const Scenario *scenario) {
    const Program *program = &scenario->program;
    for (uint32_t i = 0; i < program->global_count; i++)
        if (*program_text(program, program->globals[i]) == '?')
            return true;
    return scenario->assumption_count;
}
