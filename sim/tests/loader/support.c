// Which runtimes a scenario can run on.
#include "tests/loader/loading.h"

#define GROUP "{'task_group': 'g', 'do': []}"

Test(loader_support, follows_the_features_used) {
    static const struct {
        const char *steps;
        RuntimeSet supported;
    } cases[] = {
        {"{'create_task': {'sleep_ms': 1}, 'name': 'n'}, {'cancel': '$self'}", ON_ALL},
        {"{'cancel': '$self', 'message': 'x'}", ON_CPYTHON},
        {"{'cancelled': '$self'}", ON_CPYTHON},
        {"{'raise': 'QueueEmpty'}", ON_CPYTHON},
        {"{'yield': 1}", ON_CPYTHON},
        {"{'new': 'ThreadSafeFlag'}", ON_MICROPYTHON},
        {"{'uncancel': '$self'}", SINCE_3_11},
        {"{'method': 'uncancel', 'of': '$self'}", ON_ALL},
        {"{'try': [], 'except_star': [{'type': 'OSError', 'do': []}]}", SINCE_3_11},
        {"{'eager_tasks': true}", SINCE_3_12},
        {"{'shutdown': {'new': 'Queue'}}", SINCE_3_13},
        {"{'create_task': 'main', 'eager_start': true}", SINCE_3_14},
        {"{'task_group': 'g', 'do': [{'cancel': '$g'}]}", SINCE_3_15},
        {GROUP ", {'create_task': 'main', 'as': 'g'}, {'cancel': '$g'}", SINCE_3_11},
        {"{'requires': ['micropython'], 'feature': 'uasyncio'}", ON_MICROPYTHON},
        {"{'if': {'runs_on': ['cpython-3.12']}, 'then': [" GROUP "]}", ON_ALL},
        {"{'if': {'not': {'runs_on': ['cpython']}}, 'then': [], 'else': [" GROUP "]}",
         SINCE_3_11 | ON_MICROPYTHON},
        {"{'if': {'or': [{'runs_on': ['cpython-3.12']}, 1]}, 'then': [" GROUP "]}", SINCE_3_11},
        {"{'and': [1, {'runs_on': ['cpython']}, 1, {'new': 'Queue'}]}", ON_ALL},
        {"{'conditional': {'runs_on': ['cpython']}, 'then': {'new': 'Queue'}, 'else': {'new': "
         "'ThreadSafeFlag'}}",
         ON_ALL},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        Scenario *scenario = loader_accepted(formatted(MAIN("%s"), cases[index].steps));
        cr_expect_eq(scenario->supported, cases[index].supported, "%s: %x", cases[index].steps,
                     scenario->supported);
        scenario_free(scenario);
    }
}

Test(loader_support, names_the_first_feature_that_a_runtime_lacks) {
    Scenario *scenario =
        loader_accepted(MAIN("\n{'new': 'Queue'},\n" GROUP ",\n{'uncancel': '$self'}"));
    Diagnostic *old = scenario_check_runtime(scenario, RUNTIME_CPYTHON_3_10);
    cr_assert_str_eq(old->cause,
                     "cpython-3.10 lacks asyncio.TaskGroup, which needs cpython-3.11 or later");
    cr_assert_eq(old->line, 3);
    Diagnostic *small = scenario_check_runtime(scenario, RUNTIME_MICROPYTHON);
    cr_assert_str_eq(small->cause, "micropython lacks asyncio.Queue, which needs CPython");
    cr_assert_eq(small->line, 2);
    cr_assert_null(scenario_check_runtime(scenario, RUNTIME_CPYTHON_3_11));
    diagnostic_free(old);
    diagnostic_free(small);
    scenario_free(scenario);

    static const Rejection table[] = {
        {MAIN_AND("{`'task_group': 'g', 'do': []}", "'runtimes': ['cpython']"),
         "cpython-3.10 lacks"},
        {MAIN(GROUP ", {`'new': 'ThreadSafeFlag'}"), "no runtime has all that it uses"},
    };
    assert_rejections(table);
}

Test(loader_support, picks_where_to_run) {
    static const struct {
        const char *text;
        RuntimeId chosen;
        RuntimeSet checked;
    } cases[] = {
        {MAIN(""), RUNTIME_CPYTHON_3_15, ON_ALL},
        {MAIN("{'new': 'ThreadSafeFlag'}"), RUNTIME_MICROPYTHON, ON_MICROPYTHON},
        {MAIN_AND("", "'runtimes': ['micropython', 'cpython', 'cpython-3.10']"),
         RUNTIME_MICROPYTHON, ON_ALL},
        {MAIN_AND("", "'runtimes': ['cpython']"), RUNTIME_CPYTHON_3_15, ON_CPYTHON},
        {MAIN_AND("",
                  "'runtimes': ['cpython'], 'replay': {'version': 1, 'runtime': 'micropython'}"),
         RUNTIME_MICROPYTHON, ON_MICROPYTHON},
        {MAIN_AND("", "'expect': [{'always': {'new': 'Queue'}, 'on': ['cpython']}]"),
         RUNTIME_CPYTHON_3_15, ON_ALL},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        Scenario *scenario = loader_accepted(cases[index].text);
        cr_expect_eq(scenario_default_runtime(scenario), cases[index].chosen, "%s",
                     cases[index].text);
        cr_expect_eq(scenario_runtimes(scenario), cases[index].checked, "%s", cases[index].text);
        scenario_free(scenario);
    }
}
