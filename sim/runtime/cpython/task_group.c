#include "runtime/cpython/describe.h"
#include "vm/core/call.h"
#include "vm/objects/classes/class.h"

enum {
    ENTERED_GROUP = 1,
    EXITING = 2,
    ABORTING = 4,
    PARENT_CANCELLED = 8,
    CANCEL_ON_ENTER = 16,
    OUT_OF_ORDER = 32, // an eager task added others before it joined itself
};

typedef struct Group {
    Object object;
    Ref parent;
    Ref tasks;  // those without TASK_IN_GROUP have left it
    Ref errors; // TYPE_VALUES
    Ref emptied;
    Ref fatal;    // a KeyboardInterrupt or SystemExit
    Ref instance; // of a subclass
    uint32_t task_count;
    SiteId site;
} Group;

// `object.flags` is 1 once it waits.
typedef struct GroupExit {
    Coroutine coroutine;
    Ref group;
    Ref exception; // of the block
    Ref passing;   // the CancelledError that is to come out
    Ref latest;    // the last CancelledError that came while it waited
} GroupExit;

NATIVE(asyncio_task_group) {
    return value_of(machine, heap_new(machine, TYPE_ASYNCIO_GROUP, sizeof(Group)));
}

static bool has(const Group *group, uint16_t flag) {
    return group->object.flags & flag;
}

// `why` is the exception that brings it about, or NONE.
static Cancel *group_cancel_new(Machine *machine, const Group *group, Value why) {
    Cancel *cancel = why == NONE ? cancel_new(machine, ORIGIN_GROUP, NULL, machine_site(machine), 0)
                                 : cancel_passed_on(machine, why, ORIGIN_GROUP);
    cancel->requester = group->parent;
    cancel->scope = ref_of(machine, group);
    cancel->site = why == NONE && cancel->site ? cancel->site : group->site;
    return cancel;
}

// The unfinished children as a TYPE_REFS, in the order in which a set gives them.
APART static Ref children_in_walk_order(Machine *machine, const Group *group) {
    Ref unfinished = 0;
    for (uint32_t i = 0; i < vector_length(machine, group->tasks); i++) {
        const Waitable *task = heap_at(machine, refs_in(machine, group->tasks)[i]);
        if (!future_is_done(task))
            values_push(machine, &unfinished, value_of(machine, task));
    }
    members_in_walk_order(machine, values_in(machine, unfinished),
                          vector_length(machine, unfinished));
    Ref ordered = 0;
    for (uint32_t i = 0; i < vector_length(machine, unfinished); i++)
        refs_push(machine, &ordered, object_of(machine, values_in(machine, unfinished)[i]));
    return ordered;
}

// These three return NONE or RAISED.
static Value cancel_children(Machine *machine, Group *group, Value why) {
    group->object.flags |= ABORTING;
    Ref children = machine->chooser || has(group, OUT_OF_ORDER)
                       ? children_in_walk_order(machine, group)
                       : group->tasks;
    const Ref *child = refs_in(machine, children);
    for (uint32_t left = vector_length(machine, children); left; left--, child++)
        if (!future_is_done(heap_at(machine, *child)) &&
            task_cancel(machine, heap_at(machine, *child), group_cancel_new(machine, group, why)) ==
                RAISED)
            return RAISED;
    return NONE;
}

APART static Value abort_group(Machine *machine, Group *group, Value why) {
    Value method = override_in(machine, group->instance, "_abort");
    if (method == UNBOUND)
        return cancel_children(machine, group, why);
    return call_value(machine, method, NULL, 0, UNBOUND) == RAISED ? RAISED : NONE;
}

APART static Value abort_with_parent(Machine *machine, Group *group, Value why) {
    if (abort_group(machine, group, why) == RAISED)
        return RAISED;
    group->object.flags |= PARENT_CANCELLED;
    return task_cancel(machine, heap_at(machine, group->parent),
                       group_cancel_new(machine, group, why)) == RAISED
               ? RAISED
               : NONE;
}

static void discard(Machine *machine, Group *group, Waitable *task) {
    task->object.flags &= (uint16_t)~TASK_IN_GROUP;
    group->task_count--;
    // A search must not tell states apart by who has left.
    if (!machine->chooser && vector_length(machine, group->tasks) <= 2 * group->task_count + 8)
        return;
    Ref *tasks = refs_in(machine, group->tasks);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < vector_length(machine, group->tasks); i++)
        if (((const Object *)heap_at(machine, tasks[i]))->flags & TASK_IN_GROUP)
            tasks[kept++] = tasks[i];
    vector_truncate(machine, group->tasks, kept);
}

