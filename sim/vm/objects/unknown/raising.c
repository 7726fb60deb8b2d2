// Unknown code may raise whatever the handlers around it are there for.
#include "vm/core/answer.h"
#include "vm/core/frame.h"
#include "vm/objects/unknown/unknown.h"

enum {
    USUAL_CLASSES = 8,
    MAX_CLASSES = 64, // under a doubt
};

typedef struct Candidates {
    Machine *machine;
    Value family; // UNBOUND for any class
    Value classes[MAX_CLASSES];
    uint32_t count;
    uint32_t room;
    bool timeout_is_explained; // by an await in the `try` around this plain call
} Candidates;

static Value builtin_class(ExceptionId id) {
    return VALUE_OF(TYPE_EXCEPTION_CLASS, id);
}

// SystemExit, or the program's own class that derives straight from BaseException.
static bool is_exit(const Machine *machine, Value class) {
    return class == builtin_class(CLASS_SYSTEM_EXIT) ||
           (has_type(class, TYPE_CLASS) &&
            sequence_count(machine, class_of(machine, class)->order) > 1 &&
            sequence_values(machine, class_of(machine, class)->order)[1] ==
                builtin_class(CLASS_BASE_EXCEPTION));
}

static bool is_plain_group(Value class) {
    return class == builtin_class(CLASS_EXCEPTION_GROUP) ||
           class == builtin_class(CLASS_BASE_EXCEPTION_GROUP);
}

// Cancels and Ctrl-C come by the search's own means, and the program's own group needs members.
static bool can_be_raised(const Candidates *candidates, Value class) {
    const Machine *machine = candidates->machine;
    if (candidates->family != UNBOUND)
        return is_class(class) && class_derives(machine, class, candidates->family);
    if (is_unknown(class))
        return true;
    if (class == builtin_class(CLASS_TIMEOUT_ERROR) && candidates->timeout_is_explained)
        return false;
    if (candidates->room == MAX_CLASSES && (is_exit(machine, class) || is_plain_group(class)))
        return true;
    return is_class(class) && class_derives(machine, class, builtin_class(CLASS_EXCEPTION)) &&
           !class_derives(machine, class, builtin_class(CLASS_BASE_EXCEPTION_GROUP));
}

static void add_class(Candidates *candidates, Value class) {
    if (class == builtin_class(CLASS_BASE_EXCEPTION))
        class = builtin_class(CLASS_EXCEPTION);
    for (uint32_t i = 0; i < candidates->count; i++)
        if (candidates->classes[i] == class)
            return;
    if (candidates->count < candidates->room && can_be_raised(candidates, class))
        candidates->classes[candidates->count++] = class;
}

static void add_classes(Candidates *candidates, Value classes) {
    bool several = has_type(classes, TYPE_TUPLE);
    for (uint32_t i = 0; i < (several ? sequence_count(candidates->machine, classes) : 1); i++)
        add_class(candidates, several ? sequence_values(candidates->machine, classes)[i] : classes);
}

static Value peek_attribute(Machine *machine, Value owner, Value name) {
    Value attributes = is_unknown(owner) ? unknown_of(machine, owner)->attributes
                       : has_type(owner, TYPE_INSTANCE)
                           ? ((Instance *)object_of(machine, owner))->attributes
                           : UNBOUND;
    Value found = attributes == UNBOUND ? UNBOUND : table_get(machine, attributes, name);
    if (found != UNBOUND)
        return found;
    if (is_unknown(owner)) {
        found = unknown_member(machine, owner, unknown_label(machine, owner), name);
        attribute_set_named(machine, owner, name, found);
        return found;
    }
    const Class *class =
        has_type(owner, TYPE_CLASS) ? class_of(machine, owner) : user_class_of(machine, owner);
    return class ? class_find(machine, class, name, UNBOUND) : UNBOUND;
}

// The value of a handler's expression, or UNBOUND if that would run any code.
static Value peek(Machine *machine, const Frame *frame, const Node *node) {
    switch (node->kind) {
    case NODE_EXCEPTION:
        return builtin_class(exception_class_on(machine->runtime_id, node->index));
    case NODE_GLOBAL:
        return values_in(machine, machine->state.globals)[node->index];
    case NODE_LOCAL:
        g_assert(frame); // the classes that a program tests for have no local among them
        for (uint32_t level = 0; level < node->depth; level++)
            frame = heap_at(machine, frame->outer);
        return frame->slots[node->index];
    case NODE_ATTRIBUTE:
        return peek_attribute(machine, peek(machine, frame, node->first),
                              symbol_value(node->symbol));
    case NODE_CONDITIONAL:
        if (node->first->kind != NODE_RUNS_ON)
            return UNBOUND;
        return peek(machine, frame,
                    machine_is_on(machine, node->first->index) ? node->second : node->third);
    default:
        return UNBOUND;
    }
}

