// Where cancelled waiters stand in a line. Ten tasks under deadlines could leave them in 2^10 ways,
// so a relaxed run takes each out at once. A semaphore, a queue or an event cannot tell.
//
// A Lock wakes only its first waiter, so a cancelled one holds up the next until it has had its own
// turn. Without it the next is granted the lock too soon. So that its place in the loop's queue
// rules out nothing, others may pass it, and a cancel sends it to the back. Only the crowd can be
// moved so; if another task waits for a Lock, the lines of Locks are kept as they are.
#include "runtime/cpython/locks.h"
#include "search/reduce/relaxed.h"

static bool waits_for_lock(const Machine *machine, const Task *task) {
    return task->innermost &&
           ((const Object *)heap_at(machine, task->innermost))->type == TYPE_ASYNCIO_LOCK_ACQUIRE;
}

static bool is_woken_from_line(const Machine *machine, Callback callback) {
    return callback.kind == CALLBACK_WAKE &&
           ((const Object *)heap_at(machine, callback.argument))->type == TYPE_ASYNCIO_TURN;
}

bool may_be_early_grant(const Machine *machine, Callback callback) {
    return is_woken_from_line(machine, callback) &&
           !forgetting_of(machine)->kept[SOURCE_LOCK_LINE] &&
           !future_is_cancelled(heap_at(machine, callback.argument)) &&
           is_loose(machine, callback) && waits_for_lock(machine, callback_task(machine, callback));
}

static bool was_just_cancelled(const Relaxed *relaxed, const Task *task) {
    for (uint32_t i = 0; i < relaxed->cancelled->len; i++)
        if (g_array_index(relaxed->cancelled, uint32_t, i) == task->serial)
            return true;
    return false;
}

void lines_send_back_cancelled(Walker *walker) {
    Machine *machine = walker->machine;
    for (uint32_t i = ready_count(machine); i-- > 0;) {
        Callback callback = ready_at(machine, i);
        if (may_be_early_grant(machine, callback) &&
            was_just_cancelled(walker->relaxed, callback_task(machine, callback)))
            for (uint32_t place = i; place + 1 < ready_count(machine); place++)
                ready_move(machine, place + 1, place);
    }
}

static bool has_other_lock_waiter(const Machine *machine) {
    for (const Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next))
        if (waits_for_lock(machine, task) && !is_in_crowd(machine, task))
            return true;
    return false;
}

void lines_drop_cancelled(Machine *machine) {
    Forgetting *forgetting = forgetting_of(machine);
    for (uint32_t i = 0; i < ready_count(machine) && !program_uses(machine, USES_BINDINGS); i++) {
        Callback callback = ready_at(machine, i);
        if (!is_woken_from_line(machine, callback) ||
            !future_is_cancelled(heap_at(machine, callback.argument)))
            continue;
        const Task *task = callback_task(machine, callback);
        bool is_for_lock = waits_for_lock(machine, task);
        if (is_for_lock && forgetting->kept[SOURCE_LOCK_LINE])
            continue;
        if (is_for_lock && has_other_lock_waiter(machine))
            forgetting_keep(forgetting, SOURCE_LOCK_LINE);
        waiting_drop_if_cancelled(machine, heap_at(machine, task->innermost));
    }
}
