#include "check/undo/weigh.h"
#include "check/undo/ownership.h"
#include "vm/objects/model.h"

static const Frame *frame_of(const Machine *machine, const Undo *undo) {
    return heap_at(machine, undo->frame);
}

static SiteId site_of(const Machine *machine, const Undo *undo) {
    return undo->is_by_caller ? effect_place(machine, undo->act.effect)->site
                              : machine->code->places[undo->pc].site;
}

// Whether it is in the very block of this kind that the cancel has landed in.
static bool is_in_interrupted(const Machine *machine, const Undo *undo, RegionKind kind) {
    const Region *block = region_around(machine, undo->pc, kind);
    return block && block == region_around(machine, frame_of(machine, undo)->pc, kind);
}

// The handler that it is in, unless the task was in that already.
static const Region *later_handler(const Machine *machine, const Undo *undo) {
    return is_in_interrupted(machine, undo, REGION_HANDLER)
               ? NULL
               : region_around(machine, undo->pc, REGION_HANDLER);
}

// The `try` around an instruction that this is a handler of, or NULL.
static const Node *try_with(const Machine *machine, uint32_t pc, const Node *handler) {
    const Region *regions = machine->code->regions;
    for (uint32_t index = machine->code->places[pc].region; index; index = regions[index].parent)
        for (uint32_t i = 0;
             regions[index].kind == REGION_CATCH && i < regions[index].node->items.count; i++)
            if (regions[index].node->items.at[i] == handler)
                return regions[index].node;
    return NULL;
}

// Whoever wrote a handler for the cancel, and gave it something to do, has thought of it.
static bool has_own_way_with_cancel(const Machine *machine, const Node *try) {
    for (uint32_t i = 0; i < try->items.count; i++) {
        const Node *handler = try->items.at[i];
        bool only_raises = handler->body.count == 1 && handler->body.at[0]->kind == NODE_RAISE;
        if (!only_raises && node_names_class(machine, handler->first, CLASS_CANCELLED_ERROR))
            return true;
    }
    return false;
}

static bool is_in_try_with_own_way(const Machine *machine, uint32_t pc) {
    const Region *regions = machine->code->regions;
    for (uint32_t index = machine->code->places[pc].region; index; index = regions[index].parent)
        if (regions[index].kind == REGION_CATCH &&
            has_own_way_with_cancel(machine, regions[index].node))
            return true;
    return false;
}

static bool retries(const Machine *machine, const Region *handler) {
    const Region *regions = machine->code->regions;
    const Region *around = &regions[handler->parent];
    while (around != regions && around->kind > REGION_FOR)
        around = &regions[around->parent];
    return around != regions && handler->node->body.count &&
           handler->node->body.at[handler->node->body.count - 1]->kind != NODE_RAISE;
}

// A handler of more than timeouts is for a link that has broken, and one that may try again stops
// only when it has judged its peer. Neither says what a cancel needs, unless the link is being
// made.
static bool is_about_the_wait(const Machine *machine, const Undo *undo, const Region *handler) {
    const Node *classes = handler->node->first;
    const Function *function =
        &machine->program->functions[frame_function(machine, frame_of(machine, undo))];
    if (!node_names_class(machine, classes, CLASS_TIMEOUT_ERROR) &&
        !node_names_class(machine, classes, CLASS_OS_TIMEOUT_ERROR))
        return false;
    bool is_heartbeat = !undo->change && region_around(machine, undo->pc, REGION_LOOP) &&
                        machine->program->is_open &&
                        !verb_of(machine->program, function->name).opens;
    return !retries(machine, handler) && !is_heartbeat &&
           (classes->kind != NODE_TUPLE || undo->change ||
            verb_of(machine->program, function->name).opens);
}

