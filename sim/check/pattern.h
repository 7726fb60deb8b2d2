// Patterns against events.
#pragma once

#include "program/scenario.h"
#include "vm/core/machine.h"

// Every kind of event up to a tier.
EventSet events_up_to(EventTier tier);
// The kinds that it can match. One that names none leaves out suspends and resumes, so that
// --trace changes no verdict.
EventSet pattern_kinds(const Pattern *pattern);
// Whether it is about a coroutine that no other function names, and so can match no event.
bool pattern_is_of_unused_coroutine(const Pattern *pattern, const Program *program);
bool pattern_matches(const Pattern *pattern, Machine *machine, const Event *event);
