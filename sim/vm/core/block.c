#include "vm/core/exception.h"
#include "vm/core/frame.h"
#include "vm/core/scheduler.h"

FunctionId frame_function(const Machine *machine, const Frame *frame) {
    return frame_place(machine, frame)->function;
}

SiteId machine_site(const Machine *machine) {
    const Frame *frame = user_frame_around(machine, machine->running);
    // A model's own sites are where the program first used it.
    if (G_UNLIKELY(!frame) && !(machine->task && machine->task->site))
        frame = frame_around(machine, machine->running);
    if (frame)
        return frame_place(machine, frame)->site;
    return machine->task ? machine->task->site : 0;
}

const Coroutine *task_innermost(const Machine *machine, const Task *task) {
    return task == machine->task && machine->running ? machine->running
                                                     : heap_at_or_null(machine, task->innermost);
}

bool block_next(const Machine *machine, const Coroutine *innermost, Block *block) {
    uint32_t region = block->region ? block->region->parent : 0;
    while (!region) {
        const Coroutine *inner = block->coroutine;
        block->has_frames_inside |=
            inner && inner->object.type == TYPE_FRAME && !frame_is_model((const Frame *)inner);
        block->coroutine = inner ? heap_at_or_null(machine, inner->caller) : innermost;
        block->region = NULL;
        if (!block->coroutine || block->coroutine->object.type != TYPE_FRAME)
            return block->coroutine != NULL;
        if (block->coroutine->object.state == COROUTINE_ACTIVE &&
            (block->sees_models || !frame_is_model((const Frame *)block->coroutine)))
            region = frame_place(machine, (const Frame *)block->coroutine)->region;
    }
    block->region = &machine->code->regions[region];
    return true;
}

// The operand that lies this far below the top of what the block's region keeps.
static Value block_operand(const Block *block, uint32_t below_top) {
    return ((const Frame *)block->coroutine)->slots[block->region->height - 1 - below_top];
}

Value block_exception(const Block *block) {
    RegionKind kind = block->region ? block->region->kind : REGION_LOOP;
    if (kind == REGION_HANDLER)
        return block_operand(block, 0);
    if (kind != REGION_FINALLY && kind != REGION_EXIT)
        return UNBOUND;
    uint32_t continuation = kind == REGION_FINALLY;
    bool failing = continuation_ending(block_operand(block, continuation)) == ENDING_EXCEPTION;
    return failing ? block_operand(block, continuation + 1) : UNBOUND;
}

Value block_owner(const Machine *machine, const Block *block) {
    if (!block->region)
        return value_of(machine, block->coroutine);
    if (block->region->kind == REGION_WITH)
        return block_operand(block, 0);
    return block->region->kind == REGION_EXIT ? block_operand(block, 2) : UNBOUND;
}

static Value handled_within(const Machine *machine, const Coroutine *innermost,
                            uint32_t outermost_depth) {
    for (Block block = {.sees_models = true}; block_next(machine, innermost, &block);) {
        if (block.coroutine != innermost && !machine->runtime->exception_leaving_run)
            break;
        if (block.region && ((const Frame *)block.coroutine)->depth < outermost_depth)
            break;
        if (block_exception(&block) != UNBOUND)
            return block_exception(&block);
    }
    return UNBOUND;
}

HOT Value exception_being_handled(const Machine *machine) {
    return handled_within(machine, machine->running, 0);
}

Value exception_to_reraise(const Machine *machine) {
    Value exception = handled_within(machine, machine->running, machine->outermost_depth);
    if (exception != UNBOUND || !machine->runtime->exception_leaving_run)
        return exception;
    // An eager task begins on its creator's stack, and every task runs on the top level's.
    for (const Task *task = machine->task;
         exception == UNBOUND && task && task->is_inside_creator;) {
        task = heap_at_or_null(machine, task->creator);
        exception = task ? handled_within(machine, task_innermost(machine, task), 0) : UNBOUND;
    }
    exception = exception == UNBOUND ? machine->runtime->exception_leaving_run(machine) : exception;
    return exception == UNBOUND
               ? handled_within(machine, heap_at(machine, machine->state.script), 0)
               : exception;
}
