#include "check/undo/undo.h"
#include "check/undo/compare.h"
#include "check/undo/holdings.h"
#include "check/undo/items.h"
#include "check/undo/obligations.h"
#include "check/undo/ownership.h"
#include "check/undo/threads.h"
#include "vm/core/chooser.h"
#include "vm/core/inlining.h"
#include "vm/objects/model.h"

enum {
    // A fork copies the heap several times, so a plain run that is larger than this goes unchecked.
    MAX_FORKED_BYTES = 16 << 20
};

HOT static void on_effect(G_GNUC_UNUSED Observer *self, Machine *machine, const Event *event) {
    Act act = act_of(machine, event);
    bool has_obligations = obligations_are_open(machine);
    if (!has_obligations && is_asyncios(act.object) && !watches_file(machine, &act))
        return;
    if (is_unknown(act.object) && effect_at(machine, act.effect)->verb.closes & PAIR_LINK) {
        SiteId taken_at = 0;
        origin_of(machine, (const Frame *)machine->running, act.object, &taken_at);
        resources_on_unknown_close(machine, taken_at);
    }
    bool undoes_own_change = machine->task && changes_note(machine, &act);
    if (has_obligations)
        obligations_note(machine, &act, undoes_own_change);
}

// A plain run may deliver a million cancels, and forks for the first at each await.
static bool has_forked_at(const Machine *machine, uint32_t pc) {
    const Ledger *ledger = heap_at_or_null(machine, machine->state.hazards);
    return ledger && pc / 32 < vector_length(machine, ledger->forked_at) &&
           ((const uint32_t *)vector_items(machine, ledger->forked_at, 4))[pc / 32] >> pc % 32 & 1;
}

static bool is_worth_a_fork(Machine *machine, uint32_t pc) {
    if (machine->chooser)
        return !machine->chooser->skips_comparison ||
               !machine->chooser->skips_comparison(machine->chooser);
    if (machine->state.heap_top > MAX_FORKED_BYTES)
        return false;
    Ref *bits = &ledger_of(machine)->forked_at;
    while (vector_length(machine, *bits) <= pc / 32)
        *(uint32_t *)vector_push(machine, bits, TYPE_COUNTERS, 4) = 0;
    ((uint32_t *)vector_items(machine, *bits, 4))[pc / 32] |= 1U << pc % 32;
    return true;
}

bool is_leaving_lock(const Machine *machine, const Frame *frame) {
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
RARE static void weigh_delivery(Machine *machine, const Event *event, uint32_t pc) {
    if (!is_teardown(machine, ((const Exception *)object_of(machine, event->subject))->cancel) &&
        !is_leaving_lock(machine, users_frame(machine, machine->running)) &&
        is_worth_a_fork(machine, pc)) {
        if (machine->program->is_scan) {
            note_items_in_hand(machine, event);
            note_holdings(machine, event);
            note_thread_that_takes(machine, event);
        }
        compare_with_uncancelled(machine, event);
    }
}

void undo_on_delivery(Machine *machine, const Event *event) {
    if (event->reason != DELIVERY_AT_AWAIT || !(machine->observed & event_bit(EVENT_EFFECT)))
        return;
    const Frame *frame = users_frame(machine, machine->running);
    if (frame && !has_forked_at(machine, frame->pc))
        weigh_delivery(machine, event, frame->pc);
}

static void on_error(G_GNUC_UNUSED Observer *self, Machine *machine, const Event *event) {
    if (event->kind == EVENT_CAUGHT)
        changes_on_catch(machine);
    else if (event->kind != EVENT_IO_FINISHED || event->reason == ENDING_EXCEPTION)
        changes_on_raise(machine);
}

static void on_end(G_GNUC_UNUSED Observer *self, Machine *machine, const Event *event) {
    obligations_at_end(machine, event->reason);
}

static Notice *const notices[EVENT_KIND_COUNT] = {
    [EVENT_EFFECT] = on_effect,
    [EVENT_IO_FINISHED] = on_error,
    [EVENT_RAISED] = on_error,
    [EVENT_CAUGHT] = on_error,
    [EVENT_TIMEOUT_TRANSLATED] = on_error,
    [EVENT_PROGRAM_ENDED] = on_end,
};

static void notice(Observer *self, Machine *machine, const Event *event) {
    notices[event->kind](self, machine, event);
}

void undo_watch(Machine *machine, bool is_left_alone) {
    static const Type *const types[] = {&change_type, &obligation_type, NULL};
    // They have no state of their own, so all machines share them.
    static Observer without_takes = {
        (EventSet)1 << EVENT_EFFECT | (EventSet)1 << EVENT_PROGRAM_ENDED, notice};
    static Observer observer = {(EventSet)1 << EVENT_EFFECT | (EventSet)1 << EVENT_IO_FINISHED |
                                    (EventSet)1 << EVENT_RAISED | (EventSet)1 << EVENT_CAUGHT |
                                    (EventSet)1 << EVENT_TIMEOUT_TRANSLATED |
                                    (EventSet)1 << EVENT_PROGRAM_ENDED,
                                notice};
    machine_add_types(machine, types);
    if (machine->program->is_open ||
        (machine->code->effects->len && (machine->code->may_cancel || !is_left_alone)))
        machine_observe_by_kind(machine, machine->code->may_take ? &observer : &without_takes,
                                notices);
}
