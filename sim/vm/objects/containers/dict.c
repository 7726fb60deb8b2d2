// dict, OrderedDict and defaultdict, and their views.
#include "vm/objects/unknown/unknown.h"

Value dict_new(Machine *machine) {
    Value dict = table_new(machine, TYPE_DICT);
    table_lose_order(table_of(machine, dict));
    return dict;
}

Value dict_display(Machine *machine, uint32_t pair_count) {
    Value dict = table_new(machine, TYPE_DICT);
    if (on_micropython(machine))
        slots_allocate(machine, table_of(machine, dict), pair_count);
    return dict;
}

Value keywords_opened(Machine *machine, Value keywords) {
    keywords = keywords == UNBOUND ? dict_new(machine) : keywords;
    table_of(machine, keywords)->object.flags |= TABLE_OPEN;
    return keywords;
}

NATIVE(builtin_is_open) {
    return boolean_value(is_dict(args[0]) && keywords_are_open(machine, args[0]));
}

bool keywords_are_open(const Machine *machine, Value keywords) {
    return keywords != UNBOUND && table_of(machine, keywords)->object.flags & TABLE_OPEN;
}

uint32_t dict_length(const Machine *machine, Value dict) {
    return table_of(machine, dict)->count;
}

void dict_entry(Machine *machine, Value dict, uint32_t index, Value *key, Value *value) {
    Table *table = table_of(machine, dict);
    table_compact(machine, table);
    *key = table_entry(machine, table, index)->key;
    *value = table_entry(machine, table, index)->value;
}

Value dict_get(Machine *machine, Value dict, Value key) {
    return table_get(machine, dict, key);
}

// The keys of a dict, to be copied into another, which is then no better ordered.
static Value keys_to_copy(Machine *machine, Value dict, Value source) {
    if (is_unordered(machine, source)) {
        if (has_type(dict, TYPE_ORDERED_DICT))
            note_unordered(machine, source);
        table_lose_order(table_of(machine, dict));
    }
    return items_in_any_order(machine, source);
}

static bool has_keys(Machine *machine, Value value) {
    return has_type(value, TYPE_INSTANCE) &&
           (is_dict(native_of(machine, value)) || special_find(machine, value, "keys") != UNBOUND);
}

Value dict_merge(Machine *machine, Value dict, Value other, bool for_call) {
    if (is_dict(native_of(machine, other)) && special_find(machine, other, "__iter__") == UNBOUND)
        other = native_of(machine, other);
    if (is_unknown(other) || (is_dict(other) && keywords_are_open(machine, other)))
        keywords_opened(machine, dict);
    if (is_unknown(other) && !for_call)
        guess_overwriting(machine, dict, other);
    if (is_unknown(other))
        return NONE;
    if (is_dict(other) && keywords_are_open(machine, other) && !for_call &&
        chooser_doubts(machine, DOUBT_VALUES))
        guess_overwriting(machine, dict, unknown_labelled(machine, "the other keywords"));
    bool acts_as_dict = has_keys(machine, other);
    if (acts_as_dict && on_micropython(machine))
        return unmodelled(machine, "a class that acts as a mapping is not modelled here");
    if (!is_dict(other) && !acts_as_dict)
        return raise_wrong_type(machine, other, "a mapping");
    Value keys = acts_as_dict ? method_call_named(machine, other, "keys", NULL, 0) : other;
    TRY(keys);
    TRY(keys = keys_to_copy(machine, dict, keys));
    for (uint32_t i = 0; i < sequence_count(machine, keys); i++) {
        Value key = sequence_values(machine, keys)[i];
        key = for_call ? native_of(machine, key) : key;
        if (for_call && is_unknown(key)) {
            keywords_opened(machine, dict);
            continue;
        }
        if (for_call && !is_string(key))
            return raise_wrong_type(machine, key, "a string for a keyword");
        if (for_call && table_get(machine, dict, key) != UNBOUND)
            return raise_unworded(machine, CLASS_TYPE_ERROR,
                                  "got multiple values for keyword argument '%s'",
                                  string_text(machine, key));
        Value value = acts_as_dict ? item_get(machine, other, key) : table_get(machine, other, key);
        TRY(value);
        TRY(table_set(machine, dict, key, or_none(value)));
    }
    return NONE;
}

