// The runtimes that a scenario can name, and sets of them.
#pragma once

#include <glib.h>
#include <stdint.h>

// X(id, name, the patch release that the model matches)
#define RUNTIMES(X)                                                                                \
    X(CPYTHON_3_10, "cpython-3.10", "3.10.22")                                                     \
    X(CPYTHON_3_11, "cpython-3.11", "3.11.17")                                                     \
    X(CPYTHON_3_12, "cpython-3.12", "3.12.15")                                                     \
    X(CPYTHON_3_13, "cpython-3.13", "3.13.16")                                                     \
    X(CPYTHON_3_14, "cpython-3.14", "3.14.8")                                                      \
    X(CPYTHON_3_15, "cpython-3.15", "3.15.1")                                                      \
    X(MICROPYTHON, "micropython", "1.29.0")

typedef enum RuntimeId {
#define X(id, name, release) RUNTIME_##id,
    RUNTIMES(X)
#undef X
    RUNTIME_COUNT
} RuntimeId;

typedef uint32_t RuntimeSet;

enum {
    ON_MICROPYTHON = 1 << RUNTIME_MICROPYTHON,
    ON_CPYTHON = ON_MICROPYTHON - 1,
    ON_ALL = ON_CPYTHON | ON_MICROPYTHON,
    SINCE_3_15 = 1 << RUNTIME_CPYTHON_3_15,
    SINCE_3_14 = SINCE_3_15 | 1 << RUNTIME_CPYTHON_3_14,
    SINCE_3_13 = SINCE_3_14 | 1 << RUNTIME_CPYTHON_3_13,
    SINCE_3_12 = SINCE_3_13 | 1 << RUNTIME_CPYTHON_3_12,
    SINCE_3_11 = SINCE_3_12 | 1 << RUNTIME_CPYTHON_3_11,
};

static inline RuntimeSet runtime_bit(RuntimeId id) {
    return 1U << id;
}

#define FOR_EACH_RUNTIME(id, runtimes)                                                             \
    for (RuntimeId id = 0; (id) < RUNTIME_COUNT; (id)++)                                           \
        if ((runtimes)&runtime_bit(id))

const char *runtime_name(RuntimeId id);
const char *runtime_release(RuntimeId id);

// The runtimes that a name stands for ("cpython" is all six), or none.
RuntimeSet runtime_set_named(const char *name);
// The one that stands for several: the newest CPython among them.
RuntimeId leading_runtime(RuntimeSet runtimes);
// Appends "cpython-3.10 to 3.12, micropython"
void write_runtimes(GString *out, RuntimeSet runtimes);
