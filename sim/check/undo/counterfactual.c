#include "check/undo/counterfactual.h"
#include "vm/core/run.h"
#include "vm/core/scheduler.h"
#include "vm/core/time/numeric.h"
#include "vm/objects/model.h"
#include "vm/objects/unknown/unknown.h"

// A loop may never end, and what a task undoes after much more is no longer about this await.
enum {
    MAX_AWAITS = 24,
    MAX_STEPS = 50000,
};

struct Fork {
    Chooser chooser;
    Observer observer;
    Machine *machine;
    Machine *copy;
    Value cancellation;
    Ref interrupted; // the user's frame that the cancel comes to
    Ref outermost;   // of the user's frames
    Ref changes;     // the task's own, also while an eager task that it starts is running
    bool only_changes_matter;
    Type varying_types[TYPE_COUNT - FIRST_CHOOSER_TYPE];

    // Of the counterfactual that is running.
    Supposition supposition;
    bool truth;
    Counterfactual *result;
    uint32_t first_undo;
    Ref resumed; // the frame whose await ends as supposed, or 0 for the innermost
    Ref tripped; // the innermost that was there at the fork, where an error first arose; or 0
    bool has_raised;
    bool is_cut_short;     // an error has left the user's code, or the run has no end
    Value supposed_error;  // under SUPPOSE_ERROR; else UNBOUND
    Ref catcher;           // the frame that last caught that error, or 0
    GArray *counts;        // of int, by change: its step and those made since; 0 once it is undone
    GArray *unfinished;    // of Change: takes that the cancel has cut short
    GArray *takes;         // of Change: those made since
    Undo latest;           // where the task last acted
    uint32_t group_effect; // the release that is under way, counted from 1
};

static bool existed(const Fork *fork, Value value) {
    return !is_object(value) || payload_of(value) < fork->copy->state.heap_top;
}

static Undo undo_here(const Fork *fork, const Act *act) {
    const Machine *machine = fork->machine;
    const Frame *frame = users_frame(machine, machine->running);
    while (frame && !existed(fork, value_of(machine, frame)))
        frame = users_caller(machine, frame);
    bool is_by_caller = !frame && fork->supposition == SUPPOSE_RETURN;
    frame = is_by_caller ? heap_at(machine, fork->outermost) : frame;
    Undo undo = {.is_by_caller = is_by_caller,
                 .act = {act->effect, existed(fork, act->object) ? act->object : UNBOUND,
                         existed(fork, act->key) ? act->key : UNBOUND,
                         existed(fork, act->value) ? act->value : UNBOUND},
                 .frame = ref_or_zero(machine, frame),
                 .supposition = fork->supposition};
    undo.pc = frame ? frame->pc : 0;
    undo.is_direct = frame == users_frame(machine, machine->running);
    undo.follows_inner_catch = fork->catcher && fork->catcher != undo.frame;
    undo.is_on_container = is_container(act->object);
    undo.is_on_asyncios = is_asyncios(act->object);
    return undo;
}

static const Region *handler_of(const Fork *fork, const Undo *undo) {
    return undo->frame ? region_around(fork->machine, undo->pc, REGION_HANDLER) : NULL;
}

static void add_undo(Fork *fork, Undo undo, const Change *change) {
    GArray *undos = fork->result->undos;
    undo.change = ref_or_zero(fork->machine, change);
    undo.group = fork->group_effect ? g_array_index(undos, Undo, undos->len - 1).group : undos->len;
    g_array_append_val(undos, undo);
}

// An entry may go in many ways, so its container is looked at after each.
static void look_at_entries(Fork *fork) {
    Machine *machine = fork->machine;
    for (uint32_t i = 0; i < fork->counts->len; i++) {
        const Change *change = change_at(machine, fork->changes, i);
        int *count = &g_array_index(fork->counts, int, i);
        if (*count && change->object.state == CHANGE_ENTRY &&
            !container_has(machine, change->act.object, change->act.key)) {
            *count = 0;
            add_undo(fork, fork->latest, change);
        }
    }
}

// Such as "connecting": whatever follows it takes it back.
static bool is_passing_state(const Machine *machine, const Change *change) {
    const char *name =
        constant_name(machine->program, effect_at(machine, change->act.effect)->amount);
    return machine->program->is_scan &&
           name_has_word(name,
                         "connecting reconnecting starting opening initializing loading busy");
}

