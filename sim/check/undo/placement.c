#include "check/undo/placement.h"

const Frame *undo_frame(const Machine *machine, const Undo *undo) {
    return heap_at(machine, undo->frame);
}

SiteId undo_site(const Machine *machine, const Undo *undo) {
    return undo->is_by_caller ? effect_place(machine, undo->act.effect)->site
                              : machine->code->places[undo->pc].site;
}

bool is_in_interrupted(const Machine *machine, const Undo *undo, RegionKind kind) {
    const Region *block = region_around(machine, undo->pc, kind);
    return block && block == region_around(machine, undo_frame(machine, undo)->pc, kind);
}

const Region *later_handler(const Machine *machine, const Undo *undo) {
    return is_in_interrupted(machine, undo, REGION_HANDLER)
               ? NULL
               : region_around(machine, undo->pc, REGION_HANDLER);
}

const Node *try_with(const Machine *machine, uint32_t pc, const Node *handler) {
    const Region *regions = machine->code->regions;
    for (uint32_t index = machine->code->places[pc].region; index; index = regions[index].parent)
        for (uint32_t i = 0;
             regions[index].kind == REGION_CATCH && i < regions[index].node->items.count; i++)
            if (regions[index].node->items.at[i] == handler)
                return regions[index].node;
    return NULL;
}

bool has_own_way_with_cancel(const Machine *machine, const Node *try) {
    for (uint32_t i = 0; i < try->items.count; i++) {
        const Node *handler = try->items.at[i];
        bool only_raises = handler->body.count == 1 && handler->body.at[0]->kind == NODE_RAISE;
        if (!only_raises && node_names_class(machine, handler->first, CLASS_CANCELLED_ERROR))
            return true;
    }
    return false;
}

bool handler_retries(const Machine *machine, const Region *handler) {
    const Region *regions = machine->code->regions;
    const Region *around = &regions[handler->parent];
    while (around != regions && around->kind > REGION_FOR)
        around = &regions[around->parent];
    return around != regions && handler->node->body.count && !handler_ends_in_raise(handler->node);
}

bool is_cleaning_up(const Machine *machine, const Frame *frame) {
    return name_closes(function_name(machine, frame_function(machine, frame)));
}

bool is_on_attribute(const Machine *machine, const Undo *undo) {
    const Node *node = effect_at(machine, undo->act.effect)->node;
    return node->kind == NODE_ATTRIBUTE && node->first->kind == NODE_ATTRIBUTE;
}

bool was_there(const Machine *machine, const Undo *undo) {
    return undo->act.object != UNBOUND ||
           (machine->program->is_scan && is_on_attribute(machine, undo));
}
