// Built-in functions and classes as values.
#include "vm/objects/classes/class.h"

static Value builtin_describe(Machine *machine, Value self, GString *out) {
    const char *name = has_type(self, TYPE_BUILTIN) ? builtin_info[payload_of(self)].name
                       : has_type(self, TYPE_EXCEPTION_CLASS)
                           ? exception_info[payload_of(self)].python
                           : class_name(machine, self);
    if (self == BUILTIN_VALUE(NOT_IMPLEMENTED) || self == BUILTIN_VALUE(ELLIPSIS))
        g_string_append(out, name);
    else if (has_type(self, TYPE_EXCEPTION_CLASS) && on_micropython(machine))
        g_string_append_printf(out, "<class '%s'>", class_name(machine, self));
    else if (self == VALUE_OF(TYPE_EXCEPTION_CLASS, CLASS_TIMEOUT_ERROR) &&
             machine_is_on(machine, SINCE_3_11))
        g_string_append(out, "<class 'TimeoutError'>");
    else if (has_type(self, TYPE_EXCEPTION_CLASS) && strchr(name, '.'))
        g_string_append_printf(out, "<class 'asyncio.%s.%s'>",
                               strstr(name, "Queue") ? "queues" : "exceptions",
                               class_name(machine, self));
    else if (is_class(self) && !strchr(name, '.') &&
             (!has_type(self, TYPE_NATIVE_CLASS) || payload_of(self) == TYPE_NONE))
        g_string_append_printf(out, "<class '%s'>", name);
    else
        return write_unmodelled(machine, self, out);
    return NONE;
}

// As in `str.upper` or `dict.__setitem__`.
static Value unbound_method(Machine *machine, TypeId owner, Value name) {
    Value found = native_attribute(machine, owner, UNBOUND, name);
    if (found == DECLINED && type_has_protocol(machine, owner, string_text(machine, name)))
        found = native_attribute(machine, TYPE_PROTOCOL, UNBOUND, name);
    return found == DECLINED ? native_attribute(machine, TYPE_INSTANCE, UNBOUND, name) : found;
}

static Value builtin_get(Machine *machine, Value self, Value name) {
    if (string_is(machine, name, "__name__"))
        return string_named(machine, class_name(machine, self));
    if ((self == BUILTIN_VALUE(DICT) || self == BUILTIN_VALUE(INT)) &&
        g_str_has_prefix(string_text(machine, name), "from")) {
        Value method = native_attribute(machine, TYPE_BUILTIN, self, name);
        if (method != DECLINED)
            return method;
    }
    TypeId owner = type_made_by(machine, self);
    if (owner == TYPE_EXCEPTION && on_micropython(machine) && string_is(machine, name, "__init__"))
        return raise_no_attribute(machine, self, name);
    Value found = owner ? unbound_method(machine, owner, name) : DECLINED;
    // A constant of the class is a property that needs no receiver.
    const CachedMethod *row = owner && has_type(name, TYPE_CONSTANT_STRING) &&
                                      g_ascii_isupper(*string_text(machine, name))
                                  ? method_find(machine, owner, payload_of(name))
                                  : NULL;
    if (found == DECLINED && row)
        found = method_call(machine, row, self, NULL, 0, UNBOUND);
    if (found == DECLINED && is_class(self))
        found = class_common_attribute(machine, self, name);
    if (found == DECLINED && !is_protocol_name(string_text(machine, name)) &&
        !is_model_mark(string_text(machine, name)))
        return unmodelled(machine, "%s.%s is not modelled", class_name(machine, self),
                          string_text(machine, name));
    return found == DECLINED ? raise_no_attribute(machine, self, name) : found;
}

// `list[int]` and `asyncio.Queue[str]` behave as the class.
static Value builtin_get_item(Machine *machine, Value self, G_GNUC_UNUSED Value key) {
    if (!is_class(self) || on_micropython(machine))
        return raise_wrong_type(machine, self, "a container");
    return self;
}

static Value exception_class_call(Machine *machine, Value self, const Value *args, uint32_t count,
                                  Value keywords) {
    if (keywords != UNBOUND && dict_length(machine, keywords))
        return raise_unworded(machine, CLASS_TYPE_ERROR, "%s() takes no keyword arguments",
                              class_name(machine, self));
    if (payload_of(self) == CLASS_OS_ERROR && !on_micropython(machine))
        self = VALUE_OF(TYPE_EXCEPTION_CLASS, os_error_class(args, count));
    return exception_create(machine, self, args, count);
}

static Value native_class_call(Machine *machine, Value self, G_GNUC_UNUSED const Value *args,
                               G_GNUC_UNUSED uint32_t count, G_GNUC_UNUSED Value keywords) {
    return unmodelled(machine, "calling the class %s is not modelled", class_name(machine, self));
}

static const Method class_methods[] = {
    {"from_bytes", integer_from_bytes, "bytes byteorder= signed=", ON_ALL},
    {"fromkeys", dict_from_keys, "/ iterable value=", ON_ALL},
    {0},
};

const PythonType builtin_type = {
    .type = {.id = TYPE_BUILTIN,
             .methods = class_methods,
             .name = "builtin",
             .describe = builtin_describe},
    .get_item = builtin_get_item,
    .get_named = builtin_get,
};

const PythonType exception_class_type = {
    .type = {.id = TYPE_EXCEPTION_CLASS,
             .name = "type",
             .call = exception_class_call,
             .describe = builtin_describe},
    .get_named = builtin_get,
};

const PythonType native_class_type = {
    .type = {.id = TYPE_NATIVE_CLASS,
             .name = "type",
             .call = native_class_call,
             .describe = builtin_describe},
    .get_named = builtin_get,
};

NATIVE(builtin_not_implemented) {
    return raise_unworded(machine, CLASS_TYPE_ERROR, "NotImplemented is not callable");
}

NATIVE(builtin_ellipsis) {
    return raise_unworded(machine, CLASS_TYPE_ERROR, "Ellipsis is not callable");
}