static bool is_bypassed(const Machine *machine, const Undo *undo, const Region *handler,
                        Evidence evidence) {
    const Node *try = try_with(machine, frame_of(machine, undo)->pc, handler->node);
    if (!try || has_own_way_with_cancel(machine, try) || !handler->node->first ||
        node_names_class(machine, handler->node->first, CLASS_BASE_EXCEPTION))
        return false;
    return undo->supposition == SUPPOSE_ERROR ||
           (undo->supposition == SUPPOSE_NAMED_ERROR && undo->is_direct &&
            !is_in_try_with_own_way(machine, frame_of(machine, undo)->pc)) ||
           (undo->supposition == SUPPOSE_TIMEOUT && evidence.is_given_back) ||
           (undo->supposition == SUPPOSE_TIMEOUT && is_about_the_wait(machine, undo, handler) &&
            (undo->change || !is_in_try_with_own_way(machine, frame_of(machine, undo)->pc)));
}

// The exit of a `with` that the task had not entered gives back only what its entry takes.
static bool is_in_later_exit(const Machine *machine, const Undo *undo) {
    const Region *regions = machine->code->regions;
    const Region *exit = &regions[machine->code->places[undo->pc].region];
    if (exit->kind != REGION_EXIT)
        return false;
    for (uint32_t index = frame_place(machine, frame_of(machine, undo))->region; index;
         index = regions[index].parent)
        if (regions[index].node == exit->node)
            return false;
    return true;
}

bool is_cleaning_up(const Machine *machine, const Frame *frame) {
    return name_closes(function_name(machine, frame_function(machine, frame)));
}

// What tells others that the call is under way: True, a constant, or a future or event to wait on.
// Any other value is data, which the call was free to keep.
static bool is_flag(const Machine *machine, const Change *change) {
    Value value = change->act.value;
    if (is_lowered(machine, value))
        return value == VALUE_FALSE && change->before == VALUE_TRUE;
    const Node *source = effect_at(machine, change->act.effect)->amount;
    if (!source)
        return false;
    return is_asyncios(value) || literal_value(source) != UNBOUND ||
           (source->kind == NODE_ATTRIBUTE || source->kind == NODE_GLOBAL
                ? g_ascii_isupper(*program_text(machine->program, source->symbol))
                : source->kind == NODE_LOCAL && !machine->program->is_open);
}

// Any value counts if the function had saved the old one to restore it, or mends it after an error.
static bool is_put_back(const Machine *machine, const Undo *undo, const Change *change) {
    const Node *source = effect_at(machine, undo->act.effect)->amount;
    return machine->program->is_open && undo->is_direct && source &&
           !effect_is_call(effect_at(machine, undo->act.effect)) &&
           undo->supposition != SUPPOSE_NAMED_ERROR &&
           ((source->kind == NODE_LOCAL && undo->act.value == change->before) ||
            (later_handler(machine, undo) && literal_value(source) == UNBOUND));
}

// `offset -= skipped` and `offset += size` move a position, and neither takes the other back.
static bool are_other_amounts(const Machine *machine, uint32_t left, uint32_t right) {
    const Node *first = effect_at(machine, left)->amount;
    const Node *second = effect_at(machine, right)->amount;
    Symbol one = first ? effect_name_of(machine->program, first) : NO_SYMBOL;
    Symbol other = second ? effect_name_of(machine->program, second) : NO_SYMBOL;
    return effect_at(machine, right)->step && one != NO_SYMBOL && other != NO_SYMBOL &&
           one != other &&
           effect_place(machine, left)->function == effect_place(machine, right)->function;
}

