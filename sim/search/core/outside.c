#include "search/core/outside.h"

#include "vm/core/memory/vector.h"

bool outside_remains(const Walker *walker) {
    for (uint32_t index = ALLOWED_CANCELS; index < walker->allowed->len; index++)
        if (index != ALLOWED_DEPARTURES && walker_allowed(walker)[index] > 0)
            return true;
    return false;
}

typedef struct Offer {
    uint32_t allowance; // the one that it uses up
    Task *target;       // of a cancel
} Offer;

// Returns how many events are on offer, or stops at the `wanted`th, counting from 1.
static uint32_t count_offers(Walker *walker, uint32_t wanted, Offer *offer) {
    Machine *machine = walker->machine;
    const int64_t *allowed = walker_allowed(walker);
    uint32_t count = 0;
    for (Ref ref = allowed[ALLOWED_CANCELS] > 0 ? machine->state.first_task : 0; ref;) {
        Task *task = heap_at(machine, ref);
        *offer = (Offer){ALLOWED_CANCELS, task};
        if (!task->internal && names_look_up(walker->names, machine, task)->is_target &&
            ++count == wanted)
            return count;
        ref = task->next;
    }
    for (uint32_t index = ALLOWED_INTERRUPTS; index < walker->allowed->len; index++) {
        *offer = (Offer){index, NULL};
        if (allowed[index] > 0 && ++count == wanted)
            return count;
    }
    return count;
}

static void note_event(Walker *walker, Offer offer, const External *external, bool after_timers) {
    Note *note = journal_add(walker->journal, NOTE_OUTSIDE, walker->machine, &walker->timing);
    note->option = offer.target ? OUTSIDE_CANCEL : external ? OUTSIDE_EXTERNAL : OUTSIDE_INTERRUPT;
    note->after_timers = after_timers;
    if (offer.target)
        task_write_name(walker->machine, offer.target, note->name);
    else if (external)
        g_string_assign(note->name, external->name);
}

Task *outside_target(Walker *walker, uint32_t option) {
    Offer offer = {0};
    count_offers(walker, option, &offer);
    return offer.target;
}

void outside_happen(Walker *walker, uint32_t option, bool after_timers) {
    Machine *machine = walker->machine;
    Offer offer = {0};
    count_offers(walker, option, &offer);
    const External *external =
        offer.allowance >= ALLOWED_FIRST_EXTERNAL
            ? &walker->plan->scenario->explore.externals[offer.allowance - ALLOWED_FIRST_EXTERNAL]
            : NULL;
    walker_allowed(walker)[offer.allowance]--;
    walker_allowed(walker)[ALLOWED_SIMPLICITY] -= COST_OF_EVENT;
    walker->cancelled |= offer.target != NULL;
    if (walker->journal)
        note_event(walker, offer, external, after_timers);
    if (offer.target)
        machine_cancel(machine, offer.target);
    else if (external)
        machine_call_external(machine, external->handler);
    else
        machine_interrupt(machine);
    checker_after_callback(walker->checker, machine);
}

uint32_t outside_count_options(Walker *walker) {
    Offer offer;
    uint32_t count = outside_remains(walker) ? count_offers(walker, 0, &offer) : 0;
    walker->offered += count;
    return 1 + count;
}

uint32_t outside_offer(Walker *walker, bool after_timers) {
    // Only the ends of transitions are compared, so a longer burst would be tried in every length
    // and order.
    enum {
        LONGEST_BURST = 4
    };
    for (uint32_t events = 0; walker->machine->state.outcome == OUTCOME_PENDING &&
                              !(walker->plan->ruled_out & SUBTLE_PLACING);
         events++) {
        uint32_t count = outside_count_options(walker);
        walker->is_mid_burst = count > 1 && events == LONGEST_BURST;
        if (count == 1 || walker->is_mid_burst)
            break;
        uint32_t option = decide(&walker->decisions, DECISION_OUTSIDE, count);
        if (option == 0)
            return walker->decisions.position;
        outside_happen(walker, option, after_timers);
        if (walker->journal)
            walker->journal->has_event_between_callbacks = true;
    }
    return 0;
}

// Any instant of the idle wait, its two ends included.
static Instant instant_while_idle(Walker *walker, bool interrupt_is_ahead) {
    Machine *machine = walker->machine;
    Timing *timing = &walker->timing;
    Instant instant = timing_vary(timing, machine->state.now, 0, UNBOUNDED, PREFER_MIDDLE);
    const Timer *timers = vector_items(machine, machine->state.timers, sizeof(Timer));
    for (uint32_t i = 0; i < vector_length(machine, machine->state.timers); i++)
        timing_require(timing, instant, timers[i].deadline, 0);
    if (machine->until_ns >= 0 && !walker->plan->until_is_free)
        timing_require(timing, instant, instant_of(machine->until_ns), 0);
    if (machine_expects_interrupt(machine))
        timing_require(timing, instant, instant_of(machine->interrupt_ns), -interrupt_is_ahead);
    return instant;
}

bool outside_wait(Walker *walker) {
    Machine *machine = walker->machine;
    // A wait that reaches the scenario's own Ctrl-C ends with it, and only then can an event come.
    bool interrupt_is_ahead =
        machine_expects_interrupt(machine) &&
        timing_decide(&walker->timing, machine->state.now, instant_of(machine->interrupt_ns), -1);
    uint32_t option = decide(&walker->decisions, DECISION_OUTSIDE, outside_count_options(walker));
    if (option == 0) {
        machine_wait(machine);
        return interrupt_is_ahead && machine->state.interrupted;
    }
    machine_advance(machine, instant_while_idle(walker, interrupt_is_ahead));
    if (machine->state.outcome == OUTCOME_PENDING)
        outside_happen(walker, option, false);
    return true;
}
