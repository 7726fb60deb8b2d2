// Events as the library's callers see them.
#pragma once

#include "cancelsim.h"
#include "vm/core/machine.h"

// Its file points into the program.
CancelsimPlace place_of_site(const Program *program, SiteId site);
bool places_are_equal(CancelsimPlace left, CancelsimPlace right);

// The result points into `buffer`, which is overwritten, and into the program.
CancelsimEvent event_as_text(Machine *machine, const Event *event, GString *buffer);

// A copy whose text lies in `chunk`. A detail of many lines' length is cut short.
CancelsimEvent event_kept(const CancelsimEvent *event, GStringChunk *chunk);
