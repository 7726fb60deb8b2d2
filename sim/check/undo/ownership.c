#include "check/undo/ownership.h"
#include "vm/objects/model.h"

// Hides what each frame holds from here out to `last`, on the C stack, and looks from the
// innermost.
static bool is_reached_without(Machine *machine, Value object, Frame *frame, const Frame *last) {
    if (!frame)
        return heap_reaches_all(machine, &object, 1);
    if (value_of(machine, frame) == object)
        return false;
    uint32_t end = frame->extent.end;
    frame->extent.end = 0;
    Frame *outer = frame == last
                       ? NULL
                       : frame_around(machine, heap_at_or_null(machine, frame->coroutine.caller));
    bool is_reached = is_reached_without(machine, object, outer, last);
    frame->extent.end = end;
    return is_reached;
}

bool outlives_frame(Machine *machine, Value object, Frame *frame) {
    if (!is_object(object))
        return true;
    // A generator that waits at its `yield` is no part of the task's chain.
    bool is_apart = frame->coroutine.object.state == COROUTINE_YIELDED;
    // What the innermost frame waits for holds its arguments only until the cancel ends it.
    Coroutine *running = machine->running;
    Ref innermost = machine->task->innermost;
    Frame *waiting = frame_around(machine, running);
    machine->running = &waiting->coroutine;
    machine->task->innermost = ref_of(machine, waiting);
    bool is_reached = is_reached_without(machine, object, is_apart ? frame : waiting, frame);
    machine->running = running;
    machine->task->innermost = innermost;
    return is_reached;
}

// The last Effect in the statement that ends at this store.
static uint32_t effect_before(const Machine *machine, uint32_t store, uint32_t entry) {
    const Code *code = machine->code;
    uint32_t line = machine->program->sites[code->places[store].site].line;
    for (uint32_t i = code->effects->len; i-- > 0;) {
        const Effect *effect = effect_at(machine, i);
        if (effect->pc < store)
            return effect->pc >= entry && effect->verb.opens &&
                           machine->program->sites[code->places[effect->pc].site].line >= line
                       ? i + 1
                       : 0;
    }
    return 0;
}

// Such a store is in a branch that this run did not take.
static bool copies_other_value(const Frame *frame, const Instruction *store, Value value) {
    return store[-1].opcode == OP_LOAD_LOCAL && frame->slots[store[-1].index] != value;
}

uint32_t origin_of(const Machine *machine, const Frame *frame, Value value, SiteId *site) {
    const Routine *routine = &machine->code->routines[frame_function(machine, frame)];
    *site = 0;
    for (uint32_t pc = frame->pc; pc-- > routine->entry;) {
        const Instruction *store = &machine->code->instructions[pc];
        if (store->opcode != OP_STORE_LOCAL || frame->slots[store->index] != value)
            continue;
        *site = machine->code->places[pc].site;
        if (!copies_other_value(frame, store, value))
            return effect_before(machine, pc, routine->entry);
    }
    return 0;
}

bool is_managed(Machine *machine, const Frame *frame, Value object) {
    const Region *regions = machine->code->regions;
    for (uint32_t index = frame_place(machine, frame)->region; index; index = regions[index].parent)
        if (regions[index].kind == REGION_WITH && regions[index].node->second &&
            is_unknown(object) && peek(machine, frame, regions[index].node->second) == object)
            return machine->program->is_scan;
    return false;
}
