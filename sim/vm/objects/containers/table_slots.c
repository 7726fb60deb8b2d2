// Where MicroPython's dicts and sets keep their keys, which is the order that a program sees. It
// probes linearly in a table that grows only when full. Most objects hash by their address, which
// is not modelled, so only integers and text are followed.
#include "vm/objects/containers/table.h"
#include "vm/objects/text/text.h"

// Filling a table to the brim takes quadratic time, so a larger one's order is given up.
static const uint16_t sizes[] = {2,  4,  6,   8,   10,  12,  17,  23,  29,  37,  47,  59,
                                 73, 97, 127, 167, 223, 293, 389, 521, 691, 919, 1223};

void table_lose_order(Table *table) {
    table->object.flags |= TABLE_ORDER_LOST;
    table->slots = 0;
}

static bool is_followed(const Table *table) {
    return !(table->object.flags & TABLE_ORDER_LOST) && table->object.type != TYPE_ORDERED_DICT;
}

static bool micropython_hash(const Machine *machine, Value key, uint64_t *hash) {
    int64_t integer;
    if (integer_from(key, &integer)) {
        *hash = (uint64_t)integer;
        return true;
    }
    if (!is_text(key))
        return false;
    Chars chars = text_chars(machine, key);
    uint16_t bernstein = 5381;
    for (uint32_t i = 0; i < chars.length; i++)
        bernstein = (uint16_t)(bernstein * 33 ^ (uint8_t)chars.bytes[i]);
    *hash = MAX(bernstein, 1);
    return true;
}

void slots_allocate(Machine *machine, Table *table, uint32_t count) {
    table->slots = 0;
    for (uint32_t i = 0; i < count; i++)
        values_push(machine, &table->slots, UNBOUND);
}

// The first slot that holds `content` on the key's path, or NULL.
static Value *slot_with(Machine *machine, const Table *table, Value key, Value content) {
    uint64_t hash;
    uint32_t size = vector_length(machine, table->slots);
    if (!micropython_hash(machine, key, &hash))
        return NULL;
    for (uint32_t probe = 0; probe < size; probe++) {
        Value *slot = values_in(machine, table->slots) + (hash % size + probe) % size;
        if (*slot == content) {
            machine_charge(machine, probe / 16);
            return slot;
        }
    }
    return NULL;
}

static void slots_grow(Machine *machine, Table *table) {
    Ref old = table->slots;
    size_t step = 0;
    while (step < G_N_ELEMENTS(sizes) && sizes[step] <= vector_length(machine, old))
        step++;
    if (step == G_N_ELEMENTS(sizes))
        return;
    slots_allocate(machine, table, sizes[step]);
    for (uint32_t i = 0; i < vector_length(machine, old); i++) {
        Value key = values_in(machine, old)[i];
        *slot_with(machine, table, key, UNBOUND) = key;
    }
}

void slots_add(Machine *machine, Table *table, Value key) {
    if (!is_followed(table))
        return;
    if (table->count > vector_length(machine, table->slots))
        slots_grow(machine, table);
    Value *slot = slot_with(machine, table, key, UNBOUND);
    if (slot)
        *slot = key;
    else
        table_lose_order(table);
}

void slots_remove(Machine *machine, Table *table, Value key) {
    if (is_followed(table))
        *slot_with(machine, table, key, key) = UNBOUND;
}
