#include "check/undo/compare.h"
#include "check/undo/obligations.h"
#include "check/undo/ownership.h"
#include "vm/objects/model.h"

// Whether it is in the very `finally` or handler that the cancel has landed in.
static bool is_in_interrupted_block(const Machine *machine, const Undo *undo) {
    const Frame *frame = heap_at(machine, undo->frame);
    const Region *handler = region_around(machine, frame->pc, REGION_HANDLER);
    return (handler && handler->site == undo->handler) ||
           (undo->finally && undo->finally == region_around(machine, frame->pc, REGION_FINALLY));
}

// Whether it is in a handler that an error at this very await would run.
static bool is_bypassed(const Machine *machine, const Undo *undo) {
    return undo->handler && !is_in_interrupted_block(machine, undo) &&
           (undo->supposition == SUPPOSE_ERROR || undo->supposition == SUPPOSE_TIMEOUT);
}

// Whether the frame does nothing but clean up, as close() and __aexit__ do.
static bool is_cleaning_up(const Machine *machine, const Undo *undo) {
    Symbol name =
        machine->program->functions[frame_function(machine, heap_at(machine, undo->frame))].name;
    return name == SYMBOL_AEXIT || verb_of(machine->program, name).traits & VERB_CLEANS_UP;
}

static bool weigh_change(Machine *machine, const Undo *undo, Obligation *obligation) {
    const Change *change = heap_at(machine, undo->change);
    Frame *frame = heap_at(machine, undo->frame);
    const Place *place = effect_place(machine, change->act.effect);
    bool is_take = change->object.state == CHANGE_TAKE;
    obligation->object.state = is_take ? HAZARD_LEAKED_RESOURCE : HAZARD_HALF_DONE_STATE;
    obligation->site = place->function == frame_function(machine, frame) ? place->site : undo->site;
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
    bool is_paired = take && effect_at(machine, take - 1)->verb.opens & verb.closes;
    bool is_loan = is_paired && resource == undo->act.key && !is_absent(resource) &&
                   receiver_name(machine, take - 1) == receiver_name(machine, undo->act.effect);
    bool is_closed = is_foreign(resource) && !is_container(undo->act.object) &&
                     (verb.traits & VERB_CLEANS_UP || (is_paired && resource == undo->act.object));
    if (!(is_loan || is_closed) ||
        (is_object(resource) && outlives_frame(machine, resource, frame)))
        return false;
    obligation->object.state = HAZARD_LEAKED_RESOURCE;
    obligation->site = taken_at ? taken_at : undo->site;
    obligation->taken_by = take;
    obligation->resource = resource;
    return true;
}

// With no take to go by, it counts only where the program itself says that it is a clean-up.
static bool weigh_release(Machine *machine, const Undo *undo, Obligation *obligation) {
    if (weigh_sole_holding(machine, undo, undo->act.key, obligation) ||
        weigh_sole_holding(machine, undo, undo->act.object, obligation))
        return true;
    Verb verb = effect_at(machine, undo->act.effect)->verb;
    bool gives_back = verb.closes & PAIR_LOAN && is_foreign(undo->act.key);
    obligation->resource = gives_back ? undo->act.key : undo->act.object;
    obligation->site = undo->site;
    if (verb.traits & VERB_FAILS_WAITER)
        return is_bypassed(machine, undo);
    if (!(verb.traits & VERB_CLEANS_UP) ||
        !(obligation->resource == UNBOUND || is_foreign(obligation->resource)))
        return false;
    obligation->object.state = HAZARD_INTERRUPTED_CLEANUP;
    if (is_bypassed(machine, undo))
        return undo->is_raised_on;
    if (undo->supposition != SUPPOSE_RETURN)
        return false;
    obligation->is_risk = !is_in_interrupted_block(machine, undo) && !gives_back;
    return is_in_interrupted_block(machine, undo) ||
           (!undo->handler && is_cleaning_up(machine, undo));
}

static bool weigh(Machine *machine, const Undo *undo, Obligation *obligation) {
    *obligation = (Obligation){.change = undo->change, .skipped = undo->site, .act = undo->act};
    if (!undo->frame || !(undo->change ? weigh_change : weigh_release)(machine, undo, obligation))
        return false;
    if (is_bypassed(machine, undo)) {
        obligation->object.state = HAZARD_BYPASSED_CLEANUP;
        obligation->site = obligation->handler = undo->handler;
    }
    return true;
}

static bool is_among(const Machine *machine, const Undo *undo, Value resource,
                     const GArray *undos) {
    for (guint i = 0; i < undos->len; i++) {
        const Undo *other = &g_array_index(undos, Undo, i);
        if (undo->change && undo->change == other->change)
            return true;
        if (effect_is_call(effect_at(machine, undo->act.effect)) &&
            !is_container(undo->act.object) &&
            releases_alike(machine, &undo->act, resource, &other->act))
            return true;
    }
    return false;
}

