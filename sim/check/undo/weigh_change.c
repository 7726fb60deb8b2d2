// Whether a change that the task has made is one that it has to take back.
#include "check/undo/ownership.h"
#include "check/undo/placement.h"
#include "check/undo/weigh.h"
#include "vm/objects/model.h"

// What tells others that the call is under way: True, a constant, or a future or event to wait on.
// Any other value is data, which the call was free to keep.
static bool is_flag(const Machine *machine, const Change *change) {
    Value value = change->act.value;
    if (is_lowered(machine, value))
        return value == VALUE_FALSE && change->before == VALUE_TRUE;
    const Node *source = effect_at(machine, change->act.effect)->amount;
    if (!source)
        return false;
    return is_asyncios(value) || literal_value(source) != UNBOUND ||
           (source->kind == NODE_ATTRIBUTE || source->kind == NODE_GLOBAL
                ? g_ascii_isupper(*program_text(machine->program, source->symbol))
                : source->kind == NODE_LOCAL && !machine->program->is_scan);
}

// Any value counts if the function had saved the old one to restore it, or mends it after an error.
static bool is_put_back(const Machine *machine, const Undo *undo, const Change *change) {
    const Node *source = effect_at(machine, undo->act.effect)->amount;
    return machine->program->is_scan && undo->is_direct && source &&
           undo->supposition != SUPPOSE_NAMED_ERROR &&
           ((source->kind == NODE_LOCAL && undo->act.value == change->before) ||
            (later_handler(machine, undo) && literal_value(source) == UNBOUND));
}

// Nothing is known of what such a container held, but what the function deletes again was an entry.
static bool is_entry_of_unknown(const Machine *machine, const Undo *undo) {
    return machine->program->is_scan && is_unknown(undo->act.object) && undo->is_direct &&
           undo->act.value == UNBOUND;
}

// `offset -= skipped` and `offset += size` move a position, and neither takes the other back.
static bool are_other_amounts(const Machine *machine, uint32_t left, uint32_t right) {
    const Node *first = effect_at(machine, left)->amount;
    const Node *second = effect_at(machine, right)->amount;
    Symbol one = first ? effect_name_of(machine->program, first) : NO_SYMBOL;
    Symbol other = second ? effect_name_of(machine->program, second) : NO_SYMBOL;
    return effect_at(machine, right)->step && one != NO_SYMBOL && other != NO_SYMBOL &&
           one != other &&
           effect_place(machine, left)->function == effect_place(machine, right)->function;
}

// What a coroutine has done and returned from, it meant to leave so. Only the function that made a
// change, or called a helper to, answers for it.
static bool is_answerable(const Machine *machine, const Undo *undo, const Change *change) {
    FunctionId maker = effect_place(machine, change->act.effect)->function;
    const Frame *frame = undo_frame(machine, undo);
    // One that lies further on is an earlier call's.
    bool is_own = maker == frame_function(machine, frame) &&
                  (effect_at(machine, change->act.effect)->pc < frame->pc ||
                   region_around(machine, frame->pc, REGION_LOOP) ||
                   region_around(machine, frame->pc, REGION_FOR));
    bool is_helpers = machine->program->functions[maker].kind == FUNCTION_PLAIN &&
                      change->coroutine == frame_function(machine, frame);
    switch ((ChangeKind)change->object.state) {
    case CHANGE_COUNT:
        return !are_other_amounts(machine, change->act.effect, undo->act.effect);
    case CHANGE_VALUE:
        // What only the next call puts back is left for that call to read.
        if (!undo->is_direct && effect_place(machine, undo->act.effect)->function == maker &&
            is_own)
            return false;
        return is_own ? is_flag(machine, change) || is_entry_of_unknown(machine, undo) ||
                            is_put_back(machine, undo, change)
                      : is_helpers &&
                            (change->act.value == VALUE_TRUE || later_handler(machine, undo));
    case CHANGE_ENTRY:
        // One that is made on a miss is a cache's.
        if (machine->program->is_scan && undo->is_by_caller &&
            effect_at(machine, change->act.effect)->is_in_handler)
            return false;
        return is_own || (is_helpers && undo->act.key != UNBOUND && !is_object(undo->act.value));
    default:
        return is_own || (is_helpers && !machine->program->is_scan);
    }
}

// Whoever wakes the waiters may well pass over one that was cancelled.
static bool is_place_in_line(Machine *machine, const Frame *frame, const Change *change) {
    const Node *awaited = awaited_node(machine, frame);
    Value key = change->act.key;
    return change->object.state == CHANGE_ENTRY &&
           (is_asyncios(key) || has_type(key, TYPE_TUPLE) ||
            (awaited &&
             key == (awaited->kind == NODE_CALL ? peek_receiver : peek)(machine, frame, awaited)));
}

// An object that has started itself, and serves until something makes it stop, is stopped by
// whoever cancels it.
static bool ends_own_service(const Machine *machine, const Undo *undo, const Change *change) {
    const Frame *frame = undo_frame(machine, undo);
    const Region *loop = region_around(machine, undo->pc, REGION_LOOP);
    return machine->program->is_scan && change->act.object == frame->slots[0] && loop &&
           loop != region_around(machine, effect_at(machine, change->act.effect)->pc, REGION_LOOP);
}

// `if not self.connected: await self.connect()` is meant to outlast the call. A handler for a
// broken link speaks for a cancel only once something has been sent on it.
static bool is_link_on_demand(const Machine *machine, const Undo *undo, const Change *change) {
    const Frame *frame = undo_frame(machine, undo);
    Ref changes = changes_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, changes); i++)
        if (change_at(machine, changes, i)->object.state == CHANGE_REQUEST &&
            change_at(machine, changes, i)->coroutine == change->coroutine)
            return false;
    Symbol name = machine->program->functions[frame_function(machine, frame)].name;
    return undo->supposition == SUPPOSE_NAMED_ERROR && change->act.object == frame->slots[0] &&
           !verb_of(machine->program, name).opens;
}

bool weigh_change(Machine *machine, const Undo *undo, Obligation *obligation) {
    const Change *change = heap_at(machine, undo->change);
    Frame *frame = heap_at(machine, undo->frame);
    const Place *place = effect_place(machine, change->act.effect);
    bool is_take = change->object.state == CHANGE_TAKE;
    if (!is_answerable(machine, undo, change) ||
        (is_take &&
         (is_managed(machine, frame, change->act.object) ||
          ends_own_service(machine, undo, change) || is_link_on_demand(machine, undo, change))) ||
        (undo->is_by_caller && is_place_in_line(machine, frame, change)) ||
        (change->object.state == CHANGE_VALUE && later_handler(machine, undo) &&
         !(undo->is_raised_on && undo->supposition != SUPPOSE_LATER_ERROR)))
        return false;
    obligation->object.state = is_take ? HAZARD_LEAKED_RESOURCE : HAZARD_HALF_DONE_STATE;
    obligation->site = place->function == frame_function(machine, frame) ? place->site
                       : undo->is_by_caller ? frame_place(machine, frame)->site
                                            : undo_site(machine, undo);
    obligation->resource = change->act.object != UNBOUND ? change->act.object : change->act.key;
    return is_take || outlives_frame(machine, change->act.object, frame);
}
