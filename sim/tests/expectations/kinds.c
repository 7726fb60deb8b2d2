// Each kind of expectation, held and broken, with what is said when it is broken.
#include "cancelsim.h"
#include "tests/support/support.h"

// Logs "start" at 0s, "closed" and "late" at 2s, and "tick" at 3s and 4s. `busy` is true from 0s to
// 2s, and `blip` for one callback.
#define PROGRAM                                                                                    \
    "'globals': {'busy': false, 'blip': false, 'ticks': 0}, 'coroutines': {"                       \
    "'main': [{'log': 'start'}, {'let': 'blip', 'value': true}, {'sleep': 0},"                     \
    "  {'let': 'blip', 'value': false},"                                                           \
    "  {'try': [{'wait_for': 'work', 'timeout': 2}],"                                              \
    "   'except': [{'type': 'TimeoutError', 'do': [{'log': 'late'}]}]},"                           \
    "  {'repeat': 2, 'do': [{'sleep': 1}, {'log': 'tick'},"                                        \
    "                       {'let': 'ticks', 'value': {'+': ['$ticks', 1]}}]}],"                   \
    "'work': [{'let': 'busy', 'value': true},"                                                     \
    "  {'try': [{'sleep': 5}], 'finally': [{'log': 'closed'}, {'let': 'busy', 'value': false}]}]}"

// The messages of the run's failures, a line each.
static const char *failures_of(const char *members, CancelsimOptions options) {
    const char *text = double_quoted(formatted("{%s}", members));
    CancelsimError *error = NULL;
    CancelsimScenario *scenario = cancelsim_load_text("t.json", text, strlen(text), NULL, &error);
    cr_assert_not_null(scenario, "%s", error ? error->message : "");
    CancelsimSimulator *simulator =
        cancelsim_simulator_new(&(CancelsimLimits){.steps = 100000}, &error);
    CancelsimResult *result = cancelsim_run(simulator, scenario, &options, &error);
    cr_assert_not_null(result, "%s", error ? error->message : "");
    GString *messages = g_string_new(NULL);
    for (size_t i = 0; i < result->finding_count; i++)
        if (result->findings[i].severity == CANCELSIM_FAILURE)
            g_string_append_printf(messages, "%s: %s\n", result->findings[i].name,
                                   result->findings[i].message);
    cancelsim_result_free(result);
    cancelsim_simulator_free(simulator);
    cancelsim_scenario_free(scenario);
    return keep(g_string_free(messages, FALSE));
}

// An empty `failure` means that it holds. Neither the runtime nor --trace may make a difference.
static void judge_in(const char *program, const char *expectation, const char *failure) {
    const CancelsimOptions variants[] = {{.runtime = "cpython-3.10"},
                                         {.runtime = "cpython-3.13", .trace_all = true},
                                         {.runtime = "micropython"}};
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        const char *found =
            failures_of(formatted("%s, 'expect': [%s]", program, expectation), variants[i]);
        cr_expect(*failure ? strstr(found, double_quoted(failure)) != NULL : !*found,
                  "%s on %s gives \"%s\" and not \"%s\"", expectation, variants[i].runtime, found,
                  failure);
    }
}

static void judge(const char *expectation, const char *failure) {
    judge_in(PROGRAM, expectation, failure);
}

Test(expectations, order) {
    judge("{'order': ['start', {'kind': 'cancel_delivered', 'coroutine': 'work'}, 'closed',"
          " {'kind': 'timeout_translated', 'at': 2, 'task': 'main'}, 'tick', 'tick']}",
          "");
    judge("{'order': ['late', 'closed']}",
          "wanted 'closed' after 'late', but it came only before that, at 2s (step 2 of 2)");
    judge("{'order': ['tick', 'tick', 'tick']}", "(step 3 of 3)");
    judge("{'order': [{'detail': 'late', 'at': 1.5}]}", "but it came at 2s");
    judge("{'order': ['lat']}", "wanted 'lat', but it never came");
}

