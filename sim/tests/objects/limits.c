// What the data model refuses to guess, and how its work grows.
#include "tests/objects/running.h"

#define CPYTHON RUNTIME_CPYTHON_3_13

Test(objects_limits, what_is_not_modelled_is_unknown_and_listed) {
    static const struct {
        RuntimeId runtime;
        const char *expression;
        const char *gap;
    } cases[] = {
        {CPYTHON, "2 ** 62", "beyond 63 bits"},
        {CPYTHON, "list({'a', 'b'})", "order of this set"},
        {CPYTHON, "sorted({'a', 'b'}, key=len)", "order of this set"},
        {CPYTHON, "{1, 8}", "order of this set"},
        {RUNTIME_MICROPYTHON, "list({object(): 1, object(): 2}.values())", "order of this dict"},
        {CPYTHON, "object()", "the text of"},
        {CPYTHON, "f'{id(main):x}'", "id()"},
        {CPYTHON, "[x for x in id(main)]", "id()"},
        {CPYTHON, "'a'.expandtabs()", "str.expandtabs"},
        {CPYTHON, "'%a' % 1", "template"},
        {CPYTHON, "{range(2): 1}", "as a key"},
        {CPYTHON, "(data := bytearray(2)).reverse(), data[0]", "unknown from here on"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ran ran = objects_run_body(
            formatted(" try: print(%s)\n except BaseException: assert False", cases[i].expression),
            cases[i].runtime);
        cr_assert_eq(ran.outcome, OUTCOME_RETURNED, "%s: %s", cases[i].expression, ran.reason);
        assert_contains(ran.gaps, cases[i].gap);
    }
}

Test(objects_limits, a_large_integer_keeps_its_size) {
    Ran ran = objects_run_body(" print(bool(2 ** 64 - 1 < 5), bool(-(1 << 63) < 5))", CPYTHON);
    cr_assert_str_eq(ran.logs, "False True\n");
}

Test(objects_limits, data_without_a_bottom_is_refused) {
    static const struct {
        const char *body;
        const char *reason;
    } cases[] = {
        {" a = []\n a.append(a)\n print(a)", "contains itself"},
        {" a = ()\n for _ in range(9999): a = (a,)\n {a}", "nested over"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ran ran = objects_run_body(cases[i].body, CPYTHON);
        cr_assert_eq(ran.outcome, OUTCOME_REFUSED, "%s", cases[i].body);
        assert_contains(ran.reason, cases[i].reason);
        cr_assert_str_empty(ran.logs);
    }
}

Test(objects_limits, what_cannot_fit_stops_before_it_is_made) {
    static const char *const bodies[] = {" 'a' * 10 ** 12", " [0] * 10 ** 12", " bytes(10 ** 12)",
                                         " 'a'.ljust(10 ** 12)"};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        Ran ran = objects_run_body(bodies[i], CPYTHON);
        cr_assert_eq(ran.outcome, OUTCOME_LIMIT, "%s", bodies[i]);
        assert_contains(ran.reason, "memory");
    }
}

// Steps count the work of searching and moving too, so they show a quadratic table.
static uint64_t steps_for(int size) {
    Ran ran = objects_run_body(
        formatted(
            " keys = [asyncio.Future() for _ in range(%d)]\n"
            " members, table = set(keys), {}\n"
            " for i, key in enumerate(keys): table[key] = table[str(i)] = table[i << 20] = i\n"
            " while table: del table[next(iter(table))]\n"
            " while members: members.pop()\n"
            " while keys: keys.pop(0)",
            size),
        CPYTHON);
    cr_assert_eq(ran.outcome, OUTCOME_RETURNED, "%s", ran.reason);
    return ran.steps;
}

Test(objects_limits, work_on_tables_grows_with_their_size) {
    cr_assert_lt(steps_for(20000), 12 * steps_for(2000));
}
