// What a bare string names: a function or class of the scenario's, a builtin or an exception class.
#include "frontend/json/lower/lower.h"

typedef enum Namespace {
    NAMESPACE_FUNCTIONS = 1 << 0,
    NAMESPACE_CLASSES = 1 << 1,
    NAMESPACE_BUILTINS = 1 << 2,
    NAMESPACE_EXCEPTIONS = 1 << 3,
} Namespace;

static void note_name(Builder *builder, const char *bytes, size_t length) {
    intern_chars(builder, (Chars){bytes, (uint32_t)length})->names_task = true;
}

void note_task_name(Builder *builder, const Json *json, const char *function) {
    if (json && json == builder->consumed)
        return;
    note_name(builder, function, strlen(function));
    // On CPython these are the plain functions.
    if (g_str_has_suffix(function, "_ms"))
        note_name(builder, function, strlen(function) - strlen("_ms"));
}

ExceptionId exception_named(const char *name) {
    // A scenario's own spelling goes first: its TimeoutError is not Python's bare one.
    for (ExceptionId id = 0; id < EXCEPTION_COUNT; id++)
        if (same_text(name, exception_info[id].name))
            return id;
    for (ExceptionId id = 0; id < EXCEPTION_COUNT; id++)
        if (same_text(name, exception_info[id].python))
            return id;
    return EXCEPTION_COUNT;
}

void offer_classes(const Builder *builder, Suggestion *suggestion) {
    for (const Name *name = builder->first_name; name; name = name->next)
        if (name->names_class)
            suggestion_offer(suggestion, name->chars.bytes);
    for (ExceptionId id = 0; id < EXCEPTION_COUNT; id++)
        suggestion_offer(suggestion, exception_info[id].name);
}

static _Noreturn void reject_name(Builder *builder, const Json *json, Namespace where,
                                  const char *what) {
    const Name *written = intern(builder, json->text);
    if (written->global || written->names_variable)
        reject(builder, json->place, "unknown %s %s; did you mean the variable \"$%.60s\"?", what,
               quoted(builder, json->text), json->text);
    Suggestion suggestion = {.written = json->text};
    for (const Name *name = builder->first_name; name; name = name->next)
        if (name->function && where & NAMESPACE_FUNCTIONS)
            suggestion_offer(&suggestion, name->chars.bytes);
    for (BuiltinId id = 0; where & NAMESPACE_BUILTINS && id < BUILTIN_COUNT; id++)
        suggestion_offer(&suggestion, builtin_info[id].name);
    if (where & NAMESPACE_EXCEPTIONS)
        offer_classes(builder, &suggestion);
    reject_unknown(builder, json->place, what, &suggestion);
}

static Node *lower_name(Builder *builder, const Json *json, Namespace where, const char *what) {
    Name *name = intern(builder, json->text);
    if (name->function && where & NAMESPACE_FUNCTIONS)
        return node_indexed(builder, NODE_FUNCTION, name->function->id);
    if (name->is_class && where & NAMESPACE_CLASSES) {
        if (!name->is_class_made && builder->context.draft == builder->script)
            reject(builder, json->place,
                   "%s is not defined yet: a base comes before its subclasses, and \"exceptions\" "
                   "before \"classes\"",
                   quoted(builder, json->text));
        return node_global(builder, name);
    }
    for (BuiltinId id = 0; where & NAMESPACE_BUILTINS && id < BUILTIN_COUNT; id++) {
        if (same_text(json->text, builtin_info[id].name)) {
            note_task_name(builder, NULL, last_component(json->text));
            return node_builtin(builder, id);
        }
    }
    ExceptionId id = exception_named(json->text);
    if (id == EXCEPTION_COUNT || !(where & NAMESPACE_EXCEPTIONS))
        reject_name(builder, json, where, what);
    need(builder, exception_info[id].runtimes, exception_info[id].python);
    return node_indexed(builder, NODE_EXCEPTION, id);
}

Node *lower_function_name(Builder *builder, const Json *json, const char *what) {
    return lower_name(builder, json, NAMESPACE_FUNCTIONS, what);
}

Node *lower_class_name(Builder *builder, const Json *json) {
    return lower_name(builder, json, NAMESPACE_CLASSES | NAMESPACE_EXCEPTIONS, "exception type");
}

Node *lower_callable_name(Builder *builder, const Json *json) {
    note_task_name(builder, NULL, json->text);
    return lower_name(builder, json,
                      NAMESPACE_FUNCTIONS | NAMESPACE_CLASSES | NAMESPACE_BUILTINS |
                          NAMESPACE_EXCEPTIONS,
                      "function");
}

Node *lower_builtin(Builder *builder, const FormUse *use) {
    return lower_name(builder, use->head, NAMESPACE_BUILTINS | NAMESPACE_EXCEPTIONS, "builtin");
}

Node *lower_function(Builder *builder, const FormUse *use) {
    note_task_name(builder, NULL, use->head->text);
    return lower_function_name(builder, use->head, "function");
}

const char *read_class_name(Builder *builder, const Json *json) {
    const Name *name = intern(builder, json->text);
    if (name->names_class)
        return name->chars.bytes;
    ExceptionId id = exception_named(json->text);
    if (id == EXCEPTION_COUNT)
        reject_name(builder, json, NAMESPACE_EXCEPTIONS, "exception type");
    return exception_info[id].name;
}
