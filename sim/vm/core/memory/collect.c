// Marks what is reachable in a bitmap, and slides it down. An object's new place is the number of
// marked words before it, so dead objects are never touched and no object needs a spare field.
#include "vm/core/memory/heap.h"

enum {
    WORDS_PER_BLOCK = 64
};

// Its tables lie just above the heap's top.
typedef struct Collector {
    Machine *machine;
    uint32_t block_count;
    uint64_t *marks;        // one bit a word
    uint32_t *words_before; // marked, for each block
    Ref first_gap;          // nothing below it moves
    Ref *unvisited;
    Ref *unvisited_top;
    Ref *unvisited_limit;
} Collector;

typedef Ref Visit(Collector *collector, Ref ref);

static inline bool is_marked(const Collector *collector, Ref ref) {
    uint32_t word = ref / OBJECT_ALIGNMENT;
    return collector->marks[word / WORDS_PER_BLOCK] >> word % WORDS_PER_BLOCK & 1;
}

static inline void mark_words(Collector *collector, Ref ref, size_t size) {
    size_t first = ref / OBJECT_ALIGNMENT;
    size_t last = first + size / OBJECT_ALIGNMENT - 1;
    uint64_t *block = &collector->marks[first / WORDS_PER_BLOCK];
    uint64_t bits = UINT64_MAX << first % WORDS_PER_BLOCK;
    for (; block != &collector->marks[last / WORDS_PER_BLOCK]; bits = UINT64_MAX)
        *block++ |= bits;
    *block |= bits & UINT64_MAX >> ~last % WORDS_PER_BLOCK;
}

static inline Ref mark(Collector *collector, Ref ref) {
    if (!is_marked(collector, ref)) {
        if (collector->unvisited_top == collector->unvisited_limit)
            heap_stop_full(collector->machine);
        mark_words(collector, ref, OBJECT_ALIGNMENT);
        *collector->unvisited_top++ = ref;
    }
    return ref;
}

static inline Ref forward(Collector *collector, Ref ref) {
    if (ref < collector->first_gap)
        return ref;
    uint32_t word = ref / OBJECT_ALIGNMENT;
    uint64_t earlier =
        collector->marks[word / WORDS_PER_BLOCK] & ~(UINT64_MAX << word % WORDS_PER_BLOCK);
    return (collector->words_before[word / WORDS_PER_BLOCK] +
            (uint32_t)__builtin_popcountll(earlier)) *
           OBJECT_ALIGNMENT;
}

__attribute__((always_inline)) static inline void visit_value(Collector *collector, Value *value,
                                                              Visit *visit) {
    if (is_object(*value))
        *value = (Value)visit(collector, payload_of(*value)) << 32 | (uint32_t)*value;
}

__attribute__((always_inline)) static inline void
visit_fields(Collector *collector, const Layout *layout, char *start, Visit *visit) {
    for (uint64_t fields = layout->refs; fields; fields &= fields - 1) {
        Ref *ref = (Ref *)start + __builtin_ctzll(fields);
        if (*ref)
            *ref = visit(collector, *ref);
    }
    for (uint64_t fields = layout->values; fields; fields &= fields - 1)
        visit_value(collector, (Value *)((Ref *)start + __builtin_ctzll(fields)), visit);
}

// Returns the object's size.
__attribute__((always_inline)) static inline size_t visit_object(Collector *collector,
                                                                 Object *object, Visit *visit) {
    const Type *type = collector->machine->types[object->type];
    visit_fields(collector, &type->fixed, (char *)object, visit);
    const Layout item = type->item;
    if (!item.size)
        return heap_rounded(type->fixed.size);
    Extent extent = *object_extent(type, object);
    char *items = (char *)object + type->fixed.size;
    if (item.size == sizeof(Value) && item.values)
        for (size_t i = extent.first; i < extent.end; i++)
            visit_value(collector, (Value *)items + i, visit);
    else if (item.refs | item.values)
        for (size_t i = extent.first; i < extent.end; i++)
            visit_fields(collector, &item, items + i * item.size, visit);
    return type_object_size(type, object);
}