static void add_named(Candidates *candidates, const Frame *frame, const Node *node) {
    if (!node)
        add_class(candidates, builtin_class(CLASS_EXCEPTION));
    else if (node->kind != NODE_TUPLE)
        add_classes(candidates, peek(candidates->machine, frame, node));
    for (uint32_t i = 0; node && node->kind == NODE_TUPLE && i < node->items.count; i++)
        add_named(candidates, frame, node->items.at[i]);
}

static bool any_awaits(Nodes nodes);

static bool awaits(const Node *node) {
    return node && (node->kind == NODE_AWAIT || node->kind == NODE_ASYNC_WITH ||
                    node->kind == NODE_ASYNC_FOR || awaits(node->first) || awaits(node->second) ||
                    any_awaits(node->items) || any_awaits(node->body));
}

static bool any_awaits(Nodes nodes) {
    for (uint32_t i = 0; i < nodes.count; i++)
        if (awaits(nodes.at[i]))
            return true;
    return false;
}

// What a manager swallows, or what a test's `raises` waits for.
static Value expected_by(Machine *machine, Value manager) {
    return has_type(manager, TYPE_INSTANCE)
               ? table_get(machine, ((const Instance *)object_of(machine, manager))->attributes,
                           string_named(machine, "_expects_"))
               : suppressed_by(machine, manager);
}

static void add_block(Candidates *candidates, const Block *block) {
    const Node *node = block->region->node;
    if (block->region->kind == REGION_WITH)
        add_classes(candidates,
                    expected_by(candidates->machine, block_owner(candidates->machine, block)));
    if (block->region->kind != REGION_CATCH || node->kind == NODE_HANDLER)
        return;
    candidates->timeout_is_explained =
        candidates->machine->running->object.type == TYPE_FRAME && any_awaits(node->body);
    for (uint32_t i = 0; i < node->items.count; i++)
        add_named(candidates, (const Frame *)block->coroutine, node->items.at[i]->first);
}

static void add_blocks(Candidates *candidates, const Coroutine *innermost) {
    for (Block block = {0}; block_next(candidates->machine, innermost, &block);)
        if (block.region)
            add_block(candidates, &block);
}

static bool is_in_task_group(const Machine *machine, const Task *task) {
    for (Block block = {0}; block_next(machine, task_innermost(machine, task), &block);)
        if (block.region && is_object(block_owner(machine, &block)) &&
            strcmp(type_name_of(machine, block_owner(machine, &block)), "TaskGroup") == 0)
            return true;
    return false;
}

// Its creator, if an error of this task would come out there; else NULL.
static const Task *task_waiting_for(const Machine *machine, const Task *task) {
    const Task *creator = heap_at_or_null(machine, task->creator);
    if (!creator || creator->finished || task->unwanted)
        return NULL;
    bool gathers = creator->awaited &&
                   strstr(type_name_of(machine, value_at(machine, creator->awaited)), "Gather");
    return task->implicit || gathers || creator->awaited == ref_of(machine, task) ||
                   is_in_task_group(machine, creator)
               ? creator
               : NULL;
}

// Its constructor is not run, since nobody knows the arguments.
static Value raise_guessed(Machine *machine, Value class, const char *label) {
    if (is_plain_group(class)) {
        raise_guessed(machine, builtin_class(CLASS_EXCEPTION), label);
        Value members = sequence_new(machine, TYPE_LIST, &machine->exception, 1);
        Value group = exception_group_new(machine, label, members);
        ((Object *)object_of(machine, group))->state = EXCEPTION_GUESSED;
        return raise_value(machine, group);
    }
    Value reason = unknown_labelled(machine, label);
    Value exception = exception_create(
        machine, is_unknown(class) ? builtin_class(CLASS_EXCEPTION) : class, &reason, 1);
    Exception *raised = object_of(machine, exception);
    raised->class = class;
    raised->object.state = EXCEPTION_GUESSED;
    return raise_value(machine, exception);
}

Value raise_for_handler(Machine *machine, const Frame *frame, const Node *handler) {
    Candidates named = {.machine = machine, .family = UNBOUND, .room = 1};
    add_named(&named, frame, handler->first);
    return named.count ? raise_guessed(machine, named.classes[0], "an error") : DECLINED;
}

static void add_handled(Candidates *candidates) {
    Machine *machine = candidates->machine;
    add_blocks(candidates, machine->running);
    for (const Task *task = machine->task; task && (task = task_waiting_for(machine, task));)
        add_blocks(candidates, task_innermost(machine, task));
}

