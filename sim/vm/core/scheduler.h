// What the machine asks of a runtime, and what it does for one.
#pragma once

#include "vm/core/task.h"

struct Runtime {
    const Type *const *types; // ends with NULL
    // By BuiltinId. One that is NULL here is the machine's own, in steps.c.
    Native *const *functions;
    // The same way, where they are not those of asyncio.def. May be NULL.
    const char *const *signatures;

    bool whole_milliseconds;
    bool gives_tracebacks;    // to __exit__
    bool counts_ranges;       // a loop over range() never calls it
    bool awaits_by_iterating; // `await x` is `yield from x`, so a spent coroutine gives None
    // By how much sooner than CPython it runs out of stack, which divides the limit on recursion.
    uint32_t stack_cost;

    // The exception that is leaving asyncio.run, or UNBOUND. NULL where a bare `raise` sees no
    // further than its own function.
    Value (*exception_leaving_run)(const Machine *machine);

    uint32_t (*find_uses)(const Code *code); // for Code.uses
    void (*prepare)(Machine *machine);
    // Begins asyncio.run, and returns SUSPENDED or RAISED. It ends in machine_leave_run.
    Value (*run)(Machine *machine, Value coroutine);
    // Runs the next callback. False if the loop is idle or the run has ended.
    bool (*step)(Machine *machine);
    void (*run_to_outcome)(Machine *machine);
    bool (*is_idle)(Machine *machine);
    bool (*waits_for_outside)(const Machine *machine); // may be NULL
    void (*clock_moved)(Machine *machine);             // may be NULL
    // The exception in flight comes out of the loop itself, between callbacks.
    void (*break_out)(Machine *machine);

    // `await sleep(duration)` and `await sleep_ms(duration)`, and a `yield` to the loop.
    Native *await_sleep;
    Native *await_sleep_ms;
    Value (*take_yield)(Machine *machine, Value yielded);
    void (*cancel)(Machine *machine, Task *task, Cancel *cancel);
    // The running task has suspended, but is to go on as if it had not. NULL if it can as it is.
    void (*leave_wait)(Machine *machine);
    Value (*interrupt)(Machine *machine, Seq cause);     // NONE, or RAISED wherever the program is
    void (*close_later)(Machine *machine, Value aclose); // NULL without asynchronous generators
    void (*describe_wait)(Machine *machine, const Task *task, GString *out);
};

static inline const char *builtin_signature(const Runtime *runtime, BuiltinId id) {
    bool is_own = runtime->signatures && id < ASYNCIO_BUILTIN_COUNT && runtime->signatures[id];
    return is_own ? runtime->signatures[id] : builtin_info[id].signature;
}

// The Types of the machine's own objects; ends with NULL.
extern const Type *const machine_types[];

// asyncio.run returns this value, or RAISED, to the top level.
void machine_leave_run(Machine *machine, Value outcome);

// What a native returns once it has readied the loop. The top level, with the calls that it is in,
// then waits for machine_leave_run.
Value machine_enter_run(Machine *machine);

// As the main task takes its first step. Returns NONE or RAISED.
Value machine_set_globals(Machine *machine);

// A plain generator, for a task to run as its coroutine.
Coroutine *generator_as_coroutine(Machine *machine, Value generator);

// Blocks until then. Returns NONE, or RAISED by a Ctrl-C on the way.
Value machine_block_until(Machine *machine, Instant end);

// Counts one callback of the loop.
static inline void machine_count_callback(Machine *machine) {
    machine->state.callbacks++;
    // The next loop or call stops a runaway, and can say where it is.
    machine->state.steps_left -= STEPS_PER_CALLBACK;
}

// Locks and semaphores begin with this, so that the hazard check can keep their holders.
typedef struct Resource {
    Object object;
    Ref holds;
} Resource;

static inline void resource_note(Machine *machine, EventKind kind, const Resource *resource) {
    machine_charge(machine, STEPS_PER_ACQUISITION);
    event_emit(
        machine,
        (Event){.kind = kind, .task = machine->task, .subject = value_of(machine, resource)});
}
