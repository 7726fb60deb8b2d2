#include "check/hazards.h"
#include "check/hazard_ledger.h"
#include "check/undo/undo.h"
#include "vm/compiler/code.h"

// A cancel that an error has replaced is that error's finding, and was not swallowed.
static void cancels_or_errors_on_drop(Machine *machine, const Event *event) {
    if (!errors_on_drop(machine, event))
        cancels_on_drop(machine, event);
}

// X(event, the checks that take it)
// clang-format off
#define CHECKS(X) \
    X(TASK_CREATED, resources_on_creation) \
    X(TASK_FINISHED, cancels_on_finish, bystanders_on_finish, tasks_on_finish, outputs_on_finish) \
    X(CANCEL_REQUESTED, bystanders_on_request, waits_on_request) \
    X(CANCEL_DELIVERED, cancels_on_delivery, children_on_delivery, waits_on_interruption, \
      undo_on_delivery) \
    X(CANCEL_ABSORBED, cancels_on_absorption) \
    X(CAUGHT, cancels_on_catch, errors_on_catch) \
    X(UNCANCELLED, cancels_on_uncancel) \
    X(RAISED, cancels_on_raise, errors_on_raise) \
    X(ASSERTION_FAILED, errors_on_raise) \
    X(TIMEOUT_TRANSLATED, waits_on_interruption) \
    X(TIMEOUT_EXITED, cancels_on_timeout_exit) \
    X(AWAITED_AGAIN, tasks_on_await, cancels_on_await) \
    X(EXCEPTION_DROPPED, cancels_or_errors_on_drop, tasks_on_drop) \
    X(RESULT_DROPPED, tasks_on_result_drop) \
    X(RETRIEVED, tasks_on_retrieval, resources_on_retrieval) \
    X(ITEM_TAKEN, tasks_on_item) \
    X(ITEM_SETTLED, tasks_on_item) \
    X(CANCEL_IGNORED, tasks_on_late_cancel) \
    X(CHILD_ABANDONED, tasks_on_abandonment) \
    X(CHILD_ADOPTED, tasks_on_adoption) \
    X(FELL_IDLE, tasks_on_idle, endless_on_idle, children_on_idle, outputs_on_idle) \
    X(PROGRAM_ENDED, tasks_on_end, outputs_on_idle) \
    X(OUTPUT_CHANGED, outputs_on_change) \
    X(RESOURCE_TAKEN, resources_on_take) \
    X(OPENED, resources_on_take) \
    X(RESOURCE_RETURNED, resources_on_return) \
    X(CLOSED, resources_on_return) \
    X(SCHEDULED, resources_on_scheduling, errors_on_scheduling) \
    X(CALL_DISCARDED, errors_on_discard, children_on_discard) \
    X(RESOLVED_LATE, errors_on_late_result) \
    X(CALLBACK_FAILED, errors_on_callback_failure)
// clang-format on

// Their checks have nothing to do unless some routine `may_wake`.
#define FOR_WAKE_UPS ((EventSet)1 << EVENT_TASK_CREATED | (EventSet)1 << EVENT_TIMEOUT_TRANSLATED)

static void no_check(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED const Event *event) {
}

// Direct calls, which HOT can take in.
#define CALL_EACH(a, b, c, d, ...)                                                                 \
    (a(machine, event), b(machine, event), c(machine, event), d(machine, event))

#define X(kind, ...)                                                                               \
    HOT static void on_##kind(G_GNUC_UNUSED Observer *self, Machine *machine,                      \
                              const Event *event) {                                                \
        G_STATIC_ASSERT(sizeof((HazardCheck *[]){__VA_ARGS__}) <= 4 * sizeof(HazardCheck *));      \
        if (!event->internal)                                                                      \
            CALL_EACH(__VA_ARGS__, no_check, no_check, no_check, no_check);                        \
    }
CHECKS(X)
#undef X

static Notice *const notices[EVENT_KIND_COUNT] = {
#define X(kind, ...) [EVENT_##kind] = on_##kind,
    CHECKS(X)
#undef X
};

static void notice(Observer *self, Machine *machine, const Event *event) {
    notices[event->kind](self, machine, event);
}

static void watch(Machine *machine, bool is_left_alone) {
#define X(kind, ...) | (EventSet)1 << EVENT_##kind
    // They have no state of their own, so all machines share them.
    static Observer full = {0 CHECKS(X), notice};
    static Observer without_wake_ups = {(0 CHECKS(X)) & ~FOR_WAKE_UPS, notice};
#undef X
    machine_add_types(machine, hazard_types);
    machine_observe_by_kind(
        machine, machine->code->routines[0].may_wake ? &full : &without_wake_ups, notices);
    undo_watch(machine, is_left_alone);
}

void hazards_watch(Machine *machine) {
    watch(machine, false);
}

void hazards_watch_alone(Machine *machine) {
    watch(machine, true);
}