static Value dict_add_all(Machine *machine, Value dict, Value source) {
    if (is_dict(source) || is_unknown(source) || has_keys(machine, source))
        return dict_merge(machine, dict, source, false);
    Value pairs = keys_to_copy(machine, dict, source);
    TRY(pairs);
    for (uint32_t i = 0; i < sequence_count(machine, pairs); i++) {
        Value pair = iterable_unpack(machine, sequence_values(machine, pairs)[i], 2, -1);
        if (raised_a(machine, pair, CLASS_VALUE_ERROR) || raised_a(machine, pair, CLASS_TYPE_ERROR))
            return raise_unworded(machine,
                                  ((Object *)object_of(machine, machine->exception))->flags,
                                  "a dict is made of pairs");
        TRY(pair);
        TRY(table_set(machine, dict, sequence_values(machine, pair)[0],
                      sequence_values(machine, pair)[1]));
    }
    return NONE;
}

// `args` is as the signature "* **" gives it.
static Value dict_fill(Machine *machine, Value dict, const Value *args, uint32_t count) {
    if (count > 2)
        return raise_unworded(machine, CLASS_TYPE_ERROR, "a dict takes at most one iterable");
    if (count == 2)
        TRY(dict_add_all(machine, dict, args[0]));
    Value keywords = args[count - 1];
    for (uint32_t i = 0; keywords != UNBOUND && i < dict_length(machine, keywords); i++) {
        TableEntry entry;
        dict_entry(machine, keywords, i, &entry.key, &entry.value);
        TRY(table_set(machine, dict, entry.key, entry.value));
    }
    return dict;
}

static Value dict_get_item(Machine *machine, Value self, Value key) {
    Value factory = table_of(machine, self)->factory;
    Value value = table_look_up(machine, self, key, is_absent(factory));
    if (value != UNBOUND)
        return value;
    if (is_absent(factory))
        return is_unknown(key) && dict_length(machine, self) && !draws_conclusions(machine)
                   ? unknown_from(machine, key)
                   : raise_with(machine, CLASS_KEY_ERROR, key);
    value = call_value(machine, factory, NULL, 0, UNBOUND);
    TRY(value);
    TRY(table_set(machine, self, key, value));
    return value;
}

static Value dict_take(Machine *machine, Value self, Value key, Value fallback) {
    Value value = table_take(machine, self, key, fallback == UNBOUND);
    if (value != UNBOUND)
        return value;
    return fallback != UNBOUND ? fallback : raise_with(machine, CLASS_KEY_ERROR, key);
}

static Value dict_set_item(Machine *machine, Value self, Value key, Value value) {
    if (value != UNBOUND)
        return table_set(machine, self, key, value);
    TRY(dict_take(machine, self, key, UNBOUND));
    return NONE;
}

static Value dicts_equal(Machine *machine, Value left, Value right) {
    if (dict_length(machine, left) != dict_length(machine, right))
        return VALUE_FALSE;
    Value keys = table_list(machine, left);
    Value equal = VALUE_TRUE;
    if (has_type(left, TYPE_ORDERED_DICT) && has_type(right, TYPE_ORDERED_DICT))
        equal = values_equal(machine, keys, table_list(machine, right));
    for (uint32_t i = 0; equal == VALUE_TRUE && i < sequence_count(machine, keys); i++) {
        machine_charge(machine, 1);
        Value mine = table_get(machine, left, sequence_values(machine, keys)[i]);
        TRY(mine);
        Value theirs = table_get(machine, right, sequence_values(machine, keys)[i]);
        TRY(theirs);
        equal = mine == UNBOUND || theirs == UNBOUND ? VALUE_FALSE
                                                     : values_equal(machine, mine, theirs);
    }
    return equal;
}

static Value dict_update(Machine *machine, Operator op, Value self, Value other) {
    if (op != OPERATOR_BIT_OR)
        return DECLINED;
    TRY(dict_add_all(machine, self, other));
    return self;
}

