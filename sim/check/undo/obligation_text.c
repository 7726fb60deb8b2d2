#include "check/undo/obligations.h"
#include "vm/objects/model.h"

static void write_effect(const Machine *machine, uint32_t index, GString *out) {
    const Effect *effect = effect_at(machine, index);
    effect_write_spelling(machine->program, effect->node, out);
    if (!effect_is_call(effect))
        return;
    const char *command = constant_name(machine->program, effect->amount);
    Verb verb = verb_of_command(command);
    int shown = verb.opens || verb.closes ? (int)strcspn(command, " ;\n") : 0;
    g_string_append_printf(out, "(%.*s)", shown, command);
}

static void write_line(const Machine *machine, const char *before, SiteId site, GString *out) {
    g_string_append_printf(out, "%s line %u", before, machine->program->sites[site].line);
}

static bool can_be_shown(Value value) {
    return value != UNBOUND && value != DECLINED &&
           (!is_object(value) || is_string(value) || is_float(value));
}

// The values are those after the cancel, before the call and after it. `source` gave the first.
static void write_values(Machine *machine, const Value *values, const Node *source, GString *out) {
    g_string_append(out, " is left ");
    if (can_be_shown(values[0]))
        write_logged(machine, values[0], out);
    else if (source && source->kind == NODE_ATTRIBUTE)
        effect_write_spelling(machine->program, source, out);
    else
        g_string_append(out, "set");
    bool was_known = can_be_shown(values[1]);
    if (was_known) {
        g_string_append(out, "; it was ");
        write_logged(machine, values[1], out);
        g_string_append(out, " before the call");
    }
    if (can_be_shown(values[2])) {
        g_string_append(out, ", and would be ");
        write_logged(machine, values[2], out);
        g_string_append(out, was_known ? " after it" : " after the call");
    }
}

static void write_count(Machine *machine, const Change *change, GString *out) {
    const Effect *effect = effect_at(machine, change->act.effect);
    Value now = slot_peek(machine, &change->act);
    const Node *amount = effect->amount;
    if (is_integer(now) && amount->kind == NODE_INTEGER) {
        Value before = integer_value(integer_of(now) - effect->step * amount->integer);
        write_values(machine, (Value[]){now, before, before}, NULL, out);
    } else {
        g_string_append_printf(out, " is left too %s", effect->step > 0 ? "high" : "low");
    }
}

static void write_state(Machine *machine, const Obligation *obligation, const Change *change,
                        GString *out) {
    const Effect *effect = effect_at(machine, change->act.effect);
    bool is_entry = change->object.state == CHANGE_ENTRY;
    effect_write_spelling(machine->program,
                          is_entry && effect->node->first ? effect->node->first : effect->node,
                          out);
    if (is_entry)
        g_string_append(out,
                        " keeps an entry that was not there before the call, and would be gone "
                        "after it");
    else if (change->object.state == CHANGE_COUNT)
        write_count(machine, change, out);
    else
        write_values(machine, (Value[]){change->act.value, change->before, obligation->act.value},
                     effect->amount, out);
}

static void write_harm(Machine *machine, const Obligation *obligation, GString *out) {
    const Change *change = heap_at_or_null(machine, obligation->change);
    if (change && change->object.state != CHANGE_TAKE) {
        write_state(machine, obligation, change, out);
        return;
    }
    const Effect *effect = effect_at(machine, obligation->act.effect);
    write_effect(machine, obligation->act.effect, out);
    g_string_append(out, effect_is_call(effect) ? " is never called"
                         : effect->verb.traits  ? " is never set to failed"
                         : effect->step         ? " is never lowered"
                                                : " is never cleared");
    if (change || obligation->taken_by) {
        g_string_append(out, ", though ");
        write_effect(machine, change ? change->act.effect : obligation->taken_by - 1, out);
        g_string_append(out, " has returned");
    }
}

static void write_reply(Machine *machine, const Obligation *obligation, GString *out) {
    g_string_append(out, "the reply to ");
    write_effect(machine, ((const Change *)heap_at(machine, obligation->change))->act.effect, out);
    g_string_append(out, " is left unread by a cancel, and the next request's ");
    write_effect(machine, obligation->act.effect, out);
    g_string_append(out, " takes it for its own");
}

void obligation_report(Machine *machine, const Obligation *obligation) {
    GString *message = g_string_new(NULL);
    if (obligation->object.state == HAZARD_UNREAD_REPLY) {
        write_reply(machine, obligation, message);
    } else if (obligation->is_handed_over) {
        g_string_append(message, "the waiter is handed an item and cancelled before it wakes, and "
                                 "nobody gives that item back");
    } else if (obligation->object.state == HAZARD_DROPPED_RESULT) {
        g_string_append(message, "what ");
        write_effect(machine, obligation->act.effect, message);
        write_line(machine,
                   effect_at(machine, obligation->act.effect)->verb.closes
                       ? " took out is neither returned nor put back after a cancel at"
                       : " gave is neither handed on nor closed after a cancel at",
                   obligation->skipped, message);
    } else if (obligation->is_holding) {
        write_effect(machine, obligation->act.effect, message);
        write_line(machine, " has returned, and nothing gives back what it took after a cancel at",
                   obligation->skipped, message);
    } else if (obligation->is_round) {
        write_line(machine, "a cancel skips the clean-ups that are left in the loop on",
                   obligation->skipped, message);
        g_string_append(message, ", which goes on after any error");
    } else {
        write_harm(machine, obligation, message);
        if (obligation->handler)
            write_line(machine, ": an error at the same await would run the handler on",
                       obligation->handler, message);
        else
            write_line(machine, ": the cancel skips", obligation->skipped, message);
        if (!obligation->handler && obligation->object.state == HAZARD_BYPASSED_CLEANUP)
            g_string_append(message, ", which runs even after an error");
    }
    hazard_report_as(machine,
                     &(Finding){.hazard = obligation->object.state,
                                .task = heap_at(machine, obligation->task),
                                .site = obligation->site,
                                .seq = obligation->delivered,
                                .is_risk = obligation->is_risk},
                     "%s", message->str);
    g_string_free(message, true);
}
