#include "search/reduce/bags.h"

#include "check/undo/changes.h"
#include "search/reduce/liveness.h"
#include "vm/core/frame.h"
#include "vm/objects/classes/class.h"

static void add_member(Symmetry *symmetry, BagKind kind, uint64_t detail, Ref first, Ref second) {
    BagMember member = {kind,
                        kind == BAG_FIELD || kind == BAG_ITEMS ? symmetry->written : 0,
                        detail,
                        {first, second}};
    g_array_append_val(symmetry->members, member);
}

static void add_ready(Symmetry *symmetry) {
    const Machine *machine = symmetry->walker->machine;
    uint64_t place = 0;
    for (uint32_t i = 0; i < ready_count(machine); i++) {
        Callback callback = ready_at(machine, i);
        bool keeps_turn = !is_loose(machine, callback);
        place += keeps_turn;
        add_member(symmetry, BAG_READY, place << 32 | callback.kind, callback.target,
                   callback.argument);
        place += keeps_turn;
    }
}

typedef enum ListOrder {
    ANY_ORDER,
    CROWD_IN_ANY_ORDER,
    CLIENTS_IN_ANY_ORDER,
    LIST_ORDER_COUNT
} ListOrder;

// Whether they seem to be an object for each task of a family. A loop then takes them in any order;
// `gather` would not, so none may be awaitable.
static bool are_clients(const Symmetry *symmetry, const Value *values, uint32_t count) {
    Machine *machine = symmetry->walker->machine;
    const Relaxation *relaxation = symmetry->walker->plan->relaxation;
    if (count < 2 || !symmetry->forgets_order || !has_type(values[0], TYPE_INSTANCE) ||
        relaxation->has_awaitable_classes)
        return false;
    const GArray *families = relaxation->families;
    bool has_family = false;
    for (uint32_t i = 0; i < families->len; i++)
        has_family |= g_array_index(families, Family, i).size == count;
    for (uint32_t i = 0; has_family && i < count; i++)
        if (!has_type(values[i], TYPE_INSTANCE) ||
            ((const Instance *)object_of(machine, values[i]))->base != UNBOUND)
            return false;
    return has_family;
}

// The order is kept but within each run of loose items. `place` counts the others.
static void add_item(Symmetry *symmetry, Value item, uint64_t *place, bool is_loose_item) {
    *place += !is_loose_item;
    add_member(symmetry, BAG_ITEMS, *place, payload_of(item), 0);
    *place += !is_loose_item;
}

// Until the object that has it is written, the value reads as unbound.
static void hide(Symmetry *symmetry, Value *slot) {
    g_array_append_vals(symmetry->hidden, &((HiddenValue){slot, *slot}), 1);
    *slot = UNBOUND;
}

// Puts the items in a bag, if it is a list of objects whose order may be left out. None is taken
// for one on the other side of `split`.
static bool add_list(Symmetry *symmetry, Value list, uint32_t tag, ListOrder order,
                     uint32_t split) {
    const Machine *machine = symmetry->walker->machine;
    Ref items = has_type(list, TYPE_LIST) ? sequence_items(machine, list) : 0;
    uint32_t count = vector_length(machine, items);
    const Value *values = values_in(machine, items);
    if (order == CROWD_IN_ANY_ORDER && are_clients(symmetry, values, count))
        order = CLIENTS_IN_ANY_ORDER;
    for (uint32_t i = 0; i < count; i++)
        if (order == CROWD_IN_ANY_ORDER ? !has_type(values[i], TYPE_TASK) : !is_object(values[i]))
            return false;
    uint64_t place = (uint64_t)(LIST_ORDER_COUNT * tag + order) << 32;
    for (uint32_t i = 0; i < count; i++) {
        place |= (uint64_t)(i == split) << 31;
        add_item(symmetry, values[i], &place,
                 order != CROWD_IN_ANY_ORDER || is_crowd_value(machine, values[i]));
    }
    if (count > 0)
        g_array_append_vals(symmetry->lists, &(Ref){payload_of(list)}, 1);
    return count > 0;
}

static void hide_list(Symmetry *symmetry, Value *slot, uint32_t tag, ListOrder order) {
    if (add_list(symmetry, *slot, tag, order, UINT32_MAX))
        hide(symmetry, slot);
}

// What a loop has passed, and what it has yet to come to.
static void hide_cursor(Symmetry *symmetry, Value *slot, uint32_t tag) {
    const Machine *machine = symmetry->walker->machine;
    const IteratorCursor *cursor = object_of(machine, *slot);
    Value list = cursor->source;
    if (cursor->object.flags || !has_type(list, TYPE_LIST) ||
        cursor->position > vector_length(machine, sequence_items(machine, list)) ||
        !add_list(symmetry, list, tag, CROWD_IN_ANY_ORDER, (uint32_t)cursor->position))
        return;
    g_array_append_vals(symmetry->lists, &(Ref){payload_of(*slot)}, 1);
    hide(symmetry, slot);
}

