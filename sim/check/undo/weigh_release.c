// Whether a release is owed, though the task has made no change that it undoes.
#include "check/undo/ownership.h"
#include "check/undo/placement.h"
#include "check/undo/weigh.h"
#include "vm/core/operations.h"
#include "vm/objects/model.h"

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
    const Node *taker = take ? effect_at(machine, take - 1)->node : NULL;
    if (taker && pairs & PAIR_TASK && taker->kind == NODE_ATTRIBUTE &&
        is_managed(machine, frame, peek(machine, frame, taker->first)))
        return false;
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
    const Frame *frame = undo_frame(machine, undo);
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
    const Frame *frame = undo_frame(machine, undo);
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
    if (!(obligation->handler ? was_there(machine, undo) : undo->act.object != UNBOUND) ||
        !undo->is_direct ||
        (effect_is_call(effect) &&
         (!(effect->verb.closes & PAIR_ENTRY) || undo->act.key == UNBOUND ||
          !(is_unknown(undo->act.key) || obligation->handler ||
            container_has(machine, undo->act.object, undo->act.key)))))
        return false;
    obligation->object.state = HAZARD_INTERRUPTED_CLEANUP;
    obligation->resource = effect_is_call(effect) ? undo->act.object : UNBOUND;
    obligation->site = undo_site(machine, undo);
    return (obligation->handler
                ? undo->is_raised_on && undo->supposition == SUPPOSE_ERROR
                : undo->supposition == SUPPOSE_RETURN && is_cleaning_up(machine, frame) &&
                      is_argument(machine, frame, undo->act.key)) &&
           (undo->act.object == UNBOUND || outlives_frame(machine, undo->act.object, frame));
}

static bool is_jump(const Instruction *instruction) {
    return instruction->opcode == OP_JUMP_UNLESS || instruction->opcode == OP_JUMP;
}

static bool is_raise(const Instruction *instruction) {
    return instruction->opcode == OP_NATIVE && instruction->native == operation_raise;
}

static const Instruction *end_of_block(const Machine *machine, uint32_t pc) {
    const Instruction *end = &machine->code->instructions[pc];
    while (!is_jump(end) && !is_raise(end) && end->opcode != OP_RETURN)
        end++;
    return end;
}

// `if link.at_eof(): link.close(); raise` has judged the link, and is no clean-up.
static bool leads_to_raise(const Machine *machine, uint32_t pc) {
    return is_raise(end_of_block(machine, pc));
}

// `if not user: link.close(); return` turns a peer away, and the function keeps the others.
static bool is_in_early_exit(const Machine *machine, uint32_t await, uint32_t pc) {
    const Instruction *code = machine->code->instructions, *end = end_of_block(machine, pc);
    for (uint32_t before = await; before < pc && end->opcode == OP_RETURN; before++)
        if (is_jump(&code[before]) && &code[code[before].index] > end)
            return true;
    return false;
}

// `try: await work()`, `except Exception: log()` and then a release is a `finally` in all but name.
static bool is_meant_to_run_always(const Machine *machine, const Undo *undo) {
    const Frame *frame = undo_frame(machine, undo);
    const Region *try = region_around(machine, frame->pc, REGION_CATCH);
    Verb verb = effect_at(machine, undo->act.effect)->verb;
    return undo->is_direct && !undo->is_on_container &&
           (is_foreign(undo->act.object) ||
            (undo->act.object == UNBOUND && machine->program->is_open)) &&
           verb.closes & (PAIR_HOLD | PAIR_LINK | PAIR_RUN) && undo->pc > frame->pc &&
           !(machine->program->is_scan && leads_to_raise(machine, undo->pc)) &&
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
               ? peek(machine, undo_frame(machine, undo), callee)
               : undo->act.object;
}

