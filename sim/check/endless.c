#include "check/endless.h"

#include "check/hazard_ledger.h"
#include "check/source.h"
#include "vm/core/scheduler.h"
#include "vm/core/time/wheel.h"

enum {
    WAITS_BEFORE_STOPPING = 1 << 10,
    // If a task waits for something that a later round might bring about.
    WAITS_BEFORE_GIVING_UP = 1 << 16,
};

static bool calls_one_of(const Machine *machine, const Node *node, const char *first,
                         const char *second) {
    return NAME_IS_ONE_OF(called_name(machine, node), first, second);
}

typedef struct Mentions {
    const Node *variable;
    uint32_t *count;
} Mentions;

static bool count_mention(const Node *node, const void *context) {
    const Mentions *mentions = context;
    *mentions->count += node->kind == NODE_LOCAL && node->index == mentions->variable->index;
    return false;
}

// It is assigned, and waited on, and that is all.
static bool is_private(const Machine *machine, const Frame *frame, const Node *node) {
    FunctionId id = frame_function(machine, frame);
    const Function *function = &machine->program->functions[id];
    uint32_t count = 0;
    if (node->kind != NODE_LOCAL || node->depth ||
        machine->code->routines[id].is_seen_by_closures ||
        node->index < function->positional_count + function->keyword_only_count)
        return false;
    function_contains(machine->program, id, count_mention, &(Mentions){node, &count});
    return count == 2;
}

typedef struct Making {
    const Machine *machine;
    const Node *variable;
} Making;

static bool makes_anew(const Machine *machine, const Node *node) {
    return calls_one_of(machine, node, "Future", "create_future") ||
           calls_one_of(machine, node, "Event", "Event");
}

static bool assigns_anew(const Node *node, const void *context) {
    const Making *making = context;
    return node->kind == NODE_ASSIGN && node->first->kind == NODE_LOCAL &&
           node->first->index == making->variable->index &&
           makes_anew(making->machine, node->second);
}

bool task_waits_for_good(const Machine *machine, const Task *task) {
    const Frame *frame = users_innermost(machine, task);
    const Node *node = frame && task->started ? awaited_node(machine, frame) : NULL;
    if (!node)
        return false;
    if (strcmp(called_name(machine, node), "wait") == 0 && node->first->kind == NODE_ATTRIBUTE)
        node = node->first->first;
    return makes_anew(machine, node) ||
           (is_private(machine, frame, node) &&
            function_contains(machine->program, frame_function(machine, frame), assigns_anew,
                              &(Making){machine, node}));
}

static bool waits_for_tasks(const Machine *machine, const Task *task) {
    const Frame *frame = users_innermost(machine, task);
    const Object *awaited = heap_at_or_null(machine, task->awaited);
    const Node *node = frame ? awaited_node(machine, frame) : NULL;
    if ((awaited && awaited->type == TYPE_TASK) || !frame)
        return true;
    if (!node)
        return machine->code->regions[frame_place(machine, frame)->region].kind == REGION_EXIT;
    return node->kind == NODE_CALL && node->first->kind == NODE_BUILTIN &&
           (calls_one_of(machine, node, "gather", "wait") ||
            calls_one_of(machine, node, "shield", "wait_for"));
}

bool program_runs_for_ever(const Machine *machine) {
    return routine_calls(machine, &machine->code->routines[machine->program->script],
                         "run_forever");
}

// A lock or a join is for the program itself to end, whatever comes from outside.
static bool waits_for_its_own(const Machine *machine, const Task *task) {
    const Coroutine *innermost = task_innermost(machine, task);
    return NAME_IS_ONE_OF(machine->types[innermost->object.type]->name, "acquire", "join");
}

static bool sleeps_for_good(const Machine *machine, const Task *task) {
    const Frame *frame = users_innermost(machine, task);
    return frame && calls_one_of(machine, awaited_node(machine, frame), "sleep", "sleep_ms");
}

