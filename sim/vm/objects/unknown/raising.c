// Unknown code may raise whatever the handlers around it are there for.
#include "vm/core/frame.h"
#include "vm/objects/unknown/unknown.h"

enum {
    MAX_CLASSES = 8
};

typedef struct Candidates {
    Machine *machine;
    Value family; // UNBOUND for any class
    Value classes[MAX_CLASSES];
    uint32_t count;
    bool timeout_is_explained; // by an await in the `try` around this plain call
} Candidates;

static Value builtin_class(ExceptionId id) {
    return VALUE_OF(TYPE_EXCEPTION_CLASS, id);
}

// Cancels and Ctrl-C come by the search's own means, and a group needs members.
static bool can_be_raised(const Candidates *candidates, Value class) {
    const Machine *machine = candidates->machine;
    if (candidates->family != UNBOUND)
        return is_class(class) && class_derives(machine, class, candidates->family);
    if (is_unknown(class))
        return true;
    if (class == builtin_class(CLASS_TIMEOUT_ERROR) && candidates->timeout_is_explained)
        return false;
    return is_class(class) && class_derives(machine, class, builtin_class(CLASS_EXCEPTION)) &&
           !class_derives(machine, class, builtin_class(CLASS_BASE_EXCEPTION_GROUP));
}

static void add_class(Candidates *candidates, Value class) {
    if (class == builtin_class(CLASS_BASE_EXCEPTION))
        class = builtin_class(CLASS_EXCEPTION);
    for (uint32_t i = 0; i < candidates->count; i++)
        if (candidates->classes[i] == class)
            return;
    if (candidates->count < MAX_CLASSES && can_be_raised(candidates, class))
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

static void add_block(Candidates *candidates, const Block *block) {
    const Node *node = block->region->node;
    if (block->region->kind == REGION_WITH)
        add_classes(candidates,
                    suppressed_by(candidates->machine, block_owner(candidates->machine, block)));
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
    Value reason = unknown_labelled(machine, label);
    Value exception = exception_create(
        machine, is_unknown(class) ? builtin_class(CLASS_EXCEPTION) : class, &reason, 1);
    Exception *raised = object_of(machine, exception);
    raised->class = class;
    raised->object.state = EXCEPTION_GUESSED;
    return raise_value(machine, exception);
}

Value guess_failure(Machine *machine, const char *label, ExceptionId family) {
    if (!may_guess(machine))
        return NONE;
    Candidates candidates = {.machine = machine,
                             .family = family == CLASS_EXCEPTION ? UNBOUND : builtin_class(family)};
    add_blocks(&candidates, machine->running);
    for (const Task *task = machine->task; task && (task = task_waiting_for(machine, task));)
        add_blocks(&candidates, task_innermost(machine, task));
    uint32_t option = guess(machine, CHOICE_RAISES, candidates.count + 1);
    if (option == 0)
        return NONE;
    Value class = candidates.classes[option - 1];
    tell_surprise(machine, "%s raises %s", label, class_name(machine, class));
    return raise_guessed(machine, class, label);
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
