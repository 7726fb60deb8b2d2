// Random scenarios in which a few like tasks share locks, queues, counts and deadlines.
#pragma once

#include "program/runtimes.h"

// With an `explore` block. What the program notices, such as who came first, it marks by an `open`
// that is never closed. Each mark has a line of its own, and so is a finding of its own.
// The caller frees the text.
char *generate_crowd(uint32_t seed, RuntimeId runtime);