// A handler that gives a half-changed slot any value at all is mending it.
static bool follow_change(const Fork *fork, const Act *act, const Change *change, int *count) {
    const Machine *machine = fork->machine;
    if (!*count || change->object.state == CHANGE_ENTRY)
        return false;
    bool is_in_slot =
        change->object.state <= CHANGE_COUNT && acts_share_slot(machine, act, &change->act);
    if (is_in_slot && change->object.state == CHANGE_COUNT)
        *count += effect_at(machine, act->effect)->step;
    else if (act_undoes(machine, act, change) ||
             (is_in_slot &&
              (fork->supposition == SUPPOSE_CANCEL ||
               (act->value != change->act.value &&
                (handler_of(fork, &fork->latest) || is_passing_state(machine, change))))))
        *count = 0;
    return !*count;
}

// What the fork itself takes and gives back is no concern of the real run's.
static bool follow_own_takes(Fork *fork, const Act *call) {
    for (guint i = 0; i < fork->takes->len; i++)
        if (act_undoes(fork->machine, call, &g_array_index(fork->takes, Change, i))) {
            g_array_remove_index(fork->takes, i);
            return true;
        }
    if (effect_at(fork->machine, call->effect)->verb.opens & ~PAIRS_OF_RESULTS)
        g_array_append_vals(fork->takes, &(Change){.object.state = CHANGE_TAKE, .act = *call}, 1);
    return false;
}

// A function that the fork has called cleans up after a failure of its own.
static bool handles_own_error(const Fork *fork) {
    const Machine *machine = fork->machine;
    for (const Frame *frame = users_frame(machine, machine->running);
         frame && !existed(fork, value_of(machine, frame)); frame = users_caller(machine, frame))
        if (region_around(machine, frame->pc, REGION_HANDLER))
            return true;
    return false;
}

// A handler forgets an object, or lowers a count, that was there before the task came.
static bool lets_go(const Fork *fork, const Act *act) {
    Machine *machine = fork->machine;
    const Effect *effect = effect_at(machine, act->effect);
    if (effect_is_call(effect) || !existed(fork, act->object) ||
        (fork->supposition != SUPPOSE_CANCEL && !handler_of(fork, &fork->latest)))
        return false;
    if (effect->step)
        return effect->step < 0;
    Value now = slot_peek(machine, act);
    // A made-up object gets each attribute at its first use.
    return is_absent(act->value) &&
           (now == UNBOUND ? effect->kind == EFFECT_ATTRIBUTE && is_made_up(machine, act->object)
                           : is_object(now) && existed(fork, now));
}

// A release goes with a take of its own function's, rather than with what that take did within.
static const Change *undo_latest_change(Fork *fork, const Act *act, bool of_same_function) {
    const Machine *machine = fork->machine;
    FunctionId function = effect_place(machine, act->effect)->function;
    for (uint32_t i = fork->counts->len; i-- > 0;) {
        const Change *change = change_at(machine, fork->changes, i);
        if ((effect_place(machine, change->act.effect)->function == function) == of_same_function &&
            follow_change(fork, act, change, &g_array_index(fork->counts, int, i)))
            return change;
    }
    return NULL;
}

static void follow_act(Fork *fork, const Act *act) {
    Machine *machine = fork->machine;
    const Effect *effect = effect_at(machine, act->effect);
    look_at_entries(fork);
    if (fork->group_effect && !call_is_under_way(machine, fork->group_effect - 1))
        fork->group_effect = 0;
    fork->has_raised = false;
    fork->latest = undo_here(fork, act);
    if (effect->verb.traits & (VERB_SENDS | VERB_RECEIVES) && !fork->result->first_exchange &&
        is_link(machine, act->object))
        fork->result->first_exchange = act->effect + 1;
    if (effect_is_call(effect) && follow_own_takes(fork, act))
        return;
    guint undo_count = fork->result->undos->len;
    const Change *undone = undo_latest_change(fork, act, true);
    undone = undone ? undone : undo_latest_change(fork, act, false);
    bool is_release = effect->verb.closes || effect->verb.traits & VERBS_THAT_TELL;
    if (undone || (is_release ? !handles_own_error(fork) : lets_go(fork, act)))
        add_undo(fork, fork->latest, undone);
    if (is_release && !fork->group_effect && fork->result->undos->len > undo_count)
        fork->group_effect = act->effect + 1;
}

