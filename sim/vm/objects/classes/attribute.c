// Reading and writing attributes: dispatch to the types.
#include "vm/objects/unknown/unknown.h"

static Symbol symbol_of(const Machine *machine, Value name) {
    if (has_type(name, TYPE_CONSTANT_STRING))
        return payload_of(name);
    Chars chars = string_chars(machine, name);
    return program_find_symbol(machine->program, chars.bytes, chars.length);
}

bool is_model_mark(const char *name) {
    size_t length = strlen(name);
    return (length > 2 && name[0] == '_' && name[1] != '_' && name[length - 1] == '_') ||
           strcmp(name, "__isabstractmethod__") == 0;
}

// Whether the real object may have an attribute that the model's lacks.
static bool may_have(const Machine *machine, Value self, const char *name) {
    if (is_model_mark(name))
        return false;
    if (lists_word(machine_type(machine, self)->unmodelled, name))
        return true;
    if (has_type(self, TYPE_CLASS) || has_type(self, TYPE_EXCEPTION_CLASS) ||
        has_type(self, TYPE_INSTANCE) || is_exception(self))
        return lists_word(
            "__doc__ __module__ __qualname__ __mro__ __subclasses__ __annotations__ "
            "__getattribute__ __delattr__ __hash__ __eq__ __ne__ __str__ __repr__ __weakref__ "
            "__lt__ __le__ __gt__ __ge__ __format__ __dir__ __sizeof__ __reduce__ __reduce_ex__ "
            "__getstate__ __subclasshook__ __init_subclass__",
            name);
    // A native object's special attributes, and asyncio's private ones, are too many to list.
    if (!g_str_has_prefix(name, "__"))
        return *name == '_' && is_asyncios(self) && !machine_type(machine, self)->unmodelled;
    if (lists_word("__dict__ __call__", name))
        return is_asyncios(self) || is_function(self) || machine_type(machine, self)->call;
    // Programs test for these, and no native object of the model's has any.
    return !is_protocol_name(name) &&
           !lists_word("__copy__ __dataclass_fields__ __deepcopy__ __fspath__ __func__ "
                       "__html__ __json__ __match_args__ __name__ __origin__ __slots__ __wrapped__",
                       name);
}

static Value unmodelled_attribute(Machine *machine, Value self, const char *name) {
    // Such a method may step a coroutine or wake a task.
    if (machine_type(machine, self)->resume ? lists_word("close send throw pend_throw", name)
                                            : is_asyncios(self) && *name != '_')
        machine_refuse(machine, "%s.%s is not modelled", type_name_of(machine, self), name);
    if (has_type(self, TYPE_BYTEARRAY) && lists_word("insert pop remove resize reverse", name))
        return unmodelled_change(machine, self, name);
    return unmodelled(machine, "%s.%s is not modelled", type_name_of(machine, self), name);
}

Value raise_no_attribute(Machine *machine, Value self, Value name) {
    const char *text = string_text(machine, name);
    refuse_if_varying(machine, self);
    if (may_have(machine, self, text) ||
        (machine_type(machine, self)->resume && string_is(machine, name, "__name__")))
        return unmodelled_attribute(machine, self, text);
    if (is_class(self))
        return raise_message(machine, CLASS_ATTRIBUTE_ERROR,
                             "type object '%s' has no attribute '%s'", class_name(machine, self),
                             text);
    return raise_worded(machine, CLASS_ATTRIBUTE_ERROR, where_named_plainly(machine, self),
                        "'%s' object has no attribute '%s'", type_name_of(machine, self), text);
}

Value native_attribute(Machine *machine, TypeId owner, Value self, Value name) {
    Symbol symbol = symbol_of(machine, name);
    if (symbol == NO_SYMBOL) {
        for (const Method *row = machine->types[owner]->methods; row && row->name; row++)
            if (string_is(machine, name, row->name))
                return unmodelled(machine, "reaching %s by a computed name is not modelled",
                                  row->name);
        return DECLINED;
    }
    const CachedMethod *found = method_find(machine, owner, symbol);
    if (!found)
        return DECLINED;
    if (found->method->signature)
        return bound_native_new(machine, owner, symbol, self);
    return self == UNBOUND ? DECLINED : method_call(machine, found, self, NULL, 0, UNBOUND);
}

// Whether the real object has a __dict__.
static bool takes_attributes(const Machine *machine, Value self) {
    if (is_function(self) || has_type(self, TYPE_WRAPPER))
        return !on_micropython(machine);
    const Type *type = machine_type(machine, self);
    return is_asyncios(self) && !type->resume &&
           (on_micropython(machine) ? !has_type(self, TYPE_TASK)
                                    : !g_str_has_suffix(type->name, "Handle"));
}

Value assigned_attribute(Machine *machine, Value self, Value name) {
    Value assigned = machine->state.objects ? model_of(machine)->assigned : UNBOUND;
    Value found = assigned == UNBOUND || !takes_attributes(machine, self)
                      ? UNBOUND
                      : table_get(machine, assigned, pair_new(machine, self, name));
    return found == UNBOUND ? DECLINED : found;
}

// DECLINED where it would change how the real object behaves.
static Value assign_attribute(Machine *machine, Value self, Value name, Value value) {
    const char *text = string_text(machine, name);
    bool is_label = lists_word(
        "__name__ __qualname__ __doc__ __module__ __wrapped__ __signature__ __annotations__", text);
    if (value == UNBOUND || (!is_label && may_have(machine, self, text)) ||
        native_attribute(machine, type_of(self), self, name) != DECLINED)
        return DECLINED;
    Model *model = model_of(machine);
    if (model->assigned == UNBOUND)
        model->assigned = dict_new(machine);
    return table_set(machine, model->assigned, pair_new(machine, self, name), value);
}

