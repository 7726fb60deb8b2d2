// Errors that only a cancel brings about, and coroutines that never run.
#include "check/hazard_ledger.h"
#include "check/source.h"
#include "vm/core/call.h"
#include "vm/objects/classes/class.h"

static bool is_cancel_or_timeout(const Machine *machine, Value exception) {
    return is_exception(exception) && !exception_is_guessed(machine, exception) &&
           (is_cancellation(machine, exception) ||
            exception_is_a(machine, exception, CLASS_TIMEOUT_ERROR));
}

static bool region_expects(const Machine *machine, const Region *region, ExceptionId id) {
    if (region->kind == REGION_WITH)
        return node_names_class(machine, region->node->first, id);
    for (uint32_t i = 0; region->kind == REGION_CATCH && i < region->node->items.count; i++)
        if (node_names_class(machine, region->node->items.at[i]->first, id))
            return true;
    return false;
}

// Whether the running code is ready for this class by name.
static bool is_expected(const Machine *machine, ExceptionId id) {
    for (Block block = {0}; block_next(machine, machine->running, &block);)
        if (block.region && region_expects(machine, block.region, id))
            return true;
    return false;
}

static bool is_suppressing_errors(const Machine *machine) {
    const Frame *frame = users_frame(machine, machine->running);
    const Region *region = &machine->code->regions[frame ? frame_place(machine, frame)->region : 0];
    return region->kind == REGION_WITH && region_expects(machine, region, CLASS_EXCEPTION);
}

// Where the cancel of a future came out, or is about to.
static SiteId landing_site(const Machine *machine, const Cancel *cancel) {
    const Task *task = heap_at_or_null(machine, cancel->target);
    if (cancel->landed_at || !task || task->waitable.object.type != TYPE_TASK)
        return cancel->landed_at ? cancel->landed_at : cancel->site;
    return task_site(machine, task);
}

static bool hands_over_setter(const Node *node, const void *machine) {
    for (uint32_t i = 0; node->kind == NODE_CALL && i < node->items.count; i++) {
        const Node *argument = node->items.at[i];
        argument = argument->kind == NODE_KEYWORD ? argument->first : argument;
        if (argument->kind == NODE_ATTRIBUTE &&
            NAME_IS_ONE_OF(program_text(((const Machine *)machine)->program, argument->symbol),
                           "set_result", "set_exception"))
            return true;
    }
    return false;
}

// Unknown code that is given a future may well test it first. One that is given its method cannot.
static bool is_only_guessed(const Machine *machine, const Cancel *cancel) {
    if (!machine->task || users_frame(machine, machine->running))
        return false;
    FunctionId waiter =
        cancel ? machine->program->sites[landing_site(machine, cancel)].function : 0;
    return !function_contains(machine->program, waiter, hands_over_setter, machine);
}

// The error that follows has this finding's cause, so it needs none of its own.
void errors_on_late_result(Machine *machine, const Event *event) {
    if (is_expected(machine, CLASS_INVALID_STATE_ERROR) || is_suppressing_errors(machine))
        return;
    const Cancel *cancel =
        has_type(event->subject, TYPE_CANCEL) ? object_of(machine, event->subject) : NULL;
    if (is_only_guessed(machine, cancel))
        return;
    bool teardown = is_teardown(machine, ref_or_zero(machine, cancel));
    Finding finding = {.hazard = HAZARD_CANCEL_INDUCED_ERROR,
                       .task = event->task,
                       .site = event->site || !cancel ? event->site : landing_site(machine, cancel),
                       .seq = cancel ? cancel->requested : machine->state.last_seq,
                       .teardown = teardown,
                       .is_risk = teardown};
    // A scan tells each bug in the function that can mend it.
    const Site *sites = machine->program->sites;
    SiteId setter =
        machine->program->is_scan && !event->site ? ledger_of(machine)->setter_scheduled_at : 0;
    if (setter && sites[setter].function != sites[finding.site].function)
        finding.site = setter;
    hazard_report_as(machine, &finding,
                     "@ resolved a future that had been cancelled, which raises InvalidStateError");
}

