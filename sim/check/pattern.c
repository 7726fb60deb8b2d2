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
    if (matches || event->kind != EVENT_MARKED || event->other == UNBOUND)
        return matches;
    // A call's name alone matches it, whatever its arguments.
    Event bare = *event;
    bare.other = UNBOUND;
    return detail_matches(pattern, machine, &bare);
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

static bool any_names(const Program *program, Nodes nodes, Symbol name);

static bool names_function(const Program *program, const Node *node, Symbol name) {
    if (!node)
        return false;
    return (node->kind == NODE_FUNCTION && program->functions[node->index].name == name) ||
           names_function(program, node->first, name) ||
           names_function(program, node->second, name) ||
           names_function(program, node->third, name) || any_names(program, node->items, name) ||
           any_names(program, node->body, name) || any_names(program, node->otherwise, name);
}

static bool any_names(const Program *program, Nodes nodes, Symbol name) {
    for (uint32_t i = 0; i < nodes.count; i++)
        if (names_function(program, nodes.at[i], name))
            return true;
    return false;
}

bool pattern_is_of_unused_coroutine(const Pattern *pattern, const Program *program) {
    if (pattern->coroutine == NO_SYMBOL)
        return false;
    for (FunctionId id = 1; id < program->function_count; id++) {
        const Function *function = &program->functions[id];
        if ((function->name != pattern->coroutine || id == program->script) &&
            (any_names(program, function->body, pattern->coroutine) ||
             any_names(program, function->defaults, pattern->coroutine)))
            return false;
    }
    return true;
}
