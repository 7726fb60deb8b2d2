#include "vm/core/holding.h"
#include "vm/core/memory/vector.h"

bool program_holds(Machine *machine, const void *object) {
    State *state = &machine->state;
    Ref first = state->first_task;
    Ref last = state->last_task;
    // Nothing refers to this vector, so the links are out of sight while they lie in it.
    Ref links = 0;
    for (Task *task = heap_at_or_null(machine, first); task;) {
        Task *next = heap_at_or_null(machine, task->next);
        refs_push(machine, &links, task);
        refs_push(machine, &links, heap_at(machine, task->creator));
        task->previous = task->next = task->creator = 0;
        task = next;
    }
    state->first_task = state->last_task = 0;
    bool is_held = heap_reaches(machine, object);
    state->first_task = first;
    state->last_task = last;
    const Ref *link = refs_in(machine, links);
    for (uint32_t i = 0, count = vector_length(machine, links); i < count; i += 2) {
        Task *task = heap_at(machine, link[i]);
        task->creator = link[i + 1];
        task->previous = i ? link[i - 2] : 0;
        task->next = i + 2 < count ? link[i + 2] : 0;
    }
    return is_held;
}
