#include "search/reduce/items.h"

#include "check/hazard_ledger.h"
#include "search/reduce/relaxed.h"
#include "vm/core/frame.h"
#include "vm/objects/text/text.h"

enum {
    SMALL_ITEMS = 64,
    LARGEST_BASE = 1000, // no small power of which overflows a float
};

// Sources that share a bit only miss being known to differ.
static uint64_t source_bit(ValueSource source) {
    return (uint64_t)1 << source % 64;
}

// Only the items of one callback can be compared: a sample from before a state is that of just one
// of the runs that come to it.
static bool is_distinct(Machine *machine, ValueSource source, Value item) {
    Walker *walker = walker_of(machine);
    if (!walker->relaxed || !is_on_cpython(machine) || !forgetting_of(machine)->identified[source])
        return false;
    ItemBatch *batch = &walker->relaxed->items;
    batch->sources |= source_bit(source) & ~walker->course.item_sources;
    walker->course.item_sources |= source_bit(source);
    if (!(batch->sources & source_bit(source)) || batch->count == G_N_ELEMENTS(batch->samples) ||
        !(is_integer(item) || is_string(item)))
        return false;
    Value sample =
        is_integer(item) ? item : integer_value(g_str_hash(string_chars(machine, item).bytes));
    for (uint32_t i = 0; i < batch->count; i++)
        if (batch->samples[i].source == source && batch->samples[i].hash == sample)
            return false;
    batch->samples[batch->count++] = (ItemSample){source, sample};
    return true;
}

// `for i, url in enumerate(urls)` has both in one item.
Value item_forget(Machine *machine, ValueSource source, Value item) {
    if (is_integer(item) || kind_of(item) == TYPE_FLOAT || is_string(item)) {
        Value made = forgotten_with_residue(machine, forgotten_new(machine, source, item),
                                            forgetting_of(machine)->moduli[source]);
        Object *object = object_of(machine, made);
        if (is_integer(item) && (uint64_t)integer_of(item) < SMALL_ITEMS)
            object->flags |= ITEM_IS_SMALL;
        if (!is_in_fork(machine) && is_distinct(machine, source, item))
            object->flags |= ITEM_IS_DISTINCT;
        return made;
    }
    Ref parts = has_type(item, TYPE_TUPLE) ? sequence_items(machine, item) : 0;
    if (vector_length(machine, parts) != 2 || !is_integer(values_in(machine, parts)[0]))
        return item;
    Value pair[] = {item_forget(machine, source, values_in(machine, parts)[0]),
                    values_in(machine, parts)[1]};
    if (!has_type(pair[1], TYPE_TUPLE))
        pair[1] = item_forget(machine, source, pair[1]);
    return sequence_new(machine, TYPE_TUPLE, pair, 2);
}

static bool item_has(const Machine *machine, Value value, uint16_t flag) {
    return is_forgotten(value) && ((const Object *)object_of(machine, value))->flags & flag;
}

bool items_differ(const Machine *machine, Value left, Value right) {
    return item_has(machine, left, ITEM_IS_DISTINCT) &&
           item_has(machine, right, ITEM_IS_DISTINCT) &&
           forgotten_source(machine, left) == forgotten_source(machine, right);
}

bool is_small_power(const Machine *machine, Operator op, Value left, Value right) {
    double base;
    return op == OPERATOR_POWER && item_has(machine, right, ITEM_IS_SMALL) &&
           number_of(machine, left, &base) && base >= 0 && base <= LARGEST_BASE;
}

Value item_guess(Machine *machine, Operator op, Value left, Value right) {
    Value item = is_forgotten(left) ? left : right;
    Value other = item == left ? right : left;
    if (!is_forgotten(item) || !(is_integer(other) || is_string(other)) ||
        !walker_behind(machine)->relaxed)
        return UNBOUND;
    Forgetting *forgetting = forgetting_of(machine);
    const Forgotten *forgotten = object_of(machine, item);
    if (forgotten->divisor || !is_item(forgetting, forgotten->source) ||
        !is_in_crowd(machine, machine->task))
        return UNBOUND;
    forgetting_note_guess(forgetting, forgotten->source);
    // Each run of a fork makes its own values, in the same places.
    bool is_lasting = !(forgotten->object.flags & FORGOTTEN_IN_FORK) && !is_object(other);
    Ruling question = {.subject = is_lasting ? payload_of(item) : 0,
                       .other = other,
                       .op = item == left ? op : op + OPERATOR_COUNT};
    if (!relaxed_answer(machine, &question, 2))
        return UNBOUND;
    return boolean_value(question.option);
}

static Value copy_unless_identified(Machine *machine, Value value) {
    const Forgetting *forgetting = forgetting_of(machine);
    ValueSource source = forgotten_source(machine, value);
    if (!is_item(forgetting, source) || forgetting->identified[source])
        return value;
    Forgotten *copy = heap_new(machine, TYPE_FORGOTTEN, sizeof *copy);
    *copy = *(const Forgotten *)object_of(machine, value);
    return value_of(machine, copy);
}

void items_tidy_task(Machine *machine, Task *task) {
    const Watch *watch = heap_at_or_null(machine, task->watch);
    for (Frame *frame = frame_around(machine, heap_at_or_null(machine, task->innermost)); frame;
         frame = frame_around(machine, heap_at_or_null(machine, frame->coroutine.caller))) {
        for (uint32_t i = 0; i < frame->extent.end; i++)
            if (is_forgotten(frame->slots[i]) && !(watch && watch->item == frame->slots[i]))
                frame->slots[i] = copy_unless_identified(machine, frame->slots[i]);
        if (is_in_crowd(machine, task))
            rounds_forget_counts(machine, frame);
    }
}
