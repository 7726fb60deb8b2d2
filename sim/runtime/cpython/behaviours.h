// Everything in which the CPython versions differ, and the versions that do it.
#pragma once

#include "vm/core/machine.h"

typedef enum Behaviour {
    // The first to await a cancelled task gets the very CancelledError that ended it.
    TASK_KEEPS_ITS_CANCELLED_ERROR = SINCE_3_11,
    // uncancel() down to zero takes back a cancel that has not been thrown in yet.
    UNCANCEL_DISARMS = SINCE_3_13,
    // Before, create_task named a task that had taken a number, and may have started.
    TASKS_ARE_MADE_WITH_THEIR_NAMES = SINCE_3_13,
    FACTORIES_ARE_GIVEN_NAMES = SINCE_3_14,
    GENERATORS_ARE_COROUTINES = ON_CPYTHON & ~SINCE_3_12,
    RUN_TAKES_ANY_AWAITABLE = SINCE_3_14,
    EXCEPTION_HANDLER_RUNS_IN_CONTEXT = SINCE_3_12,
    CREATE_TASK_TAKES_EAGER_START = SINCE_3_14,
    GET_EVENT_LOOP_MAKES_NO_LOOP = SINCE_3_14,
    // Before, KeyboardInterrupt came straight out of the loop.
    CTRL_C_CANCELS_MAIN = SINCE_3_11,

    // Before, the work ran in a task of its own, and its result beat a cancel.
    WAIT_FOR_USES_TIMEOUT = SINCE_3_12,
    WAIT_REFUSES_COROUTINES = SINCE_3_11,
    // Before, as_completed was a generator and did nothing until it was iterated.
    AS_COMPLETED_STARTS_AT_ONCE = SINCE_3_13,
    AS_COMPLETED_OFFERS_A_CANCELLED_TURN_AGAIN = SINCE_3_15,
    GATHER_SETTLES_DONE_CHILDREN_AT_ONCE = SINCE_3_12,

    // These three add a callback that does nothing that a program can see.
    GATHER_FORGETS_ITS_WAITER_IN_A_CALLBACK = SINCE_3_14 & ~SINCE_3_15,
    SHIELD_FORGETS_ITS_WAITER_IN_A_CALLBACK = SINCE_3_14,
    SHIELD_LOGS_LATE_ERRORS = SINCE_3_14 & ~SINCE_3_15,

    // Before, timeouts and groups took only CancelledError itself for a cancel.
    SUBCLASSES_COUNT_AS_CANCELS = SINCE_3_13,
    // An error that a timeout's cancel brought about gets a TimeoutError among its contexts.
    TIMEOUT_JOINS_THE_CONTEXTS = SINCE_3_13,
    // Before, a group missed the cancel that it sent while it was waiting at its exit.
    GROUP_UNCANCELS_AFTER_WAITING = SINCE_3_13,
    // A cancel from outside that is displaced by the children's errors is thrown in again.
    GROUP_CANCELS_AGAIN_AFTER_ERRORS = SINCE_3_13,
    GROUP_CLOSES_A_REFUSED_COROUTINE = SINCE_3_13,
    // TaskGroup.cancel(), and the exit that goes with it: a cancel of its own ends there.
    GROUP_CAN_BE_CANCELLED = SINCE_3_15,

    // A waiter that is cancelled wakes the next, so that a notify is not lost.
    CONDITION_PASSES_NOTIFY_ON = SINCE_3_13,
    SEMAPHORE_WAKES_A_WAITER_FOR_EACH_PERMIT = SINCE_3_13,
} Behaviour;

static inline bool behaves(const Machine *machine, Behaviour behaviour) {
    return machine_is_on(machine, (RuntimeSet)behaviour);
}