// What a coroutine has done and returned from, it meant to leave so. Only the function that made a
// change, or called a helper to, answers for it.
static bool is_answerable(const Machine *machine, const Undo *undo, const Change *change) {
    FunctionId maker = effect_place(machine, change->act.effect)->function;
    const Frame *frame = frame_of(machine, undo);
    // One that lies further on is an earlier call's.
    bool is_own = maker == frame_function(machine, frame) &&
                  (effect_at(machine, change->act.effect)->pc < frame->pc ||
                   region_around(machine, frame->pc, REGION_LOOP) ||
                   region_around(machine, frame->pc, REGION_FOR));
    bool is_helpers = machine->program->functions[maker].kind == FUNCTION_PLAIN &&
                      change->coroutine == frame_function(machine, frame);
    switch ((ChangeKind)change->object.state) {
    case CHANGE_COUNT:
        return !are_other_amounts(machine, change->act.effect, undo->act.effect);
    case CHANGE_VALUE:
        // What only the next call puts back is left for that call to read.
        if (!undo->is_direct && effect_place(machine, undo->act.effect)->function == maker &&
            is_own)
            return false;
        return is_own ? is_flag(machine, change) || is_put_back(machine, undo, change)
                      : is_helpers &&
                            (change->act.value == VALUE_TRUE || later_handler(machine, undo));
    case CHANGE_ENTRY:
        // One that is made on a miss is a cache's.
        if (undo->is_by_caller && effect_at(machine, change->act.effect)->is_in_handler)
            return false;
        return is_own || (is_helpers && undo->act.key != UNBOUND && !is_object(undo->act.value));
    default:
        return is_own || (is_helpers && !machine->program->is_open);
    }
}

// Whoever wakes the waiters may well pass over one that was cancelled.
static bool is_place_in_line(Machine *machine, const Frame *frame, const Change *change) {
    const Node *awaited = awaited_node(machine, frame);
    Value key = change->act.key;
    return change->object.state == CHANGE_ENTRY &&
           (is_asyncios(key) || has_type(key, TYPE_TUPLE) ||
            (awaited &&
             key == (awaited->kind == NODE_CALL ? peek_receiver : peek)(machine, frame, awaited)));
}

// What is done to the target of an unknown `with`, that manager's exit may well undo.
static bool is_managed(Machine *machine, const Frame *frame, Value object) {
    const Region *regions = machine->code->regions;
    for (uint32_t index = frame_place(machine, frame)->region; index; index = regions[index].parent)
        if (regions[index].kind == REGION_WITH && regions[index].node->second &&
            is_unknown(object) && peek(machine, frame, regions[index].node->second) == object)
            return machine->program->is_open;
    return false;
}

static bool weigh_change(Machine *machine, const Undo *undo, Obligation *obligation) {
    const Change *change = heap_at(machine, undo->change);
    Frame *frame = heap_at(machine, undo->frame);
    const Place *place = effect_place(machine, change->act.effect);
    bool is_take = change->object.state == CHANGE_TAKE;
    if (!is_answerable(machine, undo, change) ||
        (is_take && is_managed(machine, frame, change->act.object)) ||
        (undo->is_by_caller && is_place_in_line(machine, frame, change)) ||
        (change->object.state == CHANGE_VALUE && later_handler(machine, undo) &&
         !(undo->is_raised_on && undo->supposition != SUPPOSE_LATER_ERROR)))
        return false;
    obligation->object.state = is_take ? HAZARD_LEAKED_RESOURCE : HAZARD_HALF_DONE_STATE;
    obligation->site = place->function == frame_function(machine, frame) ? place->site
                       : undo->is_by_caller ? frame_place(machine, frame)->site
                                            : site_of(machine, undo);
    obligation->resource = change->act.object != UNBOUND ? change->act.object : change->act.key;
    return is_take || outlives_frame(machine, change->act.object, frame);
}

