#include "vm/core/frame.h"
#include "vm/core/scheduler.h"
#include "vm/objects/model.h"

bool is_coroutine(const Machine *machine, Value value) {
    return has_type(value, TYPE_FRAME) || machine_type(machine, value)->resume;
}

static void make_running(Machine *machine, Coroutine *inner) {
    inner->caller = ref_or_zero(machine, machine->running);
    machine->running = inner;
}

void frame_enter(Machine *machine, Frame *frame, uint32_t depth) {
    if ((uint64_t)depth * machine->runtime->stack_cost > machine->limits.recursion)
        machine_stop(machine, OUTCOME_LIMIT, "calls are nested more than %u deep", depth - 1);
    frame->depth = depth;
    make_running(machine, &frame->coroutine);
}

Value coroutine_enter(Machine *machine, Coroutine *inner, Value sent) {
    if (inner->object.type == TYPE_FRAME) {
        const Frame *outer = frame_around(machine, machine->running);
        frame_enter(machine, (Frame *)inner, outer ? outer->depth + 1 : 0);
    } else {
        make_running(machine, inner);
    }
    machine->sent = sent;
    return ENTERED;
}

Value coroutines_run(Machine *machine, const Coroutine *last, Value sent) {
    for (;;) {
        Coroutine *coroutine = machine->running;
        if (coroutine->object.type == TYPE_FRAME) {
            sent = frame_resume(machine, coroutine, sent);
        } else if (coroutine->object.state != COROUTINE_FRESH || sent != RAISED ||
                   machine->types[coroutine->object.type]->takes_early_throw) {
            coroutine->object.state = COROUTINE_ACTIVE;
            sent = machine->types[coroutine->object.type]->resume(machine, coroutine, sent);
        }
        if (sent == SUSPENDED)
            return sent;
        if (sent == ENTERED) {
            sent = machine->sent;
            continue;
        }
        // A frame may have been moved by a collection.
        coroutine = machine->running;
        Ref caller = coroutine_leave(coroutine);
        if (!caller || coroutine == last)
            return sent;
        machine->running = heap_at(machine, caller);
    }
}

APART Value frame_send(Machine *machine, Frame *frame, Value sent) {
    Coroutine *outer = machine->running;
    machine_nest(machine);
    coroutine_enter(machine, &frame->coroutine, sent);
    Value outcome = coroutines_run(machine, &frame->coroutine, sent);
    if (outcome == SUSPENDED)
        machine_refuse(machine, "a generator that is stepped by hand waits for the loop");
    machine->nesting--;
    machine->running = outer;
    return outcome;
}

APART Value frame_call(Machine *machine, Frame *frame) {
    switch (machine->code->routines[frame_function(machine, frame)].kind) {
    case FUNCTION_PLAIN:
        return frame_send(machine, frame, NONE);
    case FUNCTION_COROUTINE:
        return value_of(machine, frame);
    default:
        return generator_new(machine, frame);
    }
}

APART Value coroutine_close(Machine *machine, Value value) {
    if (!is_coroutine(machine, value))
        return raise_worded(machine, CLASS_ATTRIBUTE_ERROR, ON_CPYTHON,
                            "'%s' object has no attribute 'close'", type_name_of(machine, value));
    Coroutine *coroutine = object_of(machine, value);
    if (coroutine->object.state == COROUTINE_ACTIVE)
        return coroutine_close_begun(machine, value);
    coroutine->object.state = COROUTINE_FINISHED;
    return NONE;
}

static NATIVE(close_coroutine) {
    return coroutine_close(machine, args[0]);
}

const Method coroutine_methods[] = {
    {"close", close_coroutine, "", ON_ALL},
    {"send", coroutine_method_send, "/ value", ON_ALL},
    {"throw", coroutine_method_throw, "/ type value= traceback=", ON_ALL},
    {0},
};

typedef struct Awaiting {
    Coroutine coroutine;
    Value awaitable;
} Awaiting;

static Value resume_awaiting(Machine *machine, Coroutine *self, Value sent) {
    return self->object.flags++ ? sent : await_value(machine, ((Awaiting *)self)->awaitable);
}

const Type awaiting_type = {
    .id = TYPE_AWAITING,
    COROUTINE_TYPE("_wrap_awaitable", resume_awaiting),
    .fixed = {.size = sizeof(Awaiting),
              .refs = COROUTINE_REFS,
              .values = FIELD(Awaiting, awaitable)},
};

Value coroutine_awaiting(Machine *machine, Value awaitable) {
    Awaiting *awaiting = heap_new(machine, TYPE_AWAITING, sizeof *awaiting);
    awaiting->awaitable = awaitable;
    return value_of(machine, awaiting);
}
