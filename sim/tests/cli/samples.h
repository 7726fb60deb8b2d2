// Small scenarios for the tests of the command line.
#pragma once

#include "tests/support/support.h"

#define CAMERA_COROUTINES                                                                          \
    "'coroutines': {\n"                                                                            \
    "  'main': [{'try': [{'wait_for': 'grab', 'timeout': 0.25}],\n"                                \
    "            'except': [{'type': 'TimeoutError', 'do': [{'log': 'too long'}]}]}],\n"           \
    "  'grab': [{'try': [{'sleep': 5}],\n"                                                         \
    "            'finally': [{'log': 'closed'}]}]}"

#define PASSES "{" CAMERA_COROUTINES ",\n 'expect': [{'order': ['closed', 'too long']}]}"
// Its expectation is on line 6.
#define FAILS "{" CAMERA_COROUTINES ",\n 'expect': [{'order': ['too long', 'closed']}]}"
// The `open` on line 2 leaks, three times.
#define LEAKS                                                                                      \
    "{'coroutines': {'main': [{'gather': ['user', 'user', 'user']}],\n"                            \
    "  'user': [{'open': 'port'}]}}"
#define NEEDS_3_11 "{'coroutines': {'main': [{'with_timeout': 1, 'do': [{'log': 'in'}]}]}}"
#define BROKEN "{'coroutines': {'main': [{'slep': 1}]}}"

static inline void write_scenario(const char *name, const char *text) {
    scratch_file(name, double_quoted(text));
}

static inline bool scratch_has(const char *name) {
    return g_file_test(scratch_path(name), G_FILE_TEST_EXISTS);
}

// What a Python expression gives for `report`, the JSON that a command prints.
static inline const char *from_json(const char *command, const char *expression) {
    Finished finished = run_shell("{ cancelsim %s --format json || true; } | python3 -c \"import "
                                  "json, sys; report = json.load(sys.stdin); print(%s, end='')\"",
                                  command, expression);
    assert_status(finished, 0);
    return finished.out;
}
