// weakref.ref. The model counts no references, so it cannot tell when an object dies. A reference
// is exact for as long as the program holds its target in some other way, and refused after that.
#include "vm/objects/classes/class.h"

typedef struct WeakReference {
    Object object;
    Value target;
} WeakReference;

Value weak_reference_target(const Machine *machine, Value reference) {
    return ((const WeakReference *)object_of(machine, reference))->target;
}

NATIVE(builtin_weak_reference) {
    Value target = args[0];
    if (or_none(args[1]) != NONE)
        machine_refuse(machine, "the callback of a weak reference is not modelled");
    double number;
    if (target == NONE || number_of(machine, target, &number) || is_text(target) ||
        is_sequence(target) || has_type(target, TYPE_DICT))
        return raise_message(machine, CLASS_TYPE_ERROR,
                             "cannot create weak reference to '%s' object",
                             type_name_of(machine, target));
    WeakReference *reference = heap_new(machine, TYPE_WEAK_REFERENCE, sizeof *reference);
    reference->target = target;
    return value_of(machine, reference);
}

static Value weak_reference_call(Machine *machine, Value self, G_GNUC_UNUSED const Value *args,
                                 uint32_t count, G_GNUC_UNUSED Value keywords) {
    Value target = weak_reference_target(machine, self);
    if (count)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a weak reference takes no arguments");
    if (is_object(target) && !is_unknown(target) && !heap_reaches_all(machine, &target, 1))
        machine_refuse(machine,
                       "only weak references hold this %s, and the moment at which it dies is not "
                       "modelled; keep it in a variable, or use a plain set or dict",
                       type_name_of(machine, target));
    return target;
}

static Value weak_reference_operate(Machine *machine, Operator op, Value left, Value right) {
    if (!is_equality(op) || type_of(left) != type_of(right))
        return DECLINED;
    return equality_of(op, values_equal(machine, weak_reference_target(machine, left),
                                        weak_reference_target(machine, right)));
}

const Type weak_reference_type = {
    .id = TYPE_WEAK_REFERENCE,
    .name = "ReferenceType",
    .fixed = {.size = sizeof(WeakReference), .values = FIELD(WeakReference, target)},
    .call = weak_reference_call,
    .operate = weak_reference_operate};
