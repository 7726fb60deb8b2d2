// Standard output that does not wait for its reader. A query holds the database's lock until its
// last row, so it must not stand still while a pager does.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Writes what the reader will take now, keeps the rest and empties the text.
void backlog_print(GString *text);
// Waits until all is written. False, with the error printed, if some could not be kept.
bool backlog_finish(void);
