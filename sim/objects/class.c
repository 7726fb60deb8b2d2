// Classes of the user's: the order of their bases, their members, and super().
#include "objects/class.h"

typedef struct Super {
    Object object;
    Value class;
    Value self;
} Super;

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
        if (has_type(base, TYPE_EXCEPTION_CLASS)) {
            class->object.flags |= CLASS_IS_EXCEPTION;
            if (class->object.state != CLASS_CANCELLED_ERROR)
                class->object.state = (uint8_t)payload_of(base);
        }
    }
}

Value class_new(Machine *machine, Symbol name, Value bases, Value members) {
    uint32_t exception_bases = 0;
    for (uint32_t i = 0; i < sequence_count(machine, bases); i++) {
        Value base = sequence_values(machine, bases)[i];
        if (!is_class(base) && !is_unknown(base) && !has_type(base, TYPE_BUILTIN))
            return raise_wrong_type(machine, base, "a class");
        exception_bases +=
            !is_unknown(base) &&
            class_derives(machine, base, VALUE_OF(TYPE_EXCEPTION_CLASS, CLASS_BASE_EXCEPTION));
    }
    if (exception_bases > 1 && on_micropython(machine))
        return raise_message(machine, CLASS_TYPE_ERROR,
                             "multiple bases have instance lay-out conflict");
    Class *class = heap_new(machine, TYPE_CLASS, sizeof *class);
    Value self = value_of(machine, class);
    class->name = name;
    class->bases = bases;
    class->members = members;
    class->order = sequence_new(machine, TYPE_LIST, &self, 1);
    TRY(order_extend(machine, class->order, bases));
    inherit_traits(machine, class);
    if (class_find(machine, class, string_named(machine, "__init_subclass__"), self) != UNBOUND &&
        !on_micropython(machine))
        machine_refuse(machine, "__init_subclass__ is not modelled");
    return self;
}

// Whether a built-in exception class has a member of its own by this name.
static bool exception_defines(const Machine *machine, ExceptionId id, Value name) {
    if (string_is(machine, name, "__str__"))
        return id == CLASS_BASE_EXCEPTION || id == CLASS_KEY_ERROR || id == CLASS_OS_ERROR;
    return string_is(machine, name, "__repr__") ? id == CLASS_BASE_EXCEPTION
                                                : string_is(machine, name, "__init__");
}

Value class_find(Machine *machine, const Class *class, Value name, Value after) {
    const Value *order = sequence_values(machine, class->order);
    for (uint32_t i = 0, count = sequence_count(machine, class->order); i < count; i++) {
        if (after != UNBOUND) {
            after = order[i] == after ? UNBOUND : after;
        } else if (has_type(order[i], TYPE_CLASS)) {
            Value member = table_get(machine, class_of(machine, order[i])->members, name);
            if (member != UNBOUND)
                return member;
        } else if (has_type(order[i], TYPE_EXCEPTION_CLASS) && !on_micropython(machine) &&
                   exception_defines(machine, payload_of(order[i]), name)) {
            break;
        }
    }
    return UNBOUND;
}

Value special_find(Machine *machine, Value self, const char *name) {
    const Class *class = user_class_of(machine, self);
    Symbol symbol = class ? program_find_symbol(machine->program, name, strlen(name)) : NO_SYMBOL;
    return symbol == NO_SYMBOL ? UNBOUND
                               : class_find(machine, class, symbol_value(symbol), UNBOUND);
}

Value special_call(Machine *machine, Value self, const char *name, Value argument) {
    Value member = special_find(machine, self, name);
    return member == UNBOUND
               ? DECLINED
               : member_call(machine, member, self, &argument, argument != UNBOUND, UNBOUND);
}

Value member_call(Machine *machine, Value member, Value self, const Value *args, uint32_t count,
                  Value keywords) {
    if (is_function(member))
        return call_bound(machine, member, self, args, count, keywords);
    Value bound = member_bind(machine, member, self,
                              has_type(self, TYPE_CLASS) ? self : class_of_value(machine, self));
    TRY(bound);
    nest(machine);
    return unnest(machine, call_value(machine, bound, args, count, keywords));
}

Value inherited_native(Machine *machine, Value class, Value self, Value name) {
    uint16_t traits = class_of(machine, class)->object.flags;
    if (string_is(machine, name, "__new__"))
        self = UNBOUND;
    // MicroPython's exceptions offer their methods through super() alone.
    if (self == UNBOUND && traits & CLASS_IS_EXCEPTION && on_micropython(machine))
        return DECLINED;
    return native_attribute(machine, traits & CLASS_IS_EXCEPTION ? TYPE_EXCEPTION : TYPE_INSTANCE,
                            self, name);
}

Value class_common_attribute(Machine *machine, Value class, Value name) {
    if (string_is(machine, name, "__name__"))
        return string_named(machine, class_name(machine, class));
    return string_is(machine, name, "__class__") ? BUILTIN_VALUE(TYPE) : DECLINED;
}