Test(expectations, logs) {
    judge("{'logs': ['start', 'closed', 'late', 'tick', 'tick']}", "");
    judge("{'logs': ['start', 'late']}", "wanted 'late' as log line 2, but line 2 is 'closed'");
    judge("{'logs': ['start', 'closed', 'late', 'tick']}",
          "wanted just 4 log lines, but line 5 is 'tick'");
    judge("{'logs': ['start', 'closed', 'late', 'tick', 'tick', 'end']}",
          "wanted 'end' as log line 6, but the log has 5 lines");
    judge("{'logs': []}", "wanted just 0 log lines, but line 1 is 'start'");
}

Test(expectations, never_and_count) {
    judge("{'never': 'tic'}, {'never': {'detail': 'tick', 'at': 5}}", "");
    judge("{'never': 'tick'}", "wanted no 'tick', but one came at 3s");
    judge("{'count': 'tick', 'is': 2}, {'count': 'tock', 'is': 0}", "");
    judge("{'count': {'kind': 'log'}, 'is': 1}", "1 time, but it came 5 times");
    judge("{'count': 'tick', 'is': 3}", "wanted 'tick' 3 times, but it came 2 times");
    judge("{'count': 'tock', 'is': 1}", "but it came 0 times");
}

Test(expectations, a_pattern_sees_suspends_only_if_it_names_them) {
    judge("{'count': {'at': 3}, 'is': 1}", "");
    judge("{'never': {'kind': 'resumed', 'at': 3}}", "but one came at 3s");
}

Test(expectations, no_pattern_takes_a_runtimes_own_signal_for_a_cancel) {
    judge_in(
        "'coroutines': {'main': [{'wait_for': 'quick', 'timeout': 2}], 'quick': [{'sleep': 1}]}",
        "{'never': {'kind': 'cancel_requested'}}, {'never': {'kind': 'cancel_delivered'}}", "");
}

Test(expectations, whenever) {
    judge("{'whenever': 'start', 'then': 'late'}, {'whenever': 'absent', 'then': 'absent'}", "");
    judge("{'whenever': 'start', 'then': 'late', 'within': 2}", "");
    judge("{'whenever': 'closed', 'then': 'late', 'within': 0}", "");
    judge("{'whenever': 'start', 'then': 'late', 'within': 1.999}",
          "wanted 'late' within 1.999s of 'start' at 0s, but it came at 2s");
    judge("{'whenever': 'tick', 'then': 'tick'}",
          "wanted 'tick' after 'tick' at 4s, but it had not come when the run ended at 4s");
    judge("{'whenever': {'kind': 'log'}, 'then': {'kind': 'task_finished', 'task': 'main'},"
          " 'within': 3}",
          "at 0s, but it came at 4s");
}

Test(expectations, an_open_whenever_is_no_failure_at_until_unless_its_time_is_up) {
    const char *stopped = PROGRAM ", 'until': 1.5";
    judge_in(stopped, "{'whenever': 'start', 'then': 'late'}, {'outcome': 'running'}", "");
    judge_in(stopped, "{'whenever': 'start', 'then': 'late', 'within': 1.5}", "");
    judge_in(stopped, "{'whenever': 'start', 'then': 'late', 'within': 1}", "ended at 1.5s");
}

Test(expectations, conditions) {
    judge("{'always': {'<=': ['$ticks', 2]}}, {'when_idle': {'not': '$blip'}},"
          " {'at_end': {'not': '$busy'}}",
          "");
    judge("{'always': {'not': '$blip'}}",
          "after every callback, but it was false at 0s, with blip = True");
    judge("{'always': {'<': ['$ticks', 2]}}", "false at 4s, with ticks = 2");
    judge("{'when_idle': {'not': '$busy'}}", "whenever no task is ready, but it was false at 0s");
    judge("{'at_end': {'==': ['$ticks', 3]}}",
          "at the end, but it was false at 4s, with ticks = 2");
    judge("{'at_end': {'<': ['$ticks', 'three']}}", "but it raised TypeError");
}

