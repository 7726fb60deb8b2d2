#include "runtime/micropython/loop.h"

const Type micro_line_type = {.id = TYPE_MICRO_LINE,
                              .name = "TaskQueue",
                              .fixed = {.size = sizeof(WaitLine), .refs = LINE_REFS}};

static Ref *link_from_ahead(const Machine *machine, WaitLine *line, Ref ahead) {
    return ahead ? &((MicroTask *)heap_at(machine, ahead))->behind : &line->first;
}

static Ref *link_from_behind(const Machine *machine, WaitLine *line, Ref behind) {
    return behind ? &((MicroTask *)heap_at(machine, behind))->ahead : &line->last;
}

void line_insert(Machine *machine, WaitLine *line, MicroTask *task, Ref ahead) {
    Ref *link = link_from_ahead(machine, line, ahead);
    task->ahead = ahead;
    task->behind = *link;
    *link = *link_from_behind(machine, line, task->behind) = ref_of(machine, task);
}

void line_remove(Machine *machine, WaitLine *line, MicroTask *task) {
    *link_from_ahead(machine, line, task->ahead) = task->behind;
    *link_from_behind(machine, line, task->behind) = task->ahead;
    task->ahead = task->behind = 0;
}

Value line_wait(Machine *machine, WaitLine *line) {
    MicroTask *task = micro_current(machine);
    line_insert(machine, line, task, line->last);
    micro_set_data(task, DATA_LINE, value_of(machine, line));
    return SUSPENDED;
}

MicroTask *line_wake_first(Machine *machine, WaitLine *line) {
    MicroTask *task = heap_at_or_null(machine, line->first);
    if (task) {
        line_remove(machine, line, task);
        micro_schedule(machine, task);
    }
    return task;
}
