// Where the interpreter does two instructions as one, or arithmetic on tagged integers, the result
// is still Python's. Each log is what CPython 3.13 prints.
#include "tests/objects/running.h"

#define EDGES " top = 4611686018427387903\n bottom = -top - 1\n"

Test(objects_shortcuts, give_what_python_does) {
    static const struct {
        const char *body;
        const char *logs;
    } cases[] = {
        {EDGES " print(top - 1 + 1, bottom + 1 - 1, top * -1, -2147483648 * 2147483648, top % 10)",
         "4611686018427387903 -4611686018427387904 -4611686018427387903 -4611686018427387904 3\n"},
        {EDGES " print(top > bottom, top <= bottom, bottom >= bottom, top != top, bottom < 0)",
         "True False True False True\n"},
        {" a, b, c = 7, -7, 0\n print(a % 3, b % 3, a % -3, c % 3, a % 7, b * b, c - a)",
         "1 2 -2 0 0 49 -7\n"},
        {" a = 7\n try: a = a % 0\n except ZeroDivisionError: print(a)", "7\n"},
        {" try: a = a + 1\n except UnboundLocalError: print('unbound')", "unbound\n"},
        {" a = 0.5\n a = a + 1\n b = True\n b += 1\n print(a, b)", "1.5 2\n"},
        {" a = b = [1]\n a += [2]\n a *= 2\n c = a + [3]\n print(b, c is b)",
         "[1, 2, 1, 2] False\n"},
        {" a = 1\n for a in range(0): pass\n print(a)\n for a in range(3): pass\n print(a)",
         "1\n2\n"},
        {" for a in (0, 1):\n  b = 'x' if a else 'y'\n  c = a or b\n  print(b, c)", "y y\nx 1\n"},
        {" a = 1\n try: a = await asyncio.wait_for(asyncio.sleep(2, 5), 1)\n"
         " except TimeoutError: print(a)",
         "1\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Ran ran = objects_run_body(cases[i].body, RUNTIME_CPYTHON_3_13);
        cr_assert_str_eq(ran.logs, cases[i].logs, "%s\nlogs %s", cases[i].body, ran.logs);
    }
}

Test(objects_shortcuts, never_wrap_round) {
    static const char *const bodies[] = {EDGES " print(top + 1)", EDGES " print(bottom - 1)",
                                         EDGES " print(bottom * -1)", EDGES " print(top * top)",
                                         EDGES " top -= bottom"};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        Ran ran = objects_run_body(bodies[i], RUNTIME_CPYTHON_3_13);
        assert_contains(ran.gaps, "beyond 63 bits");
    }
}
