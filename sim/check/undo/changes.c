#include "check/undo/changes.h"
#include "vm/objects/classes/class.h"

const Type change_type = {
    .id = TYPE_CHANGE,
    .name = "change",
    .fixed = {.size = sizeof(Change), .values = ACT_VALUES(Change) | FIELD(Change, before)}};

Ref changes_of(const Machine *machine) {
    const Watch *watch = machine->task ? heap_at_or_null(machine, machine->task->watch) : NULL;
    return watch ? watch->changes : 0;
}

bool acts_share_slot(const Machine *machine, const Act *left, const Act *right) {
    return effect_at(machine, left->effect)->kind == effect_at(machine, right->effect)->kind &&
           left->object == right->object && is_same(machine, left->key, right->key);
}

// Where nothing is known of what was there, a flag is taken to have been down.
static bool restores(const Machine *machine, Value value, const Change *change) {
    if (change->before != DECLINED && !is_lowered(machine, change->before) &&
        !is_unknown(change->before))
        return is_same(machine, value, change->before);
    if (is_unknown(value) && value == change->before)
        return true;
    return is_lowered(machine, value) && !is_lowered(machine, change->act.value);
}

static bool releases(const Machine *machine, const Act *call, const Act *take) {
    int pairs = effect_at(machine, call->effect)->verb.closes &
                effect_at(machine, take->effect)->verb.opens & ~PAIR_HANDLE;
    // `add(x)` and `remove(y)` are no pair, nor are `open(a)` and `close(b)` on one module.
    bool is_about_key = pairs == PAIR_ENTRY || take->object == UNBOUND;
    // `get_loop()` takes nothing out of what `watch()` has added.
    if (take->object == UNBOUND && call->key == UNBOUND &&
        effect_at(machine, call->effect)->verb.opens & PAIR_LOAN)
        return false;
    if (is_about_key && take->key != UNBOUND && call->key != UNBOUND &&
        !is_same(machine, take->key, call->key))
        return false;
    return pairs;
}

bool act_undoes(const Machine *machine, const Act *act, const Change *change) {
    if (act->object != change->act.object)
        return false;
    const Effect *effect = effect_at(machine, act->effect);
    switch ((ChangeKind)change->object.state) {
    case CHANGE_VALUE:
        // An unknown container may have had no such entry.
        if (effect_is_call(effect))
            return is_unknown(act->object) && effect->verb.closes & PAIR_ENTRY &&
                   !name_has_word(effect_callee_name(machine, act->effect), "get") &&
                   effect_at(machine, change->act.effect)->kind == EFFECT_ITEM &&
                   is_same(machine, act->key, change->act.key);
        return !effect->step && acts_share_slot(machine, act, &change->act) &&
               restores(machine, act->value, change);
    case CHANGE_COUNT:
        return effect->step == -effect_at(machine, change->act.effect)->step &&
               acts_share_slot(machine, act, &change->act);
    case CHANGE_ENTRY:
        return is_same(machine, act->key, change->act.key) &&
               (effect_is_call(effect) ? effect->verb.closes & PAIR_ENTRY : act->value == UNBOUND);
    case CHANGE_TAKE:
        return releases(machine, act, &change->act);
    default:
        return false;
    }
}

static bool is_exchange(const Change *change) {
    return change->object.state == CHANGE_REQUEST || change->object.state == CHANGE_READ;
}

static FunctionId running_coroutine(const Machine *machine) {
    const Frame *frame = users_frame(machine, machine->running);
    while (frame && routine_of(machine, frame)->kind == FUNCTION_PLAIN)
        frame = users_caller(machine, frame);
    return frame ? frame_function(machine, frame) : 0;
}

static void record(Machine *machine, ChangeKind kind, Act act, Value before) {
    Ref *changes = &watch_of(machine, machine->task)->changes;
    Change *change = NULL;
    for (uint32_t i = 0; !change && i < vector_length(machine, *changes); i++)
        if (change_at(machine, *changes, i)->act.effect == act.effect)
            change = change_at(machine, *changes, i);
    if (!change)
        refs_push(machine, changes, change = heap_new(machine, TYPE_CHANGE, sizeof *change));
    change->object.state = (uint8_t)kind;
    change->object.flags = 0;
    // Field by field, since a search compares the padding too.
    change->coroutine = running_coroutine(machine);
    change->act.effect = act.effect;
    change->act.object = act.object;
    change->act.key = act.key;
    change->act.value = kind == CHANGE_VALUE ? act.value : UNBOUND;
    change->before = before;
}

// A second value in a slot takes the place of the first, and inherits what that displaced.
static Value take_over_slot(Machine *machine, const Act *store, Value before) {
    Ref changes = changes_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, changes); i++) {
        const Change *change = change_at(machine, changes, i);
        if (change->object.state == CHANGE_VALUE && acts_share_slot(machine, store, &change->act)) {
            vector_remove(machine, changes, i);
            return change->before;
        }
    }
    return before;
}

