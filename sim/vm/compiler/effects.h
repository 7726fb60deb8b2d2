// The stores and calls that may do something which the program later undoes. The compiler puts an
// EVENT_EFFECT before each, so that a check can follow them and all other code runs at full speed.
#pragma once

#include "program/verbs.h"
#include "vm/core/type.h"

// Beside each kind, the operands that are on top when its event comes.
typedef enum EffectKind {
    EFFECT_METHOD,    // receiver, ..., arguments
    EFFECT_CALL,      // callee or nothing, arguments
    EFFECT_ATTRIBUTE, // value, object, name
    EFFECT_ITEM,      // value, container, key
    EFFECT_VARIABLE,  // value; a global, or a local of a function around
} EffectKind;

typedef struct Effect {
    EffectKind kind;
    const Node *node; // the callee or the target
    uint32_t pc;
    uint8_t operand_count;
    uint8_t first_argument; // among the operands
    bool is_spread;         // that operand is a list of the arguments
    int8_t step;            // of a store that adds to or subtracts from its target: 1 or -1
    bool is_in_handler;
    bool is_balanced; // such a store, whose next statement takes it back in its `finally`
    // What a store adds, subtracts or assigns, or a call's first argument; NULL if none is spelled
    // out.
    const Node *amount;
    Verb verb; // of a call
} Effect;

// What a call is spelled as calling, past any wrapper that a front end has put around it.
const Node *effect_callee(const Node *call);
// The text of a string, or the name of a constant such as `State.OPEN`; else "". It takes NULL.
const char *constant_name(const Program *program, const Node *node);
// The last name in a variable, attribute or item, or NO_SYMBOL.
Symbol effect_name_of(const Program *program, const Node *node);
// As the source has it, with dots for what is no name: "self._pool.release", "waiters[...]".
void effect_write_spelling(const Program *program, const Node *node, GString *out);
