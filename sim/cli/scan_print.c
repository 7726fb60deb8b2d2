// A scan's report, in each format.
#include "cli/scan.h"

#include "cli/ci_output.h"

typedef struct ScanPrinter {
    CiOutput output;
    Terminal terminal;
    bool is_for_people;
    GTree *suites; // of Remarks, by path
    Project *sources;
} ScanPrinter;

static void remarks_free(void *remarks) {
    remarks_clear(remarks);
    g_free(remarks);
}

static int by_path(const void *left, const void *right, G_GNUC_UNUSED void *context) {
    return strcmp(left, right);
}

static Remarks *suite_of(ScanPrinter *printer, const char *path) {
    Remarks *remarks = g_tree_lookup(printer->suites, path);
    if (!remarks) {
        remarks = g_new(Remarks, 1);
        *remarks = remarks_new(path);
        g_tree_insert(printer->suites, (char *)path, remarks);
    }
    return remarks;
}

static void print_finding(ScanPrinter *printer, const ListedFinding *listed) {
    const CancelsimFinding *finding = listed->found->finding;
    GString *out = printer->terminal.out;
    terminal_scan_finding(printer->terminal, printer->sources, listed);
    g_autofree char *title = g_strconcat(finding->name, *listed->found->function ? " in " : "",
                                         listed->found->function, NULL);
    CaseStatus status = finding->severity == CANCELSIM_FAILURE ? CASE_FAILED : CASE_PASSED;
    Remarks *suite = suite_of(printer, finding->place.file);
    const Remark *remark = remarks_add(suite, (Remark){.kind = CASE_FINDING, .status = status},
                                       finding->place, title, out->str);
    remarks_add_case_for(suite, remark);
    ci_annotate(&printer->output, remark);
    if (printer->is_for_people)
        ci_print(&printer->output, g_string_append_c(out, '\n'));
    g_string_truncate(out, 0);
}

static void print_file(ScanPrinter *printer, const ScannedFile *file) {
    if (!file->error && !file->coroutine_count)
        return;
    Remarks *suite = suite_of(printer, file->path);
    if (file->error) {
        ci_annotate(&printer->output, remarks_add_error(suite, file->error));
        ci_print_error(&printer->output, file->error->message);
    } else if (!suite->cases->len) {
        remarks_add_case(suite, CASE_FINDING, 0);
    }
}

static gboolean add_suite(G_GNUC_UNUSED void *path, void *remarks, void *output) {
    ci_add_suite(output, remarks);
    return FALSE;
}

bool scan_print(const Invocation *invocation, const ScanReport *report, bool lists_unreached) {
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GTree) suites = g_tree_new_full(by_path, NULL, NULL, remarks_free);
    g_autoptr(Project) sources = project_new(invocation->limits.file_bytes);
    OutputFormat format = invocation->format;
    bool is_for_people = format == FORMAT_TEXT || format == FORMAT_GITHUB;
    ScanPrinter printer = {
        {.invocation = invocation}, {out, terminal_has_colour()}, is_for_people, suites, sources};
    for (uint32_t i = 0; (is_for_people || invocation->junit) && i < report->listed->len; i++)
        print_finding(&printer, &g_array_index(report->listed, ListedFinding, i));
    if (is_for_people && lists_unreached) {
        terminal_scan_unreached(printer.terminal, report);
        ci_print(&printer.output, out);
    }
    for (uint32_t i = 0; i < report->result->files->len; i++)
        print_file(&printer, &g_array_index(report->result->files, ScannedFile, i));
    ci_print_annotations(&printer.output);
    if (is_for_people) {
        terminal_scan_totals(printer.terminal, report);
    } else {
        (format == FORMAT_JSON ? json_scan : sarif_scan)(
            &(Json){.out = out, .line_depth = JSON_LINE_DEPTH}, report);
        g_string_append_c(out, '\n');
    }
    cli_print(out);
    g_tree_foreach(suites, add_suite, &printer.output);
    return ci_write_junit(&printer.output);
}
