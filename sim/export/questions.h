// What the user's statements asked of unknowns in one run, for a regression test's stubs to answer
// alike. It goes by the text of each statement's first line, which is the same on both sides
// whatever either calls a value, and outlasts a move of the line.
#pragma once

#include "program/scenario.h"
#include "vm/core/machine.h"

typedef struct Questions Questions;

Questions *questions_new(const Scenario *scenario);
void questions_free(Questions *questions);
// Takes each EVENT_ANSWERED.
void questions_notice(Questions *questions, Machine *machine, const Event *event);
// Appends the settings of a Plan, for the lines where the answers are not the ordinary ones.
void questions_write(const Questions *questions, GString *out);
