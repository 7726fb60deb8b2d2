#include "check/references.h"

#include "check/source.h"
#include "runtime/cpython/loop.h"
#include "vm/objects/unknown/facts.h"

static bool visit_fields(Machine *machine, const Layout *layout, const void *start,
                         Visitor *visitor, void *context) {
    for (uint64_t fields = layout->refs; fields; fields &= fields - 1) {
        Ref ref = ((const Ref *)start)[__builtin_ctzll(fields)];
        if (ref && visitor(machine, value_at(machine, ref), false, context))
            return true;
    }
    for (uint64_t fields = layout->values; fields; fields &= fields - 1) {
        Value value = *(const Value *)(const void *)((const Ref *)start + __builtin_ctzll(fields));
        if (is_object(value) && visitor(machine, value, true, context))
            return true;
    }
    return false;
}

bool object_visit(Machine *machine, const Object *object, Visitor *visitor, void *context) {
    const Type *type = machine->types[object->type];
    if (visit_fields(machine, &type->fixed, object, visitor, context))
        return true;
    if (!(type->item.refs | type->item.values))
        return false;
    Extent extent = *object_extent(type, object);
    const char *items = (const char *)object + type->fixed.size;
    for (size_t i = extent.first; i < extent.end; i++)
        if (visit_fields(machine, &type->item, items + i * type->item.size, visitor, context))
            return true;
    return false;
}

static bool is_wanted(G_GNUC_UNUSED Machine *machine, Value referred, G_GNUC_UNUSED bool by_value,
                      void *wanted) {
    return referred == *(const Value *)wanted;
}

bool object_refers_to(Machine *machine, const Object *object, Value wanted) {
    return object_visit(machine, object, is_wanted, &wanted);
}

bool task_waits_on(Machine *machine, const Task *task, Value object) {
    if (task->awaited == payload_of(object))
        return true;
    const Coroutine *users = (const Coroutine *)users_innermost(machine, task);
    for (const Coroutine *inner = task_innermost(machine, task); inner != users;
         inner = heap_at_or_null(machine, inner->caller))
        if (object_refers_to(machine, &inner->object, object))
            return true;
    return false;
}

enum {
    REACHED = 1,
    HAS_HANDLE = 2,
};

struct Census {
    const Machine *machine;
    bool from_tasks;
    GArray *unvisited; // of Ref
    uint8_t marks[];   // for each place where an object may begin
};

static bool count_in(G_GNUC_UNUSED Machine *machine, Value referred, bool by_value, void *context) {
    Census *census = context;
    Ref ref = payload_of(referred);
    uint8_t *mark = &census->marks[ref / OBJECT_ALIGNMENT];
    // The tasks of an as_completed keep it alive, but the program may have no way to it.
    if (!by_value && has_type(referred, TYPE_ASYNCIO_COMPLETIONS) && census->from_tasks)
        return false;
    if (!*mark)
        g_array_append_val(census->unvisited, ref);
    *mark |= REACHED | (by_value ? HAS_HANDLE : 0);
    return false;
}

// To have been compared with a task, or looked up in a set of tasks, is not to hold it.
static void count_from_unknown(Machine *machine, Census *census, const Object *unknown) {
    Value self = value_of(machine, unknown);
    Layout own = machine->types[unknown->type]->fixed;
    own.refs &= ~FIELD(Unknown, facts);
    visit_fields(machine, &own, unknown, count_in, census);
    for (uint32_t i = 0; i < fact_count(machine, self); i++) {
        const Fact *fact = fact_at(machine, self, i);
        Layout kept = {.values = FIELD(Fact, answer)};
        uint32_t question = (uint32_t)integer_of(fact->question);
        kept.values |=
            is_comparison(question) || question == QUESTION_KEY_OF ? 0 : FIELD(Fact, other);
        visit_fields(machine, &kept, fact, count_in, census);
    }
}

// A call that has ended is kept whole for its closures, which see only a part of it.
static void count_from(Machine *machine, Census *census, const Object *object) {
    bool from_tasks = census->from_tasks;
    if (object->type == TYPE_CANCEL || object->type >= FIRST_HAZARD_TYPE ||
        (from_tasks && object->type == TYPE_FRAME && object->state == COROUTINE_FINISHED))
        return;
    if (is_unknown(value_of(machine, object))) {
        count_from_unknown(machine, census, object);
        return;
    }
    if (object->type != TYPE_TASK || from_tasks) {
        object_visit(machine, object, count_in, census);
        return;
    }
    Layout strong = machine->types[TYPE_TASK]->fixed;
    strong.refs &= ~(FIELD(Task, previous) | FIELD(Task, next) | FIELD(Task, creator));
    visit_fields(machine, &strong, object, count_in, census);
}

Census *census_take(Machine *machine, bool from_tasks) {
    Census *census = g_malloc0(sizeof *census + machine->state.heap_top / OBJECT_ALIGNMENT);
    census->machine = machine;
    census->from_tasks = from_tasks;
    census->unvisited = g_array_new(false, false, sizeof(Ref));
    Layout roots = machine_state_layout;
    if (!from_tasks)
        roots.refs &= ~(FIELD(State, first_task) | FIELD(State, last_task));
    visit_fields(machine, &roots, &machine->state, count_in, census);
    while (census->unvisited->len) {
        Ref ref = g_array_index(census->unvisited, Ref, --census->unvisited->len);
        count_from(machine, census, heap_at(machine, ref));
    }
    g_array_unref(census->unvisited);
    return census;
}

void census_free(Census *census) {
    g_free(census);
}

static uint8_t mark_of(const Census *census, const void *object) {
    return census->marks[ref_of(census->machine, object) / OBJECT_ALIGNMENT];
}

bool census_reaches(const Census *census, const void *object) {
    return mark_of(census, object);
}

bool census_has_handle(const Census *census, const void *object) {
    return mark_of(census, object) & HAS_HANDLE;
}