static void record_store(Machine *machine, const Act *store) {
    const Effect *effect = effect_at(machine, store->effect);
    if (effect->step) {
        record(machine, CHANGE_COUNT, *store, UNBOUND);
        return;
    }
    Value before = slot_peek(machine, store);
    if (store->value == UNBOUND)
        return;
    if (effect->kind == EFFECT_ITEM && before == UNBOUND && store->value != VALUE_TRUE)
        record(machine, CHANGE_ENTRY, *store, UNBOUND);
    else if (!is_same(machine, before, store->value))
        record(machine, CHANGE_VALUE, *store, take_over_slot(machine, store, before));
}

// A task keeps one request, and the first read after it. Whoever reads before it has sent anything
// answers requests, and makes none.
static void record_exchange(Machine *machine, const Act *call, bool sends) {
    Ref changes = changes_of(machine);
    bool has[CHANGE_READ + 1] = {false};
    for (uint32_t i = 0; i < vector_length(machine, changes); i++)
        has[change_at(machine, changes, i)->object.state] = true;
    if (has[CHANGE_READ] && !(sends && has[CHANGE_REQUEST]))
        return;
    for (uint32_t i = vector_length(machine, changes); sends && i-- > 0;)
        if (is_exchange(change_at(machine, changes, i)))
            vector_remove(machine, changes, i);
    record(machine, sends ? CHANGE_REQUEST : CHANGE_READ,
           (Act){.effect = call->effect, .object = call->object}, UNBOUND);
}

static void record_call(Machine *machine, const Act *call) {
    Verb verb = effect_at(machine, call->effect)->verb;
    if (is_container(call->object)) {
        if (verb.opens & PAIR_ENTRY && call->key != UNBOUND)
            record(machine, CHANGE_ENTRY, *call, UNBOUND);
    } else if (verb.traits & (VERB_SENDS | VERB_RECEIVES)) {
        if (is_link(machine, call->object))
            record_exchange(machine, call, verb.traits & VERB_SENDS);
    } else if (verb.opens & ~PAIRS_OF_RESULTS &&
               (call->object == UNBOUND || is_foreign(call->object) ||
                watches_file(machine, call))) {
        Act take = *call;
        take.key = verb.opens & PAIR_ENTRY || call->object == UNBOUND ? call->key : UNBOUND;
        record(machine, CHANGE_TAKE, take, UNBOUND);
    }
}

bool changes_note(Machine *machine, const Act *act) {
    Ref changes = changes_of(machine);
    const Effect *effect = effect_at(machine, act->effect);
    bool may_undo = !effect_is_call(effect) || effect->verb.closes;
    for (uint32_t i = may_undo ? vector_length(machine, changes) : 0; i-- > 0;)
        if (act_undoes(machine, act, change_at(machine, changes, i))) {
            vector_remove(machine, changes, i);
            return true;
        }
    if (effect_is_call(effect))
        record_call(machine, act);
    else
        record_store(machine, act);
    return false;
}

void changes_on_raise(Machine *machine) {
    Ref changes = changes_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, changes); i++) {
        Change *change = change_at(machine, changes, i);
        if (change->object.state == CHANGE_TAKE && call_is_under_way(machine, change->act.effect))
            change->object.flags = 1;
    }
}

void changes_on_catch(Machine *machine) {
    Ref changes = changes_of(machine);
    for (uint32_t i = vector_length(machine, changes); i-- > 0;) {
        Change *change = change_at(machine, changes, i);
        if (change->object.flags && !call_is_under_way(machine, change->act.effect))
            vector_remove(machine, changes, i);
        change->object.flags = 0;
    }
}

static bool is_undone(Machine *machine, const Change *change) {
    if (change->object.state == CHANGE_ENTRY)
        return !container_has(machine, change->act.object, change->act.key);
    if (change->object.state == CHANGE_TAKE)
        return change->object.flags || call_is_under_way(machine, change->act.effect);
    if (change->object.state != CHANGE_VALUE)
        return false;
    Value now = slot_peek(machine, &change->act);
    return now != DECLINED && !is_same(machine, now, change->act.value);
}

GArray *changes_settle(Machine *machine) {
    GArray *unfinished = g_array_new(false, false, sizeof(Change));
    Ref changes = changes_of(machine);
    for (uint32_t i = vector_length(machine, changes); i-- > 0;) {
        const Change *change = change_at(machine, changes, i);
        if (!is_undone(machine, change))
            continue;
        if (change->object.state == CHANGE_TAKE)
            g_array_append_vals(unfinished, change, 1);
        vector_remove(machine, changes, i);
    }
    return unfinished;
}
