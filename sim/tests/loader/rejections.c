// Valid JSON that is no valid scenario.
#include "tests/loader/loading.h"

#define WITH_WORKER(steps, more) "{'coroutines': {'main': [" steps "], 'worker': []}" more "}"
#define EXPECT(expectation) MAIN_AND("", "'expect': [" expectation "]")
#define EXPLORE(keys) MAIN_AND("", "'explore': {" keys "}")
#define REPLAY(keys) MAIN_AND("", "'replay': {'version': 1, 'runtime': 'micropython', " keys "}")

Test(loader_rejections, unknown_names_come_with_a_suggestion) {
    static const Rejection table[] = {
        {"{`'corutines': {}}", "did you mean 'coroutines'?"},
        {"`{}", "needs the key 'coroutines'"},
        {"{`'coroutines': {'Main': []}}", "did you mean 'Main'"},
        {MAIN("{'timeout': 1, `'wiat_for': 'main'}"),
         "unknown step 'wiat_for'; did you mean 'wait_for'?"},
        {MAIN("{'wait_for': 'main', `'timout': 1}"),
         "unknown key 'timout' in 'wait_for'; did you mean 'timeout'?"},
        {MAIN("{'sleep': 1, `'coment': ''}"), "did you mean 'comment'?"},
        {MAIN("`'brake'"), "did you mean 'break'?"},
        {WITH_WORKER("{'create_task': `'wroker'}", ""),
         "unknown coroutine 'wroker'; did you mean 'worker'?"},
        {MAIN("{'create_task': 'main', 'as': 't'}, {'await': `'t'}"), "the variable '$t'"},
        {MAIN("{'let': 'task', 'value': 1}, {'cancel': `'$taks'}"), "did you mean '$task'?"},
        {WITH_WORKER("{'await': `'$worker'}", ""), "'worker', without the $"},
        {"{'coroutines': {'main': [{'let': 'x', 'value': 1}], 'f': [{'log': `'$x'}]}}",
         "local to another function"},
        {MAIN("{'log': `'$5'}"), "a literal dollar"},
        {MAIN("{'raise': `'CanceledError'}"), "did you mean 'CancelledError'?"},
        {MAIN("{'new': `'event'}"), "did you mean 'Event'?"},
        {MAIN("{'new': 'Lock', `'size': 1}"), "unknown key 'size' in Lock"},
        {MAIN("{'apply': `'asyncio.slep'}"), "did you mean 'asyncio.sleep'?"},
        {MAIN("{'wait': [], 'return_when': `'FIRST_COMPLETE'}"), "'FIRST_COMPLETED'?"},
        {MAIN("{'sleep': 1, 'allow': [`'lost_cancel']}"), "did you mean 'lost-cancel'?"},
        {MAIN_AND("", "'runtimes': [`'cpython3.12']"), "did you mean 'cpython-3.12'?"},
        {EXPECT("{'never': {'kind': `'cancel_deliverd'}}"), "did you mean 'cancel_delivered'?"},
        {EXPECT("{'never': {'kind': `'program_ended'}}"), "unknown event kind"},
        {EXPECT("{`'nevr': 'x'}"), "did you mean 'never'?"},
        {EXPECT("{'outcome': `'canceled'}"), "did you mean 'cancelled'?"},
        {EXPECT("{'outcome': 'raised', 'exception': `'ValueEror'}"), "'ValueError'?"},
        {EXPECT("{'always': `'$x'}"), "unknown variable"},
    };
    assert_rejections(table);
}

