#include "check/undo/undo.h"
#include "check/undo/compare.h"
#include "check/undo/obligations.h"
#include "vm/objects/containers/table.h"

enum {
    // A fork copies the heap several times, so a plain run that is larger than this goes unchecked.
    MAX_FORKED_BYTES = 16 << 20
};

static void on_effect(G_GNUC_UNUSED Observer *self, Machine *machine, const Event *event) {
    Act act = act_of(machine, event);
    bool has_obligations = obligations_are_open(machine);
    if (!has_obligations && is_asyncios(act.object))
        return;
    if (!(machine->task && changes_note(machine, &act)) && has_obligations)
        obligations_note(machine, &act);
}

// A plain run may deliver a million cancels, and forks for the first at each await.
static bool is_worth_a_fork(Machine *machine) {
    if (machine->chooser)
        return true;
    Ledger *ledger = ledger_of(machine);
    if (!ledger->forked_at)
        ledger->forked_at = payload_of(dict_new(machine));
    Value forked_at = value_at(machine, ledger->forked_at);
    Value await = integer_value(users_frame(machine, machine->running)->pc);
    if (machine->state.heap_top > MAX_FORKED_BYTES ||
        table_get(machine, forked_at, await) != UNBOUND)
        return false;
    table_set(machine, forked_at, await, NONE);
    return true;
}

// Giving back a lock never waits, though the exit of one that is unknown seems to.
static bool is_leaving_unknown_lock(const Machine *machine) {
    const Frame *frame = users_frame(machine, machine->running);
    const Region *region = &machine->code->regions[frame_place(machine, frame)->region];
    Symbol name = region->kind == REGION_EXIT
                      ? effect_name_of(machine->program, region->node->first)
                      : NO_SYMBOL;
    if (name == NO_SYMBOL)
        return false;
    g_autofree char *text = g_ascii_strdown(program_text(machine->program, name), -1);
    return g_str_has_suffix(text, "lock") || strstr(text, "sem") || strstr(text, "mutex") ||
           strstr(text, "cond");
}

// What the end of asyncio.run cancels has nobody left to harm.
static void on_delivery(G_GNUC_UNUSED Observer *self, Machine *machine, const Event *event) {
    if (!event->internal && event->reason == DELIVERY_AT_AWAIT &&
        !is_teardown(machine, ((const Exception *)object_of(machine, event->subject))->cancel) &&
        users_frame(machine, machine->running) && !is_leaving_unknown_lock(machine) &&
        is_worth_a_fork(machine))
        compare_with_uncancelled(machine, event);
}

static void on_end(G_GNUC_UNUSED Observer *self, Machine *machine, const Event *event) {
    obligations_at_end(machine, event->reason);
}

static Notice *const notices[EVENT_KIND_COUNT] = {
    [EVENT_EFFECT] = on_effect,
    [EVENT_CANCEL_DELIVERED] = on_delivery,
    [EVENT_PROGRAM_ENDED] = on_end,
};

static void notice(Observer *self, Machine *machine, const Event *event) {
    notices[event->kind](self, machine, event);
}

void undo_watch(Machine *machine) {
    static const Type *const types[] = {&change_type, &obligation_type, NULL};
    // It has no state of its own, so all machines share it.
    static Observer observer = {(EventSet)1 << EVENT_EFFECT |
                                    (EventSet)1 << EVENT_CANCEL_DELIVERED |
                                    (EventSet)1 << EVENT_PROGRAM_ENDED,
                                notice};
    machine_add_types(machine, types);
    if (machine->code->effects->len || machine->program->is_open)
        machine_observe_by_kind(machine, &observer, notices);
}
