// Raising Python's own errors, whose wording differs from release to release.
#include "vm/core/chooser.h"
#include "vm/objects/classes/class.h"

enum {
    MAX_NESTING = 400
};

// `object.state` is 1 for the id() of its content, which can be compared and be a key.
typedef struct Opaque {
    Object object;
    Value what;
    Value content;
} Opaque;

Value opaque_new(Machine *machine, const char *what, Value content) {
    Opaque *opaque = heap_new(machine, TYPE_OPAQUE, sizeof *opaque);
    opaque->what = string_new(machine, what, strlen(what));
    opaque->content = content;
    return value_of(machine, opaque);
}

Value opaque_content(const Machine *machine, Value opaque) {
    return ((const Opaque *)object_of(machine, opaque))->content;
}

static const char *opaque_what(const Machine *machine, Value self) {
    return string_text(machine, ((const Opaque *)object_of(machine, self))->what);
}

static Value look_into(Machine *machine, Value self) {
    return unmodelled(machine, "%s is not modelled", opaque_what(machine, self));
}

static Value opaque_describe(Machine *machine, Value self, GString *out) {
    write_logged(machine, self, out);
    return write_gap(machine, "%s is not modelled", opaque_what(machine, self));
}

bool is_identity(const Machine *machine, Value value) {
    return has_type(value, TYPE_OPAQUE) && ((const Object *)object_of(machine, value))->state;
}

NATIVE(builtin_id) {
    Value identity = opaque_new(machine, "the value of id()", args[0]);
    ((Object *)object_of(machine, identity))->state = 1;
    return identity;
}

static Value opaque_operate(Machine *machine, Operator op, Value left, Value right) {
    if (is_equality(op) && is_identity(machine, left) && is_identity(machine, right))
        return equality_of(
            op, boolean_value(opaque_content(machine, left) == opaque_content(machine, right)));
    if (is_equality(op) && (left == NONE || right == NONE))
        return DECLINED;
    return look_into(machine, has_type(left, TYPE_OPAQUE) ? left : right);
}

static Value opaque_look_up(Machine *machine, Value self, G_GNUC_UNUSED Value key) {
    return look_into(machine, self);
}

const PythonType opaque_type = {
    .type = {.id = TYPE_OPAQUE,
             .name = "object",
             .fixed = {.size = sizeof(Opaque),
                       .values = FIELD(Opaque, what) | FIELD(Opaque, content)},
             .operate = opaque_operate,
             .describe = opaque_describe},
    .contains = opaque_look_up,
    .get_item = opaque_look_up,
    .get_named = opaque_look_up,
};

Value raise_with(Machine *machine, ExceptionId id, Value argument) {
    Exception *exception = exception_new(machine, id);
    exception->args = sequence_new(machine, TYPE_TUPLE, &argument, 1);
    return raise_value(machine, value_of(machine, exception));
}

Value raise_worded(Machine *machine, ExceptionId id, RuntimeSet exact_on, const char *format, ...) {
    machine_charge(machine, STEPS_PER_MESSAGE);
    va_list arguments;
    va_start(arguments, format);
    Value message = string_formatted(machine, format, arguments);
    va_end(arguments);
    if (!machine_is_on(machine, exact_on))
        message = opaque_new(machine, "this runtime's wording of an error", message);
    return raise_with(machine, id, message);
}

void refuse_if_varying(Machine *machine, Value value) {
    if (is_varying(value) && machine->chooser->note_need)
        machine->chooser->note_need(machine->chooser, machine, value);
    if (is_varying(value))
        machine_refuse(machine, "this use of a time that varies cannot be explored exactly");
}

static Value stands_for(Machine *machine, Value value) {
    return has_type(value, TYPE_INSTANCE) ? special_find(machine, value, "_stands_for_") : UNBOUND;
}

void refuse_if_stand_in(Machine *machine, Value value) {
    Value plain = stands_for(machine, value);
    if (is_class(plain))
        machine_refuse(machine, "this use of a %s as a plain %s is not modelled; convert it first",
                       type_name_of(machine, value), class_name(machine, plain));
}

Value raise_wrong_type(Machine *machine, Value value, const char *wanted) {
    refuse_if_varying(machine, value);
    refuse_if_stand_in(machine, value);
    if (has_type(value, TYPE_OPAQUE))
        return look_into(machine, value);
    if (is_unknown(value))
        return unmodelled(machine, "%s is unknown, and %s is needed here",
                          unknown_label(machine, value), wanted);
    raise_unworded(machine, CLASS_TYPE_ERROR, "%s is needed, not '%s'", wanted,
                   type_name_of(machine, value));
    if (has_plain_form(machine, value) && machine->running &&
        machine->running->object.type == TYPE_FRAME) {
        ((Object *)object_of(machine, machine->exception))->state = EXCEPTION_OF_WRAPPER;
        exception_extra(machine, machine->exception)->whole = value;
    }
    return RAISED;
}

Value wrong_type(Machine *machine, Value value, const char *wanted) {
    return is_unknown(value) ? unknown_from(machine, value)
                             : raise_wrong_type(machine, value, wanted);
}

bool is_gap(const Machine *machine, Value outcome) {
    return outcome == RAISED &&
           ((const Object *)object_of(machine, machine->exception))->state == EXCEPTION_OF_GAP;
}

bool raised_a(const Machine *machine, Value outcome, ExceptionId id) {
    return outcome == RAISED && exception_is_a(machine, machine->exception, id);
}

void nest(Machine *machine) {
    machine_charge(machine, 1);
    if (++machine->nesting > MAX_NESTING)
        machine_refuse(machine,
                       "data that contains itself, or is nested over %d deep, is not modelled",
                       MAX_NESTING);
}

void reserve_work(Machine *machine, uint64_t count, uint64_t size) {
    uint64_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > machine->heap_limit)
        heap_stop_full(machine);
    machine_charge(machine, bytes / 64);
}

NATIVE(builtin_refuse) {
    machine_refuse(machine, "%s", is_string(args[0]) ? string_text(machine, args[0]) : "refused");
}
