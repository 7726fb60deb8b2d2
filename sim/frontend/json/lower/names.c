// What a bare string names: a function or class of the scenario's, a builtin or an exception class.
#include "frontend/json/lower/lower.h"

typedef enum Namespace {
    NAMESPACE_FUNCTIONS = 1 << 0,
    NAMESPACE_CLASSES = 1 << 1,
    NAMESPACE_BUILTINS = 1 << 2,
    NAMESPACE_EXCEPTIONS = 1 << 3,
} Namespace;

static void note_name(Loader *loader, const char *bytes, size_t length) {
    intern_chars(loader, (Chars){bytes, (uint32_t)length})->names_task = true;
}

void note_task_name(Loader *loader, const Json *json, const char *function) {
    if (json && json == loader->consumed)
        return;
    note_name(loader, function, strlen(function));
    // On CPython these are the plain functions.
    if (g_str_has_suffix(function, "_ms"))
        note_name(loader, function, strlen(function) - strlen("_ms"));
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

void offer_classes(const Loader *loader, Suggestion *suggestion) {
    for (const Name *name = loader->first_name; name; name = name->next)
        if (name->names_class)
            suggestion_offer(suggestion, name->chars.bytes);
    for (ExceptionId id = 0; id < EXCEPTION_COUNT; id++)
        suggestion_offer(suggestion, exception_info[id].name);
}

static _Noreturn void reject_name(Loader *loader, const Json *json, Namespace where,
                                  const char *what) {
    const Name *written = intern(loader, json->text);
    if (written->global || written->names_variable)
        reject(loader, json->place, "unknown %s %s; did you mean the variable \"$%.60s\"?", what,
               quoted(loader, json->text), json->text);
    Suggestion suggestion = {.written = json->text};
    for (const Name *name = loader->first_name; name; name = name->next)
        if (name->function && where & NAMESPACE_FUNCTIONS)
            suggestion_offer(&suggestion, name->chars.bytes);
    for (BuiltinId id = 0; where & NAMESPACE_BUILTINS && id < BUILTIN_COUNT; id++)
        suggestion_offer(&suggestion, builtin_info[id].name);
    if (where & NAMESPACE_EXCEPTIONS)
        offer_classes(loader, &suggestion);
    reject_unknown(loader, json->place, what, &suggestion);
}

static Node *lower_name(Loader *loader, const Json *json, Namespace where, const char *what) {
    Name *name = intern(loader, json->text);
    if (name->function && where & NAMESPACE_FUNCTIONS)
        return node_indexed(loader, NODE_FUNCTION, name->function->id);
    if (name->is_class && where & NAMESPACE_CLASSES) {
        if (!name->is_class_made && loader->context.scope == loader->script)
            reject(loader, json->place,
                   "%s is not defined yet: a base comes before its subclasses, and \"exceptions\" "
                   "before \"classes\"",
                   quoted(loader, json->text));
        return node_global(loader, name);
    }
    for (BuiltinId id = 0; where & NAMESPACE_BUILTINS && id < BUILTIN_COUNT; id++) {
        if (same_text(json->text, builtin_info[id].name)) {
            note_task_name(loader, NULL, last_component(json->text));
            return node_builtin(loader, id);
        }
    }
    ExceptionId id = exception_named(json->text);
    if (id == EXCEPTION_COUNT || !(where & NAMESPACE_EXCEPTIONS))
        reject_name(loader, json, where, what);
    need(loader, exception_info[id].runtimes, exception_info[id].python);
    return node_indexed(loader, NODE_EXCEPTION, id);
}

Node *lower_function_name(Loader *loader, const Json *json, const char *what) {
    return lower_name(loader, json, NAMESPACE_FUNCTIONS, what);
}

Node *lower_class_name(Loader *loader, const Json *json) {
    return lower_name(loader, json, NAMESPACE_CLASSES | NAMESPACE_EXCEPTIONS, "exception type");
}

Node *lower_callable_name(Loader *loader, const Json *json) {
    note_task_name(loader, NULL, json->text);
    return lower_name(loader, json,
                      NAMESPACE_FUNCTIONS | NAMESPACE_CLASSES | NAMESPACE_BUILTINS |
                          NAMESPACE_EXCEPTIONS,
                      "function");
}

Node *lower_builtin(Loader *loader, const Use *use) {
    return lower_name(loader, use->head, NAMESPACE_BUILTINS | NAMESPACE_EXCEPTIONS, "builtin");
}

Node *lower_function(Loader *loader, const Use *use) {
    note_task_name(loader, NULL, use->head->text);
    return lower_function_name(loader, use->head, "function");
}

const char *read_class_name(Loader *loader, const Json *json) {
    const Name *name = intern(loader, json->text);
    if (name->names_class)
        return name->chars.bytes;
    ExceptionId id = exception_named(json->text);
    if (id == EXCEPTION_COUNT)
        reject_name(loader, json, NAMESPACE_EXCEPTIONS, "exception type");
    return exception_info[id].name;
}
