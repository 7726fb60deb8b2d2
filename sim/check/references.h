// Who refers to what in the heap. A Value in an object is a reference that the program made, and a
// Ref one of the runtime's own.
#pragma once

#include "vm/core/task.h"

// Is given each object that another refers to. True ends the walk.
typedef bool Visitor(Machine *machine, Value referred, bool by_value, void *context);
bool object_visit(Machine *machine, const Object *object, Visitor *visitor, void *context);
bool object_refers_to(Machine *machine, const Object *object, Value wanted);

// Whether the task is waiting for this future, or in a method of this event, lock or queue.
bool task_waits_on(Machine *machine, const Task *task, Value object);

// What is alive in the program's eyes, found by a walk of the whole heap. asyncio's own list of
// tasks does not count, for it is weak.
typedef struct Census Census;

// The machine may allocate nothing until it is freed.
Census *census_take(Machine *machine, bool from_tasks);
void census_free(Census *census);
bool census_reaches(const Census *census, const void *object);
// Whether a variable, attribute or container has it.
bool census_has_handle(const Census *census, const void *object);
