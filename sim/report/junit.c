// JUnit XML: a suite for each file, and a test case for each runtime or finding. It keeps to
// Jenkins' junit-10.xsd but for a case's `file`, which GitLab shows; under Jenkins that is left
// out.
#include "report/remark.h"

#include "base/paths.h"

#include <inttypes.h>
#include <string.h>

static const char *const elements[CASE_STATUS_COUNT] = {
    [CASE_SKIPPED] = "skipped",
    [CASE_UNDECIDED] = "error",
    [CASE_FAILED] = "failure",
    [CASE_BAD_INPUT] = "error",
};

static void write_escaped(GString *out, const GString *printable) {
    g_autofree char *escaped = g_markup_escape_text(printable->str, (gssize)printable->len);
    g_string_append(out, escaped);
}

static void write_attribute(GString *out, const char *name, const char *text) {
    g_autoptr(GString) printable = g_string_new(NULL);
    write_printable(printable, text, strlen(text));
    g_string_append_printf(out, " %s=\"", name);
    write_escaped(out, printable);
    g_string_append_c(out, '"');
}

static void write_subject(GString *out, const char *name, const Remarks *remarks) {
    g_autofree char *subject = g_strjoin("::", remarks->path, remarks->test, NULL);
    write_attribute(out, name, subject);
}

static void write_totals(GString *out, const uint64_t *totals) {
    uint64_t all = 0;
    for (CaseStatus status = 0; status < CASE_STATUS_COUNT; status++)
        all += totals[status];
    g_string_append_printf(
        out, " tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"%" PRIu64 "\"", all,
        totals[CASE_FAILED], totals[CASE_UNDECIDED] + totals[CASE_BAD_INPUT]);
}

// Gathers the case's warnings, or else all its other remarks. Returns the first, or NULL.
static const Remark *gather(const Remarks *remarks, Case subject, bool warnings, GString *text) {
    const Remark *first = NULL;
    g_string_truncate(text, 0);
    for (uint32_t i = 0; i < remarks->remarks->len; i++) {
        const Remark *remark = &g_array_index(remarks->remarks, Remark, i);
        if (!remark_is_about(remark, subject) || (remark->status == CASE_PASSED) != warnings)
            continue;
        g_string_append(text, first ? "\n" : "");
        remark_write_without_colour(text, remark);
        first = first ? first : remark;
    }
    return first;
}

// GitLab keeps only one case of each name.
static uint32_t count_namesakes_before(const Remarks *remarks, uint32_t index) {
    const char *title = g_array_index(remarks->cases, Case, index).title;
    uint32_t count = 0;
    for (uint32_t i = 0; title && i < index; i++)
        count += g_strcmp0(g_array_index(remarks->cases, Case, i).title, title) == 0;
    return count;
}

static void write_case(GString *out, const Remarks *remarks, uint32_t index) {
    Case subject = g_array_index(remarks->cases, Case, index);
    static const char *const names[CASE_KIND_COUNT] = {[CASE_RUN] = "",
                                                       [CASE_SEARCH] = "explore on ",
                                                       [CASE_GOLDEN] = "golden trace",
                                                       [CASE_FINDING] = "scan",
                                                       [CASE_INPUT] = "input"};
    g_autoptr(GString) text = g_string_new(subject.title ? subject.title : names[subject.kind]);
    write_runtimes(text, subject.runtime);
    uint32_t namesakes = count_namesakes_before(remarks, index);
    if (namesakes)
        g_string_append_printf(text, " (%u)", namesakes + 1);
    g_string_append(out, "    <testcase");
    write_subject(out, "classname", remarks);
    write_attribute(out, "name", text->str);
    const Remark *fault = gather(remarks, subject, false, text);
    g_autofree char *file = path_in_checkout(fault ? fault->file : remarks->path);
    if (!g_getenv("JENKINS_URL"))
        write_attribute(out, "file", file);
    g_string_append_c(out, '>');
    if (fault) {
        const char *element = elements[case_status(remarks, subject)];
        g_string_append_printf(out, "<%s", element);
        write_attribute(out, "message", fault->title);
        g_string_append_c(out, '>');
        write_escaped(out, text);
        g_string_append_printf(out, "</%s>", element);
    }
    if (gather(remarks, subject, true, text)) {
        g_string_append(out, "<system-out>");
        write_escaped(out, text);
        g_string_append(out, "</system-out>");
    }
    g_string_append(out, "</testcase>\n");
}

void junit_write_suite(GString *out, const Remarks *remarks) {
    uint64_t totals[CASE_STATUS_COUNT] = {0};
    for (uint32_t i = 0; i < remarks->cases->len; i++)
        totals[case_status(remarks, g_array_index(remarks->cases, Case, i))]++;
    g_string_append(out, "  <testsuite");
    write_subject(out, "name", remarks);
    write_totals(out, totals);
    g_string_append_printf(out, " skipped=\"%" PRIu64 "\">\n", totals[CASE_SKIPPED]);
    for (uint32_t i = 0; i < remarks->cases->len; i++)
        write_case(out, remarks, i);
    g_string_append(out, "  </testsuite>\n");
}

void junit_wrap(GString *suites, const uint64_t *totals) {
    g_autoptr(GString) head = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                                           "<testsuites name=\"cancelsim\"");
    write_totals(head, totals);
    g_string_prepend(suites, g_string_append(head, ">\n")->str);
    g_string_append(suites, "</testsuites>\n");
}