// A late result has a finding of its own.
static bool is_left_to_the_log(const Machine *machine, Value error) {
    return exception_is_a(machine, error, CLASS_EXCEPTION) &&
           !exception_is_guessed(machine, error) &&
           !exception_is_a(machine, error, CLASS_INVALID_STATE_ERROR) &&
           ((const Exception *)object_of(machine, error))->site &&
           !program_mentions(machine->program, "set_exception_handler");
}

void errors_on_callback_failure(Machine *machine, const Event *event) {
    const Exception *error = object_of(machine, event->subject);
    if (is_left_to_the_log(machine, event->subject))
        hazard_report(machine, &(Finding){.hazard = HAZARD_UNRETRIEVED_EXCEPTION,
                                          .site = error->site,
                                          .seq = error->last_event,
                                          .subject = event->subject});
    if (!is_cancellation(machine, event->subject))
        return;
    bool teardown = is_teardown(machine, error->cancel);
    // `lambda task: task.exception()` has nothing more to do, and costs only a line in the log.
    const Function *callback =
        &machine->program->functions[machine->program->sites[error->site].function];
    const Node *result = callback->body.count == 1 && callback->body.at[0]->kind == NODE_RETURN
                             ? callback->body.at[0]->first
                             : NULL;
    bool only_asks = call_asks_for_outcome(machine->program, result);
    hazard_report_as(machine,
                     &(Finding){.hazard = HAZARD_CANCEL_INDUCED_ERROR,
                                .site = error->site,
                                .seq = error->last_event,
                                .teardown = teardown,
                                .is_risk = teardown || (only_asks && machine->program->is_scan)},
                     "@ " ASKED_FOR_OUTCOME);
}

static bool assigns_awaited(const Node *node, const void *variable) {
    return node->kind == NODE_ASSIGN && is_same_variable(node->first, variable) &&
           node_contains(node->second, is_await, NULL);
}

// A None that was to be replaced by what an await gave.
static bool uses_placeholder(Machine *machine, const Frame *frame) {
    const Place *place = frame_place(machine, frame);
    const Node *used =
        place->node && place->node->kind == NODE_CALL ? place->node->first : place->node;
    if (!used || !used->first || peek(machine, frame, used->first) != NONE)
        return false;
    return function_contains(machine->program, place->function, assigns_awaited, used->first);
}

// A variable or attribute that a clean-up trips over, and the `try` that was to set it up.
typedef struct Setup {
    const Machine *machine;
    const Node *cleanup; // the handler or `finally`
    const Node *variable;
} Setup;

static bool is_variable_sought(const Node *node, const void *setup) {
    return is_same_variable(node, ((const Setup *)setup)->variable);
}

static bool sets_up(const Node *node, const void *context) {
    const Setup *setup = context;
    const Node *changed =
        node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE ? node->first : NULL;
    if (changed && changed->kind == NODE_INDEX)
        changed = changed->first;
    if (NAME_IS_ONE_OF(called_name(setup->machine, node), "acquire", "add", "append", "appendleft",
                       "get", "insert", "setdefault"))
        return node_contains(node->first, is_variable_sought, setup);
    return changed && is_variable_sought(changed, setup);
}

static bool is_try_that_sets_up(const Node *node, const void *context) {
    const Setup *setup = context;
    bool has_cleanup = node->kind == NODE_TRY && node->third == setup->cleanup;
    for (uint32_t i = 0; node->kind == NODE_TRY && i < node->items.count; i++)
        has_cleanup |= node->items.at[i] == setup->cleanup;
    return has_cleanup && node_contains(&(Node){.body = node->body}, sets_up, setup);
}

// Whether the clean-up's present statement uses something that its `try` was to set up. If not, the
// same error would have come with no cancel.
static bool misses_setup(const Machine *machine, const Block *block) {
    const Frame *frame = (const Frame *)block->coroutine;
    const Site *sites = machine->program->sites;
    const Place *places = machine->code->places;
    const Node body = {.body = machine->program->functions[places[frame->pc].function].body};
    for (uint32_t pc = frame->pc;
         places[pc].region && sites[places[pc].site].line == sites[places[frame->pc].site].line;
         pc--) {
        const Node *used = places[pc].node;
        if (used && !node_is_self(machine->program, used) &&
            (used->kind == NODE_LOCAL || used->kind == NODE_GLOBAL ||
             used->kind == NODE_ATTRIBUTE) &&
            node_contains(&body, is_try_that_sets_up, &(Setup){machine, block->region->node, used}))
            return true;
    }
    return false;
}