Test(loader_rejections, wrong_types_and_missing_keys) {
    static const Rejection table[] = {
        {MAIN("{'sleep': `'2'}"),
         "'sleep' must be a number, not the string '2'; leave out the quotes"},
        {MAIN("{'sleep': `true}"), "must be a number, not true"},
        {MAIN("{'cancel': `'t'}"), "did you mean '$t'?"},
        {MAIN("{'let': `'$x', 'value': 1}"), "did you mean 'x'?"},
        {MAIN("{'repeat': `2.0, 'do': []}"), "a whole number"},
        {MAIN("{'wait': [`'main']}"), "expected a variable"},
        {MAIN("{'gather': [`1]}"), "expected an awaitable"},
        {MAIN("`[]"), "expected a step"},
        {MAIN("`'main'"), "did you mean {'call': 'main'}?"},
        {MAIN("`{}"), "no key that says which step"},
        {MAIN("{`'finally': []}"), "goes in one object with a key such as 'try'"},
        {MAIN("{'sleep': 1, `'log': 1}"), "are two steps"},
        {MAIN("`{'wait_for': 'main'}"), "'wait_for' needs the key 'timeout'"},
        {MAIN("`{'new': 'Barrier'}"), "needs the key 'size'"},
        {MAIN("{'log': {'==': `[1]}}"), "needs 2 items, not 1"},
        {MAIN("{'log': {'choose': `[]}}"), "at least 1 item"},
        {MAIN("{'log': {`'between': [1, 2]}}"), "only directly as a duration"},
        {MAIN("{'sleep': {'+': [1, {`'between': [1, 2]}]}}"), "only directly as a duration"},
        {MAIN("{'sleep': {'between': `[2, 1]}}"), "range is empty"},
        {MAIN("{'io': 'x', 'takes': [`-1, null]}"), "below zero"},
        {MAIN("{'shield': {'sleep': 1, `'as': 'x'}}"), "a value inside"},
        {MAIN("{'log': {`'let': 'x', 'value': 1}}"), "has no value"},
        {MAIN("{'call': 'main', 'args': `[1]}"), "takes 0 arguments, but is called with 1"},
        {"{'coroutines': {`'main': {'params': ['x'], 'do': []}}}", "takes 1 argument"},
        {MAIN("{'sleep': 1, 'source': `'app.py'}"), "not a place"},
        {MAIN_AND("", "'until': `-1"), "cannot be negative"},
        {MAIN_AND("", "'until': `1e10"), "can be at most"},
        {MAIN_AND("", "'runtimes': `[]"), "at least 1"},
        {MAIN_AND("", "'functions': {`'main': []}"), "defined twice"},
        {MAIN_AND("", "'exceptions': {'A': `'B', 'B': 'Exception'}"), "not defined yet"},
        {MAIN_AND("", "'exceptions': {`'ValueError': 'Exception'}"), "built in"},
        {MAIN_AND("", "'classes': {'C': {'coroutines': {`'__aenter__': []}}}"),
         "a parameter for its instance"},
        {MAIN_AND("", "'globals': {'a': `'$b', 'b': 1}"), "has no value yet"},
    };
    assert_rejections(table);
}

Test(loader_rejections, what_python_would_not_compile) {
    static const Rejection table[] = {
        {MAIN("`'break'"), "'break' is outside a loop"},
        {MAIN("{'while': true, 'do': [], 'else': [`'continue']}"), "outside a loop"},
        {MAIN("{'while': true, 'do': [{'def': 'f', 'do': [`'break']}]}"), "outside a loop"},
        {MAIN("{'while': 1, 'do': [{'try': [], 'except_star': [{'type': 'OSError', 'do': "
              "[`'break']}]}]}"),
         "cannot leave an except*"},
        {MAIN("{'try': [], 'except_star': [{'type': 'OSError', 'do': [{'while': 1, 'do': "
              "[`'return']}]}]}"),
         "cannot leave an except*"},
        {MAIN("{`'try': []}"), "needs an 'except' clause or a 'finally'"},
        {MAIN("{'try': [], `'else': [], 'finally': []}"), "needs an 'except'"},
        {MAIN("{'try': [], 'except': [], `'except_star': []}"), "cannot have both"},
        {MAIN("{'try': [], 'except': [`{'do': []}, {'type': 'OSError', 'do': []}]}"),
         "needs a 'type'"},
        {MAIN_AND("", "'functions': {'f': [{`'sleep': 1}]}"), "only a coroutine can"},
        {MAIN_AND("", "'functions': {'f': [{`'task_group': 'g', 'do': []}]}"),
         "only a coroutine can"},
        {MAIN_AND("", "'globals': {'x': {`'await': 'main'}}"), "only a coroutine can"},
        {EXPLORE("'external': {'irq': {'do': [{`'call': 'main'}]}}"), "only a coroutine can"},
        {"{'script': [`'return']}", "outside a function"},
        {"{'script': [{`'yield': 1}]}", "outside a function"},
        {MAIN("{`'yield_from': []}"), "cannot stand in a coroutine"},
        {MAIN("{`'return': 1}, {'yield': 1}"), "cannot return a value"},
        {MAIN("{'lambda': 1, 'params': ['x', `'x']}"), "declared twice"},
        {MAIN("{'lambda': 1, 'params': [{'name': 'x', 'default': 1}, `'y']}"), "Python's order"},
        {MAIN("{'def': 'f', 'nonlocal': [`'x'], 'do': []}"), "no function around this one has it"},
        {MAIN("{'apply': 'len', 'args': [{'keyword': 'k', 'value': 1}, `2]}"),
         "cannot follow a keyword"},
        {MAIN("{'apply': 'len', 'args': [{'keyword': 'k', 'value': 1}, {'keyword': `'k', 'value': "
              "1}]}"),
         "repeated"},
        {MAIN("{'let': [{'star': 'a'}, `{'star': 'b'}], 'value': []}"), "only one"},
        {MAIN("{'let': `{'len': []}, 'value': 1}"), "can be assigned"},
        {MAIN("{'update': 'x', 'operator': `'==', 'value': 1}"), "unknown operator"},
    };
    assert_rejections(table);
}

