// Subclasses of native types. An instance holds a native object, and passes on to it whatever its
// class does not define.
#include "vm/objects/classes/class.h"

Value native_of(const Machine *machine, Value value) {
    Value base = has_type(value, TYPE_INSTANCE)
                     ? ((const Instance *)object_of(machine, value))->base
                     : UNBOUND;
    return base == UNBOUND ? value : base;
}

Value override_of(Machine *machine, Value instance, const char *name) {
    Value member = special_find(machine, instance, name);
    return member == UNBOUND
               ? UNBOUND
               : member_bind(machine, member, instance, class_of_value(machine, instance));
}