static Value dict_operate(Machine *machine, Operator op, Value left, Value right) {
    bool takes_any = op == OPERATOR_BIT_OR && on_micropython(machine);
    if (!is_dict(left) || (!is_dict(right) && !takes_any))
        return DECLINED;
    if (op == OPERATOR_BIT_OR)
        return dict_update(machine, op, table_copy(machine, type_of(left), left), right);
    if (!is_equality(op))
        return DECLINED;
    nest(machine);
    return unnest(machine, equality_of(op, dicts_equal(machine, left, right)));
}

static Value view_new(Machine *machine, Value dict, TablePart part) {
    DictView *view = heap_new(machine, TYPE_DICT_VIEW, sizeof *view);
    view->object.state = (uint8_t)part;
    view->dict = dict;
    return value_of(machine, view);
}

static Value write_pairs(Machine *machine, Value dict, GString *out) {
    Value pairs = sequence_from(machine, TYPE_LIST, view_new(machine, dict, PART_ITEMS));
    if (has_type(dict, TYPE_ORDERED_DICT) && machine_is_on(machine, ON_CPYTHON & ~SINCE_3_12))
        return write_repr(machine, pairs, out);
    g_string_append_c(out, '{');
    for (uint32_t i = 0; i < sequence_count(machine, pairs); i++) {
        const Value *pair = sequence_values(machine, sequence_values(machine, pairs)[i]);
        g_string_append(out, i ? ", " : "");
        TRY(write_repr(machine, pair[0], out));
        g_string_append(out, ": ");
        TRY(write_repr(machine, pair[1], out));
    }
    g_string_append_c(out, '}');
    return NONE;
}

static Value dict_describe(Machine *machine, Value self, GString *out) {
    if (has_type(self, TYPE_DICT))
        return write_pairs(machine, self, out);
    g_string_append_printf(out, "%s(", type_name_of(machine, self));
    bool has_factory = has_type(self, TYPE_DEFAULT_DICT);
    if (has_factory) {
        TRY(write_repr(machine, or_none(table_of(machine, self)->factory), out));
        g_string_append(out, ", ");
    }
    if (has_factory || dict_length(machine, self) || on_micropython(machine))
        TRY(write_pairs(machine, self, out));
    g_string_append_c(out, ')');
    return NONE;
}

static NATIVE(dict_method_get) {
    Value value = table_look_up(machine, args[0], args[1], false);
    return value == UNBOUND ? or_none(args[2]) : value;
}

static NATIVE(dict_pop) {
    return dict_take(machine, args[0], args[1], args[2]);
}

static NATIVE(dict_set_default) {
    Value value = table_look_up(machine, args[0], args[1], false);
    if (value != UNBOUND)
        return value;
    TRY(table_set(machine, args[0], args[1], or_none(args[2])));
    return or_none(args[2]);
}

static Value take_item(Machine *machine, Value self, bool last) {
    const Table *table = table_of(machine, self);
    if (table->count == 0)
        return raise_worded(machine, CLASS_KEY_ERROR,
                            has_type(self, TYPE_ORDERED_DICT) ? 0 : ON_ALL,
                            "popitem(): dictionary is empty");
    table_note_walk(machine, table);
    Value key = last ? table_entry(machine, table, table_end(machine, table) - 1)->key
                     : table_first_key(machine, self);
    Value value = dict_take(machine, self, key, UNBOUND);
    TRY(value);
    return pair_new(machine, key, value);
}

static NATIVE(dict_pop_item) {
    return take_item(machine, args[0],
                     !on_micropython(machine) || has_type(args[0], TYPE_ORDERED_DICT));
}

static NATIVE(ordered_dict_pop_item) {
    Value last = args[1] == UNBOUND ? VALUE_TRUE : truth_of(machine, args[1]);
    return last == RAISED ? RAISED : take_item(machine, args[0], last == VALUE_TRUE);
}

