#include "scenario/runtimes.h"

#include <string.h>

static const struct {
    const char *name;
    const char *release;
} runtimes[] = {
#define X(id, name, release) {name, release},
    RUNTIMES(X)
#undef X
};

const char *runtime_name(RuntimeId id) {
    return runtimes[id].name;
}

const char *runtime_release(RuntimeId id) {
    return runtimes[id].release;
}

RuntimeSet runtime_set_named(const char *name) {
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (strcmp(name, runtimes[id].name) == 0)
            return runtime_bit(id);
    return strcmp(name, "cpython") == 0 ? ON_CPYTHON : 0;
}
