// The checker remembers almost nothing. Here its verdicts are compared with the definitions,
// applied to a whole log at once.
#include "cancelsim.h"
#include "tests/support/support.h"

enum {
    ROUNDS = 1500,
    MAX_LINES = 8,
    MAX_WANTED = 4,
};

typedef struct Log {
    char letters[MAX_LINES + 1];
    int seconds[MAX_LINES];
} Log;

static void fill_with_letters(GRand *random, char *letters, int least, int most) {
    int count = g_rand_int_range(random, least, most + 1);
    for (int i = 0; i < count; i++)
        letters[i] = (char)g_rand_int_range(random, 'a', 'c' + 1);
    letters[count] = '\0';
}

static Log write_program(GRand *random, GString *text) {
    Log log = {0};
    fill_with_letters(random, log.letters, 0, MAX_LINES);
    g_string_assign(text, "{'coroutines': {'main': [{'sleep': 0}");
    for (int i = 0, now = 0; log.letters[i]; i++) {
        int pause = g_rand_int_range(random, 0, 3);
        log.seconds[i] = now += pause;
        g_string_append_printf(text, ", {'sleep': %d}, {'log': '%c'}", pause, log.letters[i]);
    }
    g_string_append(text, "]}, 'expect': [{");
    return log;
}

static void write_list(GString *text, const char *key, const char *letters) {
    g_string_append_printf(text, "'%s': [", key);
    for (const char *letter = letters; *letter; letter++)
        g_string_append_printf(text, "%s'%c'", letter == letters ? "" : ", ", *letter);
    g_string_append_c(text, ']');
}

static bool is_subsequence(const char *wanted, const char *letters) {
    for (; *letters; letters++)
        wanted += *wanted == *letters;
    return !*wanted;
}

static bool is_always_answered(const Log *log, char trigger, char answer, int within) {
    for (int i = 0; log->letters[i]; i++) {
        const char *next = strchr(log->letters + i + 1, answer);
        if (log->letters[i] == trigger &&
            (!next || log->seconds[next - log->letters] - log->seconds[i] > within))
            return false;
    }
    return true;
}

// Returns whether it holds.
static bool write_expectation(GRand *random, int kind, const Log *log, GString *text) {
    char wanted[MAX_WANTED + 1];
    fill_with_letters(random, wanted, 2, MAX_WANTED);
    int number = g_rand_int_range(random, 0, 4);
    int count = 0;
    switch (kind) {
    case 0:
        write_list(text, "order", wanted);
        return is_subsequence(wanted, log->letters);
    case 1:
        g_strlcpy(wanted, log->letters, (size_t)number + 2);
        write_list(text, "logs", wanted);
        return strcmp(wanted, log->letters) == 0;
    case 2:
        g_string_append_printf(text, "'count': '%c', 'is': %d", wanted[0], number);
        for (const char *letter = log->letters; *letter; letter++)
            count += *letter == wanted[0];
        return count == number;
    case 3:
        g_string_append_printf(text, "'whenever': '%c', 'then': '%c'", wanted[0], wanted[1]);
        return is_always_answered(log, wanted[0], wanted[1], INT_MAX);
    default:
        g_string_append_printf(text, "'whenever': '%c', 'then': '%c', 'within': %d", wanted[0],
                               wanted[1], number);
        return is_always_answered(log, wanted[0], wanted[1], number);
    }
}

static size_t count_failures(CancelsimSimulator *simulator, const char *quoted) {
    const char *text = double_quoted(quoted);
    CancelsimError *error = NULL;
    CancelsimScenario *scenario = cancelsim_load_text("t.json", text, strlen(text), NULL, &error);
    CancelsimResult *result = scenario ? cancelsim_run(simulator, scenario, NULL, &error) : NULL;
    cr_assert_not_null(result, "%s", error ? error->message : "");
    size_t count = result->failure_count;
    cancelsim_result_free(result);
    cancelsim_scenario_free(scenario);
    return count;
}

Test(expectations_properties, verdicts_are_those_of_the_definitions) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator = cancelsim_simulator_new(NULL, &error);
    int held = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Log log = write_program(random, text);
        bool holds = write_expectation(random, round % 5, &log, text);
        g_string_append(text, "}]}");
        cr_assert_eq(count_failures(simulator, text->str), !holds, "%s", text->str);
        held += holds;
    }
    cr_assert(held > ROUNDS / 5 && held < ROUNDS * 4 / 5, "%d held", held);
    cancelsim_simulator_free(simulator);
}

Test(expectations_properties, memory_does_not_grow_with_the_run) {
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator =
        cancelsim_simulator_new(&(CancelsimLimits){.memory_bytes = 1 << 20}, &error);
    cr_assert_eq(
        count_failures(
            simulator,
            "{'globals': {'ok': true}, 'coroutines': {'main': [{'repeat': 100000, 'do':"
            " [{'log': 'a'}, {'sleep': 1}, {'log': 'b'}]}]}, 'expect': [{'always': '$ok'},"
            " {'whenever': 'a', 'then': 'b', 'within': 1}, {'count': 'b', 'is': 100000}]}"),
        0);
    cancelsim_simulator_free(simulator);
}

Test(expectations_properties, a_run_that_fills_its_memory_is_still_judged) {
    CancelsimError *error = NULL;
    CancelsimSimulator *simulator =
        cancelsim_simulator_new(&(CancelsimLimits){.memory_bytes = 1 << 20}, &error);
    cr_assert_eq(
        count_failures(simulator,
                       "{'globals': {'all': null}, 'coroutines': {'main': [{'while': true, 'do':"
                       " [{'let': 'all', 'value': ['$all']}]}]},"
                       " 'expect': [{'order': ['a']}, {'outcome': 'returned'}]}"),
        3);
    cancelsim_simulator_free(simulator);
}

Test(expectations_properties, a_search_judges_within_to_the_millisecond) {
    const char *start =
        "{'coroutines': {'main': [{'while': true, 'do': [{'log': 'a'},"
        " {'sleep': {'between': [0.5, 60]}}, {'log': 'b'}]}]}, 'explore': {'cancel': [],"
        " 'expect': [{'whenever': 'a', 'then': 'b', 'within':";
    scratch_file("holds.json", double_quoted(formatted("%s 60}]}}", start)));
    scratch_file("fails.json", double_quoted(formatted("%s 59.999}]}}", start)));
    const char *const runtimes[] = {"cpython-3.13", "micropython"};
    for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++) {
        assert_status(CANCELSIM("explore", "holds.json", "--no-db", "--runtime", runtimes[i]), 0);
        assert_status(CANCELSIM("explore", "fails.json", "--no-db", "--runtime", runtimes[i]), 1);
    }
}
