#include "check/undo/holdings.h"
#include "check/undo/obligations.h"
#include "check/undo/ownership.h"
#include "program/verbs.h"

// A rate limiter is acquired and never released.
static bool is_hold(const Machine *machine, const Change *take) {
    if (take->act.object == UNBOUND ||
        !name_has_word(effect_callee_name(machine, take->act.effect), "acquire"))
        return false;
    for (uint32_t i = 0; i < machine->code->effects->len; i++)
        if (effect_at(machine, i)->verb.traits & VERB_CLEANS_UP &&
            effect_at(machine, i)->verb.closes & PAIR_LOAN &&
            receiver_name(machine, i) == receiver_name(machine, take->act.effect))
            return true;
    return false;
}

// Any clean-up around the await may release it, and a loop may be trying again.
static bool is_unguarded(const Machine *machine, const Frame *frame) {
    const Region *regions = machine->code->regions;
    for (uint32_t index = frame_place(machine, frame)->region; index; index = regions[index].parent)
        if (regions[index].kind != REGION_WITH)
            return false;
    return true;
}

static bool opens_block(const Node *node, const void *callee) {
    return (node->kind == NODE_ASYNC_WITH || node->kind == NODE_WITH) &&
           node->first->kind == NODE_CALL && effect_callee(node->first) == callee;
}

static void note_holding(Machine *machine, const Event *delivery, const Frame *frame,
                         const Change *take) {
    const Place *place = effect_place(machine, take->act.effect);
    const Effect *effect = effect_at(machine, take->act.effect);
    if (place->function != frame_function(machine, frame) || effect->pc > frame->pc ||
        call_is_under_way(machine, take->act.effect) || !is_hold(machine, take) ||
        is_managed(machine, frame, take->act.object) ||
        function_contains(machine->program, place->function, opens_block, effect->node))
        return;
    obligation_add(machine,
                   &(Obligation){.object.state = HAZARD_LEAKED_RESOURCE,
                                 .site = place->site,
                                 .skipped = frame_place(machine, frame)->site,
                                 .act = {take->act.effect, UNBOUND, UNBOUND, UNBOUND},
                                 .resource = UNBOUND,
                                 .is_holding = true},
                   delivery);
}

void note_holdings(Machine *machine, const Event *delivery) {
    Ref changes = changes_of(machine);
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        for (uint32_t i = 0; is_unguarded(machine, frame) && i < vector_length(machine, changes);
             i++)
            if (change_at(machine, changes, i)->object.state == CHANGE_TAKE)
                note_holding(machine, delivery, frame, change_at(machine, changes, i));
}