// An item goes back where it came from, or a thing is closed, and only this call had it.
static bool weigh_sole_holding(Machine *machine, const Undo *undo, Value resource,
                               Obligation *obligation) {
    Frame *frame = heap_at(machine, undo->frame);
    Verb verb = effect_at(machine, undo->act.effect)->verb;
    SiteId taken_at = 0;
    uint32_t take = resource == UNBOUND ? 0 : origin_of(machine, frame, resource, &taken_at);
    bool is_receiver = resource == undo->act.object;
    int pairs = take ? effect_at(machine, take - 1)->verb.opens & verb.closes : 0;
    // `handle.remove()` ends it, but `handle.remove(item)` only changes it.
    bool is_handle =
        pairs & PAIR_HANDLE && is_unknown(resource) && undo->is_direct &&
        (resource == undo->act.key ? !undo->is_on_container : undo->act.key == UNBOUND);
    bool is_paired = is_handle || pairs & ~PAIR_HANDLE;
    bool is_loan = is_paired && !is_receiver && !is_absent(resource) &&
                   receiver_name(machine, take - 1) == receiver_name(machine, undo->act.effect);
    bool is_closed =
        is_foreign(resource) && !undo->is_on_container &&
        ((verb.traits & VERB_CLEANS_UP && (is_paired || undo->is_direct || !is_receiver)) ||
         (is_paired && is_receiver)) &&
        (is_receiver || is_paired || verb.closes & PAIR_LOAN) &&
        ((verb.closes & ~PAIR_HANDLE) != PAIR_ENTRY ||
         (!is_receiver && undo->is_direct && is_paired));
    if (!taken_at || !(is_loan || is_closed || is_handle) ||
        (is_object(resource) && outlives_frame(machine, resource, frame)))
        return false;
    obligation->object.state = HAZARD_LEAKED_RESOURCE;
    obligation->site = taken_at;
    obligation->taken_by =
        is_paired && (!is_receiver || effect_at(machine, take - 1)->verb.opens != PAIR_LOAN) ? take
                                                                                             : 0;
    obligation->resource = resource;
    return true;
}

static bool follows_at_once(const Machine *machine, uint32_t await, uint32_t later) {
    for (uint32_t pc = await + 1; pc < later; pc++)
        if (machine->code->instructions[pc].opcode == OP_JUMP_UNLESS ||
            machine->code->instructions[pc].opcode == OP_AWAIT)
            return false;
    return later > await;
}

// `await body.write(); body.close()`: the call was given the thing to use up.
static bool closes_what_it_was_using(Machine *machine, const Undo *undo) {
    const Frame *frame = frame_of(machine, undo);
    const Node *awaited = awaited_node(machine, frame);
    return undo->is_direct &&
           effect_at(machine, undo->act.effect)->verb.closes & PAIR_TRANSACTION && awaited &&
           awaited->kind == NODE_CALL && undo->act.object != frame->slots[0] &&
           undo->act.object != UNBOUND &&
           peek_receiver(machine, frame, awaited) == undo->act.object &&
           follows_at_once(machine, frame->pc, undo->pc) && !is_cleaning_up(machine, frame) &&
           !region_around(machine, frame->pc, REGION_HANDLER);
}

// An object that shuts itself down because time ran out has judged its peer. A cancel says nothing
// of the peer, and matters only if the call was still setting the object up.
static bool gives_up_on_timeout(const Machine *machine, const Undo *undo) {
    const Frame *frame = frame_of(machine, undo);
    const Function *function = &machine->program->functions[frame_function(machine, frame)];
    return undo->supposition == SUPPOSE_TIMEOUT &&
           (undo->act.object == frame->slots[0] || !undo->is_direct) &&
           !verb_of(machine->program, function->name).opens;
}

static bool is_argument(const Machine *machine, const Frame *frame, Value value) {
    const Function *function = &machine->program->functions[frame_function(machine, frame)];
    for (uint32_t i = 0; i < function->positional_count; i++)
        if (frame->slots[i] == value)
            return true;
    return false;
}

// A slot is emptied or an entry removed, though the task did not fill it. That is a clean-up in a
// handler that raises on, and in a function that is there to close what it is given.
static bool weigh_letting_go(Machine *machine, const Undo *undo, Obligation *obligation) {
    const Effect *effect = effect_at(machine, undo->act.effect);
    Frame *frame = heap_at(machine, undo->frame);
    if (undo->act.object == UNBOUND || !undo->is_direct ||
        (effect_is_call(effect) &&
         (!(effect->verb.closes & PAIR_ENTRY) || undo->act.key == UNBOUND ||
          !(is_unknown(undo->act.key) || container_has(machine, undo->act.object, undo->act.key)))))
        return false;
    obligation->object.state = HAZARD_INTERRUPTED_CLEANUP;
    obligation->resource = effect_is_call(effect) ? undo->act.object : UNBOUND;
    obligation->site = site_of(machine, undo);
    return (obligation->handler
                ? undo->is_raised_on && undo->supposition == SUPPOSE_ERROR
                : undo->supposition == SUPPOSE_RETURN && is_cleaning_up(machine, frame) &&
                      is_argument(machine, frame, undo->act.key)) &&
           outlives_frame(machine, undo->act.object, frame);
}

