#include "export/regression.h"

#include "export/printer.h"

#include <string.h>

// How a test looks for a failure, with a function of regression/harms.py.
typedef struct Check {
    const char *name;    // of the finding, or NULL for any
    const char *pattern; // for its message. Each group is a name, so it is safe between quotes.
    const char *harm;    // \1 and \2 are those groups
    const char *watched; // the variable or attribute whose value it needs, or NULL
} Check;

// The first that fits is used.
static const Check checks[] = {
    {NULL, "(\\w+)\\(\\) is never called, though .*?(\\w+)\\(\\) has returned",
     "calls_skipped(run, \"\\1\", once_done=\"\\2\")", NULL},
    {NULL, "(\\w+)\\(\\) is never called", "calls_skipped(run, \"\\1\")", NULL},
    {NULL, "^[^ \\[]*?(\\w+)(?:\\[.*\\])? is never (?:cleared|lowered)", "values_never_reset(run)",
     "\\1"},
    {NULL, "^[^ \\[]*?(\\w+)(?:\\[.*\\])? (?:is left|keeps an entry)", "values_left_half_done(run)",
     "\\1"},
    {"unread-reply", "(\\w+)\\(\\) is left unread.*?(\\w+)\\(\\) takes",
     "replies_left_unread(run, \"\\1\", \"\\2\")", NULL},
    {"leaked-resource", "took a (?:Lock|\\w*Semaphore|permit|Condition)", "locks_left_held(run)",
     NULL},
    {"leaked-resource", "took (?:a connection|a child process|the process)", "left_open(run)",
     NULL},
    {"leaked-resource", "took an anyio", "calls_skipped(run, \"release\", once_done=\"acquire\")",
     NULL},
    {"interrupted-cleanup", "", "clean_ups_cut_short(run)", NULL},
    {"output-left-on", "", "outputs_left_on(run)", NULL},
    {"bypassed-cleanup", "left in the loop", "rounds_skipped(run)", NULL},
    {"dropped-result", "^(\\w+)\\S* had taken", "results_dropped(run, \"\\1\")", NULL},
    {"cancel-induced-error", "released it all the same", "releases_without_acquire(run)", NULL},
    {"cancel-induced-error", "from being assigned", "errors_raised(run, \"UnboundLocalError\")",
     NULL},
    {"cancel-induced-error", "raise[ds] (\\w+)", "errors_raised(run, \"\\1\")", NULL},
    {"cancel-induced-error", "", "complaints_of(run, \"CancelledError\")", NULL},
    {"assert", "", "errors_raised(run, \"AssertionError\")", NULL},
    {"raised", "died of (\\w+)", "complaints_of(run, \"\\1\")", NULL},
    {"unretrieved-exception", "(\\w+(?:Error|Exception))", "complaints_of(run, \"\\1\")", NULL},
    {"unawaited-coroutine", "(\\w+)\\(\\)", "complaints_of(run, \"\\1' was never awaited\")", NULL},
    {"swallowed-cancel", "turned its cancel into (?:\\w+\\.)*(\\w+)",
     "cancels_turned_into(run, \"\\1\")", NULL},
    {"swallowed-cancel", "", "cancels_swallowed(run)", NULL},
    {"defeated-timeout", "", "cancels_swallowed(run)", NULL},
    {"lost-cancel", "", "tasks_that_outlived_a_cancel(run)", NULL},
    {"stray-cancel", "", "tasks_cancelled_unasked(run)", NULL},
    {"collateral-cancel", "^(\\w+)", "tasks_killed_by_a_waiter(run, \"\\1\")", NULL},
    {"self-cancel", "", "tasks_that_cancelled_themselves(run)", NULL},
    {"orphaned-task", "", "tasks_left_running(run)", NULL},
    {"stuck-task", "", "tasks_left_waiting(run)", NULL},
    {"deadlock", "", "tasks_left_waiting(run)", NULL},
};

typedef struct Assertion {
    char *harm;
    char *watched;
} Assertion;

