#include "tests/loader/loading.h"

static const char *told(Diagnostic *diagnostic) {
    GString *out = g_string_new(NULL);
    diagnostic_write(diagnostic, out);
    diagnostic_free(diagnostic);
    return keep(g_string_free(out, FALSE));
}

Scenario *loader_accepted(const char *text) {
    text = double_quoted(text);
    Diagnostic *diagnostic = NULL;
    Scenario *scenario =
        scenario_load("s.json", text, strlen(text), &default_load_limits, &diagnostic);
    cr_assert(scenario, "%s", scenario ? "" : told(diagnostic));
    return scenario;
}

const char *loader_verdict(const char *bytes, size_t length, const LoadLimits *limits) {
    Diagnostic *diagnostic = NULL;
    Scenario *scenario = scenario_load("s.json", bytes, length, limits, &diagnostic);
    scenario_free(scenario);
    return diagnostic ? told(diagnostic) : NULL;
}

void loader_assert_rejections(const Rejection *rejections, size_t count) {
    for (size_t index = 0; index < count; index++) {
        const char *marked = double_quoted(rejections[index].text);
        const char *mark = strchr(marked, '`');
        const char *line_start = marked;
        int line = 1;
        for (const char *at = marked; at < mark; at++) {
            if (*at == '\n') {
                line++;
                line_start = at + 1;
            }
        }
        const char *text = formatted("%.*s%s", (int)(mark - marked), marked, mark + 1);
        const char *said = loader_verdict(text, strlen(text), &default_load_limits);
        const char *place = formatted("s.json:%d:%ld: error: ", line,
                                      g_utf8_pointer_to_offset(line_start, mark) + 1);
        const char *cause = rejections[index].cause;
        cr_expect(said && g_str_has_prefix(said, place) &&
                      strstr(double_quoted(said), double_quoted(cause)),
                  "%s\nwanted %s%s\nbut got %s", marked, place, cause, said ? said : "no error");
    }
}