static void follow_raise(Fork *fork) {
    Undo here = undo_here(fork, &(Act){0});
    const Region *handler = handler_of(fork, &here);
    fork->has_raised = true;
    if (!fork->tripped && !here.is_by_caller)
        fork->tripped = here.frame;
    look_at_entries(fork);
    for (guint i = fork->first_undo; handler && i < fork->result->undos->len; i++) {
        Undo *undo = &g_array_index(fork->result->undos, Undo, i);
        undo->is_raised_on |= handler_of(fork, undo) == handler;
    }
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    Fork *fork = (Fork *)((char *)self - offsetof(Fork, observer));
    if (event->kind == EVENT_RAISED) {
        follow_raise(fork);
    } else if (event->kind == EVENT_CAUGHT) {
        const Frame *frame = (const Frame *)machine->running;
        fork->is_cut_short |= !users_frame(machine, machine->running);
        if (event->subject == fork->supposed_error)
            fork->catcher = ref_of(machine, frame);
        if (event->subject == fork->supposed_error && !fork->result->caught_at &&
            ref_of(machine, frame) == fork->interrupted)
            fork->result->caught_at = frame->pc + 1;
    } else {
        Act act = act_of(machine, event);
        follow_act(fork, &act);
    }
}

static Value any_value(Machine *machine) {
    return builtin_unknown(machine, &(Value){UNBOUND}, 1);
}

// Gives up whatever the user's innermost frame waits for.
static bool leave_wait(Machine *machine) {
    const Frame *frame = users_frame(machine, machine->running);
    if (frame)
        machine->running = heap_at(machine, ref_of(machine, frame));
    return frame;
}

static bool tidies_up(const Machine *machine, const Node *handler) {
    return handler->first && handler->body.count > 1 &&
           (handler_ends_in_raise(handler) ||
            handler->body.at[handler->body.count - 1]->kind == NODE_RETURN) &&
           !node_names_class(machine, handler->first, CLASS_STOP_ASYNC_ITERATION) &&
           !node_names_class(machine, handler->first, CLASS_EXCEPTION) &&
           !node_names_class(machine, handler->first, CLASS_BASE_EXCEPTION) &&
           !node_names_class(machine, handler->first, CLASS_CANCELLED_ERROR);
}

static const Node *find_tidying_handler(const Machine *machine, Block *block) {
    while (block_next(machine, machine->running, block))
        for (uint32_t i = 0;
             block->region && block->region->kind == REGION_CATCH &&
             block->region->node->kind == NODE_TRY && i < block->region->node->items.count;
             i++)
            if (tidies_up(machine, block->region->node->items.at[i]))
                return block->region->node->items.at[i];
    return NULL;
}

bool has_tidying_handler(const Machine *machine) {
    return find_tidying_handler(machine, &(Block){0});
}

static Value raise_named_error(Fork *fork) {
    Block block = {0};
    const Node *handler = find_tidying_handler(fork->machine, &block);
    fork->resumed = ref_of(fork->machine, block.coroutine);
    return raise_for_handler(fork->machine, (const Frame *)block.coroutine, handler);
}

static Value supposed_outcome(Fork *fork) {
    switch (fork->supposition) {
    case SUPPOSE_NAMED_ERROR:
        return raise_named_error(fork);
    case SUPPOSE_ERROR:
        return raise_class(fork->machine, CLASS_EXCEPTION);
    case SUPPOSE_TIMEOUT:
        return raise_class(fork->machine, CLASS_TIMEOUT_ERROR);
    case SUPPOSE_CANCEL:
        return raise_value(fork->machine, fork->cancellation);
    default:
        return any_value(fork->machine);
    }
}

bool closes_link(const Machine *machine, const Counterfactual *counterfactual) {
    const GArray *undos = counterfactual->undos;
    for (guint i = 0; i < undos->len; i++) {
        // To cancel a task or a timer closes nothing.
        Verb verb = effect_at(machine, g_array_index(undos, Undo, i).act.effect)->verb;
        if (verb.closes & PAIR_LINK &&
            (verb.closes & PAIR_TRANSACTION || !(verb.closes & PAIR_TASK)))
            return true;
    }
    return false;
}

bool has_handlers(const Machine *machine) {
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        if (region_around(machine, frame->pc, REGION_CATCH) ||
            region_around(machine, frame->pc, REGION_WITH))
            return true;
    return false;
}

static bool is_in_later_try(const Fork *fork) {
    const Machine *machine = fork->machine;
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame)) {
        const Region *region = region_around(machine, frame->pc, REGION_CATCH);
        Ref ref = ref_of(machine, frame);
        if (region && existed(fork, value_of(machine, frame)))
            return region != region_around(machine, ((const Frame *)heap_at(fork->copy, ref))->pc,
                                           REGION_CATCH);
    }
    return false;
}

