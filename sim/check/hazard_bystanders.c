// Cancels that end a task at which nobody aimed them: collateral and stray ones.
#include "check/hazard_ledger.h"
#include "check/source.h"
#include "vm/objects/objects.h"

// The cancel that reached this task through awaits alone, none of them by its creator; or NULL.
static const Cancel *foreign_origin(const Machine *machine, const Task *task,
                                    const Cancel *cancel) {
    if (!cancel || task->implicit || cancel_is_own(cancel))
        return NULL;
    while (cancel->requester != task->creator && cancel->target != task->creator) {
        if (cancel->object.state != ORIGIN_HANDED_DOWN || !cancel->parent)
            return cancel;
        cancel = heap_at(machine, cancel->parent);
    }
    return NULL;
}

const Cancel *bystanders_timeout(const Machine *machine, const Task *task) {
    const Cancel *origin =
        foreign_origin(machine, task, heap_at_or_null(machine, task->waitable.cancel));
    return origin && origin->object.state == ORIGIN_TIMEOUT &&
                   !(origin->object.flags & CANCEL_REPORTED)
               ? origin
               : NULL;
}

// One who is closing down may well put a limit on its wait for a task, and kill it then.
RARE static bool is_being_closed(const Machine *machine, const Task *closer) {
    for (const Frame *frame = closer ? users_innermost(machine, closer) : NULL; frame;
         frame = users_caller(machine, frame)) {
        const char *name = function_name(machine, frame_function(machine, frame));
        if (name_closes(name) && !g_str_has_prefix(name, "wait"))
            return true;
    }
    return closer && task_is_cleaning_up(machine, closer, 0);
}

static bool drops_attribute(const Node *node, const void *attribute) {
    return node->kind == NODE_ASSIGN && node->first->kind == NODE_ATTRIBUTE &&
           node->first->symbol == ((const Node *)attribute)->symbol &&
           node->second->kind == NODE_NONE;
}

static bool drops_in_finally(const Node *node, const void *attribute) {
    return node->kind == NODE_TRY && node_contains(node->third, drops_attribute, attribute);
}

// A function that was given the task, or runs, stops or drops it, or expects its cancel, acts as
// its owner.
static bool only_observes(const Machine *machine, const Frame *frame) {
    const Node *awaited = frame ? awaited_node(machine, frame) : NULL;
    if (!awaited || awaited->kind == NODE_CALL)
        return false;
    FunctionId function = frame_function(machine, frame);
    const char *name = function_name(machine, function);
    const Routine *routine = routine_of(machine, frame);
    return !(awaited->kind == NODE_LOCAL &&
             (awaited->depth ||
              awaited->index < machine->program->functions[function].positional_count)) &&
           !routine->makes_tasks &&
           !function_contains(machine->program, function, drops_in_finally, awaited) &&
           !node_names_class(machine, &(Node){.body = machine->program->functions[function].body},
                             CLASS_CANCELLED_ERROR) &&
           !routine_calls(machine, routine, "cancel") &&
           !NAME_IS_ONE_OF(name + strspn(name, "_"), "await__", "call__", "join", "main", "run",
                           "run_forever", "serve", "serve_forever", "start");
}

// A timeout's victim is told of when it ends, since the work may yet refuse to stop.
RARE static void weigh_shared_victim(Machine *machine, const Event *event) {
    const Cancel *origin = foreign_origin(machine, event->task, object_of(machine, event->subject));
    const Task *first = origin ? heap_at_or_null(machine, origin->target) : NULL;
    if (!first || origin->object.state > ORIGIN_OUTSIDE ||
        (first->waitable.object.type == TYPE_TASK && first->is_entry) ||
        !program_goes_on(machine) || is_being_closed(machine, event->actor) ||
        !only_observes(machine, users_innermost(machine, event->actor)))
        return;
    hazard_report_as(machine,
                     &(Finding){.hazard = HAZARD_COLLATERAL_CANCEL,
                                .task = event->task,
                                .site = task_site(machine, event->actor),
                                .seq = event->seq},
                     "@ is shared, and was killed by the cancel of %s, which only awaited it",
                     task_name(machine, event->actor));
}

void bystanders_on_request(Machine *machine, const Event *event) {
    if (event->reason == ORIGIN_HANDED_DOWN && event->actor && !event->task->ever_cancelled &&
        event->task->creator != ref_of(machine, event->actor) &&
        event->actor->awaited == ref_of(machine, event->task))
        weigh_shared_victim(machine, event);
}

// Cancelling a future is a way to tell those who wait on it to give up.
static bool tells_to_give_up(const Machine *machine, const Cancel *cancel) {
    const Object *target = heap_at_or_null(machine, cancel->target);
    return cancel->object.state == ORIGIN_CALL && target && target->type != TYPE_TASK;
}

// Whoever closes a thing that another has stopped already has little to lose.
RARE static bool closes_after_another(const Machine *machine, const Task *task,
                                      const Exception *error) {
    return name_closes(function_name(machine, machine->program->sites[error->site].function)) &&
           cancel_root(machine, heap_at(machine, error->cancel))->requester !=
               ref_of(machine, task);
}

void bystanders_on_finish(Machine *machine, const Event *event) {
    Task *task = event->task;
    const Cancel *timeout = bystanders_timeout(machine, task);
    if (timeout)
        hazard_report(machine,
                      &(Finding){.hazard = HAZARD_COLLATERAL_CANCEL,
                                 .task = task,
                                 .site = timeout->site,
                                 .seq = event->seq,
                                 .is_risk = is_being_closed(
                                     machine, heap_at_or_null(machine, timeout->requester))});
    if (task->ever_cancelled || event->reason == ENDING_RETURN ||
        !is_cancellation(machine, event->subject))
        return;
    const Exception *error = object_of(machine, event->subject);
    if (machine->program->is_scan && site_asks_for_outcome(machine, error->site))
        hazard_report_as(machine,
                         &(Finding){.hazard = HAZARD_CANCEL_INDUCED_ERROR,
                                    .task = task,
                                    .site = error->site,
                                    .seq = machine->state.last_seq,
                                    .teardown = is_teardown(machine, error->cancel)},
                         "@ " ASKED_FOR_OUTCOME);
    else if (error->cancel)
        hazard_report(
            machine,
            &(Finding){.hazard = HAZARD_STRAY_CANCEL,
                       .task = task,
                       .site = error->site,
                       .seq = machine->state.last_seq,
                       .teardown = is_teardown(machine, error->cancel),
                       .is_risk = !task->is_entry &&
                                  (tells_to_give_up(machine, heap_at(machine, error->cancel)) ||
                                   closes_after_another(machine, task, error))});
}
