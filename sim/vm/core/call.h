// Calling functions and methods.
//
// A native's signature names its parameters between spaces: "delay result=". One that ends in "="
// is optional, and arrives as UNBOUND when left out. "*" takes the remaining positional arguments,
// which then come first, with the parameters named after it behind them: "* sep= end=" gives
// args[count - 2] and args[count - 1]. Nothing may be named before "*". A last "**" takes the
// remaining keywords, as one more argument that is a dict or UNBOUND. After a first "/" no
// argument may be given by keyword, and after "/m" none on MicroPython. Those after a ";"
// can be given only by keyword.
#pragma once

#include "vm/core/memory/heap.h"

// A nested function, with the call that it can see and its parameters' defaults.
typedef struct Closure {
    Object object;
    FunctionId function;
    Ref outer;
    Ref defaults; // TYPE_VALUES; UNBOUND where there is none
} Closure;

// UNBOUND if it has none. `closure` is NULL for a function of the top level.
Value parameter_default(Machine *machine, const Function *function, const Closure *closure,
                        uint32_t place);

// `keywords` is a dict of strings or UNBOUND. A plain function has returned when this does.
Value call_value(Machine *machine, Value callee, const Value *args, uint32_t count, Value keywords);

// The same, with `self` put before the arguments.
Value call_bound(Machine *machine, Value callee, Value self, const Value *args, uint32_t count,
                 Value keywords);

// self.name(...), which makes no bound method for a native one.
Value call_method(Machine *machine, Value self, Symbol name, const Value *args, uint32_t count,
                  Value keywords);

// The same for a receiver that is followed by its `count` arguments.
Value call_method_in_place(Machine *machine, Symbol name, const Value *operands, uint32_t count);

// The row of a type's `methods` that this runtime has under that name, or NULL.
const CachedMethod *method_find(Machine *machine, TypeId type, Symbol name);

// The same, if it is a method and nothing can hide it.
static inline const CachedMethod *native_method_of(Machine *machine, Value self, Symbol name) {
    const CachedMethod *method = machine_type(machine, self)->get_attribute
                                     ? NULL
                                     : method_find(machine, type_of(self), name);
    return method && method->method->signature ? method : NULL;
}

// Calls such a row, which may be a property.
Value method_call(Machine *machine, const CachedMethod *method, Value self, const Value *args,
                  uint32_t count, Value keywords);

// The function behind a TYPE_FUNCTION or TYPE_CLOSURE value.
static inline FunctionId function_of(const Machine *machine, Value callee) {
    return has_type(callee, TYPE_FUNCTION)
               ? payload_of(callee)
               : ((const Closure *)object_of(machine, callee))->function;
}

// Whether so many positional arguments fill its parameters, and nothing is left to bind.
static inline bool takes_exactly(const Function *function, uint32_t count) {
    return function->positional_count == count && !function->keyword_only_count &&
           !function->takes_rest && !function->takes_keywords;
}

enum {
    MAX_NAMED_PARAMETERS = 8
};

Signature signature_parse(const char *text);
// The place of a parameter among the named ones, or -1.
int signature_find(const Signature *signature, Chars name);

// Binds arguments to a signature and calls. `self` is UNBOUND for a function.
typedef struct Arguments {
    Value self;
    const Value *values;
    uint32_t count;
    Value keywords;
} Arguments;

Value native_call(Machine *machine, Native *native, const Signature *signature, const char *name,
                  const Arguments *arguments);
// The frame for a call of a function of the user's, or NULL with an exception in flight.
Frame *frame_bind(Machine *machine, Value callee, const Arguments *arguments);
