// Who holds each lock, permit and `open`. A hold is a suspicion of a leak until it is given back.
#include "check/hazard_ledger.h"
#include "check/source.h"
#include "vm/core/call.h"
#include "vm/core/chooser.h"
#include "vm/objects/classes/class.h"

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
    SiteId site = event->kind == EVENT_OPENED ? event->site : machine_site(machine);
    Suspicion *hold = suspicion_new(
        machine, &(Finding){HAZARD_LEAKED_RESOURCE, event->task, site,
                            event->seq || !event->task ? event->seq : event->task->milestone,
                            event->subject, false, false});
    refs_push(machine, &holds->suspicions, hold);
    holds->count++;
    entrust(machine, hold, event->task);
}

// The task's own latest hold of the resource, or NULL.
static Suspicion *own_hold(Machine *machine, const Holds *holds, const Event *event) {
    Ref own = event->task && event->task->watch ? watch_of(machine, event->task)->holds : 0;
    for (uint32_t i = vector_length(machine, own); i-- > 0;) {
        Suspicion *hold = heap_at(machine, refs_in(machine, own)[i]);
        if (hold->subject == event->subject ||
            (is_string(hold->subject) && holds_of(machine, hold->subject) == holds))
            return hold;
    }
    return NULL;
}

// The one that the task was started to release, else the oldest.
static Suspicion *anothers_hold(Machine *machine, const Holds *holds, const Task *task) {
    enum {
        MOST_SEARCHED = 64
    };
    const Ref *all = refs_in(machine, holds->suspicions);
    for (uint32_t i = 0; task && i < MIN(vector_length(machine, holds->suspicions), MOST_SEARCHED);
         i++) {
        Suspicion *hold = heap_at(machine, all[i]);
        if (hold->heir == ref_of(machine, task) && !hold->given_back)
            return hold;
    }
    if (holds->count > 1 && machine->chooser && machine->chooser->note_need)
        machine->chooser->note_need(machine->chooser, machine, value_of(machine, holds));
    return heap_at(machine, all[0]);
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

// A hold that a caller took is not the one that this function meant to give back.
static bool was_taken_here(const Machine *machine, const Suspicion *hold) {
    const Site *sites = machine->program->sites;
    return sites[hold->site].function == sites[machine_site(machine)].function;
}

void resources_on_return(Machine *machine, const Event *event) {
    Holds *holds = holds_of(machine, event->subject);
    bool is_named = is_string(event->subject);
    Suspicion *hold = own_hold(machine, holds, event);
    if (!is_named && !holds->signals && event->task && !(hold && was_taken_here(machine, hold)))
        errors_on_unheld_release(machine, event);
    if (holds->count) {
        hold = hold ? hold : anothers_hold(machine, holds, event->task);
        end_hold(machine, holds, hold);
        if (hold->related)
            refs_remove(machine, watch_of(machine, heap_at(machine, hold->related))->holds, hold);
        suspicion_clear(machine, &(Ref){ref_of(machine, hold)});
    } else if (!is_named) {
        holds->credits++;
        holds->signals = true;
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

// The task's latest hold for whose release nothing is arranged yet, or NULL.
static Suspicion *unassigned_hold(Machine *machine, const Task *task, Value resource) {
    Ref own = task && task->watch ? ((const Watch *)heap_at(machine, task->watch))->holds : 0;
    for (uint32_t i = vector_length(machine, own); i-- > 0;) {
        Suspicion *hold = heap_at(machine, refs_in(machine, own)[i]);
        if (!hold->heir && !hold->is_scheduled &&
            (resource == UNBOUND || hold->subject == resource))
            return hold;
    }
    return NULL;
}

static bool may_release(const Machine *machine, FunctionId function) {
    const Routine *routine = &machine->code->routines[function];
    return routine->may_wake && routine_calls(machine, routine, "release");
}

void resources_on_creation(Machine *machine, const Event *event) {
    if (!event->actor || !event->actor->watch)
        return;
    const Frame *frame = users_innermost(machine, event->task);
    Suspicion *hold = frame && may_release(machine, frame_function(machine, frame))
                          ? unassigned_hold(machine, event->actor, UNBOUND)
                          : NULL;
    if (hold) {
        hold->heir = ref_of(machine, event->task);
        watch_of(machine, event->task); // which is to say how it ended
    }
}

void resources_on_scheduling(Machine *machine, const Event *event) {
    Value function = event->subject;
    Value receiver =
        has_type(function, TYPE_BOUND_METHOD) ? bound_method_self(machine, function) : UNBOUND;
    Suspicion *hold = receiver == UNBOUND ? NULL : unassigned_hold(machine, event->task, receiver);
    function = innermost_callable(machine, function);
    if (!hold && (has_type(function, TYPE_FUNCTION) || has_type(function, TYPE_CLOSURE)) &&
        may_release(machine, function_of(machine, function)))
        hold = unassigned_hold(machine, event->task, UNBOUND);
    if (hold)
        hold->is_scheduled = true;
}

// An unknown protocol closes the connection that it came with.
void resources_on_unknown_close(Machine *machine, SiteId taken_at) {
    const Site *sites = machine->program->sites;
    Suspicion *hold = unassigned_hold(machine, machine->task, UNBOUND);
    if (hold && is_string(hold->subject) && sites[hold->site].line == sites[taken_at].line &&
        sites[hold->site].function == sites[taken_at].function)
        hold->is_scheduled = true;
}

// Only the end of the program kept it from releasing.
static bool was_to_release(Machine *machine, Task *heir) {
    return heir && (!heir->finished || (heir->watch && watch_of(machine, heir)->was_torn_down));
}

bool hold_has_leaked(Machine *machine, const Suspicion *hold, Outcome outcome) {
    const Task *keeper = heap_at_or_null(machine, hold->related);
    if (!keeper || (outcome == OUTCOME_RUNNING && !ledger_of(machine)->is_endless))
        return false;
    // A timeout that cancels its own task leaves the lock with a task that goes on.
    if (!keeper->finished)
        return outcome == OUTCOME_RUNNING && !hold->heir && wake_up_is_owed(machine, hold->subject);
    if (outcome == OUTCOME_RUNNING)
        return !hold->heir || ((const Task *)heap_at(machine, hold->heir))->finished;
    return outcome == OUTCOME_DEADLOCK ||
           (!hold->is_scheduled && !was_to_release(machine, heap_at_or_null(machine, hold->heir)));
}

bool resource_is_leaked(Machine *machine, Value resource) {
    Outcome outcome = machine->state.outcome;
    FOR_EACH_SUSPICION (machine, hold)
        if (hold->object.state == HAZARD_LEAKED_RESOURCE && hold->subject == resource &&
            hold_has_leaked(machine, hold, outcome))
            return true;
    return false;
}
