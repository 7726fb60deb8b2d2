// Making a task: by its class, by create_task, or by the loop's factory.
#include "runtime/cpython/context.h"
#include "runtime/cpython/describe.h"
#include "vm/core/call.h"
#include "vm/core/frame.h"
#include "vm/objects/classes/class.h"

const Type asyncio_task_extra_type = {
    .id = TYPE_ASYNCIO_TASK_EXTRA,
    .name = "MISSING",
    .fixed = {.size = sizeof(TaskExtra),
              .refs = FIELD(TaskExtra, context) | FIELD(TaskExtra, instance),
              .values = FIELD(TaskExtra, name) | FIELD(TaskExtra, coroutine)},
};

TaskExtra *task_extra(Machine *machine, CPythonTask *task) {
    if (!task->extra)
        task->extra =
            ref_of(machine, heap_new(machine, TYPE_ASYNCIO_TASK_EXTRA, sizeof(TaskExtra)));
    return heap_at(machine, task->extra);
}

// What a task can run in place of something that is no coroutine; NULL if it raised.
RARE static Coroutine *coroutine_in_place_of(Machine *machine, Value given) {
    if (acts_as_coroutine(machine, given))
        return object_of(machine, coroutine_awaiting(machine, given));
    if (asyncio_takes_for_coroutine(machine, given))
        return generator_as_coroutine(machine, given);
    raise_about(machine, CLASS_TYPE_ERROR, "a coroutine was expected, got ", given, "");
    return NULL;
}

RARE static void keep_extras(Machine *machine, CPythonTask *task, Value coroutine,
                             const TaskOptions *options) {
    Ref context = context_given(machine, options->context);
    if (context)
        task_extra(machine, task)->context = context;
    if (program_uses(machine, USES_COROUTINES))
        task_extra(machine, task)->coroutine = coroutine;
}

// Task(), on the selected loop.
static Value construct(Machine *machine, Value given, const TaskOptions *options) {
    Coroutine *coroutine = G_LIKELY(is_coroutine(machine, given))
                               ? object_of(machine, given)
                               : coroutine_in_place_of(machine, given);
    Value eager = options->eager == UNBOUND ? VALUE_FALSE : truth_of(machine, options->eager);
    if (!coroutine || eager == RAISED || loop_require_open(machine, loop_of(machine)) == RAISED)
        return RAISED;
    CPythonTask *task = future_of_type(machine, TYPE_TASK, sizeof *task);
    uint16_t named = is_absent(options->name) ? 0 : TASK_NAMED;
    if (!named || options->is_named_late)
        task->number = ++loop_of(machine)->shared.tasks_numbered;
    else
        task->task.waitable.object.flags = named;
    if (options->context != UNBOUND || !context_is_empty(machine) ||
        program_uses(machine, USES_COROUTINES))
        keep_extras(machine, task, given, options);
    task->task.internal = options->internal;
    task_begin(machine, &task->task, coroutine, task_name_for(machine, coroutine, options->name));
    if (eager == VALUE_TRUE && loop_is_running(machine))
        TRY(task_start_eagerly(machine, task));
    else
        loop_call_soon(machine, CALLBACK_STEP, task, NULL);
    task->task.waitable.object.flags |= named;
    return value_of(machine, task);
}

static void put_keyword(Machine *machine, Value keywords, const char *name, Value value) {
    if (value != UNBOUND)
        item_set(machine, keywords, string_named(machine, name), value);
}

static Value call_factory(Machine *machine, Value coroutine, const TaskOptions *options) {
    const Loop *loop = loop_of(machine);
    bool passes_all = behaves(machine, FACTORIES_ARE_GIVEN_NAMES);
    Value keywords = dict_new(machine);
    put_keyword(machine, keywords, "name", passes_all ? options->name : UNBOUND);
    put_keyword(machine, keywords, "context",
                passes_all || options->context != NONE ? options->context : UNBOUND);
    put_keyword(machine, keywords, "eager_start", options->eager);
    Value task = call_value(machine, loop->task_factory,
                            (Value[]){value_of(machine, loop), coroutine}, 2, keywords);
    TRY(task);
    if (!has_type(native_of(machine, task), TYPE_TASK))
        machine_refuse(machine, "a task factory that gives a %s is not modelled",
                       type_name_of(machine, task));
    if (!passes_all && !is_absent(options->name))
        TRY(task_method_set_name(machine, (Value[]){native_of(machine, task), options->name}, 2));
    return task;
}

