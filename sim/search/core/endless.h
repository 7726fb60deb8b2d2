// Some hazards are reported only when a run ends, since until then something may clear them: an
// exception may yet be retrieved. A search that closes a loop never comes to that end.
#pragma once

#include "search/core/walker.h"

// Of Warning: whatever a check has open now; or NULL. It ends the run.
GArray *endless_open_questions(Walker *walker);

// Follows the run from a snapshot that the walker has just saved, with nothing more from outside,
// and judges what stays open for ever. True if that fails it; the walker, which it moves, then has
// the failures.
bool endless_look_ahead(Walker *walker, Snapshot *snapshot);
// Goes the same way again, to the end of the last lap. False if it finds none.
bool endless_retrace(Walker *walker);
