#include "runtime/cpython/context.h"
#include "runtime/cpython/describe.h"
#include "vm/core/call.h"
#include "vm/objects/classes/class.h"

// `object.state` is 1 within its run().
typedef struct Context {
    Object object;
    Value values; // a dict by variable, which copies share and nothing changes
} Context;

typedef struct ContextVar {
    Object object;
    Value name;
    Value fallback;
} ContextVar;

// `object.state` is 1 once it is used.
typedef struct Token {
    Object object;
    Value context;
    Value variable;
    Value old_value;
} Token;

static Ref *present_context(Machine *machine) {
    return machine->task ? &task_extra(machine, (CPythonTask *)machine->task)->context
                         : &loop_of(machine)->shared.context;
}

static Context *context_new(Machine *machine, Value values) {
    Context *context = heap_new(machine, TYPE_ASYNCIO_CONTEXT, sizeof *context);
    context->values = values;
    return context;
}

static Value values_of(const Machine *machine, Value context) {
    return ((const Context *)object_of(machine, context))->values;
}

// UNBOUND for none.
static Value present_values(Machine *machine) {
    Ref context = context_is_empty(machine) ? 0 : *present_context(machine);
    return context ? values_of(machine, value_at(machine, context)) : UNBOUND;
}

APART Ref context_given(Machine *machine, Value given) {
    if (has_type(given, TYPE_ASYNCIO_CONTEXT))
        return payload_of(given);
    if (!is_absent(given) && !is_unknown(given))
        machine_refuse(machine, "a %s as a context is not modelled", type_name_of(machine, given));
    Value values = present_values(machine);
    return values == UNBOUND || !dict_length(machine, values)
               ? 0
               : ref_of(machine, context_new(machine, values));
}

Value context_in(Machine *machine, Ref *context) {
    if (!*context)
        *context = ref_of(machine, context_new(machine, dict_new(machine)));
    return value_at(machine, *context);
}

Value context_call(Machine *machine, Ref *context, Value function, const Value *args,
                   uint32_t count, Value keywords) {
    Ref outer = *present_context(machine);
    *present_context(machine) = *context;
    Value outcome = call_value(machine, function, args, count, keywords);
    *context = *present_context(machine);
    *present_context(machine) = outer;
    return outcome;
}

NATIVE(contextvars_context) {
    return context_in(machine, &(Ref){0});
}

NATIVE(contextvars_copy_context) {
    return context_in(machine, &(Ref){context_given(machine, NONE)});
}

static NATIVE(run) {
    Object *context = object_of(machine, args[0]);
    if (count < 3)
        return raise_message(machine, CLASS_TYPE_ERROR,
                             "run() missing 1 required positional argument");
    if (context->state || *present_context(machine) == payload_of(args[0]))
        return raise_unworded(machine, CLASS_RUNTIME_ERROR,
                              "cannot enter context: it is already entered");
    context->state = true;
    Value outcome = context_call(machine, &(Ref){payload_of(args[0])}, args[1], args + 2, count - 3,
                                 args[count - 1]);
    context->state = false;
    return outcome;
}

static NATIVE(copy) {
    return value_of(machine, context_new(machine, values_of(machine, args[0])));
}

// The variable's value, UNBOUND or RAISED.
static Value look_up(Machine *machine, Value self, Value key) {
    if (is_unknown(key))
        return unknown_from(machine, key);
    if (!has_type(key, TYPE_ASYNCIO_CONTEXT_VAR))
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a ContextVar key was expected");
    return dict_get(machine, values_of(machine, self), key);
}

static NATIVE(get_in_context) {
    Value value = look_up(machine, args[0], args[1]);
    return value == UNBOUND ? or_none(args[2]) : value;
}

static Value get_item(Machine *machine, Value self, Value key) {
    Value value = look_up(machine, self, key);
    return value == UNBOUND ? raise_with(machine, CLASS_KEY_ERROR, key) : value;
}

static Value contains(Machine *machine, Value self, Value key) {
    Value value = look_up(machine, self, key);
    return value == RAISED ? RAISED : boolean_value(value != UNBOUND);
}

static Value length(Machine *machine, Value self) {
    return integer_value(dict_length(machine, values_of(machine, self)));
}

static Value truth(Machine *machine, Value self) {
    return truth_of(machine, values_of(machine, self));
}

// The real order goes by the variables' addresses.
static Value iterate(Machine *machine, Value self) {
    return iterator_of(machine, values_of(machine, self));
}

static NATIVE(keys) {
    return call_by_name(machine, values_of(machine, args[0]), "keys", NULL, 0);
}

static NATIVE(values) {
    return call_by_name(machine, values_of(machine, args[0]), "values", NULL, 0);
}

static NATIVE(items) {
    return call_by_name(machine, values_of(machine, args[0]), "items", NULL, 0);
}

static Value operate(Machine *machine, Operator op, Value left, Value right) {
    if (!is_equality(op) || type_of(left) != type_of(right))
        return DECLINED;
    return operator_apply(machine, op, values_of(machine, left), values_of(machine, right));
}

static Value describe_context(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED Value self,
                              GString *out) {
    g_string_append(out, "<_contextvars.Context object at " SOME_ADDRESS ">");
    return NONE;
}

static const Method context_methods[] = {
    {"run", run, "* **", ON_CPYTHON},
    {"copy", copy, "", ON_CPYTHON},
    {"get", get_in_context, "/ key default=", ON_CPYTHON},
    {"keys", keys, "", ON_CPYTHON},
    {"values", values, "", ON_CPYTHON},
    {"items", items, "", ON_CPYTHON},
    {0},
};