static Assertion assertion_for(const CancelsimFinding *failure) {
    g_autofree char *message = g_utf8_make_valid(failure->message, -1);
    for (const Check *check = checks; check < checks + G_N_ELEMENTS(checks); check++) {
        g_autoptr(GRegex) pattern = g_regex_new(check->pattern, 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if ((check->name && !g_str_equal(check->name, failure->name)) ||
            !g_regex_match(pattern, message, 0, &match))
            continue;
        return (Assertion){
            g_match_info_expand_references(match, check->harm, NULL),
            check->watched ? g_match_info_expand_references(match, check->watched, NULL) : NULL};
    }
    return (Assertion){0};
}

static void write_prose(GString *out, const char *before, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append(out, before);
    write_escaped(out, (Chars){valid, (uint32_t)strcspn(valid, "\n")}, "");
}

static void write_docstring(GString *out, const Counterexample *counterexample) {
    const CancelsimFinding *failure = counterexample->failure;
    write_prose(out, "\"\"\"Regression test for ", failure->name);
    write_prose(out, " at ", failure->place.file);
    g_string_append_printf(out, ":%u, as cancelsim found it on %s.", failure->place.line,
                           counterexample->result->runtime);
    write_prose(out, "\n\nWhat goes wrong: ", failure->message);
    if (*failure->mend)
        write_prose(out, ".\nThe usual fix: ", failure->mend);
    g_string_append(
        out,
        ".\n\nIt runs the real source on a virtual clock, with stubs for all else. Run it with\n"
        "unittest or pytest on Python 3.10 or later, from the folder that its paths start in.\n"
        "\"\"\"\n\n");
}

static void write_setting(GString *out, const char *name, const char *text) {
    if (!text || !*text)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    write_string(g_string_append(g_string_append(g_string_append(out, "        "), name), "="),
                 valid);
    g_string_append(out, ",\n");
}

static void write_cancels(GString *out, const Replay *replay) {
    if (!replay->outside_count)
        return;
    g_string_append(out, "        cancels=[");
    for (uint32_t i = 0; i < replay->outside_count; i++)
        write_string(g_string_append(out, i ? ", " : ""), replay->outside[i].task);
    g_string_append(out, "],\n");
}

static void write_plan(GString *out, const Scenario *witness, const Counterexample *counterexample,
                       Assertion assertion) {
    g_string_append(out, "def plan():\n    return Plan(\n");
    write_setting(out, "file", counterexample->file);
    g_string_append(out, counterexample->made_up->file ? "        start=start,\n" : "");
    if (witness->replay->runtime == RUNTIME_MICROPYTHON)
        g_string_append(out, "        is_for_board=True,\n");
    write_setting(out, "entry", counterexample->entry);
    write_setting(out, "function", counterexample->function);
    write_setting(out, "awaiting", counterexample->awaited);
    write_setting(out, "watching", assertion.watched);
    if (g_str_has_prefix(assertion.harm, "rounds_skipped"))
        g_string_append(out, "        doubles_items=True,\n");
    write_setting(out, "needs", counterexample->library);
    if (counterexample->stubbed->len)
        g_string_append_printf(out, "        stubbed=[%s],\n", counterexample->stubbed->str);
    write_cancels(out, witness->replay);
    if (counterexample->timed_out_ns != NO_TIME)
        g_string_append_printf(out, "        slow=%" G_GINT64_FORMAT ",\n",
                               counterexample->timed_out_ns / 1000000000 + 2);
    questions_write(counterexample->questions, out);
    static const StubTable tables[] = {STUB_DURATIONS, STUB_INSTALLED, STUB_ERRORS, STUB_CALLBACKS};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        stub_uses_write(counterexample->uses, tables[i], "        ", ",\n", out);
    g_string_append(out, "    )\n");
    if (counterexample->made_up->file)
        made_up_write(counterexample->made_up, g_string_append(out, "\n\n"));
}

static void write_case(GString *out, const Counterexample *counterexample, Assertion assertion) {
    g_autofree char *name =
        g_strconcat(counterexample->function, "_has_no_", counterexample->failure->name, NULL);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_string_append_printf(out,
                           "class Cancellation(unittest.TestCase):\n"
                           "    def test_%s(self):\n"
                           "        for run in runs_of(plan()):\n"
                           "            harm = %s\n"
                           "            self.assertFalse(harm, run)\n\n\n",
                           name + strspn(name, "_"), assertion.harm);
}

static const char *obstacle_in(const Scenario *witness, const Counterexample *counterexample) {
    if (!counterexample->file || !g_str_has_suffix(counterexample->file, ".py"))
        return "it did not come from Python source; without --test it becomes a script";
    for (uint32_t i = 0; i < witness->replay->outside_count; i++) {
        const ReplayedOutside *outside = &witness->replay->outside[i];
        if (outside->kind != OUTSIDE_CANCEL)
            return "it needs a signal or another event from outside, and a test sends only cancels";
        if (witness->program.is_scan && !g_str_equal(outside->task, "caller"))
            return "it needs a cancel scope of anyio's around the call";
    }
    if (witness->program.is_scan && !made_up_has_caller(counterexample->made_up))
        return "the scan made up the task or request that this function is a callback of";
    return NULL;
}

bool export_test(const Scenario *witness, const Counterexample *counterexample, GString *out,
                 CancelsimError **error) {
    const char *obstacle = obstacle_in(witness, counterexample);
    Assertion assertion = obstacle ? (Assertion){0} : assertion_for(counterexample->failure);
    if (!assertion.harm) {
        *error = obstacle ? error_new("%s cannot become a test: %s", witness->path, obstacle)
                          : error_new("%s cannot become a test: there is no assertion for this %s",
                                      witness->path, counterexample->failure->name);
        return false;
    }
    g_autoptr(GString) test = g_string_new(NULL);
    write_case(test, counterexample, assertion);
    write_plan(test, witness, counterexample, assertion);
    write_docstring(out, counterexample);
    regression_harness_write(test->str, out);
    g_string_append(out, "\n\nif __name__ == \"__main__\":\n    unittest.main()\n");
    g_free(assertion.harm);
    g_free(assertion.watched);
    return true;
}
