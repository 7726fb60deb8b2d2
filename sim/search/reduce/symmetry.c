// The canonical form of a relaxed state, in which some collections are bags: the tasks, the timers,
// the crowd's callbacks, a gather's children. What the ordered structures reach is numbered first.
// Then each task that only a bag holds is written on trial, with all that it alone leads to: a
// Part. One that shares nothing with another is summed up by its hash, and those with one hash are
// twins. The others are written again, in the order of their hashes. A bag is the sum of its
// members' hashes.
//
// The form is faithful however the tasks are ordered. A poor order only fails to merge two states.
#include "check/undo/changes.h"
#include "search/core/canon.h"
#include "search/reduce/liveness.h"
#include "search/reduce/relaxed.h"
#include "vm/core/frame.h"
#include "vm/objects/classes/class.h"

#define XXH_INLINE_ALL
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

// Both are counted from 1, with 0 for none.
typedef struct MemberNote {
    uint32_t part;    // the one whose hash has it
    uint32_t next[2]; // by side: twice the next member with that reference, plus its side
} MemberNote;

// By an object's place in the heap. One from an earlier round reads as zero.
typedef struct ObjectNote {
    uint32_t round;
    uint32_t part;   // the first that reached it, from 1
    uint32_t member; // the first with a reference to it, as in MemberNote
} ObjectNote;

typedef struct Part {
    XXH128_hash_t hash;
    Ref task;
    uint32_t first_object; // in `objects`
    uint32_t object_count;
    uint32_t task_count;
    bool is_apart; // its hash stands for it
} Part;

typedef struct HiddenValue {
    Value *slot;
    Value value;
} HiddenValue;

struct Symmetry {
    Walker *walker;
    Canon *canon;
    GArray *members;
    GArray *member_notes;
    GArray *object_notes;
    uint32_t round;
    GArray *parts;
    GArray *order;      // of uint32_t: the parts, by their hashes
    GArray *objects;    // of Ref: those of each part
    GArray *lists;      // of Ref: those that were written as bags
    GArray *attributes; // of Ref: the entries of those of each instance so far
    GArray *hidden;
    uint32_t written;
    bool forgets_order;
};

Symmetry *symmetry_new(void) {
    Symmetry *symmetry = g_new0(Symmetry, 1);
    symmetry->members = g_array_new(false, false, sizeof(BagMember));
    symmetry->member_notes = g_array_new(false, true, sizeof(MemberNote));
    symmetry->object_notes = g_array_new(false, true, sizeof(ObjectNote));
    symmetry->parts = g_array_new(false, false, sizeof(Part));
    symmetry->order = g_array_new(false, false, sizeof(uint32_t));
    symmetry->objects = g_array_new(false, false, sizeof(Ref));
    symmetry->lists = g_array_new(false, false, sizeof(Ref));
    symmetry->hidden = g_array_new(false, false, sizeof(HiddenValue));
    symmetry->attributes = g_array_new(false, false, sizeof(Ref));
    return symmetry;
}

