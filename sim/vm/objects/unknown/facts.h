// The questions that a run has asked about an unknown, each with its answer.
#pragma once

#include "vm/objects/unknown/unknown.h"

typedef struct Fact {
    Value question;
    Value other;
    Value answer;
} Fact;

enum {
    VALUES_PER_FACT = sizeof(Fact) / sizeof(Value)
};

static inline uint32_t fact_count(const Machine *machine, Value self) {
    return vector_length(machine, unknown_of(machine, self)->facts) / VALUES_PER_FACT;
}

static inline Fact *fact_at(const Machine *machine, Value self, uint32_t index) {
    return (Fact *)values_in(machine, unknown_of(machine, self)->facts) + index;
}

void fact_drop(Machine *machine, Value self, uint32_t index);
// Equality that runs none of the program's code.
bool are_alike(Machine *machine, Value left, Value right);
