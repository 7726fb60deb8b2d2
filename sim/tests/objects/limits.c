// What the data model refuses to guess, and how its work grows.
#include "tests/objects/running.h"

#define CPYTHON RUNTIME_CPYTHON_3_13

Test(objects_limits, what_is_not_known_exactly_is_refused) {
    static const struct {
        RuntimeId runtime;
        const char *body;
        const char *reason;
    } cases[] = {
        {CPYTHON, " print(2 ** 62)", "beyond 63 bits"},
        {CPYTHON, " print(list({'a', 'b'}))", "order of this set"},
        {CPYTHON, " print(sorted({'a', 'b'}, key=len))", "order of this set"},
        {CPYTHON, " print({1, 8})", "order of this set"},
        {RUNTIME_MICROPYTHON, " print(list({object(): 1, object(): 2}.values()))",
         "order of this dict"},
        {CPYTHON, " print(object())", "its address"},
        {CPYTHON, " print(id(main))", "id()"},
        {CPYTHON, " import enum\n class D(enum.IntEnum): A = 1\n await asyncio.sleep(D.A)",
         "not modelled"},
        {CPYTHON, " try: 'a' * 'b'\n except TypeError as e: print(e)", "wording"},
        {CPYTHON, " print('a'.expandtabs())", "str.expandtabs"},
        {CPYTHON, " class Stack(list): pass\n Stack()", "subclass of list"},
        {CPYTHON, " a = []\n a.append(a)\n print(a)", "contains itself"},
        {CPYTHON, " a = ()\n for _ in range(9999): a = (a,)\n {a}", "nested over"},
        {CPYTHON,
         " def g():\n  try: yield\n  finally: print('closed')\n a = [g()]\n next(a[0])\n a.clear()",
         "let go before its end"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ran ran = objects_run_body(cases[i].body, cases[i].runtime);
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