// The first of a release and what it does within, that matters; unless the cancel does any of them.
static void weigh_group(Machine *machine, const Event *delivery, const Undo *group, uint32_t count,
                        const GArray *cancelled) {
    Obligation first = {0};
    bool matters = false;
    for (const Undo *undo = group; undo < group + count; undo++) {
        if (is_among(machine, undo, undo->act.object, cancelled) &&
            !is_container(undo->act.object) && undo->act.key == UNBOUND)
            return;
        Obligation obligation;
        if (!weigh(machine, undo, &obligation))
            continue;
        if (is_among(machine, undo, obligation.resource, cancelled))
            return;
        if (!matters || (first.is_risk && !obligation.is_risk))
            first = obligation;
        matters = true;
    }
    if (matters)
        obligation_add(machine, &first, delivery);
}

static const Change *change_of_kind(const Machine *machine, ChangeKind kind) {
    Ref changes = changes_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, changes); i++)
        if (change_at(machine, changes, i)->object.state == kind)
            return change_at(machine, changes, i);
    return NULL;
}

// The Effect, counted from 1, that was to read the reply to a request that has gone out.
static uint32_t read_of_reply(const Machine *machine, const Counterfactual *returned) {
    const Change *request = change_of_kind(machine, CHANGE_REQUEST);
    const Change *read = change_of_kind(machine, CHANGE_READ);
    if (!request || call_is_under_way(machine, request->act.effect) ||
        (read && !call_is_under_way(machine, read->act.effect)))
        return 0;
    uint32_t next = read ? read->act.effect + 1 : returned->first_exchange;
    if (!next || !(effect_at(machine, next - 1)->verb.traits & VERB_RECEIVES))
        return 0;
    // A loop that reads until the right reply comes passes over a stale one.
    const Region *loop = region_around(machine, effect_at(machine, next - 1)->pc, REGION_LOOP);
    return loop && loop != region_around(machine, effect_at(machine, request->act.effect)->pc,
                                         REGION_LOOP)
               ? 0
               : next;
}

static void weigh_reply(Machine *machine, const Event *delivery, uint32_t read_effect,
                        const Counterfactual *cancelled) {
    for (guint i = 0; i < cancelled->undos->len; i++)
        if (effect_at(machine, g_array_index(cancelled->undos, Undo, i).act.effect)->verb.closes &
            PAIR_LINK)
            return;
    const Change *request = change_of_kind(machine, CHANGE_REQUEST);
    const Change *read = change_of_kind(machine, CHANGE_READ);
    obligation_add(
        machine,
        &(Obligation){.object.state = HAZARD_UNREAD_REPLY,
                      .change = ref_of(machine, request),
                      .site = effect_place(machine, request->act.effect)->site,
                      .act = {read_effect, read ? read->act.object : request->act.object},
                      .resource = request->act.object},
        delivery);
}

// A handler of TimeoutError alone is often about a peer that is slow, which a cancel says nothing
// of. It is held against the cancel only if the task had begun something.
static void run_uncancelled(Machine *machine, Fork *fork, bool truth, Counterfactual *result) {
    counterfactual_run(fork, SUPPOSE_RETURN, truth, result);
    uint32_t first_exchange = result->first_exchange;
    bool has_begun = vector_length(machine, changes_of(machine)) >
                     (change_of_kind(machine, CHANGE_READ) != NULL);
    if (has_handlers(machine))
        counterfactual_run(fork, SUPPOSE_ERROR, truth, result);
    if (has_begun && has_handlers(machine))
        counterfactual_run(fork, SUPPOSE_TIMEOUT, truth, result);
    if (has_begun)
        counterfactual_run(fork, SUPPOSE_LATER_ERROR, truth, result);
    result->first_exchange = first_exchange;
}

// Returns whether an unknown's truth bore on it.
static bool compare_where(Machine *machine, const Event *delivery, bool truth) {
    Counterfactual uncancelled = {.undos = g_array_new(false, false, sizeof(Undo))};
    Counterfactual cancelled = {.undos = g_array_new(false, false, sizeof(Undo))};
    Fork *fork = fork_new(machine, delivery->subject);
    run_uncancelled(machine, fork, truth, &uncancelled);
    uint32_t read = read_of_reply(machine, &uncancelled);
    if (uncancelled.undos->len || read)
        counterfactual_run(fork, SUPPOSE_CANCEL, truth, &cancelled);
    fork_free(fork);

    const Undo *undos = (const Undo *)(void *)uncancelled.undos->data;
    for (uint32_t start = 0, end = 0; start < uncancelled.undos->len; start = end) {
        while (end < uncancelled.undos->len && undos[end].group == undos[start].group)
            end++;
        weigh_group(machine, delivery, undos + start, end - start, cancelled.undos);
    }
    if (read)
        weigh_reply(machine, delivery, read - 1, &cancelled);
    g_array_unref(uncancelled.undos);
    g_array_unref(cancelled.undos);
    return uncancelled.asked_truth || cancelled.asked_truth;
}

void compare_with_uncancelled(Machine *machine, const Event *delivery) {
    changes_forget_undone(machine);
    if (compare_where(machine, delivery, true))
        compare_where(machine, delivery, false);
}