Test(loader_rejections, checks_that_could_never_fail) {
    static const Rejection table[] = {
        {EXPECT("{'never': {'task': `'mian'}}"), "unknown task 'mian'; did you mean 'main'?"},
        {EXPECT("{'count': {'coroutine': `'mian'}, 'is': 0}"), "unknown coroutine"},
        {EXPECT("{'whenever': {'task': `'main#1'}, 'then': 'x'}"), "unknown task"},
        {WITH_WORKER("{'call': 'worker'}, {'await': 'worker'}",
                     ", 'expect': [{'never': {'task': `'worker'}}]"),
         "never starts a task"},
        {WITH_WORKER("{'create_task': 'worker', 'name': 'w'}",
                     ", 'explore': {'cancel': [`'worker#*']}"),
         "never starts a task"},
        {EXPECT("{'never': {'task': `'main#2'}}"), "unknown task"},
        {MAIN_AND("", "'functions': {'plain': []}, 'expect': [{'never': {'coroutine': `'plain'}}]"),
         "unknown coroutine"},
        {EXPECT("{'order': `[]}"), "at least 1"},
        {EXPECT("{'never': 'x', 'on': `[]}"), "at least 1"},
        {EXPECT("{'always': `'ready'}"), "did you mean '$ready'?"},
        {EXPECT("{'always': {`'log': 1}}"), "only looks on"},
        {EXPECT("{'always': {`'call': 'main'}}"), "only looks on"},
        {EXPECT("{'never': 'x', `'outcome': 'returned'}"), "two expectations"},
        {EXPECT("{'outcome': 'returned', `'exception': 'OSError'}"), "only with the outcome"},
        {EXPLORE("'expect': [{`'sql': '', 'rows': []}]"), "cannot be used under"},
        {EXPLORE("'expect': [{'never': {`'at': 1}}]"), "cannot be used under"},
    };
    assert_rejections(table);
}

Test(loader_rejections, any_task_that_can_exist_may_be_named) {
    static const char *const cases[][2] = {
        {"{'gather': ['worker', 'worker']}", "worker#2"},
        {"{'wait_for': {'call': 'worker'}, 'timeout': 1}", "worker"},
        {"{'let': 'c', 'value': {'call': 'worker'}}", "worker#*"},
        {"{'create_task': 'worker', 'name': 'w#1'}", "w#1"},
        {"{'create_task': 'worker', 'name': {'+': ['a', 'b']}}", "ab"},
        {"{'create_task': {'sleep_ms': 1}}", "sleep"},
        {"{'create_task': 'main'}", "main#2"},
        {"{'create_task': {'io': 'read'}}", "io"},
        {"{'create_task': {'wait_on': {'new': 'Event'}}}", "wait"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)
        scenario_free(
            loader_accepted(formatted(WITH_WORKER("%s", ", 'expect': [{'never': {'task': '%s'}}]"),
                                      cases[index][0], cases[index][1])));
}

Test(loader_rejections, damaged_witnesses) {
    static const Rejection table[] = {
        {MAIN_AND("", "'replay': {'version': `2, 'novelty': 1}"), "only witnesses of version 1"},
        {MAIN_AND("", "'replay': {'version': 1, 'runtime': `'cpython'}"), "one runtime"},
        {REPLAY("'choices': [`-1]"), "negative"},
        {REPLAY("'sets': [{'walk': 0, 'order': [0, `2]}]"), "each index"},
        {REPLAY("'timers': [{'after_callbacks': 0, 'fire': [3, `3]}]"), "at most once"},
        {REPLAY("'outside': [`{'after_callbacks': 0}]"), "one of"},
        {REPLAY("'outside': [{'after_callbacks': 0, 'external': `'irq'}]"), "unknown external"},
    };
    assert_rejections(table);
}
