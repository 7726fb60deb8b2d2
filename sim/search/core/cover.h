// Follows every state of a pass, the cheapest first.
#pragma once

#include "search/core/pass.h"

typedef struct Cover Cover;

Cover *cover_new(Pass *pass);
void cover_free(Cover *cover);

// Follows one wave of states. False if none is left, or the pass must stop.
bool cover_advance(Cover *cover);
// The effort so far.
uint64_t cover_branches(const Cover *cover);