// A handler that keeps the error to itself ends the call all the same, unless the function serves
// in a loop: that is cancelled by whoever closes its link. One that resets has judged its peer.
static bool ends_the_call(const Machine *machine, const Undo *undo) {
    const Frame *frame = undo_frame(machine, undo);
    return undo->is_raised_on ||
           (undo->supposition == SUPPOSE_ERROR && undo->is_direct &&
            !name_has_word(effect_callee_name(machine, undo->act.effect), "reset") &&
            effect_at(machine, undo->act.effect)->verb.closes & (PAIR_HOLD | PAIR_TRANSACTION) &&
            (is_cleaning_up(machine, frame) || !region_around(machine, frame->pc, REGION_LOOP)));
}

// Whoever started the call took a permit for it. One that the task took itself is in the ledger.
static bool releases_for_another(const Machine *machine, const Undo *undo) {
    return machine->program->is_scan && undo->is_direct && undo->supposition == SUPPOSE_RETURN &&
           undo->is_on_asyncios &&
           (is_on_attribute(machine, undo) ||
            is_argument(machine, undo_frame(machine, undo), undo->act.object)) &&
           strcmp(effect_callee_name(machine, undo->act.effect), "release") == 0 &&
           !region_around(machine, undo->pc, REGION_FINALLY) &&
           !routine_calls(machine, routine_of(machine, undo_frame(machine, undo)), "acquire") &&
           strcmp(function_name(machine, frame_function(machine, undo_frame(machine, undo))),
                  "__aexit__") != 0;
}

static bool calls_shield(const Node *node, const void *machine) {
    return node->kind == NODE_CALL && strcmp(called_name(machine, node), "shield") == 0;
}

bool stops_own_task(const Machine *machine, const Undo *undo) {
    if (!machine->program->is_scan || !undo->frame || !undo->is_direct ||
        !has_type(undo->act.object, TYPE_TASK))
        return false;
    const Frame *frame = undo_frame(machine, undo);
    const Task *task = object_of(machine, undo->act.object);
    const Effect *effect = effect_at(machine, undo->act.effect);
    return effect->verb.closes & PAIR_TASK && !task->finished && !task->ever_cancelled &&
           machine->program->sites[task->site].function == frame_function(machine, frame) &&
           (is_on_attribute(machine, undo) || frame->coroutine.object.state == COROUTINE_YIELDED ||
            node_contains(awaited_node(machine, frame), calls_shield, machine));
}

// A handler of one kind of error may be there for a link that has broken. It speaks for a cancel
// only if it closes what the call was still setting up.
static bool was_stored_by_call(const Machine *machine, const Undo *undo) {
    Ref changes = changes_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, changes); i++) {
        const Change *change = change_at(machine, changes, i);
        if (change->object.state == CHANGE_VALUE && change->act.value == undo->act.object &&
            effect_place(machine, change->act.effect)->function ==
                frame_function(machine, undo_frame(machine, undo)))
            return true;
    }
    return false;
}

// The function is there to hand a loan back, as `release` and `reset` are.
static bool is_last_chance_to_give_back(const Machine *machine, const Undo *undo) {
    const Frame *frame = undo_frame(machine, undo);
    Symbol name = machine->program->functions[frame_function(machine, frame)].name;
    return undo->is_direct && undo->supposition == SUPPOSE_RETURN &&
           verb_of(machine->program, name).traits & VERB_CLEANS_UP &&
           (effect_at(machine, undo->act.effect)->verb.traits & VERB_CLEANS_UP ||
            is_argument(machine, frame, undo->act.key));
}

// A handler of any error that raises this one on has not tried again, though it may for others.
static bool may_try_again(const Machine *machine, const Undo *undo) {
    const Region *handler = later_handler(machine, undo);
    return handler_retries(machine, handler) &&
           !(undo->is_raised_on &&
             node_names_class(machine, handler->node->first, CLASS_EXCEPTION));
}

