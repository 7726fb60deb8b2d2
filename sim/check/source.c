#include "check/source.h"

#include "program/verbs.h"
#include "vm/objects/classes/class.h"

const char *function_name(const Machine *machine, FunctionId function) {
    return last_component(
        program_text(machine->program, machine->program->functions[function].name));
}

bool names_local(const Node *node, const void *index) {
    return node->kind == NODE_LOCAL && !node->depth && node->index == *(const uint32_t *)index;
}

bool is_await(const Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == NODE_AWAIT;
}

bool is_same_variable(const Node *left, const Node *right) {
    return left->kind == right->kind && left->symbol == right->symbol;
}

// The front end wraps the callee of unknown code in a builtin, with a label.
static const Node *wrapper_of(const Node *call) {
    const Node *callee = call && call->kind == NODE_CALL ? call->first : NULL;
    return callee && callee->kind == NODE_CALL && callee->first->kind == NODE_BUILTIN &&
                   callee->items.count == 2 && callee->items.at[1]->kind == NODE_STRING
               ? callee
               : NULL;
}

static bool stands_for_call(const Node *call) {
    return calls_builtin(call, BUILTIN_IO) || calls_builtin(call, BUILTIN_MARK);
}

const char *called_name(const Machine *machine, const Node *call) {
    if (calls_builtin(call, BUILTIN_LOG))
        return "print";
    const Node *label = wrapper_of(call)                             ? call->first->items.at[1]
                        : stands_for_call(call) && call->items.count ? call->items.at[0]
                                                                     : NULL;
    return label && label->kind == NODE_STRING
               ? last_component(program_text(machine->program, label->symbol))
               : call_name(machine->program, call);
}

const Node *awaited_node(const Machine *machine, const Frame *frame) {
    const Node *node = frame_place(machine, frame)->node;
    // A call and its await may be one instruction.
    return node && node->kind == NODE_AWAIT ? node->first : node;
}

bool name_closes(const char *name) {
    return name_has_word(name,
                         "abort aclose aexit cancel clean cleanup close closed deinit destroy "
                         "disconnect dispose finalize kill quit release rollback shutdown stop "
                         "teardown terminate unsubscribe");
}

bool call_matters(const Machine *machine, const Node *call) {
    if (call->first->kind == NODE_BUILTIN && !stands_for_call(call))
        return calls_builtin(call, BUILTIN_CLOSE);
    return call->first->kind != NODE_EXCEPTION &&
           !NAME_IS_ONE_OF(called_name(machine, call), "", "cancelled", "critical", "debug", "done",
                           "error", "exception", "format", "info", "log", "print", "sleep", "trace",
                           "warn", "warning");
}

static bool is_same_key(const Machine *machine, Value left, Value right) {
    return left == right ||
           (is_string(left) && is_string(right) &&
            strcmp(string_chars(machine, left).bytes, string_chars(machine, right).bytes) == 0);
}

// A real look-up might run an __eq__, or have a search guess at an unknown key.
static Value peek_entry(const Machine *machine, Value dict, Value key) {
    enum {
        MOST_ENTRIES = 256
    };
    const Table *table = table_of(machine, dict);
    uint32_t end = table_end(machine, table);
    for (uint32_t at = end; at-- > table->first && end - at <= MOST_ENTRIES;)
        if (is_same_key(machine, table_entry(machine, table, at)->key, key))
            return table_entry(machine, table, at)->value;
    return UNBOUND;
}

static Value peek_item(Machine *machine, Value container, Value key) {
    if (is_dict(container) && key != UNBOUND)
        return peek_entry(machine, container, key);
    if (!has_type(container, TYPE_LIST) || !is_integer(key))
        return UNBOUND;
    int64_t length = vector_length(machine, sequence_items(machine, container));
    int64_t index = integer_of(key) < 0 ? integer_of(key) + length : integer_of(key);
    return index >= 0 && index < length
               ? values_in(machine, sequence_items(machine, container))[index]
               : UNBOUND;
}

static Value peek_attribute(Machine *machine, Value owner, Symbol name) {
    if (!has_type(owner, TYPE_INSTANCE))
        return UNBOUND;
    return peek_item(machine, ((const Instance *)object_of(machine, owner))->attributes,
                     VALUE_OF(TYPE_CONSTANT_STRING, name));
}

static Value peek_local(const Machine *machine, const Frame *frame, const Node *node) {
    for (uint32_t level = 0; frame && level < node->depth; level++)
        frame = heap_at_or_null(machine, frame->outer);
    return frame && node->index < frame->extent.end ? frame->slots[node->index] : UNBOUND;
}

Value peek(Machine *machine, const Frame *frame, const Node *node) {
    switch (node->kind) {
    case NODE_LOCAL:
        return peek_local(machine, frame, node);
    case NODE_GLOBAL:
        return values_in(machine, machine->state.globals)[node->index];
    case NODE_ATTRIBUTE:
        return peek_attribute(machine, peek(machine, frame, node->first), node->symbol);
    case NODE_INDEX:
        return peek_item(machine, peek(machine, frame, node->first),
                         peek(machine, frame, node->second));
    default:
        return literal_value(node);
    }
}

Value peek_receiver(Machine *machine, const Frame *frame, const Node *call) {
    const Node *callee = wrapper_of(call) ? call->first->items.at[0] : call->first;
    return callee->kind == NODE_ATTRIBUTE ? peek(machine, frame, callee->first) : UNBOUND;
}

