#include "vm/core/call.h"
#include "vm/core/frame.h"
#include "vm/core/scheduler.h"
#include "vm/core/steps.h"
#include "vm/objects/objects.h"

APART static Value call_builtin(Machine *machine, Value callee, const Value *args, uint32_t count,
                                Value keywords) {
    const BuiltinInfo *info = &builtin_info[payload_of(callee)];
    if (!machine_is_on(machine, info->runtimes))
        machine_refuse(machine, "%s has no %s", runtime_name(machine->runtime_id), info->name);
    Signature signature = signature_parse(builtin_signature(machine->runtime, payload_of(callee)));
    Native *native = builtin_native(machine->runtime, payload_of(callee));
    return native_call(machine, native, &signature, info->name,
                       &(Arguments){UNBOUND, args, count, keywords});
}

APART Value call_bound(Machine *machine, Value callee, Value self, const Value *args,
                       uint32_t count, Value keywords) {
    if (has_type(callee, TYPE_FUNCTION) || has_type(callee, TYPE_CLOSURE)) {
        Frame *frame = frame_bind(machine, callee, &(Arguments){self, args, count, keywords});
        return frame ? frame_call(machine, frame) : RAISED;
    }
    if (self != UNBOUND) {
        Ref all = 0;
        values_push(machine, &all, self);
        for (uint32_t i = 0; i < count; i++)
            values_push(machine, &all, args[i]);
        args = values_in(machine, all);
        count++;
    }
    if (has_type(callee, TYPE_BUILTIN))
        return call_builtin(machine, callee, args, count, keywords);
    const Type *type = machine_type(machine, callee);
    if (!type->call)
        return raise_worded(machine, CLASS_TYPE_ERROR, ON_CPYTHON, "'%s' object is not callable",
                            type_name_of(machine, callee));
    return type->call(machine, callee, args, count, keywords);
}

Value call_value(Machine *machine, Value callee, const Value *args, uint32_t count,
                 Value keywords) {
    return call_bound(machine, callee, UNBOUND, args, count, keywords);
}

APART static void cache_method(const Machine *machine, CachedMethod *cached, TypeId type,
                               Symbol name) {
    const char *text = program_text(machine->program, name);
    const Method *method = machine->types[type]->methods;
    while (method && method->name &&
           (strcmp(method->name, text) != 0 || !machine_is_on(machine, method->runtimes)))
        method++;
    *cached = (CachedMethod){.name = name, .type = type};
    if (method && method->name) {
        cached->method = method;
        cached->signature = signature_parse(method->signature);
    }
}

const CachedMethod *method_find(Machine *machine, TypeId type, Symbol name) {
    enum {
        SPREAD = 37
    };
    CachedMethod *cached = &machine->methods[(name + (uint32_t)type * SPREAD) % METHOD_CACHE_SIZE];
    if (G_UNLIKELY(cached->type != type || cached->name != name))
        cache_method(machine, cached, type, name);
    return cached->method ? cached : NULL;
}

APART Value method_call(Machine *machine, const CachedMethod *method, Value self, const Value *args,
                        uint32_t count, Value keywords) {
    const Signature *signature = &method->signature;
    if (keywords == UNBOUND && !signature->takes_rest && count >= signature->required &&
        count <= signature->positional) {
        Value bound[MAX_NAMED_PARAMETERS + 2] = {self};
        for (uint32_t i = 0; i < count; i++)
            bound[i + 1] = args[i];
        return method->method->function(machine, bound,
                                        1U + signature->named + signature->takes_keywords);
    }
    return native_call(machine, method->method->function, &method->signature, method->method->name,
                       &(Arguments){self, args, count, keywords});
}

APART Value call_method(Machine *machine, Value self, Symbol name, const Value *args,
                        uint32_t count, Value keywords) {
    const CachedMethod *method = native_method_of(machine, self, name);
    if (method)
        return method_call(machine, method, self, args, count, keywords);
    Value callee = attribute_get(machine, self, name);
    return callee == RAISED ? RAISED : call_value(machine, callee, args, count, keywords);
}

Value call_method_in_place(Machine *machine, Symbol name, const Value *operands, uint32_t count) {
    const CachedMethod *method = native_method_of(machine, operands[0], name);
    if (!method)
        return call_method(machine, operands[0], name, operands + 1, count, UNBOUND);
    const Signature *signature = &method->signature;
    if (count == signature->named && count == signature->positional && !signature->takes_rest &&
        !signature->takes_keywords)
        return method->method->function(machine, operands, count + 1);
    return method_call(machine, method, operands[0], operands + 1, count, UNBOUND);
}
