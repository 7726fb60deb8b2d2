// Properties.
#include "vm/objects/classes/class.h"

typedef enum Accessor {
    ACCESSOR_GET,
    ACCESSOR_SET,
    ACCESSOR_DELETE,
    ACCESSOR_COUNT
} Accessor;

typedef struct Property {
    Object object;
    Value accessors[ACCESSOR_COUNT]; // None where there is none
} Property;

static Value *accessors_of(const Machine *machine, Value property) {
    return ((Property *)object_of(machine, property))->accessors;
}

NATIVE(builtin_property) {
    Property *property = heap_new(machine, TYPE_PROPERTY, sizeof *property);
    for (Accessor i = 0; i < ACCESSOR_COUNT; i++)
        property->accessors[i] = or_none(args[i]);
    return value_of(machine, property);
}

static Value access_through(Machine *machine, Value property, Accessor accessor, const Value *args,
                            Value name) {
    Value function = accessors_of(machine, property)[accessor];
    if (function != NONE)
        return call_value(machine, function, args, accessor == ACCESSOR_SET ? 2 : 1, UNBOUND);
    static const char *const roles[] = {"getter", "setter", "deleter"};
    return raise_worded(machine, CLASS_ATTRIBUTE_ERROR, SINCE_3_11,
                        "property '%s' of '%s' object has no %s", string_text(machine, name),
                        type_name_of(machine, args[0]), roles[accessor]);
}

Value property_get(Machine *machine, Value property, Value self, Value name) {
    return access_through(machine, property, ACCESSOR_GET, &self, name);
}

Value property_set(Machine *machine, Value property, Value self, Value name, Value value) {
    TRY(access_through(machine, property, value == UNBOUND ? ACCESSOR_DELETE : ACCESSOR_SET,
                       (Value[]){self, value}, name));
    return NONE;
}

static Value copy_with(Machine *machine, const Value *args, Accessor accessor) {
    Value copy = builtin_property(machine, accessors_of(machine, args[0]), ACCESSOR_COUNT);
    accessors_of(machine, copy)[accessor] = args[1];
    return copy;
}

static NATIVE(property_getter) {
    return copy_with(machine, args, ACCESSOR_GET);
}

static NATIVE(property_setter) {
    return copy_with(machine, args, ACCESSOR_SET);
}

static NATIVE(property_deleter) {
    return copy_with(machine, args, ACCESSOR_DELETE);
}

static NATIVE(property_get_function) {
    return accessors_of(machine, args[0])[ACCESSOR_GET];
}

static NATIVE(property_set_function) {
    return accessors_of(machine, args[0])[ACCESSOR_SET];
}

static NATIVE(property_method_get) {
    return args[1] == NONE ? args[0]
                           : property_get(machine, args[0], args[1], symbol_value(SYMBOL_EMPTY));
}

static NATIVE(property_method_set) {
    return property_set(machine, args[0], args[1], symbol_value(SYMBOL_EMPTY),
                        count > 2 ? args[2] : UNBOUND);
}

static const Method property_methods[] = {
    {"__get__", property_method_get, "/ instance owner=", ON_CPYTHON},
    {"__set__", property_method_set, "/ instance value", ON_CPYTHON},
    {"__delete__", property_method_set, "/ instance", ON_CPYTHON},
    {"getter", property_getter, "function", ON_ALL},
    {"setter", property_setter, "function", ON_ALL},
    {"deleter", property_deleter, "function", ON_ALL},
    {"fget", property_get_function, NULL, ON_CPYTHON},
    {"fset", property_set_function, NULL, ON_CPYTHON},
    {0},
};

const PythonType property_type = {
    .type = {.id = TYPE_PROPERTY,
             .name = "property",
             .fixed = {.size = sizeof(Property),
                       .values = FIELD(Property, accessors[ACCESSOR_GET]) |
                                 FIELD(Property, accessors[ACCESSOR_SET]) |
                                 FIELD(Property, accessors[ACCESSOR_DELETE])},
             .methods = property_methods,
             .unmodelled = "fdel"}};
