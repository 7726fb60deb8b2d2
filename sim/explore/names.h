// What a task's name means to a search. "worker" and "worker#2" are alike unless the `explore`
// block tells them apart, and must be for a loop that makes tasks to come back to a state.
#pragma once

#include "machine/task.h"
#include "scenario/scenario.h"

typedef struct Naming {
    uint32_t name; // the task's
    uint32_t ordinal;
    bool is_entry;  // the task that asyncio.run made
    uint64_t mark;  // equal for tasks that the block cannot tell apart
    bool counted;   // the block names this repeat, or a later one, exactly
    bool is_target; // of outside cancels
} Naming;

// For one thread.
typedef struct Names Names;

Names *names_new(const Exploration *exploration);
void names_free(Names *names);

// Good until the next call.
const Naming *names_look_up(Names *names, Machine *machine, const Task *task);
