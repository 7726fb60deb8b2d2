// A board's outputs that a cancel leaves on. A task that switches one on, and has a later line to
// switch it back, is suspected until anybody sets that output again. If the task ends after a
// cancel, whoever cancelled it has until the loop next idles.
#include "check/hazard_ledger.h"
#include "vm/core/frame.h"
#include "vm/objects/classes/class.h"

static Suspicion *next_output(Machine *machine, Ref *next) {
    while (*next) {
        Suspicion *suspicion = heap_at(machine, *next);
        *next = suspicion->next;
        if (suspicion->object.state == HAZARD_OUTPUT_LEFT_ON)
            return suspicion;
    }
    return NULL;
}

#define EACH_OUTPUT(suspicion, machine)                                                            \
    for (Ref next = ledger_of(machine)->output_count ? ledger_of(machine)->first : 0;              \
         ((suspicion) = next_output(machine, &next));)

static void forget(Machine *machine, const Suspicion *suspicion) {
    suspicion_clear(machine, &(Ref){ref_of(machine, suspicion)});
}

// The variable or attribute in `pin(1)`, `pin.on()` or `self.pin.value(1)`; or NULL.
static const Node *receiver_of(const Program *program, const Node *call) {
    if (!call || call->kind != NODE_CALL)
        return NULL;
    const Node *callee = call->first;
    bool is_method = callee->kind == NODE_ATTRIBUTE && !node_is_self(program, callee->first);
    return is_method ? callee->first : callee;
}

static bool is_called_later(const Machine *machine, const Frame *frame) {
    const Place *now = frame_place(machine, frame);
    const Routine *routine = &machine->code->routines[now->function];
    const Node *receiver = receiver_of(machine->program, now->node);
    for (uint32_t pc = frame->pc; receiver && pc < routine->entry + routine->length; pc++) {
        const Node *later = receiver_of(machine->program, machine->code->places[pc].node);
        if (later && later != receiver && later->kind == receiver->kind &&
            later->symbol == receiver->symbol)
            return true;
    }
    return false;
}

// A helper such as start_motor() is taken to have a counterpart.
static bool is_meant_to_be_undone(const Machine *machine) {
    const Frame *frame = user_frame_around(machine, machine->running);
    return frame &&
           (is_called_later(machine, frame) ||
            machine->code->routines[frame_function(machine, frame)].kind == FUNCTION_PLAIN);
}

void outputs_on_change(Machine *machine, const Event *event) {
    Suspicion *suspicion = NULL;
    EACH_OUTPUT(suspicion, machine) {
        if (operator_apply(machine, OPERATOR_EQUAL, suspicion->subject, event->subject) !=
            VALUE_TRUE)
            continue;
        if (event->reason && suspicion->task == ref_or_zero(machine, event->task))
            return;
        forget(machine, suspicion);
    }
    if (event->reason && event->task && !event->task->internal && is_meant_to_be_undone(machine))
        suspicion_new(machine, &(Finding){.hazard = HAZARD_OUTPUT_LEFT_ON,
                                          .task = event->task,
                                          .site = machine_site(machine),
                                          .seq = machine->state.last_seq,
                                          .subject = event->subject});
}

void outputs_on_finish(Machine *machine, const Event *event) {
    Suspicion *suspicion = NULL;
    if (!machine->state.hazards || !machine->runtime->whole_milliseconds)
        return;
    EACH_OUTPUT(suspicion, machine) {
        if (suspicion->task != ref_of(machine, event->task))
            continue;
        if (!event->task->ever_cancelled) {
            forget(machine, suspicion);
            continue;
        }
        suspicion->seq = event->seq;
        suspicion->ripe = machine->state.tell_idle = true;
    }
}

void outputs_on_idle(Machine *machine, G_GNUC_UNUSED const Event *event) {
    Suspicion *suspicion = NULL;
    EACH_OUTPUT(suspicion, machine) {
        if (!suspicion->ripe)
            continue;
        hazard_report_as(machine,
                         &(Finding){.hazard = HAZARD_OUTPUT_LEFT_ON,
                                    .task = heap_at(machine, suspicion->task),
                                    .site = suspicion->site,
                                    .seq = suspicion->seq},
                         "@ switched %s on and was cancelled, and nobody switched it off",
                         string_text(machine, suspicion->subject));
        forget(machine, suspicion);
    }
}
