// Lists, tuples and deques, and what else is reached by position.
#pragma once

#include "vm/objects/model.h"

static inline bool is_sequence(Value value) {
    return has_type(value, TYPE_LIST) || has_type(value, TYPE_TUPLE);
}

static inline Ref *sequence_vector(const Machine *machine, Value sequence) {
    return &((Sequence *)object_of(machine, sequence))->items;
}

static inline uint32_t sequence_count(const Machine *machine, Value sequence) {
    return vector_length(machine, sequence_items(machine, sequence));
}

// Good until the sequence next changes, which any of the user's code may bring about.
static inline Value *sequence_values(const Machine *machine, Value sequence) {
    return values_in(machine, sequence_items(machine, sequence));
}

static inline void sequence_push(Machine *machine, Value sequence, Value item) {
    values_push(machine, sequence_vector(machine, sequence), item);
}

static inline Value list_new(Machine *machine) {
    return sequence_new(machine, TYPE_LIST, NULL, 0);
}

static inline Value pair_new(Machine *machine, Value first, Value second) {
    return sequence_new(machine, TYPE_TUPLE, (Value[]){first, second}, 2);
}

void sequence_push_all(Machine *machine, Value sequence, const Value *items, uint32_t count);
Value sequence_copy(Machine *machine, TypeId type, Value sequence);
void sequence_reverse(Machine *machine, Value sequence);
Value sequence_take(Machine *machine, Value sequence, uint32_t index);
// The first index of an equal item from `start` on, NONE or RAISED.
Value sequence_find(Machine *machine, Value sequence, Value item, uint32_t start);
// The same from the start, where a miss would be an error or not.
Value sequence_locate(Machine *machine, Value sequence, Value item, bool is_required);
// The items' reprs between commas.
Value sequence_write_items(Machine *machine, Value sequence, GString *out);

// Slots and methods that the three types share.
Value sequence_length(Machine *machine, Value self);
Value sequence_contains(Machine *machine, Value self, Value item);
Value sequence_get_item(Machine *machine, Value self, Value key);
Value sequence_operate(Machine *machine, Operator op, Value left, Value right);
Value sequence_describe(Machine *machine, Value self, GString *out);
Native sequence_method_count, sequence_method_index, sequence_method_insert;

#define SEQUENCE_TYPE(type_id, type_name, rows)                                                    \
    .type = {.id = (type_id),                                                                      \
             .name = (type_name),                                                                  \
             .fixed = {.size = sizeof(Sequence), .refs = FIELD(Sequence, items)},                  \
             .methods = (rows),                                                                    \
             .operate = sequence_operate,                                                          \
             .describe = sequence_describe,                                                        \
             .iterate = cursor_new},                                                               \
    .length = sequence_length, .contains = sequence_contains, .get_item = sequence_get_item

// The positions that a slice picks.
typedef struct Span {
    int64_t start;
    int64_t step;
    int64_t count;
} Span;

// NONE, RAISED, or an unknown if a bound is one.
// The position at which a valid slice stops.
int64_t slice_end(const Machine *machine, Value slice, int64_t length);
Value slice_resolve(Machine *machine, Value slice, int64_t length, Span *span);
// The same for a type that MicroPython slices only with a step of 1.
Value slice_resolve_plain(Machine *machine, Value slice, int64_t length, Span *span);
// Turns a key into a position below `length`. NONE, RAISED or an unknown.
Value index_resolve(Machine *machine, Value container, Value key, int64_t length, int64_t *index);
// For the outcome of these where an unknown will not do, and where the container is to change.
Value position_required(Machine *machine, Value outcome);
Value change_resolved(Machine *machine, Value container, Value outcome);
Value slice_as_tuple(Machine *machine, Value slice);
// Any key as it is, but an integer for an unknown.
Value index_taken(Machine *machine, Value sequence, Value key);

// An iterator over anything that has get_item, by position.
Value cursor_new(Machine *machine, Value source);
Value iterator_self(Machine *machine, Value self);
// An object that a container keeps until it next changes, by which an iterator can tell. A counter
// would keep equal states from being recognised.
Ref stamp_take(Machine *machine, Ref *stamp);
Ref *deque_stamp(const Machine *machine, Value deque);

// `key` and `reverse` may be absent.
Value list_sort(Machine *machine, Value list, Value key, Value reverse);
