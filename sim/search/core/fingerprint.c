#include "search/core/canon.h"

#include "search/reduce/forgotten.h"
#include "vm/objects/model.h"

#include <xxhash.h>

enum {
    FEW_TASKS = 64,
};

Fingerprint fingerprint_extend(Fingerprint before, const void *bytes, size_t size) {
    XXH128_hash_t added = XXH3_128bits(bytes, size);
    uint64_t both[] = {before.low, before.high, added.low64, added.high64};
    XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
    return (Fingerprint){hash.low64, hash.high64};
}

Canon *canon_new(const uint64_t *dead_locals) {
    Canon *canon = g_new0(Canon, 1);
    canon->dead_locals = dead_locals;
    return canon;
}

static void free_arrays(Canon *canon) {
    g_free(canon->text);
    g_free(canon->numbers);
    g_free(canon->reached);
    g_free(canon->instants);
    g_free(canon->tasks);
}

void canon_free(Canon *canon) {
    free_arrays(canon);
    g_free(canon);
}

// An instant is written a second time, with its term, and nothing else grows as much.
static void make_room(Canon *canon, size_t size) {
    if (size <= canon->room)
        return;
    free_arrays(canon);
    canon->room = 2 * size;
    size_t places = canon->room / OBJECT_ALIGNMENT + 1;
    canon->text = g_malloc(canon->room * (2 + sizeof(Term) / sizeof(Instant)));
    canon->numbers = g_new0(uint32_t, places);
    canon->numbers[0] = UINT32_MAX; // for a Ref of 0
    canon->reached = g_new(Ref, places);
    canon->instants = g_new(Instant *, places);
    canon->tasks = g_new(Born, canon->room / sizeof(Task) + 1);
}

// A copy of the Canon's own, which can stay in registers though bytes are written through pointers.
typedef struct Numbering {
    uint32_t *numbers;
    Ref *reached;
    uint32_t count;
} Numbering;

static inline Numbering numbering_of(const Canon *canon) {
    return (Numbering){canon->numbers, canon->reached, canon->reached_count};
}

// Without a branch, since no processor can guess which objects are new.
static inline uint32_t number_of_object(Numbering *numbering, Ref ref) {
    uint32_t *number = &numbering->numbers[ref / OBJECT_ALIGNMENT];
    uint32_t known = *number;
    numbering->reached[numbering->count] = ref;
    numbering->count += known == 0;
    return *number = known ? known : numbering->count;
}

static inline char *write_bytes(Canon *canon, const void *bytes, size_t size) {
    char *start = memcpy(canon->end, bytes, size);
    canon->end += size;
    return start;
}

// Most objects are small, and one copy of a fixed size is quicker than a call. Both the heap and
// the text have room past their ends.
static inline char *write_heap_bytes(Canon *canon, const void *bytes, size_t size) {
    if (size > SMALL_BYTES)
        return write_bytes(canon, bytes, size);
    char *start = memcpy(canon->end, bytes, SMALL_BYTES);
    canon->end += size;
    return start;
}

static inline size_t first_offset(uint64_t fields) {
    return 4 * (size_t)__builtin_ctzll(fields);
}

static inline void rewrite_value(Numbering *numbering, const char *field, char *copy) {
    Value value = *(const Value *)(const void *)field;
    if (is_object(value))
        value = VALUE_OF(type_of(value), number_of_object(numbering, payload_of(value)));
    else if (has_type(value, TYPE_EVENT_MARK))
        value = VALUE_OF(TYPE_EVENT_MARK, 0);
    memcpy(copy, &value, sizeof value);
}

// Mends `copy`, which so far has the bytes of `fields`. No field of the trace is in another set.
__attribute__((always_inline)) static inline void
rewrite(Canon *canon, Numbering *numbering, const Layout *layout, char *fields, char *copy) {
    for (uint64_t rest = layout->refs; rest; rest &= rest - 1) {
        size_t offset = first_offset(rest);
        uint32_t number = number_of_object(numbering, *(const Ref *)(void *)(fields + offset));
        memcpy(copy + offset, &number, sizeof number);
    }
    for (uint64_t rest = layout->values; rest; rest &= rest - 1)
        rewrite_value(numbering, fields + first_offset(rest), copy + first_offset(rest));
    if (!(layout->instants | layout->trace))
        return;
    for (uint64_t rest = layout->instants; rest; rest &= rest - 1) {
        size_t offset = first_offset(rest);
        Instant *instant = (void *)(fields + offset);
        Instant is_set = *instant != 0;
        canon->instants[canon->instant_count] = instant;
        canon->instant_count += (uint32_t)is_set;
        memcpy(copy + offset, &is_set, sizeof is_set);
    }
    for (uint64_t rest = layout->trace; rest; rest &= rest - 1)
        memset(copy + first_offset(rest), 0, sizeof(uint32_t));
}

