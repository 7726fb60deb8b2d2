// Some hazards are reported only when a run ends, since until then something may clear them: an
// exception may yet be retrieved. A search that closes a loop never comes to that end.
#pragma once

#include "search/core/walker.h"

// Whether a check has something open at this idle state, which would stand if it stayed so for
// ever. It moves the walker.
bool endless_has_open(Walker *walker);

// Follows the run from a snapshot that the walker has just saved, with nothing more from outside,
// and warns of each such hazard that stays for ever. It moves the walker.
void endless_look_ahead(Walker *walker, Snapshot *snapshot);
