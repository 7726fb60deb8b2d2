#include "search/reduce/order_blind.h"

#include "search/reduce/liveness.h"

typedef struct UseFinder {
    const Code *code;
    const uint64_t *dead_locals;
    OrderBlindness found;
    FunctionId function;
    bool allows_loops;
    bool reflects; // the program may read an attribute whose name it works out
} UseFinder;

static bool is_own_local(const Node *node) {
    return node && node->kind == NODE_LOCAL && node->depth == 0;
}

// The receiver of a call of this method, or NULL.
static const Node *receiver_of(const UseFinder *finder, const Node *node, const char *method) {
    bool is_it = node->kind == NODE_CALL && node->first->kind == NODE_ATTRIBUTE &&
                 strcmp(program_text(finder->code->program, node->first->symbol), method) == 0;
    return is_it ? node->first->first : NULL;
}

static bool calls_on_item(const UseFinder *finder, const Node *node, const char *method,
                          const Node *item) {
    const Node *receiver = receiver_of(finder, node, method);
    return is_own_local(receiver) && receiver->index == item->index && node->items.count == 0;
}

static bool only_cancels(const UseFinder *finder, Nodes body, const Node *item) {
    if (body.count != 1)
        return false;
    const Node *step = body.at[0];
    if (step->kind != NODE_IF)
        return calls_on_item(finder, step, "cancel", item);
    return step->otherwise.count == 0 && step->first->kind == NODE_UNARY &&
           step->first->index == OPERATOR_NOT &&
           calls_on_item(finder, step->first->first, "done", item) &&
           only_cancels(finder, step->body, item);
}

// The last item stays in its variable, which must not be read after the loop.
static bool is_dead_after(const UseFinder *finder, const Node *item, SiteId site) {
    const Code *code = finder->code;
    const Routine *routine = &code->routines[finder->function];
    for (uint32_t pc = routine->entry; pc < routine->entry + routine->length; pc++)
        if (code->instructions[pc].opcode == OP_NEXT && code->places[pc].site == site &&
            !(finder->dead_locals[code->instructions[pc].index] & local_bit(item->index)))
            return false;
    return true;
}

static bool is_path(const Node *node) {
    while (node->kind == NODE_ATTRIBUTE)
        node = node->first;
    return node->kind == NODE_LOCAL || node->kind == NODE_GLOBAL;
}

static bool has_one_positional(const Node *call) {
    return call->items.count == 1 ||
           (call->items.count > 1 && call->items.at[1]->kind == NODE_KEYWORD);
}

// The collection that the node walks without regard to its order, or NULL.
static const Node *walked_blindly(const UseFinder *finder, const Node *node, SiteId site) {
    if (node->kind == NODE_FOR && is_own_local(node->second) &&
        only_cancels(finder, node->body, node->second) && is_dead_after(finder, node->second, site))
        return node->first;
    if (calls_builtin(node, BUILTIN_GATHER) && has_one_positional(node) &&
        node->items.at[0]->kind == NODE_STARRED)
        return node->items.at[0]->first;
    return NULL;
}

static bool may_name_first_local(const Node *node, G_GNUC_UNUSED const void *context) {
    return node->kind == NODE_FUNCTION || (is_own_local(node) && node->index == 0);
}

// As a comprehension does with its source.
static bool only_loops_over_argument(const Function *function) {
    uint32_t loops = 0;
    for (uint32_t i = 0; i < function->body.count; i++) {
        Node rest = *function->body.at[i];
        if (rest.kind == NODE_FOR && is_own_local(rest.first) && rest.first->index == 0) {
            rest.first = NULL;
            loops++;
        }
        if (node_contains(&rest, may_name_first_local, NULL))
            return false;
    }
    return loops > 0 && function->positional_count > 0;
}

// The collection that the node only hands to a `for`, or NULL.
static const Node *looped_over(const UseFinder *finder, const Node *node) {
    if (node->kind == NODE_FOR)
        return node->first;
    bool is_handed_on =
        node->kind == NODE_CALL && node->first->kind == NODE_FUNCTION && node->items.count == 1 &&
        only_loops_over_argument(&finder->code->program->functions[node->first->index]);
    return is_handed_on ? node->items.at[0] : NULL;
}

