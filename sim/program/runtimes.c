#include "program/runtimes.h"

#include <glib.h>
#include <string.h>

static const struct {
    const char *name;
    const char *release;
} runtime_info[] = {
#define X(id, name, release) {name, release},
    RUNTIMES(X)
#undef X
};

const char *runtime_name(RuntimeId id) {
    return runtime_info[id].name;
}

const char *runtime_release(RuntimeId id) {
    return runtime_info[id].release;
}

RuntimeSet runtime_set_named(const char *name) {
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (strcmp(name, runtime_info[id].name) == 0)
            return runtime_bit(id);
    return strcmp(name, "cpython") == 0 ? ON_CPYTHON : 0;
}

RuntimeId leading_runtime(RuntimeSet runtimes) {
    return (RuntimeId)g_bit_nth_msf(runtimes & ON_CPYTHON ? runtimes & ON_CPYTHON : runtimes, -1);
}

void write_runtimes(GString *out, RuntimeSet runtimes) {
    const char *separator = "";
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++) {
        if (!(runtimes & runtime_bit(id)))
            continue;
        g_string_append_printf(out, "%s%s", separator, runtime_name(id));
        separator = ", ";
        RuntimeId first = id;
        while (runtimes & ON_CPYTHON & runtime_bit(id + 1))
            id++;
        if (id > first)
            g_string_append_printf(out, " %s %s", id == first + 1 ? "and" : "to",
                                   strchr(runtime_name(id), '-') + 1);
    }
}