static uint64_t add_lines(Symmetry *symmetry, const Object *object, uint64_t lines) {
    const Machine *machine = symmetry->walker->machine;
    for (uint64_t rest = lines; rest; rest &= rest - 1) {
        uint32_t field = (uint32_t)__builtin_ctzll(rest);
        const Line *line = (const Line *)((const Ref *)object + field);
        uint64_t place = (uint64_t)field << 32;
        for (const Turn *turn = heap_at_or_null(machine, line->first); turn;
             turn = heap_at_or_null(machine, turn->behind))
            add_item(symmetry, value_of(machine, turn), &place, turn_is_loose(machine, turn));
    }
    return lines * 3; // their two ends
}

static void add_unordered(Symmetry *symmetry, const Object *object, const Layout *layout) {
    const Machine *machine = symmetry->walker->machine;
    for (uint64_t rest = layout->unordered & layout->values; rest; rest &= rest - 1) {
        uint32_t field = (uint32_t)__builtin_ctzll(rest);
        hide_list(symmetry, (Value *)((Ref *)object + field), field, ANY_ORDER);
    }
    for (uint64_t rest = layout->unordered & layout->refs; rest; rest &= rest - 1) {
        uint32_t field = (uint32_t)__builtin_ctzll(rest);
        Ref ref = ((const Ref *)object)[field];
        bool is_link = ref && ((const Object *)heap_at(machine, ref))->type != TYPE_REFS;
        for (uint32_t i = 0; !is_link && i < vector_length(machine, ref); i++)
            add_member(symmetry, BAG_FIELD, field, refs_in(machine, ref)[i], 0);
    }
    // The one chain. If each link led to the next, no task with a suspicion could have a twin.
    if (object->type == TYPE_LEDGER)
        FOR_EACH_SUSPICION (symmetry->walker->machine, suspicion)
            add_member(symmetry, BAG_CHAIN, 0, ref_of(machine, suspicion), 0);
}

// The fields that hold an empty vector, which is the same as none.
static uint64_t empty_vectors(const Machine *machine, const Object *object) {
    uint64_t found = 0;
    bool may_have = object->type >= FIRST_HAZARD_TYPE || object->type == TYPE_LIST;
    for (uint64_t rest = may_have ? machine->types[object->type]->fixed.refs : 0; rest;
         rest &= rest - 1) {
        Ref ref = ((const Ref *)object)[__builtin_ctzll(rest)];
        const Object *target = heap_at_or_null(machine, ref);
        if (target && (target->type == TYPE_REFS || target->type == TYPE_VALUES) &&
            !vector_length(machine, ref))
            found |= rest & -rest;
    }
    return found;
}

static bool is_blank(const Machine *machine, Ref watch) {
    const Object *object = heap_at_or_null(machine, watch);
    if (!object)
        return true;
    uint64_t empty = empty_vectors(machine, object) | machine->types[object->type]->fixed.trace;
    for (uint32_t i = 1; i < machine->types[object->type]->fixed.size / sizeof(Ref); i++)
        if (((const Ref *)object)[i] && !(empty >> i & 1))
            return false;
    return !object->state && !object->flags;
}

// Nothing is left to ask of such a child but its result.
static bool is_spent(const Machine *machine, const Task *task) {
    return future_is_cancelled(&task->waitable) ||
           (task->waitable.object.state == FUTURE_RETURNED && is_blank(machine, task->watch));
}

static void add_children(Symmetry *symmetry, const Waitable *gathering) {
    const Walker *walker = symmetry->walker;
    bool drops_spent = future_is_done(gathering) || gather_is_cancelling(gathering) ||
                       !walker->plan->forgetting->kept[SOURCE_GATHER];
    uint32_t count;
    const Ref *children = gather_children(gathering, &count);
    uint64_t place = 0;
    for (uint32_t i = 0; i < count; i++) {
        Value child = value_at(walker->machine, children[i]);
        bool is_crowd = is_crowd_value(walker->machine, child);
        if (!is_crowd || !drops_spent ||
            !is_spent(walker->machine, object_of(walker->machine, child)))
            add_item(symmetry, child, &place, is_crowd);
    }
}

