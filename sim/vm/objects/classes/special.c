// The slots of an instance, which call the special methods of its class.
#include "vm/objects/classes/class.h"

// Whether a slot that the class does not fill is to be passed on to the instance's base.
static bool falls_to_base(const Machine *machine, Value self, Value outcome) {
    return outcome == DECLINED && native_of(machine, self) != self;
}

static bool is_open_instance(const Machine *machine, Value self) {
    return has_type(self, TYPE_INSTANCE) && user_class_of(machine, self) &&
           user_class_of(machine, self)->object.flags & CLASS_HAS_UNKNOWN_BASE;
}

// An unknown base class may make its instances containers.
static Value inherited_state(Machine *machine, Value self) {
    Value attributes = ((const Instance *)object_of(machine, self))->attributes;
    Value name = string_named(machine, "__items__");
    if (table_get(machine, attributes, name) == UNBOUND)
        table_set(machine, attributes, name,
                  unknown_labelled(machine, type_name_of(machine, self)));
    return table_get(machine, attributes, name);
}

// The base, known or not, or else the instance itself.
static Value holder_of_items(Machine *machine, Value self) {
    return native_of(machine, self) == self && is_open_instance(machine, self)
               ? inherited_state(machine, self)
               : native_of(machine, self);
}

Value instance_call(Machine *machine, Value self, const Value *args, uint32_t count,
                    Value keywords) {
    Value member = special_find(machine, self, "__call__");
    if (member != UNBOUND)
        return member_call(machine, member, self, args, count, keywords);
    const Class *class = user_class_of(machine, self);
    if (machine_type(machine, native_of(machine, self))->call != instance_call &&
        machine_type(machine, native_of(machine, self))->call)
        return call_value(machine, native_of(machine, self), args, count, keywords);
    if (class && class->object.flags & CLASS_HAS_UNKNOWN_BASE)
        return call_value(machine,
                          unknown_member(machine, self, type_name_of(machine, self),
                                         string_named(machine, "__call__")),
                          args, count, keywords);
    return raise_message(machine, CLASS_TYPE_ERROR, "'%s' object %s callable",
                         type_name_of(machine, self), worded(machine, "is not", "isn't"));
}

// Calls self.__<prefix><op>__(other), for which NotImplemented is DECLINED.
static Value call_operator(Machine *machine, Value self, const char *prefix, Operator op,
                           Value other) {
    if ((!user_class_of(machine, self) && !metaclass_of(machine, self)) || !operator_word(op))
        return DECLINED;
    char name[24];
    g_snprintf(name, sizeof name, "__%s%s__", prefix, operator_word(op));
    Value result = special_call(machine, self, name, other);
    if (result == DECLINED && op == OPERATOR_NOT_EQUAL) {
        result = call_operator(machine, self, prefix, OPERATOR_EQUAL, other);
        return is_signal(result) ? result : negated(truth_of(machine, result));
    }
    return result == BUILTIN_VALUE(NOT_IMPLEMENTED) ? DECLINED : result;
}

static Value call_reflected(Machine *machine, Operator op, Value left, Value right) {
    if (!is_comparison(op))
        return call_operator(machine, right, "r", op, left);
    // MicroPython turns only an equality round.
    if (on_micropython(machine) && !is_equality(op))
        return DECLINED;
    return call_operator(machine, right, "", comparison_mirrored(op), left);
}

Value instance_operate(Machine *machine, Operator op, Value left, Value right) {
    const Class *left_class = user_class_of(machine, left);
    const Class *right_class = user_class_of(machine, right);
    // A subclass on the right has the first say in a comparison.
    bool right_first =
        left_class && right_class && left_class != right_class && is_comparison(op) &&
        !on_micropython(machine) &&
        class_derives(machine, value_of(machine, right_class), value_of(machine, left_class));
    Value result = right_first ? call_reflected(machine, op, left, right) : DECLINED;
    if (result == DECLINED)
        result = call_operator(machine, left, "", op, right);
    if (result == DECLINED && !right_first && (is_comparison(op) || left_class != right_class))
        result = call_reflected(machine, op, left, right);
    return result;
}

Value instance_update(Machine *machine, Operator op, Value self, Value other) {
    Value result = call_operator(machine, self, "i", op, other);
    Value base = native_of(machine, self);
    if (!falls_to_base(machine, self, result) || !python_type(machine, base)->update)
        return result;
    result = python_type(machine, base)->update(machine, op, base, native_of(machine, other));
    return result == base ? self : result;
}

