// The canonical form of a relaxed state, in which some collections are bags: the tasks, the timers,
// the crowd's callbacks, a gather's children. What the ordered structures reach is numbered first.
// Then each task that only a bag holds is written on trial, and the tasks go in the order of what
// that gave. A bag is the sum of its members' hashes.
//
// The form is faithful however the tasks are ordered. A poor order only fails to merge two states.
#include "search/core/canon.h"
#include "search/reduce/liveness.h"
#include "search/reduce/relaxed.h"
#include "vm/core/frame.h"
#include "vm/objects/classes/class.h"

#include <xxhash.h>

typedef enum BagKind {
    BAG_TASKS,
    BAG_TIMERS,
    BAG_READY,
    BAG_FIELD, // one that its Layout calls unordered
    BAG_CHAIN,
    BAG_ITEMS,
} BagKind;

typedef struct BagMember {
    uint32_t kind;
    uint32_t owner; // an object's number
    uint64_t detail;
    Ref refs[2];
} BagMember;

typedef struct RankedTask {
    uint64_t key;
    Ref task;
    uint32_t size; // how many objects it alone leads to
    Ref twin;      // the first that it can be swapped with, which may be itself
} RankedTask;

typedef struct HiddenValue {
    Value *slot;
    Value value;
} HiddenValue;

struct Symmetry {
    Walker *walker;
    Canon *canon;
    GArray *members;
    GArray *ranked;
    GArray *lists;      // of Ref: those that were written as bags
    GArray *attributes; // of Ref: the entries of those of each instance so far
    GArray *hidden;
    uint32_t written;
};

Symmetry *symmetry_new(void) {
    Symmetry *symmetry = g_new0(Symmetry, 1);
    symmetry->members = g_array_new(false, false, sizeof(BagMember));
    symmetry->ranked = g_array_new(false, false, sizeof(RankedTask));
    symmetry->lists = g_array_new(false, false, sizeof(Ref));
    symmetry->hidden = g_array_new(false, false, sizeof(HiddenValue));
    symmetry->attributes = g_array_new(false, false, sizeof(Ref));
    return symmetry;
}

void symmetry_free(Symmetry *symmetry) {
    g_array_unref(symmetry->members);
    g_array_unref(symmetry->ranked);
    g_array_unref(symmetry->lists);
    g_array_unref(symmetry->hidden);
    g_array_unref(symmetry->attributes);
    g_free(symmetry);
}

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
} ListOrder;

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

// Puts the items in a bag, if the value is a list of objects whose order may be left out.
static void hide_list(Symmetry *symmetry, Value *slot, uint32_t tag, ListOrder order) {
    const Machine *machine = symmetry->walker->machine;
    Ref items = has_type(*slot, TYPE_LIST) ? sequence_items(machine, *slot) : 0;
    uint32_t count = vector_length(machine, items);
    const Value *values = values_in(machine, items);
    for (uint32_t i = 0; i < count; i++)
        if (order == ANY_ORDER ? !is_object(values[i]) : !has_type(values[i], TYPE_TASK))
            return;
    if (count == 0)
        return;
    uint64_t place = (uint64_t)(2 * tag + order) << 32;
    for (uint32_t i = 0; i < count; i++)
        add_item(symmetry, values[i], &place,
                 order == ANY_ORDER || is_crowd_value(machine, values[i]));
    g_array_append_vals(symmetry->lists, &(Ref){payload_of(*slot)}, 1);
    hide(symmetry, slot);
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
        if (ref && ((const Object *)heap_at(machine, ref))->type != TYPE_REFS)
            add_member(symmetry, BAG_CHAIN, 0, ref, 0);
        else
            for (uint32_t i = 0; i < vector_length(machine, ref); i++)
                add_member(symmetry, BAG_FIELD, field, refs_in(machine, ref)[i], 0);
    }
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

