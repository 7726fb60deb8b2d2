#include "check/hazards.h"
#include "check/hazard_ledger.h"

// X(event, the checks that take it)
// clang-format off
#define CHECKS(X) \
    X(TASK_FINISHED, cancels_on_finish, tasks_on_finish) \
    X(CANCEL_DELIVERED, cancels_on_delivery, NULL) \
    X(CANCEL_ABSORBED, cancels_on_absorption, NULL) \
    X(CAUGHT, cancels_on_catch, NULL) \
    X(UNCANCELLED, cancels_on_uncancel, NULL) \
    X(RAISED, cancels_on_raise, NULL) \
    X(TIMEOUT_EXITED, cancels_on_timeout_exit, NULL) \
    X(AWAITED_AGAIN, tasks_on_await, cancels_on_await) \
    X(EXCEPTION_DROPPED, cancels_on_drop, tasks_on_drop) \
    X(RESULT_DROPPED, tasks_on_result_drop, NULL) \
    X(RETRIEVED, tasks_on_retrieval, resources_on_retrieval) \
    X(ITEM_TAKEN, tasks_on_item, NULL) \
    X(ITEM_SETTLED, tasks_on_item, NULL) \
    X(CANCEL_IGNORED, tasks_on_late_cancel, NULL) \
    X(CHILD_ABANDONED, tasks_on_abandonment, NULL) \
    X(CHILD_ADOPTED, tasks_on_adoption, NULL) \
    X(FELL_IDLE, tasks_on_idle, NULL) \
    X(PROGRAM_ENDED, tasks_on_end, NULL) \
    X(RESOURCE_TAKEN, resources_on_take, NULL) \
    X(OPENED, resources_on_take, NULL) \
    X(RESOURCE_RETURNED, resources_on_return, NULL) \
    X(CLOSED, resources_on_return, NULL)
// clang-format on

static void notice(G_GNUC_UNUSED Observer *self, Machine *machine, const Event *event) {
    static HazardCheck *const checks[EVENT_KIND_COUNT][2] = {
#define X(kind, first, second) [EVENT_##kind] = {first, second},
        CHECKS(X)
#undef X
    };
    if (event->internal)
        return;
    checks[event->kind][0](machine, event);
    if (checks[event->kind][1])
        checks[event->kind][1](machine, event);
}

void hazards_watch(Machine *machine) {
    // It has no state of its own, so all machines share it.
    static Observer observer = {
#define X(kind, first, second) | (EventSet)1 << EVENT_##kind
        .kinds = 0 CHECKS(X),
#undef X
        .notice = notice,
    };
    machine_add_types(machine, hazard_types);
    machine_observe(machine, &observer);
}
