// Calling an unknown: a marker in the trace, or an io if the call is awaited.
#include "vm/core/steps.h"
#include "vm/objects/unknown/unknown.h"

static Value callee_behind(const Machine *machine, Value callee) {
    Role role = role_of(machine, callee);
    return role == ROLE_AWAITED || role == ROLE_CALLED ? unknown_of(machine, callee)->origin
                                                       : callee;
}

Value unknown_receiver(const Machine *machine, Value callee) {
    callee = callee_behind(machine, callee);
    return role_of(machine, callee) == ROLE_MEMBER ? unknown_of(machine, callee)->origin : UNBOUND;
}

Value unknown_call_end(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED Value callee,
                       G_GNUC_UNUSED Value label) {
    return NONE;
}

// A chain of calls, each on the last one's result, must not keep them all.
static void forget_earlier_call(Machine *machine, Value callee) {
    while (is_unknown(callee) && role_of(machine, callee) == ROLE_MEMBER)
        callee = unknown_of(machine, callee)->origin;
    if (is_unknown(callee) && role_of(machine, callee) == ROLE_RESULT)
        unknown_of(machine, callee)->origin = UNBOUND;
}

Value unknown_call(Machine *machine, Value self, G_GNUC_UNUSED const Value *args,
                   G_GNUC_UNUSED uint32_t count, G_GNUC_UNUSED Value keywords) {
    Value callee = callee_behind(machine, self);
    Value label = unknown_of(machine, self)->label;
    forget_earlier_call(machine, callee);
    // An __exit__ swallows nothing.
    Value result =
        unknown_of(machine, callee)->name == symbol_value(SYMBOL_EXIT)
            ? NONE
            : unknown_new(machine, label_joined(machine, unknown_label(machine, self), "()", ""),
                          ROLE_RESULT, callee);
    if (role_of(machine, self) == ROLE_AWAITED)
        return io_for_call(machine, label, callee, result);
    TRY(call_value(machine, BUILTIN_VALUE(MARK), &label, 1, UNBOUND));
    TRY(unknown_call_end(machine, callee, label));
    return result;
}

Value unknown_await_method(Machine *machine, Value self, Symbol name, Value result) {
    Value maker = unknown_maker(machine, self);
    Value label = name == SYMBOL_AWAIT ? unknown_of(machine, maker)->label
                                       : label_joined(machine, unknown_label(machine, self), ".",
                                                      program_text(machine->program, name));
    return await_value(machine, io_for_call(machine, label, maker, result));
}

Value unknown_await(Machine *machine, Value self) {
    return unknown_await_method(machine, self, SYMBOL_AWAIT, unknown_from(machine, self));
}

static Value callee_in_role(Machine *machine, Value callee, Value label, Role role) {
    if (!is_unknown(callee))
        return callee;
    return unknown_new(machine, is_string(label) ? label : unknown_of(machine, callee)->label, role,
                       callee);
}

NATIVE(builtin_awaited) {
    return callee_in_role(machine, args[0], args[1], ROLE_AWAITED);
}

NATIVE(builtin_called) {
    return callee_in_role(machine, args[0], args[1], ROLE_CALLED);
}

NATIVE(builtin_decorate) {
    return is_unknown(args[0]) ? args[1] : call_value(machine, args[0], &args[1], 1, UNBOUND);
}

NATIVE(builtin_optional) {
    if (!is_string(args[0]) || !chooser_pick(machine, CHOICE_MISSING, 2))
        return NONE;
    return raise_message(
        machine, on_micropython(machine) ? CLASS_IMPORT_ERROR : CLASS_MODULE_NOT_FOUND_ERROR,
        "%so module named '%s'", worded(machine, "N", "n"), string_text(machine, args[0]));
}

NATIVE(builtin_unmodelled) {
    return unmodelled(machine, "%s", is_string(args[0]) ? string_text(machine, args[0]) : "?");
}
