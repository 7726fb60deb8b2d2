// Which of the user's awaits and handlers the runs of a program have got to.
#pragma once

#include "vm/compiler/compile.h"
#include "vm/core/machine.h"

typedef enum ReachKind {
    REACH_AWAIT,   // `await`, `async with` or `async for`
    REACH_HANDLER, // an `except` clause
} ReachKind;

// Sites of one kind at one line and column are one point.
typedef struct ReachPoint {
    ReachKind kind;
    SiteId site;
    bool is_reached;
    bool is_cancelled; // a cancel was delivered while a task waited there
} ReachPoint;

// Whether an EVENT_AWAIT_BEGAN or EVENT_CAUGHT of that program comes from the point.
bool reach_point_is_at(const Program *program, const ReachPoint *point, const Event *event);

typedef struct ReachObserver ReachObserver;

// It keeps the program, and not the code.
ReachObserver *reach_new(const Code *code);
void reach_free(ReachObserver *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReachObserver, reach_free)

// For any number of machines that run that program, on any threads.
Observer *reach_observer(ReachObserver *reach);

// Of Assumption, as in gaps.h. It lasts as long as a reference to it does.
GArray *reach_gaps(const ReachObserver *reach);
// An array of ReachPoint in order of place, for the caller to free. No machine may be running.
GArray *reach_points(const ReachObserver *reach);

typedef struct ReachCounts {
    uint32_t awaits;
    uint32_t awaits_reached;
    uint32_t awaits_cancelled;
    uint32_t handlers;
    uint32_t handlers_reached;
} ReachCounts;

ReachCounts reach_count(const GArray *points);
