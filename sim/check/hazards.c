#include "check/hazards.h"
#include "check/hazard_ledger.h"

// X(event, the checks that take it)
// clang-format off
#define CHECKS(X) \
    X(TASK_FINISHED, cancels_on_finish, tasks_on_finish) \
    X(CANCEL_DELIVERED, cancels_on_delivery, nothing_more) \
    X(CANCEL_ABSORBED, cancels_on_absorption, nothing_more) \
    X(CAUGHT, cancels_on_catch, nothing_more) \
    X(UNCANCELLED, cancels_on_uncancel, nothing_more) \
    X(RAISED, cancels_on_raise, nothing_more) \
    X(TIMEOUT_EXITED, cancels_on_timeout_exit, nothing_more) \
    X(AWAITED_AGAIN, tasks_on_await, cancels_on_await) \
    X(EXCEPTION_DROPPED, cancels_on_drop, tasks_on_drop) \
    X(RESULT_DROPPED, tasks_on_result_drop, nothing_more) \
    X(RETRIEVED, tasks_on_retrieval, resources_on_retrieval) \
    X(ITEM_TAKEN, tasks_on_item, nothing_more) \
    X(ITEM_SETTLED, tasks_on_item, nothing_more) \
    X(CANCEL_IGNORED, tasks_on_late_cancel, nothing_more) \
    X(CHILD_ABANDONED, tasks_on_abandonment, nothing_more) \
    X(CHILD_ADOPTED, tasks_on_adoption, nothing_more) \
    X(FELL_IDLE, tasks_on_idle, nothing_more) \
    X(PROGRAM_ENDED, tasks_on_end, nothing_more) \
    X(RESOURCE_TAKEN, resources_on_take, nothing_more) \
    X(OPENED, resources_on_take, nothing_more) \
    X(RESOURCE_RETURNED, resources_on_return, nothing_more) \
    X(CLOSED, resources_on_return, nothing_more)
// clang-format on

static void nothing_more(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED const Event *event) {
}

#define X(kind, first, second)                                                                     \
    HOT static void on_##kind(G_GNUC_UNUSED Observer *self, Machine *machine,                      \
                              const Event *event) {                                                \
        if (!event->internal) {                                                                    \
            first(machine, event);                                                                 \
            second(machine, event);                                                                \
        }                                                                                          \
    }
CHECKS(X)
#undef X

static Notice *const notices[EVENT_KIND_COUNT] = {
#define X(kind, first, second) [EVENT_##kind] = on_##kind,
    CHECKS(X)
#undef X
};

static void notice(Observer *self, Machine *machine, const Event *event) {
    notices[event->kind](self, machine, event);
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
    machine_observe_by_kind(machine, &observer, notices);
}
