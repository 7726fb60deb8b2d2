// The order in which a program sees a dict or a set. Where the real one rests on addresses or on
// the hashes of CPython's strings, that is a gap; sets of tasks have the order that the format
// gives.
#include "vm/core/chooser.h"
#include "vm/core/task.h"
#include "vm/objects/classes/class.h"

// `object.state` is its TablePart.
typedef struct TableIterator {
    Object object;
    Ref stamp;
    Value table; // UNBOUND once exhausted
    Value keys;  // a list, or UNBOUND to follow the entries
    uint32_t position;
    uint32_t count; // the table's, as this began
} TableIterator;

typedef enum Order {
    ORDER_OF_ENTRIES,
    ORDER_OF_SLOTS,
    ORDER_ASCENDING,
    ORDER_OF_TASKS,
    ORDER_UNKNOWN,
} Order;

static uint32_t rank_of(const Machine *machine, Value member) {
    return has_type(member, TYPE_TASK) ? ((const Task *)object_of(machine, member))->serial
                                       : UINT32_MAX;
}

static gint compare_ranks(gconstpointer left, gconstpointer right, gpointer machine) {
    uint32_t left_rank = rank_of(machine, *(const Value *)left);
    uint32_t right_rank = rank_of(machine, *(const Value *)right);
    return (left_rank > right_rank) - (left_rank < right_rank);
}

void members_in_plain_order(Machine *machine, Value *members, uint32_t count) {
    if (count > 1)
        g_qsort_with_data(members, (gint)count, sizeof *members, compare_ranks, machine);
}

void members_in_walk_order(Machine *machine, Value *members, uint32_t count) {
    machine_charge(machine, count);
    members_in_plain_order(machine, members, count);
    if (count > 1 && machine->chooser)
        machine->chooser->order_set(machine->chooser, machine, members, count);
}

// CPython's table has over one and a half slots to a member, and eight at least. Integers below
// its size lie each in its own slot, unless a removal has left a mark.
static Order cpython_set_order(Machine *machine, const Table *table) {
    int64_t size = MAX(8, INT64_C(1) << g_bit_storage(table->count + table->count / 2));
    bool ascending = !(table->object.flags & TABLE_ORDER_LOST);
    bool awaitable = true;
    machine_charge(machine, table->count / 8);
    for (uint32_t i = table->first; i < table_end(machine, table); i++) {
        Value key = table_entry(machine, table, i)->key;
        if (key == UNBOUND)
            continue;
        const Type *type = machine_type(machine, key);
        ascending = ascending && is_integer(key) && integer_of(key) >= 0 && integer_of(key) < size;
        awaitable = awaitable && (type->await || type->resume);
    }
    return ascending ? ORDER_ASCENDING : awaitable ? ORDER_OF_TASKS : ORDER_UNKNOWN;
}

static Order order_of(Machine *machine, Value self) {
    const Table *table = table_of(machine, self);
    if (table->count < 2 || has_type(self, TYPE_ORDERED_DICT) || table_note_walk(machine, table) ||
        table->object.flags & TABLE_SORTED)
        return ORDER_OF_ENTRIES;
    if (on_micropython(machine))
        return table->object.flags & TABLE_ORDER_LOST ? ORDER_UNKNOWN : ORDER_OF_SLOTS;
    return is_set(self) ? cpython_set_order(machine, table) : ORDER_OF_ENTRIES;
}

static Value table_behind(const Machine *machine, Value iterable) {
    return has_type(iterable, TYPE_DICT_VIEW)
               ? ((const DictView *)object_of(machine, iterable))->dict
               : iterable;
}

static TablePart part_shown(const Machine *machine, Value iterable) {
    return has_type(iterable, TYPE_DICT_VIEW)
               ? ((const Object *)object_of(machine, iterable))->state
               : PART_KEYS;
}

bool is_unordered(Machine *machine, Value iterable) {
    Value table = table_behind(machine, iterable);
    return (is_dict(table) || is_set(table)) && order_of(machine, table) == ORDER_UNKNOWN;
}

void note_unordered(Machine *machine, Value iterable) {
    gap_note(
        machine,
        string_named(
            machine,
            is_set(iterable)
                ? "the order of this set rests on hashes, and is taken to be that of insertion"
                : "the order of this dict rests on hashes, and is taken to be that of insertion"));
}

static Value part_of(Machine *machine, TableEntry entry, TablePart part) {
    return part == PART_KEYS     ? entry.key
           : part == PART_VALUES ? entry.value
                                 : pair_new(machine, entry.key, entry.value);
}

Value table_list(Machine *machine, Value iterable) {
    const Table *table = table_of(machine, table_behind(machine, iterable));
    Value list = list_new(machine);
    for (uint32_t i = table->first; i < table_end(machine, table); i++) {
        TableEntry entry = *table_entry(machine, table, i);
        if (entry.key != UNBOUND)
            sequence_push(machine, list, part_of(machine, entry, part_shown(machine, iterable)));
    }
    return list;
}

