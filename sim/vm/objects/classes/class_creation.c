// Making a class: the order of its bases, its metaclass, and the hooks that see it made.
#include "vm/objects/classes/class.h"

Value class_order(Machine *machine, Value class) {
    if (has_type(class, TYPE_CLASS))
        return sequence_copy(machine, TYPE_LIST, class_of(machine, class)->order);
    Value order = sequence_new(machine, TYPE_LIST, &class, class != BUILTIN_VALUE(OBJECT));
    // A base is listed before its subclasses, so this is the order of inheritance.
    for (int id = EXCEPTION_COUNT - 1; has_type(class, TYPE_EXCEPTION_CLASS) && id >= 0; id--)
        if ((uint32_t)id != payload_of(class) &&
            exception_class_derives(machine, payload_of(class), (ExceptionId)id))
            sequence_push(machine, order, VALUE_OF(TYPE_EXCEPTION_CLASS, id));
    return order;
}

static bool holds_from(Machine *machine, Value list, Value class, uint32_t start) {
    machine_charge(machine, 1 + sequence_count(machine, list) / 8);
    for (uint32_t i = start; i < sequence_count(machine, list); i++)
        if (sequence_values(machine, list)[i] == class)
            return true;
    return false;
}

// The first head of a list that is in no list's tail. MicroPython takes just the first.
static Value next_in_order(Machine *machine, const Value *lists, uint32_t count) {
    Value outcome = EXHAUSTED;
    for (uint32_t i = 0; i < count; i++) {
        if (sequence_count(machine, lists[i]) == 0)
            continue;
        Value head = sequence_values(machine, lists[i])[0];
        uint32_t clear = on_micropython(machine) ? count : 0;
        while (clear < count && !holds_from(machine, lists[clear], head, 1))
            clear++;
        if (clear == count)
            return head;
        outcome = DECLINED;
    }
    return outcome;
}

// The C3 merge of the bases' orders.
static Value order_extend(Machine *machine, Value order, Value bases) {
    Value lists = list_new(machine);
    Value direct = list_new(machine);
    for (uint32_t i = 0; i < sequence_count(machine, bases); i++) {
        Value base = sequence_values(machine, bases)[i];
        sequence_push(machine, lists, class_order(machine, base));
        sequence_push_all(machine, direct, &base, base != BUILTIN_VALUE(OBJECT));
    }
    sequence_push(machine, lists, direct);
    const Value *list = sequence_values(machine, lists);
    uint32_t count = sequence_count(machine, lists);
    Value head;
    while (!is_signal(head = next_in_order(machine, list, count))) {
        if (!on_micropython(machine) || !holds_from(machine, order, head, 0))
            sequence_push(machine, order, head);
        for (uint32_t i = 0; i < count; i++)
            if (sequence_count(machine, list[i]) && sequence_values(machine, list[i])[0] == head)
                sequence_take(machine, list[i], 0);
    }
    return head == EXHAUSTED
               ? NONE
               : raise_unworded(machine, CLASS_TYPE_ERROR, "the bases have no consistent order");
}

static void inherit_native(Machine *machine, Class *class, Value base) {
    TypeId type = type_made_by(machine, base);
    if (type == TYPE_UNBOUND || has_type(base, TYPE_NATIVE_CLASS)) {
        class->object.flags |= CLASS_HAS_UNKNOWN_BASE;
        return;
    }
    class->native = base;
    class->native_type = type;
}

static void inherit_traits(Machine *machine, Class *class) {
    for (uint32_t i = sequence_count(machine, class->order); i-- > 0;) {
        Value base = sequence_values(machine, class->order)[i];
        if (is_unknown(base) || (has_type(base, TYPE_CLASS) &&
                                 class_of(machine, base)->object.flags & CLASS_HAS_UNKNOWN_BASE))
            class->object.flags |= CLASS_HAS_UNKNOWN_BASE;
        if (base == BUILTIN_VALUE(TYPE))
            class->object.flags |= CLASS_IS_METACLASS;
        else if (has_type(base, TYPE_BUILTIN) || has_type(base, TYPE_NATIVE_CLASS))
            inherit_native(machine, class, base);
        if (has_type(base, TYPE_EXCEPTION_CLASS)) {
            class->object.flags |= CLASS_IS_EXCEPTION;
            if (class->object.state != CLASS_CANCELLED_ERROR)
                class->object.state = (uint8_t)payload_of(base);
        }
    }
}

