// One run of one program. A machine is one block of memory: this struct, then its heap. All that a
// run changes lies between `state` and the heap's top and holds no pointer, so a snapshot is a
// copy.
//
// The heap is collected only between callbacks and at the top of a coroutine's loops, so C code
// may hold pointers to objects until it returns to the interpreter or the loop.
#pragma once

#include "vm/core/event.h"

#include <setjmp.h>

typedef struct Code Code;
typedef struct Chooser Chooser;
typedef struct Runtime Runtime;
typedef struct Frame Frame;

typedef struct Limits {
    uint64_t steps;        // instructions and callbacks
    uint64_t memory_bytes; // of heap; below 4 GiB
    uint32_t tasks;        // alive at once
    uint32_t recursion;    // calls within calls
} Limits;

extern const Limits default_limits;

// Roots of the heap. Its layout is machine_state_layout.
typedef struct State {
    Instant now;
    Value result;       // the exception of a run that raised
    Ref globals;        // TYPE_VALUES
    Ref script;         // the top level's frame, or the innermost call that it waits in
    Ref first_task;     // unfinished tasks, linked in order of creation
    Ref last_task;      //
    Ref timers;         // TYPE_TIMERS, with a chooser
    Ref wheel;          // the timers, without one
    Ref scheduler;      // the runtime's own
    Ref hazards;        // the hazard check's own
    Ref expectations;   // the expectation check's own
    Ref choices;        // the chooser's own
    Ref objects;        // Python's data model's own
    Ref hooks;          // TYPE_VALUES, by Hook
    uint32_t listeners; // signal handlers, interrupts and peers that may yet wake the loop
    uint32_t polls;     // since the loop was last idle; see polling.h
    uint32_t outcome;   // an Outcome
    bool globals_set;
    bool polls_clock; // it has been read since the first of those
    bool tell_idle;   // the hazard check wants EVENT_FELL_IDLE
    bool interrupted; // `interrupt_ns` has come
    // From here on, only the trace depends on it.
    Ref name_counts;     // TYPE_COUNTERS: how many tasks have had each name
    Ref made_names;      // a dict of the task names that the program's text lacks
    Ref made_name_texts; // TYPE_VALUES: the same, by number
    Seq last_seq;
    uint32_t tasks_made;
    uint32_t tasks_alive;
    uint32_t timers_made;

    uint32_t collections;
    uint32_t heap_top;
    uint64_t callbacks; // how many the loop has run, counted as the real loop would
    int64_t steps_left;
} State;

extern const Layout machine_state_layout;

enum {
    MAX_OBSERVERS = 8,
    METHOD_CACHE_SIZE = 128
};

typedef struct Signature {
    const char *text;
    uint8_t required;
    uint8_t named;
    uint8_t positional; // of the named
    bool takes_rest;
    bool takes_keywords;
    RuntimeSet positional_on; // where it takes no keyword at all
} Signature;

typedef struct CachedMethod {
    Symbol name;
    TypeId type;
    const Method *method;
    Signature signature;
} CachedMethod;

// Where one kind of event goes: straight to its only observer, or to a function that tells each.
typedef struct Route {
    Notice *notice;
    Observer *observer;
} Route;

enum {
    MAX_TURNS = 4
};

// Places where a plain run gives a question about an unknown the other answer. 0 ends them.
typedef struct Turns {
    SiteId at[MAX_TURNS];
} Turns;

// A call of a coroutine's `send` or `throw` that is under way.
typedef struct HandStep {
    const Task *task;
    Value yielded;
} HandStep;

struct Machine {
    const Program *program;
    const Code *code;
    const Runtime *runtime;
    RuntimeId runtime_id;
    Limits limits;
    Chooser *chooser;     // NULL takes every default
    int64_t until_ns;     // negative: never
    int64_t interrupt_ns; // negative: never
    bool trace_all;       // also emit TIER_DETAIL events
    bool *is_called;      // by FunctionId, or NULL if nobody asks
    Turns turns;
    const Type *types[TYPE_COUNT];
    Observer *observers[MAX_OBSERVERS];
    uint32_t observer_count;
    EventSet observed;
    Route routes[EVENT_KIND_COUNT];
    CachedMethod methods[METHOD_CACHE_SIZE];
    uint32_t type_names[TYPE_COUNT]; // the name of a task that runs such a coroutine, once known
    size_t reserved_bytes;           // past the heap's limit lies room for the collector's tables
    uint32_t heap_limit;
    uint32_t collect_at; // a heap top that makes the next safe point collect
    bool collect_always; // for tests of the layouts
    GString *scratch;    // append, use, then truncate to the length found
    GString *reason;     // of an outcome limit, runtime_fault or refused
    SiteId reason_site;
    jmp_buf *stop;

    // These mean something only within a callback.
    Task *task;          // the running task, or NULL
    Coroutine *running;  // the innermost coroutine or frame
    Value exception;     // in flight when RAISED is returned
    Value sent;          // for the coroutine that was ENTERED
    bool is_in_thread;   // other than the main one
    HandStep *hand_step; // the innermost, or NULL
    // Frames at a lower depth are not on the stack, for a throw goes straight to the innermost.
    uint32_t outermost_depth;
    uint32_t nesting; // calls of the interpreter from C; the heap is not collected within one