// The chooser orders each walk of a set of tasks, and that of the generators which are left at the
// end. Those of context managers are closed at no other time.
static bool add_set(Symmetry *symmetry, const Table *set) {
    const Machine *machine = symmetry->walker->machine;
    bool is_of_generators = machine->state.objects &&
                            ((const Model *)heap_at(machine, machine->state.objects))->generators ==
                                value_of(machine, set);
    for (uint32_t i = set->first; i < table_end(machine, set); i++) {
        Value key = table_entry(machine, set, i)->key;
        if (key != UNBOUND && !has_type(key, TYPE_TASK) &&
            !(is_of_generators && ((const Object *)object_of(machine, key))->flags))
            return false;
    }
    for (uint32_t i = set->first; i < table_end(machine, set); i++)
        if (table_entry(machine, set, i)->key != UNBOUND)
            add_member(symmetry, BAG_ITEMS, 0, payload_of(table_entry(machine, set, i)->key), 0);
    return true;
}

// Their order is forgotten with the keys themselves.
static bool add_entries(Symmetry *symmetry, const Table *table) {
    const Machine *machine = symmetry->walker->machine;
    if (!table_has_varying_keys(machine, table))
        return false;
    for (uint32_t i = table->first; i < table_end(machine, table); i++) {
        TableEntry entry = *table_entry(machine, table, i);
        bool refers = is_object(entry.value);
        if (entry.key != UNBOUND)
            add_member(symmetry, BAG_ITEMS, refers ? type_of(entry.value) : ~entry.value,
                       payload_of(entry.key), refers ? payload_of(entry.value) : 0);
    }
    return true;
}

static bool add_table(Symmetry *symmetry, const Object *object) {
    if (object->type != TYPE_SET && object->type != TYPE_DICT)
        return false;
    return add_entries(symmetry, (const Table *)object) ||
           (object->type == TYPE_SET && add_set(symmetry, (const Table *)object));
}

// Whoever releases what another took is put down to the oldest, and then says that it needs them.
static bool add_holds(Symmetry *symmetry, const Holds *holds) {
    const Walker *walker = symmetry->walker;
    if (walker->plan->forgetting->kept[SOURCE_HOLD_ORDER])
        return false;
    for (uint32_t i = 0; i < vector_length(walker->machine, holds->suspicions); i++)
        add_member(symmetry, BAG_ITEMS, 0, refs_in(walker->machine, holds->suspicions)[i], 0);
    return true;
}

static bool is_item_of_dead_list(const Machine *machine, const Frame *frame, uint64_t dead,
                                 Value value) {
    for (; dead; dead &= dead - 1) {
        Value list = frame->slots[__builtin_ctzll(dead)];
        Ref items = has_type(list, TYPE_LIST) ? sequence_items(machine, list) : 0;
        for (uint32_t i = 0; i < vector_length(machine, items); i++)
            if (values_in(machine, items)[i] == value)
                return true;
    }
    return false;
}

// A dead variable only keeps objects alive, as the last task that a loop made is kept anyway.
static void take_frame_apart(Symmetry *symmetry, Frame *frame) {
    const Machine *machine = symmetry->walker->machine;
    const Plan *plan = symmetry->walker->plan;
    canon_clear_dead_locals(symmetry->canon, frame);
    uint64_t in_use = local_bit(frame->extent.end) - 1;
    uint64_t dead = plan->forgetting->dead_locals[frame->pc] & in_use;
    uint64_t blind =
        plan->relaxation->blindness.locals[frame_place(machine, frame)->function] & in_use;
    for (uint64_t rest = dead; rest; rest &= rest - 1) {
        Value *slot = &frame->slots[__builtin_ctzll(rest)];
        if (is_object(*slot) &&
            (is_crowd_value(machine, *slot) || is_item_of_dead_list(machine, frame, dead, *slot)))
            hide(symmetry, slot);
    }
    for (uint64_t rest = dead | blind; rest; rest &= rest - 1) {
        uint32_t slot = (uint32_t)__builtin_ctzll(rest);
        hide_list(symmetry, &frame->slots[slot], slot,
                  dead >> slot & 1 ? ANY_ORDER : CROWD_IN_ANY_ORDER);
    }
    const Region *regions = machine->code->regions;
    for (uint32_t index = symmetry->forgets_order ? frame_place(machine, frame)->region : 0; index;
         index = regions[index].parent) {
        uint32_t slot = regions[index].height - 1;
        if (regions[index].kind == REGION_FOR && regions[index].node->kind == NODE_FOR &&
            slot < frame->extent.end && has_type(frame->slots[slot], TYPE_CURSOR))
            hide_cursor(symmetry, &frame->slots[slot], slot);
    }
}

