// Patterns, which may name only what can exist: one that could never match would pass in silence.
#include "frontend/json/loader.h"

static const char any_repeat_suffix[] = "#*";

// The length of a task's name without the "#2" of a repeat.
static size_t length_without_repeat(const char *name) {
    const char *mark = strrchr(name, '#');
    bool is_repeat = mark && mark[1] != '0' &&
                     g_ascii_string_to_unsigned(mark + 1, 10, 2, UINT32_MAX, NULL, NULL);
    return is_repeat ? (size_t)(mark - name) : strlen(name);
}

bool task_pattern_matches(const TaskPattern *pattern, const char *name) {
    if (!pattern->name.bytes)
        return true;
    size_t length = pattern->name.length;
    if (!name || strncmp(name, pattern->name.bytes, length) != 0)
        return false;
    return name[length] == '\0' || (pattern->any_repeat && length_without_repeat(name) == length);
}

static _Noreturn void reject_task(Loader *loader, const Json *json, const Name *base) {
    if (base->names_coroutine && !base->names_entry)
        reject(loader, json->place,
               "no task can be named %s: that coroutine never starts a task under its own name%s",
               quoted(loader, json->text),
               json->key ? "; did you mean the key \"coroutine\"?" : "");
    Suggestion suggestion = {.written = json->text};
    for (const Name *name = loader->first_name; name; name = name->next)
        if (name->names_task || name->names_entry)
            suggestion_offer(&suggestion, name->chars.bytes);
    reject_unknown(loader, json->place, "task", &suggestion);
}

TaskPattern read_task_pattern(Loader *loader, const Json *json) {
    const char *text = check_shape(loader, json, SHAPE_STRING)->text;
    bool any_repeat = g_str_has_suffix(text, any_repeat_suffix);
    size_t length = strlen(text) - (any_repeat ? strlen(any_repeat_suffix) : 0);
    const Name *name = intern_chars(loader, (Chars){text, (uint32_t)length});
    const Name *base =
        intern_chars(loader, (Chars){text, (uint32_t)length_without_repeat(name->chars.bytes)});
    if (!name->names_entry && !name->names_task && !base->names_task &&
        !loader->computes_task_names)
        reject_task(loader, json, base);
    return (TaskPattern){name->chars, any_repeat};
}

static Symbol read_coroutine(Loader *loader, const Json *json) {
    const Name *written = intern(loader, json->text);
    if (written->names_coroutine)
        return written->symbol;
    Suggestion suggestion = {.written = json->text};
    for (const Name *name = loader->first_name; name; name = name->next)
        if (name->names_coroutine)
            suggestion_offer(&suggestion, name->chars.bytes);
    reject_unknown(loader, json->place, "coroutine", &suggestion);
}

static EventKind read_kind(Loader *loader, const Json *json) {
    Suggestion suggestion = {.written = json->text};
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (event_info[kind].tier != TIER_NOTE && same_text(json->text, event_info[kind].name))
            return kind;
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (event_info[kind].tier != TIER_NOTE)
            suggestion_offer(&suggestion, event_info[kind].name);
    reject_unknown(loader, json->place, "event kind", &suggestion);
}

Pattern read_pattern(Loader *loader, const Json *json, bool explored) {
    static const Field fields[] = {OPTIONAL("kind", STRING),
                                   OPTIONAL("task", STRING),
                                   OPTIONAL("coroutine", STRING),
                                   OPTIONAL("detail", STRING),
                                   OPTIONAL("at", SECONDS),
                                   OPTIONAL("comment", ANY),
                                   END_OF_FIELDS};
    Pattern pattern = {
        .source = json->source, .kind = EVENT_LOG, .coroutine = NO_SYMBOL, .at_ns = NO_TIME};
    if (check_shape(loader, json, SHAPE_PATTERN)->kind != JSON_OBJECT) {
        pattern.detail = keep_chars(loader, json->text);
        return pattern;
    }
    check_fields(loader, json, "a pattern", fields, NULL);
    const Json *kind = json_member(json, "kind");
    const Json *task = json_member(json, "task");
    const Json *coroutine = json_member(json, "coroutine");
    const Json *detail = json_member(json, "detail");
    const Json *at = json_member(json, "at");
    if (at && explored)
        reject(loader, at->key_place,
               "\"at\" cannot be used under \"explore\", where times vary; \"within\" can");
    pattern.kind = kind ? read_kind(loader, kind) : EVENT_KIND_COUNT;
    if (task)
        pattern.task = read_task_pattern(loader, task);
    if (coroutine)
        pattern.coroutine = read_coroutine(loader, coroutine);
    if (detail)
        pattern.detail = keep_chars(loader, detail->text);
    pattern.at_ns = read_time_ns(loader, at);
    return pattern;
}
