#include "check/undo/threads.h"
#include "check/hazard_ledger.h"
#include "check/source.h"
#include "program/verbs.h"
#include "vm/core/call.h"
#include "vm/objects/unknown/unknown.h"

// The function that the awaited call runs in a thread, or NULL.
static const Node *work_of_thread(const Machine *machine, const Node *call) {
    const char *name = called_name(machine, call);
    uint32_t index = strcmp(name, "run_in_executor") == 0;
    if (!(index || g_str_has_suffix(name, "to_thread")) || call->items.count <= index)
        return NULL;
    const Node *work = call->items.at[index];
    return g_str_has_suffix(called_name(machine, work), "partial") && work->items.count
               ? work->items.at[0]
               : work;
}

static bool name_takes(const char *name) {
    name = last_component(name);
    name += strspn(name, "_");
    return g_str_has_prefix(name, "acquire") || strcmp(name, "connect") == 0;
}

// As it is written, or as the value of that variable was.
static const char *name_of_take(Machine *machine, const Frame *frame, const Node *work) {
    if (work->kind != NODE_ATTRIBUTE && work->kind != NODE_LOCAL && work->kind != NODE_GLOBAL)
        return NULL;
    Value value = peek(machine, frame, work);
    const char *name =
        is_unknown(value) ? unknown_label(machine, value)
        : has_type(value, TYPE_BOUND_METHOD) &&
                has_type(innermost_callable(machine, value), TYPE_FUNCTION)
            ? function_name(machine, function_of(machine, innermost_callable(machine, value)))
            : program_text(machine->program, work->symbol);
    return name_takes(name) ? name : NULL;
}

// The name of a lock that the frame holds through an `async with`, or NULL.
static const Node *lock_held_by(Machine *machine, const Frame *frame) {
    const Region *regions = machine->code->regions;
    for (uint32_t index = frame_place(machine, frame)->region; index;
         index = regions[index].parent) {
        Value manager = regions[index].kind == REGION_WITH
                            ? peek(machine, frame, regions[index].node->first)
                            : UNBOUND;
        if (is_asyncios(manager) && strcmp(type_name_of(machine, manager), "Lock") == 0)
            return regions[index].node->first;
    }
    return NULL;
}

void note_thread_that_takes(Machine *machine, const Event *delivery) {
    const Frame *frame = users_frame(machine, machine->running);
    const Node *work = work_of_thread(machine, awaited_node(machine, frame));
    const char *name = work ? name_of_take(machine, frame, work) : NULL;
    const Node *lock = work && !name ? lock_held_by(machine, frame) : NULL;
    if (lock)
        hazard_report_as(machine,
                         &(Finding){.hazard = HAZARD_ORPHANED_TASK,
                                    .task = delivery->task,
                                    .site = frame_place(machine, frame)->site,
                                    .seq = delivery->seq},
                         "the thread goes on after the cancel has released %s, so the next "
                         "caller's runs beside it",
                         program_text(machine->program, effect_name_of(machine->program, lock)));
    if (name)
        hazard_report_as(
            machine,
            &(Finding){.hazard = HAZARD_LEAKED_RESOURCE,
                       .task = delivery->task,
                       .site = frame_place(machine, frame)->site,
                       .seq = delivery->seq},
            "%s() goes on in its thread after the cancel, and nobody gives back what it takes",
            name);
}