Value attribute_get_by_name(Machine *machine, Value self, Symbol name) {
    return python_type(machine, self)->get_named(machine, self, symbol_value(name));
}

Value attribute_named(Machine *machine, Value self, Value name) {
    Symbol symbol = symbol_of(machine, name);
    if (symbol != NO_SYMBOL)
        name = symbol_value(symbol);
    const PythonType *python = python_type(machine, self);
    if (python->get_named)
        return python->get_named(machine, self, name);
    const Type *type = machine_type(machine, self);
    Value found = type->get_attribute && symbol != NO_SYMBOL
                      ? type->get_attribute(machine, self, symbol)
                      : DECLINED;
    if (found == DECLINED)
        found = native_attribute(machine, type_of(self), self, name);
    if (found == DECLINED)
        found = assigned_attribute(machine, self, name);
    if (found == DECLINED)
        found = function_attribute(machine, self, name);
    if (found == DECLINED && string_is(machine, name, "__class__"))
        found = class_of_value(machine, self);
    if (found == DECLINED && string_is(machine, name, "__call__") && !on_micropython(machine) &&
        builtin_callable(machine, &self, 1) == VALUE_TRUE)
        found = self;
    if (found == DECLINED)
        found = protocol_attribute(machine, self, name);
    return found == DECLINED ? raise_no_attribute(machine, self, name) : found;
}

Value attribute_get(Machine *machine, Value self, Symbol name) {
    return (has_type(self, TYPE_INSTANCE) ? instance_get : attribute_named)(machine, self,
                                                                            symbol_value(name));
}

Value attribute_set_named(Machine *machine, Value self, Value name, Value value) {
    Symbol symbol = symbol_of(machine, name);
    const PythonType *python = python_type(machine, self);
    if (python->set_named)
        return python->set_named(machine, self, symbol == NO_SYMBOL ? name : symbol_value(symbol),
                                 value);
    const Type *type = machine_type(machine, self);
    Value outcome = type->set_attribute && symbol != NO_SYMBOL
                        ? type->set_attribute(machine, self, symbol, value)
                        : DECLINED;
    if (outcome == DECLINED && takes_attributes(machine, self))
        outcome = assign_attribute(machine, self, name, value);
    if (outcome != DECLINED)
        return outcome;
    double number;
    if (self == NONE || number_of(machine, self, &number) || is_text(self) || is_sequence(self) ||
        has_type(self, TYPE_DICT) || (on_micropython(machine) && is_function(self)))
        return raise_unworded(machine, CLASS_ATTRIBUTE_ERROR,
                              "a '%s' object takes no attribute '%s'", type_name_of(machine, self),
                              string_text(machine, name));
    return unmodelled(machine, "setting %s on a %s object is not modelled",
                      string_text(machine, name), type_name_of(machine, self));
}

Value attribute_set(Machine *machine, Value self, Symbol name, Value value) {
    return (has_type(self, TYPE_INSTANCE) ? instance_set : attribute_set_named)(
        machine, self, symbol_value(name), value);
}

Value method_call_named(Machine *machine, Value self, const char *name, const Value *args,
                        uint32_t count) {
    Value method = attribute_named(machine, self, string_named(machine, name));
    return method == RAISED ? RAISED : call_value(machine, method, args, count, UNBOUND);
}

NATIVE(builtin_getattr) {
    Value name =
        is_unknown(args[1]) ? unknown_attribute_name(machine, args[0], args[1], false) : args[1];
    if (name == UNBOUND && args[2] == UNBOUND &&
        guess_miss(machine, args[1], CLASS_ATTRIBUTE_ERROR))
        return raise_with(machine, CLASS_ATTRIBUTE_ERROR, args[1]);
    if (name == UNBOUND && args[2] != UNBOUND &&
        guess_otherwise(machine, DOUBT_VALUES, "%s is missing", unknown_label(machine, args[1])))
        return args[2];
    if (name == UNBOUND)
        return unknown_item(machine, args[1], args[0]);
    if (!is_string(name))
        return raise_wrong_type(machine, name, "a string");
    Value found = attribute_named(machine, args[0], name);
    return args[2] != UNBOUND && raised_a(machine, found, CLASS_ATTRIBUTE_ERROR) ? args[2] : found;
}

NATIVE(builtin_hasattr) {
    if (!is_string(args[1]))
        return wrong_type(machine, args[1], "a string");
    if (is_unknown(args[0]) && !is_model_mark(string_text(machine, args[1])))
        return unknown_answer(machine, args[0], OPERATOR_IS_NOT, args[1]);
    Value found = attribute_named(machine, args[0], args[1]);
    // To MicroPython a property is there even if it fails.
    if (raised_a(machine, found, CLASS_ATTRIBUTE_ERROR))
        return boolean_value(
            on_micropython(machine) &&
            has_type(special_find(machine, args[0], string_text(machine, args[1])), TYPE_PROPERTY));
    return found == RAISED ? RAISED : VALUE_TRUE;
}

NATIVE(builtin_setattr) {
    Value name = is_unknown(args[1]) && has_latest_rules(machine)
                     ? unknown_attribute_name(machine, args[0], args[1], true)
                     : UNBOUND;
    name = name == UNBOUND ? args[1] : name;
    if (!is_string(name))
        return raise_wrong_type(machine, name, "a string");
    TRY(attribute_set_named(machine, args[0], name, count > 2 ? args[2] : UNBOUND));
    return NONE;
}

NATIVE(builtin_delattr) {
    return builtin_setattr(machine, args, count);
}

NATIVE(builtin_vars) {
    return attribute_named(machine, args[0], string_named(machine, "__dict__"));
}

NATIVE(method_self) {
    return args[0];
}

NATIVE(method_none) {
    return NONE;
}