const PythonType asyncio_context_type = {
    .type = {.id = TYPE_ASYNCIO_CONTEXT,
             .name = "Context",
             .fixed = {.size = sizeof(Context), .values = FIELD(Context, values)},
             .methods = context_methods,
             .operate = operate,
             .truth = truth,
             .describe = describe_context,
             .iterate = iterate},
    .length = length,
    .contains = contains,
    .get_item = get_item,
};

NATIVE(contextvars_variable) {
    if (!is_string(args[0]) && !is_unknown(args[0]))
        return raise_message(machine, CLASS_TYPE_ERROR, "context variable name must be a str");
    ContextVar *variable = heap_new(machine, TYPE_ASYNCIO_CONTEXT_VAR, sizeof *variable);
    variable->name = args[0];
    variable->fallback = args[1];
    return value_of(machine, variable);
}

static NATIVE(get) {
    Value values = present_values(machine);
    Value value = values == UNBOUND ? UNBOUND : dict_get(machine, values, args[0]);
    if (value == UNBOUND)
        value = args[1] != UNBOUND ? args[1]
                                   : ((const ContextVar *)object_of(machine, args[0]))->fallback;
    return value == UNBOUND ? raise_with(machine, CLASS_LOOKUP_ERROR, args[0]) : value;
}

// UNBOUND removes it.
static void assign(Machine *machine, Value context, Value variable, Value value) {
    Value values = table_copy(machine, TYPE_DICT, values_of(machine, context));
    if (value == UNBOUND)
        table_remove(machine, values, variable);
    else
        table_set(machine, values, variable, value);
    ((Context *)object_of(machine, context))->values = values;
}

static NATIVE(set) {
    Token *token = heap_new(machine, TYPE_ASYNCIO_CONTEXT_TOKEN, sizeof *token);
    token->context = context_in(machine, present_context(machine));
    token->variable = args[0];
    token->old_value = dict_get(machine, values_of(machine, token->context), args[0]);
    assign(machine, token->context, args[0], args[1]);
    return value_of(machine, token);
}

static NATIVE(reset) {
    if (is_unknown(args[1]))
        return NONE;
    if (!has_type(args[1], TYPE_ASYNCIO_CONTEXT_TOKEN))
        return raise_unworded(machine, CLASS_TYPE_ERROR, "expected an instance of Token");
    Token *token = object_of(machine, args[1]);
    if (token->object.state)
        return raise_about(machine, CLASS_RUNTIME_ERROR, "", args[1],
                           " has already been used once");
    if (token->variable != args[0])
        return raise_about(machine, CLASS_VALUE_ERROR, "", args[1],
                           " was created by a different ContextVar");
    if (payload_of(token->context) != *present_context(machine))
        return raise_about(machine, CLASS_VALUE_ERROR, "", args[1],
                           " was created in a different Context");
    token->object.state = true;
    assign(machine, token->context, args[0], token->old_value);
    return NONE;
}

static NATIVE(variable_name) {
    return ((const ContextVar *)object_of(machine, args[0]))->name;
}

static Value describe_variable(Machine *machine, Value self, GString *out) {
    const ContextVar *variable = object_of(machine, self);
    describe_field(machine, "<ContextVar name=", variable->name, out);
    if (variable->fallback != UNBOUND)
        describe_field(machine, " default=", variable->fallback, out);
    g_string_append(out, " at " SOME_ADDRESS ">");
    return NONE;
}

static const Method variable_methods[] = {
    {"get", get, "/ default=", ON_CPYTHON},
    {"set", set, "/ value", ON_CPYTHON},
    {"reset", reset, "/ token", ON_CPYTHON},
    {"name", variable_name, NULL, ON_CPYTHON},
    {0},
};

const Type asyncio_context_var_type = {
    .id = TYPE_ASYNCIO_CONTEXT_VAR,
    .name = "ContextVar",
    .fixed = {.size = sizeof(ContextVar),
              .values = FIELD(ContextVar, name) | FIELD(ContextVar, fallback)},
    .methods = variable_methods,
    .describe = describe_variable,
};

NATIVE(contextvars_token) {
    return raise_message(machine, CLASS_RUNTIME_ERROR, "Tokens can only be created by ContextVars");
}

static NATIVE(token_variable) {
    return ((const Token *)object_of(machine, args[0]))->variable;
}

// Token.MISSING needs only to be one object, which nothing else is.
static NATIVE(missing) {
    return VALUE_OF(TYPE_NATIVE_CLASS, TYPE_ASYNCIO_TASK_EXTRA);
}

static NATIVE(old_value) {
    Value value = ((const Token *)object_of(machine, args[0]))->old_value;
    return value == UNBOUND ? missing(machine, args, count) : value;
}

static NATIVE(exit_token) {
    return reset(machine, (Value[]){token_variable(machine, args, count), args[0]}, 2);
}

static Value describe_token(Machine *machine, Value self, GString *out) {
    const Token *token = object_of(machine, self);
    describe_field(machine,
                   token->object.state ? "<Token used var=" : "<Token var=", token->variable, out);
    g_string_append(out, " at " SOME_ADDRESS ">");
    return NONE;
}

static const Method token_methods[] = {
    {"var", token_variable, NULL, ON_CPYTHON},
    {"old_value", old_value, NULL, ON_CPYTHON},
    {"MISSING", missing, NULL, ON_CPYTHON},
    {"__enter__", method_self, "", SINCE_3_14},
    {"__exit__", exit_token, "type value traceback", SINCE_3_14},
    {0},
};

const Type asyncio_context_token_type = {
    .id = TYPE_ASYNCIO_CONTEXT_TOKEN,
    .name = "Token",
    .fixed = {.size = sizeof(Token),
              .values = FIELD(Token, context) | FIELD(Token, variable) | FIELD(Token, old_value)},
    .methods = token_methods,
    .describe = describe_token,
};
