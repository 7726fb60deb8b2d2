// What the program's text says about a frame: what it is calling, and what it has yet to call.
#pragma once

#include "vm/core/frame.h"

// The next frame of the user's from this coroutine outwards, or NULL.
static inline const Frame *users_frame(const Machine *machine, const Coroutine *coroutine) {
    return user_frame_around(machine, coroutine);
}

static inline const Frame *users_caller(const Machine *machine, const Frame *frame) {
    return users_frame(machine, heap_at_or_null(machine, frame->coroutine.caller));
}

static inline const Frame *users_innermost(const Machine *machine, const Task *task) {
    return users_frame(machine, task_innermost(machine, task));
}

static inline const Routine *routine_of(const Machine *machine, const Frame *frame) {
    return &machine->code->routines[frame_place(machine, frame)->function];
}

// Without its class or module.
const char *function_name(const Machine *machine, FunctionId function);
// As call_name, but for an `io` or a `mark` the name that it stands for.
const char *called_name(const Machine *machine, const Node *call);
// What the frame is awaiting, or NULL in an `async with` or `async for`.
const Node *awaited_node(const Machine *machine, const Frame *frame);

// For node_contains: the node is the local whose uint32_t slot `index` points to.
bool names_local(const Node *node, const void *index);
bool is_await(const Node *node, const void *context);
bool is_same_variable(const Node *left, const Node *right);

// Whether a name has a word such as "close" or "stop".
bool name_closes(const char *name);
// Whether a call may change anything: it does more than log, sleep or compute.
bool call_matters(const Machine *machine, const Node *call);

// The value of a variable, or of an attribute or item of one, without running any code. UNBOUND if
// that is not enough.
Value peek(Machine *machine, const Frame *frame, const Node *node);
// The same for the object whose method is called.
Value peek_receiver(Machine *machine, const Frame *frame, const Node *call);

// Walks the calls among some instructions. Set the first two fields.
typedef struct Calls {
    uint32_t pc;
    uint32_t end;
    const Node *call;
    const char *name;
    uint32_t certain_from; // the end of the last `if` that it has passed into
} Calls;

Calls calls_in(const Routine *routine);
bool calls_next(const Machine *machine, Calls *calls);
bool routine_calls(const Machine *machine, const Routine *routine, const char *name);

// The statement or handler of this kind that stands at the site, or NULL.
const Node *node_at(const Machine *machine, SiteId site, NodeKind kind);
// Whether a `raise` statement stands at the site.
bool site_raises(const Machine *machine, SiteId site);
// Whether a call such as `task.result()` does.
bool site_asks_for_outcome(const Machine *machine, SiteId site);

// The calls that an exception at the frame's instruction skips. `is_last` is set if the frame may
// catch it, so that its callers skip nothing.
Calls calls_skipped(const Machine *machine, const Frame *frame, bool *is_last);
// Walks only those on the normal path, which leaves out handlers and clean-ups that have not begun.
bool calls_next_skipped(const Machine *machine, const Frame *frame, Calls *calls);

static inline bool call_is_conditional(const Calls *calls) {
    return calls->pc <= calls->certain_from;
}

// Whether an `except` clause, or a call of suppress, has this class among those that it names.
bool node_names_class(const Machine *machine, const Node *node, ExceptionId id);

bool handler_ends_in_raise(const Node *handler);

bool program_is_python(const Program *program);
