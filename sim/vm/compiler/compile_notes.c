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
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

bool name_wakes(const char *name) {
    return NAME_IS_ONE_OF(name, "set", "set_result", "set_exception", "task_done", "release",
                          "notify", "notify_all");
}

static bool name_makes_task(const char *name) {
    return NAME_IS_ONE_OF(name, "create_task", "ensure_future", "Task");
}

void note_call(Compiler *compiler, const Node *call) {
    Routine *routine = &compiler->code->routines[compiler->function];
    const char *name = call_name(compiler->program, call);
    routine->may_wake |= call->first->kind == NODE_ATTRIBUTE && name_wakes(name);
    compiler->code->routines[0].may_wake |= routine->may_wake; // which stands for any
    routine->makes_tasks |= name_makes_task(name);
    // As a comprehension may, for the function around it.
    compiler->code->routines[compiler->program->functions[compiler->function].parent].makes_tasks |=
        routine->makes_tasks;
}

static NATIVE(operation_discard) {
    const Object *object = is_object(args[0]) ? object_of(machine, args[0]) : NULL;
    if (object && (object->type == TYPE_TASK ||
                   (machine->types[object->type]->resume && object->state == COROUTINE_FRESH)))
        event_emit(machine, (Event){.kind = EVENT_CALL_DISCARDED,
                                    .task = machine->task,
                                    .site = machine_site(machine),
                                    .subject = args[0]});
    return NONE;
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

// Only a call by a likely name is looked at, so that other calls cost nothing more.
void note_discarded(Compiler *compiler, const Node *statement) {
    if (statement->kind != NODE_CALL)
        return;
    if (!compiler->coroutine_names)
        compiler->coroutine_names = coroutine_names(compiler->program);
    const char *name = call_name(compiler->program, statement);
    if (name_makes_task(name) || g_hash_table_contains(compiler->coroutine_names, name))
        emit_native(compiler, operation_discard, 1, 0);
}
