// Subclasses of native types. An instance holds a native object, and passes on to it whatever its
// class does not define.
#include "vm/objects/classes/class.h"

static Instance *instance_of(const Machine *machine, Value instance) {
    return object_of(machine, instance);
}

Value native_of(const Machine *machine, Value value) {
    Value base = has_type(value, TYPE_INSTANCE) ? instance_of(machine, value)->base : UNBOUND;
    return base == UNBOUND ? value : base;
}

Value override_of(Machine *machine, Value instance, const char *name) {
    Value member = special_find(machine, instance, name);
    return member == UNBOUND
               ? UNBOUND
               : member_bind(machine, member, instance, class_of_value(machine, instance));
}

bool native_defines(Machine *machine, TypeId type, Value name) {
    const char *text = string_text(machine, name);
    for (const Method *row = machine->types[type]->methods; row && row->name; row++)
        if (strcmp(text, row->name) == 0 && machine_is_on(machine, row->runtimes))
            return true;
    return g_str_has_prefix(text, "__") &&
           (type_has_protocol(machine, type, text) ||
            strcmp(text, is_immutable_type(machine, type) ? "__new__" : "__init__") == 0);
}

bool is_immutable_type(const Machine *machine, TypeId type) {
    return lists_word("int float str bytes tuple frozenset partial ReferenceType enumerate zip map "
                      "filter",
                      machine->types[type]->name);
}

static bool is_container_type(TypeId type) {
    return type < FIRST_RUNTIME_TYPE && type != TYPE_TASK;
}

static Value base_make(Machine *machine, Value self, const Arguments *arguments) {
    const Class *class = user_class_of(machine, self);
    Value base = call_value(machine, class->native, arguments->values, arguments->count,
                            arguments->keywords);
    TRY(base);
    instance_of(machine, self)->base = base = native_of(machine, base);
    const Type *type = machine_type(machine, base);
    if (type->adopt)
        type->adopt(machine, base, self);
    return self;
}

Value base_new(Machine *machine, Value self, const Arguments *arguments) {
    TypeId type = user_class_of(machine, self)->native_type;
    if (is_immutable_type(machine, type))
        return base_make(machine, self, arguments);
    // One that needs arguments waits for __init__.
    if (is_container_type(type) || is_made_up(machine, self))
        base_make(machine, self, &(Arguments){0});
    return self;
}

Value base_initialise(Machine *machine, Value self, const Arguments *arguments) {
    Instance *instance = instance_of(machine, self);
    Value old = instance->base;
    instance->object.flags |= INSTANCE_BASE_IS_INITIALISED;
    if (is_immutable_type(machine, user_class_of(machine, self)->native_type))
        return NONE;
    TRY(base_make(machine, self, arguments));
    // A dict keeps what it had.
    if (is_dict(old) && is_dict(instance->base) && dict_length(machine, old)) {
        TRY(dict_merge(machine, old, instance->base, false));
        table_of(machine, old)->factory = table_of(machine, instance->base)->factory;
        instance->base = old;
    }
    return NONE;
}

Value base_finish(Machine *machine, Value self, const Arguments *arguments) {
    bool is_due = on_micropython(machine) &&
                  is_container_type(user_class_of(machine, self)->native_type) &&
                  !(instance_of(machine, self)->object.flags & INSTANCE_BASE_IS_INITIALISED);
    return is_due ? base_initialise(machine, self, arguments) : NONE;
}

Value base_attribute(Machine *machine, Value self, Value name) {
    Value base = native_of(machine, self);
    if (base == self || lists_word("__class__ __dict__", string_text(machine, name)))
        return DECLINED;
    Value found = attribute_named(machine, base, name);
    return raised_a(machine, found, CLASS_ATTRIBUTE_ERROR) ? DECLINED : found;
}

Value base_set_attribute(Machine *machine, Value self, Value name, Value value) {
    Value base = native_of(machine, self);
    const Type *type = machine_type(machine, base);
    return base != self && type->set_attribute && has_type(name, TYPE_CONSTANT_STRING)
               ? type->set_attribute(machine, base, payload_of(name), value)
               : DECLINED;
}

bool has_plain_form(Machine *machine, Value value) {
    return native_of(machine, value) != value ||
           special_find(machine, value, "__index__") != UNBOUND ||
           special_find(machine, value, "__buffer__") != UNBOUND;
}

Value plain_form_of(Machine *machine, Value value) {
    if (native_of(machine, value) != value)
        return native_of(machine, value);
    Value plain = special_call(machine, value, "__index__", UNBOUND);
    return plain == DECLINED ? special_call(machine, value, "__buffer__", integer_value(0)) : plain;
}