// The globals, or the attributes of an instance.
static void take_variables_apart(Symmetry *symmetry, Ref vector) {
    const Machine *machine = symmetry->walker->machine;
    const OrderBlindness *blindness = &symmetry->walker->plan->relaxation->blindness;
    Value *values = values_in(machine, vector);
    bool are_globals = vector == machine->state.globals;
    for (uint32_t i = !are_globals; i < vector_length(machine, vector); i += are_globals ? 1 : 2)
        if (has_type(values[i], TYPE_LIST) &&
            (are_globals ? blindness->globals[i]
                         : has_type(values[i - 1], TYPE_CONSTANT_STRING) &&
                               blindness->attributes[payload_of(values[i - 1])]))
            hide_list(symmetry, &values[i], i, CROWD_IN_ANY_ORDER);
}

static bool is_table_of_attributes(const Symmetry *symmetry, const Object *object) {
    for (uint32_t i = 0; object->type == TYPE_VALUES && i < symmetry->attributes->len; i++)
        if (g_array_index(symmetry->attributes, Ref, i) ==
            ref_of(symmetry->walker->machine, object))
            return true;
    return false;
}

static uint64_t take_apart(Symmetry *symmetry, Object *object) {
    const Machine *machine = symmetry->walker->machine;
    const Layout *layout = &machine->types[object->type]->fixed;
    if (layout->unordered)
        add_unordered(symmetry, object, layout);
    if (symmetry->forgets_order && layout->lines)
        return add_lines(symmetry, object, layout->lines);
    if (symmetry->forgets_order && object->type == TYPE_ASYNCIO_TURN && is_on_cpython(machine))
        return FIELD(Turn, ahead) | FIELD(Turn, behind);
    if (object->type == TYPE_FRAME)
        take_frame_apart(symmetry, (Frame *)object);
    else if (is_gathering(machine, object))
        add_children(symmetry, (Waitable *)object);
    else if (ref_of(machine, object) == machine->state.globals ||
             is_table_of_attributes(symmetry, object))
        take_variables_apart(symmetry, ref_of(machine, object));
    else if (object->type == TYPE_INSTANCE &&
             symmetry->walker->plan->relaxation->blindness.has_attributes)
        g_array_append_vals(symmetry->attributes,
                            &table_of(machine, ((const Instance *)object)->attributes)->entries, 1);
    else if (is_on_cpython(machine) && object == &loop_of(machine)->object)
        return FIELD(Loop, ready);
    else if (is_on_cpython(machine) && add_table(symmetry, object))
        return FIELD(Table, entries) | FIELD(Table, first) | FIELD(Table, index);
    else if (object->type == TYPE_HOLDS && add_holds(symmetry, (const Holds *)object))
        return FIELD(Holds, suspicions);
    else if (object->type == TYPE_CHANGE) // The check only asks whether an item is still there.
        hide_list(symmetry, &((Change *)object)->act.object, 0, ANY_ORDER);
    else if (object->type == TYPE_TASK)
        return FIELD(Task, previous) | FIELD(Task, next) | FIELD(Task, name) |
               (is_blank(machine, ((const Task *)object)->watch) ? FIELD(Task, watch) : 0);
    return (layout->unordered & layout->refs) | empty_vectors(machine, object);
}

static uint64_t take_micro_apart(Symmetry *symmetry, const Object *object) {
    const Machine *machine = symmetry->walker->machine;
    Value *children = micro_gathered(machine, object);
    if (children)
        hide_list(symmetry, children, 0, CROWD_IN_ANY_ORDER);
    if (!symmetry->forgets_order)
        return micro_ready_links(machine, object);
    uint64_t place = 0;
    for (const Task *task = micro_first_waiter(machine, object); task;
         task = micro_next_waiter(machine, task))
        add_item(symmetry, value_of(machine, task), &place, is_in_crowd(machine, task));
    return micro_line_links(object);
}

uint64_t bags_take_from(Symmetry *symmetry, Object *object) {
    uint64_t fields = take_apart(symmetry, object);
    return is_on_cpython(symmetry->walker->machine) ? fields
                                                    : fields | take_micro_apart(symmetry, object);
}

void bags_put_back(Symmetry *symmetry) {
    for (; symmetry->hidden->len > 0; symmetry->hidden->len--) {
        HiddenValue hidden =
            g_array_index(symmetry->hidden, HiddenValue, symmetry->hidden->len - 1);
        *hidden.slot = hidden.value;
    }
}

void bags_add_roots(Symmetry *symmetry) {
    const Machine *machine = symmetry->walker->machine;
    for (Ref ref = machine->state.first_task; ref;
         ref = ((const Task *)heap_at(machine, ref))->next)
        add_member(symmetry, BAG_TASKS, 0, ref, 0);
    for (uint32_t i = 0; i < vector_length(machine, machine->state.timers); i++)
        add_member(symmetry, BAG_TIMERS,
                   symmetry->walker->relaxed ? (uint64_t)timer_items(machine)[i].deadline : 0,
                   timer_items(machine)[i].owner, 0);
    add_ready(symmetry);
}