// An error is also seen by `task.exception()`, an `__aexit__`, or a test within a wide handler.
static void add_tested(Candidates *candidates) {
    Nodes tested = candidates->machine->program->tested_classes;
    add_class(candidates, builtin_class(CLASS_EXCEPTION));
    for (uint32_t i = 0; i < tested.count; i++)
        add_named(candidates, NULL, tested.at[i]);
}

// What the handlers name, but for those that take anything.
static void add_particular(Candidates *candidates) {
    Candidates named = {.machine = candidates->machine, .family = UNBOUND, .room = MAX_CLASSES};
    add_handled(&named);
    candidates->family = UNBOUND;
    for (uint32_t i = 0; i < named.count; i++)
        if (named.classes[i] != builtin_class(CLASS_EXCEPTION))
            add_class(candidates, named.classes[i]);
}

static Value raise_one_or_none(const Candidates *candidates, const char *label) {
    Machine *machine = candidates->machine;
    uint32_t option = guess(machine, CHOICE_RAISES, candidates->count + 1);
    if (option == 0)
        return NONE;
    Value class = candidates->classes[option - 1];
    tell_surprise(machine, "%s raises %s", label, class_name(machine, class));
    return raise_guessed(machine, class, label);
}

static Value guess_raising(Machine *machine, const char *label, Value family, Doubt doubt) {
    if (!may_guess(machine))
        return NONE;
    bool is_doubted = chooser_doubts(machine, doubt);
    Candidates candidates = {
        .machine = machine, .family = family, .room = is_doubted ? MAX_CLASSES : USUAL_CLASSES};
    add_handled(&candidates);
    // Every call reads an attribute first, and that is not where it fails.
    if (is_doubted && family != UNBOUND && family != builtin_class(CLASS_ATTRIBUTE_ERROR))
        add_class(&candidates, family);
    if (is_doubted)
        (family == UNBOUND ? add_tested : add_particular)(&candidates);
    return raise_one_or_none(&candidates, label);
}

Value guess_failure(Machine *machine, const char *label, ExceptionId family) {
    return guess_raising(machine, label,
                         family == CLASS_EXCEPTION ? UNBOUND : builtin_class(family),
                         DOUBT_CALL_ERRORS);
}

Value unknown_call_end(Machine *machine, Value label) {
    return guess_raising(machine, string_text(machine, label), UNBOUND, DOUBT_ERRORS);
}

Value guess_named_failure(Machine *machine, const char *label) {
    if (!chooser_doubts(machine, DOUBT_CALL_ERRORS))
        return NONE;
    Candidates named = {.machine = machine, .room = MAX_CLASSES};
    add_particular(&named);
    return raise_one_or_none(&named, label);
}

bool is_error_expected(Machine *machine, ExceptionId id) {
    if (!may_guess(machine) || !has_latest_rules(machine) || is_in_model(machine))
        return false;
    Candidates named = {.machine = machine, .room = MAX_CLASSES};
    add_particular(&named);
    for (uint32_t i = 0; i < named.count; i++)
        if (class_derives(machine, builtin_class(id), named.classes[i]))
            return true;
    return chooser_doubts(machine, DOUBT_CALL_ERRORS);
}

static bool would_be_caught(Machine *machine, Value error) {
    Candidates handled = {.machine = machine, .family = UNBOUND, .room = MAX_CLASSES};
    Value class = ((const Exception *)object_of(machine, error))->class;
    add_handled(&handled);
    for (uint32_t i = 0; i < handled.count; i++)
        if (is_class(handled.classes[i]) && class_derives(machine, class, handled.classes[i]))
            return true;
    return false;
}

// An exported script is told the answer as that of a `choose`.
NATIVE(world_guess_error) {
    bool is_offered = may_guess(machine) && is_string(args[0]) && is_exception(args[1]) &&
                      (chooser_doubts(machine, DOUBT_ERRORS) || would_be_caught(machine, args[1]));
    uint32_t raises = is_offered ? guess(machine, CHOICE_RAISES, 2) : 0;
    note_answer(machine, ASKED_CHOICE, UNBOUND, integer_value(raises));
    if (raises) {
        ((Exception *)object_of(machine, args[1]))->object.state = EXCEPTION_GUESSED;
        tell_surprise(machine, "%s raises %s", string_text(machine, args[0]),
                      type_name_of(machine, args[1]));
    }
    return boolean_value(raises);
}

NATIVE(builtin_optional) {
    if (!is_string(args[0]) || !guess(machine, CHOICE_MISSING, 2))
        return NONE;
    tell_surprise(machine, "%s is not installed", string_text(machine, args[0]));
    return raise_guessed(
        machine,
        builtin_class(on_micropython(machine) ? CLASS_IMPORT_ERROR : CLASS_MODULE_NOT_FOUND_ERROR),
        string_text(machine, args[0]));
}
