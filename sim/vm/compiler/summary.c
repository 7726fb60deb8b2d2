// What running a function may lead to, so that the checks can skip work that would find nothing.
#include "vm/compiler/compiler.h"

typedef struct Mention {
    FunctionId by; // 0 if the function, or a coroutine of it, may end up anywhere
    FunctionId of;
} Mention;

typedef struct Summariser {
    Code *code;
    GArray *mentions;
    FunctionId function;
} Summariser;

static bool leads_to_cancel(const Node *node) {
    if (node->kind == NODE_EXCEPTION)
        return node->index == CLASS_CANCELLED_ERROR;
    switch (node->kind == NODE_BUILTIN ? node->index : BUILTIN_COUNT) {
    case BUILTIN_WAIT_FOR:
    case BUILTIN_WAIT_FOR_MS:
    case BUILTIN_TIMEOUT:
    case BUILTIN_TIMEOUT_AT:
    case BUILTIN_TIMEOUT_CLASS:
    case BUILTIN_TASK_GROUP:
    case BUILTIN_CANCEL_IN_SCOPE:
    case BUILTIN_INTERRUPT:
        return true;
    default:
        return false;
    }
}

// Whether a coroutine that is a part of the node is run by it, or becomes a task.
static bool runs_its_parts(const Node *node) {
    const Node *callee = node->kind == NODE_CALL ? node->first : NULL;
    if (callee && callee->kind == NODE_BUILTIN)
        return callee->index == BUILTIN_RUN || callee->index == BUILTIN_CREATE_TASK ||
               callee->index == BUILTIN_GATHER;
    return node->kind == NODE_AWAIT || node->kind == NODE_RUN;
}

static void visit(Summariser *summariser, const Node *node, bool is_run);

static void visit_each(Summariser *summariser, Nodes nodes, bool are_run) {
    for (uint32_t i = 0; i < nodes.count; i++)
        visit(summariser, nodes.at[i], are_run);
}

static void visit(Summariser *summariser, const Node *node, bool is_run) {
    if (!node)
        return;
    summariser->code->may_cancel |= leads_to_cancel(node);
    if (node->kind == NODE_FUNCTION)
        g_array_append_vals(summariser->mentions, &((Mention){0, node->index}), 1);
    if (node->kind == NODE_CALL && node->first->kind == NODE_FUNCTION &&
        (is_run || summariser->code->routines[node->first->index].kind == FUNCTION_PLAIN))
        g_array_append_vals(summariser->mentions,
                            &((Mention){summariser->function, node->first->index}), 1);
    else
        visit(summariser, node->first, runs_its_parts(node));
    visit(summariser, node->second, false);
    visit(summariser, node->third, false);
    visit_each(summariser, node->items, runs_its_parts(node));
    visit_each(summariser, node->body, false);
    visit_each(summariser, node->otherwise, false);
}

static void spread_verbs(Code *code, const GArray *mentions) {
    for (guint i = 0; i < code->effects->len; i++) {
        const Effect *effect = &g_array_index(code->effects, Effect, i);
        if (effect->verb.closes || effect->verb.traits ||
            (effect->is_in_handler && !effect->verb.opens))
            code->routines[code->places[effect->pc].function].verbs_end = effect->pc + 1;
    }
    for (bool has_spread = true; has_spread && !code->routines[0].verbs_end;) {
        has_spread = false;
        for (guint i = 0; i < mentions->len; i++) {
            Mention mention = g_array_index(mentions, Mention, i);
            uint32_t *end = &code->routines[mention.by].verbs_end;
            if (*end != UINT32_MAX && code->routines[mention.of].verbs_end) {
                *end = UINT32_MAX;
                has_spread = true;
            }
        }
    }
}

void summarise_functions(Code *code) {
    const Program *program = code->program;
    if (!code->effects->len)
        return;
    g_autoptr(GArray) mentions = g_array_new(false, false, sizeof(Mention));
    Summariser summariser = {.code = code, .mentions = mentions};
    code->may_cancel = program_mentions(program, "cancel");
    for (summariser.function = 1; summariser.function < program->function_count;
         summariser.function++) {
        visit_each(&summariser, program->functions[summariser.function].body, false);
        visit_each(&summariser, program->functions[summariser.function].defaults, false);
    }
    spread_verbs(code, mentions);
}
