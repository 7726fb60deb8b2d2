// The top level's functions, classes, globals and script.
#include "frontend/json/lower/lower.h"

static Name *declare_name(Loader *loader, const Json *member) {
    Name *name = intern_name(loader, member->key, member->key_place);
    if (name->function || name->is_class)
        reject(loader, member->key_place, "%s is defined twice", quoted(loader, member->key));
    return name;
}

static Scope *declare_function(Loader *loader, const Json *json, bool is_async) {
    static const Field fields[] = {OPTIONAL("params", PARAMETERS), OPTIONAL("global", NAMES),
                                   REQUIRED("do", STEPS), END_OF_FIELDS};
    Context outer = loader->context;
    if (check_shape(loader, json, SHAPE_FUNCTION)->kind == JSON_OBJECT)
        check_fields(loader, json, is_async ? "a coroutine" : "a function", fields,
                     annotation_fields);
    enter_site(loader, json, json->key_place);
    intern_name(loader, json->key, json->key_place)->names_coroutine |= is_async;
    Scope *scope = scope_new(loader, json->key, NULL);
    scope->is_async = is_async;
    if (json->kind == JSON_OBJECT)
        read_signature(loader, scope, json);
    loader->context = outer;
    return scope;
}

static void define_function(Loader *loader, Scope *scope, const Json *json) {
    Context outer = loader->context;
    enter_site(loader, json, json->key_place);
    lower_body(loader, scope, json->kind == JSON_OBJECT ? json_member(json, "do") : json);
    loader->context = outer;
}

static void declare_functions(Loader *loader, const Json *table, bool are_async) {
    for (uint32_t index = 0; index < table->count; index++) {
        Name *name = declare_name(loader, &table->items[index]);
        name->function = declare_function(loader, &table->items[index], are_async);
    }
}

static void define_functions(Loader *loader, const Json *table) {
    for (uint32_t index = 0; index < table->count; index++)
        define_function(loader, intern(loader, table->items[index].key)->function,
                        &table->items[index]);
}

static void declare_classes(Loader *loader, const Json *table) {
    for (uint32_t index = 0; index < table->count; index++) {
        const Json *json = &table->items[index];
        if (exception_named(json->key) != EXCEPTION_COUNT)
            reject(loader, json->key_place, "%s is built in already", quoted(loader, json->key));
        Name *name = declare_name(loader, json);
        name->is_class = name->names_class = true;
    }
}

static void add_methods(Loader *loader, Node *class, const Json *table, bool are_async) {
    for (uint32_t index = 0; index < table->count; index++) {
        const Json *json = &table->items[index];
        Scope *method = declare_function(loader, json, are_async);
        if (method->function.positional_count == 0 && !method->function.takes_rest)
            reject(loader, json->key_place,
                   "a method needs a parameter for its instance: {\"params\": [\"self\"], \"do\": "
                   "[...]}");
        note_task_name(loader, NULL, json->key);
        define_function(loader, method, json);
        nodes_add(&class->body, node_named(loader, NODE_KEYWORD, json->key,
                                           node_indexed(loader, NODE_FUNCTION, method->id)));
    }
}

static void read_class_members(Loader *loader, Node *class, const Json *json) {
    const Json *bases = json_member(json, "bases");
    if (bases)
        class->items = lower_items(loader, bases, SHAPE_CLASS);
    const Json *functions = json_section(json, "functions");
    const Json *coroutines = json_section(json, "coroutines");
    class->body = nodes_new(loader, functions->count + coroutines->count);
    add_methods(loader, class, functions, false);
    add_methods(loader, class, coroutines, true);
}

