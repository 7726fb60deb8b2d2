#include "check/undo/act.h"
#include "vm/core/call.h"
#include "vm/core/chooser.h"
#include "vm/objects/classes/class.h"

enum {
    // A search by identity looks at this many of a container's latest items.
    ITEMS_SEARCHED = 64
};

static Value receiver_of(const Machine *machine, Value callee) {
    if (has_type(callee, TYPE_BOUND_METHOD))
        return bound_method_self(machine, callee);
    return is_unknown(callee) ? unknown_receiver(machine, callee) : UNBOUND;
}

static Act call_act(Machine *machine, uint32_t index, const Value *operands) {
    const Effect *effect = effect_at(machine, index);
    Act act = {.effect = index};
    if (effect->kind == EFFECT_METHOD)
        act.object = operands[0];
    else if (effect->first_argument)
        act.object = receiver_of(machine, operands[0]);
    Value argument =
        effect->first_argument < effect->operand_count ? operands[effect->first_argument] : UNBOUND;
    if (!effect->is_spread)
        act.key = argument;
    else if (sequence_count(machine, argument))
        act.key = sequence_values(machine, argument)[0];
    return act;
}

Act act_of(Machine *machine, const Event *event) {
    const Effect *effect = effect_at(machine, event->reason);
    Frame *frame = (Frame *)machine->running;
    const Value *operands = frame->slots + frame->extent.end - effect->operand_count;
    if (effect_is_call(effect))
        return call_act(machine, event->reason, operands);
    if (effect->kind != EFFECT_VARIABLE)
        return (Act){event->reason, operands[1], operands[2], operands[0]};
    for (uint32_t level = 0; level < effect->node->depth; level++)
        frame = heap_at(machine, frame->outer);
    return (Act){event->reason, effect->node->kind == NODE_GLOBAL ? NONE : value_of(machine, frame),
                 integer_value(effect->node->index), operands[0]};
}

// A search may have forgotten the value, and must then keep it.
static void look_at(const Machine *machine, Value value) {
    if (is_varying(value) && machine->chooser->note_need)
        machine->chooser->note_need(machine->chooser, (Machine *)machine, value);
}

static bool is_plain_data(Value value) {
    return is_integer(value) || is_string(value) || is_varying(value);
}

bool is_same(const Machine *machine, Value left, Value right) {
    if (left == right)
        return true;
    if (is_plain_data(left) && is_plain_data(right) && !are_told_apart(machine, left, right)) {
        look_at(machine, left);
        look_at(machine, right);
    }
    if (is_string(left) && is_string(right))
        return chars_equal(string_chars(machine, left), string_chars(machine, right));
    // Each reading of a method makes a new object.
    if (has_type(left, TYPE_BOUND_METHOD) && has_type(right, TYPE_BOUND_METHOD))
        return bound_method_self(machine, left) == bound_method_self(machine, right) &&
               innermost_callable((Machine *)machine, left) ==
                   innermost_callable((Machine *)machine, right);
    if (!has_type(left, TYPE_TUPLE) || !has_type(right, TYPE_TUPLE))
        return false;
    size_t count = sequence_count(machine, left);
    return count == sequence_count(machine, right) &&
           (!count || memcmp(sequence_values(machine, left), sequence_values(machine, right),
                             count * sizeof(Value)) == 0);
}

bool is_container(Value value) {
    return has_type(value, TYPE_LIST) || has_type(value, TYPE_DEQUE) || is_dict(value) ||
           is_set(value);
}

static Value table_peek(Machine *machine, Value self, Value key) {
    const Table *table = table_of(machine, self);
    uint32_t end = table_end(machine, table);
    if (!(table->object.flags & TABLE_MIXED) && (is_integer(key) || is_string(key)))
        return table_get(machine, self, key);
    for (uint32_t i = end; i-- > 0 && end - i <= ITEMS_SEARCHED;)
        if (is_same(machine, table_entry(machine, table, i)->key, key))
            return table_entry(machine, table, i)->value;
    return end > ITEMS_SEARCHED ? DECLINED : UNBOUND;
}

static Value attribute_peek(Machine *machine, Value object, Value name) {
    if (has_type(object, TYPE_CLASS))
        return table_peek(machine, class_of(machine, object)->members, name);
    if (!has_type(object, TYPE_INSTANCE))
        return DECLINED;
    return table_peek(machine, ((const Instance *)object_of(machine, object))->attributes, name);
}

Value slot_peek(Machine *machine, const Act *store) {
    switch (effect_at(machine, store->effect)->kind) {
    case EFFECT_ATTRIBUTE:
        return attribute_peek(machine, store->object, store->key);
    case EFFECT_ITEM:
        return is_dict(store->object) ? table_peek(machine, store->object, store->key) : DECLINED;
    default:
        return store->object == NONE
                   ? values_in(machine, machine->state.globals)[integer_of(store->key)]
                   : ((const Frame *)object_of(machine, store->object))
                         ->slots[integer_of(store->key)];
    }
}

bool container_has(Machine *machine, Value container, Value item) {
    if (is_dict(container) || is_set(container))
        return table_peek(machine, container, item) != UNBOUND;
    uint32_t count = sequence_count(machine, container);
    for (uint32_t i = 0; i < count; i++)
        if (is_same(machine, sequence_values(machine, container)[i], item))
            return true;
    return false;
}

bool is_lowered(const Machine *machine, Value value) {
    look_at(machine, value);
    return is_absent(value) || value == VALUE_FALSE || value == integer_value(0) ||
           (is_string(value) && !string_chars(machine, value).length);
}

Symbol receiver_name(const Machine *machine, uint32_t effect) {
    const Node *callee = effect_at(machine, effect)->node;
    return callee->kind == NODE_ATTRIBUTE ? effect_name_of(machine->program, callee->first)
                                          : NO_SYMBOL;
}

static bool ends_expression(const Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_POP:
    case OP_STORE_LOCAL:
    case OP_STORE_GLOBAL:
    case OP_STORE_OUTER:
    case OP_JUMP_UNLESS:
    case OP_RETURN:
        return true;
    default:
        return false;
    }
}

bool call_is_under_way(const Machine *machine, uint32_t effect) {
    uint32_t call = effect_at(machine, effect)->pc + 2;
    uint32_t end = call;
    while (!ends_expression(&machine->code->instructions[end]))
        end++;
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        if (frame->pc >= call && frame->pc < end)
            return true;
    return false;
}

const Region *region_around(const Machine *machine, uint32_t pc, RegionKind kind) {
    const Region *regions = machine->code->regions;
    for (uint32_t index = machine->code->places[pc].region; index; index = regions[index].parent)
        if (regions[index].kind == kind)
            return &regions[index];
    return NULL;
}

bool is_foreign(Value value) {
    return is_unknown(value) || has_type(value, TYPE_INSTANCE) ||
           has_type(value, TYPE_ASYNC_EXIT_STACK);
}

bool is_link(Machine *machine, Value value) {
    return is_unknown(value) ||
           (has_type(value, TYPE_INSTANCE) &&
            class_defines(machine, user_class_of(machine, value), "_is_link_"));
}
