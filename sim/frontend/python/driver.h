// A driver: a short script that builds a library's object, stubs its edges and starts three
// clients.
#pragma once

#include "frontend/python/importer.h"

// For the main module. `entry` names a class, a method or a coroutine, or is NULL to choose one.
void driver_write(Importer *importer, const char *entry, GString *out);