RARE static Value report_late_error(Machine *machine, const Group *group, const Waitable *task) {
    if (loop_of(machine)->exception_handler == UNBOUND)
        return NONE;
    size_t start = machine->scratch->len;
    describe_field(machine, "Task ", value_of(machine, task), machine->scratch);
    describe_field(machine, " has errored out but its parent task ",
                   value_at(machine, group->parent), machine->scratch);
    g_string_append(machine->scratch, " is already completed");
    return loop_report(machine, loop_of(machine), string_from_scratch(machine, start), task->result,
                       "task", value_of(machine, task));
}

HOT CALLBACK(group_on_child_done) {
    Group *group = target;
    Waitable *task = argument;
    discard(machine, group, task);
    if (group->emptied && !group->task_count)
        future_release(machine, heap_at(machine, group->emptied), VALUE_TRUE);
    if (task->object.state != FUTURE_RAISED)
        return NONE;
    Value error = future_take(machine, task);
    values_push(machine, &group->errors, error);
    if (!group->fatal && ends_the_loop(machine, error))
        group->fatal = payload_of(error);
    if (future_is_done(heap_at(machine, group->parent)))
        return report_late_error(machine, group, task);
    if (has(group, ABORTING | PARENT_CANCELLED))
        return NONE;
    return abort_with_parent(machine, group, error);
}

static NATIVE(cancel_group) {
    Group *group = object_of(machine, args[0]);
    if (!has(group, ENTERED_GROUP))
        group->object.flags |= CANCEL_ON_ENTER;
    else if (!has(group, ABORTING) && (!has(group, EXITING) || group->task_count))
        return abort_with_parent(machine, group, NONE);
    return NONE;
}

HOT static NATIVE(create_task) {
    Group *group = object_of(machine, args[0]);
    const char *problem = !has(group, ENTERED_GROUP)                  ? " has not been entered"
                          : has(group, EXITING) && !group->task_count ? " is finished"
                          : has(group, ABORTING)                      ? " is shutting down"
                                                                      : NULL;
    if (problem) {
        if (behaves(machine, GROUP_CLOSES_A_REFUSED_COROUTINE) && !is_unknown(args[1]) &&
            coroutine_close(machine, args[1]) == RAISED)
            return RAISED;
        return raise_about(machine, CLASS_RUNTIME_ERROR, "TaskGroup ", args[0], problem);
    }
    Value made = task_create_from(machine, args + 1);
    if (made == RAISED)
        return RAISED;
    Waitable *task = future_in(machine, made);
    task->object.flags |= TASK_IN_GROUP;
    if (((const Task *)task)->serial != machine->state.tasks_made)
        group->object.flags |= OUT_OF_ORDER;
    refs_push(machine, &group->tasks, task);
    group->task_count++;
    future_add_callback(machine, task, CALLBACK_GROUPED, group);
    // An eager task may have cancelled the group.
    if (has(group, ABORTING) && behaves(machine, GROUP_CAN_BE_CANCELLED) &&
        future_cancel(machine, task, group_cancel_new(machine, group, NONE)) == RAISED)
        return RAISED;
    return made;
}

HOT static Value enter_group(Machine *machine, Value self) {
    Group *group = object_of(machine, self);
    if (has(group, ENTERED_GROUP))
        return raise_about(machine, CLASS_RUNTIME_ERROR, "TaskGroup ", self,
                           " has already been entered");
    if (!machine->task)
        return raise_about(machine, CLASS_RUNTIME_ERROR, "TaskGroup ", self,
                           " cannot determine the parent task");
    group->object.flags |= ENTERED_GROUP;
    group->parent = ref_of(machine, machine->task);
    group->site = machine_site(machine);
    if (has(group, CANCEL_ON_ENTER))
        TRY(cancel_group(machine, &self, 1));
    return group->instance ? value_at(machine, group->instance) : self;
}

HOT static Value exit_group(Machine *machine, Value self, Value exception) {
    GroupExit *exit = heap_new(machine, TYPE_ASYNCIO_GROUP_EXIT, sizeof *exit);
    exit->group = payload_of(self);
    exit->exception = exception == NONE ? 0 : payload_of(exception);
    return coroutine_enter(machine, &exit->coroutine, NONE);
}