Value items_in_any_order(Machine *machine, Value iterable) {
    if (!is_unordered(machine, iterable))
        return sequence_from(machine, TYPE_LIST, iterable);
    Value list = table_list(machine, iterable);
    machine_charge(machine, sequence_count(machine, list));
    return list;
}

static Value keys_in_order(Machine *machine, Value self, Order order) {
    if (order == ORDER_UNKNOWN)
        note_unordered(machine, self);
    const Table *table = table_of(machine, self);
    machine_charge(machine, table->count / 4);
    Value keys = order == ORDER_OF_SLOTS ? list_new(machine) : table_list(machine, self);
    for (uint32_t i = 0; i < vector_length(machine, table->slots) && order == ORDER_OF_SLOTS; i++)
        if (values_in(machine, table->slots)[i] != UNBOUND)
            sequence_push(machine, keys, values_in(machine, table->slots)[i]);
    if (order == ORDER_UNKNOWN && guess_reversal(machine, self))
        sequence_reverse(machine, keys);
    if (order == ORDER_ASCENDING)
        list_sort(machine, keys, UNBOUND, UNBOUND);
    if (order == ORDER_OF_TASKS)
        members_in_walk_order(machine, sequence_values(machine, keys), table->count);
    return keys;
}

Value table_first_key(Machine *machine, Value self) {
    Table *table = table_of(machine, self);
    Order order = order_of(machine, self);
    if (order == ORDER_OF_ENTRIES)
        return table_entry(machine, table, table->first)->key;
    Value keys = keys_in_order(machine, self, order);
    // Keeping the order saves finding it again for each member that is taken.
    if (order == ORDER_ASCENDING || (order == ORDER_OF_TASKS && !machine->chooser)) {
        table_clear(table);
        for (uint32_t i = 0; i < sequence_count(machine, keys); i++)
            table_set(machine, self, sequence_values(machine, keys)[i], NONE);
        table->object.flags |= TABLE_SORTED;
    }
    return sequence_values(machine, keys)[0];
}

Value table_iterate(Machine *machine, Value iterable) {
    Value self = table_behind(machine, iterable);
    Table *table = table_of(machine, self);
    Order order = order_of(machine, self);
    TableIterator *iterator = heap_new(machine, TYPE_TABLE_ITERATOR, sizeof *iterator);
    iterator->object.state = (uint8_t)part_shown(machine, iterable);
    iterator->table = self;
    iterator->count = table->count;
    iterator->stamp = stamp_take(machine, &table->stamp);
    if (order == ORDER_OF_ENTRIES)
        iterator->position = table->first;
    else
        iterator->keys = keys_in_order(machine, self, order);
    return value_of(machine, iterator);
}

static Value raise_changed(Machine *machine, const TableIterator *iterator) {
    Value self = iterator->table;
    if (on_micropython(machine) || iterator->count == table_of(machine, self)->count ||
        has_type(self, TYPE_ORDERED_DICT))
        machine_refuse(machine, "this change to a %s while iterating over it is not modelled",
                       type_name_of(machine, self));
    return raise_message(machine, CLASS_RUNTIME_ERROR, "%s changed size during iteration",
                         is_set(self) ? "Set" : "dictionary");
}

static Value table_iterator_next(Machine *machine, Value self) {
    TableIterator *iterator = object_of(machine, self);
    if (iterator->table == UNBOUND)
        return EXHAUSTED;
    const Table *table = table_of(machine, iterator->table);
    if (iterator->stamp != table->stamp)
        return raise_changed(machine, iterator);
    TableEntry entry = {UNBOUND, NONE};
    if (iterator->keys == UNBOUND) {
        while (entry.key == UNBOUND && iterator->position < table_end(machine, table))
            entry = *table_entry(machine, table, iterator->position++);
    } else if (iterator->position < iterator->count) {
        entry.key = sequence_values(machine, iterator->keys)[iterator->position++];
        if (iterator->object.state != PART_KEYS)
            entry.value = table_get(machine, iterator->table, entry.key);
    }
    if (entry.key != UNBOUND)
        return part_of(machine, entry, iterator->object.state);
    iterator->table = iterator->keys = UNBOUND;
    return EXHAUSTED;
}

const PythonType table_iterator_type = {
    .type = {.id = TYPE_TABLE_ITERATOR,
             .name = "iterator",
             .fixed = {.size = sizeof(TableIterator),
                       .refs = FIELD(TableIterator, stamp),
                       .values = FIELD(TableIterator, table) | FIELD(TableIterator, keys)},
             .iterate = iterator_self,
             .next = table_iterator_next}};
