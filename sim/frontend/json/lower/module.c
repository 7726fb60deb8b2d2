// The top level's functions, classes, globals and script.
#include "frontend/json/lower/lower.h"

static Name *declare_name(Builder *builder, const Json *member) {
    Name *name = intern_name(builder, member->key, member->key_place);
    if (name->function || name->is_class)
        reject(builder, member->key_place, "%s is defined twice", quoted(builder, member->key));
    return name;
}

static Draft *declare_function(Builder *builder, const Json *json, bool is_async) {
    static const Field fields[] = {OPTIONAL("params", PARAMETERS), OPTIONAL("global", NAMES),
                                   REQUIRED("do", STEPS), OPTIONAL("is_model", BOOLEAN),
                                   END_OF_FIELDS};
    BuildContext outer = builder->context;
    if (check_shape(builder, json, SHAPE_FUNCTION)->kind == JSON_OBJECT)
        check_fields(builder, json, is_async ? "a coroutine" : "a function", fields,
                     annotation_fields);
    enter_site(builder, json, json->key_place);
    intern_name(builder, json->key, json->key_place)->names_coroutine |= is_async;
    Draft *draft = draft_new(builder, json->key, NULL);
    draft->is_async = is_async;
    if (json->kind == JSON_OBJECT)
        read_signature(builder, draft, json);
    builder->context = outer;
    return draft;
}

static void define_function(Builder *builder, Draft *draft, const Json *json) {
    BuildContext outer = builder->context;
    enter_site(builder, json, json->key_place);
    lower_body(builder, draft, json->kind == JSON_OBJECT ? json_member(json, "do") : json);
    builder->context = outer;
}

static void declare_functions(Builder *builder, const Json *table, bool are_async) {
    for (uint32_t index = 0; index < table->count; index++) {
        Name *name = declare_name(builder, &table->items[index]);
        name->function = declare_function(builder, &table->items[index], are_async);
    }
}

static void define_functions(Builder *builder, const Json *table) {
    for (uint32_t index = 0; index < table->count; index++)
        define_function(builder, intern(builder, table->items[index].key)->function,
                        &table->items[index]);
}

static void declare_classes(Builder *builder, const Json *table) {
    for (uint32_t index = 0; index < table->count; index++) {
        const Json *json = &table->items[index];
        if (exception_named(json->key) != EXCEPTION_COUNT)
            reject(builder, json->key_place, "%s is built in already", quoted(builder, json->key));
        Name *name = declare_name(builder, json);
        name->is_class = name->names_class = true;
    }
}

static void add_methods(Builder *builder, Node *class, const char *class_name, const Json *table,
                        bool are_async) {
    for (uint32_t index = 0; index < table->count; index++) {
        const Json *json = &table->items[index];
        Draft *method = declare_function(builder, json, are_async);
        if (method->function.positional_count == 0 && !method->function.takes_rest)
            reject(builder, json->key_place,
                   "a method needs a parameter for its instance: {\"params\": [\"self\"], \"do\": "
                   "[...]}");
        method->function.qualified_name =
            intern(builder, phrase(builder, "%s.%s", class_name, json->key))->symbol;
        note_task_name(builder, NULL, json->key);
        define_function(builder, method, json);
        nodes_add(&class->body, node_named(builder, NODE_KEYWORD, json->key,
                                           node_indexed(builder, NODE_FUNCTION, method->id)));
    }
}

static void read_class_members(Builder *builder, Node *class, const Json *json) {
    const Json *bases = json_member(json, "bases");
    if (bases)
        class->items = lower_items(builder, bases, SHAPE_CLASS);
    const Json *functions = json_section(json, "functions");
    const Json *coroutines = json_section(json, "coroutines");
    class->body = nodes_new(builder, functions->count + coroutines->count);
    add_methods(builder, class, json->key, functions, false);
    add_methods(builder, class, json->key, coroutines, true);
}

