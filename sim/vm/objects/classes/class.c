// Classes of the user's: their members, and what their metaclasses add.
#include "vm/objects/classes/class.h"

// Whether a built-in exception class has a member of its own by this name.
static bool exception_defines(const Machine *machine, ExceptionId id, Value name) {
    if (string_is(machine, name, "__str__"))
        return id == CLASS_BASE_EXCEPTION || id == CLASS_KEY_ERROR || id == CLASS_OS_ERROR;
    return string_is(machine, name, "__repr__") ? id == CLASS_BASE_EXCEPTION
                                                : string_is(machine, name, "__init__");
}

// Whether a built-in base has a member that hides those of the classes after it.
static bool builtin_defines(Machine *machine, const Class *class, Value base, Value name) {
    if (has_type(base, TYPE_EXCEPTION_CLASS))
        return !on_micropython(machine) && exception_defines(machine, payload_of(base), name);
    return base == class->native && native_defines(machine, class->native_type, name);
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
        } else if (i + 1 < count && builtin_defines(machine, class, order[i], name)) {
            break;
        }
    }
    return UNBOUND;
}

bool class_defines(Machine *machine, const Class *class, const char *name) {
    return class_find(machine, class, string_named(machine, name), UNBOUND) != UNBOUND;
}

Value special_find(Machine *machine, Value self, const char *name) {
    const Class *class =
        has_type(self, TYPE_CLASS) ? metaclass_of(machine, self) : user_class_of(machine, self);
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
    Value bound = member_get(machine, member, self,
                             has_type(self, TYPE_CLASS) ? self : class_of_value(machine, self),
                             symbol_value(SYMBOL_EMPTY));
    TRY(bound);
    nest(machine);
    return unnest(machine, call_value(machine, bound, args, count, keywords));
}

Value inherited_native(Machine *machine, Value class, Value self, Value name) {
    uint16_t traits = class_of(machine, class)->object.flags;
    if (string_is(machine, name, "__new__"))
        self = UNBOUND;
    if (traits & CLASS_IS_METACLASS)
        return native_attribute(machine, TYPE_CLASS, self, name);
    if (string_is(machine, name, "__init_subclass__") && !on_micropython(machine))
        return native_attribute(machine, TYPE_CLASS, class, name);
    const Class *derived = class_of(machine, class);
    if (derived->native != UNBOUND && !lists_word("__init__ __new__", string_text(machine, name)) &&
        native_defines(machine, derived->native_type, name)) {
        // That of a dict needs the instance, for its __missing__.
        if (string_is(machine, name, "__getitem__"))
            return native_attribute(machine, TYPE_PROTOCOL, self, name);
        Value owner = self == UNBOUND ? derived->native : native_of(machine, self);
        if (owner != self)
            return attribute_named(machine, owner, name);
    }
    // MicroPython's exceptions offer their methods through super() alone.
    if (self == UNBOUND && traits & CLASS_IS_EXCEPTION && on_micropython(machine))
        return DECLINED;
    return native_attribute(machine, traits & CLASS_IS_EXCEPTION ? TYPE_EXCEPTION : TYPE_INSTANCE,
                            self, name);
}

static Value resolution_order(Machine *machine, Value class) {
    Value order = class_order(machine, class);
    sequence_push(machine, order, BUILTIN_VALUE(OBJECT));
    return order;
}

Value class_common_attribute(Machine *machine, Value class, Value name) {
    if (string_is(machine, name, "__mro__") && !on_micropython(machine))
        return sequence_copy(machine, TYPE_TUPLE, resolution_order(machine, class));
    if (string_is(machine, name, "__qualname__") && !on_micropython(machine))
        return string_named(machine, class_name(machine, class));
    if (string_is(machine, name, "__name__"))
        return string_named(machine, class_name(machine, class));
    return string_is(machine, name, "__class__") ? class_of_value(machine, class) : DECLINED;
}