// `try: await work()`, `except Exception: log()` and then a release is a `finally` in all but name.
static bool is_meant_to_run_always(const Machine *machine, const Undo *undo) {
    const Frame *frame = frame_of(machine, undo);
    const Region *try = region_around(machine, frame->pc, REGION_CATCH);
    Verb verb = effect_at(machine, undo->act.effect)->verb;
    return undo->is_direct && !undo->is_on_container &&
           (is_foreign(undo->act.object) ||
            (undo->act.object == UNBOUND && machine->program->is_open)) &&
           verb.closes & (PAIR_HOLD | PAIR_LINK | PAIR_RUN) && undo->pc > frame->pc &&
           (try ? !has_own_way_with_cancel(machine, try->node)
                : region_around(machine, frame->pc, REGION_WITH) != NULL) &&
           !region_around(machine, frame->pc, REGION_LOOP) &&
           !is_in_interrupted(machine, undo, REGION_FOR) &&
           !region_around(machine, frame->pc, REGION_HANDLER) &&
           !region_around(machine, frame->pc, REGION_FINALLY);
}

// What `unsubscribe = bus.subscribe()` gives is called to give it back.
static Value receiver_or_called_variable(Machine *machine, const Undo *undo) {
    const Node *callee = effect_at(machine, undo->act.effect)->node;
    return callee->kind == NODE_LOCAL && undo->is_direct
               ? peek(machine, frame_of(machine, undo), callee)
               : undo->act.object;
}

static const char *callee_name(const Machine *machine, const Undo *undo) {
    return program_text(
        machine->program,
        effect_name_of(machine->program, effect_at(machine, undo->act.effect)->node));
}

// A handler that keeps the error to itself ends the call all the same, unless the function serves
// in a loop: that is cancelled by whoever closes its link. One that resets has judged its peer.
static bool ends_the_call(const Machine *machine, const Undo *undo) {
    const Frame *frame = frame_of(machine, undo);
    return undo->is_raised_on ||
           (undo->supposition == SUPPOSE_ERROR && undo->is_direct &&
            !name_has_word(callee_name(machine, undo), "reset") &&
            effect_at(machine, undo->act.effect)->verb.closes & (PAIR_HOLD | PAIR_TRANSACTION) &&
            (is_cleaning_up(machine, frame) || !region_around(machine, frame->pc, REGION_LOOP)));
}

static bool is_on_attribute(const Machine *machine, const Undo *undo) {
    const Node *node = effect_at(machine, undo->act.effect)->node;
    return node->kind == NODE_ATTRIBUTE && node->first->kind == NODE_ATTRIBUTE;
}

// A made-up object gets each attribute at its first use, which may be in the fork.
static bool was_there(const Machine *machine, const Undo *undo) {
    return undo->act.object != UNBOUND ||
           (machine->program->is_open && is_on_attribute(machine, undo));
}

// Whoever started the call took a permit for it. One that the task took itself is in the ledger.
static bool releases_for_another(const Machine *machine, const Undo *undo) {
    return machine->program->is_open && undo->is_direct && undo->supposition == SUPPOSE_RETURN &&
           undo->is_on_asyncios && is_on_attribute(machine, undo) &&
           strcmp(callee_name(machine, undo), "release") == 0 &&
           !region_around(machine, undo->pc, REGION_FINALLY) &&
           !routine_calls(machine, routine_of(machine, frame_of(machine, undo)), "acquire");
}

static bool calls_shield(const Node *node, const void *machine) {
    return node->kind == NODE_CALL && strcmp(called_name(machine, node), "shield") == 0;
}

