// Instructions for a stack machine. Only what is hot or moves the program counter is an opcode;
// everything else is a native called on the top operands.
#pragma once

#include "machine/compile.h"

typedef enum Opcode {
    OP_CONSTANT,      // pushes `constant`
    OP_LOAD_LOCAL,    // `index`; raises if unbound
    OP_STORE_LOCAL,   //
    OP_LOAD_GLOBAL,   //
    OP_STORE_GLOBAL,  //
    OP_LOAD_OUTER,    // `index` in the call `count` levels out
    OP_STORE_OUTER,   //
    OP_POP,           //
    OP_COPY,          // pushes the operand `count` below the top
    OP_SINK,          // moves the top below the next `count`
    OP_DROP_UNDER,    // removes `count` operands below the top
    OP_BINARY,        // `index` is the Operator
    OP_BINARY_WITH,   // the same, with `constant` as the right operand
    OP_NATIVE,        // `native` on the top `count`; its result replaces all but the first `kept`
    OP_AWAIT,         // the same, where the native may wait
    OP_CALL_FUNCTION, // top-level function `index`, given all its `count` parameters
    OP_CALL_METHOD,   // symbol `index`, on a receiver and `count` arguments
    OP_JUMP,          // to `index`
    OP_LOOP,          // back to `index`; a safe point
    OP_JUMP_UNLESS,   // pops a condition
    OP_JUMP_TABLE,    // pops an integer, and skips that many instructions
    OP_NEXT,          // pushes the top iterator's next item , or jumps to `index`
    OP_YIELD,         //
    OP_DELEGATE,      // `yield from` the top iterator
    OP_CONTINUE,      // pops a continuation and goes there, or raises the exception below it
    OP_RETURN,
} Opcode;

typedef struct Instruction {
    uint8_t opcode;
    uint8_t kept;
    uint16_t count;
    uint32_t index;
    union {
        Value constant; // for a variable, its name
        Native *native;
    };
} Instruction;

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
    SiteId site;

    bool ends_by_raising; // a handler whose last step is a bare `raise`
} Region;

// What is known of an instruction, away from the hot path.
typedef struct Place {
    SiteId site;
    uint32_t region;
    FunctionId function;
} Place;

typedef struct Routine {
    uint32_t entry;
    uint32_t length;
    uint32_t local_count;
    uint32_t slot_count;
    FunctionKind kind;
    bool is_seen_by_closures;
    // It has a `raise` or an uncancel() that may settle a cancel long after the handler.
    bool may_settle_cancel;
} Routine;

struct Code {
    const Program *program;
    const Runtime *runtime;
    RuntimeId runtime_id;
    Instruction *instructions;
    Place *places;
    Region *regions;
    Routine *routines; // by FunctionId
    bool has_generators_to_close;
    bool cancels_outside_coroutines;
    bool reads_causes; // it mentions __cause__
};

// The value of a literal, or UNBOUND for any other node.
Value literal_value(const Node *node);
