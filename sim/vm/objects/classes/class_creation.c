// Making a class: the order of its bases, its metaclass, and the hooks that see it made.
#include "vm/objects/classes/class.h"

// A new list of the class and its bases, as attributes are sought.
static Value order_of(Machine *machine, Value class) {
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
        sequence_push(machine, lists, order_of(machine, base));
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

static void inherit_traits(Machine *machine, Class *class) {
    for (uint32_t i = sequence_count(machine, class->order); i-- > 0;) {
        Value base = sequence_values(machine, class->order)[i];
        if (is_unknown(base))
            class->object.flags |= CLASS_HAS_UNKNOWN_BASE;
        if (base == BUILTIN_VALUE(TYPE))
            class->object.flags |= CLASS_IS_METACLASS;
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

static void check_metaclass(Machine *machine, const Class *metaclass) {
    static const char *const unmodelled[] = {
        "__new__", "__prepare__", "__getattribute__", "__delattr__", "__eq__",    "__hash__",
        "__or__",  "__format__",  "__enter__",        "__aenter__",  "__await__", "mro"};
    for (size_t i = 0; i < G_N_ELEMENTS(unmodelled); i++)
        if (class_defines(machine, metaclass, unmodelled[i]))
            machine_refuse(machine, "the metaclass %s has a %s, which is not modelled",
                           program_text(machine->program, metaclass->name), unmodelled[i]);
}

static void tell_members_their_names(Machine *machine, Value self) {
    if (!program_mentions(machine->program, "__set_name__"))
        return;
    Value members = table_copy(machine, TYPE_DICT, class_of(machine, self)->members);
    Value names = table_list(machine, members);
    for (uint32_t i = 0; i < sequence_count(machine, names); i++) {
        Value name = sequence_values(machine, names)[i];
        Value member = table_get(machine, members, name);
        Value hook = special_find(machine, member, "__set_name__");
        if (hook == UNBOUND)
            continue;
        if (on_micropython(machine) ||
            member_call(machine, hook, member, (Value[]){self, name}, 2, UNBOUND) == RAISED)
            machine_refuse(machine, "__set_name__ is modelled on CPython, where it raises nothing");
    }
}

static Value run_creation_hooks(Machine *machine, Value self, Value keywords) {
    const Class *class = class_of(machine, self);
    Value hook = class_find(machine, class, string_named(machine, "__init_subclass__"), self);
    if (hook != UNBOUND)
        TRY(member_call(machine, hook, self, NULL, 0, keywords));
    else if (keywords != UNBOUND && dict_length(machine, keywords) &&
             !(class->object.flags & CLASS_HAS_UNKNOWN_BASE))
        return raise_unworded(machine, CLASS_TYPE_ERROR, "the class takes no keyword arguments");
    Value initialiser = special_find(machine, self, "__init__");
    if (initialiser == UNBOUND)
        return NONE;
    Value args[] = {symbol_value(class->name), class->bases,
                    table_copy(machine, TYPE_DICT, class->members)};
    return member_call(machine, initialiser, self, args, G_N_ELEMENTS(args), keywords);
}

static Value class_make(Machine *machine, Class wanted, Value keywords) {
    TRY(check_bases(machine, wanted.bases));
    Value metaclass = choose_metaclass(machine, wanted.metaclass, wanted.bases);
    TRY(metaclass);
    if (metaclass != UNBOUND)
        check_metaclass(machine, class_of(machine, metaclass));
    Class *class = heap_new(machine, TYPE_CLASS, sizeof *class);
    Value self = value_of(machine, class);
    class->name = wanted.name;
    class->bases = wanted.bases;
    class->members = wanted.members;
    class->metaclass = metaclass;
    class->order = sequence_new(machine, TYPE_LIST, &self, 1);
    TRY(order_extend(machine, class->order, class->bases));
    inherit_traits(machine, class);
    tell_members_their_names(machine, self);
    if (!on_micropython(machine))
        TRY(run_creation_hooks(machine, self, keywords));
    return self;
}

Value class_new(Machine *machine, Symbol name, Value bases, Value members) {
    Class wanted = {.name = name, .bases = bases, .members = members, .metaclass = UNBOUND};
    return class_make(machine, wanted, UNBOUND);
}

Value class_from_call(Machine *machine, Value metaclass, const Value *args, uint32_t count,
                      Value keywords) {
    Symbol name = NO_SYMBOL;
    if (count == 3 && is_string(args[0]) && has_type(args[1], TYPE_TUPLE) && is_dict(args[2])) {
        Chars chars = string_chars(machine, args[0]);
        name = program_find_symbol(machine->program, chars.bytes, chars.length);
    }
    if (name == NO_SYMBOL ||
        (on_micropython(machine) && (metaclass != UNBOUND || keywords != UNBOUND)))
        machine_refuse(machine, "making a class by a call is modelled for a name that the program "
                                "spells out, a tuple of bases and a dict");
    Class wanted = {.name = name,
                    .bases = args[1],
                    .members = table_copy(machine, TYPE_DICT, args[2]),
                    .metaclass = metaclass};
    return class_make(machine, wanted, keywords);
}
