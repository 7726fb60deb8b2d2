// What the compiler notes for the hazard checks: the names that a function calls, and coroutines
// that a statement throws away.
#include "vm/compiler/compiler.h"
#include "vm/core/coroutine.h"

const char *call_name(const Program *program, const Node *node) {
    const Node *callee = node && node->kind == NODE_CALL ? node->first : NULL;
    if (!callee)
        return "";
    if (callee->kind == NODE_ATTRIBUTE || callee->kind == NODE_GLOBAL || callee->kind == NODE_LOCAL)
        return program_text(program, callee->symbol);
    if (callee->kind != NODE_FUNCTION && callee->kind != NODE_BUILTIN)
        return "";
    const char *name = callee->kind == NODE_BUILTIN
                           ? builtin_info[callee->index].name
                           : program_text(program, program->functions[callee->index].name);
    return last_component(name);
}

bool name_wakes(const char *name) {
    return NAME_IS_ONE_OF(name, "set", "set_result", "set_exception", "task_done", "release",
                          "notify", "notify_all");
}

// The import ends the name of a positional-only parameter with a slash.
bool node_is_self(const Program *program, const Node *node) {
    return node && node->kind == NODE_LOCAL &&
           NAME_IS_ONE_OF(program_text(program, node->symbol), "self", "self/");
}

bool call_asks_for_outcome(const Program *program, const Node *node) {
    const Node *callee = node && node->kind == NODE_CALL ? effect_callee(node) : NULL;
    return callee && callee->kind == NODE_ATTRIBUTE && !node_is_self(program, callee->first) &&
           NAME_IS_ONE_OF(program_text(program, callee->symbol), "exception", "result");
}

static bool name_makes_task(const char *name) {
    return g_str_has_suffix(name, "create_task") ||
           NAME_IS_ONE_OF(name, "ensure_future", "Task", "as_completed");
}

// As `group.create_task(...)` is in `async with TaskGroup() as group`, which sees to its tasks.
static bool is_on_task_group(const Compiler *compiler, const Node *call) {
    const Node *receiver = call->first->kind == NODE_ATTRIBUTE ? call->first->first : NULL;
    for (const Scope *scope = compiler->scope; receiver && scope; scope = scope->outer) {
        const Node *with = scope->node;
        if (with->kind == NODE_ASYNC_WITH && with->second && with->second->kind == NODE_LOCAL &&
            receiver->kind == NODE_LOCAL && receiver->symbol == with->second->symbol)
            return calls_builtin(with->first, BUILTIN_TASK_GROUP);
    }
    return false;
}

void note_call(Compiler *compiler, const Node *call) {
    Routine *routine = &compiler->code->routines[compiler->function];
    const char *name = call_name(compiler->program, call);
    routine->may_wake |= call->first->kind == NODE_ATTRIBUTE && name_wakes(name);
    compiler->code->routines[0].may_wake |= routine->may_wake; // which stands for any
    routine->makes_tasks |= name_makes_task(name) && !is_on_task_group(compiler, call);
    // Up to CPython 3.10 it makes a task of each coroutine that it is given.
    routine->makes_tasks |= compiler->program->is_scan && calls_builtin(call, BUILTIN_WAIT);
    // As a comprehension may, for the function around it.
    compiler->code->routines[compiler->program->functions[compiler->function].parent].makes_tasks |=
        routine->makes_tasks;
}

HOT static NATIVE(operation_discard) {
    const Object *object = is_object(args[0]) ? object_of(machine, args[0]) : NULL;
    if (object && (object->type == TYPE_TASK ||
                   (machine->types[object->type]->resume && object->state == COROUTINE_FRESH)))
        event_emit(machine, (Event){.kind = EVENT_CALL_DISCARDED,
                                    .task = machine->task,
                                    .site = machine_site(machine),
                                    .subject = args[0]});
    return args[0];
}

static GHashTable *coroutine_names(const Program *program) {
    static const char *const asyncios[] = {"sleep",   "wait", "wait_for", "wait_for_ms",
                                           "acquire", "put",  "get",      "join"};
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(asyncios); i++)
        g_hash_table_add(names, (char *)asyncios[i]);
    for (FunctionId id = 1; id < program->function_count; id++) {
        const char *name = program_text(program, program->functions[id].name);
        const char *dot = strrchr(name, '.');
        if (program->functions[id].kind == FUNCTION_COROUTINE)
            g_hash_table_add(names, (char *)(dot ? dot + 1 : name));
    }
    return names;
}

typedef struct Assigned {
    const Program *program;
    const Node *variable;
} Assigned;

// A nested function may read it too.
static bool is_other_mention(const Node *node, const void *context) {
    const Assigned *assigned = context;
    if (node->kind == NODE_FUNCTION)
        return assigned->program->functions[node->index].parent;
    return node != assigned->variable && node->kind == NODE_LOCAL &&
           node->index == assigned->variable->index;
}

// Whether the statement does nothing with the call's result but drop it, test it, or assign it to a
// variable that is never read.
static bool ignores_result(const Compiler *compiler, const Node *statement, const Node *call) {
    const Node *first = statement->first;
    if (statement->kind == NODE_IF || statement->kind == NODE_WHILE ||
        statement->kind == NODE_ASSERT)
        return first == call ||
               (first->kind == NODE_UNARY && first->index == OPERATOR_NOT && first->first == call);
    if (statement->kind != NODE_ASSIGN || statement->second != call)
        return statement == call;
    return first->kind == NODE_LOCAL && !first->depth &&
           !function_contains(compiler->program, compiler->function, is_other_mention,
                              &(Assigned){compiler->program, first});
}

// Only a call by a likely name is looked at, so that other calls cost nothing more.
void note_result(Compiler *compiler, const Node *call) {
    if (call->kind != NODE_CALL || !compiler->statement || is_on_task_group(compiler, call))
        return;
    if (!compiler->coroutine_names)
        compiler->coroutine_names = coroutine_names(compiler->program);
    const char *name = call_name(compiler->program, call);
    if ((name_makes_task(name) || g_hash_table_contains(compiler->coroutine_names, name)) &&
        ignores_result(compiler, compiler->statement, call))
        emit_native(compiler, operation_discard, 1, 0);
}

static bool any_contains(Nodes nodes, bool test(const Node *node, const void *context),
                         const void *context) {
    for (uint32_t i = 0; i < nodes.count; i++)
        if (node_contains(nodes.at[i], test, context))
            return true;
    return false;
}

bool node_contains(const Node *node, bool test(const Node *node, const void *context),
                   const void *context) {
    return node &&
           (test(node, context) || node_contains(node->first, test, context) ||
            node_contains(node->second, test, context) ||
            node_contains(node->third, test, context) || any_contains(node->items, test, context) ||
            any_contains(node->body, test, context) ||
            any_contains(node->otherwise, test, context));
}

bool function_contains(const Program *program, FunctionId function,
                       bool test(const Node *node, const void *context), const void *context) {
    return node_contains(&(Node){.body = program->functions[function].body}, test, context);
}