// The part of the node that it uses without regard to its order, or NULL.
static const Node *used_blindly(UseFinder *finder, const Node *node, SiteId site) {
    const Node *walked = walked_blindly(finder, node, site);
    if (walked && node->kind == NODE_FOR)
        g_hash_table_add(finder->found.rounds, (void *)node);
    if (walked && calls_builtin(walked, BUILTIN_LIST) && walked->items.count == 1 &&
        is_path(walked->items.at[0])) {
        finder->found.walks[walked->site ? walked->site : site] = true;
        return walked->items.at[0];
    }
    if (walked) {
        finder->found.walks[site] |= is_path(walked) || calls_builtin(walked, BUILTIN_ALL_TASKS);
        return walked;
    }
    if (finder->allows_loops && looped_over(finder, node))
        return looped_over(finder, node);
    if (node->kind == NODE_ASSIGN)
        return node->first;
    if ((calls_builtin(node, BUILTIN_LEN) || calls_builtin(node, BUILTIN_WAIT) ||
         calls_builtin(node, BUILTIN_AS_COMPLETED)) &&
        has_one_positional(node))
        return node->items.at[0];
    return receiver_of(finder, node, "append");
}

static void note_use(UseFinder *finder, const Node *node) {
    finder->reflects |= node->kind == NODE_BUILTIN &&
                        (node->index == BUILTIN_VARS || node->index == BUILTIN_GETATTR);
    if (node->kind == NODE_GLOBAL)
        finder->found.globals[node->index] = false;
    if (node->kind == NODE_ATTRIBUTE)
        finder->found.attributes[node->symbol] = false;
    if (node->kind != NODE_LOCAL)
        return;
    FunctionId owner = finder->function;
    for (uint32_t level = 0; level < node->depth; level++)
        owner = finder->code->program->functions[owner].parent;
    finder->found.locals[owner] &= ~local_bit(node->index);
}

static void visit(UseFinder *finder, const Node *node, SiteId site, const Node *excused);

static void visit_all(UseFinder *finder, Nodes nodes, SiteId site, const Node *excused) {
    for (uint32_t i = 0; i < nodes.count; i++)
        visit(finder, nodes.at[i], site, excused);
}

static void visit(UseFinder *finder, const Node *node, SiteId site, const Node *excused) {
    if (!node)
        return;
    if (node != excused)
        note_use(finder, node);
    else if (node->kind == NODE_ATTRIBUTE)
        finder->found.has_attributes = true;
    site = node->site ? node->site : site;
    const Node *blind = used_blindly(finder, node, site);
    excused = blind ? blind : excused;
    visit(finder, node->first, site, excused);
    visit(finder, node->second, site, excused);
    visit(finder, node->third, site, excused);
    visit_all(finder, node->items, site, excused);
    visit_all(finder, node->body, site, NULL);
    visit_all(finder, node->otherwise, site, NULL);
}

OrderBlindness order_blindness_find(const Code *code, const uint64_t *dead_locals,
                                    bool allows_loops) {
    const Program *program = code->program;
    UseFinder finder = {.code = code,
                        .dead_locals = dead_locals,
                        .allows_loops = allows_loops,
                        .found = {.locals = g_new(uint64_t, program->function_count),
                                  .globals = g_new(bool, program->global_count + 1),
                                  .attributes = g_new(bool, program->string_count),
                                  .walks = g_new0(bool, program->site_count),
                                  .rounds = g_hash_table_new(NULL, NULL)}};
    memset(finder.found.globals, true, program->global_count);
    bool sees_all_attributes = program_mentions(program, "__dict__");
    memset(finder.found.attributes, true, program->string_count);
    for (FunctionId id = 0; id < program->function_count; id++)
        finder.found.locals[id] = local_bit(program->functions[id].local_count) - 1;
    for (finder.function = 1; finder.function < program->function_count; finder.function++) {
        const Function *function = &program->functions[finder.function];
        visit_all(&finder, function->body, function->site, NULL);
        // A nested function's defaults are worked out by the function around it.
        FunctionId nested = finder.function;
        finder.function = function->parent;
        visit_all(&finder, function->defaults, function->site, NULL);
        finder.function = nested;
    }
    finder.found.has_attributes &= !sees_all_attributes && !finder.reflects;
    return finder.found;
}

void order_blindness_clear(OrderBlindness *blindness) {
    g_free(blindness->locals);
    g_free(blindness->globals);
    g_free(blindness->attributes);
    g_free(blindness->walks);
    g_hash_table_unref(blindness->rounds);
}