static void add_classes(Loader *loader, Nodes *script, const Json *table, bool are_exceptions) {
    static const Field fields[] = {OPTIONAL("bases", CLASS_LIST), OPTIONAL("coroutines", TABLE),
                                   OPTIONAL("functions", TABLE), END_OF_FIELDS};
    for (uint32_t index = 0; index < table->count; index++) {
        const Json *json = &table->items[index];
        Context outer = loader->context;
        if (!are_exceptions)
            check_fields(loader, json, "a class", fields, annotation_fields);
        enter_site(loader, are_exceptions ? NULL : json, json->key_place);
        Node *class = node_named(loader, NODE_CLASS, json->key, NULL);
        if (!are_exceptions) {
            read_class_members(loader, class, json);
        } else if (json->kind == JSON_LIST) {
            check_length(loader, json, 1, UNLIMITED);
            class->items = lower_items(loader, json, SHAPE_CLASS);
        } else {
            class->items = nodes_of(loader, lower_operand(loader, json, SHAPE_CLASS));
        }
        Name *name = intern(loader, json->key);
        name->is_class_made = true;
        nodes_add(script, node_with(loader, NODE_ASSIGN, node_global(loader, name), class));
        loader->context = outer;
    }
}

static void read_globals(Loader *loader, const Json *table) {
    Context outer = loader->context;
    enter_site(loader, NULL, table->key_place);
    Scope *scope = scope_new(loader, "<globals>", NULL);
    loader->scenario->program.set_globals = scope->id;
    scope_enter(loader, scope);
    scope->function.body = nodes_new(loader, table->count);
    for (uint32_t index = 0; index < table->count; index++) {
        const Json *json = &table->items[index];
        Name *name = intern_name(loader, json->key, json->key_place);
        if (name->is_class)
            reject(loader, json->key_place, "%s is a class already", quoted(loader, json->key));
        enter_site(loader, NULL, json->key_place);
        Node *value = lower_value(loader, json);
        name->is_shared = true;
        nodes_add(&scope->function.body,
                  node_with(loader, NODE_ASSIGN, node_global(loader, name), value));
    }
    loader->context = outer;
}

// asyncio.run(main())
static Node *run_main(Loader *loader, const Json *coroutines) {
    const Json *main = json_member(coroutines, "main");
    if (!main) {
        Suggestion suggestion = {.written = "main"};
        for (uint32_t index = 0; index < coroutines->count; index++)
            suggestion_offer(&suggestion, coroutines->items[index].key);
        reject(loader, coroutines->key_place,
               "there is no coroutine \"main\", where the program starts%s",
               suggestion.nearest ? phrase(loader, "; did you mean %s to be it?",
                                           quoted(loader, suggestion.nearest))
                                  : "");
    }
    Name *name = intern(loader, "main");
    name->names_entry = true;
    check_argument_count(loader, name, 0, main->key_place);
    enter_site(loader, main, main->key_place);
    Node *call = node_call(loader, node_indexed(loader, NODE_FUNCTION, name->function->id), 0);
    return node_with(loader, NODE_RUN, call, NULL);
}

static void read_script(Loader *loader, const Json *root) {
    const Json *exceptions = json_section(root, "exceptions");
    const Json *classes = json_section(root, "classes");
    const Json *steps = json_member(root, "script");
    Context outer = loader->context;
    scope_enter(loader, loader->script);
    Nodes *body = &loader->script->function.body;
    *body = nodes_new(loader, exceptions->count + classes->count + (steps ? steps->count : 1));
    add_classes(loader, body, exceptions, true);
    add_classes(loader, body, classes, false);
    Nodes rest = steps ? lower_steps(loader, steps)
                       : nodes_of(loader, run_main(loader, json_section(root, "coroutines")));
    for (uint32_t index = 0; index < rest.count; index++)
        nodes_add(body, rest.at[index]);
    loader->context = outer;
}

void read_program(Loader *loader, const Json *root) {
    if (!json_member(root, "coroutines") && !json_member(root, "script"))
        reject(loader, root->place,
               "a scenario needs the key \"coroutines\", with \"main\" among them");
    enter_site(loader, NULL, root->place);
    loader->context.scope = loader->script = scope_new(loader, "<module>", NULL);
    loader->scenario->program.script = loader->script->id;

    declare_classes(loader, json_section(root, "exceptions"));
    declare_classes(loader, json_section(root, "classes"));
    declare_functions(loader, json_section(root, "coroutines"), true);
    declare_functions(loader, json_section(root, "functions"), false);
    if (json_section(root, "globals")->count)
        read_globals(loader, json_section(root, "globals"));
    read_script(loader, root);
    define_functions(loader, json_section(root, "coroutines"));
    define_functions(loader, json_section(root, "functions"));
}
