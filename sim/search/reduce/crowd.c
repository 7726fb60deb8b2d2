// Whose each callback and timer is.
#include "runtime/cpython/timeout.h"
#include "search/reduce/relaxed.h"

Family family_of(const Machine *machine, const Task *task) {
    bool is_made = task->name >= machine->program->string_count + TYPE_COUNT;
    return (Family){.site = task->site, .name = is_made ? 0 : task->name};
}

bool is_in_crowd(const Machine *machine, const Task *task) {
    if (!task || task->internal)
        return false;
    const GArray *families = walker_of(machine)->plan->relaxation->families;
    Family own = family_of(machine, task);
    for (uint32_t i = 0; i < families->len; i++)
        if (g_array_index(families, Family, i).site == own.site &&
            g_array_index(families, Family, i).name == own.name)
            return true;
    return false;
}

bool is_crowd_value(const Machine *machine, Value value) {
    return has_type(value, TYPE_TASK) && is_in_crowd(machine, object_of(machine, value));
}

static const Task *task_at(const Machine *machine, Ref ref) {
    const Object *object = heap_at_or_null(machine, ref);
    return object && object->type == TYPE_TASK ? (const Task *)object : NULL;
}

const Task *timer_task(const Machine *machine, Ref owner) {
    const Object *object = heap_at(machine, owner);
    bool is_timeout = object->type == TYPE_ASYNCIO_TIMEOUT || object->type == TYPE_ASYNCIO_DEADLINE;
    return task_at(machine, is_timeout ? ((const Timeout *)object)->task : owner);
}

const Task *callback_task(const Machine *machine, const Callback *callback) {
    return task_at(machine,
                   callback->kind <= CALLBACK_WAKE_SLEEPER ? callback->target : callback->argument);
}

bool is_first_step(const Machine *machine, const Callback *callback) {
    return callback->kind == CALLBACK_STEP && !task_at(machine, callback->target)->started;
}

// A family starts in the order in which it was made, which costs no states.
bool is_loose(const Machine *machine, const Callback *callback) {
    return !is_first_step(machine, callback) &&
           is_in_crowd(machine, callback_task(machine, callback));
}

void ready_move(Machine *machine, uint32_t from, uint32_t to) {
    Callback *ready = ready_items(machine);
    Callback moved = ready[from];
    memmove(&ready[to + 1], &ready[to], (from - to) * sizeof moved);
    ready[to] = moved;
}
