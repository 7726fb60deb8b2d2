// What the text around a catch says that its author meant. A scan makes up the caller that would
// suffer, so it goes by this; a search has the real one.
#pragma once

#include "check/source.h"

// Whether the `except` or `suppress` at this site is there to be where a cancel ends.
bool ends_cancel_on_purpose(const Machine *machine, SiteId site);
