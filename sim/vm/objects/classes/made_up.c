// Instances that a scan makes up. No constructor runs: each attribute is made on first use, by the
// function of its name in a class's `__makers__`, or else is unknown.
#include "vm/core/answer.h"
#include "vm/objects/classes/class.h"

NATIVE(builtin_made_up) {
    Value class = args[0];
    if (!has_type(class, TYPE_CLASS) ||
        class_of(machine, class)->object.flags & (CLASS_IS_EXCEPTION | CLASS_IS_METACLASS))
        return unknown_labelled(
            machine, is_class(class) || is_unknown(class) ? class_name(machine, class) : "unknown");
    Value instance = instance_allocate(machine, class);
    ((Object *)object_of(machine, instance))->flags |= INSTANCE_IS_MADE_UP;
    class_check(machine, class_of(machine, class));
    return class_of(machine, class)->native == UNBOUND
               ? instance
               : base_new(machine, instance, &(Arguments){0});
}

static Value maker_of(Machine *machine, const Class *class, Value name) {
    Value key = string_named(machine, "__makers__");
    for (uint32_t i = 0; i < sequence_count(machine, class->order); i++) {
        Value base = sequence_values(machine, class->order)[i];
        if (!has_type(base, TYPE_CLASS))
            continue;
        Value members = class_of(machine, base)->members;
        Value makers = table_get(machine, members, key);
        Value maker = is_dict(makers) ? table_get(machine, makers, name) : UNBOUND;
        if (maker != UNBOUND || table_get(machine, members, name) != UNBOUND)
            return maker;
    }
    return UNBOUND;
}

static void note_made(Machine *machine, Asked asked, Value owner, Value name, Value made) {
    if (machine->observed & event_bit(EVENT_ANSWERED))
        note_answer(machine, asked, owner, pair_new(machine, name, made));
}

NATIVE(builtin_reported) {
    if (is_string(args[0]))
        note_made(machine, ASKED_BY_DRIVER, UNBOUND, args[0], args[1]);
    return args[1];
}

Value made_up_attribute(Machine *machine, Value self, Value name) {
    Value maker = maker_of(machine, user_class_of(machine, self), name);
    if (maker == UNBOUND)
        return DECLINED;
    Value made = call_value(machine, maker, &self, 1, UNBOUND);
    TRY(made);
    note_made(machine, ASKED_ATTRIBUTE, self, name, made);
    table_set(machine, ((const Instance *)object_of(machine, self))->attributes, name, made);
    return made;
}
