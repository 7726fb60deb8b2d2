// Who holds each lock, permit and `open`. A hold is a suspicion of a leak until it is given back.
#include "check/hazard_ledger.h"
#include "vm/objects/objects.h"

static Holds *holds_new(Machine *machine) {
    return heap_new(machine, TYPE_HOLDS, sizeof(Holds));
}

static Holds *holds_of(Machine *machine, Value resource) {
    if (!is_string(resource)) {
        Resource *lock = object_of(machine, resource);
        if (!lock->holds)
            lock->holds = ref_of(machine, holds_new(machine));
        return heap_at(machine, lock->holds);
    }
    Ledger *ledger = ledger_of(machine);
    if (!ledger->opened)
        ledger->opened = payload_of(dict_new(machine));
    Value holds = dict_get(machine, value_at(machine, ledger->opened), resource);
    if (holds == UNBOUND) {
        holds = value_of(machine, holds_new(machine));
        item_set(machine, value_at(machine, ledger->opened), resource, holds);
    }
    return object_of(machine, holds);
}

static void entrust(Machine *machine, Suspicion *hold, Task *keeper) {
    hold->related = ref_or_zero(machine, keeper);
    if (keeper)
        refs_push(machine, &watch_of(machine, keeper)->holds, hold);
}

void resources_on_take(Machine *machine, const Event *event) {
    Holds *holds = holds_of(machine, event->subject);
    if (holds->credits) {
        holds->credits--;
        return;
    }
    Suspicion *hold = suspicion_new(
        machine, &(Finding){HAZARD_LEAKED_RESOURCE, event->task, machine_site(machine),
                            event->seq || !event->task ? event->seq : event->task->milestone,
                            event->subject, false, false});
    refs_push(machine, &holds->suspicions, hold);
    holds->count++;
    entrust(machine, hold, event->task);
}

// The task's own latest hold of the resource, else the oldest of anybody's.
static Suspicion *hold_to_end(Machine *machine, const Holds *holds, const Event *event) {
    Ref own = event->task && event->task->watch ? watch_of(machine, event->task)->holds : 0;
    for (uint32_t i = vector_length(machine, own); i-- > 0;) {
        Suspicion *hold = heap_at(machine, refs_in(machine, own)[i]);
        if (hold->subject == event->subject ||
            (is_string(hold->subject) && holds_of(machine, hold->subject) == holds))
            return hold;
    }
    return heap_at(machine, refs_in(machine, holds->suspicions)[0]);
}

// Ended holds are swept out together, and at once where a search would tell states apart by them.
static void end_hold(Machine *machine, Holds *holds, Suspicion *hold) {
    hold->given_back = true;
    holds->count--;
    while (
        vector_length(machine, holds->suspicions) &&
        ((const Suspicion *)heap_at(machine, refs_in(machine, holds->suspicions)[0]))->given_back)
        vector_drop_first(machine, holds->suspicions);
    uint32_t length = vector_length(machine, holds->suspicions);
    if (length <= (machine->chooser ? 1 : 2) * holds->count)
        return;
    Ref *all = refs_in(machine, holds->suspicions);
    for (uint32_t i = 0, kept = 0; i < length; i++)
        if (!((const Suspicion *)heap_at(machine, all[i]))->given_back)
            all[kept++] = all[i];
    vector_truncate(machine, holds->suspicions, holds->count);
}

void resources_on_return(Machine *machine, const Event *event) {
    Holds *holds = holds_of(machine, event->subject);
    bool is_named = is_string(event->subject);
    if (holds->count) {
        Suspicion *hold = hold_to_end(machine, holds, event);
        end_hold(machine, holds, hold);
        if (hold->related)
            refs_remove(machine, watch_of(machine, heap_at(machine, hold->related))->holds, hold);
        suspicion_clear(machine, &(Ref){ref_of(machine, hold)});
    } else if (!is_named) {
        holds->credits++;
    }
    if (is_named && !holds->count)
        item_set(machine, value_at(machine, ledger_of(machine)->opened), event->subject, UNBOUND);
}

// A task that returns something while it holds a resource hands that resource over, as
// wait_for(lock.acquire(), ...) does.
void resources_on_retrieval(Machine *machine, const Event *event) {
    Watch *watch = watch_of(machine, event->task);
    Value result = event->task->waitable.result;
    if (!event->actor || event->actor == event->task || result == NONE || is_exception(result))
        return;
    for (uint32_t i = 0; i < vector_length(machine, watch->holds); i++) {
        Suspicion *hold = heap_at(machine, refs_in(machine, watch->holds)[i]);
        entrust(machine, hold, event->actor);
        if (event->task->implicit)
            hold->task = hold->related;
    }
    watch->holds = 0;
}
