#include "vm/objects/containers/table.h"
#include "vm/objects/unknown/unknown.h"

enum {
    // Up to this many entries are searched one by one, and have no gaps.
    SMALL_TABLE = 8,
    NOT_FOUND = -1,
    SEARCH_RAISED = -2,
};

Value table_new(Machine *machine, TypeId type) {
    return value_of(machine, heap_new(machine, type, sizeof(Table)));
}

static Ref vector_copy(Machine *machine, Ref values) {
    uint32_t length = vector_length(machine, values);
    machine_charge(machine, length / 8);
    return sequence_items(machine,
                          sequence_new(machine, TYPE_LIST, values_in(machine, values), length));
}

Value table_copy(Machine *machine, TypeId type, Value source) {
    const Table *from = table_of(machine, source);
    Table *copy = table_of(machine, table_new(machine, type));
    copy->object.flags = from->object.flags & (uint16_t)~TABLE_SORTED;
    copy->entries = vector_copy(machine, from->entries);
    copy->slots = vector_copy(machine, from->slots);
    copy->factory = from->factory;
    copy->count = from->count;
    table_compact(machine, copy);
    return value_of(machine, copy);
}

void table_clear(Table *table) {
    *table = (Table){.object.type = table->object.type, .factory = table->factory};
}

void table_compact(Machine *machine, Table *table) {
    uint32_t end = table_end(machine, table);
    if (end == table->count)
        return;
    TableEntry *entries = table_entry(machine, table, 0);
    for (uint32_t from = 0, to = 0; from < end; from++)
        if (entries[from].key != UNBOUND)
            entries[to++] = entries[from];
    vector_truncate(machine, table->entries, 2 * table->count);
    table->first = table->index = 0;
}

// Equal to nothing but itself, among keys of this kind.
static bool is_simple_key(Value key) {
    return is_integer(key) || has_type(key, TYPE_CONSTANT_STRING);
}

// Python compares keys only if their hashes are the same.
static Value keys_equal(Machine *machine, Value stored, Value key, uint64_t hash) {
    if (stored == UNBOUND || (is_simple_key(stored) && is_simple_key(key)))
        return VALUE_FALSE;
    if (is_string(stored) && is_string(key))
        return boolean_value(
            chars_equal(string_chars(machine, stored), string_chars(machine, key)));
    uint64_t stored_hash;
    TRY(hash_of(machine, stored, &stored_hash));
    return stored_hash == hash ? values_equal(machine, stored, key) : VALUE_FALSE;
}

static Value matches_at(Machine *machine, const Table *table, uint32_t position, Value key,
                        uint64_t hash) {
    if (position >= table_end(machine, table))
        return VALUE_FALSE;
    Value stored = table_entry(machine, table, position)->key;
    if (stored == key)
        return VALUE_TRUE;
    Value equal = keys_equal(machine, stored, key, hash);
    if (position >= table_end(machine, table) ||
        table_entry(machine, table, position)->key != stored)
        machine_refuse(machine, "a comparison that changes its dict or set is not modelled");
    return equal;
}

