#include "check/undo/items.h"
#include "check/undo/obligations.h"
#include "check/undo/ownership.h"
#include "program/verbs.h"
#include "vm/objects/classes/class.h"
#include "vm/objects/model.h"

static bool takes_from_store(Machine *machine, Frame *frame, const Effect *take) {
    if (!(take->verb.closes & PAIR_ENTRY) || take->node->kind != NODE_ATTRIBUTE)
        return false;
    // Whoever names an entry of a dict means to be rid of it.
    Value store = peek(machine, frame, take->node->first);
    return !is_dict(store) && (is_container(store) || is_asyncios(store)) &&
           outlives_frame(machine, store, frame);
}

static bool returns_local(const Node *node, const void *index) {
    return node->kind == NODE_RETURN && node->first && names_local(node->first, index);
}

// It is returned or stored, by itself or as an argument of what is.
static bool hands_on_local(const Node *node, const void *index) {
    const Node *value = node->kind == NODE_RETURN ? node->first
                        : node->kind == NODE_ASSIGN && node->first->kind == NODE_ATTRIBUTE
                            ? node->second
                            : NULL;
    return value && (names_local(value, index) ||
                     node_contains(&(Node){.items = value->items}, names_local, index));
}

// `connect` and `open_channel` give something to close, where `start_run` may only give a record.
static bool opens_thing(const Machine *machine, uint32_t take) {
    const char *name = effect_callee_name(machine, take);
    name = strrchr(name, '.') ? strrchr(name, '.') + 1 : name + strspn(name, "?_");
    return NAME_IS_ONE_OF(name, "acquire", "connect", "launch", "open", "start") ||
           g_str_has_prefix(name, "open_") || g_str_has_prefix(name, "connect_");
}

// Any clean-up around the await may close it through another object, and so may a call that has
// been given it.
static bool has_no_other_keeper(Machine *machine, const Frame *frame, Value thing) {
    Calls calls = calls_in(routine_of(machine, frame));
    for (calls.end = frame->pc; calls_next(machine, &calls);)
        for (uint32_t i = 0;
             calls.call != awaited_node(machine, frame) && i < calls.call->items.count; i++) {
            const Node *argument = calls.call->items.at[i];
            if (peek(machine, frame, argument->kind == NODE_KEYWORD ? argument->first : argument) ==
                thing)
                return false;
        }
    return !region_around(machine, frame->pc, REGION_PROTECTED) &&
           !region_around(machine, frame->pc, REGION_HANDLER);
}

// A connection or a file that nobody holds is closed when it is collected, so that is only a risk.
static void note_item(Machine *machine, const Event *delivery, Frame *frame, uint32_t local) {
    Value item = frame->slots[local];
    SiteId taken_at = 0;
    uint32_t take = is_foreign(item) ? origin_of(machine, frame, item, &taken_at) : 0;
    if (!take)
        return;
    const Effect *effect = effect_at(machine, take - 1);
    bool is_opened = opens_thing(machine, take - 1) && has_no_other_keeper(machine, frame, item);
    if ((is_opened || takes_from_store(machine, frame, effect)) &&
        function_contains(machine->program, frame_function(machine, frame),
                          is_opened ? hands_on_local : returns_local, &local) &&
        !outlives_frame(machine, item, frame))
        obligation_add(machine,
                       &(Obligation){.object.state = HAZARD_DROPPED_RESULT,
                                     .site = taken_at,
                                     .skipped = frame_place(machine, frame)->site,
                                     .act = {take - 1, UNBOUND, UNBOUND, UNBOUND},
                                     .resource = item,
                                     .is_risk = is_opened && effect->verb.opens & PAIR_LINK},
                       delivery);
}

static bool names_waiter(const Machine *machine, Symbol name) {
    return name != NO_SYMBOL &&
           name_has_word(program_text(machine->program, name), "getter getters waiter waiters");
}

// Any other future is for a reply, which only this caller had a use for.
static bool waits_in_line(const Machine *machine, const Frame *frame, const Node *future) {
    for (Calls calls = calls_in(routine_of(machine, frame)); calls_next(machine, &calls);)
        if (strcmp(calls.name, "append") == 0 &&
            effect_callee(calls.call)->kind == NODE_ATTRIBUTE &&
            names_waiter(machine,
                         effect_name_of(machine->program, effect_callee(calls.call)->first)))
            return true;
    return names_waiter(machine, effect_name_of(machine->program, future));
}

// A waiter in a line is handed its item through a future, and then cancelled before it wakes.
static void note_item_handed_over(Machine *machine, const Event *delivery, const Frame *frame) {
    const Node *awaited = awaited_node(machine, frame);
    if (awaited && strcmp(called_name(machine, awaited), "wait_for") == 0 && awaited->items.count)
        awaited = awaited->items.at[0];
    Value future = awaited ? peek(machine, frame, awaited) : UNBOUND;
    const char *name = function_name(machine, frame_function(machine, frame));
    if (!is_asyncios(future) || strcmp(type_name_of(machine, future), "Future") != 0 ||
        !NAME_IS_ONE_OF(name + strspn(name, "_"), "acquire", "aenter__", "get", "getconn",
                        "get_connection") ||
        machine->code->instructions[frame->pc + 1].opcode == OP_POP ||
        !waits_in_line(machine, frame, awaited))
        return;
    Value item = ((const Waitable *)object_of(machine, future))->result;
    if (is_foreign(item))
        obligation_add(machine,
                       &(Obligation){.object.state = HAZARD_DROPPED_RESULT,
                                     .site = frame_place(machine, frame)->site,
                                     .skipped = frame_place(machine, frame)->site,
                                     .is_handed_over = true,
                                     .resource = item},
                       delivery);
}

void note_items_in_hand(Machine *machine, const Event *delivery) {
    note_item_handed_over(machine, delivery, users_frame(machine, machine->running));
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        for (uint32_t i = 0; i < routine_of(machine, frame)->local_count; i++)
            note_item(machine, delivery, heap_at(machine, ref_of(machine, frame)), i);
}