__attribute__((always_inline)) static inline void visit_roots(Collector *collector, Visit *visit) {
    Machine *machine = collector->machine;
    visit_fields(collector, &machine_state_layout, (char *)&machine->state, visit);
    if (machine->task)
        machine->task = heap_at(machine, visit(collector, ref_of(machine, machine->task)));
    if (machine->running)
        machine->running = heap_at(machine, visit(collector, ref_of(machine, machine->running)));
}

// Records that are kept for the trace and the checks, which no program can get at.
static bool is_bookkeeping(const Object *object) {
    return object->type == TYPE_CANCEL || object->type >= FIRST_HAZARD_TYPE;
}

static inline Collector mark_reachable(Machine *machine, bool by_the_program) {
    Collector collector = {.machine = machine,
                           .block_count =
                               machine->state.heap_top / OBJECT_ALIGNMENT / WORDS_PER_BLOCK + 1};
    collector.marks = heap_at(machine, machine->state.heap_top);
    collector.words_before = (uint32_t *)(collector.marks + collector.block_count);
    collector.unvisited = collector.unvisited_top = collector.words_before + collector.block_count;
    collector.unvisited_limit = (Ref *)((char *)machine + machine->reserved_bytes);
    memset(collector.marks, 0, collector.block_count * sizeof *collector.marks);
    mark_words(&collector, 0, sizeof *machine);
    visit_roots(&collector, mark);
    while (collector.unvisited_top != collector.unvisited) {
        Ref ref = *--collector.unvisited_top;
        if (!by_the_program || !is_bookkeeping(heap_at(machine, ref)))
            mark_words(&collector, ref, visit_object(&collector, heap_at(machine, ref), mark));
    }
    return collector;
}

// The first word at or after `ref` whose mark is `wanted`, or the heap's top.
static inline Ref next_with_mark(const Collector *collector, Ref ref, bool wanted) {
    uint32_t word = ref / OBJECT_ALIGNMENT;
    uint64_t from = UINT64_MAX << word % WORDS_PER_BLOCK;
    for (uint32_t block = word / WORDS_PER_BLOCK; block < collector->block_count; block++) {
        uint64_t found = (wanted ? collector->marks[block] : ~collector->marks[block]) & from;
        if (found)
            return (block * WORDS_PER_BLOCK + (uint32_t)__builtin_ctzll(found)) * OBJECT_ALIGNMENT;
        from = UINT64_MAX;
    }
    return collector->machine->state.heap_top;
}

static Ref slide(Collector *collector) {
    Machine *machine = collector->machine;
    uint32_t words = 0;
    for (uint32_t block = 0; block < collector->block_count; block++) {
        collector->words_before[block] = words;
        words += (uint32_t)__builtin_popcountll(collector->marks[block]);
    }
    collector->first_gap = next_with_mark(collector, 0, false);
    visit_roots(collector, forward);
    Ref top = sizeof *machine;
    for (Ref start = next_with_mark(collector, top, true); start < machine->state.heap_top;) {
        Ref end = next_with_mark(collector, start, false);
        for (Ref ref = start; ref < end;)
            ref += (Ref)visit_object(collector, heap_at(machine, ref), forward);
        if (top != start)
            memmove(heap_at(machine, top), heap_at(machine, start), end - start);
        top += end - start;
        start = next_with_mark(collector, end, true);
    }
    return top;
}

static inline void collect(Machine *machine) {
    Collector collector = mark_reachable(machine, false);
    uint32_t old_top = machine->state.heap_top;
    machine->state.heap_top = slide(&collector);
    machine->state.collections++;
    heap_plan_collection(machine, machine->state.heap_top > old_top / 4 * 3);
}

#ifdef __x86_64__
// Not every such processor can count bits, and without that each count is a call.
APART __attribute__((target("popcnt"))) static void collect_with_popcnt(Machine *machine) {
    collect(machine);
}
#endif

APART void heap_collect(Machine *machine) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("popcnt")) {
        collect_with_popcnt(machine);
        return;
    }
#endif
    collect(machine);
}

APART bool heap_reaches_all(Machine *machine, const Value *objects, uint32_t count) {
    machine_charge(machine, (machine->state.heap_top - sizeof *machine) / OBJECT_ALIGNMENT /
                                WORDS_PER_BLOCK);
    Collector collector = mark_reachable(machine, true);
    for (uint32_t i = 0; i < count; i++)
        if (!is_marked(&collector, payload_of(objects[i])))
            return false;
    return true;
}
