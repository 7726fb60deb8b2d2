// Members that have a say in how they are read and written: properties, and instances of classes
// with __get__, __set__ or __delete__.
#include "vm/objects/classes/class.h"

static bool is_property(const Machine *machine, Value member) {
    return has_type(native_of(machine, member), TYPE_PROPERTY);
}

bool is_data_descriptor(Machine *machine, Value member) {
    return has_type(member, TYPE_PROPERTY) ||
           (has_type(member, TYPE_INSTANCE) &&
            (is_property(machine, member) || special_find(machine, member, "__set__") != UNBOUND ||
             special_find(machine, member, "__delete__") != UNBOUND));
}

Value descriptor_get(Machine *machine, Value member, Value self, Value class) {
    // MicroPython asks a descriptor only through an instance.
    Value getter = self == UNBOUND && on_micropython(machine)
                       ? UNBOUND
                       : special_find(machine, member, "__get__");
    if (getter != UNBOUND)
        return member_call(machine, getter, member, (Value[]){or_none(self), class}, 2, UNBOUND);
    Value base = native_of(machine, member);
    if (is_property(machine, member))
        return self == UNBOUND ? member
                               : property_get(machine, base, self, symbol_value(SYMBOL_EMPTY));
    return has_type(base, TYPE_WRAPPER) ? member_bind(machine, base, self, class) : member;
}

Value member_get(Machine *machine, Value member, Value self, Value class, Value name) {
    return has_type(member, TYPE_PROPERTY) ? property_get(machine, member, self, name)
                                           : member_bind(machine, member, self, class);
}

Value descriptor_set(Machine *machine, Value member, Value self, Value name, Value value) {
    const char *role = value == UNBOUND ? "__delete__" : "__set__";
    Value setter = special_find(machine, member, role);
    if (setter == UNBOUND)
        return is_property(machine, member)
                   ? property_set(machine, native_of(machine, member), self, name, value)
                   : raise_message(machine, CLASS_ATTRIBUTE_ERROR, "%s", role);
    TRY(member_call(machine, setter, member, (Value[]){self, value}, value == UNBOUND ? 1 : 2,
                    UNBOUND));
    return NONE;
}