    State state;
};

typedef enum Progress {
    PROGRESS_RAN,      // one callback ran
    PROGRESS_IDLE,     // nothing is ready at this instant
    PROGRESS_FINISHED, // state.outcome says how
} Progress;

// NULL if the memory cannot be reserved. One machine can run any number of programs in turn.
Machine *machine_new(const Limits *limits);
void machine_free(Machine *machine);

// Forgets the last run with its observers, chooser and settings. Set those next, then start.
void machine_load(Machine *machine, const Code *code);
void machine_add_types(Machine *machine, const Type *const *types); // ends with NULL
void machine_observe(Machine *machine, Observer *observer);
// The same, with a shortcut for each kind of event, which is taken where nobody else wants that
// kind.
void machine_observe_by_kind(Machine *machine, Observer *observer, Notice *const *notices);

// Runs the top level up to asyncio.run.
void machine_start(Machine *machine);
// Runs the next callback. An outside event may come before or after any call.
Progress machine_step(Machine *machine);
// When idle: moves the clock to the next deadline, or ends the run at `until` or in deadlock.
void machine_wait(Machine *machine);
// Steps and waits until the run has an outcome.
void machine_run(Machine *machine);
// Whether the next step would find nothing to run. On CPython this collects the timers that are
// due, if an iteration of the loop is to begin.
bool machine_is_idle(Machine *machine);

// Outside events.
void machine_cancel(Machine *machine, Task *task);
void machine_interrupt(Machine *machine);
void machine_call_external(Machine *machine, FunctionId handler);
// When idle: moves the clock to an instant that is not past the next deadline.
void machine_advance(Machine *machine, Instant instant);

// Calls a function without parameters, emitting no events. Returns VALUE_TRUE or VALUE_FALSE; the
// exception, if it raised; or UNBOUND before the globals are set or if the call was stopped.
Value machine_test(Machine *machine, FunctionId condition);

// Ends the run at once by a long jump to the machine_ function that the client called, so a
// caller may own no memory outside the machine.
G_GNUC_PRINTF(3, 4)
_Noreturn void machine_stop(Machine *machine, Outcome outcome, const char *format, ...);
// The same from outside a run's callbacks, where there is nothing to jump out of.
G_GNUC_PRINTF(3, 4) void machine_end(Machine *machine, Outcome outcome, const char *format, ...);
// Where the model cannot be exact it gives no answer.
#define machine_refuse(machine, ...) machine_stop(machine, OUTCOME_REFUSED, __VA_ARGS__)

_Noreturn void machine_stop_runaway(Machine *machine);

// What things cost beyond their instructions, so that any runaway ends in about the same time.
enum {
    STEPS_PER_CALLBACK = 12,
    STEPS_PER_TASK = 50,
    STEPS_PER_LOG_LINE = 20,
    STEPS_PER_UNWINDING = 20,
    STEPS_PER_MESSAGE = 60,
    STEPS_PER_ACQUISITION = 12,
    STEPS_PER_LIST = 12,
};

// Work that grows with the data counts against the limit on steps.
static inline void machine_charge(Machine *machine, uint64_t steps) {
    machine->state.steps_left -= (int64_t)steps;
    if (machine->state.steps_left < 0)
        machine_stop_runaway(machine);
}

// Before C code calls back into the interpreter; undo it with `nesting--`.
static inline void machine_nest(Machine *machine) {
    enum {
        NESTING_THAT_FITS_THE_STACK = 2000
    };
    if (++machine->nesting > MIN(machine->limits.recursion, NESTING_THAT_FITS_THE_STACK))
        machine_stop(machine, OUTCOME_LIMIT, "calls are nested more than %u deep",
                     machine->nesting - 1);
}

static inline bool machine_is_on(const Machine *machine, RuntimeSet runtimes) {
    return runtime_bit(machine->runtime_id) & runtimes;
}

static inline const Type *machine_type(const Machine *machine, Value value) {
    return machine->types[type_of(value)];
}

// Whether the scenario's own Ctrl-C is still to come.
static inline bool machine_expects_interrupt(const Machine *machine) {
    return machine->interrupt_ns >= 0 && !machine->state.interrupted;
}

// The step of the user's that is running, or 0.
G_GNUC_PURE SiteId machine_site(const Machine *machine);

// A snapshot is these bytes, taken between callbacks. Any machine with the same code can go on
// from it.
static inline size_t machine_snapshot_size(const Machine *machine) {
    return machine->state.heap_top - offsetof(Machine, state);
}
void machine_restore(Machine *machine, const void *snapshot, size_t size);

// Numbers an event and shows it to the observers. Returns its number.
static inline Seq event_emit(Machine *machine, Event event) {
    if (event.kind < EVENT_HAZARD)
        event.seq = ++machine->state.last_seq;
    if (machine->observed & event_bit(event.kind)) {
        // Only the copy has its address taken, so an event that nobody wants is never built.
        Event copy = event;
        const Route *route = &machine->routes[event.kind];
        route->notice(route->observer, machine, &copy);
    }
    return event.seq;
}
