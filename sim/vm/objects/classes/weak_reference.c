// weakref.ref and __del__. The model counts no references: an object is dead once the program
// cannot reach it, which is sooner than CPython finds out if it is part of a cycle.
#include "vm/objects/classes/class.h"

enum {
    // Finding the dead takes a walk of the heap, which is too much after each statement of a large
    // program.
    MAX_WATCHED_GLOBALS = 400,
    MAX_WATCHED_OBJECTS = 64,
};

typedef struct WeakReference {
    Object object;
    Value target;
    Value callback; // None for none, or UNBOUND for the target's __del__
} WeakReference;

Value weak_reference_target(const Machine *machine, Value reference) {
    return ((const WeakReference *)object_of(machine, reference))->target;
}

static Value reference_new(Machine *machine, Value target, Value callback) {
    WeakReference *reference = heap_new(machine, TYPE_WEAK_REFERENCE, sizeof *reference);
    reference->target = target;
    reference->callback = callback;
    if (callback == NONE || !is_object(target) || is_unknown(target))
        return value_of(machine, reference);
    Ref *watched = &model_of(machine)->finalizers;
    if (machine->program->global_count > MAX_WATCHED_GLOBALS ||
        vector_length(machine, *watched) == MAX_WATCHED_OBJECTS)
        gap_note(
            machine,
            string_named(machine, "in a program this large, nothing is run when an object dies"));
    else
        values_push(machine, watched, value_of(machine, reference));
    return value_of(machine, reference);
}

void finalizer_watch(Machine *machine, Value instance) {
    reference_new(machine, instance, UNBOUND);
}

// CPython only prints what a finalizer raises.
static void finalize(Machine *machine, uint32_t index) {
    Value self = values_in(machine, model_of(machine)->finalizers)[index];
    const WeakReference *reference = object_of(machine, self);
    Value in_flight = machine->exception;
    vector_remove(machine, model_of(machine)->finalizers, index);
    if (reference->callback == UNBOUND)
        special_call(machine, reference->target, "__del__", UNBOUND);
    else
        call_value(machine, reference->callback, &self, 1, UNBOUND);
    machine->exception = in_flight;
}

static bool all_are_alive(Machine *machine, Ref references) {
    Value targets[MAX_WATCHED_OBJECTS];
    for (uint32_t i = 0; i < vector_length(machine, references); i++)
        targets[i] = weak_reference_target(machine, values_in(machine, references)[i]);
    return heap_reaches_all(machine, targets, vector_length(machine, references));
}

void finalizers_run(Machine *machine, bool is_exiting) {
    Model *model = heap_at_or_null(machine, machine->state.objects);
    if (!model || !vector_length(machine, model->finalizers) || model->is_finalizing ||
        (!is_exiting && all_are_alive(machine, model->finalizers)))
        return;
    model->is_finalizing = true;
    for (uint32_t i = 0; i < vector_length(machine, model->finalizers);) {
        const WeakReference *reference =
            object_of(machine, values_in(machine, model->finalizers)[i]);
        if (is_exiting ? reference->callback == UNBOUND
                       : !heap_reaches_all(machine, &reference->target, 1))
            finalize(machine, i);
        else
            i++;
    }
    model->is_finalizing = false;
}

NATIVE(builtin_weak_reference) {
    Value target = args[0];
    double number;
    if (target == NONE || number_of(machine, target, &number) || is_text(target) ||
        is_sequence(target) || has_type(target, TYPE_DICT))
        return raise_message(machine, CLASS_TYPE_ERROR,
                             "cannot create weak reference to '%s' object",
                             type_name_of(machine, target));
    return reference_new(machine, target, or_none(args[1]));
}

static Value weak_reference_call(Machine *machine, Value self, G_GNUC_UNUSED const Value *args,
                                 uint32_t count, G_GNUC_UNUSED Value keywords) {
    Value target = weak_reference_target(machine, self);
    if (count)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a weak reference takes no arguments");
    if (!is_object(target) || is_unknown(target) || heap_reaches_all(machine, &target, 1))
        return target;
    return NONE;
}

static Value weak_reference_operate(Machine *machine, Operator op, Value left, Value right) {
    if (!is_equality(op) || type_of(left) != type_of(right))
        return DECLINED;
    Value first = weak_reference_target(machine, left);
    Value second = weak_reference_target(machine, right);
    return equality_of(op, is_unknown(first) || is_unknown(second)
                               ? boolean_value(first == second)
                               : values_equal(machine, first, second));
}

const Type weak_reference_type = {
    .id = TYPE_WEAK_REFERENCE,
    .name = "ReferenceType",
    .fixed = {.size = sizeof(WeakReference),
              .values = FIELD(WeakReference, target) | FIELD(WeakReference, callback)},
    .call = weak_reference_call,
    .operate = weak_reference_operate};
