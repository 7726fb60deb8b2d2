#include "search/reduce/micro_queue.h"

#include "runtime/micropython/loop.h"
#include "vm/core/frame.h"

static MicroTask *first_ready(const Machine *machine) {
    return heap_at_or_null(machine, micro_loop(machine)->ready.first);
}

uint32_t micro_ready_count(const Machine *machine) {
    uint32_t count = 0;
    for (const MicroTask *task = first_ready(machine); task;
         task = heap_at_or_null(machine, task->behind))
        count++;
    return count;
}

Task *micro_ready_at(const Machine *machine, uint32_t index) {
    MicroTask *task = first_ready(machine);
    while (index-- > 0)
        task = heap_at(machine, task->behind);
    return &task->task;
}

bool micro_is_ready(const Machine *machine, const Task *task) {
    const MicroTask *other = first_ready(machine);
    while (other && &other->task != task)
        other = heap_at_or_null(machine, other->behind);
    return other;
}

bool micro_was_sleeping(const Task *task) {
    return ((const MicroTask *)task)->suspension == IN_SLEEP;
}

void micro_ready_move(Machine *machine, uint32_t from, uint32_t to) {
    MicroTask *task = (MicroTask *)micro_ready_at(machine, from);
    WaitLine *ready = &micro_loop(machine)->ready;
    line_remove(machine, ready, task);
    line_insert(machine, ready, task, to ? ref_of(machine, micro_ready_at(machine, to - 1)) : 0);
}

void micro_wake_sleeper(Machine *machine, Task *task) {
    WaitLine *ready = &micro_loop(machine)->ready;
    line_insert(machine, ready, (MicroTask *)task, ready->last);
}

bool micro_is_polling(const Machine *machine) {
    return micro_loop(machine)->polled;
}

uint64_t micro_ready_links(const Machine *machine, const Object *object) {
    if (object == &micro_loop(machine)->ready.object)
        return LINE_REFS;
    bool is_ready = object->type == TYPE_TASK && micro_is_ready(machine, (const Task *)object);
    return is_ready ? FIELD(MicroTask, ahead) | FIELD(MicroTask, behind) : 0;
}

Value *micro_gathered(const Machine *machine, const Object *object) {
    if (object->type != TYPE_MICRO_GATHER || object->state != COROUTINE_ACTIVE)
        return NULL;
    // The list is the first of its values.
    return (Value *)((Ref *)object + __builtin_ctzll(machine->types[object->type]->fixed.values));
}

Value *micro_results_to_take(const Machine *machine, const Task *task) {
    const Coroutine *gather = heap_at_or_null(machine, task->innermost);
    if (!gather || ((const MicroTask *)task)->data == DATA_EXCEPTION)
        return NULL;
    const Frame *caller = heap_at_or_null(machine, gather->caller);
    bool drops = caller && caller->coroutine.object.type == TYPE_FRAME &&
                 machine->code->instructions[caller->pc + 1].opcode == OP_POP;
    return drops ? NULL : micro_gathered(machine, &gather->object);
}

static bool is_line(const Object *object) {
    return object->type == TYPE_MICRO_LINE || object->type == TYPE_MICRO_EVENT;
}

Task *micro_first_waiter(const Machine *machine, const Object *line) {
    return is_line(line) ? heap_at_or_null(machine, ((const WaitLine *)line)->first) : NULL;
}

Task *micro_next_waiter(const Machine *machine, const Task *task) {
    return heap_at_or_null(machine, ((const MicroTask *)task)->behind);
}

void micro_put_first(Machine *machine, Object *line, Task *task) {
    line_remove(machine, (WaitLine *)line, (MicroTask *)task);
    line_insert(machine, (WaitLine *)line, (MicroTask *)task, 0);
}

uint64_t micro_line_links(const Object *object) {
    if (is_line(object) || object->type == TYPE_MICRO_LOOP)
        return LINE_REFS;
    return object->type == TYPE_TASK ? FIELD(MicroTask, ahead) | FIELD(MicroTask, behind) : 0;
}
