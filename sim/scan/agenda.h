// The runs that are yet to be made of one entry. Each has a delay, which says how little it
// promises, and a lane. The lanes take turns, so that no await uses up the budget of the others.
#pragma once

#include "scan/probe.h"

// Any other lane is an await of the entry, for the runs that cancel it there.
enum {
    LANE_UNCANCELLED = 0,
    LANE_FIRST_CANCELS = -1,
};

typedef struct Agenda Agenda;

Agenda *agenda_new(void);
void agenda_free(Agenda *agenda);

void agenda_add(Agenda *agenda, int64_t lane, uint32_t delay, const ProbePlan *plan);
// False if there is none left.
bool agenda_take(Agenda *agenda, ProbePlan *plan);
