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
    Value slot;                      // its name, if it stands for one of __slots__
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

Value slot_new(Machine *machine, Value name) {
    Value slot = builtin_property(machine, (Value[]){NONE, NONE, NONE}, ACCESSOR_COUNT);
    ((Property *)object_of(machine, slot))->slot = name;
    return slot;
}

// The dict in which a slot keeps its value. UNBOUND for any other property.
static Value slot_home(const Machine *machine, Value property, Value self) {
    return ((const Property *)object_of(machine, property))->slot != UNBOUND &&
                   has_type(self, TYPE_INSTANCE)
               ? ((const Instance *)object_of(machine, self))->attributes
               : UNBOUND;
}

static Value slot_access(Machine *machine, Value slot, Value self, Accessor accessor, Value value) {
    Value name = ((const Property *)object_of(machine, slot))->slot;
    Value home = slot_home(machine, slot, self);
    Value outcome = accessor == ACCESSOR_GET   ? table_get(machine, home, name)
                    : accessor == ACCESSOR_SET ? table_set(machine, home, name, value)
                                               : table_remove(machine, home, name);
    return outcome == UNBOUND ? raise_no_attribute(machine, self, name) : outcome;
}

static Value access_through(Machine *machine, Value property, Accessor accessor, const Value *args,
                            Value name) {
    if (slot_home(machine, property, args[0]) != UNBOUND)
        return slot_access(machine, property, args[0], accessor, args[accessor == ACCESSOR_SET]);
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
                                 FIELD(Property, accessors[ACCESSOR_DELETE]) |
                                 FIELD(Property, slot)},
             .methods = property_methods,
             .unmodelled = "fdel"}};
