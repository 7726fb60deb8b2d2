// What a checked file comes to. Whatever several runtimes have in common is said once.
#include "api/event_text.h"
#include "cli/check.h"

// A hazard's message names a task, which differs with the runtime for one and the same fault.
static gboolean are_same_finding(const void *left, const void *right) {
    const CancelsimFinding *a = left;
    const CancelsimFinding *b = right;
    return a->name == b->name && a->severity == b->severity && a->count == b->count &&
           a->teardown == b->teardown && places_are_equal(a->place, b->place) &&
           (a->kind == CANCELSIM_HAZARD || strcmp(a->message, b->message) == 0);
}

static guint hash_finding(const void *key) {
    const CancelsimFinding *finding = key;
    return finding->place.line * 127 + finding->place.column;
}

static void remark_on_finding(const CheckCommand *check, CheckedFile *job,
                              const CancelsimFinding *finding, RuntimeSet runtimes) {
    g_autoptr(GString) title = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    write_finding_title(title, finding);
    terminal_finding((Terminal){text, check->colour}, finding, runtimes);
    if (job->test) {
        g_string_append(text, "  in the test ");
        write_printable(text, job->test, strlen(job->test));
        g_string_append_c(text, '\n');
    }
    CaseStatus status = finding->severity != CANCELSIM_FAILURE                ? CASE_PASSED
                        : *job->results[leading_runtime(runtimes)]->undecided ? CASE_UNDECIDED
                                                                              : CASE_FAILED;
    remarks_add(&job->remarks, (Remark){.kind = CASE_RUN, .runtimes = runtimes, .status = status},
                finding->place, title->str, text->str);
}

typedef struct SharedFinding {
    const CancelsimFinding *finding; // as the leading runtime has it
    RuntimeSet runtimes;
} SharedFinding;

static void share(GHashTable *by_finding, GPtrArray *in_order, const CancelsimFinding *finding,
                  RuntimeId runtime) {
    SharedFinding *shared = g_hash_table_lookup(by_finding, finding);
    if (!shared) {
        shared = g_new0(SharedFinding, 1);
        g_hash_table_insert(by_finding, (void *)finding, shared);
        g_ptr_array_add(in_order, shared);
    }
    shared->runtimes |= runtime_bit(runtime);
    if (leading_runtime(shared->runtimes) == runtime)
        shared->finding = finding;
}

static void remark_on_findings(const CheckCommand *check, CheckedFile *job) {
    g_autoptr(GHashTable) by_finding = g_hash_table_new(hash_finding, are_same_finding);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new_with_free_func(g_free);
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        const CancelsimResult *result = job->results[id];
        for (size_t i = 0; result && i < result->finding_count; i++)
            if (result->findings[i].severity != CANCELSIM_EXPECTED)
                share(by_finding, in_order, &result->findings[i], id);
    }
    for (uint32_t i = 0; i < in_order->len; i++) {
        const SharedFinding *shared = in_order->pdata[i];
        remark_on_finding(check, job, shared->finding, shared->runtimes);
    }
}

static void remark_on_runs(const CheckCommand *check, CheckedFile *job) {
    bool has_findings = false;
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        if (job->results[id]) {
            remarks_add_case(&job->remarks, CASE_RUN, runtime_bit(id));
            has_findings |= job->results[id]->finding_count > 0;
        }
    }
    if (has_findings)
        remark_on_findings(check, job);
}

static void remark_on_untried(CheckedFile *job) {
    const char *title = "not tried after a runaway";
    g_autoptr(GString) text = g_string_new(NULL);
    terminal_quote((Terminal){text, false}, STYLE_PLAIN, job->path);
    g_string_append_printf(text, ": note: %s: ", title);
    write_runtimes(text, job->untried);
    g_string_append_c(text, '\n');
    remarks_add(&job->remarks,
                (Remark){.kind = CASE_RUN, .runtimes = job->untried, .status = CASE_SKIPPED},
                (CancelsimPlace){0}, title, text->str);
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (job->untried & runtime_bit(id))
            remarks_add_case(&job->remarks, CASE_RUN, runtime_bit(id));
}

void job_remark(const CheckCommand *check, CheckedFile *job) {
    remark_on_runs(check, job);
    remarks_add_searches(&job->remarks, &job->searches, check->colour);
    if (job->untried)
        remark_on_untried(job);
    if (job->error) {
        remarks_add_error(&job->remarks, job->error);
    } else if (!job->runtimes && !job->is_no_scenario) {
        remarks_add(&job->remarks, (Remark){.kind = CASE_INPUT, .status = CASE_SKIPPED},
                    (CancelsimPlace){0}, "not meant for the chosen runtimes", "");
        remarks_add_case(&job->remarks, CASE_INPUT, 0);
    }
}
