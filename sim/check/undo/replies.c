#include "check/undo/replies.h"
#include "check/undo/obligations.h"

static const Change *change_of_kind(const Machine *machine, ChangeKind kind) {
    Ref changes = changes_of(machine);
    for (uint32_t i = 0; i < vector_length(machine, changes); i++)
        if (change_at(machine, changes, i)->object.state == kind)
            return change_at(machine, changes, i);
    return NULL;
}

static bool is_running_in(const Machine *machine, FunctionId function) {
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        if (frame_function(machine, frame) == function)
            return true;
    return false;
}

// Streams come as a writer and a reader. Any other link is one object.
static bool are_on_one_link(const Machine *machine, uint32_t send, uint32_t read) {
    Symbol name = effect_name_of(machine->program, effect_at(machine, send)->node);
    return receiver_name(machine, send) == receiver_name(machine, read) ||
           strstr(program_text(machine->program, name), "write");
}

uint32_t read_of_reply(const Machine *machine, const Counterfactual *returned) {
    const Change *request = change_of_kind(machine, CHANGE_REQUEST);
    const Change *read = change_of_kind(machine, CHANGE_READ);
    if (!request || call_is_under_way(machine, request->act.effect) ||
        (read && !call_is_under_way(machine, read->act.effect)))
        return 0;
    uint32_t next = read ? read->act.effect + 1 : returned->first_exchange;
    if (!next || !(effect_at(machine, next - 1)->verb.traits & VERB_RECEIVES) ||
        !are_on_one_link(machine, request->act.effect, next - 1))
        return 0;
    // A whole exchange is one function's, or is made of a send and a read that it calls.
    FunctionId sender = effect_place(machine, request->act.effect)->function;
    if (machine->program->is_scan && !(read && is_running_in(machine, sender)))
        return 0;
    // A loop that reads until the right reply comes passes over a stale one.
    const Region *loop = region_around(machine, effect_at(machine, next - 1)->pc, REGION_LOOP);
    return loop && loop != region_around(machine, effect_at(machine, request->act.effect)->pc,
                                         REGION_LOOP)
               ? 0
               : next;
}

static bool is_closing_call(const Node *node, const void *machine) {
    return node->kind == NODE_CALL && name_closes(called_name(machine, node));
}

static bool closes_on_cancel(const Node *node, const void *machine) {
    return node->kind == NODE_HANDLER &&
           (!node->first || node_names_class(machine, node->first, CLASS_BASE_EXCEPTION) ||
            node_names_class(machine, node->first, CLASS_CANCELLED_ERROR)) &&
           node_contains(node, is_closing_call, machine);
}

// A link that is made up is unknown, but may well be of the project's own class with that method.
static bool may_close_itself(const Machine *machine, uint32_t read) {
    const Program *program = machine->program;
    const char *name =
        program_text(program, effect_name_of(program, effect_at(machine, read)->node));
    for (FunctionId id = 1; program->is_scan && id < program->function_count; id++)
        if (!program->functions[id].is_model && strcmp(function_name(machine, id), name) == 0 &&
            !is_running_in(machine, id) &&
            function_contains(program, id, closes_on_cancel, machine))
            return true;
    return false;
}

void weigh_reply(Machine *machine, const Event *delivery, uint32_t read_effect,
                 const Counterfactual *cancelled) {
    if (closes_link(machine, cancelled) || may_close_itself(machine, read_effect))
        return;
    const Change *request = change_of_kind(machine, CHANGE_REQUEST);
    const Change *read = change_of_kind(machine, CHANGE_READ);
    obligation_add(machine,
                   &(Obligation){.object.state = HAZARD_UNREAD_REPLY,
                                 .change = ref_of(machine, request),
                                 .site = effect_place(machine, request->act.effect)->site,
                                 .act = {.effect = read_effect,
                                         .object = read ? read->act.object : request->act.object},
                                 .resource = request->act.object},
                   delivery);
}
