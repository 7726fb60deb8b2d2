// The canonical form of a relaxed state, in which some collections are bags: the tasks, the timers,
// the crowd's callbacks, a gather's children. What the ordered structures reach is numbered first.
// Then each task that only a bag holds is written on trial, with all that it alone leads to: a
// Part. One that shares nothing with another is summed up by its hash, and those with one hash are
// twins. The others are written again, in the order of their hashes. A bag is the sum of its
// members' hashes.
//
// The form is faithful however the tasks are ordered. A poor order only fails to merge two states.
#include "search/reduce/bags.h"
#include "vm/objects/classes/class.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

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
    Ref root;              // a task, or an instance that none leads to
    uint32_t first_object; // in `objects`
    uint32_t object_count;
    uint32_t task_count;
    bool is_apart; // its hash stands for it
} Part;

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
    layout.trace |= bags_take_from(symmetry, object);
    layout = with_plain_instants(symmetry, layout);
    canon_write_fields(canon, &layout, object);
    if (object->type == TYPE_INSTANCE)
        ((Instance *)object)->twin = 0;
    if (object->type == TYPE_TASK) {
        single_out((Task *)object);
        canon_write_bytes(canon, &names_look_up(canon->names, canon->machine, (Task *)object)->mark,
                          sizeof(uint64_t));
    } else if (type->item.size && !is_gathering(canon->machine, object)) {
        canon_write_items(canon, object);
    }
    bags_put_back(symmetry);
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

static void try_part(Symmetry *symmetry, Ref root) {
    Canon *canon = symmetry->canon;
    char *start = canon->end;
    uint32_t count = canon->reached_count;
    uint32_t member_count = symmetry->members->len;
    uint32_t list_count = symmetry->lists->len;
    canon_number(canon, root);
    write_reached(symmetry);
    Part part = {.root = root,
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
    canon_number(symmetry->canon, part->root);
    write_reached(symmetry);
}

static void try_each(Symmetry *symmetry, uint32_t first_member, TypeId type) {
    const Canon *canon = symmetry->canon;
    for (uint32_t i = first_member; i < symmetry->members->len; i++)
        for (int side = 0; side < 2; side++) {
            Ref ref = member_at(symmetry, i)->refs[side];
            if (!*number_at(canon, ref) &&
                ((const Object *)heap_at(canon->machine, ref))->type == type &&
                !note_on(symmetry, ref)->part)
                try_part(symmetry, ref);
        }
}

// Makes parts of the tasks, and then of the instances, that the members from `first_member` on
// hold. Only the first of them, for which the members have been indexed, can be left apart.
static void write_tasks(Symmetry *symmetry, uint32_t first_member) {
    uint32_t first = symmetry->parts->len;
    try_each(symmetry, first_member, TYPE_TASK);
    if (symmetry->lists->len > 0)
        try_each(symmetry, first_member, TYPE_INSTANCE);
    sort_parts(symmetry, first);
    for (uint32_t i = first; i < symmetry->parts->len; i++)
        if (first_member > 0 || !nth_part(symmetry, i)->is_apart)
            write_part(symmetry, nth_part(symmetry, i));
}

// Writes one more part in full, if something else has turned out to lead into it.
static bool write_entangled(Symmetry *symmetry) {
    for (uint32_t i = 0; i < symmetry->parts->len; i++) {
        Part *part = nth_part(symmetry, i);
        bool is_written = !part->is_apart && *number_at(symmetry->canon, part->root);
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
    Object *root = heap_at(machine, part->root);
    if (root->type == TYPE_INSTANCE && part->task_count == 0)
        ((Instance *)root)->twin = oldest->root;
    for (uint32_t i = 0, found = 0; found < part->task_count; i++) {
        Task *task = heap_at(machine, objects_of(symmetry, part)[i]);
        if (task->waitable.object.type != TYPE_TASK)
            continue;
        const Task *model = heap_at(machine, objects_of(symmetry, oldest)[i]);
        task->twin =
            model->serial | (part->task_count > 1 || root->type != TYPE_TASK ? TWIN_IN_COMPANY : 0);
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
    bags_add_roots(symmetry);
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