static Value check_bases(Machine *machine, Value bases) {
    uint32_t exception_bases = 0;
    for (uint32_t i = 0; i < sequence_count(machine, bases); i++) {
        Value base = sequence_values(machine, bases)[i];
        if (!is_class(base) && !is_unknown(base) && !has_type(base, TYPE_BUILTIN))
            return raise_wrong_type(machine, base, "a class");
        exception_bases +=
            !is_unknown(base) &&
            class_derives(machine, base, VALUE_OF(TYPE_EXCEPTION_CLASS, CLASS_BASE_EXCEPTION));
    }
    return exception_bases > 1 && on_micropython(machine)
               ? raise_message(machine, CLASS_TYPE_ERROR,
                               "multiple bases have instance lay-out conflict")
               : NONE;
}

// The most derived of the metaclass that is asked for and those of the bases.
static Value choose_metaclass(Machine *machine, Value chosen, Value bases) {
    for (uint32_t i = 0; i < sequence_count(machine, bases); i++) {
        const Class *inherited = metaclass_of(machine, sequence_values(machine, bases)[i]);
        Value other = inherited ? value_of(machine, inherited) : UNBOUND;
        if (!inherited || (chosen != UNBOUND && class_derives(machine, chosen, other)))
            continue;
        if (chosen != UNBOUND && !class_derives(machine, other, chosen))
            return raise_unworded(machine, CLASS_TYPE_ERROR, "metaclass conflict");
        chosen = other;
    }
    return chosen;
}

// Any other slot is an ordinary attribute.
static void add_overriding_slots(Machine *machine, Class *class) {
    Value slots = on_micropython(machine)
                      ? UNBOUND
                      : table_get(machine, class->members, string_named(machine, "__slots__"));
    for (uint32_t i = 0; is_sequence(slots) && i < sequence_count(machine, slots); i++) {
        Value name = sequence_values(machine, slots)[i];
        if (is_string(name) &&
            class_find(machine, class, name, value_of(machine, class)) != UNBOUND)
            table_set(machine, class->members, name, slot_new(machine, name));
    }
}

static Value tell_members_their_names(Machine *machine, Value self) {
    if (!program_mentions(machine->program, "__set_name__"))
        return NONE;
    Value members = table_copy(machine, TYPE_DICT, class_of(machine, self)->members);
    for (uint32_t i = 0; i < dict_length(machine, members); i++) {
        TableEntry entry;
        dict_entry(machine, members, i, &entry.key, &entry.value);
        Value hook = special_find(machine, entry.value, "__set_name__");
        if (hook == UNBOUND || member_call(machine, hook, entry.value, (Value[]){self, entry.key},
                                           2, UNBOUND) != RAISED)
            continue;
        return machine_is_on(machine, SINCE_3_12 | ON_MICROPYTHON)
                   ? RAISED
                   : raise_unworded(machine, CLASS_RUNTIME_ERROR, "Error calling __set_name__");
    }
    return NONE;
}

static Value tell_bases(Machine *machine, Value self, Value keywords) {
    const Class *class = class_of(machine, self);
    for (uint32_t i = 0; i < sequence_count(machine, class->bases); i++) {
        Value base = sequence_values(machine, class->bases)[i];
        if (has_type(base, TYPE_CLASS) && class_of(machine, base)->subclasses != UNBOUND)
            sequence_push(machine, class_of(machine, base)->subclasses, self);
    }
    Value hook = class_find(machine, class, string_named(machine, "__init_subclass__"), self);
    if (hook != UNBOUND)
        return member_call(machine, hook, self, NULL, 0, keywords);
    return keywords != UNBOUND && dict_length(machine, keywords) &&
                   !(class->object.flags & CLASS_HAS_UNKNOWN_BASE)
               ? raise_unworded(machine, CLASS_TYPE_ERROR, "the class takes no keyword arguments")
               : NONE;
}

