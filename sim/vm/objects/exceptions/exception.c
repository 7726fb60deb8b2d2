// Exceptions as Python code sees them: their classes, arguments and attributes.
#include "vm/objects/classes/class.h"

ExceptionExtra *exception_extra(Machine *machine, Value self) {
    Exception *exception = object_of(machine, self);
    if (!exception->extra)
        exception->extra =
            ref_of(machine, heap_new(machine, TYPE_EXCEPTION_EXTRA, sizeof(ExceptionExtra)));
    return heap_at(machine, exception->extra);
}

bool exception_class_derives(const Machine *machine, ExceptionId id, ExceptionId base) {
    base = exception_class_on(machine->runtime_id, base);
    id = exception_class_on(machine->runtime_id, id);
    while (id != base && id != CLASS_BASE_EXCEPTION) {
        if (id == CLASS_EXCEPTION_GROUP && base == CLASS_EXCEPTION)
            return true;
        id = id == CLASS_TIMEOUT_ERROR && machine_is_on(machine, SINCE_3_11)
                 ? CLASS_OS_ERROR
                 : exception_info[id].base;
    }
    return id == base;
}

static Value exception_class(const Machine *machine, Value exception) {
    return ((const Exception *)object_of(machine, exception))->class;
}

// A class of the user's on an unknown base counts as an Exception once it is raised.
static bool is_caught_by(const Machine *machine, Value exception, Value class) {
    const Exception *caught = object_of(machine, exception);
    if (has_type(class, TYPE_EXCEPTION_CLASS) &&
        exception_class_derives(machine, caught->object.flags, payload_of(class)))
        return true;
    return caught->class == class ||
           (has_type(caught->class, TYPE_CLASS) && class_derives(machine, caught->class, class));
}

bool exception_is_a(const Machine *machine, Value exception, ExceptionId id) {
    return is_exception(exception) &&
           is_caught_by(machine, exception, VALUE_OF(TYPE_EXCEPTION_CLASS, id));
}

static bool is_exception_class(const Machine *machine, Value class) {
    return has_type(class, TYPE_EXCEPTION_CLASS) || is_unknown(class) ||
           (has_type(class, TYPE_CLASS) &&
            class_of(machine, class)->object.flags & (CLASS_IS_EXCEPTION | CLASS_HAS_UNKNOWN_BASE));
}

HOT Value exception_matches(Machine *machine, Value exception, Value classes) {
    bool several = has_type(classes, TYPE_TUPLE);
    const Value *class = several ? sequence_values(machine, classes) : &classes;
    bool matches = false;
    for (uint32_t i = 0, count = several ? sequence_count(machine, classes) : 1; i < count; i++) {
        if (!is_exception_class(machine, class[i]))
            return raise_worded(
                machine, CLASS_TYPE_ERROR, ON_CPYTHON,
                "catching classes that do not inherit from BaseException is not allowed");
        matches = matches || is_caught_by(machine, exception, class[i]);
    }
    return boolean_value(matches);
}

Value exception_create(Machine *machine, Value class, const Value *args, uint32_t count) {
    bool is_users = has_type(class, TYPE_CLASS);
    Exception *exception = exception_new(
        machine, is_users ? class_of(machine, class)->object.state
                          : exception_class_on(machine->runtime_id, payload_of(class)));
    Value self = value_of(machine, exception);
    if (is_users)
        exception->class = class;
    // OSError leaves its arguments to an __init__ of the user's.
    bool deferred = is_users && !on_micropython(machine) &&
                    exception_is_a(machine, self, CLASS_OS_ERROR) &&
                    special_find(machine, self, "__init__") != UNBOUND;
    if (count && !deferred)
        exception->args = sequence_new(machine, TYPE_TUPLE, args, count);
    if (is_group(machine, self))
        TRY(group_initialise(machine, self, args, count));
    return self;
}

// What is raised for an unknown, or for an instance of a class on an unknown base.
static Value exception_standing_for(Machine *machine, Value value) {
    Exception *exception = exception_new(machine, CLASS_EXCEPTION);
    Value self = value_of(machine, exception);
    exception->class =
        is_unknown(value) ? unknown_maker(machine, value) : class_of_value(machine, value);
    if (!is_unknown(value))
        exception_extra(machine, self)->attributes =
            ((const Instance *)object_of(machine, value))->attributes;
    return self;
}

