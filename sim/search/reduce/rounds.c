// Ten clients that each go three times through four places have twelve to be in. If the loop may
// end after any round, or never, they have four.
#include "search/reduce/items.h"
#include "search/reduce/relaxed.h"
#include "vm/core/frame.h"

enum {
    // A run that comes to new states this far past the real end is piling something up.
    MOST_EXTRA_ROUNDS = 12,
    // In a fork or in one callback, each of which is followed to its end.
    MOST_ROUNDS_AT_ONCE = 30,
};

typedef struct Rounds {
    Object object;
    ValueSource source;
    Value sample;  // a small number, or a constant string
    uint32_t most; // after the first
    uint32_t taken_in_fork;
    uint32_t taken;
    uint32_t taken_at_once;
    uint32_t callback; // in which it last went round
} Rounds;

// The source is the place just after the loop's OP_NEXT.
static bool loop_awaits(const Code *code, ValueSource source) {
    const Instruction *next = &code->instructions[source - SOURCE_FIRST_PLACE - 1];
    for (uint32_t pc = next->pc; pc < next->index; pc++)
        if (code->instructions[pc].opcode == OP_AWAIT)
            return true;
    return false;
}

// The source after the item's own is the store of it, which makes no values.
static ValueSource rounds_source(ValueSource item) {
    return item + 1;
}

static int64_t small_numbers_left(const RangeIterator *range) {
    return range->step == 1 && range->next >= 1 && range->next <= MOST_ROUNDS_AT_ONCE ? range->left
                                                                                      : 0;
}

// Nothing can add to a tuple, or to a list that only the loop has.
static int64_t strings_left(const Machine *machine, const IteratorCursor *cursor) {
    const Frame *frame = (const Frame *)machine->running;
    const Node *loop = machine->code->regions[frame_place(machine, frame)->region].node;
    if (cursor->object.flags ||
        !(has_type(cursor->source, TYPE_TUPLE) ||
          (has_type(cursor->source, TYPE_LIST) && loop->first->kind == NODE_LIST)))
        return 0;
    Ref items = sequence_items(machine, cursor->source);
    for (uint32_t i = 0; i < vector_length(machine, items); i++)
        if (!has_type(values_in(machine, items)[i], TYPE_CONSTANT_STRING))
            return 0;
    return vector_length(machine, items) - cursor->position;
}

void rounds_forget(Machine *machine, ValueSource source, Value item) {
    Forgetting *forgetting = forgetting_of(machine);
    Frame *frame = (Frame *)machine->running;
    Value *slot = &frame->slots[frame->extent.end - 2];
    if (forgetting->kept[rounds_source(source)] || forgetting->moduli[source] ||
        !is_in_crowd(machine, machine->task))
        return;
    int64_t left = has_type(*slot, TYPE_RANGE_ITERATOR)
                       ? small_numbers_left(object_of(machine, *slot))
                   : has_type(*slot, TYPE_CURSOR) ? strings_left(machine, object_of(machine, *slot))
                                                  : 0;
    if (left < 1 || left > MOST_ROUNDS_AT_ONCE || !loop_awaits(forgetting->code, source))
        return;
    Rounds *rounds = heap_new(machine, TYPE_ROUNDS, sizeof *rounds);
    rounds->source = source;
    rounds->sample = is_integer(item) ? integer_value(1) : item;
    rounds->most = (uint32_t)left;
    *slot = value_of(machine, rounds);
    forgetting_note_guess(forgetting, rounds_source(source));
}

void rounds_forget_counts(Machine *machine, Frame *frame) {
    const Forgetting *forgetting = forgetting_of(machine);
    for (uint32_t i = 0; i < forgetting->local_sums->len; i++) {
        uint32_t pc = g_array_index(forgetting->local_sums, uint32_t, i);
        ValueSource source = SOURCE_FIRST_PLACE + pc;
        if (forgetting->code->places[pc].function != frame_function(machine, frame) ||
            forgetting->kept[source] || forgetting->ceilings[source])
            continue;
        Value *count = &frame->slots[forgetting->code->instructions[pc + 1].index];
        if (is_integer(*count))
            *count = forgotten_with_residue(machine, forgotten_new(machine, source, *count),
                                            forgetting->moduli[source]);
    }
}

static bool goes_on_in_fork(Machine *machine, Rounds *rounds) {
    Ruling left = {.subject = ref_of(machine, rounds)};
    if (!relaxed_answer(machine, &left, rounds->most + 1))
        forgetting_keep(forgetting_of(machine), rounds_source(rounds->source));
    return rounds->taken_in_fork++ < left.option;
}

static bool goes_on(Machine *machine, Rounds *rounds) {
    uint32_t callback = (uint32_t)machine->state.callbacks;
    rounds->taken_at_once = rounds->callback == callback ? rounds->taken_at_once + 1 : 1;
    rounds->callback = callback;
    if (rounds->taken_at_once > rounds->most ||
        decide(&walker_of(machine)->decisions, DECISION_FREE, 2))
        return false;
    if (++rounds->taken > rounds->most + MOST_EXTRA_ROUNDS)
        forgetting_keep(forgetting_of(machine), rounds_source(rounds->source));
    return true;
}

// The item is forgotten at once.
static Value next_round(Machine *machine, Value self) {
    Rounds *rounds = object_of(machine, self);
    return (is_in_fork(machine) ? goes_on_in_fork : goes_on)(machine, rounds) ? rounds->sample
                                                                              : EXHAUSTED;
}

const Type rounds_type = {
    .id = TYPE_ROUNDS,
    .name = "range_iterator",
    .fixed = {.size = sizeof(Rounds),
              .trace = WIDE_FIELD(Rounds, sample) | FIELD(Rounds, taken) |
                       FIELD(Rounds, taken_at_once) | FIELD(Rounds, callback)},
    .next = next_round,
};
