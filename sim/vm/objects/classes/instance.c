// Instances of the user's classes, exceptions among them: making them, and their attributes.
#include "vm/objects/unknown/unknown.h"

static bool has_descriptor(Machine *machine, const Class *class) {
    // Only through its dict can an instance get an attribute that has a property's name.
    bool counts_properties = program_mentions(machine->program, "__dict__");
    for (uint32_t i = 0; i < dict_length(machine, class->members); i++) {
        TableEntry entry;
        dict_entry(machine, class->members, i, &entry.key, &entry.value);
        if (has_type(entry.value, TYPE_PROPERTY) ? counts_properties
                                                 : is_data_descriptor(machine, entry.value))
            return true;
    }
    return false;
}

void class_check(Machine *machine, Class *class) {
    uint16_t found = CLASS_IS_CHECKED;
    for (uint32_t i = 0; i < sequence_count(machine, class->order); i++) {
        Value base = sequence_values(machine, class->order)[i];
        if (!has_type(base, TYPE_CLASS))
            continue;
        class_of(machine, base)->object.flags |= CLASS_IS_INSTANTIATED;
        found |= has_descriptor(machine, class_of(machine, base)) ? CLASS_READS_FIRST : 0;
    }
    if (class_defines(machine, class, "__new__") || class_defines(machine, class, "__setattr__") ||
        class_defines(machine, class, "__delattr__") || class_defines(machine, class, "__slots__"))
        found |= CLASS_HAS_HOOKS;
    found |= class_defines(machine, class, "__getattribute__") ? CLASS_READS_FIRST : 0;
    found |= class_defines(machine, class, "__del__") ? CLASS_HAS_FINALIZER : 0;
    // MicroPython looks in the instance first, and calls no __del__ that is written in Python.
    class->object.flags |=
        on_micropython(machine) ? found & (CLASS_IS_CHECKED | CLASS_HAS_HOOKS) : found;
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

Value instance_allocate(Machine *machine, Value class) {
    Instance *instance = heap_new(machine, TYPE_INSTANCE, sizeof *instance);
    instance->class = class;
    instance->attributes = dict_new(machine);
    return value_of(machine, instance);
}

NATIVE(builtin_object) {
    return instance_allocate(machine, BUILTIN_VALUE(OBJECT));
}

static Value instance_new(Machine *machine, Value self, const Arguments *arguments) {
    const Class *class = class_of(machine, self);
    if (class->object.flags & CLASS_IS_EXCEPTION)
        return exception_create(machine, self, arguments->values, arguments->count);
    if (class->object.flags & CLASS_IS_ABSTRACT && class->native == UNBOUND)
        return raise_abstract(machine, self);
    Value instance = instance_allocate(machine, self);
    if (class->object.flags & CLASS_HAS_FINALIZER)
        finalizer_watch(machine, instance);
    return class->native == UNBOUND ? instance : base_new(machine, instance, arguments);
}

NATIVE(instance_method_new) {
    Arguments arguments = {UNBOUND, args + 1, count - 2, args[count - 1]};
    if (has_type(args[0], TYPE_BUILTIN) || has_type(args[0], TYPE_EXCEPTION_CLASS))
        return call_value(machine, args[0], arguments.values, arguments.count, arguments.keywords);
    if (!has_type(args[0], TYPE_CLASS))
        return raise_wrong_type(machine, args[0], "a class");
    Class *class = class_of(machine, args[0]);
    if (arguments.count && class->native == UNBOUND && !on_micropython(machine) &&
        !(class->object.flags & (CLASS_IS_EXCEPTION | CLASS_HAS_UNKNOWN_BASE)))
        return raise_message(
            machine, CLASS_TYPE_ERROR,
            "object.__new__() takes exactly one argument (the type to instantiate)");
    if (!(class->object.flags & CLASS_IS_CHECKED))
        class_check(machine, class);
    return instance_new(machine, args[0], &arguments);
}

static bool has_any(const Machine *machine, Value keywords) {
    return keywords != UNBOUND && dict_length(machine, keywords);
}

static NATIVE(instance_method_init) {
    const Class *class = user_class_of(machine, args[0]);
    if (class && class->native != UNBOUND)
        return base_initialise(machine, args[0],
                               &(Arguments){UNBOUND, args + 1, count - 2, args[count - 1]});
    return count > 2 || has_any(machine, args[count - 1])
               ? raise_worded(
                     machine, CLASS_TYPE_ERROR, ON_CPYTHON,
                     "object.__init__() takes exactly one argument (the instance to initialize)")
               : NONE;
}

// An unknown constructor is taken to keep each keyword under its name, as those of records do.
static Value keep_keywords(Machine *machine, Value self, Value keywords) {
    for (uint32_t i = 0; i < dict_length(machine, keywords); i++) {
        TableEntry entry;
        dict_entry(machine, keywords, i, &entry.key, &entry.value);
        if (!is_function(class_find(machine, user_class_of(machine, self), entry.key, UNBOUND)))
            table_set(machine, ((const Instance *)object_of(machine, self))->attributes, entry.key,
                      entry.value);
    }
    return NONE;
}

// For a class without an __init__ of the program's.
static Value initialise_by_default(Machine *machine, Value self, const Arguments *arguments,
                                   bool has_new) {
    const Class *class = user_class_of(machine, self);
    bool has_keywords = has_any(machine, arguments->keywords);
    if (class->native != UNBOUND && !is_exception(self))
        return base_initialise(machine, self, arguments);
    if (has_keywords && class->object.flags & CLASS_HAS_UNKNOWN_BASE && !is_exception(self) &&
        draws_conclusions(machine))
        return keep_keywords(machine, self, arguments->keywords);
    if (keywords_are_open(machine, arguments->keywords))
        return NONE;
    if (is_exception(self)
            ? has_keywords && !(class->object.flags & CLASS_HAS_UNKNOWN_BASE)
            : (arguments->count || has_keywords) && !has_new && !on_micropython(machine) &&
                  !(class->object.flags & CLASS_HAS_UNKNOWN_BASE))
        return raise_worded(machine, CLASS_TYPE_ERROR, ON_CPYTHON, "%s() takes no %sarguments",
                            type_name_of(machine, self), is_exception(self) ? "keyword " : "");
    return NONE;
}

Value class_instantiate(Machine *machine, Value self, const Value *args, uint32_t count,
                        Value keywords) {
    Class *class = class_of(machine, self);
    const Arguments arguments = {UNBOUND, args, count, keywords};
    if (class->object.flags & CLASS_IS_METACLASS)
        return class_from_call(machine, self, args, count, keywords);
    if (!(class->object.flags & CLASS_IS_CHECKED))
        class_check(machine, class);
    Value maker = has_hooks(class)
                      ? class_find(machine, class, string_named(machine, "__new__"), UNBOUND)
                      : UNBOUND;
    Value instance = maker == UNBOUND ? instance_new(machine, self, &arguments)
                                      : call_bound(machine, maker, self, args, count, keywords);
    TRY(instance);
    const Class *made = user_class_of(machine, instance);
    if (made != class && (!made || !class_derives(machine, value_of(machine, made), self)))
        return instance;
    if (class->object.flags & CLASS_HAS_UNKNOWN_BASE)
        hand_over_handlers(machine, instance);
    Value initialiser = class_find(machine, made, symbol_value(SYMBOL_INIT), UNBOUND);
    Value result = initialiser == UNBOUND
                       ? initialise_by_default(machine, instance, &arguments, maker != UNBOUND)
                       : member_call(machine, initialiser, instance, args, count, keywords);
    if (result == NONE && made->native != UNBOUND && !is_exception(instance))
        result = base_finish(machine, instance, &arguments);
    TRY(result);
    return result == NONE || is_unknown(result)
               ? instance
               : raise_unworded(machine, CLASS_TYPE_ERROR, "__init__() should return None");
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
        if (base == class->native && !is_asyncios(VALUE_OF(class->native_type, 0)))
            continue;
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
    Value found = is_exception(self) ? exception_attribute(machine, self, name)
                  : g_str_has_prefix(string_text(machine, name), "__") &&
                          lists_word("__init__ __new__ __setattr__ __delattr__ __getattribute__",
                                     string_text(machine, name))
                      ? DECLINED
                      : base_attribute(machine, self, name);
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

// The AttributeError of a missing one is left to the caller, as DECLINED.
__attribute__((always_inline)) static inline Value find_attribute(Machine *machine, Value self,
                                                                  Value name) {
    const Class *class = user_class_of(machine, self);
    Value attributes = attributes_of(machine, self, false);
    Value found = attributes == UNBOUND ? UNBOUND : table_get(machine, attributes, name);
    if (found != UNBOUND && !(class && class->object.flags & CLASS_READS_FIRST))
        return is_unknown(found) ? unknown_read_again(machine, self, attributes, found) : found;
    if (found == UNBOUND && is_made_up(machine, self) &&
        (found = made_up_attribute(machine, self, name)) != DECLINED)
        return found;
    Value member = class ? class_find(machine, class, name, UNBOUND) : UNBOUND;
    if (found != UNBOUND && found != DECLINED &&
        !(is_data_descriptor(machine, member) &&
          (has_type(native_of(machine, member), TYPE_PROPERTY) ||
           special_find(machine, member, "__get__") != UNBOUND)))
        return is_unknown(found) ? unknown_read_again(machine, self, attributes, found) : found;
    if (member == UNBOUND)
        return inherited_attribute(machine, self, name);
    if (class->object.flags & CLASS_HAS_UNKNOWN_BASE)
        member = unknown_base_setting(machine, self, name, member);
    return member_get(machine, member, self, value_of(machine, class), name);
}

NATIVE(instance_method_getattribute) {
    if (!is_string(args[1]))
        return raise_wrong_type(machine, args[1], "a string");
    Value name = string_named(machine, string_text(machine, args[1]));
    Value found = find_attribute(machine, args[0], name);
    return found == DECLINED ? raise_no_attribute(machine, args[0], name) : found;
}

Value instance_get(Machine *machine, Value self, Value name) {
    const Class *class = user_class_of(machine, self);
    Value found = G_UNLIKELY(class && class->object.flags & CLASS_READS_FIRST) &&
                          !is_protocol_name(string_text(machine, name))
                      ? special_call(machine, self, "__getattribute__", name)
                      : DECLINED;
    if (found == DECLINED)
        found = find_attribute(machine, self, name);
    if (G_LIKELY(!is_signal(found)))
        return found;
    bool falls_back = found == DECLINED || (raised_a(machine, found, CLASS_ATTRIBUTE_ERROR) &&
                                            !on_micropython(machine) &&
                                            special_find(machine, self, "__getattr__") != UNBOUND);
    return falls_back ? missing_attribute(machine, self, name) : found;
}

static Value change_identity(Machine *machine, Value self, Value name, Value value) {
    Instance *instance = object_of(machine, self);
    bool is_class_change = string_is(machine, name, "__class__");
    value = native_of(machine, value);
    if (!has_type(self, TYPE_INSTANCE) || on_micropython(machine) ||
        !(is_class_change ? has_type(value, TYPE_CLASS) : has_type(value, TYPE_DICT)))
        return unmodelled(machine, "this change of %s is not modelled", string_text(machine, name));
    *(is_class_change ? &instance->class : &instance->attributes) = value;
    if (is_class_change)
        class_check(machine, class_of(machine, value));
    return NONE;
}

static Value store(Machine *machine, Value self, Value name, Value value) {
    const Class *class = user_class_of(machine, self);
    Value member = class ? class_find(machine, class, name, UNBOUND) : UNBOUND;
    if (member != UNBOUND && is_data_descriptor(machine, member))
        return descriptor_set(machine, member, self, name, value);
    Value outcome = is_exception(self) ? exception_set_attribute(machine, self, name, value)
                                       : base_set_attribute(machine, self, name, value);
    if (outcome != DECLINED)
        return outcome;
    if (g_str_has_prefix(string_text(machine, name), "__") &&
        lists_word("__class__ __dict__", string_text(machine, name)))
        return change_identity(machine, self, name, value);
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

static NATIVE(instance_method_equal) {
    return args[0] == args[1] ? VALUE_TRUE : BUILTIN_VALUE(NOT_IMPLEMENTED);
}

static const Method object_methods[] = {
    {"__delattr__", instance_method_delattr, "name", ON_ALL},
    {"__eq__", instance_method_equal, "other", ON_CPYTHON},
    {"__getattribute__", instance_method_getattribute, "name", ON_CPYTHON},
    {"__hash__", builtin_id, "", ON_CPYTHON},
    {"__init__", instance_method_init, "* **", ON_ALL},
    {"__new__", instance_method_new, "* **", ON_ALL},
    {"__str__", builtin_repr, "", ON_CPYTHON},
    {"__setattr__", instance_method_setattr, "name value", ON_ALL},
    {0},
};

const PythonType instance_type = {
    .type = {.id = TYPE_INSTANCE,
             .name = "object",
             .fixed = {.size = sizeof(Instance),
                       .values = FIELD(Instance, class) | FIELD(Instance, attributes) |
                                 FIELD(Instance, base),
                       .trace = FIELD(Instance, twin)},
             .methods = object_methods,
             INSTANCE_TYPE_SLOTS},
    INSTANCE_PYTHON_SLOTS,
};
