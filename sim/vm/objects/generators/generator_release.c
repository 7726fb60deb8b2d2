// CPython closes a suspended generator as soon as nothing holds it. The model counts no references,
// so it looks where a generator is commonly let go, and in the end notes a gap if one with
// clean-up to do was let go elsewhere.
#include "vm/core/frame.h"
#include "vm/core/scheduler.h"
#include "vm/objects/generators/generator.h"

static Value watched_generators(Machine *machine) {
    Model *model = model_of(machine);
    if (model->generators == UNBOUND)
        model->generators = table_new(machine, TYPE_SET);
    return model->generators;
}

static bool is_watched(const Machine *machine, Value value) {
    return (has_type(value, TYPE_GENERATOR) || has_type(value, TYPE_ASYNC_GENERATOR)) &&
           ((const Object *)object_of(machine, value))->state;
}

// Whether closing it now would run any of its code.
static bool has_cleanup(const Machine *machine, Value generator) {
    const Region *regions = machine->code->regions;
    if (generator_state(machine, generator) != COROUTINE_YIELDED)
        return false;
    const Frame *frame = frame_inside(machine, generator);
    for (uint32_t i = frame_place(machine, frame)->region; i; i = regions[i].parent)
        if (regions[i].kind == REGION_CATCH || regions[i].kind == REGION_PROTECTED ||
            regions[i].kind == REGION_WITH)
            return true;
    // It may be passing on the items of another.
    for (uint32_t i = 0; i < frame->extent.end; i++)
        if (has_type(frame->slots[i], TYPE_GENERATOR) && is_watched(machine, frame->slots[i]))
            return true;
    return false;
}

void generator_watch(Machine *machine, Value generator) {
    if (on_micropython(machine))
        return;
    // The loop knows of every asynchronous generator that has begun.
    bool wanted = has_type(generator, TYPE_ASYNC_GENERATOR)
                      ? generator_state(machine, generator) != COROUTINE_FINISHED
                      : has_cleanup(machine, generator);
    Generator *inner = object_of(machine, generator);
    if (wanted == inner->object.state)
        return;
    inner->object.state = wanted;
    if (wanted)
        table_set(machine, watched_generators(machine), generator, NONE);
    else
        table_remove(machine, watched_generators(machine), generator);
}

static bool is_held(Machine *machine, const Value *generators, uint32_t count) {
    Value watched = model_of(machine)->generators;
    model_of(machine)->generators = UNBOUND;
    bool held = heap_reaches_all(machine, generators, count);
    model_of(machine)->generators = watched;
    return held;
}

static void stop_watching(Machine *machine, Value generator) {
    ((Object *)object_of(machine, generator))->state = false;
    table_remove(machine, watched_generators(machine), generator);
}

Value async_generator_release(Machine *machine, Value value) {
    if (!is_watched(machine, value) || generator_state(machine, value) != COROUTINE_YIELDED ||
        is_held(machine, &value, 1))
        return NONE;
    stop_watching(machine, value);
    if (has_type(value, TYPE_ASYNC_GENERATOR))
        return async_step_new(machine, value, STEP_CLOSE, NONE);
    // CPython only prints what this raises.
    Value in_flight = machine->exception;
    generator_close(machine, value);
    machine->exception = in_flight;
    return NONE;
}

void objects_release_dropped(Machine *machine, bool of_generators) {
    finalizers_run(machine, false);
    if (!of_generators || model_of(machine)->generators == UNBOUND ||
        !machine->runtime->close_later)
        return;
    Value watched = table_list(machine, watched_generators(machine));
    for (uint32_t i = 0; i < sequence_count(machine, watched); i++) {
        Value generator = sequence_values(machine, watched)[i];
        bool is_managed = ((const Object *)object_of(machine, generator))->flags;
        Value aclose = !is_managed && has_cleanup(machine, generator)
                           ? async_generator_release(machine, generator)
                           : NONE;
        if (is_object(aclose))
            machine->runtime->close_later(machine, aclose);
    }
}

void generator_held_by_traceback(Machine *machine, Value value) {
    // How long another task keeps its exception is not modelled, so there it counts as let go.
    if (!is_watched(machine, value) || (machine->task && machine->task->serial > 1))
        return;
    ExceptionExtra *extra = exception_extra(machine, machine->exception);
    if (extra->generators == UNBOUND)
        extra->generators = list_new(machine);
    sequence_push(machine, extra->generators, value);
}

// Once the script has ended, nothing holds a generator for long.
static void note_any_dropped(Machine *machine) {
    if (!machine->state.objects || model_of(machine)->generators == UNBOUND)
        return;
    Value watched = table_list(machine, watched_generators(machine));
    Value due = list_new(machine);
    for (uint32_t i = 0; i < sequence_count(machine, watched); i++)
        if (has_cleanup(machine, sequence_values(machine, watched)[i]))
            sequence_push(machine, due, sequence_values(machine, watched)[i]);
    const Object *script = heap_at(machine, machine->state.script);
    uint32_t count = sequence_count(machine, due);
    if (count && (script->state == COROUTINE_FINISHED ||
                  !is_held(machine, sequence_values(machine, due), count)))
        gap_note(machine,
                 string_named(machine, "a generator was let go before its end, and the moment at "
                                       "which CPython then runs its clean-up is not modelled"));
}

Value async_generators_close_all(Machine *machine) {
    note_any_dropped(machine);
    Value watched = table_list(machine, watched_generators(machine));
    Value steps = list_new(machine);
    for (uint32_t i = 0; i < sequence_count(machine, watched); i++) {
        Value generator = sequence_values(machine, watched)[i];
        if (has_type(generator, TYPE_ASYNC_GENERATOR)) {
            stop_watching(machine, generator);
            sequence_push(machine, steps, async_step_new(machine, generator, STEP_CLOSE, NONE));
        }
    }
    // The loop keeps them in a set.
    members_in_walk_order(machine, sequence_values(machine, steps), sequence_count(machine, steps));
    return steps;
}

void objects_finish(Machine *machine) {
    const Object *script = heap_at_or_null(machine, machine->state.script);
    if (script && script->state == COROUTINE_FINISHED)
        finalizers_run(machine, true);
    print_finish(machine);
    note_any_dropped(machine);
}