static void take_back_cancel(Machine *machine, const Group *group, GroupExit *exit) {
    if (!has(group, PARENT_CANCELLED))
        return;
    if (task_uncancel(machine, heap_at(machine, group->parent)) == 0)
        exit->passing = 0;
    else if (!exit->passing && behaves(machine, GROUP_CAN_BE_CANCELLED))
        exit->passing = exit->latest;
}

static Value begin_exit(Machine *machine, Group *group, GroupExit *exit) {
    group->object.flags |= EXITING;
    Value exception = exit->exception ? value_at(machine, exit->exception) : NONE;
    if (exit->exception && !group->fatal && ends_the_loop(machine, exception))
        group->fatal = exit->exception;
    if (counts_as_cancel(machine, exception))
        exit->passing = exit->exception;
    if (!behaves(machine, GROUP_UNCANCELS_AFTER_WAITING))
        take_back_cancel(machine, group, exit);
    return exit->exception && !has(group, ABORTING) ? abort_group(machine, group, exception) : NONE;
}

// The errors come out in place of a CancelledError, so the cancel behind it is owed again.
static void displace_cancel(Machine *machine, const Group *group, const GroupExit *exit) {
    CPythonTask *parent = heap_at(machine, group->parent);
    if (exit->passing && parent->task.waitable.cancel)
        parent->task.cancel_pending = true;
    if (!parent->cancelling || !behaves(machine, GROUP_CANCELS_AGAIN_AFTER_ERRORS))
        return;
    // As uncancel() and then cancel() on a running task.
    Cancel *again = group_cancel_new(machine, group, NONE);
    if (parent->task.waitable.cancel) {
        parent->task.cancel_pending = true;
        again->target = group->parent;
    } else {
        cancel_request(machine, again, &parent->task);
    }
    parent->task.waitable.object.flags |= TASK_MUST_CANCEL;
    parent->armed = ref_of(machine, again);
}

APART static Value raise_errors(Machine *machine, const Group *group, const GroupExit *exit) {
    displace_cancel(machine, group, exit);
    const Value *errors = values_in(machine, group->errors);
    uint32_t count = vector_length(machine, group->errors);
    if (count == 1 && behaves(machine, GROUP_CAN_BE_CANCELLED) &&
        payload_of(errors[0]) == exit->exception &&
        exception_is_a(machine, errors[0], CLASS_GENERATOR_EXIT))
        return raise_value(machine, errors[0]);
    Value all = exception_group_new(machine, "unhandled errors in a TaskGroup",
                                    sequence_new(machine, TYPE_LIST, errors, count));
    Exception *exception = object_of(machine, all);
    exception->site = group->site;
    exception->seen_by = group->parent;
    exception->last_event = event_emit(
        machine, (Event){.kind = EVENT_RAISED,
                         .task = machine->task,
                         .site = group->site,
                         .subject = all,
                         .cause = ((const Exception *)object_of(machine, errors[0]))->last_event});
    return raise_value(machine, all);
}

static Value finish_exit(Machine *machine, Group *group, GroupExit *exit) {
    if (group->fatal)
        return raise_value(machine, value_at(machine, group->fatal));
    if (behaves(machine, GROUP_UNCANCELS_AFTER_WAITING))
        take_back_cancel(machine, group, exit);
    // The block's own exception is no new delivery, whoever else has seen it meanwhile.
    if (exit->exception)
        ((Exception *)heap_at(machine, exit->exception))->seen_by = ref_of(machine, machine->task);
    if (exit->passing && !group->errors)
        return raise_value(machine, value_at(machine, exit->passing));
    cancel_withdraw(machine, heap_at(machine, group->parent), group);
    if (exit->exception && !counts_as_cancel(machine, value_at(machine, exit->exception)))
        values_push(machine, &group->errors, value_at(machine, exit->exception));
    return group->errors ? raise_errors(machine, group, exit)
                         : boolean_value(behaves(machine, GROUP_CAN_BE_CANCELLED));
}