static bool is_gathering(const Machine *machine, const Object *object) {
    return is_on_cpython(machine) && object->type == TYPE_ASYNCIO_GATHERING;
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

// The chooser orders each walk of such a set.
static bool add_set_of_tasks(Symmetry *symmetry, const Table *set) {
    const Machine *machine = symmetry->walker->machine;
    for (uint32_t i = set->first; i < table_end(machine, set); i++) {
        Value key = table_entry(machine, set, i)->key;
        if (key != UNBOUND && !has_type(key, TYPE_TASK))
            return false;
    }
    for (uint32_t i = set->first; i < table_end(machine, set); i++)
        if (table_entry(machine, set, i)->key != UNBOUND)
            add_member(symmetry, BAG_ITEMS, 0, payload_of(table_entry(machine, set, i)->key), 0);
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

// Puts what is unordered in bags, and returns the fields that are then not to be written.
static uint64_t take_apart(Symmetry *symmetry, Object *object) {
    const Machine *machine = symmetry->walker->machine;
    const Layout *layout = &machine->types[object->type]->fixed;
    add_unordered(symmetry, object, layout);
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
    else if (object->type == TYPE_SET && is_on_cpython(machine) &&
             add_set_of_tasks(symmetry, (const Table *)object))
        return FIELD(Table, entries) | FIELD(Table, first) | FIELD(Table, index);
    else if (object->type == TYPE_TASK)
        return FIELD(Task, previous) | FIELD(Task, next) | FIELD(Task, name) |
               (is_blank(machine, ((const Task *)object)->watch) ? FIELD(Task, watch) : 0);
    return (layout->unordered & layout->refs) | empty_vectors(machine, object);
}

static uint64_t take_micro_apart(Symmetry *symmetry, const Object *object) {
    Value *children = micro_gathered(symmetry->walker->machine, object);
    if (children)
        hide_list(symmetry, children, 0, CROWD_IN_ANY_ORDER);
    return micro_ready_links(symmetry->walker->machine, object);
}

// A relaxed run's instants are a few constants, and a scout pays no heed to time.
static Layout with_plain_instants(const Symmetry *symmetry, Layout layout) {
    layout.trace |= symmetry->walker->relaxed ? 0 : layout.instants * 3;
    layout.instants = 0;
    return layout;
}

static void write_object(Symmetry *symmetry, Object *object) {
    Canon *canon = symmetry->canon;
    const Type *type = canon->machine->types[object->type];
    Layout layout = type->fixed;
    layout.trace |= take_apart(symmetry, object);
    if (!is_on_cpython(canon->machine))
        layout.trace |= take_micro_apart(symmetry, object);
    layout = with_plain_instants(symmetry, layout);
    canon_write_fields(canon, &layout, object);
    if (object->type == TYPE_TASK)
        canon_write_bytes(canon, &names_look_up(canon->names, canon->machine, (Task *)object)->mark,
                          sizeof(uint64_t));
    else if (type->item.size && !is_gathering(canon->machine, object))
        canon_write_items(canon, object);
    for (; symmetry->hidden->len > 0; symmetry->hidden->len--) {
        HiddenValue hidden =
            g_array_index(symmetry->hidden, HiddenValue, symmetry->hidden->len - 1);
        *hidden.slot = hidden.value;
    }
}

static void write_reached(Symmetry *symmetry) {
    Canon *canon = symmetry->canon;
    while (symmetry->written < canon->reached_count)
        write_object(symmetry, heap_at(canon->machine, canon->reached[symmetry->written++]));
}

static XXH128_hash_t hash_of_member(const Canon *canon, const BagMember *member) {
    BagMember numbered = *member;
    for (int i = 0; i < 2; i++)
        numbered.refs[i] = *number_at(canon, member->refs[i]);
    return XXH3_128bits(&numbered, sizeof numbered);
}

// Clears `is_separate` if a member ties the task to another that has no number.
static RankedTask try_task(Symmetry *symmetry, Ref task, bool *is_separate) {
    Canon *canon = symmetry->canon;
    char *start = canon->end;
    uint32_t count = canon->reached_count;
    uint32_t member_count = symmetry->members->len;
    uint32_t list_count = symmetry->lists->len;
    canon_number(canon, task);
    write_reached(symmetry);
    RankedTask ranked = {XXH3_64bits(start, (size_t)(canon->end - start)), task,
                         canon->reached_count - count, task};
    for (uint32_t i = 0; i < symmetry->members->len; i++) {
        const BagMember *member = &g_array_index(symmetry->members, BagMember, i);
        uint32_t first = *number_at(canon, member->refs[0]);
        uint32_t second = member->refs[1] ? *number_at(canon, member->refs[1]) : first;
        if (i >= member_count || first > count || second > count) {
            ranked.key += hash_of_member(canon, member).low64;
            *is_separate &= first && second;
        }
    }
    canon->end = start;
    canon_unnumber(canon, symmetry->written = count);
    g_array_set_size(symmetry->members, member_count);
    g_array_set_size(symmetry->lists, list_count);
    return ranked;
}

static int compare_ranks(const void *left, const void *right) {
    uint64_t first = ((const RankedTask *)left)->key;
    uint64_t second = ((const RankedTask *)right)->key;
    return (first > second) - (first < second);
}

static const RankedTask *ranked_task(const Symmetry *symmetry, Ref task) {
    for (uint32_t i = 0; i < symmetry->ranked->len; i++)
        if (g_array_index(symmetry->ranked, RankedTask, i).task == task)
            return &g_array_index(symmetry->ranked, RankedTask, i);
    return NULL;
}

// Numbers the tasks that the bags hold. Those with one key are twins, if no two share anything.
static void write_tasks(Symmetry *symmetry) {
    Canon *canon = symmetry->canon;
    uint32_t first = symmetry->ranked->len;
    bool is_separate = true;
    for (uint32_t i = 0; i < symmetry->members->len; i++)
        for (int side = 0; side < 2; side++) {
            Ref ref = g_array_index(symmetry->members, BagMember, i).refs[side];
            if (*number_at(canon, ref) ||
                ((const Object *)heap_at(canon->machine, ref))->type != TYPE_TASK ||
                ranked_task(symmetry, ref))
                continue;
            RankedTask tried = try_task(symmetry, ref, &is_separate);
            g_array_append_val(symmetry->ranked, tried);
        }
    RankedTask *ranked = (RankedTask *)(void *)symmetry->ranked->data;
    for (uint32_t i = first + 1; i < symmetry->ranked->len; i++)
        for (uint32_t j = i; j > first && compare_ranks(&ranked[j - 1], &ranked[j]) > 0; j--) {
            RankedTask later = ranked[j - 1];
            ranked[j - 1] = ranked[j];
            ranked[j] = later;
        }
    for (uint32_t i = first; i < symmetry->ranked->len; i++) {
        uint32_t count = canon->reached_count;
        canon_number(canon, ranked[i].task);
        write_reached(symmetry);
        is_separate &= canon->reached_count - count == ranked[i].size;
    }
    for (uint32_t i = first + 1; is_separate && first == 0 && i < symmetry->ranked->len; i++)
        if (ranked[i].key == ranked[i - 1].key)
            ranked[i].twin = ranked[i - 1].twin;
}

// Numbers one more of the members' objects, which no task leads to. False if there is none.
static bool write_leftover(Symmetry *symmetry) {
    Canon *canon = symmetry->canon;
    Ref least = 0;
    uint64_t least_key = UINT64_MAX;
    for (uint32_t i = 0; i < symmetry->members->len; i++) {
        const BagMember *member = &g_array_index(symmetry->members, BagMember, i);
        Ref ref = member->refs[*number_at(canon, member->refs[0]) != 0];
        uint64_t key =
            *number_at(canon, ref) ? UINT64_MAX : hash_of_member(canon, member).low64 / 2;
        least = key < least_key ? ref : least;
        least_key = MIN(key, least_key);
    }
    if (least) {
        canon_number(canon, least);
        write_reached(symmetry);
    }
    return least;
}

static void write_bags(Symmetry *symmetry) {
    Canon *canon = symmetry->canon;
    uint64_t sum[2] = {0};
    for (uint32_t i = 0; i < symmetry->members->len; i++) {
        XXH128_hash_t hash = hash_of_member(canon, &g_array_index(symmetry->members, BagMember, i));
        sum[0] += hash.low64;
        sum[1] += hash.high64;
    }
    canon_write_bytes(canon, sum, sizeof sum);
    // Which of the lists are one object. One that anything else leads to has been written in order.
    const Ref *lists = (const Ref *)(void *)symmetry->lists->data;
    for (uint32_t i = 0; i < symmetry->lists->len; i++) {
        uint32_t identity[] = {*number_at(canon, lists[i]), 0};
        while (lists[identity[1]] != lists[i])
            identity[1]++;
        canon_write_bytes(canon, identity, sizeof identity);
    }
}

static void add_roots(Symmetry *symmetry) {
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

bool symmetry_are_twins(const Symmetry *symmetry, Ref left, Ref right) {
    const RankedTask *first = ranked_task(symmetry, left);
    const RankedTask *second = ranked_task(symmetry, right);
    return left == right || (first && second && first->twin == second->twin);
}

static uint64_t later_twins(const Symmetry *symmetry) {
    const Machine *machine = symmetry->walker->machine;
    uint64_t twins = 0;
    uint32_t place = 0;
    for (Ref ref = machine->state.first_task; ref;
         ref = ((const Task *)heap_at(machine, ref))->next, place++) {
        const RankedTask *ranked = ranked_task(symmetry, ref);
        twins |= ranked && ranked->twin != ref ? local_bit(place) : 0;
    }
    return twins;
}

Fingerprint symmetric_fingerprint(Walker *walker) {
    Symmetry *symmetry = walker->symmetry;
    Canon *canon = symmetry->canon = walker->canon;
    symmetry->walker = walker;
    symmetry->written = 0;
    g_array_set_size(symmetry->members, 0);
    g_array_set_size(symmetry->ranked, 0);
    g_array_set_size(symmetry->lists, 0);
    g_array_set_size(symmetry->attributes, 0);
    canon_begin(canon, walker->machine, walker->names);
    add_roots(symmetry);
    Layout roots = machine_state_layout;
    roots.trace |= FIELD(State, first_task) | FIELD(State, last_task) | FIELD(State, timers);
    roots = with_plain_instants(symmetry, roots);
    canon_write_fields(canon, &roots, &walker->machine->state);
    write_reached(symmetry);
    do
        write_tasks(symmetry);
    while (write_leftover(symmetry));
    write_bags(symmetry);
    walker->twins = later_twins(symmetry);
    return canon_finish(canon);
}
