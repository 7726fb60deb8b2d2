// Patterns, which may name only what can exist: one that could never match would pass in silence.
#include "frontend/json/loader.h"

static const char any_repeat_suffix[] = "#*";

static _Noreturn void reject_task(Builder *builder, const Json *json, const Name *base) {
    if (base->names_coroutine && !base->names_entry)
        reject(builder, json->place,
               "no task can be named %s: that coroutine never starts a task under its own name%s",
               quoted(builder, json->text),
               json->key ? "; did you mean the key \"coroutine\"?" : "");
    Suggestion suggestion = {.written = json->text};
    for (const Name *name = builder->first_name; name; name = name->next)
        if (name->names_task || name->names_entry)
            suggestion_offer(&suggestion, name->chars.bytes);
    reject_unknown(builder, json->place, "task", &suggestion);
}

TaskPattern read_task_pattern(Builder *builder, const Json *json) {
    const char *text = check_shape(builder, json, SHAPE_STRING)->text;
    bool any_repeat = g_str_has_suffix(text, any_repeat_suffix);
    size_t length = strlen(text) - (any_repeat ? strlen(any_repeat_suffix) : 0);
    const Name *name = intern_chars(builder, (Chars){text, (uint32_t)length});
    const Name *base =
        intern_chars(builder, (Chars){text, (uint32_t)task_name_stem(name->chars.bytes)});
    if (!name->names_entry && !name->names_task && !base->names_task &&
        !builder->computes_task_names)
        reject_task(builder, json, base);
    return (TaskPattern){name->chars, any_repeat};
}

static Symbol read_coroutine(Builder *builder, const Json *json) {
    const Name *written = intern(builder, json->text);
    if (written->names_coroutine)
        return written->symbol;
    Suggestion suggestion = {.written = json->text};
    for (const Name *name = builder->first_name; name; name = name->next)
        if (name->names_coroutine)
            suggestion_offer(&suggestion, name->chars.bytes);
    reject_unknown(builder, json->place, "coroutine", &suggestion);
}

static EventKind read_kind(Builder *builder, const Json *json) {
    Suggestion suggestion = {.written = json->text};
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (event_info[kind].tier != TIER_NOTE && same_text(json->text, event_info[kind].name))
            return kind;
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (event_info[kind].tier != TIER_NOTE)
            suggestion_offer(&suggestion, event_info[kind].name);
    reject_unknown(builder, json->place, "event kind", &suggestion);
}

Pattern read_pattern(Builder *builder, const Json *json, bool explored) {
    static const Field fields[] = {OPTIONAL("kind", STRING),
                                   OPTIONAL("task", STRING),
                                   OPTIONAL("coroutine", STRING),
                                   OPTIONAL("detail", STRING),
                                   OPTIONAL("at", SECONDS),
                                   OPTIONAL("comment", ANY),
                                   END_OF_FIELDS};
    Pattern pattern = {
        .source = json->source, .kind = EVENT_LOG, .coroutine = NO_SYMBOL, .at_ns = NO_TIME};
    if (check_shape(builder, json, SHAPE_PATTERN)->kind != JSON_OBJECT) {
        pattern.detail = keep_chars(builder, json->text);
        return pattern;
    }
    check_fields(builder, json, "a pattern", fields, NULL);
    const Json *kind = json_member(json, "kind");
    const Json *task = json_member(json, "task");
    const Json *coroutine = json_member(json, "coroutine");
    const Json *detail = json_member(json, "detail");
    const Json *at = json_member(json, "at");
    if (at && explored)
        reject(builder, at->key_place,
               "\"at\" cannot be used under \"explore\", where times vary; \"within\" can");
    pattern.kind = kind ? read_kind(builder, kind) : EVENT_KIND_COUNT;
    if (task)
        pattern.task = read_task_pattern(builder, task);
    if (coroutine)
        pattern.coroutine = read_coroutine(builder, coroutine);
    if (detail)
        pattern.detail = keep_chars(builder, detail->text);
    pattern.at_ns = read_time_ns(builder, at);
    return pattern;
}