static Value metaclass_member(Machine *machine, Value self, Value name) {
    const Class *metaclass = metaclass_of(machine, self);
    return metaclass ? class_find(machine, metaclass, name, UNBOUND) : UNBOUND;
}

static Value class_get(Machine *machine, Value self, Value name) {
    const Class *class = class_of(machine, self);
    Value above = metaclass_member(machine, self, name);
    if (is_data_descriptor(machine, above))
        return member_get(machine, above, self, class->metaclass, name);
    Value found = class_find(machine, class, name, UNBOUND);
    if (found != UNBOUND)
        return member_bind(machine, found, UNBOUND, self);
    if (string_is(machine, name, "__dict__"))
        return class->members;
    if (string_is(machine, name, "__bases__"))
        return sequence_count(machine, class->bases) || on_micropython(machine)
                   ? class->bases
                   : sequence_new(machine, TYPE_TUPLE, &(Value){BUILTIN_VALUE(OBJECT)}, 1);
    found = class_common_attribute(machine, self, name);
    if (found == DECLINED)
        found = inherited_native(machine, self, UNBOUND, name);
    if (found == DECLINED && above != UNBOUND)
        return member_bind(machine, above, self, class->metaclass);
    if (found == DECLINED && lists_word("mro __subclasses__", string_text(machine, name)))
        found = native_attribute(machine, TYPE_CLASS, self, name);
    if (found == DECLINED)
        found = special_call(machine, self, "__getattr__", name);
    if (found == DECLINED && class->object.flags & CLASS_HAS_UNKNOWN_BASE &&
        (!is_model_mark(string_text(machine, name)) ||
         string_is(machine, name, "_has_unknown_base_")))
        return unknown_member(machine, self, class_name(machine, self), name);
    return found == DECLINED ? raise_no_attribute(machine, self, name) : found;
}

static void check_all_derived(Machine *machine, Value base) {
    for (Object *object = object_after(machine, NULL); object;
         object = object_after(machine, object))
        if (object->type == TYPE_CLASS && object->flags & CLASS_IS_CHECKED &&
            class_derives(machine, value_of(machine, object), base))
            class_check(machine, (Class *)object);
}

static Value class_store(Machine *machine, Value self, Value name, Value value) {
    Class *class = class_of(machine, self);
    Value members = class->members;
    Value above = metaclass_member(machine, self, name);
    if (is_data_descriptor(machine, above))
        return descriptor_set(machine, above, self, name, value);
    if (string_is(machine, name, "__name__") && is_string(value)) {
        class->name = value;
        return NONE;
    }
    if (string_is(machine, name, "__abstractmethods__") && !on_micropython(machine)) {
        Value is_abstract = flag_from(machine, value);
        TRY(is_abstract);
        class->object.flags &= (uint16_t)~CLASS_IS_ABSTRACT;
        class->object.flags |= is_abstract == VALUE_TRUE ? CLASS_IS_ABSTRACT : 0;
    }
    if (value == UNBOUND)
        return table_remove(machine, members, name) == UNBOUND
                   ? raise_no_attribute(machine, self, name)
                   : NONE;
    table_set(machine, members, name, value);
    if (class->object.flags & CLASS_IS_INSTANTIATED &&
        (g_str_has_prefix(string_text(machine, name), "__") || is_data_descriptor(machine, value)))
        check_all_derived(machine, self);
    return NONE;
}

static Value class_set(Machine *machine, Value self, Value name, Value value) {
    Value hook = value == UNBOUND ? UNBOUND : special_find(machine, self, "__setattr__");
    if (hook == UNBOUND)
        return class_store(machine, self, name, value);
    TRY(member_call(machine, hook, self, (Value[]){name, value}, 2, UNBOUND));
    return NONE;
}

static Value class_call(Machine *machine, Value self, const Value *args, uint32_t count,
                        Value keywords) {
    Value hook = special_find(machine, self, "__call__");
    return hook == UNBOUND ? class_instantiate(machine, self, args, count, keywords)
                           : member_call(machine, hook, self, args, count, keywords);
}