// `link.close()`, `link.reader.stop()` or `os.remove(temp_path)`, of a variable that is not `self`.
static bool closes_variable(const Machine *machine, const Undo *undo) {
    const Effect *effect = effect_at(machine, undo->act.effect);
    const char *name = effect_callee_name(machine, undo->act.effect);
    const Node *holder = effect->node;
    bool deletes = NAME_IS_ONE_OF(name, "remove", "rmtree", "unlink");
    if (deletes && effect->amount)
        holder = effect->amount;
    while (holder->kind == NODE_ATTRIBUTE)
        holder = holder->first;
    if (holder->kind != NODE_LOCAL || holder == effect->node ||
        node_is_self(machine->program, holder))
        return false;
    if (deletes)
        return name_has_word(program_text(machine->program, holder->symbol), "temp tmp") &&
               (effect->amount ? undo->act.key : undo->act.object) != UNBOUND;
    return undo->act.object != UNBOUND &&
           NAME_IS_ONE_OF(name, "aclose", "async_close", "close", "disconnect", "shutdown", "stop");
}

// A function that has a thing in a variable, and closes it whatever it has found, is its last user.
static bool closes_at_the_end(const Machine *machine, const Undo *undo) {
    const Frame *frame = undo_frame(machine, undo);
    return machine->program->is_scan && undo->is_direct && undo->pc > frame->pc &&
           closes_variable(machine, undo) && !is_cleaning_up(machine, frame) &&
           !leads_to_raise(machine, undo->pc) && !is_in_early_exit(machine, frame->pc, undo->pc) &&
           !name_closes(called_name(machine, awaited_node(machine, frame))) &&
           !region_around(machine, undo->pc, REGION_FINALLY) &&
           !region_around(machine, frame->pc, REGION_HANDLER);
}

// With no take to go by, it counts only where the program itself says that it is a clean-up.
bool weigh_release(Machine *machine, const Undo *undo, Evidence evidence, Obligation *obligation) {
    if (undo->is_by_caller)
        return false;
    Verb verb = effect_at(machine, undo->act.effect)->verb;
    bool is_call = effect_is_call(effect_at(machine, undo->act.effect));
    // A `close_callback` only hears of a close.
    if (machine->program->is_scan && is_call && verb.closes & PAIR_LINK &&
        name_has_word(effect_callee_name(machine, undo->act.effect), "callback callbacks"))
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
    if (obligation->handler && may_try_again(machine, undo))
        return false;
    if (verb.traits & VERBS_THAT_TELL)
        return weigh_telling(machine, undo, evidence, obligation);
    if (!is_call || undo->is_on_container)
        return weigh_letting_go(machine, undo, obligation);
    bool gives_back = verb.closes & PAIR_LOAN && is_foreign(undo->act.key);
    bool is_bypassed = obligation->handler;
    obligation->resource = gives_back ? undo->act.key : undo->act.object;
    obligation->site = undo_site(machine, undo);
    if (is_bypassed && evidence.is_given_back)
        return true;
    if (evidence.follows_error && is_meant_to_run_always(machine, undo)) {
        obligation->object.state = HAZARD_BYPASSED_CLEANUP;
        return true;
    }
    if (gives_back && machine->program->is_scan && is_last_chance_to_give_back(machine, undo)) {
        obligation->object.state = HAZARD_INTERRUPTED_CLEANUP;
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
    if (evidence.comes_on_any_path && closes_at_the_end(machine, undo)) {
        obligation->object.state = HAZARD_LEAKED_RESOURCE;
        return true;
    }
    bool is_in_finally = is_in_interrupted(machine, undo, REGION_FINALLY);
    obligation->object.state = HAZARD_INTERRUPTED_CLEANUP;
    // Nearly every `finally` that closes two things runs this risk, so a scan asks for more.
    obligation->is_risk =
        (!is_in_finally || machine->program->is_scan) &&
        !(undo->is_direct && (gives_back || (machine->program->is_scan &&
                                             strcmp(effect_callee_name(machine, undo->act.effect),
                                                    "__aexit__") == 0)));
    return is_in_finally || is_in_interrupted(machine, undo, REGION_HANDLER) ||
           is_cleaning_up(machine, undo_frame(machine, undo));
}
