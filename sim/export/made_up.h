// The objects and the calls that a scan made up for one run, as the `start` of a regression test.
#pragma once

#include "vm/core/machine.h"

typedef struct MadeUp {
    char *file;          // of the coroutine that is called; NULL if the run is no scan's
    GHashTable *classes; // the variable for the instance of each, by its name
    GString *instances;  // these two are statements
    GString *attributes;
    GString *variables; // of the functions around a nested coroutine, as keyword arguments
    GArray *calls;
    bool is_nudged; // the driver ended the caller's waits
} MadeUp;

MadeUp *made_up_new(void);
void made_up_free(MadeUp *made);
// Takes each EVENT_ANSWERED.
void made_up_notice(MadeUp *made, Machine *machine, const Event *event);
// False where the caller only waited, for a task or a future that the function is a callback of.
bool made_up_has_caller(const MadeUp *made);
// Appends `async def start(source)`, which uses regression/objects.py.
void made_up_write(const MadeUp *made, GString *out);