APART static Value create_by_factory(Machine *machine, Value coroutine,
                                     const TaskOptions *options) {
    TRY(loop_require_open(machine, loop_of(machine)));
    bool passes_name = behaves(machine, FACTORIES_ARE_GIVEN_NAMES);
    TaskOptions eager = *options;
    eager.is_named_late = !passes_name;
    eager.eager = options->eager == UNBOUND ? VALUE_TRUE : options->eager;
    Value task =
        loop_of(machine)->task_factory == VALUE_OF(TYPE_BUILTIN, BUILTIN_EAGER_TASK_FACTORY)
            ? construct(machine, coroutine, &eager)
            : call_factory(machine, coroutine, options);
    // 3.13 names a factory's task even if it was given no name.
    if (task != RAISED && !passes_name && behaves(machine, TASKS_ARE_MADE_WITH_THEIR_NAMES) &&
        is_absent(options->name) && program_uses(machine, USES_NAMES))
        task_method_set_name(machine, (Value[]){native_of(machine, task), NONE}, 2);
    return task;
}

HOT Value task_create(Machine *machine, Value coroutine, const TaskOptions *options) {
    return loop_of(machine)->task_factory == UNBOUND
               ? construct(machine, coroutine, options)
               : create_by_factory(machine, coroutine, options);
}

Waitable *task_create_internal(Machine *machine, Coroutine *coroutine) {
    Value task =
        task_create(machine, value_of(machine, coroutine), &(TaskOptions){.internal = true});
    return task == RAISED ? NULL : future_in(machine, task);
}

// `args` begin with the coroutine. `eager_on` are the versions that take eager_start here.
static inline Value check_keywords(Machine *machine, const Value *args, RuntimeSet eager_on) {
    if (args[2] == UNBOUND && args[3] == UNBOUND)
        return NONE;
    TRY(keyword_since(machine, args[2], SINCE_3_11, "context"));
    return keyword_since(machine, args[3], eager_on, "eager_start");
}

Value task_create_from(Machine *machine, const Value *args) {
    TRY(check_keywords(machine, args, CREATE_TASK_TAKES_EAGER_START));
    return task_create(
        machine, args[0],
        &(TaskOptions){.name = args[1],
                       .context = args[2],
                       .eager = args[3],
                       .is_named_late = !behaves(machine, TASKS_ARE_MADE_WITH_THEIR_NAMES)});
}

HOT NATIVE(asyncio_create_task) {
    return loop_require_running(machine) == RAISED ? RAISED : task_create_from(machine, args);
}

typedef Value Maker(Machine *machine, Value coroutine, const TaskOptions *options);

static Value make_on(Machine *machine, Value given_loop, Maker *make, const Value *args) {
    Loop *loop = loop_given(machine, given_loop);
    if (!loop)
        return RAISED;
    Loop *outer = loop_select(machine, loop);
    Value task = make(machine, args[0],
                      &(TaskOptions){.name = args[1], .context = args[2], .eager = args[3]});
    loop_resume(machine, outer);
    return task;
}

NATIVE(loop_create_task) {
    TRY(check_keywords(machine, args + 1, SINCE_3_13));
    return make_on(machine, args[0], task_create, args + 1);
}

NATIVE(asyncio_task) {
    TRY(check_keywords(machine, args, SINCE_3_12));
    return make_on(machine, args[4], construct, args);
}

NATIVE(asyncio_eager_task_factory) {
    TRY(check_keywords(machine, args + 1, CREATE_TASK_TAKES_EAGER_START));
    return make_on(machine, args[0], construct,
                   (Value[]){args[1], args[2], args[3], args[4] == UNBOUND ? VALUE_TRUE : args[4]});
}
