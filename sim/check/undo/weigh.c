#include "check/undo/weigh.h"
#include "check/undo/placement.h"

static bool is_in_try_with_own_way(const Machine *machine, uint32_t pc) {
    const Region *regions = machine->code->regions;
    for (uint32_t index = machine->code->places[pc].region; index; index = regions[index].parent)
        if (regions[index].kind == REGION_CATCH &&
            has_own_way_with_cancel(machine, regions[index].node))
            return true;
    return false;
}

// A handler of more than timeouts is for a link that has broken, and one that may try again stops
// only when it has judged its peer. Neither says what a cancel needs, unless the link is being
// made.
static bool is_about_the_wait(const Machine *machine, const Undo *undo, const Region *handler) {
    const Node *classes = handler->node->first;
    const Function *function =
        &machine->program->functions[frame_function(machine, undo_frame(machine, undo))];
    if (!node_names_class(machine, classes, CLASS_TIMEOUT_ERROR) &&
        !node_names_class(machine, classes, CLASS_OS_TIMEOUT_ERROR))
        return false;
    bool is_heartbeat = !undo->change && region_around(machine, undo->pc, REGION_LOOP) &&
                        machine->program->is_scan &&
                        !verb_of(machine->program, function->name).opens;
    return !handler_retries(machine, handler) && !is_heartbeat &&
           (classes->kind != NODE_TUPLE || undo->change ||
            verb_of(machine->program, function->name).opens);
}

static bool is_bypassed(const Machine *machine, const Undo *undo, const Region *handler,
                        Evidence evidence) {
    const Node *try = try_with(machine, undo_frame(machine, undo)->pc, handler->node);
    if (!try || has_own_way_with_cancel(machine, try) || !handler->node->first ||
        node_names_class(machine, handler->node->first, CLASS_BASE_EXCEPTION))
        return false;
    return undo->supposition == SUPPOSE_ERROR ||
           (undo->supposition == SUPPOSE_NAMED_ERROR && undo->is_direct &&
            !is_in_try_with_own_way(machine, undo_frame(machine, undo)->pc)) ||
           (undo->supposition == SUPPOSE_TIMEOUT && evidence.is_given_back) ||
           (undo->supposition == SUPPOSE_TIMEOUT && is_about_the_wait(machine, undo, handler) &&
            (undo->change || !is_in_try_with_own_way(machine, undo_frame(machine, undo)->pc)));
}

// The exit of a `with` that the task had not entered gives back only what its entry takes.
static bool is_in_later_exit(const Machine *machine, const Undo *undo) {
    const Region *regions = machine->code->regions;
    const Region *exit = &regions[machine->code->places[undo->pc].region];
    if (exit->kind != REGION_EXIT)
        return false;
    for (uint32_t index = frame_place(machine, undo_frame(machine, undo))->region; index;
         index = regions[index].parent)
        if (regions[index].node == exit->node)
            return false;
    return true;
}

bool weigh_undo(Machine *machine, const Undo *undo, Evidence evidence, Obligation *obligation) {
    if (!undo->frame || is_in_later_exit(machine, undo))
        return false;
    *obligation =
        (Obligation){.change = undo->change, .skipped = undo_site(machine, undo), .act = undo->act};
    const Region *handler = later_handler(machine, undo);
    if (handler && is_bypassed(machine, undo, handler, evidence))
        obligation->handler = handler->site;
    else if (handler ? undo->supposition != SUPPOSE_LATER_ERROR ||
                           try_with(machine, undo_frame(machine, undo)->pc, handler->node)
                     : undo->supposition != SUPPOSE_RETURN)
        return false;
    if (!(undo->change ? weigh_change(machine, undo, obligation)
                       : weigh_release(machine, undo, evidence, obligation)))
        return false;
    if (obligation->handler) {
        obligation->object.state = HAZARD_BYPASSED_CLEANUP;
        obligation->site = obligation->handler;
    } else if (machine->program->is_open && is_in_interrupted(machine, undo, REGION_FINALLY)) {
        // It is in a `finally` already, so the await before it is what has to change.
        obligation->object.state = HAZARD_INTERRUPTED_CLEANUP;
        obligation->site = obligation->skipped;
    }
    return true;
}

static bool leaves(const Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == NODE_RAISE || node->kind == NODE_RETURN || node->kind == NODE_BREAK;
}

bool weigh_round_of_cleanups(const Machine *machine, uint32_t caught_at, Obligation *obligation) {
    const Frame *frame = users_frame(machine, machine->running);
    const Region *handler = caught_at ? region_around(machine, caught_at, REGION_HANDLER) : NULL;
    const Node *try = handler ? try_with(machine, frame->pc, handler->node) : NULL;
    const Region *loop = try ? region_around(machine, caught_at, REGION_FOR) : NULL;
    if (!loop || loop->node->kind != NODE_FOR || !is_cleaning_up(machine, frame) ||
        !handler->node->first || node_contains(handler->node, leaves, NULL))
        return false;
    for (uint32_t i = 0; i < try->items.count; i++)
        if (node_names_class(machine, try->items.at[i]->first, CLASS_CANCELLED_ERROR) ||
            node_names_class(machine, try->items.at[i]->first, CLASS_BASE_EXCEPTION))
            return false;
    *obligation = (Obligation){.object.state = HAZARD_BYPASSED_CLEANUP,
                               .site = handler->site,
                               .handler = handler->site,
                               .skipped = loop->site,
                               .is_round = true};
    return true;
}