// What type.__new__ does with a name, bases and members.
static Value class_make(Machine *machine, Value metaclass, const Value parts[3], Value keywords) {
    Class *class = heap_new(machine, TYPE_CLASS, sizeof *class);
    Value self = value_of(machine, class);
    class->name = parts[0];
    class->bases = parts[1];
    class->members = table_copy(machine, TYPE_DICT, native_of(machine, parts[2]));
    class->metaclass = metaclass;
    class->order = sequence_new(machine, TYPE_LIST, &self, 1);
    if (program_mentions(machine->program, "__subclasses__"))
        class->subclasses = list_new(machine);
    TRY(order_extend(machine, class->order, class->bases));
    inherit_traits(machine, class);
    add_overriding_slots(machine, class);
    TRY(tell_members_their_names(machine, self));
    if (!on_micropython(machine))
        TRY(tell_bases(machine, self, keywords));
    return self;
}

// Gives the metaclass that is to make the class, which is UNBOUND for `type`.
static Value check_parts(Machine *machine, Value metaclass, const Value *parts, uint32_t count) {
    if (count != 3)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "type() takes 1 or 3 arguments");
    if (!is_string(parts[0]))
        return raise_wrong_type(machine, parts[0], "a class's name");
    if (!has_type(parts[1], TYPE_TUPLE))
        return raise_wrong_type(machine, parts[1], "a tuple of bases");
    if (!is_dict(native_of(machine, parts[2])))
        return raise_wrong_type(machine, parts[2], "a dict of members");
    TRY(check_bases(machine, parts[1]));
    return choose_metaclass(machine, metaclass, parts[1]);
}

NATIVE(type_method_new) {
    Value metaclass = check_parts(machine, has_type(args[0], TYPE_CLASS) ? args[0] : UNBOUND,
                                  args + 1, count - 2);
    TRY(metaclass);
    return class_make(machine, metaclass, args + 1, args[count - 1]);
}

// The members are known by now, so they go into what __prepare__ gives after the class's body.
static Value prepared_members(Machine *machine, Value metaclass, const Value parts[3],
                              Value keywords) {
    Value hook = class_find(machine, class_of(machine, metaclass),
                            string_named(machine, "__prepare__"), UNBOUND);
    Value qualified_name = string_named(machine, "__qualname__");
    if (hook == UNBOUND || !is_dict(parts[2]) ||
        table_get(machine, parts[2], qualified_name) == UNBOUND)
        return parts[2];
    Value members = member_bind(machine, hook, UNBOUND, metaclass);
    TRY(members);
    TRY(members = call_value(machine, members, parts, 2, keywords));
    if (is_unknown(members))
        return parts[2];
    for (int is_heading = 1; is_heading >= 0; is_heading--)
        for (uint32_t i = 0; i < dict_length(machine, parts[2]); i++) {
            TableEntry entry;
            dict_entry(machine, parts[2], i, &entry.key, &entry.value);
            if (lists_word("__module__ __qualname__", string_text(machine, entry.key)) ==
                is_heading)
                TRY(item_set(machine, members, entry.key, entry.value));
        }
    return members;
}

Value class_from_call(Machine *machine, Value metaclass, const Value *args, uint32_t count,
                      Value keywords) {
    if (on_micropython(machine) && (metaclass != UNBOUND || keywords != UNBOUND))
        return unmodelled(machine, "a metaclass is not modelled on MicroPython");
    TRY(metaclass = check_parts(machine, metaclass, args, count));
    if (metaclass == UNBOUND)
        return class_make(machine, UNBOUND, args, keywords);
    Value parts[] = {args[0], args[1], prepared_members(machine, metaclass, args, keywords)};
    TRY(parts[2]);
    Value maker = class_find(machine, class_of(machine, metaclass),
                             string_named(machine, "__new__"), UNBOUND);
    if (maker == UNBOUND)
        TRY(check_parts(machine, metaclass, parts, 3));
    Value self = maker == UNBOUND ? class_make(machine, metaclass, parts, keywords)
                                  : call_bound(machine, maker, metaclass, parts, 3, keywords);
    TRY(self);
    Value initialiser =
        has_type(self, TYPE_CLASS) ? special_find(machine, self, "__init__") : UNBOUND;
    if (initialiser != UNBOUND)
        TRY(member_call(machine, initialiser, self, parts, 3, keywords));
    return self;
}

Value class_new(Machine *machine, Symbol name, Value bases, Value members) {
    return class_from_call(machine, UNBOUND, (Value[]){symbol_value(name), bases, members}, 3,
                           UNBOUND);
}
