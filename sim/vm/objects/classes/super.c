// super(): the members that come after a class in the order of an instance's.
#include "vm/objects/classes/class.h"

typedef struct Super {
    Object object;
    Value class;
    Value self;
} Super;

// In a method of its metaclass, a class is an instance.
static bool stands_as_class(const Machine *machine, Value named, Value self) {
    return has_type(self, TYPE_CLASS) && class_derives(machine, self, named);
}

static Value super_get(Machine *machine, Value self, Value name) {
    const Super *super = object_of(machine, self);
    bool on_class = stands_as_class(machine, super->class, super->self);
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
        !(searched->native != UNBOUND && native_defines(machine, searched->native_type, name)) &&
        !(searched->object.flags & CLASS_IS_EXCEPTION) && !string_is(machine, name, "__new__"))
        return unknown_member(machine, super->self, "super()", name);
    found = inherited_native(machine, class, instance, name);
    if (found == DECLINED && !on_class)
        found = base_attribute(machine, instance, name);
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
    if (is_unknown(args[0]) || is_unknown(args[1]))
        return unknown_labelled(machine, "super()");
    Value class =
        stands_as_class(machine, args[0], args[1]) ? args[1] : class_of_value(machine, args[1]);
    if (!has_type(args[0], TYPE_CLASS) || !has_type(class, TYPE_CLASS) ||
        !class_derives(machine, class, args[0]))
        return unmodelled(machine,
                          "super() is modelled for a class of the program's and its instance");
    Super *super = heap_new(machine, TYPE_SUPER, sizeof *super);
    super->class = args[0];
    super->self = args[1];
    return value_of(machine, super);
}
