// The list of types, and how values and classes are related.
#include "vm/core/chooser.h"
#include "vm/objects/classes/class.h"

static Value none_describe(G_GNUC_UNUSED Machine *machine, G_GNUC_UNUSED Value self, GString *out) {
    g_string_append(out, "None");
    return NONE;
}

static const PythonType none_type = {
    .type = {.id = TYPE_NONE, .name = "NoneType", .describe = none_describe}};

const PythonType model_type = {
    .type = {.id = TYPE_MODEL,
             .name = "model",
             .fixed = {.size = sizeof(Model),
                       .values = FIELD(Model, open_line) | FIELD(Model, generators) |
                                 FIELD(Model, assigned) | FIELD(Model, written),
                       .refs = FIELD(Model, callers) | FIELD(Model, askings) |
                               FIELD(Model, finalizers) | FIELD(Model, stepped),
                       .trace = FIELD(Model, asked_in)}}};

const Type *const python_types[] = {
    &none_type.type,
    &boolean_type.type,
    &integer_type.type,
    &constant_float_type.type,
    &constant_string_type.type,
    &builtin_type.type,
    &exception_class_type.type,
    &protocol_type.type,
    &native_class_type.type,
    &exception_type.type,
    &float_type.type,
    &string_type.type,
    &list_type.type,
    &tuple_type.type,
    &range_iterator_type.type,
    &unknown_type.type,
    &async_step_type.type,
    &weak_reference_type,
#define X(id, python_type) &python_type.type,
#include "vm/objects/types.def"
#undef X
    NULL,
};

const PythonType *python_type_by_id(const Machine *machine, TypeId id) {
    static const PythonType no_slots;
    bool own = id >= FIRST_PYTHON_TYPE
                   ? id < FIRST_RUNTIME_TYPE ||
                         (id >= FIRST_RUNTIME_CONTAINER_TYPE && id < FIRST_HAZARD_TYPE)
               : id >= FIRST_OBJECT_TYPE ? id == TYPE_EXCEPTION
                                         : id >= TYPE_NONE && id != TYPE_FUNCTION;
    return own ? (const PythonType *)machine->types[id] : &no_slots;
}

const PythonType *python_type(const Machine *machine, Value value) {
    return python_type_by_id(machine, type_of(value));
}

Model *model_of(Machine *machine) {
    if (!machine->state.objects)
        machine->state.objects = ref_of(machine, heap_new(machine, TYPE_MODEL, sizeof(Model)));
    return heap_at(machine, machine->state.objects);
}

const char *builtin_name(BuiltinId id) {
    const char *dot = strrchr(builtin_info[id].name, '.');
    return dot ? dot + 1 : builtin_info[id].name;
}

static bool builtin_is_class(BuiltinId id) {
    return (id >= BUILTIN_OBJECT && id <= BUILTIN_REVERSED) || id == BUILTIN_PARTIAL ||
           id == BUILTIN_WEAK_REFERENCE ||
           (strchr(builtin_info[id].name, '.') && g_ascii_isupper(*builtin_name(id)));
}

bool is_class(Value value) {
    return has_type(value, TYPE_CLASS) || has_type(value, TYPE_EXCEPTION_CLASS) ||
           has_type(value, TYPE_NATIVE_CLASS) ||
           (has_type(value, TYPE_BUILTIN) && builtin_is_class(payload_of(value)));
}

static const char *native_type_name(const Machine *machine, TypeId id) {
    if (id == TYPE_FUNCTION || id == TYPE_CLOSURE)
        return "function";
    if (id == TYPE_BOUND_METHOD)
        return worded(machine, "method", "bound_method");
    if (id == TYPE_BUILTIN)
        return worded(machine, "builtin_function_or_method", "function");
    if (machine->types[id]->resume)
        return worded(machine, "coroutine", "generator");
    return machine->types[id]->name;
}

const char *class_name(const Machine *machine, Value class) {
    uint32_t id = payload_of(class);
    switch (type_of(class)) {
    case TYPE_CLASS:
        return string_text(machine, class_of(machine, class)->name);
    case TYPE_EXCEPTION_CLASS:
        return id == CLASS_OS_TIMEOUT_ERROR ? exception_info[id].python : exception_info[id].name;
    case TYPE_BUILTIN:
        return id == BUILTIN_WEAK_REFERENCE ? weak_reference_type.name : builtin_name(id);
    case TYPE_UNKNOWN:
        return unknown_label(machine, class);
    default:
        return native_type_name(machine, (TypeId)id);
    }
}

