// MicroPython's queue of tasks, for the relaxed scheduler, which is written in CPython's terms.
#pragma once

#include "vm/core/task.h"

uint32_t micro_ready_count(const Machine *machine);
Task *micro_ready_at(const Machine *machine, uint32_t index);
bool micro_is_ready(const Machine *machine, const Task *task);
bool micro_was_sleeping(const Task *task);
// Moves a task that is ready to an earlier place.
void micro_ready_move(Machine *machine, uint32_t from, uint32_t to);
// Ends a task's sleep.
void micro_wake_sleeper(Machine *machine, Task *task);
// Whether a task waits on a ThreadSafeFlag, which the loop looks at before each step.
bool micro_is_polling(const Machine *machine);

// The fields of the loop or of a task that only say who is ready.
uint64_t micro_ready_links(const Machine *machine, const Object *object);
// A gather's list of children, or NULL for any other object and for a gather that has not begun.
Value *micro_gathered(const Machine *machine, const Object *object);
// The same, if the task is about to take that gather's results and does not drop them.
Value *micro_results_to_take(const Machine *machine, const Task *task);

// The tasks that wait in a line, from the first. An object that is no line has none.
Task *micro_first_waiter(const Machine *machine, const Object *line);
Task *micro_next_waiter(const Machine *machine, const Task *task);
void micro_put_first(Machine *machine, Object *line, Task *task);
// The object's fields that only say in which order tasks stand in any line.
uint64_t micro_line_links(const Object *object);
