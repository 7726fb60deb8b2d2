#include "check/pattern.h"

#include <string.h>

EventSet events_up_to(EventTier tier) {
    EventSet kinds = 0;
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (event_info[kind].tier <= tier)
            kinds |= event_bit(kind);
    return kinds;
}

EventSet pattern_kinds(const Pattern *pattern) {
    return pattern->kind == EVENT_KIND_COUNT ? events_up_to(TIER_STANDARD)
                                             : event_bit(pattern->kind);
}

static bool task_matches(const Pattern *pattern, Machine *machine, const Event *event) {
    if (!pattern->task.name.bytes)
        return true;
    if (!event->task)
        return false;
    GString *text = machine->scratch;
    size_t start = text->len;
    task_write_name(machine, event->task, text);
    bool matches = task_pattern_matches(&pattern->task, text->str + start);
    g_string_truncate(text, start);
    return matches;
}

static bool coroutine_matches(const Pattern *pattern, Machine *machine, const Event *event) {
    return pattern->coroutine == NO_SYMBOL ||
           machine->program->functions[event_coroutine(machine, event)].name == pattern->coroutine;
}

static bool detail_matches(const Pattern *pattern, Machine *machine, const Event *event) {
    if (!pattern->detail.bytes)
        return true;
    GString *text = machine->scratch;
    size_t start = text->len;
    event_write_detail(machine, event, text);
    bool matches = text->len - start == pattern->detail.length &&
                   memcmp(text->str + start, pattern->detail.bytes, pattern->detail.length) == 0;
    g_string_truncate(text, start);
    return matches;
}

bool pattern_matches(const Pattern *pattern, Machine *machine, const Event *event) {
    bool kind_matches = pattern->kind == EVENT_KIND_COUNT
                            ? event_info[event->kind].tier == TIER_STANDARD
                            : event->kind == pattern->kind;
    return kind_matches && !event->internal &&
           (pattern->at_ns == NO_TIME || pattern->at_ns == machine->state.now) &&
           coroutine_matches(pattern, machine, event) && task_matches(pattern, machine, event) &&
           detail_matches(pattern, machine, event);
}
