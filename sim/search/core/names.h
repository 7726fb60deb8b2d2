// What a task's name means to a search. "worker" and "worker#2" are alike unless the `explore`
// block tells them apart, and must be for a loop that makes tasks to come back to a state.
#pragma once

#include "program/scenario.h"
#include "vm/core/task.h"

typedef struct Naming {
    uint32_t name; // the task's
    uint32_t ordinal;
    bool is_entry;  // the task that asyncio.run made
    uint64_t mark;  // equal for tasks that the block cannot tell apart
    bool counted;   // the block names this repeat, or a later one, exactly
    bool is_target; // of outside cancels
} Naming;

enum {
    NAMINGS_KEPT = 512
};

// For one thread.
typedef struct Names {
    const Exploration *exploration;
    GPtrArray *exact;        // of TaskPattern: those of the block that name one task
    bool serials_show;       // the program may log a name such as "Task-7"
    bool ignores_made_names; // such as f"worker-{i}", unless a pattern matches them
    GString *text;
    Naming kept[NAMINGS_KEPT];
} Names;

Names *names_new(const Exploration *exploration);
void names_free(Names *names);

// Whether the bounds or the expectations pick out any task by its name.
bool names_are_matched(const Names *names);
Naming names_work_out(const Names *names, Machine *machine, const Task *task);

// Good until the next call.
static inline const Naming *names_look_up(Names *names, Machine *machine, const Task *task) {
    Naming *naming = &names->kept[(task->name * 67 + task->ordinal) % NAMINGS_KEPT];
    // The number of a name that the run made means another name in another run.
    if (naming->name != task->name || naming->ordinal != task->ordinal ||
        naming->is_entry != task->is_entry ||
        task->name >= machine->program->string_count + TYPE_COUNT)
        *naming = names_work_out(names, machine, task);
    return naming;
}
