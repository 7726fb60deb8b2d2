#include "report/remark.h"

#include <string.h>

static void remark_clear(void *remark) {
    g_free(((Remark *)remark)->file);
    g_free(((Remark *)remark)->title);
    g_free(((Remark *)remark)->text);
}

Remarks remarks_new(const char *path) {
    Remarks remarks = {path, NULL, g_array_new(FALSE, FALSE, sizeof(Case)),
                       g_array_new(FALSE, FALSE, sizeof(Remark))};
    g_array_set_clear_func(remarks.remarks, remark_clear);
    return remarks;
}

void remarks_clear(Remarks *remarks) {
    g_array_unref(remarks->cases);
    g_array_unref(remarks->remarks);
}

void remarks_add_case(Remarks *remarks, CaseKind kind, RuntimeSet runtime) {
    Case added = {kind, runtime, NULL};
    g_array_append_val(remarks->cases, added);
}

const Remark *remarks_add(Remarks *remarks, Remark about, CancelsimPlace place, const char *title,
                          const char *text) {
    about.file = g_strdup(place.file && *place.file ? place.file : remarks->path);
    about.line = place.line;
    about.column = place.column;
    about.title = g_strdup(title);
    about.text = g_strdup(text);
    g_array_append_val(remarks->remarks, about);
    return &g_array_index(remarks->remarks, Remark, remarks->remarks->len - 1);
}

void remarks_add_case_for(Remarks *remarks, const Remark *remark) {
    Case added = {remark->kind, 0, remark->title};
    g_array_append_val(remarks->cases, added);
}

const Remark *remarks_add_error(Remarks *remarks, const CancelsimError *error) {
    remarks_add_case(remarks, CASE_INPUT, 0);
    return remarks_add(remarks, (Remark){.kind = CASE_INPUT, .status = CASE_BAD_INPUT},
                       (CancelsimPlace){error->file, error->line, error->column}, error->cause,
                       error->message);
}

bool remark_is_about(const Remark *remark, Case subject) {
    if (subject.title)
        return subject.title == remark->title;
    return remark->kind == subject.kind && (!subject.runtime || remark->runtimes & subject.runtime);
}

CaseStatus case_status(const Remarks *remarks, Case subject) {
    CaseStatus worst = CASE_PASSED;
    for (uint32_t i = 0; i < remarks->remarks->len; i++) {
        const Remark *remark = &g_array_index(remarks->remarks, Remark, i);
        if (remark_is_about(remark, subject))
            worst = MAX(worst, remark->status);
    }
    return worst;
}

// Users' text holds no escape character, so each one begins a colour of ours.
void remark_write_without_colour(GString *out, const Remark *remark) {
    const char *rest = remark->text;
    for (const char *escape; (escape = strchr(rest, '\033')); rest = strchr(escape, 'm') + 1)
        g_string_append_len(out, rest, escape - rest);
    g_string_append(out, rest);
}