static void note_what_is_left(const Fork *fork) {
    for (uint32_t i = 0; i < fork->counts->len; i++)
        if (g_array_index(fork->counts, int, i))
            g_array_append_val(fork->result->left, refs_in(fork->machine, fork->changes)[i]);
}

static bool has_seen_enough(const Fork *fork) {
    return fork->only_changes_matter &&
           fork->result->undos->len - fork->first_undo == fork->counts->len;
}

static bool ends_loop(const Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == NODE_BREAK || node->kind == NODE_RETURN;
}

// Nothing else runs, so `while busy: await changed.wait()` would never end. A frame that has come
// round to the await that it was in is taken out of its loop.
static void leave_loop(const Fork *fork) {
    Machine *machine = fork->machine;
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame)) {
        if (!existed(fork, value_of(machine, frame)))
            continue;
        Ref ref = ref_of(machine, frame);
        const Region *loop = region_around(machine, frame->pc, REGION_LOOP);
        if (frame->pc != ((const Frame *)heap_at(fork->copy, ref))->pc)
            return;
        if (!loop || (literal_value(loop->node->first) == VALUE_TRUE &&
                      !node_contains(loop->node, ends_loop, NULL)))
            continue;
        Frame *leaver = heap_at(machine, ref);
        leaver->pc = loop->exit;
        leaver->coroutine.object.state = COROUTINE_FRESH;
        machine->running = &leaver->coroutine;
        return;
    }
}

// It has run out of awaits or steps.
static void give_up(Fork *fork) {
    fork->tripped = undo_here(fork, &(Act){0}).frame;
    fork->is_cut_short = true;
}

static void go_on(Machine *machine, void *context) {
    Fork *fork = context;
    Value sent = supposed_outcome(fork);
    if (sent == DECLINED)
        return;
    fork->supposed_error = fork->supposition == SUPPOSE_ERROR ? machine->exception : UNBOUND;
    bool is_to_raise = fork->supposition == SUPPOSE_LATER_ERROR;
    if (fork->resumed)
        machine->running = heap_at(machine, fork->resumed);
    else if (fork->supposition != SUPPOSE_CANCEL && !leave_wait(machine))
        return;
    for (uint32_t i = 0; i < MAX_AWAITS; i++) {
        bool waits = coroutines_run(machine, NULL, sent) == SUSPENDED;
        if (waits && machine->runtime->leave_wait)
            machine->runtime->leave_wait(machine);
        look_at_entries(fork);
        if (!waits && fork->supposition == SUPPOSE_RETURN && !fork->has_raised)
            note_what_is_left(fork);
        if (waits && machine->program->is_scan &&
            (fork->supposition == SUPPOSE_RETURN || fork->supposition == SUPPOSE_CANCEL))
            leave_loop(fork);
        // Unknown work knows its own result.
        if (!waits || has_seen_enough(fork) ||
            (machine->running->object.type != TYPE_IO && !leave_wait(machine)))
            return;
        bool raises = is_to_raise && is_in_later_try(fork) && leave_wait(machine);
        is_to_raise &= !raises;
        sent = raises ? raise_class(machine, CLASS_EXCEPTION) : any_value(machine);
    }
    give_up(fork);
}

static uint32_t pick(Chooser *self, Machine *machine, ChoiceKind kind,
                     G_GNUC_UNUSED uint32_t count) {
    Fork *fork = (Fork *)self;
    const Frame *frame = kind == CHOICE_IS ? frame_around(machine, machine->running) : NULL;
    // `assert kind is TEXT or kind is BINARY` is there to hold.
    if (frame && frame_place(machine, frame)->is_asserted)
        return 1;
    fork->result->asked_truth |= kind == CHOICE_TRUTH;
    return kind == CHOICE_TRUTH && !fork->truth;
}

// Only a search can reckon with a time that varies, and the fork must not ask it. So in every fork
// the clock is unknown, and a witness goes the same way as the search did.
static Value read_clock(G_GNUC_UNUSED Chooser *self, Machine *machine,
                        G_GNUC_UNUSED int64_t unit_ns) {
    return any_value(machine);
}

static Value operate_on_time(Machine *machine, G_GNUC_UNUSED Operator op, G_GNUC_UNUSED Value left,
                             G_GNUC_UNUSED Value right) {
    return any_value(machine);
}