static void add_classes(Builder *builder, Nodes *script, const Json *table, bool are_exceptions) {
    static const Field fields[] = {OPTIONAL("bases", CLASS_LIST), OPTIONAL("coroutines", TABLE),
                                   OPTIONAL("functions", TABLE), END_OF_FIELDS};
    for (uint32_t index = 0; index < table->count; index++) {
        const Json *json = &table->items[index];
        BuildContext outer = builder->context;
        if (!are_exceptions)
            check_fields(builder, json, "a class", fields, annotation_fields);
        enter_site(builder, are_exceptions ? NULL : json, json->key_place);
        Node *class = node_named(builder, NODE_CLASS, json->key, NULL);
        if (!are_exceptions) {
            read_class_members(builder, class, json);
        } else if (json->kind == JSON_LIST) {
            check_length(builder, json, 1, UNLIMITED);
            class->items = lower_items(builder, json, SHAPE_CLASS);
        } else {
            class->items = NODES(builder, lower_operand(builder, json, SHAPE_CLASS));
        }
        Name *name = intern(builder, json->key);
        name->is_class_made = true;
        nodes_add(script, node_with(builder, NODE_ASSIGN, node_global(builder, name), class));
        builder->context = outer;
    }
}

static void read_globals(Builder *builder, const Json *table) {
    BuildContext outer = builder->context;
    enter_site(builder, NULL, table->key_place);
    Draft *draft = draft_new(builder, "<globals>", NULL);
    builder->scenario->program.set_globals = draft->id;
    draft_enter(builder, draft);
    draft->function.body = nodes_new(builder, table->count);
    for (uint32_t index = 0; index < table->count; index++) {
        const Json *json = &table->items[index];
        Name *name = intern_name(builder, json->key, json->key_place);
        if (name->is_class)
            reject(builder, json->key_place, "%s is a class already", quoted(builder, json->key));
        enter_site(builder, NULL, json->key_place);
        Node *value = lower_value(builder, json);
        name->is_shared = true;
        nodes_add(&draft->function.body,
                  node_with(builder, NODE_ASSIGN, node_global(builder, name), value));
    }
    builder->context = outer;
}

// asyncio.run(main())
static Node *run_main(Builder *builder, const Json *coroutines) {
    const Json *main = json_member(coroutines, "main");
    if (!main) {
        Suggestion suggestion = {.written = "main"};
        for (uint32_t index = 0; index < coroutines->count; index++)
            suggestion_offer(&suggestion, coroutines->items[index].key);
        reject(builder, coroutines->key_place,
               "there is no coroutine \"main\", where the program starts%s",
               suggestion.nearest ? phrase(builder, "; did you mean %s to be it?",
                                           quoted(builder, suggestion.nearest))
                                  : "");
    }
    Name *name = intern(builder, "main");
    name->names_entry = true;
    check_argument_count(builder, name, 0, main->key_place);
    enter_site(builder, main, main->key_place);
    Node *call = node_call(builder, node_indexed(builder, NODE_FUNCTION, name->function->id), 0);
    return node_with(builder, NODE_RUN, call, NULL);
}

static void read_script(Builder *builder, const Json *root) {
    const Json *exceptions = json_section(root, "exceptions");
    const Json *classes = json_section(root, "classes");
    const Json *steps = json_member(root, "script");
    BuildContext outer = builder->context;
    draft_enter(builder, builder->script);
    Nodes *body = &builder->script->function.body;
    *body = nodes_new(builder, exceptions->count + classes->count + (steps ? steps->count : 1));
    add_classes(builder, body, exceptions, true);
    add_classes(builder, body, classes, false);
    Nodes rest = steps ? lower_steps(builder, steps)
                       : NODES(builder, run_main(builder, json_section(root, "coroutines")));
    for (uint32_t index = 0; index < rest.count; index++)
        nodes_add(body, rest.at[index]);
    builder->context = outer;
}

void read_program(Builder *builder, const Json *root) {
    if (!json_member(root, "coroutines") && !json_member(root, "script"))
        reject(builder, root->place,
               "a scenario needs the key \"coroutines\", with \"main\" among them");
    enter_site(builder, NULL, root->place);
    BuildContext outer = builder->context;
    draft_script(builder);
    builder->context = outer;
    builder->context.draft = builder->script;

    declare_classes(builder, json_section(root, "exceptions"));
    declare_classes(builder, json_section(root, "classes"));
    declare_functions(builder, json_section(root, "coroutines"), true);
    declare_functions(builder, json_section(root, "functions"), false);
    if (json_section(root, "globals")->count)
        read_globals(builder, json_section(root, "globals"));
    read_script(builder, root);
    define_functions(builder, json_section(root, "coroutines"));
    define_functions(builder, json_section(root, "functions"));
}
