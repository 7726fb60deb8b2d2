// Which variables a call may still read, so that states need not differ by the others.
#pragma once

#include "vm/compiler/code.h"

// For each instruction, a bit for each of the first 64 locals that no run will read again before it
// assigns it. The caller frees the array.
uint64_t *liveness_dead_locals(const Code *code);

uint32_t code_length(const Code *code);

static inline uint64_t local_bit(uint32_t index) {
    return index < 64 ? (uint64_t)1 << index : 0;
}