TypeId type_made_by(const Machine *machine, Value class) {
    if (has_type(class, TYPE_NATIVE_CLASS))
        return (TypeId)payload_of(class);
    if (has_type(class, TYPE_EXCEPTION_CLASS))
        return TYPE_EXCEPTION;
    if (class == BUILTIN_VALUE(STATIC_METHOD) || class == BUILTIN_VALUE(CLASS_METHOD))
        return TYPE_WRAPPER;
    if (class == BUILTIN_VALUE(OBJECT) || class == BUILTIN_VALUE(TYPE))
        return class == BUILTIN_VALUE(TYPE) ? TYPE_CLASS : TYPE_INSTANCE;
    for (int id = TYPE_NONE; is_class(class) && id < TYPE_COUNT; id++)
        if (machine->types[id] &&
            g_strcmp0(machine->types[id]->name, class_name(machine, class)) == 0)
            return (TypeId)id;
    return TYPE_UNBOUND;
}

// The class, where a native one is still given by its TypeId.
static Value class_by_id(const Machine *machine, Value value) {
    if (has_type(value, TYPE_INSTANCE))
        return ((const Instance *)object_of(machine, value))->class;
    if (is_exception(value))
        return ((const Exception *)object_of(machine, value))->class;
    if (is_class(value))
        return metaclass_of(machine, value) ? class_of(machine, value)->metaclass
                                            : BUILTIN_VALUE(TYPE);
    if (has_type(value, TYPE_CLOSURE))
        return VALUE_OF(TYPE_NATIVE_CLASS, TYPE_FUNCTION);
    return VALUE_OF(TYPE_NATIVE_CLASS,
                    machine_type(machine, value)->resume ? TYPE_FRAME : type_of(value));
}

const char *type_name_of(const Machine *machine, Value value) {
    // An error about a value that a search has forgotten may be one that the real value lacks.
    if (is_varying(value) && machine->chooser->note_need)
        machine->chooser->note_need(machine->chooser, (Machine *)machine, value);
    if (has_type(value, TYPE_FRAME))
        return worded(machine, "coroutine", "generator");
    return class_name(machine, class_by_id(machine, value));
}

// The model has one type where Python has several, as it has for iterators.
static bool has_loose_name(const Machine *machine, Value value) {
    TypeId id = type_of(value);
    bool is_async_function =
        is_function(value) &&
        machine->program->functions[function_of(machine, value)].kind != FUNCTION_PLAIN;
    return id == TYPE_CURSOR || id == TYPE_TABLE_ITERATOR || id == TYPE_RANGE_ITERATOR ||
           id == TYPE_DICT_VIEW || id == TYPE_WRAPPER || id == TYPE_ASYNC_STEP ||
           id == TYPE_OPAQUE ||
           (on_micropython(machine) && (is_async_function || id == TYPE_CLOSURE));
}

RuntimeSet where_named_plainly(const Machine *machine, Value value) {
    TypeId id = type_of(value);
    if (has_loose_name(machine, value) || id == TYPE_BOUND_METHOD || id == TYPE_BUILTIN)
        return 0;
    // CPython's messages give a type that is written in C with its module.
    bool has_module = id == TYPE_DEQUE || id == TYPE_ORDERED_DICT || id == TYPE_DEFAULT_DICT ||
                      id == TYPE_PARTIAL || (is_asyncios(value) && !machine->types[id]->resume);
    return has_module ? ON_MICROPYTHON : ON_ALL;
}

Value class_of_value(Machine *machine, Value value) {
    refuse_if_varying(machine, value);
    if (has_loose_name(machine, value))
        return unmodelled(machine, "the class of this %s is not modelled",
                          type_name_of(machine, value));
    if (is_unknown(value))
        return attribute_named(machine, value, string_named(machine, "__class__"));
    Value class = class_by_id(machine, value);
    if (!has_type(class, TYPE_NATIVE_CLASS))
        return class;
    const char *name = class_name(machine, class);
    for (BuiltinId id = 0; id < BUILTIN_COUNT; id++) {
        Value builtin = VALUE_OF(TYPE_BUILTIN, id);
        if (builtin_is_class(id) && strcmp(name, class_name(machine, builtin)) == 0)
            return builtin;
    }
    return class;
}