static NATIVE(ordered_dict_move_to_end) {
    Value last = args[2] == UNBOUND ? VALUE_TRUE : truth_of(machine, args[2]);
    TRY(last);
    Value value = dict_take(machine, args[0], args[1], UNBOUND);
    TRY(value);
    if (last == VALUE_TRUE)
        return table_set(machine, args[0], args[1], value);
    Value rest = table_copy(machine, TYPE_ORDERED_DICT, args[0]);
    table_clear(table_of(machine, args[0]));
    TRY(table_set(machine, args[0], args[1], value));
    return dict_merge(machine, args[0], rest, false);
}

static NATIVE(dict_method_update) {
    TRY(dict_fill(machine, args[0], args + 1, count - 1));
    return NONE;
}

static NATIVE(dict_copy) {
    return table_copy(machine, type_of(args[0]), args[0]);
}

static NATIVE(dict_keys) {
    return view_new(machine, args[0], PART_KEYS);
}

static NATIVE(dict_values) {
    return view_new(machine, args[0], PART_VALUES);
}

static NATIVE(dict_items) {
    return view_new(machine, args[0], PART_ITEMS);
}

NATIVE(dict_from_keys) {
    if (args[0] != BUILTIN_VALUE(DICT))
        return unmodelled(machine, "fromkeys() is modelled for dict only");
    Value keys = sequence_from(machine, TYPE_LIST, args[1]);
    TRY(keys);
    bool sized = python_type(machine, args[1])->length;
    Value dict = dict_display(machine, sized ? sequence_count(machine, keys) : 0);
    for (uint32_t i = 0; i < sequence_count(machine, keys); i++)
        TRY(table_set(machine, dict, sequence_values(machine, keys)[i], or_none(args[2])));
    return dict;
}

// An OrderedDict has all of these rows, and the others start after its own.
static const Method dict_methods[] = {
    {"move_to_end", ordered_dict_move_to_end, "key last=", ON_CPYTHON},
    {"popitem", ordered_dict_pop_item, "last=", ON_CPYTHON},
    {"clear", table_method_clear, "", ON_ALL},
    {"copy", dict_copy, "", ON_ALL},

    {"get", dict_method_get, "/ key default=", ON_ALL},
    {"items", dict_items, "", ON_ALL},
    {"keys", dict_keys, "", ON_ALL},
    {"pop", dict_pop, "/ key default=", ON_ALL},
    {"popitem", dict_pop_item, "", ON_ALL},
    {"setdefault", dict_set_default, "/ key default=", ON_ALL},
    {"update", dict_method_update, "* **", ON_ALL},
    {"values", dict_values, "", ON_ALL},
    {0},
};

#define DICT_TYPE(type_id, type_name, first_method)                                                \
    {                                                                                              \
        .type = {.id = (type_id),                                                                  \
                 .name = (type_name),                                                              \
                 .fixed = TABLE_LAYOUT,                                                            \
                 .methods = &dict_methods[first_method],                                           \
                 .unmodelled = "default_factory fromkeys",                                         \
                 .operate = dict_operate,                                                          \
                 .describe = dict_describe,                                                        \
                 .iterate = table_iterate},                                                        \
        .length = table_length, .contains = table_contains, .get_item = dict_get_item,             \
        .set_item = dict_set_item, .update = dict_update                                           \
    }

const PythonType dict_type = DICT_TYPE(TYPE_DICT, "dict", 2);
const PythonType ordered_dict_type = DICT_TYPE(TYPE_ORDERED_DICT, "OrderedDict", 0);
const PythonType default_dict_type = DICT_TYPE(TYPE_DEFAULT_DICT, "defaultdict", 2);

NATIVE(builtin_dict) {
    if (count == 2 && is_unknown(args[0]) && args[1] == UNBOUND && draws_conclusions(machine))
        return unknown_from(machine, args[0]);
    return dict_fill(machine, table_new(machine, TYPE_DICT), args, count);
}

NATIVE(builtin_ordered_dict) {
    return dict_fill(machine, table_new(machine, TYPE_ORDERED_DICT), args, count);
}

NATIVE(builtin_default_dict) {
    Value dict = table_new(machine, TYPE_DEFAULT_DICT);
    if (count == 1)
        return dict_fill(machine, dict, args, count);
    table_of(machine, dict)->factory = args[0];
    return dict_fill(machine, dict, args + 1, count - 1);
}
