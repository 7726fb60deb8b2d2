// An Effect as it is about to happen, with the objects that it is about.
#pragma once

#include "check/hazard_ledger.h"
#include "check/source.h"

enum {
    TYPE_CHANGE = FIRST_HAZARD_TYPE + 8,
    TYPE_OBLIGATION,
};

// A store puts `value` in the slot `key` of `object`. A variable's object is its frame, or None for
// a global. A call's `object` is its receiver and `key` its first argument; either may be UNBOUND.
typedef struct Act {
    uint32_t effect;
    Value object;
    Value key;
    Value value;
} Act;

static inline const Effect *effect_at(const Machine *machine, uint32_t index) {
    return &g_array_index(machine->code->effects, Effect, index);
}

static inline const Place *effect_place(const Machine *machine, uint32_t index) {
    return &machine->code->places[effect_at(machine, index)->pc];
}

static inline bool effect_is_call(const Effect *effect) {
    return effect->kind == EFFECT_METHOD || effect->kind == EFFECT_CALL;
}

// The last name of what a call calls.
static inline const char *effect_callee_name(const Machine *machine, uint32_t index) {
    return program_text(machine->program,
                        effect_name_of(machine->program, effect_at(machine, index)->node));
}

Act act_of(Machine *machine, const Event *event);

// None of these runs the program's code or makes a choice.

// The same object or method, or equal text.
bool is_same(const Machine *machine, Value left, Value right);
// A list, deque, set or dict.
bool is_container(Value value);
// The value in the slot of a store; UNBOUND if it is empty, and DECLINED if that cannot be told.
Value slot_peek(Machine *machine, const Act *store);
// Whether a container has this item or key among its latest.
bool container_has(Machine *machine, Value container, Value item);
// None, False, zero or empty text: what a flag is when it is down.
bool is_lowered(const Machine *machine, Value value);

// The name by which a call's receiver is reached, as `sock` in `self.sock.close()`; or NO_SYMBOL.
Symbol receiver_name(const Machine *machine, uint32_t effect);
// Whether the running task is still inside the expression that made this call.
bool call_is_under_way(const Machine *machine, uint32_t effect);
// The innermost region of this kind around an instruction, or NULL.
const Region *region_around(const Machine *machine, uint32_t pc, RegionKind kind);

// An unknown, an instance or an exit stack: something whose takes and releases show only by their
// names. The locks and tasks of asyncio have hazards of their own.
bool is_foreign(Value value);
// Whether it is `loop.add_reader` or the like, which no hazard of asyncio's own follows.
static inline bool watches_file(const Machine *machine, const Act *act) {
    return machine->program->is_scan && effect_is_call(effect_at(machine, act->effect)) &&
           NAME_IS_ONE_OF(effect_callee_name(machine, act->effect), "add_reader", "add_writer",
                          "remove_reader", "remove_writer");
}

// Something outside the user's code, that a request may be sent to.
bool is_link(Machine *machine, Value value);
