// Tasks' names. They are numbered: first the program's strings, then the types of the library's
// coroutines, then names that the run computed.
#include "vm/core/chooser.h"
#include "vm/core/frame.h"
#include "vm/objects/objects.h"

// NO_SYMBOL unless it is one of the program's strings or the library's names.
RARE static uint32_t known_name(const Machine *machine, Chars text) {
    uint32_t name = program_find_symbol(machine->program, text.bytes, text.length);
    for (uint32_t id = FIRST_OBJECT_TYPE; name == NO_SYMBOL && id < TYPE_COUNT; id++) {
        const Type *type = machine->types[id];
        if (type && type->resume && strcmp(type->name, text.bytes) == 0)
            name = machine->program->string_count + id;
    }
    return name;
}

APART static uint32_t made_name(Machine *machine, Value name) {
    if (type_of(name) >= FIRST_CHOOSER_TYPE && machine->chooser->name_task)
        name = machine->chooser->name_task(machine->chooser, machine, name);
    size_t start = machine->scratch->len;
    write_logged(machine, name, machine->scratch);
    uint32_t known = known_name(
        machine, (Chars){machine->scratch->str + start, (uint32_t)(machine->scratch->len - start)});
    Value text = string_from_scratch(machine, start);
    if (known != NO_SYMBOL)
        return known;
    if (!machine->state.made_names)
        machine->state.made_names = payload_of(dict_new(machine));
    Value names = value_at(machine, machine->state.made_names);
    Value index = dict_get(machine, names, text);
    if (index == UNBOUND) {
        index = integer_value(dict_length(machine, names));
        item_set(machine, names, text, index);
        values_push(machine, &machine->state.made_name_texts, text);
    }
    return machine->program->string_count + TYPE_COUNT + (uint32_t)integer_of(index);
}

uint32_t task_name_for(Machine *machine, const Coroutine *coroutine, Value name) {
    if (!is_absent(name))
        return has_type(name, TYPE_CONSTANT_STRING) ? payload_of(name) : made_name(machine, name);
    TypeId type = coroutine->object.type;
    if (type == TYPE_FRAME)
        return machine->program->functions[frame_function(machine, (const Frame *)coroutine)].name;
    if (!machine->type_names[type]) {
        const char *text = machine->types[type]->name;
        machine->type_names[type] = known_name(machine, (Chars){text, (uint32_t)strlen(text)});
    }
    return machine->type_names[type];
}

APART void task_write_name(Machine *machine, const Task *task, GString *out) {
    uint32_t string_count = machine->program->string_count;
    if (task->name < string_count)
        g_string_append(out, program_text(machine->program, task->name));
    else if (task->name < string_count + TYPE_COUNT)
        g_string_append(out, machine->types[task->name - string_count]->name);
    else
        write_logged(
            machine,
            values_in(machine,
                      machine->state.made_name_texts)[task->name - string_count - TYPE_COUNT],
            out);
    if (task->ordinal > 1) {
        g_string_append_c(out, '#');
        write_logged(machine, integer_value(task->ordinal), out);
    }
}

Task *task_find(Machine *machine, const char *name) {
    size_t start = machine->scratch->len;
    for (Task *task = heap_at_or_null(machine, machine->state.first_task); task;
         task = heap_at_or_null(machine, task->next)) {
        task_write_name(machine, task, machine->scratch);
        bool found = !task->internal && strcmp(machine->scratch->str + start, name) == 0;
        g_string_truncate(machine->scratch, start);
        if (found)
            return task;
    }
    return NULL;
}