static Value exception_instance(Machine *machine, Value value) {
    if (!is_unknown(value) && is_exception_class(machine, value))
        value = call_value(machine, value, NULL, 0, UNBOUND);
    if (value == RAISED || is_exception(value))
        return value;
    const Class *class = user_class_of(machine, value);
    if (is_unknown(value) || (class && class->object.flags & CLASS_HAS_UNKNOWN_BASE))
        return exception_standing_for(machine, value);
    return raise_message(machine, CLASS_TYPE_ERROR, "exceptions must derive from BaseException");
}

Value exception_from(Machine *machine, Value value, Value cause) {
    Value exception = exception_instance(machine, value);
    TRY(exception);
    if (((const Exception *)object_of(machine, exception))->extra)
        exception_extra(machine, exception)->whole = UNBOUND;
    // MicroPython does not chain exceptions.
    if (cause == UNBOUND || on_micropython(machine))
        return exception;
    cause = cause == NONE ? NONE : exception_instance(machine, cause);
    TRY(cause);
    exception_extra(machine, exception)->cause = cause;
    return exception;
}

void exception_chain(Machine *machine, Value exception, bool by_statement) {
    ExceptionExtra *extra = exception_extra(machine, exception);
    if (!by_statement && extra->context != UNBOUND)
        return;
    // asyncio raises its own errors while it handles their causes. After a throw, the handlers of
    // outer frames are not on the stack.
    Value handled =
        !by_statement && is_exception(extra->cause) ? extra->cause : exception_to_reraise(machine);
    if (handled == UNBOUND || handled == exception) {
        extra->context = by_statement ? or_none(extra->context) : UNBOUND;
        return;
    }
    // No chain is a circle.
    for (Value link = handled; is_exception(link); link = exception_extra(machine, link)->context) {
        machine_charge(machine, 1);
        if (exception_extra(machine, link)->context == exception)
            exception_extra(machine, link)->context = NONE;
    }
    extra->context = handled;
}

Value exception_args(Machine *machine, Value exception) {
    Value args = ((const Exception *)object_of(machine, exception))->args;
    return args == UNBOUND ? sequence_new(machine, TYPE_TUPLE, NULL, 0) : args;
}

static Value argument_at(Machine *machine, Value args, uint32_t index) {
    return index < sequence_count(machine, args) ? sequence_values(machine, args)[index] : NONE;
}

static Value cpython_attribute(Machine *machine, Value self, Value name) {
    Value args = exception_args(machine, self);
    uint32_t count = sequence_count(machine, args);
    bool is_errno = string_is(machine, name, "errno");
    if ((is_errno || string_is(machine, name, "strerror")) &&
        exception_is_a(machine, self, CLASS_OS_ERROR))
        return count >= 2 ? argument_at(machine, args, !is_errno) : NONE;
    if (string_is(machine, name, "value") && exception_is_a(machine, self, CLASS_STOP_ITERATION))
        return argument_at(machine, args, 0);
    if (string_is(machine, name, "code") && exception_is_a(machine, self, CLASS_SYSTEM_EXIT))
        return count > 1 ? args : argument_at(machine, args, 0);
    if (string_is(machine, name, "exceptions") && is_group(machine, self))
        return exception_extra(machine, self)->members;
    if (string_is(machine, name, "message") && is_group(machine, self))
        return exception_extra(machine, self)->message;
    if (string_is(machine, name, "__cause__"))
        return or_none(exception_extra(machine, self)->cause);
    if (string_is(machine, name, "__context__"))
        return or_none(exception_extra(machine, self)->context);
    if (string_is(machine, name, "__suppress_context__"))
        return boolean_value(exception_extra(machine, self)->cause != UNBOUND);
    if (string_is(machine, name, "__traceback__"))
        return ((const Exception *)object_of(machine, self))->site
                   ? opaque_new(machine, "a traceback", NONE)
                   : NONE;
    return DECLINED;
}

Value exception_attribute(Machine *machine, Value self, Value name) {
    if (exception_is_guessed(machine, self) &&
        lists_word("args __cause__ __context__", string_text(machine, name)) &&
        guess_otherwise(machine, DOUBT_VALUES, "the error has other %s",
                        string_text(machine, name)))
        return unknown_labelled(machine, string_text(machine, name));
    if (string_is(machine, name, "args"))
        return exception_args(machine, self);
    if (exception_is_guessed(machine, self) && *string_text(machine, name) != '_' &&
        !is_group(machine, self))
        return DECLINED;
    if (!on_micropython(machine))
        return cpython_attribute(machine, self, name);
    if (string_is(machine, name, "value") || string_is(machine, name, "errno"))
        return argument_at(machine, exception_args(machine, self), 0);
    return DECLINED;
}

