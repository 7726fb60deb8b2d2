#include "program/stand_ins.h"

#include <string.h>

const StandIn stand_ins[] = {
    {"log", BUILTIN_LOG, ON_ALL},
    {"between", BUILTIN_BETWEEN, ON_ALL},
    {"choose", BUILTIN_CHOOSE, ON_ALL},
    {"io", BUILTIN_IO, ON_ALL},
    {"opened", BUILTIN_OPEN, ON_ALL},
    {"closed", BUILTIN_CLOSE, ON_ALL},
    {"mark", BUILTIN_MARK, ON_ALL},
    {"unknown", BUILTIN_UNKNOWN, ON_ALL},
    {"awaited", BUILTIN_AWAITED, ON_ALL},
    {"called", BUILTIN_CALLED, ON_ALL},
    {"decorate", BUILTIN_DECORATE, ON_ALL},
    {"optional", BUILTIN_OPTIONAL, ON_ALL},
    {"unmodelled", BUILTIN_UNMODELLED, ON_ALL},
    {"is_unknown", BUILTIN_IS_UNKNOWN, ON_ALL},
    {"libm", BUILTIN_LIBM, ON_ALL},
    {"_is_varying", BUILTIN_IS_VARYING, ON_ALL},
    {"_listen", BUILTIN_LISTEN, ON_ALL},
    {"_hook", BUILTIN_HOOK, ON_ALL},
    {"_halt", BUILTIN_HALT, ON_ALL},
    {"_run_thread", BUILTIN_RUN_THREAD, ON_ALL},
    {"_park", BUILTIN_PARK, ON_ALL},
    {"_here", BUILTIN_HERE, ON_ALL},
    {"_cancel_in_scope", BUILTIN_CANCEL_IN_SCOPE, ON_ALL},
    {"_leave_scope", BUILTIN_LEAVE_SCOPE, ON_ALL},
    {"_report", BUILTIN_REPORT, ON_ALL},
    {"_drive", BUILTIN_DRIVE, ON_ALL},
    {"_interrupt", BUILTIN_INTERRUPT, ON_ALL},
    {"_spawn", BUILTIN_SPAWN, ON_ALL},
    {"_extend_loop", BUILTIN_EXTEND_LOOP, ON_ALL},
    {"refuse", BUILTIN_REFUSE, ON_ALL},
    {"sleep_ms", BUILTIN_SLEEP_MS, ON_CPYTHON},
    {"wait_for_ms", BUILTIN_WAIT_FOR_MS, ON_CPYTHON},
    {"busy", BUILTIN_BUSY, ON_MICROPYTHON},
    {"busy_ms", BUILTIN_BUSY_MS, ON_MICROPYTHON},
    {"monotonic", BUILTIN_NOW, ON_MICROPYTHON},
    {"ticks_ms", BUILTIN_TICKS_MS, ON_MICROPYTHON},
    {"TaskSet", BUILTIN_SET, 0}, // only where a set is made
    {0},
};

BuiltinId harness_builtin_named(const char *name) {
    for (size_t i = 0; stand_ins[i].name; i++)
        if (strcmp(name, stand_ins[i].name) == 0)
            return stand_ins[i].id;
    return BUILTIN_COUNT;
}
