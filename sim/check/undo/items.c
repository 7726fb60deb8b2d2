#include "check/undo/items.h"
#include "check/undo/obligations.h"
#include "check/undo/ownership.h"
#include "vm/objects/classes/class.h"
#include "vm/objects/model.h"

static bool returns_local(const Node *node, const void *index) {
    return node->kind == NODE_RETURN && node->first && node->first->kind == NODE_LOCAL &&
           !node->first->depth && node->first->index == *(const uint32_t *)index;
}

static bool takes_from_store(Machine *machine, Frame *frame, const Effect *take) {
    if (!(take->verb.closes & PAIR_ENTRY) || take->node->kind != NODE_ATTRIBUTE)
        return false;
    // Whoever names an entry of a dict means to be rid of it.
    Value store = peek(machine, frame, take->node->first);
    return !is_dict(store) && (is_container(store) || is_asyncios(store)) &&
           outlives_frame(machine, store, frame);
}

static void note_item(Machine *machine, const Event *delivery, Frame *frame, uint32_t local) {
    Value item = frame->slots[local];
    SiteId taken_at = 0;
    uint32_t take = is_foreign(item) ? origin_of(machine, frame, item, &taken_at) : 0;
    if (take && takes_from_store(machine, frame, effect_at(machine, take - 1)) &&
        function_contains(machine->program, frame_function(machine, frame), returns_local,
                          &local) &&
        !outlives_frame(machine, item, frame))
        obligation_add(machine,
                       &(Obligation){.object.state = HAZARD_DROPPED_RESULT,
                                     .site = taken_at,
                                     .skipped = frame_place(machine, frame)->site,
                                     .act = {take - 1, UNBOUND, UNBOUND, UNBOUND},
                                     .resource = item},
                       delivery);
}

void note_items_in_hand(Machine *machine, const Event *delivery) {
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        for (uint32_t i = 0; i < routine_of(machine, frame)->local_count; i++)
            note_item(machine, delivery, heap_at(machine, ref_of(machine, frame)), i);
}