bool program_serves(const Machine *machine, bool has_outside_events) {
    bool is_open =
        has_outside_events || machine->state.listeners || program_runs_for_ever(machine) ||
        (machine->runtime->waits_for_outside && machine->runtime->waits_for_outside(machine));
    bool entry_waits_for_tasks = false;
    bool some_task_serves = false;
    bool has_entry = program_runs_for_ever(machine);
    FOR_EACH_TASK (machine, task) {
        if (waits_for_its_own(machine, task))
            return false;
        bool serves = task_waits_for_good(machine, task) || sleeps_for_good(machine, task);
        has_entry |= task->is_entry;
        is_open |= task->is_entry && serves;
        some_task_serves |= serves;
        entry_waits_for_tasks |= task->is_entry && waits_for_tasks(machine, task);
    }
    return has_entry && (is_open || (entry_waits_for_tasks && some_task_serves));
}

static bool compares(const Node *node, G_GNUC_UNUSED const void *context) {
    return (node->kind == NODE_BINARY && node->index >= OPERATOR_EQUAL &&
            node->index <= OPERATOR_GREATER_EQUAL);
}

static bool leaves(const Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == NODE_BREAK || node->kind == NODE_RETURN ||
           (node->kind == NODE_RAISE && node->first);
}

// A loop that may end by a count or by the clock has a comparison to say when.
static bool is_endless_loop(const Node *loop) {
    if (loop->kind != NODE_WHILE)
        return false;
    if (literal_value(loop->first) == UNBOUND)
        return loop->first->kind != NODE_LOCAL && !node_contains(loop, compares, NULL);
    return !node_contains(loop, leaves, NULL) || !node_contains(loop, compares, NULL);
}

static bool goes_round(const Machine *machine, const Task *task) {
    const Node *outermost = NULL;
    for (Block block = {0}; block_next(machine, task_innermost(machine, task), &block);)
        if (block.region && block.region->kind <= REGION_FOR)
            outermost = block.region->node;
    return outermost && is_endless_loop(outermost);
}

// Each task that was there at the last look goes round an endless loop, or has waited ever since.
static bool only_goes_round(const Machine *machine, const Ledger *ledger) {
    bool some_go_round = false;
    FOR_EACH_TASK (machine, task) {
        if (task->serial > ledger->tasks_made_by_lap || task->internal)
            continue;
        if (goes_round(machine, task))
            some_go_round = true;
        else if (task->waitable.timer || task->resumed_at > (uint32_t)ledger->lap.callbacks ||
                 (ledger->idle_count < WAITS_BEFORE_GIVING_UP && !waits_for_tasks(machine, task) &&
                  !task_waits_for_good(machine, task)))
            return false;
    }
    // A timer that is far off, such as a deadline, may yet end it.
    return some_go_round && ledger->latest_at_lap <= machine->state.now &&
           wheel_latest(machine) - machine->state.now < machine->state.now / 4;
}

void endless_on_idle(Machine *machine, G_GNUC_UNUSED const Event *event) {
    Ledger *ledger = ledger_of(machine);
    uint32_t count = ++ledger->idle_count;
    if (!ledger->stops_by_itself)
        return;
    machine->state.tell_idle = true;
    if (count & (count - 1))
        return;
    if (count >= WAITS_BEFORE_STOPPING && !machine_expects_interrupt(machine) &&
        only_goes_round(machine, ledger))
        machine_stop(machine, OUTCOME_RUNNING,
                     "it only goes round its endless loops, so it was stopped after %u waits",
                     count);
    ledger->lap = lap_begin(machine);
    ledger->latest_at_lap = wheel_latest(machine);
    ledger->tasks_made_by_lap = machine->state.tasks_made;
}

void endless_stop_by_itself(Machine *machine) {
    if (machine->until_ns < 0)
        machine->state.tell_idle = ledger_of(machine)->stops_by_itself = true;
}

void endless_begin_last_lap(Machine *machine) {
    Ledger *ledger = ledger_of(machine);
    ledger->lap = lap_begin(machine);
    ledger->is_endless = true;
}

const Lap *endless_last_lap(const Machine *machine) {
    const Ledger *ledger = heap_at_or_null(machine, machine->state.hazards);
    return ledger && ledger->is_endless ? &ledger->lap : NULL;
}

bool program_goes_round(const Machine *machine) {
    bool some_go_round = false;
    FOR_EACH_TASK (machine, task) {
        bool loops = goes_round(machine, task);
        if (task->is_entry && !loops && (task->waitable.timer || !waits_for_tasks(machine, task)) &&
            !task_waits_for_good(machine, task))
            return false;
        some_go_round |= loops;
    }
    return some_go_round;
}
