// The callbacks and timers that there are, and whose each is.
#include "runtime/cpython/timeout.h"
#include "search/reduce/relaxed.h"

Family family_of(const Machine *machine, const Task *task) {
    bool is_made = task->name >= machine->program->string_count + TYPE_COUNT;
    return (Family){.site = task->site, .name = is_made ? 0 : task->name};
}

bool is_in_crowd(const Machine *machine, const Task *task) {
    if (!task)
        return false;
    // MicroPython's wait_for runs its work in a task of its own.
    if (task->internal)
        return !is_on_cpython(machine) &&
               is_in_crowd(machine, heap_at_or_null(machine, task->creator));
    const GArray *families = walker_behind(machine)->plan->relaxation->families;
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

const Task *callback_task(const Machine *machine, Callback callback) {
    return task_at(machine,
                   callback.kind <= CALLBACK_WAKE_SLEEPER ? callback.target : callback.argument);
}

bool is_first_step(const Machine *machine, Callback callback) {
    return callback.kind == CALLBACK_STEP && !task_at(machine, callback.target)->started;
}

// A family starts in the order in which it was made, which costs no states.
bool is_loose(const Machine *machine, Callback callback) {
    return !is_first_step(machine, callback) &&
           is_in_crowd(machine, callback_task(machine, callback));
}

uint32_t ready_count(const Machine *machine) {
    return is_on_cpython(machine) ? vector_length(machine, loop_of(machine)->ready)
                                  : micro_ready_count(machine);
}

Callback ready_at(const Machine *machine, uint32_t index) {
    if (is_on_cpython(machine))
        return cpython_ready(machine)[index];
    const Task *task = micro_ready_at(machine, index);
    return (Callback){micro_was_sleeping(task) ? CALLBACK_WAKE_SLEEPER : CALLBACK_STEP,
                      ref_of(machine, task), 0};
}

void ready_move(Machine *machine, uint32_t from, uint32_t to) {
    if (!is_on_cpython(machine)) {
        micro_ready_move(machine, from, to);
        return;
    }
    Callback *ready = cpython_ready(machine);
    Callback moved = ready[from];
    memmove(&ready[to + 1], &ready[to], (from - to) * sizeof moved);
    ready[to] = moved;
}