Value instance_length(Machine *machine, Value self) {
    Value length = special_call(machine, self, "__len__", UNBOUND);
    if (falls_to_base(machine, self, length) &&
        python_type(machine, native_of(machine, self))->length)
        return length_of(machine, native_of(machine, self));
    if (length == DECLINED && is_open_instance(machine, self))
        return length_of(machine, inherited_state(machine, self));
    if (is_signal(length) || is_unknown(length) || (is_integer(length) && integer_of(length) >= 0))
        return length;
    return unmodelled(machine, "a __len__ that returns no count is not modelled");
}

Value instance_truth(Machine *machine, Value self) {
    Value result = special_call(machine, self, "__bool__", UNBOUND);
    if (result == DECLINED && special_find(machine, self, "__len__") == UNBOUND)
        return native_of(machine, self) == self ? VALUE_TRUE
                                                : truth_of(machine, native_of(machine, self));
    if (result == DECLINED)
        result = instance_length(machine, self);
    else if (result != RAISED && !has_type(result, TYPE_BOOLEAN) && !is_unknown(result))
        return unmodelled(machine, "a __bool__ that returns no bool is not modelled");
    if (is_signal(result))
        return result == RAISED ? RAISED : VALUE_TRUE;
    return truth_of(machine, result);
}

Value write_special(Machine *machine, Value self, const char *name, Value argument, GString *out) {
    Value text = special_call(machine, self, name, argument);
    if (is_signal(text))
        return text;
    text = native_of(machine, text);
    if (!is_string(text) && !is_unknown(text))
        return unmodelled(machine, "a %s that returns no string is not modelled", name);
    return write_str(machine, text, out);
}

Value instance_describe(Machine *machine, Value self, GString *out) {
    Value outcome = write_special(machine, self, "__repr__", UNBOUND, out);
    if (outcome != DECLINED)
        return outcome;
    if (is_exception(self))
        return exception_write_repr(machine, self, out);
    Value base = native_of(machine, self);
    // The others show the name of the subclass.
    bool shows_alike = is_sequence(base) || has_type(base, TYPE_DICT) || is_string(base) ||
                       has_type(base, TYPE_BYTES) || number_of(machine, base, &(double){0});
    return shows_alike ? write_repr(machine, base, out) : write_unmodelled(machine, self, out);
}

Value instance_iterate(Machine *machine, Value self) {
    Value iterator = special_call(machine, self, "__iter__", UNBOUND);
    if (falls_to_base(machine, self, iterator))
        return iterator_of(machine, native_of(machine, self));
    if (iterator == DECLINED && is_open_instance(machine, self) &&
        special_find(machine, self, "__getitem__") == UNBOUND)
        return iterator_of(machine, inherited_state(machine, self));
    if (iterator == DECLINED && special_find(machine, self, "__getitem__") != UNBOUND)
        return cursor_new(machine, self);
    return is_unknown(iterator) ? iterator_of(machine, iterator) : iterator;
}

Value instance_next(Machine *machine, Value self) {
    Value item = special_call(machine, self, "__next__", UNBOUND);
    if (falls_to_base(machine, self, item))
        return iterator_next(machine, native_of(machine, self));
    return raised_a(machine, item, CLASS_STOP_ITERATION) ? EXHAUSTED : item;
}

Value instance_contains(Machine *machine, Value self, Value item) {
    Value result = special_call(machine, self, "__contains__", item);
    if (result == DECLINED && holder_of_items(machine, self) != self &&
        (native_of(machine, self) != self || special_find(machine, self, "__iter__") == UNBOUND))
        return operator_apply(machine, OPERATOR_IN, item, holder_of_items(machine, self));
    return is_signal(result) ? result : truth_of(machine, result);
}

Value instance_get_item(Machine *machine, Value self, Value key) {
    Value item = special_call(machine, self, "__getitem__", key);
    return item == DECLINED ? inherited_get_item(machine, self, key) : item;
}

Value inherited_get_item(Machine *machine, Value self, Value key) {
    Value holder = holder_of_items(machine, self);
    if (holder == self)
        return DECLINED;
    if (is_dict(holder) && !on_micropython(machine) &&
        special_find(machine, self, "__missing__") != UNBOUND) {
        Value item = table_look_up(machine, holder, key, false);
        return item == UNBOUND ? special_call(machine, self, "__missing__", key) : item;
    }
    return item_get(machine, holder, key);
}

Value instance_set_item(Machine *machine, Value self, Value key, Value value) {
    Value member = special_find(machine, self, value == UNBOUND ? "__delitem__" : "__setitem__");
    if (member == UNBOUND) {
        Value holder = holder_of_items(machine, self);
        return holder == self ? DECLINED : item_set(machine, holder, key, value);
    }
    TRY(member_call(machine, member, self, (Value[]){key, value}, value == UNBOUND ? 1 : 2,
                    UNBOUND));
    return NONE;
}
