// A driver: a short script that builds a library's object, stubs its edges and starts three
// clients.
#pragma once

#include "frontend/python/importer.h"

// For the main module. `entry` names a class, a method or a coroutine, or is NULL to choose one.
// The source does not say how the object is meant to be used, so `drivers` gains the text of one
// for each likely way, the likeliest first.
void driver_write(Importer *importer, const char *entry, GPtrArray *drivers);
