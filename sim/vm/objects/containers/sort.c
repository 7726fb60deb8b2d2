// Sorting, and heapq.
#include "vm/objects/containers/table.h"

typedef struct Sorter {
    Machine *machine;
    bool reverse;
    bool raised; // once set, every comparison is false
} Sorter;

static bool is_less(Sorter *sorter, Value left, Value right) {
    if (sorter->raised)
        return false;
    machine_charge(sorter->machine, 1);
    Value less = comparison_holds(sorter->machine, OPERATOR_LESS, left, right);
    sorter->raised = less == RAISED;
    return less == VALUE_TRUE;
}

static bool goes_before(Sorter *sorter, TableEntry left, TableEntry right) {
    return sorter->reverse ? is_less(sorter, right.key, left.key)
                           : is_less(sorter, left.key, right.key);
}

// Stable, as CPython's sort is.
static void merge_sort(Sorter *sorter, TableEntry *entries, TableEntry *spare, uint32_t count) {
    if (count < 2)
        return;
    uint32_t half = count / 2;
    merge_sort(sorter, entries, spare, half);
    merge_sort(sorter, entries + half, spare, count - half);
    memcpy(spare, entries, half * sizeof *entries);
    for (uint32_t left = 0, right = half, out = 0; left < half; out++)
        entries[out] = right < count && goes_before(sorter, entries[right], spare[left])
                           ? entries[right++]
                           : spare[left++];
}

static void exchange(TableEntry *left, TableEntry *right) {
    TableEntry held = *left;
    *left = *right;
    *right = held;
}

// MicroPython's sort is a quicksort around the last item, which decides where ties end up.
static void micropython_sort(Sorter *sorter, TableEntry *entries, int64_t count) {
    while (count > 1 && !sorter->raised) {
        Value pivot = entries[count - 1].key;
        int64_t low = 0;
        int64_t high = count - 1;
        for (;; low++) {
            while (low < high && is_less(sorter, entries[low].key, pivot) != sorter->reverse)
                low++;
            high--;
            while (low < high && is_less(sorter, pivot, entries[high].key) != sorter->reverse)
                high--;
            if (low >= high)
                break;
            exchange(&entries[low], &entries[high]);
        }
        exchange(&entries[low], &entries[count - 1]);
        // Recursing into the shorter side bounds the depth.
        if (low < count - low) {
            micropython_sort(sorter, entries, high + 1);
            entries += low + 1;
            count -= low + 1;
        } else {
            micropython_sort(sorter, entries + low + 1, count - low - 1);
            count = high + 1;
        }
    }
}

static bool has_ties(Sorter *sorter, const TableEntry *sorted, uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        if (sorted[i - 1].value != sorted[i].value &&
            !goes_before(sorter, sorted[i - 1], sorted[i]))
            return true;
    return false;
}

static TableEntry *entries_in(const Machine *machine, Value list) {
    return (TableEntry *)sequence_values(machine, list);
}

// A list of each item's key and then the item.
static Value with_keys(Machine *machine, Value list, Value key) {
    Value keyed = list_new(machine);
    for (uint32_t i = 0; i < sequence_count(machine, list); i++) {
        Value item = sequence_values(machine, list)[i];
        Value sort_key = is_absent(key) ? item : call_value(machine, key, &item, 1, UNBOUND);
        TRY(sort_key);
        sequence_push(machine, keyed, sort_key);
        sequence_push(machine, keyed, item);
    }
    return keyed;
}

// The heap is the only memory that survives a long jump.
static Value sort_in_place(Machine *machine, Value list, Value key, Value reverse,
                           bool report_ties) {
    Value reversed = flag_from(machine, reverse);
    TRY(reversed);
    Value keyed = with_keys(machine, list, key);
    TRY(keyed);
    uint32_t count = sequence_count(machine, keyed) / 2;
    Sorter sorter = {machine, reversed == VALUE_TRUE, false};
    TableEntry *entries = entries_in(machine, sequence_copy(machine, TYPE_LIST, keyed));
    merge_sort(&sorter, entries, entries_in(machine, sequence_copy(machine, TYPE_LIST, keyed)),
               count);
    bool tied = report_ties && has_ties(&sorter, entries, count);
    if (tied && on_micropython(machine)) {
        entries = entries_in(machine, keyed);
        micropython_sort(&sorter, entries, count);
    }
    if (sorter.raised)
        return RAISED;
    vector_truncate(machine, sequence_items(machine, list), 0);
    for (uint32_t i = 0; i < count; i++)
        sequence_push(machine, list, entries[i].value);
    return boolean_value(tied);
}

Value list_sort(Machine *machine, Value list, Value key, Value reverse) {
    TRY(sort_in_place(machine, list, key, reverse, on_micropython(machine)));
    return NONE;
}

NATIVE(builtin_sorted) {
    bool unordered = is_unordered(machine, args[0]);
    Value list = items_in_any_order(machine, args[0]);
    TRY(list);
    Value tied =
        sort_in_place(machine, list, args[1], args[2], unordered || on_micropython(machine));
    TRY(tied);
    if (unordered && tied == VALUE_TRUE)
        note_unordered(machine, args[0]);
    return list;
}

static Value *heap_slot(Sorter *sorter, Value heap, uint32_t index) {
    if (index >= sequence_count(sorter->machine, heap))
        machine_refuse(sorter->machine, "a comparison that changes its heap is not modelled");
    return sequence_values(sorter->machine, heap) + index;
}

static Value heap_raise_item(Sorter *sorter, Value heap, uint32_t index, Value item) {
    while (index > 0 && is_less(sorter, item, *heap_slot(sorter, heap, (index - 1) / 2))) {
        *heap_slot(sorter, heap, index) = *heap_slot(sorter, heap, (index - 1) / 2);
        index = (index - 1) / 2;
    }
    *heap_slot(sorter, heap, index) = item;
    return sorter->raised ? RAISED : NONE;
}

NATIVE(builtin_heappush) {
    if (!has_type(args[0], TYPE_LIST))
        return raise_wrong_type(machine, args[0], "a list");
    sequence_push(machine, args[0], args[1]);
    Sorter sorter = {.machine = machine};
    return heap_raise_item(&sorter, args[0], sequence_count(machine, args[0]) - 1, args[1]);
}

// As both runtimes do it: the gap sinks to a leaf, and the last item rises from there.
NATIVE(builtin_heappop) {
    Value heap = args[0];
    if (!has_type(heap, TYPE_LIST))
        return raise_wrong_type(machine, heap, "a list");
    if (sequence_count(machine, heap) == 0)
        return raise_message(machine, CLASS_INDEX_ERROR, "%s",
                             worded(machine, "index out of range", "empty heap"));
    Value least = sequence_values(machine, heap)[0];
    uint32_t length = sequence_count(machine, heap) - 1;
    Value last = sequence_take(machine, heap, length);
    Sorter sorter = {.machine = machine};
    uint32_t gap = 0;
    for (uint32_t child = 1; child < length; child = 2 * gap + 1) {
        child += child + 1 < length && !is_less(&sorter, *heap_slot(&sorter, heap, child),
                                                *heap_slot(&sorter, heap, child + 1));
        *heap_slot(&sorter, heap, gap) = *heap_slot(&sorter, heap, child);
        gap = child;
    }
    if (length)
        TRY(heap_raise_item(&sorter, heap, gap, last));
    return least;
}