Calls calls_in(const Routine *routine) {
    return (Calls){.pc = routine->entry, .end = routine->entry + routine->length};
}

bool calls_next(const Machine *machine, Calls *calls) {
    while (calls->pc < calls->end) {
        const Instruction *instruction = &machine->code->instructions[calls->pc];
        const Node *node = machine->code->places[calls->pc++].node;
        if (instruction->opcode == OP_JUMP_UNLESS || instruction->opcode == OP_JUMP)
            calls->certain_from = MAX(calls->certain_from, instruction->index);
        if (node && node->kind == NODE_CALL && node != calls->call) {
            calls->call = node;
            calls->name = called_name(machine, node);
            return true;
        }
    }
    return false;
}

bool routine_calls(const Machine *machine, const Routine *routine, const char *name) {
    for (Calls calls = calls_in(routine); calls_next(machine, &calls);)
        if (strcmp(calls.name, name) == 0)
            return true;
    return false;
}

typedef struct NodeSought {
    SiteId site;
    NodeKind kind;
    const Node **found;
} NodeSought;

static bool is_node_sought(const Node *node, const void *context) {
    const NodeSought *sought = context;
    *sought->found = node;
    return node->kind == sought->kind && node->site == sought->site;
}

const Node *node_at(const Machine *machine, SiteId site, NodeKind kind) {
    const Program *program = machine->program;
    const Node *found = NULL;
    NodeSought sought = {site, kind, &found};
    return function_contains(program, program->sites[site].function, is_node_sought, &sought)
               ? found
               : NULL;
}

bool site_raises(const Machine *machine, SiteId site) {
    return node_at(machine, site, NODE_RAISE);
}

bool site_asks_for_outcome(const Machine *machine, SiteId site) {
    for (Calls calls = calls_in(&machine->code->routines[machine->program->sites[site].function]);
         calls_next(machine, &calls);)
        if (machine->code->places[calls.pc - 1].site == site &&
            call_asks_for_outcome(machine->program, calls.call))
            return true;
    return false;
}

typedef struct ClassSought {
    const Program *program;
    ExceptionId id;
} ClassSought;

static bool is_class_sought(const Node *node, const void *context) {
    const ClassSought *sought = context;
    if (node->kind == NODE_EXCEPTION)
        return node->index == sought->id;
    return (node->kind == NODE_ATTRIBUTE || node->kind == NODE_GLOBAL) &&
           strcmp(last_component(program_text(sought->program, node->symbol)),
                  last_component(exception_info[sought->id].name)) == 0;
}

bool node_names_class(const Machine *machine, const Node *node, ExceptionId id) {
    return node_contains(node, is_class_sought, &(ClassSought){machine->program, id});
}

bool handler_ends_in_raise(const Node *handler) {
    return handler->body.count && handler->body.at[handler->body.count - 1]->kind == NODE_RAISE;
}

static bool may_swallow_cancel(const Machine *machine, const Node *handler) {
    static const ExceptionId takers[] = {CLASS_BASE_EXCEPTION, CLASS_CANCELLED_ERROR,
                                         CLASS_EXCEPTION, CLASS_TIMEOUT_ERROR,
                                         CLASS_OS_TIMEOUT_ERROR};
    if (handler_ends_in_raise(handler))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(takers); i++)
        if (node_names_class(machine, handler->first, takers[i]))
            return true;
    return !handler->first;
}

static bool may_stop_cancel(const Machine *machine, const Region *region) {
    if (region->kind == REGION_WITH)
        return strcmp(called_name(machine, region->node->first), "suppress") == 0;
    for (uint32_t i = 0; region->kind == REGION_CATCH && i < region->node->items.count; i++)
        if (may_swallow_cancel(machine, region->node->items.at[i]))
            return true;
    return false;
}

Calls calls_skipped(const Machine *machine, const Frame *frame, bool *is_last) {
    const Place *place = frame_place(machine, frame);
    Calls calls = calls_in(routine_of(machine, frame));
    calls.pc = frame->pc + 1;
    calls.call = place->node;
    for (uint32_t index = place->region; index; index = machine->code->regions[index].parent) {
        if (may_stop_cancel(machine, &machine->code->regions[index])) {
            calls.end = machine->code->regions[index].catch;
            *is_last = true;
            break;
        }
    }
    return calls;
}

static bool lies_in(const Code *code, uint32_t inner, uint32_t outer) {
    while (inner && inner != outer)
        inner = code->regions[inner].parent;
    return inner == outer;
}

static bool is_on_normal_path(const Code *code, uint32_t region, uint32_t present) {
    for (; region && !lies_in(code, present, region); region = code->regions[region].parent)
        if (code->regions[region].kind == REGION_HANDLER ||
            code->regions[region].kind == REGION_FINALLY)
            return false;
    return true;
}

bool calls_next_skipped(const Machine *machine, const Frame *frame, Calls *calls) {
    while (calls_next(machine, calls))
        if (is_on_normal_path(machine->code, machine->code->places[calls->pc - 1].region,
                              frame_place(machine, frame)->region))
            return true;
    return false;
}

bool program_is_python(const Program *program) {
    for (FunctionId id = 1; id < program->function_count; id++)
        if (!program->functions[id].is_model &&
            g_str_has_suffix(
                program_text(program, program->sites[program->functions[id].site].file), ".py"))
            return true;
    return false;
}