static Value class_get(Machine *machine, Value self, Value name) {
    const Class *class = class_of(machine, self);
    Value found = class_find(machine, class, name, UNBOUND);
    if (found != UNBOUND)
        return member_bind(machine, found, UNBOUND, self);
    if (string_is(machine, name, "__dict__"))
        return class->members;
    if (string_is(machine, name, "__bases__") && sequence_count(machine, class->bases))
        return class->bases;
    found = class_common_attribute(machine, self, name);
    if (found == DECLINED)
        found = inherited_native(machine, self, UNBOUND, name);
    if (found == DECLINED && class->object.flags & CLASS_HAS_UNKNOWN_BASE)
        return unknown_member(machine, class_name(machine, self), name);
    return found == DECLINED ? raise_no_attribute(machine, self, name) : found;
}

static Value class_set(Machine *machine, Value self, Value name, Value value) {
    Value members = class_of(machine, self)->members;
    if (class_of(machine, self)->object.flags & CLASS_IS_INSTANTIATED &&
        (has_type(value, TYPE_PROPERTY) ||
         lists_word("__new__ __setattr__ __del__ __getattribute__", string_text(machine, name))))
        machine_refuse(machine, "setting %s on a class that has instances is not modelled",
                       string_text(machine, name));
    if (value != UNBOUND)
        return table_set(machine, members, name, value);
    return table_remove(machine, members, name) == UNBOUND ? raise_no_attribute(machine, self, name)
                                                           : NONE;
}

// For a generic class: `Pool[int]`.
static Value class_get_item(Machine *machine, Value self, Value key) {
    Value hook = class_find(machine, class_of(machine, self),
                            string_named(machine, "__class_getitem__"), UNBOUND);
    return hook == UNBOUND ? self : member_call(machine, hook, self, &key, 1, UNBOUND);
}

static Value class_describe(Machine *machine, Value self, GString *out) {
    if (on_micropython(machine)) {
        g_string_append_printf(out, "<class '%s'>", class_name(machine, self));
        return NONE;
    }
    Value members = class_of(machine, self)->members;
    Value module = table_get(machine, members, string_named(machine, "__module__"));
    Value path = table_get(machine, members, string_named(machine, "__qualname__"));
    if (!is_string(module) || !is_string(path))
        machine_refuse(machine, "the text of this class is not modelled; print its __name__");
    g_string_append_printf(out, "<class '%s.%s'>", string_text(machine, module),
                           string_text(machine, path));
    return NONE;
}

const PythonType class_type = {
    .type = {.id = TYPE_CLASS,
             .name = "type",
             .fixed = {.size = sizeof(Class),
                       .values = FIELD(Class, bases) | FIELD(Class, members) | FIELD(Class, order)},
             .unmodelled = "__bases__ mro",
             .get_attribute = attribute_get_by_name,
             .call = class_call,
             .describe = class_describe},
    .get_item = class_get_item,
    .get_named = class_get,
    .set_named = class_set,
};

static Value super_get(Machine *machine, Value self, Value name) {
    const Super *super = object_of(machine, self);
    bool on_class = has_type(super->self, TYPE_CLASS);
    Value class = on_class ? super->self : class_of_value(machine, super->self);
    Value instance = on_class ? UNBOUND : super->self;
    // MicroPython looks only among the bases of the class that is named.
    const Class *searched = class_of(machine, on_micropython(machine) ? super->class : class);
    Value found = class_find(machine, searched, name, super->class);
    if (has_type(found, TYPE_PROPERTY) && !on_class && !on_micropython(machine))
        return property_get(machine, found, instance, name);
    if (found != UNBOUND)
        return member_bind(machine, found, string_is(machine, name, "__new__") ? UNBOUND : instance,
                           class);
    if (searched->object.flags & CLASS_HAS_UNKNOWN_BASE &&
        !(searched->object.flags & CLASS_IS_EXCEPTION) && !string_is(machine, name, "__new__"))
        return unknown_member(machine, "super()", name);
    found = inherited_native(machine, class, instance, name);
    return found == DECLINED ? raise_no_attribute(machine, self, name) : found;
}

const PythonType super_type = {
    .type = {.id = TYPE_SUPER,
             .name = "super",
             .fixed = {.size = sizeof(Super), .values = FIELD(Super, class) | FIELD(Super, self)},
             .get_attribute = attribute_get_by_name},
    .get_named = super_get,
};

NATIVE(builtin_super) {
    Value class = has_type(args[1], TYPE_CLASS) ? args[1] : class_of_value(machine, args[1]);
    if (!has_type(args[0], TYPE_CLASS) || !has_type(class, TYPE_CLASS) ||
        !class_derives(machine, class, args[0]))
        machine_refuse(machine,
                       "super() is modelled for a class of the program's and its instance");
    Super *super = heap_new(machine, TYPE_SUPER, sizeof *super);
    super->class = args[0];
    super->self = args[1];
    return value_of(machine, super);
}
