#include "search/core/names.h"

#include <xxhash.h>

static void add_if_exact(Names *names, const TaskPattern *pattern) {
    if (pattern->name.bytes && !pattern->any_repeat)
        g_ptr_array_add(names->exact, (void *)pattern);
}

Names *names_new(const Exploration *exploration) {
    Names *names = g_new0(Names, 1);
    names->exploration = exploration;
    names->exact = g_ptr_array_new();
    names->text = g_string_new(NULL);
    for (uint32_t i = 0; !exploration->cancels_entry && i < exploration->cancel_count; i++)
        add_if_exact(names, &exploration->cancel[i]);
    for (uint32_t i = 0; i < exploration->expectations.count; i++) {
        const Expectation *expectation = &exploration->expectations.at[i];
        for (uint32_t j = 0; j < expectation->pattern_count; j++)
            add_if_exact(names, &expectation->patterns[j].task);
    }
    return names;
}

void names_free(Names *names) {
    g_ptr_array_unref(names->exact);
    g_string_free(names->text, true);
    g_free(names);
}

// Whether the pattern names this repeat of the first `stem` bytes of the name, or a later one.
static bool reaches(const TaskPattern *pattern, const char *name, size_t stem, uint32_t ordinal) {
    Chars wanted = pattern->name;
    if (wanted.length < stem || memcmp(wanted.bytes, name, stem) != 0)
        return false;
    if (wanted.length == stem)
        return ordinal <= 1;
    return wanted.bytes[stem] == '#' &&
           g_ascii_strtoull(wanted.bytes + stem + 1, NULL, 10) >= ordinal;
}

static bool is_named_by_expectation(const Names *names, const char *name) {
    Expectations expectations = names->exploration->expectations;
    for (uint32_t i = 0; i < expectations.count; i++)
        for (uint32_t j = 0; j < expectations.at[i].pattern_count; j++) {
            const TaskPattern *pattern = &expectations.at[i].patterns[j].task;
            if (pattern->name.bytes && task_pattern_matches(pattern, name))
                return true;
        }
    return false;
}

bool names_are_matched(const Names *names) {
    Expectations expectations = names->exploration->expectations;
    for (uint32_t i = 0; i < expectations.count; i++)
        for (uint32_t j = 0; j < expectations.at[i].pattern_count; j++)
            if (expectations.at[i].patterns[j].task.name.bytes)
                return true;
    return names->exploration->cancel_count > 0 && !names->exploration->cancels_entry;
}

Naming names_work_out(const Names *names, Machine *machine, const Task *task) {
    Naming naming = {.name = task->name, .ordinal = task->ordinal, .is_entry = task->is_entry};
    GString *text = g_string_truncate(names->text, 0);
    task_write_name(machine, task, text);
    size_t stem = task->ordinal > 1 ? (size_t)(strrchr(text->str, '#') - text->str) : text->len;
    for (uint32_t i = 0; i < names->exact->len; i++)
        naming.counted |= reaches(names->exact->pdata[i], text->str, stem, task->ordinal);
    for (uint32_t i = 0; i < names->exploration->cancel_count; i++)
        naming.is_target |= task_pattern_matches(&names->exploration->cancel[i], text->str);
    if (names->exploration->cancels_entry)
        naming.is_target = naming.is_entry;
    if (names->ignores_made_names && task->name >= machine->program->string_count + TYPE_COUNT &&
        !is_named_by_expectation(names, text->str) && !naming.counted)
        stem = 0;
    naming.mark = XXH3_64bits_withSeed(text->str, stem, naming.counted ? task->ordinal : 0) +
                  naming.is_entry + 2 * (uint64_t)naming.is_target;
    return naming;
}