// Each cell of an index holds a position counted from 1, or 0.
static uint32_t *index_cell(const Machine *machine, Ref index, uint64_t hash, uint32_t probe) {
    uint32_t start = (uint32_t)((hash ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
    uint32_t *cells = vector_items(machine, index, sizeof *cells);
    return &cells[(start + probe) & (vector_length(machine, index) - 1)];
}

static void index_add(const Machine *machine, Ref index, uint64_t hash, uint32_t position) {
    uint32_t probe = 0;
    while (*index_cell(machine, index, hash, probe))
        probe++;
    *index_cell(machine, index, hash, probe) = position + 1;
}

APART static Value index_build(Machine *machine, Table *table) {
    uint32_t end = table_end(machine, table);
    uint32_t size = 1U << g_bit_storage(3 * (gulong)end);
    Vector *cells = heap_new_with_items(machine, TYPE_COUNTERS, size);
    cells->extent.end = size;
    memset(cells + 1, 0, size * sizeof(uint32_t));
    for (uint32_t i = table->first; i < MIN(end, table_end(machine, table)); i++) {
        uint64_t hash;
        Value key = table_entry(machine, table, i)->key;
        if (key == UNBOUND)
            continue;
        TRY(hash_of(machine, key, &hash));
        index_add(machine, ref_of(machine, cells), hash, i);
    }
    table->index = ref_of(machine, cells);
    table->index_used = end;
    table->indexed_at = machine->state.collections;
    return NONE;
}

static bool index_is_good(const Machine *machine, const Table *table) {
    return table->index && (table->indexed_at == machine->state.collections ||
                            !(table->object.flags & TABLE_MIXED));
}

static int64_t search_large(Machine *machine, Table *table, Value key, uint64_t hash) {
    if (!index_is_good(machine, table) && index_build(machine, table) == RAISED)
        return SEARCH_RAISED;
    Ref index = table->index;
    for (uint32_t probe = 0, cell; (cell = *index_cell(machine, index, hash, probe)); probe++) {
        // Only keys whose hashes collide make a search this long.
        machine_charge(machine, probe > 64);
        Value equal = matches_at(machine, table, cell - 1, key, hash);
        if (equal != VALUE_FALSE)
            return equal == RAISED ? SEARCH_RAISED : (int64_t)cell - 1;
    }
    return NOT_FOUND;
}

RARE static int64_t search_varying(Machine *machine, Table *table, Value key) {
    Value other = table->count ? table_entry(machine, table, table->first)->key : key;
    if (!are_told_apart(machine, key, other))
        refuse_if_varying(machine, is_varying(key) ? key : other);
    table->index = 0;
    for (uint32_t i = table->first; i < table_end(machine, table); i++)
        if (table_entry(machine, table, i)->key == key)
            return i;
    return NOT_FOUND;
}

bool table_note_walk(Machine *machine, const Table *table) {
    if (table->count < 2 || !table_has_varying_keys(machine, table))
        return false;
    Value key = table_entry(machine, table, table->first)->key;
    machine_type(machine, key)->note_walk(machine, key);
    return true;
}

APART static int64_t search_by_hash(Machine *machine, Table *table, Value key, uint64_t *hash) {
    if (machine->chooser && (is_varying(key) || table_has_varying_keys(machine, table)))
        return search_varying(machine, table, key);
    uint32_t end = table_end(machine, table);
    bool small = end <= SMALL_TABLE && !table->index;
    if (hash_of(machine, key, hash) == RAISED)
        return SEARCH_RAISED;
    if (!small)
        return search_large(machine, table, key, *hash);
    for (uint32_t i = 0; i < end; i++) {
        Value equal = matches_at(machine, table, i, key, *hash);
        if (equal != VALUE_FALSE)
            return equal == RAISED ? SEARCH_RAISED : (int64_t)i;
    }
    return NOT_FOUND;
}

// The key's position. `*hash` is set if the table has an index.
static inline int64_t search(Machine *machine, Table *table, Value key, uint64_t *hash) {
    uint32_t end = table_end(machine, table);
    if (end > SMALL_TABLE || table->index || !is_simple_key(key) ||
        table->object.flags & TABLE_MIXED)
        return search_by_hash(machine, table, key, hash);
    const TableEntry *entries = (const TableEntry *)values_in(machine, table->entries);
    for (uint32_t i = 0; i < end; i++)
        if (entries[i].key == key)
            return i;
    return NOT_FOUND;
}

HOT Value table_get(Machine *machine, Value self, Value key) {
    Table *table = table_of(machine, self);
    uint64_t hash;
    int64_t position = search(machine, table, key, &hash);
    if (position < 0)
        return position == NOT_FOUND ? UNBOUND : RAISED;
    return table_entry(machine, table, (uint32_t)position)->value;
}

APART static void table_append(Machine *machine, Table *table, TableEntry entry, uint64_t hash) {
    if (table->index && 2 * table->index_used >= vector_length(machine, table->index))
        table->index = 0;
    if (table_end(machine, table) > 2 * table->count)
        table_compact(machine, table);
    if (table->index) {
        index_add(machine, table->index, hash, table_end(machine, table));
        table->index_used++;
        table->indexed_at = machine->state.collections;
    }
    values_push(machine, &table->entries, entry.key);
    values_push(machine, &table->entries, entry.value);
    table->count++;
    table->stamp = 0;
    table->object.flags &= (uint16_t)~TABLE_SORTED;
    if (!is_simple_key(entry.key))
        table->object.flags |= TABLE_MIXED;
    if (is_unknown(entry.key)) {
        table->object.flags |= TABLE_HAS_UNKNOWN;
        unknown_note_key(machine, entry.key, value_of(machine, table));
    }
    if (on_micropython(machine))
        slots_add(machine, table, entry.key);
}

Value table_set(Machine *machine, Value self, Value key, Value value) {
    Table *table = table_of(machine, self);
    uint64_t hash = 0;
    int64_t position = search(machine, table, key, &hash);
    if (position == NOT_FOUND)
        table_append(machine, table, (TableEntry){key, value}, hash);
    else if (position >= 0)
        table_entry(machine, table, (uint32_t)position)->value = value;
    return position == SEARCH_RAISED ? RAISED : NONE;
}

static void trim_gaps(Machine *machine, Table *table) {
    if (table->count <= SMALL_TABLE) {
        table_compact(machine, table);
        return;
    }
    while (table_entry(machine, table, table->first)->key == UNBOUND)
        table->first++;
    uint32_t end = table_end(machine, table);
    while (table_entry(machine, table, end - 1)->key == UNBOUND)
        end--;
    vector_truncate(machine, table->entries, 2 * end);
}

Value table_remove(Machine *machine, Value self, Value key) {
    Table *table = table_of(machine, self);
    uint64_t hash;
    int64_t position = search(machine, table, key, &hash);
    if (position < 0)
        return position == NOT_FOUND ? UNBOUND : RAISED;
    TableEntry *entry = table_entry(machine, table, (uint32_t)position);
    Value value = entry->value;
    if (on_micropython(machine))
        slots_remove(machine, table, entry->key);
    else if (is_set(self) && (is_integer(key) || is_varying(key)))
        table_lose_order(table);
    *entry = (TableEntry){UNBOUND, UNBOUND};
    table->stamp = 0;
    if (--table->count == 0)
        table->object.flags &= (uint16_t) ~(TABLE_MIXED | TABLE_HAS_UNKNOWN);
    trim_gaps(machine, table);
    return value;
}

Value table_length(Machine *machine, Value self) {
    return integer_value(table_of(machine, self)->count);
}

typedef Value Access(Machine *machine, Value self, Value key);

static inline Value access_by_any_key(Machine *machine, Access *access, Value self, Value key,
                                      bool is_required) {
    Value found = access(machine, self, key);
    if (found != UNBOUND || !(is_unknown(key) || table_of(machine, self)->object.flags &
                                                     (TABLE_HAS_UNKNOWN | TABLE_OPEN)))
        return found;
    key = unknown_key(machine, self, key, is_required);
    return key == UNBOUND ? UNBOUND : access(machine, self, key);
}

Value table_look_up(Machine *machine, Value self, Value key, bool is_required) {
    return access_by_any_key(machine, table_get, self, key, is_required);
}

Value table_take(Machine *machine, Value self, Value key, bool is_required) {
    return access_by_any_key(machine, table_remove, self, key, is_required);
}

Value table_contains(Machine *machine, Value self, Value key) {
    Value found = table_look_up(machine, self, key, false);
    TRY(found);
    if (found == UNBOUND && is_unknown(key) && table_of(machine, self)->count &&
        !draws_conclusions(machine))
        return truth_of(machine, unknown_answer(machine, key, OPERATOR_NOT_IN, NONE));
    return boolean_value(found != UNBOUND);
}

NATIVE(table_method_clear) {
    table_clear(table_of(machine, args[0]));
    return NONE;
}
