// Iteration, and the iterators that wrap others.
#include "vm/objects/classes/class.h"

// enumerate, zip, map, filter or iter(function, sentinel). `object.flags` is 1 for a strict zip.
typedef struct Adaptor {
    Object object;
    Value source; // an iterator; for zip and map, a list of them; or what to call, until None
    Value detail; // enumerate's count, the function or the sentinel
} Adaptor;

Value iterator_self(G_GNUC_UNUSED Machine *machine, Value self) {
    return self;
}

Ref stamp_take(Machine *machine, Ref *stamp) {
    if (!*stamp)
        *stamp = ref_of(machine, heap_new_with_items(machine, TYPE_REFS, 0));
    return *stamp;
}

Value iterator_of(Machine *machine, Value iterable) {
    const Type *type = machine_type(machine, iterable);
    Value iterator = type->iterate ? type->iterate(machine, iterable) : DECLINED;
    if (iterator != DECLINED)
        return iterator;
    if (has_type(iterable, TYPE_OPAQUE) || is_varying(iterable))
        return raise_wrong_type(machine, iterable, "an iterable");
    if (type->await || (type->resume && on_micropython(machine)))
        machine_refuse(machine, "iterating over a %s is not modelled",
                       type_name_of(machine, iterable));
    return raise_worded(machine, CLASS_TYPE_ERROR, where_named_plainly(machine, iterable),
                        "'%s' object %s iterable", type_name_of(machine, iterable),
                        worded(machine, "is not", "isn't"));
}

Value iterator_next(Machine *machine, Value iterator) {
    machine_charge(machine, 1);
    const Type *type = machine_type(machine, iterator);
    Value item = type->next ? type->next(machine, iterator) : DECLINED;
    if (item != DECLINED)
        return item;
    // A future stands for its own iterator.
    if (type->resume ? on_micropython(machine) : type->await && is_asyncios(iterator))
        machine_refuse(machine, "stepping a %s in this way is not modelled",
                       type_name_of(machine, iterator));
    return raise_worded(machine, CLASS_TYPE_ERROR, where_named_plainly(machine, iterator),
                        "'%s' object %s an iterator", type_name_of(machine, iterator),
                        worded(machine, "is not", "isn't"));
}

Value cursor_new(Machine *machine, Value source) {
    IteratorCursor *cursor = heap_new(machine, TYPE_CURSOR, sizeof *cursor);
    cursor->source = source;
    if (has_type(source, TYPE_DEQUE))
        cursor->stamp = stamp_take(machine, deque_stamp(machine, source));
    return value_of(machine, cursor);
}

static Value cursor_item(Machine *machine, IteratorCursor *cursor) {
    Value source = cursor->source;
    if (is_string(source) && !cursor->object.flags) {
        Chars chars = string_chars(machine, source);
        if (cursor->position >= chars.length)
            return EXHAUSTED;
        const char *at = chars.bytes + cursor->position;
        size_t size = (size_t)(g_utf8_next_char(at) - at);
        cursor->position += (int64_t)size;
        return string_new(machine, at, size);
    }
    int64_t position = cursor->position;
    cursor->position += cursor->object.flags ? -1 : 1;
    if (position < 0)
        return EXHAUSTED;
    if (is_sequence(source))
        return position < sequence_count(machine, source)
                   ? sequence_values(machine, source)[position]
                   : EXHAUSTED;
    Value item = item_get(machine, source, integer_value(position));
    return raised_a(machine, item, CLASS_INDEX_ERROR) ? EXHAUSTED : item;
}

static Value cursor_next(Machine *machine, Value self) {
    IteratorCursor *cursor = object_of(machine, self);
    if (cursor->source == UNBOUND)
        return EXHAUSTED;
    if (cursor->stamp && cursor->stamp != *deque_stamp(machine, cursor->source)) {
        if (on_micropython(machine))
            machine_refuse(machine, "changing a deque while iterating over it is not modelled");
        return raise_message(machine, CLASS_RUNTIME_ERROR, "deque mutated during iteration");
    }
    Value item = cursor_item(machine, cursor);
    if (item == EXHAUSTED)
        cursor->source = UNBOUND;
    return item;
}

