// Instructions. They are emitted as for a stack machine; but the stack's height at each is known,
// so once linked they name the slots that they use, and pops and jumps cost nothing. Only what is
// hot or moves the program counter is an opcode; everything else is a native called on the top
// operands.
#pragma once

#include "vm/compiler/compile.h"
#include "vm/compiler/effects.h"

// X(id, the interpreter's function)
// clang-format off
#define OPCODES(X) \
    X(CONSTANT, load_constant)      /* pushes `constant` */ \
    X(LOAD_LOCAL, load_local)       /* `index`; raises if unbound */ \
    X(STORE_LOCAL, store_local) \
    X(LOAD_GLOBAL, load_global) \
    X(STORE_GLOBAL, store_global) \
    X(LOAD_OUTER, load_outer)       /* `index` in the call `count` levels out */ \
    X(STORE_OUTER, store_outer) \
    X(POP, go_on) \
    X(COPY, copy)                   /* pushes the operand `count` below the top */ \
    X(SINK, sink)                   /* moves the top below the next `count` */ \
    X(DROP_UNDER, drop_under)       /* removes `count` operands below the top */ \
    X(BINARY, apply_binary)         /* `index` is the Operator; `kept` makes it in place */ \
    X(BINARY_WITH, apply_with)      /* the same, with `constant` as the right operand */ \
    X(LOCAL_WITH, apply_local_with) /* a LOAD_LOCAL that may do the BINARY_WITH after it too */ \
    X(NATIVE, call_native)          /* on the top `count`, of which the first `kept` stay */ \
    X(AWAIT, await_native)          /* the same, where the native may wait */ \
    X(CALL_FUNCTION, call_function) /* top-level function `index`, given all `count` parameters */ \
    X(AWAIT_CALL, await_call)       /* the same for a coroutine, with the AWAIT after it */ \
    X(CALL_METHOD, call_named)      /* symbol `index`, on a receiver and `count` arguments */ \
    X(JUMP, go_on)                  /* to `index` */ \
    X(LOOP, loop)                   /* back to `index`; a safe point */ \
    X(JUMP_UNLESS, jump_unless)     /* pops a condition */ \
    X(JUMP_TABLE, jump_by_table)    /* pops an integer, and skips that many instructions */ \
    X(NEXT, next_item)              /* pushes the top iterator's next item, or jumps to `index` */ \
    X(YIELD, yield) \
    X(DELEGATE, yield_from)         /* `yield from` the top iterator */ \
    X(CONTINUE, leave_cleanup)      /* goes to the top continuation, or raises what is below it */ \
    X(RETURN, leave_frame)
// clang-format on

typedef enum Opcode {
#define X(id, function) OP_##id,
    OPCODES(X)
#undef X
} Opcode;

typedef struct Instruction Instruction;
struct Instruction {
    uint8_t opcode;
    uint8_t kept;
    uint16_t count;
    uint32_t index;
    union {
        Value constant; // for a variable, its name
        Native *native;
        const Instruction *otherwise; // where a conditional jump goes
    };
    uint32_t pc;
    uint32_t height; // of the frame before it, locals included
    uint32_t top;    // the slot that is on top after it
    uint32_t target; // for its result: `top`, or the local that it would next be stored in
    const Instruction *next;
};

// Where a `finally` or a `with` goes on to once it has cleaned up, as an operand.
enum {
    ENDING_BITS = 3
};

static inline Value continuation_value(Ending ending, uint32_t pc) {
    return integer_value((int64_t)pc << ENDING_BITS | ending);
}

static inline Ending continuation_ending(Value continuation) {
    return (Ending)(integer_of(continuation) & ((1 << ENDING_BITS) - 1));
}

static inline uint32_t continuation_pc(Value continuation) {
    return (uint32_t)(integer_of(continuation) >> ENDING_BITS);
}

// Beside each kind, the operands that it keeps, of which the last is at `height` - 1.
typedef enum RegionKind {
    REGION_LOOP, //
    REGION_FOR,  // iterator

    REGION_CATCH,     //
    REGION_NAMED,     // (a handler's `as` name is bound)
    REGION_HANDLER,   // exception
    REGION_PROTECTED, // (a `finally` is to come)
    REGION_FINALLY,   // result or exception, continuation, event mark
    REGION_WITH,      // manager
    REGION_EXIT,      // manager, result or exception, continuation
} RegionKind;

typedef struct Region {
    RegionKind kind;
    uint32_t parent; // region 0 is none
    uint32_t height; // of the frame, locals included, on entering it
    uint32_t catch;  // where an exception goes, pushed at `height`; 0 passes it on
    uint32_t exit;   // of a loop: where it goes on when its test fails
    SiteId site;
    const Node *node;

    bool ends_by_raising; // a handler whose last step is a bare `raise`
} Region;

// What is known of an instruction, away from the hot path.
typedef struct Place {
    SiteId site;
    uint32_t region;
    FunctionId function;
    const Node *node; // the innermost expression that it is a part of, or NULL
    // In the condition of an `assert`, or of an `if` that guards a `raise`: the truth that this
    // test finds if nothing is raised. Else UNBOUND.
    Value likely;
    bool is_asserted;
} Place;

typedef struct Routine {
    uint32_t entry;
    uint32_t length;
    uint32_t local_count;
    uint32_t slot_count;
    Object frame_header; // of a new frame
    FunctionKind kind;
    bool is_seen_by_closures;
    // It has a `raise` or an uncancel() that may settle a cancel long after the handler.
    bool may_settle_cancel;
    bool may_wake; // it calls a method for which name_wakes
    bool makes_tasks;
    // From this instruction on, outside loops, it comes to no Effect that releases, sends or
    // receives, and to no handler's store; 0 if it never does. Routine 0's is not 0 if such a
    // function is handed about.
    uint32_t verbs_end;
} Routine;

struct Code {
    const Program *program;
    const Runtime *runtime;
    RuntimeId runtime_id;
    Instruction *instructions;
    Place *places;
    Region *regions;
    Routine *routines; // by FunctionId
    uint32_t uses;     // the runtime's own: what the program may ask of it
    GArray *effects;   // of Effect, by the `reason` of an EVENT_EFFECT
    bool has_generators_to_close;
    bool cancels_outside_coroutines;
    bool may_cancel;   // left alone, and before asyncio.run's end
    bool may_take;     // some effect is a call that opens a pair
    bool reads_causes; // it mentions __cause__ or __context__
    bool reads_contexts;
    bool forgives; // it calls cancelsim.forgive
};

// The value of a literal, or UNBOUND for any other node.
Value literal_value(const Node *node);

// The last part of the name that a NODE_CALL calls. Empty if it has none, or for any other node.
const char *call_name(const Program *program, const Node *node);
// Whether it is a call such as `task.result()`, which raises if that was cancelled. It takes NULL.
bool call_asks_for_outcome(const Program *program, const Node *node);
// Whether any node within this one, or itself, passes the test.
bool node_contains(const Node *node, bool test(const Node *node, const void *context),
                   const void *context);
bool function_contains(const Program *program, FunctionId function,
                       bool test(const Node *node, const void *context), const void *context);
// Whether asyncio's methods of this name may end another task's wait.
bool name_wakes(const char *name);
bool node_is_self(const Program *program, const Node *node);

static inline bool name_is_among(const char *name, const char *const *names) {
    while (*names && (**names != *name || strcmp(*names, name) != 0))
        names++;
    return *names;
}

#define NAME_IS_ONE_OF(name, ...) name_is_among(name, (const char *const[]){__VA_ARGS__, NULL})
