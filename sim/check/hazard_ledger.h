// What the hazard checks remember. Many hazards show only by what does not happen next, so they
// begin as a suspicion, which a later event confirms or clears.
#pragma once

#include "vm/core/cancel.h"
#include "vm/core/memory/vector.h"

enum {
    TYPE_LEDGER = FIRST_HAZARD_TYPE,
    TYPE_SUSPICION,
    TYPE_WATCH,
    TYPE_HOLDS,
};

typedef struct Finding {
    HazardId hazard;
    Task *task;
    SiteId site;
    Seq seq;
    Value subject; // an exception or a resource, for the message
    bool teardown;
    bool is_risk; // nothing has come of it in this run, so a search only warns
} Finding;

// `object.state` is the HazardId.
typedef struct Suspicion {
    Object object;
    Ref previous;
    Ref next;
    Ref task;
    Ref related; // the Cancel that was swallowed; the task that a resource was passed to
    SiteId site;
    Value subject;
    Seq seq;
    bool teardown;
    bool is_risk;
    bool given_back; // of a hold
    bool ripe;       // of a swallowed cancel: only a later raise or uncancel() can clear it
} Suspicion;

// A task's suspicions.
typedef struct Watch {
    Object object;
    Ref swallowed;
    Ref lost;
    Ref orphaned;
    Ref outcome; // its result or exception, which nobody has taken
    Ref holds;   // TYPE_REFS
    Value item;  // the last that it took from a queue
} Watch;

// Who holds one lock, semaphore or named resource.
typedef struct Holds {
    Object object;
    Ref suspicions; // TYPE_REFS, oldest first; with some that were given back
    uint32_t count;
    uint32_t credits; // permits that were released unheld: signals, which nobody gives back
} Holds;

typedef struct Ledger {
    Object object;
    Ref first; // suspicions, oldest first
    Ref last;
    Ref orphans; // TYPE_REFS: tasks to look at when the loop next falls idle
    Ref opened;  // a dict of Holds by name
    uint32_t dropped_count;
} Ledger;

extern const Type *const hazard_types[];

Ledger *ledger_of(Machine *machine);
Watch *watch_of(Machine *machine, Task *task);

// Reports it in the hazard's usual words.
void hazard_report(Machine *machine, const Finding *finding);
// Reports it with this message. A leading "@" stands for the name of the finding's task.
G_GNUC_PRINTF(3, 4)
void hazard_report_as(Machine *machine, const Finding *finding, const char *format, ...);

Suspicion *suspicion_new(Machine *machine, const Finding *finding);
// Each of these takes a slot, which may be empty, and empties it.
void suspicion_clear(Machine *machine, Ref *slot);
void suspicion_confirm(Machine *machine, Ref *slot);
void suspicion_report(Machine *machine, const Suspicion *suspicion);

// Whether asyncio.run's end is behind this cancel, which may be 0.
bool is_teardown(const Machine *machine, Ref cancel);

// The checks, by the event that they take. In hazard_cancels.c:
typedef void HazardCheck(Machine *machine, const Event *event);
HazardCheck cancels_on_delivery, cancels_on_absorption, cancels_on_drop, cancels_on_raise;
HazardCheck cancels_on_uncancel, cancels_on_await, cancels_on_timeout_exit, cancels_on_finish;
HazardCheck cancels_on_catch;
// For a task that is unfinished when the run ends.
void cancels_at_end(Machine *machine, Task *task);
// In hazard_tasks.c:
HazardCheck tasks_on_finish, tasks_on_drop, tasks_on_result_drop, tasks_on_retrieval, tasks_on_item;
HazardCheck tasks_on_late_cancel, tasks_on_abandonment, tasks_on_adoption, tasks_on_await,
    tasks_on_idle, tasks_on_end;
// In hazard_resources.c:
HazardCheck resources_on_take, resources_on_return, resources_on_retrieval;