static bool is_call(const Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == NODE_CALL;
}

// An error that the code did not mean to raise. A `release` of the user's may refuse in words.
static bool is_slip(Machine *machine, const Frame *frame, const Event *event) {
    const char *name = function_name(machine, frame_function(machine, frame));
    if (site_raises(machine, event->site) && strcmp(name, "release") != 0)
        return false;
    if ((exception_is_a(machine, event->subject, CLASS_ATTRIBUTE_ERROR) ||
         exception_is_a(machine, event->subject, CLASS_TYPE_ERROR)) &&
        !uses_placeholder(machine, frame))
        return false;
    // Two calls of unknown code give two keys, where the real code may well give one.
    const Node *used = frame_place(machine, frame)->node;
    // What an await raises was put there by somebody else.
    if (used && used->kind == NODE_AWAIT && used->first->kind != NODE_CALL)
        return false;
    if (exception_is_a(machine, event->subject, CLASS_KEY_ERROR) && used &&
        node_contains(used->kind == NODE_CALL ? &(Node){.items = used->items} : used, is_call,
                      NULL))
        return false;
    for (Block block = {0}; block_next(machine, machine->running, &block);)
        if (block_exception(&block) != UNBOUND)
            return (block.coroutine == &frame->coroutine || name_closes(name)) &&
                   misses_setup(machine, &block);
    return false;
}

static bool swallows_skipped_assignment(const Node *node, const void *context) {
    const struct {
        const Machine *machine;
        const Node *variable;
    } *sought = context;
    if (node->kind != NODE_TRY)
        return false;
    const Region region = {.kind = REGION_CATCH, .node = node};
    return (region_expects(sought->machine, &region, CLASS_CANCELLED_ERROR) ||
            region_expects(sought->machine, &region, CLASS_TIMEOUT_ERROR) ||
            region_expects(sought->machine, &region, CLASS_OS_TIMEOUT_ERROR)) &&
           node_contains(&(Node){.body = node->body}, assigns_awaited, sought->variable);
}

// The variable was to be set by an await, in a `try` that has since caught a timeout or a cancel.
static bool reads_what_timed_out(const Machine *machine, const Frame *frame) {
    const Place *place = frame_place(machine, frame);
    const struct {
        const Machine *machine;
        const Node *variable;
    } sought = {machine, place->node};
    return place->node && place->node->kind == NODE_LOCAL &&
           function_contains(machine->program, place->function, swallows_skipped_assignment,
                             &sought);
}

APART static void suspect_slip(Machine *machine, const Event *event) {
    const Frame *frame = users_frame(machine, machine->running);
    if (!frame)
        return;
    if (is_cancel_or_timeout(machine, exception_being_handled(machine))) {
        if (is_slip(machine, frame, event))
            watch_of(machine, event->task)->slip = event->subject;
    } else if (exception_is_a(machine, event->subject, CLASS_NAME_ERROR) &&
               !is_expected(machine, CLASS_NAME_ERROR) && reads_what_timed_out(machine, frame)) {
        hazard_report_as(machine,
                         &(Finding){.hazard = HAZARD_CANCEL_INDUCED_ERROR,
                                    .task = event->task,
                                    .site = event->site,
                                    .seq = event->seq},
                         "@ read `%s`, which a cancel or timeout had kept from being assigned",
                         program_text(machine->program, frame_place(machine, frame)->node->symbol));
    }
}

void errors_on_raise(Machine *machine, const Event *event) {
    if (event->task && !is_cancellation(machine, event->subject) &&
        !exception_is_guessed(machine, event->subject))
        suspect_slip(machine, event);
}