const PythonType cursor_type = {.type = {.id = TYPE_CURSOR,
                                         .name = "iterator",
                                         .fixed = {.size = sizeof(IteratorCursor),
                                                   .refs = FIELD(IteratorCursor, stamp),
                                                   .values = FIELD(IteratorCursor, source)},
                                         .iterate = iterator_self,
                                         .next = cursor_next}};

NATIVE(builtin_reversed) {
    Value source = args[0];
    Value own = special_call(machine, source, "__reversed__", UNBOUND);
    if (own != DECLINED)
        return own;
    source = native_of(machine, source);
    if (is_dict(source) || has_type(source, TYPE_DICT_VIEW)) {
        if (on_micropython(machine))
            return unmodelled(machine, "reversed() of a dict is not modelled on MicroPython");
        source = sequence_from(machine, TYPE_LIST, source);
    }
    if (is_unknown(source) || !python_type(machine, source)->get_item)
        return wrong_type(machine, source, "a sequence");
    Value length = length_of(machine, source);
    if (!is_integer(length))
        return length;
    IteratorCursor *cursor = object_of(machine, cursor_new(machine, source));
    cursor->object.flags = 1;
    cursor->position = integer_of(length) - 1;
    return value_of(machine, cursor);
}

static Value adaptor_new(Machine *machine, TypeId type, Value source, Value detail) {
    TRY(source);
    Adaptor *adaptor = heap_new(machine, type, sizeof *adaptor);
    adaptor->source = source;
    adaptor->detail = detail;
    return value_of(machine, adaptor);
}

static Value iterators_of(Machine *machine, const Value *iterables, uint32_t count) {
    Value iterators = list_new(machine);
    for (uint32_t i = 0; i < count; i++) {
        Value iterator = iterator_of(machine, iterables[i]);
        TRY(iterator);
        sequence_push(machine, iterators, iterator);
    }
    return iterators;
}

static Value enumerate_next(Machine *machine, Adaptor *adaptor) {
    Value item = iterator_next(machine, adaptor->source);
    if (is_signal(item))
        return item;
    Value pair = pair_new(machine, adaptor->detail, item);
    adaptor->detail = integer_new(machine, integer_of(adaptor->detail) + 1);
    return pair;
}

// The one at `ended` has no more items.
static Value zip_check_ends(Machine *machine, Value iterators, uint32_t ended) {
    for (uint32_t i = 1; ended == 0 && i < sequence_count(machine, iterators); i++) {
        Value item = iterator_next(machine, sequence_values(machine, iterators)[i]);
        TRY(item);
        ended = item == EXHAUSTED ? 0 : i;
    }
    return ended ? raise_unworded(machine, CLASS_VALUE_ERROR, "zip() arguments differ in length")
                 : EXHAUSTED;
}

static Value zip_next(Machine *machine, Adaptor *adaptor) {
    uint32_t count = sequence_count(machine, adaptor->source);
    Value row = sequence_copy(machine, TYPE_TUPLE, adaptor->source);
    for (uint32_t i = 0; i < count; i++) {
        Value item = iterator_next(machine, sequence_values(machine, row)[i]);
        if (item == EXHAUSTED && adaptor->object.flags)
            return zip_check_ends(machine, adaptor->source, i);
        if (is_signal(item))
            return item;
        sequence_values(machine, row)[i] = item;
    }
    return count ? row : EXHAUSTED;
}

static Value map_next(Machine *machine, Adaptor *adaptor) {
    Value row = zip_next(machine, adaptor);
    return is_signal(row) ? row
                          : call_value(machine, adaptor->detail, sequence_values(machine, row),
                                       sequence_count(machine, row), UNBOUND);
}

static Value filter_next(Machine *machine, Adaptor *adaptor) {
    for (;;) {
        Value item = iterator_next(machine, adaptor->source);
        if (is_signal(item))
            return item;
        Value verdict = adaptor->detail == NONE
                            ? item
                            : call_value(machine, adaptor->detail, &item, 1, UNBOUND);
        TRY(verdict);
        verdict = truth_of(machine, verdict);
        if (verdict != VALUE_FALSE)
            return verdict == RAISED ? RAISED : item;
    }
}

