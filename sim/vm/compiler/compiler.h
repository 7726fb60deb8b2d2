// The compiler's state, shared by its parts.
#pragma once

#include "vm/compiler/code.h"

// More operands than this are gathered in a list first.
enum {
    MAX_DIRECT_OPERANDS = 200
};

// A region that is being compiled, with what a jump out of it needs.
typedef struct Scope Scope;
struct Scope {
    Scope *outer;
    uint32_t region;
    const Node *node;
    uint32_t exits;    // a chain of jumps: to a loop's end, or to the clean-up
    uint32_t loop_top; // for `continue`
};

typedef struct Compiler {
    const Program *program;
    Code *code;
    uint32_t length; // of the code so far
    uint32_t capacity;
    GArray *regions;
    FunctionId function;
    Scope *scope;
    SiteId site;
    const Node *expression;
    uint32_t height;
    GHashTable *coroutine_names; // made on first use
    Native *filter;              // may be NULL
    const Node *statement;
    const Node *next_statement; // in the same block, or NULL
    uint8_t *uses;              // by Symbol; see compile_effects.c
    int32_t *unbalanced_stores; // by Symbol: those that are no part of a step and its `finally`
    Verb verbs_used;            // of all calls together
} Compiler;

static inline uint32_t next_pc(const Compiler *compiler) {
    return compiler->length;
}

static inline Region *scope_region(const Compiler *compiler, const Scope *scope) {
    return &g_array_index(compiler->regions, Region, scope->region);
}

// `effect` is the change in the frame's height.
void emit(Compiler *compiler, Instruction instruction, int effect);
void emit_constant(Compiler *compiler, Value constant);
void emit_pop(Compiler *compiler);
void emit_copy(Compiler *compiler, uint16_t below_top);
void emit_drop_under(Compiler *compiler, uint32_t count);
void emit_native(Compiler *compiler, Native *native, uint32_t count, uint8_t kept);
void emit_await(Compiler *compiler, Native *native, uint32_t count, uint8_t kept);
void emit_filter(Compiler *compiler);

// Adds a forward jump to a chain of them, which starts as 0, and returns the longer chain.
uint32_t emit_jump(Compiler *compiler, Opcode opcode, uint32_t chain);
// Points a chain of jumps here, where the frame has this height.
void land(Compiler *compiler, uint32_t chain, uint32_t height);

void scope_open(Compiler *compiler, Scope *scope, RegionKind kind, const Node *node);
void scope_close(Compiler *compiler);
// Exceptions in a closed scope come here.
void scope_catch_here(Compiler *compiler, const Scope *scope);

void compile_expression(Compiler *compiler, const Node *node);
// Applies `node`'s operator to the top operand and `node->second`.
void compile_right_operand(Compiler *compiler, const Node *node);
void compile_call(Compiler *compiler, const Node *node);
void compile_await(Compiler *compiler, const Node *node);
// Leaves a list of the items, which may be starred.
void compile_list(Compiler *compiler, const Node **items, uint32_t count);
// Leaves a dict of pairs, keywords and spread dicts.
void compile_dict(Compiler *compiler, const Node **items, uint32_t count, bool for_call);
// Pops a value into a target. UNBOUND deletes.
void compile_store(Compiler *compiler, const Node *target);
void compile_block(Compiler *compiler, Nodes block);
void compile_try(Compiler *compiler, const Node *node);
void compile_with(Compiler *compiler, const Node *node);
// Leaves every scope inside `stop`, running clean-ups, with one value carried on top.
void compile_leave(Compiler *compiler, const Scope *stop, Ending ending);

// For the hazard checks. They come before and after an expression.
void note_call(Compiler *compiler, const Node *call);
void note_result(Compiler *compiler, const Node *call);
// Call it before anything is compiled.
void effects_survey(Compiler *compiler);
// Once everything is compiled, and if there are effects: sets `verbs_end` and `may_cancel`.
void summarise_functions(Code *code);
// Each notes what is about to be done, if it may be an Effect. Its operands are on top: for a call,
// `leading` of them and then the arguments.
void emit_call_effect(Compiler *compiler, const Node *call, uint32_t leading, bool is_spread);
void emit_store_effect(Compiler *compiler, const Node *target);

// Gives each instruction its successor and its target, once all are emitted.
void link_instructions(Code *code, uint32_t length);