bool errors_on_drop(Machine *machine, const Event *event) {
    Watch *watch = event->task ? heap_at_or_null(machine, event->task->watch) : NULL;
    if (!watch || watch->slip != event->other || !is_cancel_or_timeout(machine, event->subject))
        return false;
    watch->slip = UNBOUND;
    const Exception *error = object_of(machine, event->other);
    const Exception *displaced = object_of(machine, event->subject);
    bool teardown = is_teardown(machine, displaced->cancel);
    hazard_report_as(machine,
                     &(Finding){.hazard = HAZARD_CANCEL_INDUCED_ERROR,
                                .task = event->task,
                                .site = error->site,
                                .seq = displaced->last_event,
                                .teardown = teardown},
                     "@ %s, and its clean-up then raised %s",
                     is_cancellation(machine, event->subject) ? "was cancelled" : "timed out",
                     exception_text(machine, event->other));
    return true;
}

void errors_on_catch(Machine *machine, const Event *event) {
    Watch *watch = event->task ? heap_at_or_null(machine, event->task->watch) : NULL;
    if (watch && watch->slip == event->subject)
        watch->slip = UNBOUND;
}

// The instructions of the `try` whose handler or `finally` this block is.
static Calls calls_guarded_by(const Machine *machine, const Block *block) {
    const Frame *frame = (const Frame *)block->coroutine;
    Calls calls = calls_in(routine_of(machine, frame));
    const Region *regions = machine->code->regions;
    uint32_t self = (uint32_t)(block->region - regions);
    uint32_t body = self;
    while (--body && !(regions[body].parent == block->region->parent && regions[body].catch))
        continue;
    while (calls.pc < frame->pc && machine->code->places[calls.pc].region < body)
        calls.pc++;
    calls.end = regions[body].catch;
    return calls;
}

void errors_on_unheld_release(Machine *machine, const Event *event) {
    for (Block block = {0}; block_next(machine, machine->running, &block);) {
        Value handled = block_exception(&block);
        if (!is_cancel_or_timeout(machine, handled) || block.region->kind == REGION_EXIT)
            continue;
        const Exception *error = object_of(machine, handled);
        for (Calls calls = calls_guarded_by(machine, &block); calls_next(machine, &calls);) {
            if (strcmp(calls.name, "acquire") != 0 ||
                peek_receiver(machine, (const Frame *)block.coroutine, calls.call) !=
                    event->subject)
                continue;
            hazard_report_as(machine,
                             &(Finding){.hazard = HAZARD_CANCEL_INDUCED_ERROR,
                                        .task = event->task,
                                        .site = machine_site(machine),
                                        .seq = error->last_event,
                                        .teardown = is_teardown(machine, error->cancel)},
                             "@ was cancelled before it got a %s, and released it all the same",
                             type_name_of(machine, event->subject));
            return;
        }
    }
}

static void report_unawaited(Machine *machine, const Event *event, const char *name) {
    hazard_report_as(machine,
                     &(Finding){.hazard = HAZARD_UNAWAITED_COROUTINE,
                                .task = event->task,
                                .site = machine_site(machine),
                                .seq = machine->state.last_seq},
                     "%s() is called but never awaited, so it does not run", name);
}

// Unknown code may well have begun its work in the call.
void errors_on_discard(Machine *machine, const Event *event) {
    if (has_type(event->subject, TYPE_FRAME))
        report_unawaited(
            machine, event,
            function_name(machine, frame_function(machine, object_of(machine, event->subject))));
    else if (!has_type(event->subject, TYPE_TASK) && !has_type(event->subject, TYPE_IO))
        report_unawaited(machine, event, machine_type(machine, event->subject)->name);
}

// The loop throws away what a callback returns.
void errors_on_scheduling(Machine *machine, const Event *event) {
    const Frame *frame = machine->program->is_scan ? users_frame(machine, machine->running) : NULL;
    if (frame && frame_place(machine, frame)->node &&
        hands_over_setter(frame_place(machine, frame)->node, machine))
        ledger_of(machine)->setter_scheduled_at = frame_place(machine, frame)->site;
    Value function = innermost_callable(machine, event->subject);
    if ((has_type(function, TYPE_FUNCTION) || has_type(function, TYPE_CLOSURE)) &&
        machine->code->routines[function_of(machine, function)].kind == FUNCTION_COROUTINE)
        report_unawaited(machine, event, function_name(machine, function_of(machine, function)));
}