Test(expectations, a_callback_that_until_cuts_short_is_not_judged) {
    judge_in("'until': 1, 'globals': {'whole': true}, 'coroutines': {'main': ["
             "{'let': 'whole', 'value': false}, {'busy': 2}, {'let': 'whole', 'value': true}]}",
             "{'always': '$whole'}", "");
}

Test(expectations, outcome) {
    const char *raises = "'coroutines': {'main': [{'raise': 'ValueError'}]}";
    judge_in(raises, "", "");
    judge_in(raises, "{'outcome': 'raised'}, {'outcome': 'raised', 'exception': 'ValueError'}", "");
    judge_in(raises, "{'outcome': 'raised', 'exception': 'KeyError'}",
             "wanted the outcome raised KeyError, but it is raised ValueError");
    judge("{'outcome': 'cancelled'}", "wanted the outcome cancelled, but it is returned");
}

Test(expectations, a_bad_outcome_fails_unless_it_is_expected) {
    const char *stuck = "'coroutines': {'main': [{'wait_on': {'new': 'Event'}}]}";
    const char *spins = "'coroutines': {'main': [{'while': true, 'do': [{'sleep': 0}]}]}";
    judge_in(stuck, "", "deadlock: ");
    judge_in(stuck, "{'outcome': 'deadlock'}", "");
    judge_in(stuck, "{'outcome': 'deadlock', 'on': ['cpython-3.11']}", "deadlock: ");
    judge_in(spins, "", "limit: still running after 100000 steps");
    judge_in(spins, "{'outcome': 'limit'}", "");
}

Test(expectations, a_caught_assert_still_fails) {
    judge_in("'coroutines': {'main': [{'sleep': 1}, {'try': [{'assert': false}],"
             " 'except': [{'type': 'AssertionError', 'do': []}]}]}",
             "{'outcome': 'returned'}", "assert: it was false in the task main at 1s");
}

Test(expectations, on_limits_an_expectation_to_some_runtimes) {
    judge("{'never': 'start', 'on': ['cpython-3.11']}", "");
    const char *members = PROGRAM ", 'expect': [{'never': 'start', 'on': ['cpython']}]";
    assert_contains(failures_of(members, (CancelsimOptions){.runtime = "cpython-3.12"}), "never");
    cr_assert_str_empty(failures_of(members, (CancelsimOptions){.runtime = "micropython"}));
}

#define LEAKS "'coroutines': {'main': [{'open': 'port'}]}"

Test(expectations, hazards) {
    judge("{'no_hazard': '*'}", "");
    judge("{'hazard': 'lost-cancel'}", "wanted the hazard lost-cancel, but the run has none");
    judge_in(LEAKS, "{'no_hazard': 'lost-cancel'}, {'hazard': 'leaked-resource'}", "");
    judge_in(LEAKS, "{'hazard': 'lost-cancel'}", "but the run has only leaked-resource");
    judge_in(LEAKS, "{'no_hazard': '*'}",
             "it breaks the expectation {'no_hazard': '*'} at t.json:1");
}

Test(expectations, deny_spares_a_hazard_that_is_expected) {
    CancelsimOptions options = {.deny = "lost-cancel, leaked-resource"};
    assert_contains(failures_of(LEAKS, options), "leaked-resource: ");
    cr_assert_str_empty(failures_of(LEAKS ", 'expect': [{'hazard': 'leaked-resource'}]", options));
    cr_assert_str_empty(failures_of(LEAKS, (CancelsimOptions){.deny = "lost-cancel"}));
}

Test(expectations, sql_needs_no_database) {
    judge("{'sql': 'SELECT detail FROM events WHERE time_ns = 3e9 AND kind = char(108, 111, 103)',"
          " 'rows': [['tick']]}",
          "");
    judge("{'sql': 'SELECT count(*) FROM runs', 'rows': [[2]]}", "the query gave these:\n[1]");
}
