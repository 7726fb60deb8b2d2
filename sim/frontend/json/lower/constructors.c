// The form "new".
#include "frontend/json/lower/lower.h"

typedef struct Constructor {
    BuiltinId builtin;
    Field fields[3]; // "new", and the one argument that it may have
} Constructor;

#define NEW REQUIRED("new", CONSTRUCTOR)

static const Constructor constructors[] = {
    {BUILTIN_EVENT, {NEW}},
    {BUILTIN_LOCK, {NEW}},
    {BUILTIN_FUTURE, {NEW}},
    {BUILTIN_THREAD_SAFE_FLAG, {NEW}},
    {BUILTIN_CONDITION, {NEW, OPTIONAL("lock", OBJECT)}},
    {BUILTIN_QUEUE, {NEW, OPTIONAL("size", INTEGER)}},
    {BUILTIN_LIFO_QUEUE, {NEW, OPTIONAL("size", INTEGER)}},
    {BUILTIN_PRIORITY_QUEUE, {NEW, OPTIONAL("size", INTEGER)}},
    {BUILTIN_SEMAPHORE, {NEW, OPTIONAL("size", INTEGER)}},
    {BUILTIN_BOUNDED_SEMAPHORE, {NEW, OPTIONAL("size", INTEGER)}},
    {BUILTIN_BARRIER, {NEW, REQUIRED("size", INTEGER)}},
};

static const Field instance_fields[] = {NEW, OPTIONAL("args", ARGUMENTS), END_OF_FIELDS};

static const char *name_of(const Constructor *constructor) {
    return last_component(builtin_info[constructor->builtin].name);
}

static Node *lower_constructor(Builder *builder, const FormUse *use,
                               const Constructor *constructor) {
    check_fields(builder, use->json, name_of(constructor), constructor->fields, step_value_fields);
    Node *call = node_call(builder, node_builtin(builder, constructor->builtin), 1);
    const char *key = constructor->fields[1].key;
    if (key && json_member(use->json, key))
        nodes_add(&call->items, lower_option(builder, use, key));
    return call;
}

Node *lower_new(Builder *builder, const FormUse *use) {
    const char *name = use->head->text;
    bool is_own = intern(builder, name)->is_class;
    for (size_t index = 0; !is_own && index < G_N_ELEMENTS(constructors); index++)
        if (same_text(name, name_of(&constructors[index])))
            return lower_constructor(builder, use, &constructors[index]);
    if (is_own || exception_named(name) != EXCEPTION_COUNT) {
        check_fields(builder, use->json, name, instance_fields, step_value_fields);
        return lower_call_of(builder, lower_class_name(builder, use->head),
                             json_member(use->json, "args"));
    }
    Suggestion asyncio = {.written = name};
    for (size_t index = 0; index < G_N_ELEMENTS(constructors); index++)
        suggestion_offer(&asyncio, name_of(&constructors[index]));
    Suggestion all = asyncio;
    offer_classes(builder, &all);
    reject_unknown(builder, use->head->place, "class", all.nearest ? &all : &asyncio);
}