HOT static Value resume_exit(Machine *machine, Coroutine *self, Value sent) {
    GroupExit *exit = (GroupExit *)self;
    Group *group = heap_at(machine, exit->group);
    if (!self->object.flags) {
        self->object.flags = true;
        sent = begin_exit(machine, group, exit);
    } else if (sent == RAISED) {
        exit->latest = payload_of(machine->exception);
        if (!has(group, ABORTING))
            exit->passing = exit->latest;
        sent = has(group, ABORTING) ? NONE : abort_group(machine, group, machine->exception);
    }
    group->emptied = 0;
    if (sent == RAISED)
        return RAISED;
    if (!group->task_count)
        return finish_exit(machine, group, exit);
    Waitable *emptied = future_new(machine);
    group->emptied = ref_of(machine, emptied);
    return future_await(machine, emptied);
}

static const Group *self_of(const Machine *machine, const Value *args) {
    return object_of(machine, args[0]);
}

static NATIVE(tasks) {
    Ref all = self_of(machine, args)->tasks;
    Value members = list_new(machine);
    for (uint32_t i = 0; i < vector_length(machine, all); i++)
        if (((const Object *)heap_at(machine, refs_in(machine, all)[i]))->flags & TASK_IN_GROUP)
            sequence_push(machine, members, value_at(machine, refs_in(machine, all)[i]));
    return set_from(machine, members);
}

static NATIVE(parent_task) {
    return value_or_none(machine, self_of(machine, args)->parent);
}

static NATIVE(is_entered) {
    return boolean_value(has(self_of(machine, args), ENTERED_GROUP));
}

static NATIVE(is_exiting) {
    return boolean_value(has(self_of(machine, args), EXITING));
}

static NATIVE(is_aborting) {
    return boolean_value(has(self_of(machine, args), ABORTING));
}

static NATIVE(abort_children) {
    return cancel_children(machine, object_of(machine, args[0]), NONE);
}

static void adopt(Machine *machine, Value self, Value instance) {
    ((Group *)object_of(machine, self))->instance = payload_of(instance);
}

static Value describe(Machine *machine, Value self, GString *out) {
    const Group *group = object_of(machine, self);
    bool has_exited = has(group, EXITING) && !group->task_count && !group->emptied;
    g_string_append(out, "<TaskGroup");
    if (group->task_count)
        g_string_append_printf(out, " tasks=%u", group->task_count);
    if (group->errors && !has_exited)
        g_string_append_printf(out, " errors=%u", vector_length(machine, group->errors));
    g_string_append(out, has(group, ABORTING)        ? " cancelling>"
                         : has(group, ENTERED_GROUP) ? " entered>"
                                                     : ">");
    return NONE;
}

static const Method group_methods[] = {
    {"create_task", create_task, CREATE_TASK_SIGNATURE, ON_CPYTHON},
    {"_tasks", tasks, NULL, ON_CPYTHON},
    {"_parent_task", parent_task, NULL, ON_CPYTHON},
    {"_entered", is_entered, NULL, ON_CPYTHON},
    {"_exiting", is_exiting, NULL, ON_CPYTHON},
    {"_aborting", is_aborting, NULL, ON_CPYTHON},
    {"_abort", abort_children, "", ON_CPYTHON},
    {"cancel", cancel_group, "", GROUP_CAN_BE_CANCELLED},
    {0},
};

const Type asyncio_group_type = {
    .id = TYPE_ASYNCIO_GROUP,
    .name = "TaskGroup",
    .fixed = {.size = sizeof(Group),
              .refs = FIELD(Group, parent) | FIELD(Group, tasks) | FIELD(Group, errors) |
                      FIELD(Group, emptied) | FIELD(Group, fatal) | FIELD(Group, instance),
              .unordered = FIELD(Group, tasks)},
    .methods = group_methods,
    .describe = describe,
    .adopt = adopt,
    .async_enter = enter_group,
    .async_exit = exit_group,
};

const Type asyncio_group_exit_type = {
    .id = TYPE_ASYNCIO_GROUP_EXIT,
    COROUTINE_TYPE("__aexit__", resume_exit),
    .fixed = {.size = sizeof(GroupExit),
              .refs = COROUTINE_REFS | FIELD(GroupExit, group) | FIELD(GroupExit, exception) |
                      FIELD(GroupExit, passing) | FIELD(GroupExit, latest)},
};

Ref group_exit_tasks(const Machine *machine, const Coroutine *exit) {
    return ((const Group *)heap_at(machine, ((const GroupExit *)exit)->group))->tasks;
}
