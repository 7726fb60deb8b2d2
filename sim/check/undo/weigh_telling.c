// Whether others are owed word of how the call has ended.
#include "check/undo/placement.h"
#include "check/undo/weigh.h"
#include "vm/objects/model.h"

// A function that has cleared the event answers for it alone.
static bool is_set_by_another(const Machine *machine, uint32_t set) {
    if (routine_calls(machine, &machine->code->routines[effect_place(machine, set)->function],
                      "clear"))
        return false;
    for (uint32_t i = 0; i < machine->code->effects->len; i++)
        if (effect_at(machine, i)->verb.traits & VERB_SETS_EVENT &&
            receiver_name(machine, i) == receiver_name(machine, set) &&
            effect_place(machine, i)->function != effect_place(machine, set)->function &&
            machine->program->functions[effect_place(machine, i)->function].kind ==
                FUNCTION_COROUTINE)
            return true;
    return false;
}

// `gate.clear()`, a sleep, and `gate.set()`: the event stands for nothing that the cancel has kept
// from happening.
static bool ends_own_pause(Machine *machine, const Undo *undo) {
    const Frame *frame = undo_frame(machine, undo);
    Calls calls = calls_in(routine_of(machine, frame));
    if (!undo->is_direct || undo->supposition != SUPPOSE_RETURN || undo->pc < frame->pc ||
        undo->act.object == UNBOUND ||
        !g_str_has_prefix(called_name(machine, awaited_node(machine, frame)), "sleep"))
        return false;
    for (calls.end = frame->pc; calls_next(machine, &calls);)
        if (strcmp(calls.name, "clear") == 0 &&
            peek_receiver(machine, frame, calls.call) == undo->act.object)
            return true;
    return false;
}

bool weigh_telling(Machine *machine, const Undo *undo, Evidence evidence, Obligation *obligation) {
    const Frame *frame = undo_frame(machine, undo);
    Verb verb = effect_at(machine, undo->act.effect)->verb;
    obligation->resource = undo->act.object;
    obligation->site = undo_site(machine, undo);
    if (verb.traits & VERB_FAILS_WAITER)
        return obligation->handler && was_there(machine, undo);
    if (verb.traits & VERB_SETS_EVENT && !obligation->handler && ends_own_pause(machine, undo)) {
        obligation->object.state = HAZARD_HALF_DONE_STATE;
        return true;
    }
    if (region_around(machine, frame->pc, REGION_LOOP) || !undo->is_direct ||
        !was_there(machine, undo))
        return false;
    if (obligation->handler)
        return undo->supposition == SUPPOSE_ERROR;
    Symbol event = receiver_name(machine, undo->act.effect);
    obligation->object.state =
        evidence.follows_error ? HAZARD_BYPASSED_CLEANUP : HAZARD_HALF_DONE_STATE;
    return verb.traits & VERB_SETS_EVENT && undo->supposition == SUPPOSE_RETURN &&
           !region_around(machine, frame->pc, REGION_HANDLER) &&
           !region_around(machine, frame->pc, REGION_FINALLY) && event != NO_SYMBOL &&
           (evidence.follows_error ||
            (!is_cleaning_up(machine, frame) && !is_set_by_another(machine, undo->act.effect))) &&
           name_has_word(program_text(machine->program, event),
                         "done finished complete completed closed stopped exited idle");
}