static inline Layout with_trace_apart(Layout layout) {
    layout.refs &= ~layout.trace;
    layout.values &= ~layout.trace;
    layout.instants &= ~layout.trace;
    return layout;
}

uint32_t canon_number(Canon *canon, Ref ref) {
    Numbering numbering = numbering_of(canon);
    uint32_t number = number_of_object(&numbering, ref);
    canon->reached_count = numbering.count;
    return number;
}

void canon_write_bytes(Canon *canon, const void *bytes, size_t size) {
    write_bytes(canon, bytes, size);
}

void canon_write_fields(Canon *canon, const Layout *layout, void *start) {
    Numbering numbering = numbering_of(canon);
    Layout apart = with_trace_apart(*layout);
    rewrite(canon, &numbering, &apart, start, write_heap_bytes(canon, start, layout->size));
    canon->reached_count = numbering.count;
}

static inline void write_items(Canon *canon, Numbering *numbering, const Type *type,
                               Object *object) {
    const Extent *extent = object_extent(type, object);
    const Layout *layout = &type->item;
    Extent used = {.end = extent->end - extent->first};
    memcpy(canon->end - sizeof used, &used, sizeof used);

    char *items = (char *)object + type->fixed.size + (size_t)extent->first * layout->size;
    size_t size = (size_t)used.end * layout->size;
    char *copy = write_heap_bytes(canon, items, size);
    if (layout->size == sizeof(Value) && layout->values) {
        for (size_t offset = 0; offset < size; offset += sizeof(Value))
            rewrite_value(numbering, items + offset, copy + offset);
    } else if (layout->refs | layout->values | layout->instants | layout->trace) {
        Layout apart = with_trace_apart(*layout);
        for (size_t offset = 0; offset < size; offset += apart.size)
            rewrite(canon, numbering, &apart, items + offset, copy + offset);
    }
}

void canon_write_items(Canon *canon, Object *object) {
    Numbering numbering = numbering_of(canon);
    write_items(canon, &numbering, canon->machine->types[object->type], object);
    canon->reached_count = numbering.count;
}

// Whether a task or a generator can still be reached matters to the checks and to finalisers.
void canon_clear_dead_locals(const Canon *canon, Frame *frame) {
    for (uint64_t rest = canon->dead_locals ? canon->dead_locals[frame->pc] : 0; rest;
         rest &= rest - 1) {
        uint32_t slot = (uint32_t)__builtin_ctzll(rest);
        Value value = frame->slots[slot];
        if (slot < frame->extent.end &&
            (!is_object(value) || has_type(value, TYPE_FLOAT) || has_type(value, TYPE_STRING) ||
             has_type(value, TYPE_SPAN) || is_forgotten(value) || is_unknown(value)))
            frame->slots[slot] = UNBOUND;
    }
}

static void write_task(Canon *canon, const Task *task, uint32_t number) {
    uint64_t mark = names_look_up(canon->names, canon->machine, task)->mark;
    mark += canon->names->serials_show ? task->serial : 0;
    write_bytes(canon, &mark, sizeof mark);
    canon->tasks[canon->task_count++] = (Born){task->serial, number};
    canon->has_finished_task |= task->finished;
}

RARE static void cut_stencil(Stencil *stencil, const Layout *layout) {
    memset(stencil->kept, 0xFF, sizeof stencil->kept);
    uint64_t covered = layout->size <= SMALL_BYTES ? layout->trace : 0;
    for (uint64_t rest = covered; rest; rest &= rest - 1)
        memset((char *)stencil->kept + first_offset(rest), 0, sizeof(uint32_t));
    stencil->rest = with_trace_apart(*layout);
    stencil->rest.trace &= ~covered;
}

