// asyncio calls some of its own methods through the instance, so a subclass can replace them.
#pragma once

#include "vm/objects/objects.h"

// The method by which the instance of a subclass replaces asyncio's, or UNBOUND. 0 is no instance.
static inline Value override_in(Machine *machine, Ref instance, const char *name) {
    return G_UNLIKELY(instance) ? override_of(machine, value_at(machine, instance), name) : UNBOUND;
}