bool stops_own_task(const Machine *machine, const Undo *undo) {
    if (!machine->program->is_open || !undo->frame || !undo->is_direct ||
        !has_type(undo->act.object, TYPE_TASK))
        return false;
    const Frame *frame = frame_of(machine, undo);
    const Task *task = object_of(machine, undo->act.object);
    const Effect *effect = effect_at(machine, undo->act.effect);
    return effect->verb.closes & PAIR_TASK && !task->finished && !task->ever_cancelled &&
           machine->program->sites[task->site].function == frame_function(machine, frame) &&
           (effect->node->first->kind == NODE_ATTRIBUTE ||
            node_contains(awaited_node(machine, frame), calls_shield, machine));
}

// Others wait to be told how the call has ended.
static bool weigh_telling(const Machine *machine, const Undo *undo, Evidence evidence,
                          Obligation *obligation) {
    const Frame *frame = frame_of(machine, undo);
    Verb verb = effect_at(machine, undo->act.effect)->verb;
    obligation->resource = undo->act.object;
    obligation->site = site_of(machine, undo);
    if (verb.traits & VERB_FAILS_WAITER)
        return obligation->handler && was_there(machine, undo);
    if (region_around(machine, frame->pc, REGION_LOOP) || !undo->is_direct ||
        !was_there(machine, undo))
        return false;
    if (obligation->handler)
        return undo->supposition == SUPPOSE_ERROR;
    Symbol event = receiver_name(machine, undo->act.effect);
    obligation->object.state =
        evidence.follows_error ? HAZARD_BYPASSED_CLEANUP : HAZARD_HALF_DONE_STATE;
    return verb.traits & VERB_SETS_EVENT && undo->supposition == SUPPOSE_RETURN &&
           !region_around(machine, frame->pc, REGION_HANDLER) &&
           !region_around(machine, frame->pc, REGION_FINALLY) && event != NO_SYMBOL &&
           (evidence.follows_error || !is_cleaning_up(machine, frame)) &&
           name_has_word(program_text(machine->program, event),
                         "done finished complete completed closed stopped exited idle");
}

// A handler of one kind of error may be there for a link that has broken. It speaks for a cancel
// only if it closes what the call was still setting up.
static bool was_stored_by_call(const Machine *machine, const Undo *undo) {
    Ref changes = changes_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, changes); i++) {
        const Change *change = change_at(machine, changes, i);
        if (change->object.state == CHANGE_VALUE && change->act.value == undo->act.object &&
            effect_place(machine, change->act.effect)->function ==
                frame_function(machine, frame_of(machine, undo)))
            return true;
    }
    return false;
}

// With no take to go by, it counts only where the program itself says that it is a clean-up.
static bool weigh_release(Machine *machine, const Undo *undo, Evidence evidence,
                          Obligation *obligation) {
    if (undo->is_by_caller)
        return false;
    Verb verb = effect_at(machine, undo->act.effect)->verb;
    bool is_call = effect_is_call(effect_at(machine, undo->act.effect));
    // A `close_callback` only hears of a close.
    if (is_call && verb.closes & PAIR_LINK &&
        name_has_word(callee_name(machine, undo), "callback callbacks"))
        return false;
    if (stops_own_task(machine, undo)) {
        obligation->object.state = HAZARD_LEAKED_RESOURCE;
        obligation->resource = undo->act.object;
        obligation->site = ((const Task *)object_of(machine, undo->act.object))->site;
        return true;
    }
    if (is_call &&
        (weigh_sole_holding(machine, undo, undo->act.key, obligation) ||
         weigh_sole_holding(machine, undo, receiver_or_called_variable(machine, undo), obligation)))
        return true;
    if (undo->supposition == SUPPOSE_NAMED_ERROR && !evidence.is_given_back &&
        !was_stored_by_call(machine, undo))
        return false;
    if (obligation->handler && retries(machine, later_handler(machine, undo)))
        return false;
    if (verb.traits & VERBS_THAT_TELL)
        return weigh_telling(machine, undo, evidence, obligation);
    if (!is_call || undo->is_on_container)
        return weigh_letting_go(machine, undo, obligation);
    bool gives_back = verb.closes & PAIR_LOAN && is_foreign(undo->act.key);
    bool is_bypassed = obligation->handler;
    obligation->resource = gives_back ? undo->act.key : undo->act.object;
    obligation->site = site_of(machine, undo);
    if (is_bypassed && evidence.is_given_back)
        return true;
    if (evidence.follows_error && is_meant_to_run_always(machine, undo)) {
        obligation->object.state = HAZARD_BYPASSED_CLEANUP;
        return true;
    }
    if (releases_for_another(machine, undo)) {
        obligation->object.state = HAZARD_LEAKED_RESOURCE;
        return true;
    }
    if (!(verb.traits & VERB_CLEANS_UP) ||
        !(obligation->resource == UNBOUND || is_foreign(obligation->resource)))
        return false;
    if (is_bypassed && gives_up_on_timeout(machine, undo))
        return false;
    if (is_bypassed || undo->supposition != SUPPOSE_RETURN)
        return is_bypassed && ends_the_call(machine, undo);
    if (closes_what_it_was_using(machine, undo)) {
        obligation->object.state = HAZARD_LEAKED_RESOURCE;
        return true;
    }
    bool is_in_finally = is_in_interrupted(machine, undo, REGION_FINALLY);
    obligation->object.state = HAZARD_INTERRUPTED_CLEANUP;
    // Nearly every `finally` that closes two things runs this risk, so a scan asks for more.
    obligation->is_risk =
        (!is_in_finally || machine->program->is_open) && !(gives_back && undo->is_direct);
    return is_in_finally || is_in_interrupted(machine, undo, REGION_HANDLER) ||
           is_cleaning_up(machine, frame_of(machine, undo));
}