void symmetry_free(Symmetry *symmetry) {
    g_array_unref(symmetry->members);
    g_array_unref(symmetry->member_notes);
    g_array_unref(symmetry->object_notes);
    g_array_unref(symmetry->parts);
    g_array_unref(symmetry->order);
    g_array_unref(symmetry->objects);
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

// Puts the items in a bag, if it is a list of objects whose order may be left out. None is taken
// for one on the other side of `split`.
static bool add_list(Symmetry *symmetry, Value list, uint32_t tag, ListOrder order,
                     uint32_t split) {
    const Machine *machine = symmetry->walker->machine;
    Ref items = has_type(list, TYPE_LIST) ? sequence_items(machine, list) : 0;
    uint32_t count = vector_length(machine, items);
    const Value *values = values_in(machine, items);
    for (uint32_t i = 0; i < count; i++)
        if (order == ANY_ORDER ? !is_object(values[i]) : !has_type(values[i], TYPE_TASK))
            return false;
    uint64_t place = (uint64_t)(2 * tag + order) << 32;
    for (uint32_t i = 0; i < count; i++) {
        place |= (uint64_t)(i == split) << 31;
        add_item(symmetry, values[i], &place,
                 order == ANY_ORDER || is_crowd_value(machine, values[i]));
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

// Puts what is unordered in bags, and returns the fields that are then not to be written.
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
    if (object->type == TYPE_TASK) {
        single_out((Task *)object);
        canon_write_bytes(canon, &names_look_up(canon->names, canon->machine, (Task *)object)->mark,
                          sizeof(uint64_t));
    } else if (type->item.size && !is_gathering(canon->machine, object)) {
        canon_write_items(canon, object);
    }
    for (; symmetry->hidden->len > 0; symmetry->hidden->len--) {
        HiddenValue hidden =
            g_array_index(symmetry->hidden, HiddenValue, symmetry->hidden->len - 1);
        *hidden.slot = hidden.value;
    }
}

APART static void write_reached(Symmetry *symmetry) {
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

static void add_to(XXH128_hash_t *sum, XXH128_hash_t hash) {
    sum->low64 += hash.low64;
    sum->high64 += hash.high64;
}

static BagMember *member_at(const Symmetry *symmetry, uint32_t index) {
    return &g_array_index(symmetry->members, BagMember, index);
}

static Part *part_at(const Symmetry *symmetry, uint32_t index) {
    return &g_array_index(symmetry->parts, Part, index);
}

static Ref *objects_of(const Symmetry *symmetry, const Part *part) {
    return &g_array_index(symmetry->objects, Ref, part->first_object);
}

static ObjectNote *note_on(const Symmetry *symmetry, Ref ref) {
    ObjectNote *note = &g_array_index(symmetry->object_notes, ObjectNote, ref / OBJECT_ALIGNMENT);
    if (note->round != symmetry->round)
        *note = (ObjectNote){.round = symmetry->round};
    return note;
}

// Whether a part's hash has it already.
static bool is_summed_up(const Symmetry *symmetry, uint32_t member) {
    uint32_t part = member < symmetry->member_notes->len
                        ? g_array_index(symmetry->member_notes, MemberNote, member).part
                        : 0;
    return part && part_at(symmetry, part - 1)->is_apart;
}

// Lets each object that has no number lead to the members that refer to it.
static void index_members(Symmetry *symmetry) {
    const Canon *canon = symmetry->canon;
    if (++symmetry->round == 1)
        g_array_set_size(symmetry->object_notes, 0);
    if (symmetry->object_notes->len <= canon->room / OBJECT_ALIGNMENT)
        g_array_set_size(symmetry->object_notes, (guint)(canon->room / OBJECT_ALIGNMENT + 1));
    g_array_set_size(symmetry->member_notes, symmetry->members->len);
    for (uint32_t i = 0; i < symmetry->members->len; i++) {
        MemberNote *note = &g_array_index(symmetry->member_notes, MemberNote, i);
        note->part = 0;
        for (uint32_t side = 0; side < 2; side++) {
            Ref ref = member_at(symmetry, i)->refs[side];
            if (*number_at(canon, ref))
                continue;
            note->next[side] = note_on(symmetry, ref)->member;
            note_on(symmetry, ref)->member = 2 * (i + 1) + side;
        }
    }
}

static XXH128_hash_t hash_within(const Symmetry *symmetry, Part *part, const BagMember *member) {
    const Canon *canon = symmetry->canon;
    part->is_apart &= *number_at(canon, member->refs[0]) && *number_at(canon, member->refs[1]);
    return hash_of_member(canon, member);
}

// The object is one of those, numbered past `count`, that the latest part has reached.
static void claim(Symmetry *symmetry, Part *part, Ref ref, uint32_t count, XXH128_hash_t *sum) {
    const Canon *canon = symmetry->canon;
    ObjectNote *note = note_on(symmetry, ref);
    if (note->part)
        part->is_apart = part_at(symmetry, note->part - 1)->is_apart = false;
    else
        note->part = symmetry->parts->len + 1;
    part->task_count += ((const Object *)heap_at(canon->machine, ref))->type == TYPE_TASK;
    for (uint32_t link = note->member; link;) {
        const BagMember *member = member_at(symmetry, link / 2 - 1);
        MemberNote *member_note = &g_array_index(symmetry->member_notes, MemberNote, link / 2 - 1);
        if (link % 2 == 0 || !member->refs[0] || *number_at(canon, member->refs[0]) <= count)
            add_to(sum, hash_within(symmetry, part, member));
        member_note->part = symmetry->parts->len + 1;
        link = member_note->next[link % 2];
    }
}

static void try_task(Symmetry *symmetry, Ref task) {
    Canon *canon = symmetry->canon;
    char *start = canon->end;
    uint32_t count = canon->reached_count;
    uint32_t member_count = symmetry->members->len;
    uint32_t list_count = symmetry->lists->len;
    canon_number(canon, task);
    write_reached(symmetry);
    Part part = {.task = task,
                 .first_object = symmetry->objects->len,
                 .object_count = canon->reached_count - count,
                 .is_apart = symmetry->lists->len == list_count};
    XXH128_hash_t sum = {0};
    for (uint32_t i = count; i < canon->reached_count; i++)
        claim(symmetry, &part, canon->reached[i], count, &sum);
    for (uint32_t i = member_count; i < symmetry->members->len; i++)
        add_to(&sum, hash_within(symmetry, &part, member_at(symmetry, i)));
    canon_write_bytes(canon, &sum, sizeof sum);
    part.hash = XXH3_128bits(start, (size_t)(canon->end - start));
    g_array_append_vals(symmetry->objects, canon->reached + count, part.object_count);
    g_array_append_val(symmetry->parts, part);
    canon->end = start;
    canon_unnumber(canon, symmetry->written = count);
    symmetry->members->len = member_count;
    symmetry->lists->len = list_count;
}

// Puts the parts from `first` on in order; among equals, by age.
static void sort_parts(Symmetry *symmetry, uint32_t first) {
    uint32_t *order = (void *)g_array_set_size(symmetry->order, symmetry->parts->len)->data;
    for (uint32_t i = first; i < symmetry->parts->len; i++) {
        uint32_t place = i;
        for (; place > first &&
               part_at(symmetry, order[place - 1])->hash.low64 > part_at(symmetry, i)->hash.low64;
             place--)
            order[place] = order[place - 1];
        order[place] = i;
    }
}

static Part *nth_part(const Symmetry *symmetry, uint32_t place) {
    return part_at(symmetry, g_array_index(symmetry->order, uint32_t, place));
}

static void write_part(Symmetry *symmetry, Part *part) {
    part->is_apart = false;
    canon_number(symmetry->canon, part->task);
    write_reached(symmetry);
}

// Makes parts of the tasks that the members from `first_member` on hold. Only the first of them,
// for which the members have been indexed, can be left apart.
static void write_tasks(Symmetry *symmetry, uint32_t first_member) {
    const Canon *canon = symmetry->canon;
    uint32_t first = symmetry->parts->len;
    for (uint32_t i = first_member; i < symmetry->members->len; i++)
        for (int side = 0; side < 2; side++) {
            Ref ref = member_at(symmetry, i)->refs[side];
            if (!*number_at(canon, ref) &&
                ((const Object *)heap_at(canon->machine, ref))->type == TYPE_TASK &&
                !note_on(symmetry, ref)->part)
                try_task(symmetry, ref);
        }
    sort_parts(symmetry, first);
    for (uint32_t i = first; i < symmetry->parts->len; i++)
        if (first_member > 0 || !nth_part(symmetry, i)->is_apart)
            write_part(symmetry, nth_part(symmetry, i));
}

// Writes one more part in full, if something else has turned out to lead into it.
static bool write_entangled(Symmetry *symmetry) {
    for (uint32_t i = 0; i < symmetry->parts->len; i++) {
        Part *part = nth_part(symmetry, i);
        bool is_written = !part->is_apart && *number_at(symmetry->canon, part->task);
        for (uint32_t j = 0; !is_written && j < part->object_count; j++)
            if (!part->is_apart || *number_at(symmetry->canon, objects_of(symmetry, part)[j])) {
                write_part(symmetry, part);
                return true;
            }
    }
    return false;
}

// Numbers one more of the members' objects, which no task leads to. False if there is none.
static bool write_leftover(Symmetry *symmetry) {
    Canon *canon = symmetry->canon;
    Ref least = 0;
    uint64_t least_key = UINT64_MAX;
    for (uint32_t i = 0; i < symmetry->members->len; i++) {
        const BagMember *member = member_at(symmetry, i);
        Ref ref = member->refs[*number_at(canon, member->refs[0]) != 0];
        if (*number_at(canon, ref) || is_summed_up(symmetry, i))
            continue;
        uint64_t key = hash_of_member(canon, member).low64 / 2;
        least = key < least_key ? ref : least;
        least_key = MIN(key, least_key);
    }
    if (least) {
        canon_number(canon, least);
        write_reached(symmetry);
    }
    return least;
}

static void write_rest(Symmetry *symmetry) {
    uint32_t count = symmetry->canon->reached_count;
    uint32_t member_count = symmetry->members->len;
    index_members(symmetry);
    write_tasks(symmetry, 0);
    do {
        uint32_t first = member_count;
        member_count = symmetry->members->len;
        if (first < member_count)
            write_tasks(symmetry, first);
    } while ((symmetry->canon->reached_count > count && write_entangled(symmetry)) ||
             write_leftover(symmetry));
}

static void make_twin(const Symmetry *symmetry, const Part *part, const Part *oldest) {
    const Machine *machine = symmetry->walker->machine;
    for (uint32_t i = 0, found = 0; found < part->task_count; i++) {
        Task *task = heap_at(machine, objects_of(symmetry, part)[i]);
        if (task->waitable.object.type != TYPE_TASK)
            continue;
        const Task *model = heap_at(machine, objects_of(symmetry, oldest)[i]);
        task->twin = model->serial | (part->task_count > 1 ? TWIN_IN_COMPANY : 0);
        found++;
    }
}

static void write_parts(Symmetry *symmetry) {
    const Part *oldest = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < symmetry->parts->len; i++) {
        const Part *part = nth_part(symmetry, i);
        if (!part->is_apart)
            continue;
        canon_write_bytes(symmetry->canon, &part->hash, sizeof part->hash);
        oldest = oldest && XXH128_isEqual(oldest->hash, part->hash) ? oldest : part;
        make_twin(symmetry, part, oldest);
        count++;
    }
    canon_write_bytes(symmetry->canon, &count, sizeof count);
}

static void write_bags(Symmetry *symmetry) {
    Canon *canon = symmetry->canon;
    XXH128_hash_t sum = {0};
    for (uint32_t i = 0; i < symmetry->members->len; i++)
        if (!is_summed_up(symmetry, i))
            add_to(&sum, hash_of_member(canon, member_at(symmetry, i)));
    canon_write_bytes(canon, &sum, sizeof sum);
    // Which of the lists are one object. One that anything else leads to has been written in order.
    const Ref *lists = (const Ref *)(void *)symmetry->lists->data;
    for (uint32_t i = 0; i < symmetry->lists->len; i++) {
        uint32_t identity[] = {*number_at(canon, lists[i]), 0};
        while (lists[identity[1]] != lists[i])
            identity[1]++;
        canon_write_bytes(canon, identity, sizeof identity);
        Object *list = heap_at(canon->machine, lists[i]);
        if (!identity[0] && list->type == TYPE_LIST && symmetry->forgets_order &&
            symmetry->walker->relaxed)
            list->state = LIST_IS_SHUFFLED;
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

HOT Fingerprint symmetric_fingerprint(Walker *walker) {
    Symmetry *symmetry = walker->symmetry;
    Canon *canon = symmetry->canon = walker->canon;
    symmetry->walker = walker;
    symmetry->written = 0;
    g_array_set_size(symmetry->members, 0);
    g_array_set_size(symmetry->parts, 0);
    g_array_set_size(symmetry->objects, 0);
    symmetry->forgets_order = forgets_order(walker->plan->forgetting);
    g_array_set_size(symmetry->lists, 0);
    g_array_set_size(symmetry->attributes, 0);
    canon_begin(canon, walker->machine, walker->names);
    add_roots(symmetry);
    Layout roots = machine_state_layout;
    roots.trace |= FIELD(State, first_task) | FIELD(State, last_task) | FIELD(State, timers);
    roots = with_plain_instants(symmetry, roots);
    canon_write_fields(canon, &roots, &walker->machine->state);
    write_reached(symmetry);
    write_rest(symmetry);
    write_parts(symmetry);
    write_bags(symmetry);
    return canon_finish(canon);
}