static void write_fixed_part(Canon *canon, Numbering *numbering, const Type *type, Object *object) {
    Stencil *stencil = &canon->stencils[object->type];
    if (!stencil->rest.size)
        cut_stencil(stencil, &type->fixed);
    char *copy = canon->end;
    if (G_UNLIKELY(stencil->rest.size > SMALL_BYTES))
        memcpy(copy, object, stencil->rest.size);
    else
        _Pragma("GCC unroll 8") for (size_t i = 0; i < G_N_ELEMENTS(stencil->kept); i++)(
            (Lane *)copy)[i] = ((const Lane *)object)[i] & stencil->kept[i];
    canon->end += stencil->rest.size;
    rewrite(canon, numbering, &stencil->rest, (char *)object, copy);
}

static void write_object(Canon *canon, Numbering *numbering, uint32_t number) {
    Object *object = heap_at(canon->machine, numbering->reached[number - 1]);
    const Type *type = canon->machine->types[object->type];
    if (object->type == TYPE_FRAME)
        canon_clear_dead_locals(canon, (Frame *)object);
    write_fixed_part(canon, numbering, type, object);
    if (type->item.size)
        write_items(canon, numbering, type, object);
    else if (object->type == TYPE_TASK)
        write_task(canon, (Task *)object, number);
}

static int compare_births(const void *left, const void *right) {
    return ((const Born *)left)->serial < ((const Born *)right)->serial ? -1 : 1;
}

// A set of tasks is walked by age, and only the unfinished are linked in that order.
static void write_ages(Canon *canon) {
    Born *tasks = canon->tasks;
    if (canon->task_count > FEW_TASKS)
        qsort(tasks, canon->task_count, sizeof(Born), compare_births);
    for (uint32_t i = 1; i < canon->task_count; i++) {
        Born task = tasks[i];
        uint32_t place = i;
        for (; place > 0 && tasks[place - 1].serial > task.serial; place--)
            tasks[place] = tasks[place - 1];
        tasks[place] = task;
    }
    for (uint32_t i = 0; i < canon->task_count; i++)
        write_bytes(canon, &tasks[i].number, sizeof(uint32_t));
}

static void write_instants(Canon *canon, Timing *timing) {
    timing_normalise(timing, canon->instants, canon->instant_count);
    for (uint32_t i = 0; i < canon->instant_count; i++)
        write_bytes(canon, canon->instants[i], sizeof(Instant));
    if (timing->terms->len > 0)
        write_bytes(canon, timing->terms->data, timing->terms->len * sizeof(Term));
}

void canon_begin(Canon *canon, Machine *machine, Names *names) {
    make_room(canon, machine->state.heap_top);
    canon->machine = machine;
    canon->names = names;
    canon->end = canon->text;
    canon->reached_count = canon->instant_count = canon->task_count = 0;
    canon->has_finished_task = false;
    // No text is being written between callbacks, so this is only what the last one left.
    if (machine->state.objects)
        model_of(machine)->written = UNBOUND;
}

void canon_unnumber(Canon *canon, uint32_t count) {
    while (canon->reached_count > count)
        *number_at(canon, canon->reached[--canon->reached_count]) = 0;
}

Fingerprint canon_finish(Canon *canon) {
    canon_unnumber(canon, 0);
    XXH128_hash_t hash = XXH3_128bits(canon->text, (size_t)(canon->end - canon->text));
    return (Fingerprint){hash.low64, hash.high64};
}

APART Fingerprint fingerprint_machine(Canon *canon, Machine *machine, Timing *timing,
                                      Names *names) {
    canon_begin(canon, machine, names);
    canon_write_fields(canon, &machine_state_layout, &machine->state);
    Numbering numbering = numbering_of(canon);
    for (uint32_t number = 1; number <= numbering.count; number++)
        write_object(canon, &numbering, number);
    canon->reached_count = numbering.count;
    if (canon->has_finished_task && machine_is_on(machine, ON_CPYTHON))
        write_ages(canon);
    write_instants(canon, timing);
    return canon_finish(canon);
}

static guint hash_member(const void *member) {
    return (guint)((const Fingerprint *)member)->low;
}

static gboolean members_equal(const void *left, const void *right) {
    return fingerprint_equals(*(const Fingerprint *)left, *(const Fingerprint *)right);
}

GHashTable *fingerprint_set_new(GDestroyNotify free_member) {
    return g_hash_table_new_full(hash_member, members_equal, free_member, NULL);
}