bool weigh_undo(Machine *machine, const Undo *undo, Evidence evidence, Obligation *obligation) {
    if (!undo->frame || is_in_later_exit(machine, undo))
        return false;
    *obligation =
        (Obligation){.change = undo->change, .skipped = site_of(machine, undo), .act = undo->act};
    const Region *handler = later_handler(machine, undo);
    if (handler && is_bypassed(machine, undo, handler, evidence))
        obligation->handler = handler->site;
    else if (handler ? undo->supposition != SUPPOSE_LATER_ERROR ||
                           try_with(machine, frame_of(machine, undo)->pc, handler->node)
                     : undo->supposition != SUPPOSE_RETURN)
        return false;
    if (!(undo->change ? weigh_change(machine, undo, obligation)
                       : weigh_release(machine, undo, evidence, obligation)))
        return false;
    if (obligation->handler) {
        obligation->object.state = HAZARD_BYPASSED_CLEANUP;
        obligation->site = obligation->handler;
    } else if (machine->program->is_open && is_in_interrupted(machine, undo, REGION_FINALLY)) {
        // It is in a `finally` already, so the await before it is what has to change.
        obligation->object.state = HAZARD_INTERRUPTED_CLEANUP;
        obligation->site = obligation->skipped;
    }
    return true;
}

static bool leaves(const Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == NODE_RAISE || node->kind == NODE_RETURN || node->kind == NODE_BREAK;
}

bool weigh_round_of_cleanups(const Machine *machine, uint32_t caught_at, Obligation *obligation) {
    const Frame *frame = users_frame(machine, machine->running);
    const Region *handler = caught_at ? region_around(machine, caught_at, REGION_HANDLER) : NULL;
    const Node *try = handler ? try_with(machine, frame->pc, handler->node) : NULL;
    const Region *loop = try ? region_around(machine, caught_at, REGION_FOR) : NULL;
    if (!loop || loop->node->kind != NODE_FOR || !is_cleaning_up(machine, frame) ||
        !handler->node->first || node_contains(handler->node, leaves, NULL))
        return false;
    for (uint32_t i = 0; i < try->items.count; i++)
        if (node_names_class(machine, try->items.at[i]->first, CLASS_CANCELLED_ERROR) ||
            node_names_class(machine, try->items.at[i]->first, CLASS_BASE_EXCEPTION))
            return false;
    *obligation = (Obligation){.object.state = HAZARD_BYPASSED_CLEANUP,
                               .site = handler->site,
                               .handler = handler->site,
                               .skipped = loop->site,
                               .is_round = true};
    return true;
}
