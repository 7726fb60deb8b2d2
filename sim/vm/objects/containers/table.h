// The hash table behind dicts, sets and attributes. It keeps the order of insertion; the order
// that a program sees is table_order.c's concern.
#pragma once

#include "vm/objects/containers/sequence.h"

typedef struct TableEntry {
    Value key; // UNBOUND once removed
    Value value;
} TableEntry;

// Bits of `object.flags`.
enum {
    TABLE_MIXED = 1,       // has had a key that can equal one with other bits
    TABLE_ORDER_LOST = 2,  // the real table's layout is not known
    TABLE_SORTED = 4,      // a set whose entries are in the order of a walk
    TABLE_HAS_UNKNOWN = 8, // among its keys
    TABLE_OPEN = 16,       // it took in an unknown mapping, and so may have any other key
};

typedef struct Table {
    Object object;
    Ref entries;   // TYPE_VALUES, two to an Entry
    Value factory; // of a defaultdict
    uint32_t count;
    uint32_t first; // the entries before this one are removed
    Ref slots;      // TYPE_VALUES: the keys where MicroPython's own table has them
    Ref stamp;      // see stamp_take
    // A cache that only a large table has. Objects hash by where they lie, so it is good for one
    // value of State.collections.
    Ref index;
    uint32_t index_used;
    uint32_t indexed_at;
} Table;

#define TABLE_LAYOUT                                                                               \
    {                                                                                              \
        .size = sizeof(Table),                                                                     \
        .refs = FIELD(Table, entries) | FIELD(Table, slots) | FIELD(Table, stamp) |                \
                FIELD(Table, index),                                                               \
        .values = FIELD(Table, factory),                                                           \
        .trace = FIELD(Table, index_used) | FIELD(Table, indexed_at)                               \
    }

static inline bool is_dict(Value value) {
    return has_type(value, TYPE_DICT) || has_type(value, TYPE_ORDERED_DICT) ||
           has_type(value, TYPE_DEFAULT_DICT);
}

static inline bool is_set(Value value) {
    return has_type(value, TYPE_SET) || has_type(value, TYPE_FROZENSET);
}

static inline bool is_mutable_container(Value value) {
    return has_type(value, TYPE_LIST) || is_dict(value) || has_type(value, TYPE_SET) ||
           has_type(value, TYPE_DEQUE) || has_type(value, TYPE_BYTEARRAY);
}

static inline Table *table_of(const Machine *machine, Value value) {
    return object_of(machine, value);
}

static inline TableEntry *table_entry(const Machine *machine, const Table *table,
                                      uint32_t position) {
    return (TableEntry *)values_in(machine, table->entries) + position;
}

// Past the last entry, which is never a removed one.
static inline uint32_t table_end(const Machine *machine, const Table *table) {
    return vector_length(machine, table->entries) / 2;
}

Value table_new(Machine *machine, TypeId type);
Value table_copy(Machine *machine, TypeId type, Value source);
// If one of its keys is a value that a search has forgotten, then all are.
static inline bool table_has_varying_keys(const Machine *machine, const Table *table) {
    return table->count && is_varying(table_entry(machine, table, table->first)->key);
}

// Whether it has, in which case the search does not keep their order either, and is told.
bool table_note_walk(Machine *machine, const Table *table);
void table_clear(Table *table);
// Closes the gaps that removals left.
void table_compact(Machine *machine, Table *table);
// Each gives the key's value, UNBOUND or RAISED.
Value table_get(Machine *machine, Value self, Value key);
Value table_remove(Machine *machine, Value self, Value key);
// The same for a key of the program's, which may be unknown or match one that is. With
// `is_required`, a miss would be an error.
Value table_look_up(Machine *machine, Value self, Value key, bool is_required);
Value table_take(Machine *machine, Value self, Value key, bool is_required);
Value table_set(Machine *machine, Value self, Value key, Value value); // NONE or RAISED
Native table_method_clear, dict_from_keys;
Value table_length(Machine *machine, Value self);
Value table_contains(Machine *machine, Value self, Value key);

// NONE or RAISED. Equal values hash alike until the heap is next collected.
Value hash_of(Machine *machine, Value value, uint64_t *hash);
// Without running the user's code.
bool is_plainly_hashable(const Machine *machine, Value value);

typedef enum TablePart {
    PART_KEYS,
    PART_VALUES,
    PART_ITEMS
} TablePart;

// `object.state` is its TablePart.
typedef struct DictView {
    Object object;
    Value dict;
} DictView;

// Of a dict, set or view: a list in the order of insertion, for work that no order bears on.
Value table_list(Machine *machine, Value iterable);
// Of the same: an iterator in the real order, where that is known.
Value table_iterate(Machine *machine, Value iterable);
// Whether it is a dict, set or view whose real order is not known.
bool is_unordered(Machine *machine, Value iterable);
// Marks the gap, where the order bears on the result.
void note_unordered(Machine *machine, Value iterable);
// A new list of any iterable's items, in some order if the real one is not known.
Value items_in_any_order(Machine *machine, Value iterable);
// The first key in the real order, of a table that has one.
Value table_first_key(Machine *machine, Value self);
// Tasks by creation, then the rest as given.
void members_in_plain_order(Machine *machine, Value *members, uint32_t count);

// MicroPython's layout, which table.c keeps up to date.
void slots_allocate(Machine *machine, Table *table, uint32_t count);
void slots_add(Machine *machine, Table *table, Value key);
void slots_remove(Machine *machine, Table *table, Value key);
void table_lose_order(Table *table);

// For a set and a view of keys or items.
Value set_operate(Machine *machine, Operator op, Value left, Value right);