static bool native_class_derives(const Machine *machine, const char *name, const char *base) {
    static const struct {
        const char *name;
        const char *base;
        RuntimeSet runtimes;
    } subclasses[] = {
        {"bool", "int", ON_CPYTHON},
        {"OrderedDict", "dict", ON_ALL},
        {"defaultdict", "dict", ON_ALL},
        {"Task", "Future", ON_ALL},
        {"_GatheringFuture", "Future", ON_ALL},
        {"BoundedSemaphore", "Semaphore", ON_ALL},
        {"LifoQueue", "Queue", ON_ALL},
        {"PriorityQueue", "Queue", ON_ALL},
        {"TimerHandle", "Handle", ON_ALL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(subclasses); i++)
        if (strcmp(name, subclasses[i].name) == 0 && strcmp(base, subclasses[i].base) == 0)
            return machine_is_on(machine, subclasses[i].runtimes);
    return strcmp(name, base) == 0;
}

bool class_derives(const Machine *machine, Value class, Value base) {
    if (class == base || base == BUILTIN_VALUE(OBJECT))
        return true;
    if (has_type(class, TYPE_CLASS)) {
        Value order = class_of(machine, class)->order;
        for (uint32_t i = 1; i < sequence_count(machine, order); i++)
            if (sequence_values(machine, order)[i] == base)
                return true;
        Value native = class_of(machine, class)->native;
        return native != UNBOUND && class_derives(machine, native, base);
    }
    if (has_type(base, TYPE_EXCEPTION_CLASS) && is_unknown(class))
        return exception_class_derives(machine, CLASS_EXCEPTION, payload_of(base));
    if (has_type(class, TYPE_EXCEPTION_CLASS))
        return has_type(base, TYPE_EXCEPTION_CLASS) &&
               exception_class_derives(machine, payload_of(class), payload_of(base));
    return (has_type(base, TYPE_BUILTIN) || has_type(base, TYPE_NATIVE_CLASS)) &&
           native_class_derives(machine, class_name(machine, class), class_name(machine, base));
}

// For isinstance, `class` is that of `asked`; for issubclass, it is `asked` itself.
static Value derives_from_one(Machine *machine, Value asked, Value class, Value base) {
    bool is_of_instance = asked != class;
    if (!is_of_instance || class != base) {
        Value answer = special_call(
            machine, base, is_of_instance ? "__instancecheck__" : "__subclasscheck__", asked);
        if (answer != DECLINED)
            return answer == RAISED ? RAISED : truth_of(machine, answer);
    }
    return boolean_value(class_derives(machine, class, base));
}

static Value derives_from_any(Machine *machine, Value asked, Value class, Value bases) {
    if (is_class(bases) || is_unknown(bases))
        return derives_from_one(machine, asked, class, bases);
    if (has_type(bases, TYPE_BUILTIN) && strchr(builtin_info[payload_of(bases)].name, '.'))
        return unmodelled(machine, "%s as a class is not modelled",
                          builtin_info[payload_of(bases)].name);
    if (!has_type(bases, TYPE_TUPLE))
        return raise_wrong_type(machine, bases, "a class or a tuple of classes");
    nest(machine);
    Value found = VALUE_FALSE;
    for (uint32_t i = 0; found == VALUE_FALSE && i < sequence_count(machine, bases); i++)
        found = derives_from_any(machine, asked, class, sequence_values(machine, bases)[i]);
    return unnest(machine, found);
}

NATIVE(builtin_type_of) {
    if (count == 2 && args[1] == UNBOUND)
        return class_of_value(machine, args[0]);
    if (count != 4)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "type() takes 1 or 3 arguments");
    return class_from_call(machine, UNBOUND, args, 3, args[3]);
}

NATIVE(builtin_isinstance) {
    refuse_if_varying(machine, args[0]);
    if (is_unknown(args[0]))
        return unknown_is_instance(machine, args[0], args[1]);
    if (has_type(args[0], TYPE_OPAQUE))
        return raise_wrong_type(machine, args[0], "an object");
    Value found = derives_from_any(machine, args[0], class_by_id(machine, args[0]), args[1]);
    if (found != VALUE_FALSE || !has_type(args[0], TYPE_INSTANCE) || on_micropython(machine))
        return found;
    // A proxy or a mock may pass for another class.
    Value claim = special_find(machine, args[0], "__class__");
    if (has_type(claim, TYPE_PROPERTY))
        TRY(claim = property_get(machine, claim, args[0], string_named(machine, "__class__")));
    return is_class(claim) ? derives_from_any(machine, args[0], claim, args[1]) : found;
}

NATIVE(builtin_issubclass) {
    if (!is_class(args[0]))
        return wrong_type(machine, args[0], "a class");
    return derives_from_any(machine, args[0], args[0], args[1]);
}
