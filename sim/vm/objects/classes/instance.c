// Instances of the user's classes, exceptions among them: making them, and their attributes.
#include "vm/objects/classes/class.h"

// The first member whose effect is not modelled, or NULL.
static const char *unmodelled_member(Machine *machine, const Class *class) {
    static const char *const names[] = {"__getattribute__", "__get__", "__set__"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (class_defines(machine, class, names[i]))
            return names[i];
    // MicroPython calls no __del__ of a class that is written in Python.
    if (!on_micropython(machine) && class_defines(machine, class, "__del__"))
        return "__del__";
    bool is_group =
        exception_class_derives(machine, class->object.state, CLASS_BASE_EXCEPTION_GROUP);
    return is_group && class_defines(machine, class, "derive") ? "derive" : NULL;
}

// A library may define a class and never use it, so any refusal waits for the first instance.
static void check_class(Machine *machine, Class *class) {
    const char *name = program_text(machine->program, class->name);
    for (uint32_t i = 0; i < sequence_count(machine, class->order); i++) {
        Value base = sequence_values(machine, class->order)[i];
        if (has_type(base, TYPE_BUILTIN) || has_type(base, TYPE_NATIVE_CLASS))
            machine_refuse(machine, "%s is a subclass of %s, which is not modelled", name,
                           class_name(machine, base));
        if (has_type(base, TYPE_CLASS))
            class_of(machine, base)->object.flags |= CLASS_IS_INSTANTIATED;
    }
    const char *member = unmodelled_member(machine, class);
    if (member)
        machine_refuse(machine, "%s has a %s, which is not modelled", name, member);
    if (class_defines(machine, class, "__new__") || class_defines(machine, class, "__setattr__") ||
        class_defines(machine, class, "__delattr__") || class_defines(machine, class, "__slots__"))
        class->object.flags |= CLASS_HAS_HOOKS;
    class->object.flags |= CLASS_IS_CHECKED;
}

static bool has_hooks(const Class *class) {
    return class && class->object.flags & CLASS_HAS_HOOKS;
}

static Value raise_abstract(Machine *machine, Value class) {
    Value names = attribute_named(machine, class, string_named(machine, "__abstractmethods__"));
    TRY(names);
    TRY(names = builtin_sorted(machine, (Value[]){names, UNBOUND, UNBOUND}, 3));
    bool is_quoted = machine_is_on(machine, SINCE_3_12);
    size_t start = machine->scratch->len;
    g_string_append_printf(
        machine->scratch, "Can't instantiate abstract class %s %s abstract method%s",
        class_name(machine, class), is_quoted ? "without an implementation for" : "with",
        sequence_count(machine, names) > 1 ? "s" : "");
    for (uint32_t i = 0; i < sequence_count(machine, names); i++) {
        Value name = sequence_values(machine, names)[i];
        g_string_append_printf(machine->scratch, is_quoted ? "%s '%s'" : "%s %s", i ? "," : "",
                               is_string(name) ? string_text(machine, name) : "?");
    }
    return raise_with(machine, CLASS_TYPE_ERROR, string_from_scratch(machine, start));
}

static Value instance_new(Machine *machine, Value class, const Value *args, uint32_t count) {
    uint16_t traits = has_type(class, TYPE_CLASS) ? class_of(machine, class)->object.flags : 0;
    if (traits & CLASS_IS_EXCEPTION)
        return exception_create(machine, class, args, count);
    if (traits & CLASS_IS_ABSTRACT)
        return raise_abstract(machine, class);
    return instance_allocate(machine, class);
}

Value instance_allocate(Machine *machine, Value class) {
    Instance *instance = heap_new(machine, TYPE_INSTANCE, sizeof *instance);
    instance->class = class;
    instance->attributes = dict_new(machine);
    return value_of(machine, instance);
}

NATIVE(builtin_object) {
    return instance_new(machine, BUILTIN_VALUE(OBJECT), NULL, 0);
}

NATIVE(instance_method_new) {
    if (!has_type(args[0], TYPE_CLASS))
        return raise_wrong_type(machine, args[0], "a class of the program's");
    check_class(machine, class_of(machine, args[0]));
    return instance_new(machine, args[0], args + 1, count - 1);
}

Value class_instantiate(Machine *machine, Value self, const Value *args, uint32_t count,
                        Value keywords) {
    Class *class = class_of(machine, self);
    if (class->object.flags & CLASS_IS_METACLASS)
        return class_from_call(machine, self, args, count, keywords);
    if (!(class->object.flags & CLASS_IS_CHECKED))
        check_class(machine, class);
    Value maker = has_hooks(class)
                      ? class_find(machine, class, string_named(machine, "__new__"), UNBOUND)
                      : UNBOUND;
    Value instance = maker == UNBOUND ? instance_new(machine, self, args, count)
                                      : call_bound(machine, maker, self, args, count, keywords);
    TRY(instance);
    if (user_class_of(machine, instance) != class &&
        !class_derives(machine, class_of_value(machine, instance), self))
        return instance;
    if (class->object.flags & CLASS_HAS_UNKNOWN_BASE)
        hand_over_handlers(machine, instance);
    Value initialiser =
        class_find(machine, user_class_of(machine, instance), symbol_value(SYMBOL_INIT), UNBOUND);
    if (initialiser != UNBOUND) {
        Value result = member_call(machine, initialiser, instance, args, count, keywords);
        TRY(result);
        return result == NONE
                   ? instance
                   : raise_unworded(machine, CLASS_TYPE_ERROR, "__init__() should return None");
    }
    bool has_keywords = keywords != UNBOUND && dict_length(machine, keywords);
    if (is_exception(instance)
            ? has_keywords
            : (count || has_keywords) && maker == UNBOUND && !on_micropython(machine) &&
                  !(class->object.flags & CLASS_HAS_UNKNOWN_BASE))
        return raise_worded(machine, CLASS_TYPE_ERROR, ON_CPYTHON, "%s() takes no %sarguments",
                            class_name(machine, self), is_exception(instance) ? "keyword " : "");
    return instance;
}

// The dict, or UNBOUND for an exception that has none and is not to get one.
static Value attributes_of(Machine *machine, Value self, bool to_change) {
    if (!is_exception(self))
        return ((const Instance *)object_of(machine, self))->attributes;
    if (!to_change && !((const Exception *)object_of(machine, self))->extra)
        return UNBOUND;
    ExceptionExtra *extra = exception_extra(machine, self);
    if (to_change && extra->attributes == UNBOUND)
        extra->attributes = dict_new(machine);
    return extra->attributes;
}

static Value class_held(const Machine *machine, Value self) {
    return is_exception(self) ? ((const Exception *)object_of(machine, self))->class
                              : ((const Instance *)object_of(machine, self))->class;
}

// Whether __slots__ leave room for the name. MicroPython ignores them.
static bool has_room_for(Machine *machine, const Class *class, Value name) {
    if (!has_hooks(class) || on_micropython(machine))
        return true;
    for (uint32_t i = 0; i < sequence_count(machine, class->order); i++) {
        Value base = sequence_values(machine, class->order)[i];
        Value slots = has_type(base, TYPE_CLASS)
                          ? table_get(machine, class_of(machine, base)->members,
                                      string_named(machine, "__slots__"))
                          : UNBOUND;
        if (is_string(slots))
            slots = sequence_new(machine, TYPE_TUPLE, &slots, 1);
        if (!is_sequence(slots) || sequence_contains(machine, slots, name) != VALUE_FALSE ||
            sequence_contains(machine, slots, string_named(machine, "__dict__")) != VALUE_FALSE)
            return true;
    }
    // A private name is mangled on its way here, and is not in __slots__.
    return !g_str_has_suffix(string_text(machine, name), "__") &&
           strstr(string_text(machine, name), "__");
}

// What neither the instance nor a class of the user's holds.
APART static Value inherited_attribute(Machine *machine, Value self, Value name) {
    if (string_is(machine, name, "__class__"))
        return class_held(machine, self);
    if (string_is(machine, name, "__dict__"))
        return has_room_for(machine, user_class_of(machine, self), name)
                   ? attributes_of(machine, self, true)
                   : DECLINED;
    Value found = is_exception(self) ? exception_attribute(machine, self, name) : DECLINED;
    return found == DECLINED ? native_attribute(machine, type_of(self), self, name) : found;
}

APART static Value missing_attribute(Machine *machine, Value self, Value name) {
    const Class *class = user_class_of(machine, self);
    // `await` and `with` look for these on the class alone.
    bool is_protocol = is_protocol_name(string_text(machine, name));
    Value found =
        (is_protocol && !on_micropython(machine)) || is_model_mark(string_text(machine, name))
            ? DECLINED
            : special_call(machine, self, "__getattr__", name);
    if (found != DECLINED)
        return found;
    bool is_open = class ? class->object.flags & CLASS_HAS_UNKNOWN_BASE
                         : is_unknown(class_held(machine, self));
    is_open = is_open || ((exception_is_guessed(machine, self) || is_made_up(machine, self)) &&
                          !g_str_has_prefix(string_text(machine, name), "__"));
    if (!is_open || is_model_mark(string_text(machine, name)))
        return raise_no_attribute(machine, self, name);
    found = unknown_member(machine, self,
                           is_made_up(machine, self) ? "self" : type_name_of(machine, self), name);
    table_set(machine, attributes_of(machine, self, true), name, found);
    return found;
}

Value instance_get(Machine *machine, Value self, Value name) {
    const Class *class = user_class_of(machine, self);
    // A property never lets an attribute of its name into the instance, so this can come first.
    Value attributes = attributes_of(machine, self, false);
    Value found = attributes == UNBOUND ? UNBOUND : table_get(machine, attributes, name);
    if (found != UNBOUND)
        return is_unknown(found) ? unknown_read_again(machine, self, attributes, found) : found;
    if (is_made_up(machine, self) && (found = made_up_attribute(machine, self, name)) != DECLINED)
        return found;
    Value member = class ? class_find(machine, class, name, UNBOUND) : UNBOUND;
    if (has_type(member, TYPE_PROPERTY)) {
        found = property_get(machine, member, self, name);
        bool falls_back = raised_a(machine, found, CLASS_ATTRIBUTE_ERROR) &&
                          !on_micropython(machine) &&
                          special_find(machine, self, "__getattr__") != UNBOUND;
        return falls_back ? missing_attribute(machine, self, name) : found;
    }
    if (member != UNBOUND && class->object.flags & CLASS_HAS_UNKNOWN_BASE)
        member = unknown_base_setting(machine, self, name, member);
    if (member != UNBOUND)
        return member_bind(machine, member, self, value_of(machine, class));
    found = inherited_attribute(machine, self, name);
    return found == DECLINED ? missing_attribute(machine, self, name) : found;
}

static Value store(Machine *machine, Value self, Value name, Value value) {
    const Class *class = user_class_of(machine, self);
    Value member = class ? class_find(machine, class, name, UNBOUND) : UNBOUND;
    if (has_type(member, TYPE_PROPERTY))
        return property_set(machine, member, self, name, value);
    Value outcome =
        is_exception(self) ? exception_set_attribute(machine, self, name, value) : DECLINED;
    if (outcome != DECLINED)
        return outcome;
    if (*string_text(machine, name) == '_' &&
        lists_word("__class__ __dict__", string_text(machine, name)))
        machine_refuse(machine, "setting %s is not modelled", string_text(machine, name));
    Value attributes = attributes_of(machine, self, true);
    if (value == UNBOUND && table_remove(machine, attributes, name) != UNBOUND)
        return NONE;
    if (value != UNBOUND && (class ? is_made_up(machine, self) || has_room_for(machine, class, name)
                                   : is_exception(self) && !on_micropython(machine)))
        return table_set(machine, attributes, name, value);
    return raise_unworded(machine, CLASS_ATTRIBUTE_ERROR, "'%s' object has no attribute '%s'",
                          type_name_of(machine, self), string_text(machine, name));
}

Value instance_set(Machine *machine, Value self, Value name, Value value) {
    Value hook = has_hooks(user_class_of(machine, self))
                     ? special_find(machine, self, value == UNBOUND ? "__delattr__" : "__setattr__")
                     : UNBOUND;
    if (hook == UNBOUND)
        return store(machine, self, name, value);
    TRY(member_call(machine, hook, self, (Value[]){name, value}, value == UNBOUND ? 1 : 2,
                    UNBOUND));
    return NONE;
}

NATIVE(instance_method_setattr) {
    if (!user_class_of(machine, args[0]) || !is_string(args[1]))
        return raise_unworded(machine, CLASS_TYPE_ERROR,
                              "__setattr__ takes an instance and a name");
    return store(machine, args[0], string_named(machine, string_text(machine, args[1])), args[2]);
}

static NATIVE(instance_method_delattr) {
    return instance_method_setattr(machine, (Value[]){args[0], args[1], UNBOUND}, 3);
}

static const Method object_methods[] = {
    {"__delattr__", instance_method_delattr, "name", ON_ALL},
    {"__init__", method_none, "", ON_ALL},
    {"__new__", instance_method_new, "", ON_ALL},
    {"__setattr__", instance_method_setattr, "name value", ON_ALL},
    {0},
};

const PythonType instance_type = {
    .type = {.id = TYPE_INSTANCE,
             .name = "object",
             .fixed = {.size = sizeof(Instance),
                       .values = FIELD(Instance, class) | FIELD(Instance, attributes) |
                                 FIELD(Instance, base)},
             .methods = object_methods,
             INSTANCE_TYPE_SLOTS},
    INSTANCE_PYTHON_SLOTS,
};
