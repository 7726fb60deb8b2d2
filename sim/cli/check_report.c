// Prints what each file came to, and the closing count.
#include "cli/check.h"

// As the closing count and JSON say them.
static const struct {
    const char *words;
    const char *key;
    Style style;
} statuses[CASE_STATUS_COUNT] = {
    [CASE_PASSED] = {"passed", "passed", STYLE_GOOD},
    [CASE_SKIPPED] = {"skipped", "skipped", STYLE_PLAIN},
    [CASE_UNDECIDED] = {"undecided", "undecided", STYLE_WARNING},
    [CASE_FAILED] = {"failed", "failed", STYLE_BAD},
    [CASE_BAD_INPUT] = {"refused as bad input", "bad_input", STYLE_BAD},
};

void report_begin(CheckReport *report) {
    report->json = (Json){.out = report->out, .line_depth = JSON_LINE_DEPTH};
    if (report->check->invocation->json) {
        json_begin_object(&report->json, NULL);
        json_begin_array(&report->json, "files");
    }
}

static void print_remark(CheckReport *report, const Remark *remark) {
    if (!*remark->text)
        return;
    ci_annotate(&report->output, remark);
    cli_print(report->out);
    g_autoptr(GString) text = g_string_new(remark->text);
    g_string_append_c(text, '\n');
    if (remark->status == CASE_BAD_INPUT)
        ci_print_error(&report->output, text->str);
    else if (!report->check->invocation->json)
        ci_print(&report->output, text);
}

static void print_passes(CheckReport *report, const Summary *searches) {
    RuntimeSet held = summary_runtimes_with(searches, VERDICT_HOLDS);
    if (!held)
        return;
    terminal_search_verdict((Terminal){report->out, report->check->colour}, searches, held);
    ci_print(&report->output, g_string_append_c(report->out, '\n'));
}

static void json_golden(Json *json, const CheckedFile *job) {
    json_begin_object(json, "golden");
    json_string(json, "path", job->golden);
    json_boolean(json, "updated", job->golden_was_updated);
    json_begin_array(json, "differences");
    for (uint32_t i = 0; i < job->remarks.remarks->len; i++) {
        const Remark *remark = &g_array_index(job->remarks.remarks, Remark, i);
        if (remark->kind == CASE_GOLDEN)
            json_string(json, NULL, remark->text);
    }
    json_end_array(json);
    json_end_object(json);
}

static void json_job(CheckReport *report, CheckedFile *job, CaseStatus worst,
                     CancelsimSimulator *simulator) {
    Json *json = &report->json;
    json_begin_object(json, NULL);
    json_string(json, "scenario", job->path);
    json_string(json, "test", job->test);
    json_string(json, "status", statuses[worst].key);
    if (job->error)
        json_error(json, "error", job->error);
    json_begin_array(json, "runs");
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        if (job->results[id]) {
            json_begin_object(json, NULL);
            json_result_fields(json, job->results[id]);
            json_end_object(json);
        }
    }
    json_end_array(json);
    job->searches.simulator = simulator;
    json_begin_array(json, "searches");
    json_searches(json, &job->searches);
    json_end_array(json);
    if (job->golden)
        json_golden(json, job);
    if (job->scenario)
        json_assumptions(json, job->scenario);
    json_end_object(json);
    cli_print(report->out);
}

void report_job(CheckReport *report, CheckedFile *job, CancelsimSimulator *simulator) {
    if (job->is_no_scenario) {
        report->other_files++;
        return;
    }
    const Remarks *remarks = &job->remarks;
    CaseStatus worst = CASE_PASSED;
    for (uint32_t i = 0; i < remarks->cases->len; i++) {
        Case subject = g_array_index(remarks->cases, Case, i);
        CaseStatus status = case_status(remarks, subject);
        report->cases[subject.kind]++;
        worst = MAX(worst, status);
    }
    for (uint32_t i = 0; i < remarks->remarks->len; i++) {
        const Remark *remark = &g_array_index(remarks->remarks, Remark, i);
        report->warnings += remark->status == CASE_PASSED;
        print_remark(report, remark);
    }
    report->goldens_updated += job->golden_was_updated;
    ci_add_suite(&report->output, remarks);
    if (report->check->invocation->json)
        json_job(report, job, worst, simulator);
    else if (report->check->invocation->verbose)
        print_passes(report, &job->searches);
}

static void say_count(GString *out, uint64_t count, const char *one, const char *several) {
    if (count)
        g_string_append_printf(out, ", %" PRIu64 " %s", count, count == 1 ? one : several);
}

static void say_totals(const CheckReport *report) {
    GString *out = report->out;
    write_counted(out, report->check->jobs->len - report->other_files, "scenario");
    say_count(out, report->cases[CASE_RUN], "run", "runs");
    say_count(out, report->cases[CASE_SEARCH], "search", "searches");
    say_count(out, report->cases[CASE_GOLDEN], "golden trace", "golden traces");
    const char *separator = ": ";
    for (CaseStatus status = 0; status < CASE_STATUS_COUNT; status++) {
        if (!report->output.statuses[status])
            continue;
        g_string_append(out, separator);
        terminal_say((Terminal){out, report->check->colour}, statuses[status].style,
                     "%" PRIu64 " %s", report->output.statuses[status], statuses[status].words);
        separator = ", ";
    }
    say_count(out, report->warnings, "warning", "warnings");
    say_count(out, report->goldens_updated, "golden trace updated", "golden traces updated");
    say_count(out, report->other_files, "JSON file left out as no scenario",
              "JSON files left out as no scenarios");
    g_string_append_c(out, '\n');
}

static void json_totals(CheckReport *report, bool passed) {
    Json *json = &report->json;
    json_end_array(json);
    json_begin_object(json, "totals");
    json_integer(json, "scenarios", (int64_t)(report->check->jobs->len - report->other_files));
    json_integer(json, "other_files", (int64_t)report->other_files);
    json_integer(json, "runs", (int64_t)report->cases[CASE_RUN]);
    json_integer(json, "searches", (int64_t)report->cases[CASE_SEARCH]);
    json_integer(json, "goldens", (int64_t)report->cases[CASE_GOLDEN]);
    for (CaseStatus status = 0; status < CASE_STATUS_COUNT; status++)
        json_integer(json, statuses[status].key, (int64_t)report->output.statuses[status]);
    json_integer(json, "warnings", (int64_t)report->warnings);
    json_end_object(json);
    json_boolean(json, "passed", passed);
    json_end_object(json);
    g_string_append_c(report->out, '\n');
}

ExitStatus report_end(CheckReport *report, bool was_stored) {
    const uint64_t *counts = report->output.statuses;
    bool has_none = !report->cases[CASE_RUN] && !counts[CASE_BAD_INPUT];
    ExitStatus status = counts[CASE_BAD_INPUT] || has_none || !was_stored ? STATUS_BAD_INPUT
                        : counts[CASE_FAILED]                             ? STATUS_FAILED
                        : counts[CASE_UNDECIDED]                          ? STATUS_UNDECIDED
                                                                          : STATUS_HOLDS;
    ci_print_annotations(&report->output);
    if (report->check->invocation->json)
        json_totals(report, status == STATUS_HOLDS);
    else
        say_totals(report);
    cli_print(report->out);
    if (has_none)
        cli_fail_with(counts[CASE_SKIPPED] ? "no scenario is meant for that runtime"
                                           : "none of the files is a scenario");
    return ci_write_junit(&report->output) ? status : STATUS_BAD_INPUT;
}
