// Calling an unknown: a marker in the trace, or an io if the call is awaited.
#include "vm/core/steps.h"
#include "vm/objects/unknown/unknown.h"

const PythonType unknown_call_type = {
    .type = {.id = TYPE_UNKNOWN_CALL,
             .name = "call",
             .fixed = {.size = sizeof(UnknownCall),
                       .values = FIELD(UnknownCall, label) | FIELD(UnknownCall, callee) |
                                 FIELD(UnknownCall, receiver) | FIELD(UnknownCall, name) |
                                 FIELD(UnknownCall, arguments) | FIELD(UnknownCall, keywords) |
                                 FIELD(UnknownCall, result)}}};

Value unknown_owner(const Machine *machine, Value unknown) {
    return role_of(machine, unknown) == ROLE_MEMBER ? unknown_of(machine, unknown)->origin
                                                    : UNBOUND;
}

static UnknownCall *call_new(Machine *machine, Value callee, Value label, Value result) {
    UnknownCall *call = heap_new(machine, TYPE_UNKNOWN_CALL, sizeof *call);
    const Unknown *unknown = unknown_of(machine, callee);
    call->label = label;
    call->callee = callee;
    call->receiver = unknown_owner(machine, callee);
    call->name = unknown->name == UNBOUND ? unknown->label : unknown->name;
    call->arguments = sequence_new(machine, TYPE_TUPLE, NULL, 0);
    call->result = result;
    return call;
}

static void tell(Machine *machine, Value call, CallPhase phase, SiteId site, Value exception) {
    event_emit(machine, (Event){.kind = EVENT_UNKNOWN_CALLED,
                                .reason = phase,
                                .task = machine->task,
                                .site = site,
                                .subject = call,
                                .other = exception});
}

void unknown_call_begin(Machine *machine, Value call, SiteId site) {
    tell(machine, call, CALL_BEGAN, site, UNBOUND);
}

Value unknown_call_end(Machine *machine, Value call, SiteId site) {
    tell(machine, call, CALL_RETURNED, site, UNBOUND);
    return ((const UnknownCall *)object_of(machine, call))->result;
}

static Value io_of(Machine *machine, UnknownCall *call) {
    call->is_awaited = true;
    return io_for_call(machine, call->label, value_of(machine, call));
}

// A chain of calls, each on the last one's result, must not keep them all.
static void forget_earlier_call(Machine *machine, Value callee) {
    while (is_unknown(callee) && role_of(machine, callee) == ROLE_MEMBER)
        callee = unknown_of(machine, callee)->origin;
    if (is_unknown(callee) && role_of(machine, callee) == ROLE_RESULT)
        unknown_of(machine, callee)->origin = UNBOUND;
}

Value unknown_call(Machine *machine, Value self, const Value *args, uint32_t count,
                   Value keywords) {
    Role role = role_of(machine, self);
    const Unknown *unknown = unknown_of(machine, self);
    Value callee = role == ROLE_AWAITED || role == ROLE_MARKED ? unknown->origin : self;
    forget_earlier_call(machine, callee);
    // An __exit__ swallows nothing.
    Value result =
        unknown_of(machine, callee)->name == symbol_value(SYMBOL_EXIT)
            ? NONE
            : unknown_new(machine, label_joined(machine, unknown_label(machine, self), "()", ""),
                          ROLE_RESULT, callee);
    UnknownCall *call = call_new(machine, callee, unknown->label, result);
    call->arguments = sequence_new(machine, TYPE_TUPLE, args, count);
    call->keywords = keywords;
    if (role == ROLE_AWAITED)
        return io_of(machine, call);
    TRY(call_value(machine, BUILTIN_VALUE(MARK), &call->label, 1, UNBOUND));
    return unknown_call_end(machine, value_of(machine, call), machine_site(machine));
}

Value unknown_await_method(Machine *machine, Value self, Symbol name, Value result) {
    Value maker = unknown_maker(machine, self);
    Value label = name == SYMBOL_AWAIT ? unknown_of(machine, maker)->label
                                       : label_joined(machine, unknown_label(machine, self), ".",
                                                      program_text(machine->program, name));
    Value callee = name == SYMBOL_AWAIT && maker != self
                       ? maker
                       : unknown_attribute(machine, self, symbol_value(name));
    if (!is_unknown(callee))
        callee = unknown_member(machine, self, unknown_label(machine, self), symbol_value(name));
    return await_value(machine, io_of(machine, call_new(machine, callee, label, result)));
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

NATIVE(builtin_marked) {
    return callee_in_role(machine, args[0], args[1], ROLE_MARKED);
}
