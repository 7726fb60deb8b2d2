// What the hazard checks remember. Many hazards show only by what does not happen next, so they
// begin as a suspicion, which a later event confirms or clears.
#pragma once

#include "check/endless.h"
#include "vm/core/cancel.h"
#include "vm/core/memory/vector.h"

enum {
    TYPE_LEDGER = FIRST_HAZARD_TYPE,
    TYPE_SUSPICION,
    TYPE_WATCH,
    TYPE_HOLDS,
    TYPE_DEBT,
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
    Ref heir; // of a hold: a task that its keeper started, and that has the code to release it
    Seq seq;
    uint32_t since;     // the low half of State.callbacks
    bool is_accident;   // of a swallowed cancel: an error in the clean-up took its place
    bool is_scheduled;  // of a hold: a callback is to release it
    bool has_no_closer; // of an orphan: the __aenter__ that started it was cancelled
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
    Ref orphaned;       // by a gather or wait_for
    Ref left_behind;    // by the cancel of a task that was to deal with it
    Ref outcome;        // its result or exception, which nobody has taken
    Ref holds;          // TYPE_REFS
    Ref changes;        // see undo/changes.h
    Value item;         // the last that it took from a queue
    Value slip;         // an error that it did not mean to raise, in a clean-up after a cancel
    bool was_abandoned; // by a gather or wait_for
    bool was_torn_down; // it ended by the cancel of asyncio.run's end
    bool is_loose;      // the statement that made it threw its handle away
} Watch;

// Who holds one lock, semaphore or named resource.
typedef struct Holds {
    Object object;
    Ref suspicions; // TYPE_REFS, oldest first; with some that were given back
    uint32_t count;
    uint32_t credits; // permits that were released unheld: signals, which nobody gives back
    bool signals;     // it has had credits
} Holds;

// A wake-up that a cancel kept from those who wait on `subject`.
typedef struct Debt {
    Object object;
    SiteId site; // of the call that was skipped, or of the await whose turn was lost
    Value subject;
    SiteId skipped_at; // the await that was cancelled
    uint32_t waiting;  // how many were behind the one who lost its turn; 0 for a skipped call
    Seq seq;
    uint32_t since; // the low half of State.callbacks
} Debt;

typedef struct Ledger {
    Object object;
    Ref first; // suspicions, oldest first
    Ref last;
    Ref orphans;            // TYPE_REFS: tasks to look at when the loop next falls idle
    Ref opened;             // a dict of Holds by name
    Ref left_behind;        // TYPE_REFS: the same, where the program may still have a handle
    Ref debts;              // TYPE_REFS
    Ref obligations;        // see undo/obligations.h
    Ref forked_at;          // see undo/undo.c
    uint32_t dropped_count; // of the suspicions, as is the next
    uint32_t output_count;
    bool has_loose_tasks;
    bool entry_was_cancelled;
    bool entry_was_cancelled_from_outside;
    bool stops_by_itself;
    bool is_endless;            // the run is in its last lap
    SiteId setter_scheduled_at; // where the loop was last given a future's set_result
    // From here on, a search sees no difference.
    uint32_t idle_count;
    uint32_t tasks_made_by_lap;
    Lap lap;
    int64_t latest_at_lap; // the last deadline that there was then
} Ledger;

extern const Type *const hazard_types[];

Ledger *ledger_of(Machine *machine);
Watch *watch_of(Machine *machine, Task *task);

#define FOR_EACH_TASK(machine, name)                                                               \
    for (Task * (name) = heap_at_or_null(machine, (machine)->state.first_task); name;              \
         (name) = heap_at_or_null(machine, (name)->next))
#define FOR_EACH_SUSPICION(machine, name)                                                          \
    for (Suspicion * (name) = heap_at_or_null(machine, ledger_of(machine)->first); name;           \
         (name) = heap_at_or_null(machine, (name)->next))

// Text for a message, which is good until the heap is next collected.
const char *task_name(Machine *machine, const Task *task);
const char *exception_text(Machine *machine, Value exception);

#define ASKED_FOR_OUTCOME                                                                          \
    "asked a cancelled task or future for its outcome, and was cut short by the CancelledError"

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

// Whether the task is in a `finally`, a handler of a cancel or an __aexit__. `scope`, a timeout or
// group or 0, ends the search: what it cancels inside a clean-up is meant.
bool task_is_cleaning_up(const Machine *machine, const Task *task, Ref scope);
// The same, or it waits at the exit of a `with`, as for a group's children.
bool task_is_winding_down(const Machine *machine, const Task *task);
// False once the main task has ended or is on its way out, which makes moot what is left running.
bool program_goes_on(const Machine *machine);

// The checks, by the event that they take. In hazard_cancels.c:
typedef void HazardCheck(Machine *machine, const Event *event);
HazardCheck cancels_on_delivery, cancels_on_absorption, cancels_on_drop, cancels_on_raise;
HazardCheck cancels_on_uncancel, cancels_on_await, cancels_on_timeout_exit, cancels_on_finish;
HazardCheck cancels_on_catch, bystanders_on_request, bystanders_on_finish;
// The timeout of another task's that has reached this one and is not yet told of, or NULL.
const Cancel *bystanders_timeout(const Machine *machine, const Task *task);
// For a task that is unfinished when the run ends.
void cancels_at_end(Machine *machine, Task *task);
// In hazard_tasks.c:
HazardCheck tasks_on_finish, tasks_on_drop, tasks_on_result_drop, tasks_on_retrieval, tasks_on_item;
HazardCheck tasks_on_late_cancel, tasks_on_abandonment, tasks_on_adoption, tasks_on_await,
    tasks_on_idle, tasks_on_end;
// In hazard_outputs.c:
HazardCheck outputs_on_change, outputs_on_finish, outputs_on_idle;
// In hazard_resources.c:
HazardCheck resources_on_take, resources_on_return, resources_on_retrieval, resources_on_creation,
    resources_on_scheduling;
// The running task closes an unknown that it got from the call at this site.
void resources_on_unknown_close(Machine *machine, SiteId taken_at);
// Whether a hold that is still there at the end is a leak.
bool hold_has_leaked(Machine *machine, const Suspicion *hold, Outcome outcome);
bool resource_is_leaked(Machine *machine, Value resource);
// In hazard_errors.c:
HazardCheck errors_on_late_result, errors_on_callback_failure, errors_on_raise, errors_on_catch,
    errors_on_unheld_release, errors_on_discard, errors_on_scheduling;
// True if an error that took a cancel's place has been reported.
bool errors_on_drop(Machine *machine, const Event *event);
// In hazard_children.c:
HazardCheck children_on_delivery, children_on_discard, children_on_idle;
// In hazard_waits.c:
HazardCheck waits_on_interruption, waits_on_request;
// When no task that has waited since the lap began will run again.
void waits_at_end(Machine *machine, Lap lap, bool others_go_on);
bool wake_up_is_owed(Machine *machine, Value object);