// With no hook, it is a generic class: `Pool[int]`.
static Value class_get_item(Machine *machine, Value self, Value key) {
    Value item = instance_get_item(machine, self, key);
    if (item != DECLINED)
        return item;
    Value hook = class_find(machine, class_of(machine, self),
                            string_named(machine, "__class_getitem__"), UNBOUND);
    return hook == UNBOUND ? self : member_call(machine, hook, self, &key, 1, UNBOUND);
}

static Value class_describe(Machine *machine, Value self, GString *out) {
    Value outcome = write_special(machine, self, "__repr__", UNBOUND, out);
    if (outcome != DECLINED)
        return outcome;
    if (on_micropython(machine)) {
        g_string_append_printf(out, "<class '%s'>", class_name(machine, self));
        return NONE;
    }
    Value members = class_of(machine, self)->members;
    Value module = table_get(machine, members, string_named(machine, "__module__"));
    Value path = table_get(machine, members, string_named(machine, "__qualname__"));
    if (!is_string(module) || !is_string(path))
        return write_unmodelled(machine, self, out);
    g_string_append_printf(out, "<class '%s.%s'>", string_text(machine, module),
                           string_text(machine, path));
    return NONE;
}

static NATIVE(type_call) {
    return class_instantiate(machine, args[0], args + 1, count - 2, args[count - 1]);
}

static NATIVE(type_setattr) {
    return is_string(args[1]) ? class_store(machine, args[0], args[1], args[2])
                              : raise_wrong_type(machine, args[1], "a string");
}

static NATIVE(type_mro) {
    return resolution_order(machine, args[0]);
}

static NATIVE(type_subclasses) {
    Value subclasses = class_of(machine, args[0])->subclasses;
    return subclasses == UNBOUND ? list_new(machine)
                                 : sequence_copy(machine, TYPE_LIST, subclasses);
}

static NATIVE(type_instance_check) {
    return boolean_value(user_class_of(machine, args[1]) &&
                         class_derives(machine, class_of_value(machine, args[1]), args[0]));
}

static NATIVE(type_subclass_check) {
    return is_class(args[1]) ? boolean_value(class_derives(machine, args[1], args[0]))
                             : wrong_type(machine, args[1], "a class");
}

// What super() finds in `type`.
static const Method type_methods[] = {
    {"__call__", type_call, "* **", ON_CPYTHON},
    {"__init__", method_none, "* **", ON_CPYTHON},
    {"__init_subclass__", method_none, "", ON_CPYTHON},
    {"__instancecheck__", type_instance_check, "instance", ON_CPYTHON},
    {"__new__", type_method_new, "* **", ON_CPYTHON},
    {"__subclasses__", type_subclasses, "", ON_CPYTHON},
    {"mro", type_mro, "", ON_CPYTHON},
    {"__setattr__", type_setattr, "name value", ON_CPYTHON},
    {"__subclasscheck__", type_subclass_check, "subclass", ON_CPYTHON},
    {0},
};

const PythonType class_type = {
    .type = {.id = TYPE_CLASS,
             .name = "type",
             .fixed = {.size = sizeof(Class),
                       .values = FIELD(Class, bases) | FIELD(Class, members) | FIELD(Class, order) |
                                 FIELD(Class, metaclass) | FIELD(Class, name) |
                                 FIELD(Class, native) | FIELD(Class, subclasses)},
             .methods = type_methods,
             .unmodelled = "__base__",
             .operate = instance_operate,
             .get_attribute = attribute_get_by_name,
             .call = class_call,
             .truth = instance_truth,
             .describe = class_describe,
             .iterate = instance_iterate},
    .length = instance_length,
    .contains = instance_contains,
    .get_item = class_get_item,
    .set_item = instance_set_item,
    .get_named = class_get,
    .set_named = class_set,
};
