// Expectations and failures in a few words.
#include "check/expectations.h"

#include <string.h>

// A JSON string holds no line break, so every break lies between tokens.
void write_on_one_line(GString *out, Chars json) {
    const char *end = json.bytes + json.length;
    for (const char *line = json.bytes; line < end;) {
        const char *stop = line;
        while (stop < end && *stop != '\n' && *stop != '\r' && *stop != '\t')
            stop++;
        write_printable(out, line, (size_t)(stop - line));
        for (line = stop; line < end && g_ascii_isspace(*line);)
            line++;
        if (line < end && stop > json.bytes && !strchr("[{ ", stop[-1]) && !strchr("]}", *line))
            g_string_append_c(out, ' ');
    }
}

void write_site(GString *out, const char *before, const Program *program, SiteId site) {
    if (!site)
        return;
    Chars file = program->strings[program->sites[site].file];
    g_string_append(out, before);
    write_printable(out, file.bytes, file.length);
    g_string_append_printf(out, ":%u", program->sites[site].line);
}

void failure_write(const Scenario *scenario, Expectations expectations, const Failure *failure,
                   GString *out) {
    SiteId site = failure->site;
    switch ((FailureKind)failure->kind) {
    case FAILURE_EXPECTATION:
        site = expectations.at[failure->index].site;
        g_string_append_printf(out, "expectation \"%s\" failed",
                               expectation_name(expectations.at[failure->index].kind));
        break;
    case FAILURE_ASSERTION:
        g_string_append(out, "assert failed");
        break;
    case FAILURE_OUTCOME:
        g_string_append(out, outcome_info[failure->index].name);
        break;
    case FAILURE_HAZARD:
        g_string_append(out, hazard_info[failure->index].name);
        break;
    }
    write_site(out, " at ", &scenario->program, site);
}