static Value caller_next(Machine *machine, Adaptor *adaptor) {
    Value item = adaptor->source == NONE ? EXHAUSTED
                                         : call_value(machine, adaptor->source, NULL, 0, UNBOUND);
    if (is_signal(item))
        return item;
    Value is_last = operator_apply(machine, OPERATOR_EQUAL, adaptor->detail, item);
    TRY(is_last);
    TRY(is_last = truth_of(machine, is_last));
    if (is_last == VALUE_FALSE)
        return item;
    adaptor->source = NONE;
    return EXHAUSTED;
}

static Value adaptor_next(Machine *machine, Value self) {
    Adaptor *adaptor = object_of(machine, self);
    nest(machine);
    Value item = has_type(self, TYPE_ENUMERATE) ? enumerate_next(machine, adaptor)
                 : has_type(self, TYPE_ZIP)     ? zip_next(machine, adaptor)
                 : has_type(self, TYPE_MAP)     ? map_next(machine, adaptor)
                 : has_type(self, TYPE_CALLER)  ? caller_next(machine, adaptor)
                                                : filter_next(machine, adaptor);
    return unnest(machine, raised_a(machine, item, CLASS_STOP_ITERATION) ? EXHAUSTED : item);
}

#define ADAPTOR_TYPE(type_id, type_name)                                                           \
    {                                                                                              \
        .type = {                                                                                  \
            .id = (type_id),                                                                       \
            .name = (type_name),                                                                   \
            .fixed = {.size = sizeof(Adaptor),                                                     \
                      .values = FIELD(Adaptor, source) | FIELD(Adaptor, detail)},                  \
            .iterate = iterator_self,                                                              \
            .next = adaptor_next                                                                   \
        }                                                                                          \
    }

const PythonType enumerate_type = ADAPTOR_TYPE(TYPE_ENUMERATE, "enumerate");
const PythonType zip_type = ADAPTOR_TYPE(TYPE_ZIP, "zip");
const PythonType map_type = ADAPTOR_TYPE(TYPE_MAP, "map");
const PythonType caller_type = ADAPTOR_TYPE(TYPE_CALLER, "callable_iterator");
const PythonType filter_type = ADAPTOR_TYPE(TYPE_FILTER, "filter");

NATIVE(builtin_enumerate) {
    int64_t start = 0;
    if (args[1] != UNBOUND && !integer_from(args[1], &start))
        return raise_wrong_type(machine, args[1], "an integer");
    return adaptor_new(machine, TYPE_ENUMERATE, iterator_of(machine, args[0]),
                       integer_value(start));
}

NATIVE(builtin_zip) {
    if (args[count - 1] != UNBOUND && on_micropython(machine))
        return raise_message(machine, CLASS_TYPE_ERROR, "function doesn't take keyword arguments");
    Value strict = flag_from(machine, args[count - 1]);
    TRY(strict);
    Value zip = adaptor_new(machine, TYPE_ZIP, iterators_of(machine, args, count - 1), NONE);
    TRY(zip);
    ((Object *)object_of(machine, zip))->flags = strict == VALUE_TRUE;
    return zip;
}

NATIVE(builtin_map) {
    if (count < 2)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "map() needs a function and an iterable");
    return adaptor_new(machine, TYPE_MAP, iterators_of(machine, args + 1, count - 1), args[0]);
}

NATIVE(builtin_filter) {
    return adaptor_new(machine, TYPE_FILTER, iterator_of(machine, args[1]), args[0]);
}

NATIVE(builtin_iter) {
    if (args[1] == UNBOUND)
        return iterator_of(machine, args[0]);
    if (on_micropython(machine) || builtin_callable(machine, args, 1) == VALUE_FALSE)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "iter(v, w): v must be callable");
    return adaptor_new(machine, TYPE_CALLER, args[0], args[1]);
}