// What the fork does may depend on a value that the search has forgotten.
static void note_need(Chooser *self, Machine *machine, Value value) {
    if (self->outer->note_need)
        self->outer->note_need(self->outer, machine, value);
}

Fork *fork_new(Machine *machine, Value cancellation, bool only_changes_matter) {
    Fork *fork = g_new0(Fork, 1);
    fork->chooser = numeric_chooser;
    fork->chooser.outer = machine->chooser;
    fork->chooser.pick = pick;
    fork->chooser.keeps_containers = true;
    fork->chooser.read_clock = read_clock;
    fork->chooser.note_need = note_need;
    fork->observer = (Observer){
        event_bit(EVENT_EFFECT) | event_bit(EVENT_RAISED) | event_bit(EVENT_CAUGHT), notice};
    fork->machine = machine;
    fork->unfinished = changes_settle(machine);
    fork->changes = changes_of(machine);
    fork->copy = g_memdup2(machine, machine->state.heap_top);
    fork->cancellation = cancellation;
    fork->only_changes_matter = only_changes_matter;
    fork->interrupted = ref_of(machine, users_frame(machine, machine->running));
    for (const Frame *frame = heap_at(machine, fork->interrupted); frame;
         frame = users_caller(machine, frame))
        fork->outermost = ref_of(machine, frame);
    fork->counts = g_array_new(false, false, sizeof(int));
    fork->takes = g_array_new(false, false, sizeof(Change));
    return fork;
}

void fork_free(Fork *fork) {
    g_array_unref(fork->counts);
    g_array_unref(fork->takes);
    g_array_unref(fork->unfinished);
    g_free(fork->copy);
    g_free(fork);
}

static void isolate(Fork *fork) {
    Machine *machine = fork->machine;
    machine->observed = machine->observer_count = 0;
    machine_observe(machine, &fork->observer);
    machine->trace_all = false;
    machine->nesting++; // so that no object moves
    machine->state.steps_left = MAX_STEPS;
    if (machine->chooser)
        machine->chooser = &fork->chooser;
    // The first is of values that a search has forgotten, which know what to do in a fork.
    for (int id = FIRST_CHOOSER_TYPE + 1; id < TYPE_COUNT; id++) {
        const Type *type = machine->types[id];
        Type *inert = &fork->varying_types[id - FIRST_CHOOSER_TYPE];
        if (type)
            *inert = (Type){
                (TypeId)id,        type->name, type->fixed, type->item, .operate = operate_on_time,
                .next = type->next};
        machine->types[id] = type ? inert : NULL;
    }
}

static void run_once(Fork *fork) {
    Machine *machine = fork->machine;
    Supposition supposition = fork->supposition;
    fork->first_undo = fork->result->undos->len;
    fork->has_raised = fork->is_cut_short = false;
    fork->group_effect = fork->catcher = fork->tripped = 0;
    fork->latest = undo_here(fork, &(Act){0});
    g_array_set_size(fork->takes, 0);
    g_array_set_size(fork->counts, 0);
    for (uint32_t i = 0; i < vector_length(machine, fork->changes); i++) {
        int8_t step = effect_at(machine, change_at(machine, fork->changes, i)->act.effect)->step;
        g_array_append_vals(fork->counts, &(int){step ? step : 1}, 1);
    }
    if (supposition == SUPPOSE_RETURN || supposition == SUPPOSE_LATER_ERROR)
        g_array_append_vals(fork->takes, fork->unfinished->data, fork->unfinished->len);
    isolate(fork);
    if (!machine_attempt(machine, go_on, fork))
        give_up(fork);
    memcpy(machine, fork->copy, fork->copy->state.heap_top);
    g_string_truncate(machine->reason, 0);
}

// A `get` that is woken with no item put may well raise or go round for ever, which hides all that
// its caller would have gone on to do. So the caller is then run as if that whole call had
// returned.
void counterfactual_run(Fork *fork, Supposition supposition, bool truth, Counterfactual *result) {
    const Machine *machine = fork->machine;
    fork->supposition = supposition;
    fork->truth = truth;
    fork->result = result;
    fork->resumed = 0;
    do {
        run_once(fork);
        fork->resumed =
            fork->tripped && (fork->has_raised || fork->is_cut_short) &&
                    supposition == SUPPOSE_RETURN && machine->program->is_scan
                ? ref_or_zero(machine, users_caller(machine, heap_at(machine, fork->tripped)))
                : 0;
    } while (fork->resumed);
}
