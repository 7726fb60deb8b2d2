#include "report/coverage.h"

#include <cJSON.h>
#include <inttypes.h>

void write_coverage(GString *out, const Coverage *coverage) {
    if (coverage->sampled) {
        write_counted(out, coverage->sampled, "random run");
    } else {
        write_counted(out, coverage->states, "distinct state");
    }
    if (coverage->endings && !coverage->sampled) {
        g_string_append(out, ", ");
        write_counted(out, coverage->endings, "run");
        g_string_append(out, " followed to the end");
    }
    if (coverage->at_until)
        g_string_append_printf(out, " (%" PRIu64 " at `until`)", coverage->at_until);
    if (coverage->waiting)
        g_string_append_printf(out, "; %" PRIu64 " states left", coverage->waiting);
    g_string_append_printf(out, "; %.2fs", coverage->seconds);
}

void terminal_verdict_label(Terminal terminal, SearchVerdict verdict) {
    if (verdict == VERDICT_HOLDS)
        terminal_say(terminal, STYLE_GOOD, "holds: ");
    else if (verdict == VERDICT_FAILS)
        terminal_say(terminal, STYLE_BAD, "FAILS: ");
    else
        terminal_say(terminal, STYLE_WARNING, "UNDECIDED: ");
}

void json_coverage(Json *json, const char *key, const Coverage *coverage, const char *unfinished) {
    json_begin_object(json, key);
#define X(name) json_integer(json, #name, (int64_t)coverage->name);
    COVERAGE_COUNTS(X)
#undef X
    json_number(json, "seconds", coverage->seconds);
    json_string(json, "unfinished", unfinished);
    json_end_object(json);
}

static double number_in(const cJSON *object, const char *key) {
    double number = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return number >= 0 && number < (double)INT64_MAX ? number : 0;
}

Coverage coverage_from_json(const char *text, char **unfinished) {
    cJSON *object = cJSON_Parse(text);
    Coverage coverage = {.seconds = number_in(object, "seconds")};
#define X(name) coverage.name = (uint64_t)number_in(object, #name);
    COVERAGE_COUNTS(X)
#undef X
    *unfinished =
        g_strdup(cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, "unfinished")));
    cJSON_Delete(object);
    return coverage;
}