Value exception_set_attribute(Machine *machine, Value self, Value name, Value value) {
    if (string_is(machine, name, "__traceback__"))
        return NONE;
    if (value == UNBOUND || on_micropython(machine))
        return DECLINED;
    if (string_is(machine, name, "__cause__")) {
        exception_extra(machine, self)->cause = value;
        return NONE;
    }
    if (string_is(machine, name, "__context__")) {
        exception_extra(machine, self)->context = value;
        return NONE;
    }
    if (!string_is(machine, name, "args"))
        return DECLINED;
    Value args = sequence_from(machine, TYPE_TUPLE, value);
    TRY(args);
    ((Exception *)object_of(machine, self))->args = args;
    return NONE;
}

void exception_triple(Machine *machine, Value exception, Value triple[3]) {
    bool raised = is_exception(exception);
    triple[0] = raised ? exception_class(machine, exception) : NONE;
    triple[1] = raised ? exception : NONE;
    triple[2] = raised ? opaque_new(machine, "a traceback", NONE) : NONE;
}

static NATIVE(exception_init) {
    ((Exception *)object_of(machine, args[0]))->args =
        sequence_new(machine, TYPE_TUPLE, args + 1, count - 1);
    return NONE;
}

static NATIVE(exception_str) {
    Draft draft = draft_begin(machine);
    return draft_finish(machine, draft, TYPE_STRING,
                        exception_write_str(machine, args[0], machine->scratch));
}

static NATIVE(exception_repr) {
    Draft draft = draft_begin(machine);
    return draft_finish(machine, draft, TYPE_STRING,
                        exception_write_repr(machine, args[0], machine->scratch));
}

static NATIVE(exception_add_note) {
    Value name = string_named(machine, "__notes__");
    Value notes = builtin_getattr(machine, (Value[]){args[0], name, list_new(machine)}, 3);
    TRY(notes);
    if (!is_string(args[1]) || !has_type(notes, TYPE_LIST))
        return raise_wrong_type(machine, args[1], "a string for a list of notes");
    sequence_push(machine, notes, args[1]);
    return instance_set(machine, args[0], name, notes);
}

static const Method exception_methods[] = {
    {"__init__", exception_init, "*", ON_ALL},
    {"__getattribute__", instance_method_getattribute, "name", ON_CPYTHON},
    {"__new__", instance_method_new, "* **", ON_CPYTHON},
    {"__repr__", exception_repr, "", ON_CPYTHON},
    {"__setattr__", instance_method_setattr, "name value", ON_ALL},
    {"__str__", exception_str, "", ON_CPYTHON},
    {"add_note", exception_add_note, "note", SINCE_3_11},
    {"split", group_method_split, "condition", SINCE_3_11},
    {"subgroup", group_method_subgroup, "condition", SINCE_3_11},
    {"with_traceback", method_self, "tb", ON_CPYTHON},
    {0},
};

const PythonType exception_type = {
    .type = {.id = TYPE_EXCEPTION,
             .name = "BaseException",
             .fixed = EXCEPTION_LAYOUT,
             .methods = exception_methods,
             .unmodelled = "derive encoding expected filename "
                           "name obj partial reason",
             INSTANCE_TYPE_SLOTS},
    INSTANCE_PYTHON_SLOTS,
};

const PythonType exception_extra_type = {
    .type = {.id = TYPE_EXCEPTION_EXTRA,
             .name = "exception",
             .fixed = {.size = sizeof(ExceptionExtra),
                       .values = FIELD(ExceptionExtra, attributes) | FIELD(ExceptionExtra, cause) |
                                 FIELD(ExceptionExtra, context) | FIELD(ExceptionExtra, members) |
                                 FIELD(ExceptionExtra, message) |
                                 FIELD(ExceptionExtra, generators) |
                                 FIELD(ExceptionExtra, whole)}}};

NATIVE(builtin_exit) {
    return args[0] == UNBOUND ? raise_class(machine, CLASS_SYSTEM_EXIT)
                              : raise_with(machine, CLASS_SYSTEM_EXIT, args[0]);
}

NATIVE(builtin_exc_info) {
    Value triple[3];
    exception_triple(machine, exception_being_handled(machine), triple);
    return sequence_new(machine, TYPE_TUPLE, triple, 3);
}

NATIVE(builtin_current_exception) {
    return or_none(exception_being_handled(machine));
}
