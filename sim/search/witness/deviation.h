// What makes a run differ from the plain one.
#pragma once

#include "program/scenario.h"

typedef enum NoteKind {
    NOTE_DURATION,
    NOTE_VALUE,
    NOTE_IO_ENDING,
    NOTE_GUESS,
    NOTE_TIMERS,
    NOTE_SET,
    NOTE_OUTSIDE,
} NoteKind;

typedef struct Deviation {
    NoteKind kind;
    SiteId site;
    int64_t at_ns;
    uint64_t callbacks; // that had run by then
    uint32_t option;    // the choice, or an OutsideKind
    int64_t duration_ns;
    GArray *order;   // of uint32_t: places in the plain order; NULL if it is that order
    bool keeps_back; // some timers that were due
    GString *name;   // of the task or the external, or what was guessed
} Deviation;
