// Hashes for the model's own tables. No program sees one.
#include "vm/objects/classes/class.h"

#include <math.h>
#include <xxhash.h>

static bool is_no_key(Value value) {
    return is_mutable_container(value) || has_type(value, TYPE_DICT_VIEW) ||
           has_type(value, TYPE_SLICE) || has_type(value, TYPE_RANGE);
}

bool is_plainly_hashable(const Machine *machine, Value value) {
    return !is_no_key(value) && !user_class_of(machine, value) && !is_varying(value) &&
           !has_type(value, TYPE_TUPLE) && !has_type(value, TYPE_OPAQUE) &&
           !has_type(value, TYPE_WEAK_REFERENCE);
}

static Value raise_unhashable(Machine *machine, Value value) {
    return raise_worded(machine, CLASS_TYPE_ERROR,
                        ON_CPYTHON & ~SINCE_3_14 & where_named_plainly(machine, value),
                        "unhashable type: '%s'", type_name_of(machine, value));
}

static Value hash_of_tuple(Machine *machine, Value tuple, uint64_t *hash) {
    *hash = 0;
    machine_charge(machine, sequence_count(machine, tuple));
    for (uint32_t i = 0; i < sequence_count(machine, tuple); i++) {
        uint64_t item_hash;
        TRY(hash_of(machine, sequence_values(machine, tuple)[i], &item_hash));
        *hash = XXH3_64bits_withSeed(&item_hash, sizeof item_hash, *hash);
    }
    return NONE;
}

// On CPython a class that defines __eq__ and no __hash__ hides the __hash__ of its bases too.
static bool hides_inherited_hash(Machine *machine, const Class *class) {
    Value hash = string_named(machine, "__hash__");
    Value equal = string_named(machine, "__eq__");
    for (uint32_t i = 0; !on_micropython(machine) && i < sequence_count(machine, class->order);
         i++) {
        Value base = sequence_values(machine, class->order)[i];
        if (!has_type(base, TYPE_CLASS))
            continue;
        if (table_get(machine, class_of(machine, base)->members, hash) != UNBOUND)
            return false;
        if (table_get(machine, class_of(machine, base)->members, equal) != UNBOUND)
            return true;
    }
    return false;
}

static Value hash_of_instance(Machine *machine, Value self, uint64_t *hash) {
    Value special = special_find(machine, self, "__hash__");
    if (special == NONE ||
        (special == UNBOUND ? special_find(machine, self, "__eq__") != UNBOUND
                            : hides_inherited_hash(machine, user_class_of(machine, self))))
        return raise_unhashable(machine, self);
    if (special == UNBOUND)
        return native_of(machine, self) == self ? NONE
                                                : hash_of(machine, native_of(machine, self), hash);
    Value result = member_call(machine, special, self, NULL, 0, UNBOUND);
    TRY(result);
    if (has_type(result, TYPE_OPAQUE))
        return hash_of(
            machine, is_identity(machine, result) ? result : opaque_content(machine, result), hash);
    *hash = is_unknown(result) ? 0 : result;
    return is_integer(result) || is_unknown(result)
               ? NONE
               : raise_wrong_type(machine, result, "an integer");
}

// Whole floats and booleans hash as the integers that they equal.
static uint64_t hash_of_number(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    bool whole = number == floor(number) && fabs(number) <= (double)INTEGER_MAX;
    return whole ? integer_value((int64_t)number) : bits;
}

APART static Value hash_of_compound(Machine *machine, Value value, uint64_t *hash) {
    if (has_type(value, TYPE_TUPLE))
        return hash_of_tuple(machine, value, hash);
    if (user_class_of(machine, value))
        return hash_of_instance(machine, value, hash);
    if (has_type(value, TYPE_DICT_VIEW) || has_type(value, TYPE_SLICE) ||
        has_type(value, TYPE_RANGE) || (has_type(value, TYPE_DEQUE) && on_micropython(machine)))
        return unmodelled(machine, "a %s as a key is not modelled", type_name_of(machine, value));
    return is_no_key(value) ? raise_unhashable(machine, value) : NONE;
}

Value hash_of(Machine *machine, Value value, uint64_t *hash) {
    double number;
    *hash = value;
    if (is_identity(machine, value)) {
        *hash = opaque_content(machine, value);
        return NONE;
    }
    refuse_if_varying(machine, value);
    if (is_string(value) || has_type(value, TYPE_BYTES)) {
        Chars chars = text_chars(machine, value);
        machine_charge(machine, chars.length / 256);
        *hash = XXH3_64bits(chars.bytes, chars.length);
    } else if (!is_integer(value) && number_of(machine, value, &number)) {
        *hash = hash_of_number(number);
    } else if (has_type(value, TYPE_FROZENSET)) {
        *hash = table_of(machine, value)->count;
    } else if (has_type(value, TYPE_WEAK_REFERENCE)) {
        nest(machine);
        return unnest(machine, hash_of(machine, weak_reference_target(machine, value), hash));
    } else if (has_type(value, TYPE_BOUND_METHOD)) {
        *hash = bound_method_self(machine, value);
    } else if (!is_plainly_hashable(machine, value)) {
        nest(machine);
        return unnest(machine, hash_of_compound(machine, value, hash));
    }
    return NONE;
}

// A program may return it from __hash__, and do nothing else with it.
NATIVE(builtin_hash) {
    uint64_t hash;
    TRY(hash_of(machine, args[0], &hash));
    return opaque_new(machine, "the value of hash()", args[0]);
}
