#include "cli/ci_output.h"

#include <stdio.h>

static GString *made(GString **text) {
    if (!*text)
        *text = g_string_new(NULL);
    return *text;
}

static void fence(const CiOutput *output, GString *text) {
    if (output->invocation->format == FORMAT_GITHUB && text->len)
        github_make_inert(text);
}

void ci_print(const CiOutput *output, GString *text) {
    fence(output, text);
    cli_print(text);
}

void ci_print_error(const CiOutput *output, const char *text) {
    g_autoptr(GString) fenced = g_string_new(text);
    fence(output, fenced);
    // Where both streams go to one log, the order is kept.
    fflush(stdout);
    fputs(fenced->str, stderr);
}

void ci_annotate(CiOutput *output, const Remark *remark) {
    if (output->invocation->format == FORMAT_GITHUB && remark->status != CASE_SKIPPED)
        github_write_annotation(made(&output->annotations[remark->status]), remark);
}

void ci_add_suite(CiOutput *output, const Remarks *remarks) {
    for (uint32_t i = 0; i < remarks->cases->len; i++)
        output->statuses[case_status(remarks, g_array_index(remarks->cases, Case, i))]++;
    if (output->invocation->junit)
        junit_write_suite(made(&output->suites), remarks);
}

void ci_print_annotations(CiOutput *output) {
    static const CaseStatus order[] = {CASE_FAILED, CASE_BAD_INPUT, CASE_UNDECIDED, CASE_PASSED};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        g_autoptr(GString) annotations = g_steal_pointer(&output->annotations[order[i]]);
        if (annotations)
            cli_print(annotations);
    }
}

bool ci_write_junit(CiOutput *output) {
    if (!output->invocation->junit)
        return true;
    g_autoptr(GString) document = made(&output->suites);
    output->suites = NULL;
    junit_wrap(document, output->statuses);
    return cli_write_file(output->invocation->junit, document->str);
}
