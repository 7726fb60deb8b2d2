#include "check/undo/obligations.h"
#include "vm/objects/objects.h"

const Type obligation_type = {
    .id = TYPE_OBLIGATION,
    .name = "obligation",
    .fixed = {.size = sizeof(Obligation),
              .refs = FIELD(Obligation, task) | FIELD(Obligation, change),
              .values = ACT_VALUES(Obligation) | FIELD(Obligation, resource),
              .trace = FIELD(Obligation, delivered)}};

static Ref all_of(const Machine *machine) {
    const Ledger *ledger = heap_at_or_null(machine, machine->state.hazards);
    return ledger ? ledger->obligations : 0;
}

static Obligation *obligation_at(const Machine *machine, uint32_t index) {
    return heap_at(machine, refs_in(machine, all_of(machine))[index]);
}

bool obligations_are_open(const Machine *machine) {
    return vector_length(machine, all_of(machine));
}

void obligation_add(Machine *machine, const Obligation *obligation, const Event *delivery) {
    for (uint32_t i = 0; i < vector_length(machine, all_of(machine)); i++)
        if (obligation_at(machine, i)->site == obligation->site &&
            obligation_at(machine, i)->act.effect == obligation->act.effect)
            return;
    // Field by field, since a search compares the padding too.
    Obligation *kept = heap_new(machine, TYPE_OBLIGATION, sizeof *kept);
    kept->object.state = obligation->object.state;
    kept->task = ref_of(machine, delivery->task);
    kept->site = obligation->site;
    kept->skipped = obligation->skipped;
    kept->handler = obligation->handler;
    kept->taken_by = obligation->taken_by;
    kept->delivered = delivery->seq;
    kept->is_risk = obligation->is_risk;
    kept->is_round = obligation->is_round;
    kept->is_holding = obligation->is_holding;
    kept->is_handed_over = obligation->is_handed_over;
    kept->act.effect = obligation->act.effect;
    kept->act.object = obligation->act.object;
    kept->act.key = obligation->act.key;
    kept->act.value = obligation->act.value;
    kept->resource = obligation->resource;
    if (obligation->change) {
        Change *change = heap_new(machine, TYPE_CHANGE, sizeof *change);
        memcpy(change, heap_at(machine, obligation->change), sizeof *change);
        kept->change = ref_of(machine, change);
    }
    refs_push(machine, &ledger_of(machine)->obligations, kept);
}

bool spoils_pool(const Machine *machine, const Act *closing, const Act *other) {
    return machine->program->is_scan && is_foreign(closing->object) &&
           closing->object == other->key &&
           effect_at(machine, closing->effect)->verb.closes & PAIR_LINK &&
           effect_at(machine, other->effect)->verb.closes & PAIR_LOAN;
}

bool releases_alike(const Machine *machine, const Act *release, Value resource, const Act *other) {
    Verb verb = effect_at(machine, other->effect)->verb;
    if (!effect_is_call(effect_at(machine, release->effect)) &&
        acts_share_slot(machine, release, other))
        return true;
    if (!verb.closes && !(verb.traits & VERBS_THAT_TELL))
        return false;
    if (spoils_pool(machine, release, other))
        return false;
    if (resource != UNBOUND)
        return other->object == resource || is_same(machine, other->key, resource);
    return receiver_name(machine, release->effect) == receiver_name(machine, other->effect);
}

// Returns whether the matter is over: the link was closed or drained, or a wrong reply was read.
static bool follow_reply(Machine *machine, Obligation *reply, const Act *call) {
    Verb verb = effect_at(machine, call->effect)->verb;
    if (verb.traits & VERB_SENDS && call->object == reply->resource)
        reply->is_asked_again = true;
    if (!(verb.traits & VERB_RECEIVES) ||
        (call->object != reply->act.object && call->effect != reply->act.effect))
        return verb.closes & PAIR_LINK &&
               releases_alike(machine, &reply->act, reply->resource, call);
    if (reply->is_asked_again)
        obligation_report(machine, reply);
    return reply->is_asked_again || call->object == reply->act.object;
}

static bool is_met_by(Machine *machine, Obligation *obligation, const Act *act,
                      bool undoes_own_change) {
    const Change *change = heap_at_or_null(machine, obligation->change);
    if (obligation->is_holding)
        return effect_at(machine, act->effect)->verb.traits & VERB_CLEANS_UP &&
               effect_at(machine, act->effect)->verb.closes &
                   effect_at(machine, obligation->act.effect)->verb.opens;
    if (obligation->is_round || undoes_own_change)
        return false;
    if (obligation->is_handed_over)
        return act->object == obligation->resource || act->key == obligation->resource ||
               act->value == obligation->resource;
    if (obligation->object.state == HAZARD_UNREAD_REPLY)
        return follow_reply(machine, obligation, act);
    if (!change || change->object.state == CHANGE_TAKE)
        return releases_alike(machine, &obligation->act, obligation->resource, act);
    return act_undoes(machine, act, change);
}

APART void obligations_note(Machine *machine, const Act *act, bool undoes_own_change) {
    for (uint32_t i = vector_length(machine, all_of(machine)); i-- > 0;)
        if (is_met_by(machine, obligation_at(machine, i), act, undoes_own_change))
            vector_remove(machine, all_of(machine), i);
}

static bool has_lapsed(Machine *machine, const Obligation *obligation) {
    const Change *change = heap_at_or_null(machine, obligation->change);
    if (change && change->object.state == CHANGE_ENTRY)
        return !container_has(machine, change->act.object, change->act.key);
    if (!change || change->object.state != CHANGE_VALUE)
        return obligation->object.state == HAZARD_UNREAD_REPLY;
    Value now = slot_peek(machine, &change->act);
    return now != DECLINED && !is_same(machine, now, change->act.value);
}

// What was acquired and not released counts as a Lock does, however soon the program ends.
static bool is_of_hold(const Machine *machine, const Obligation *obligation) {
    const Change *change = heap_at_or_null(machine, obligation->change);
    return change && change->object.state == CHANGE_TAKE &&
           effect_at(machine, change->act.effect)->verb.opens & (PAIR_HOLD | PAIR_DECLARED);
}

// When the program ends with the cancel, its memory goes with it, and the system closes its files
// and connections.
void obligations_at_end(Machine *machine, Outcome outcome) {
    if (outcome == OUTCOME_LIMIT || outcome == OUTCOME_REFUSED)
        return;
    bool is_moot = outcome == OUTCOME_CANCELLED && !machine->program->is_open;
    for (uint32_t i = 0; i < vector_length(machine, all_of(machine)); i++) {
        Obligation *obligation = obligation_at(machine, i);
        obligation->is_risk |= is_moot && !is_of_hold(machine, obligation);
        if (!has_lapsed(machine, obligation) &&
            !(is_moot && obligation->object.state != HAZARD_LEAKED_RESOURCE))
            obligation_report(machine, obligation);
    }
}
