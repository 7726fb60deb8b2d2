#include "frontend/python/open/recipes.h"
#include "base/wording.h"

enum {
    MAX_DEPTH = 4
};

typedef enum ThingShape {
    SHAPE_NONE,
    SHAPE_PLAIN,  // its maker takes nothing
    SHAPE_SWITCH, // its maker takes whether it is set or done
    SHAPE_TASK,
    SHAPE_ITEMS, // its maker takes its items
    SHAPE_LIST,
    SHAPE_SET,
    SHAPE_DICT,
} ThingShape;

typedef struct Thing {
    const char
        *module; // that the name must come from; "" for any, and NULL for any object's method
    const char *names;
    ThingShape shape;
    const char *maker;
} Thing;

static const Thing things[] = {
    {"asyncio.", "Lock", SHAPE_PLAIN, "lock"},
    {"asyncio.", "Semaphore BoundedSemaphore", SHAPE_PLAIN, "semaphore"},
    {"asyncio.", "Condition", SHAPE_PLAIN, "condition"},
    {"asyncio.", "get_event_loop get_running_loop AbstractEventLoop BaseEventLoop", SHAPE_PLAIN,
     "loop"},
    {"asyncio.", "Event", SHAPE_SWITCH, "event"},
    {"asyncio.", "Future", SHAPE_SWITCH, "future"},
    {NULL, "create_future", SHAPE_SWITCH, "future"},
    {"asyncio.", "Task", SHAPE_TASK, "task"},
    {NULL, "create_task ensure_future", SHAPE_TASK, "task"},
    {"asyncio.", "Queue LifoQueue PriorityQueue", SHAPE_ITEMS, "queue"},
    {"", "deque Deque", SHAPE_ITEMS, "line"},
    {"", "OrderedDict", SHAPE_PLAIN, "ordered_dict"},
    {"", "list List", SHAPE_LIST, "list"},
    {"", "set Set WeakSet", SHAPE_SET, "set"},
    {"", "dict Dict WeakValueDictionary WeakKeyDictionary", SHAPE_DICT, "dict"},
};

static const Thing *thing_named(Env env, const Syntax *reference) {
    const char *name = syntax_last_name(reference);
    for (const Thing *thing = things; thing < things + G_N_ELEMENTS(things); thing++) {
        if (!lists_word(thing->names, name))
            continue;
        const char *outside = thing->module ? outside_name_of(env, reference) : "";
        return !thing->module || (*outside && g_str_has_prefix(outside, thing->module)) ? thing
                                                                                        : NULL;
    }
    return NULL;
}

static const char *const other_makers[] = {"main",       "exercise", "anything",   "instance",
                                           "held",       "argument", "as_event",   "as_loop",
                                           "as_future",  "as_task",  "full_queue", "request",
                                           "as_request", "signal",   "known_lock", "as_false"};

void reach_makers(Env env) {
    // A model takes the place of its first use, and these are at no line of the user's.
    static const Syntax nowhere;
    for (size_t i = 0; i < G_N_ELEMENTS(other_makers); i++)
        reach_model(env, &nowhere, joined(env.importer, "open_code.", other_makers[i], NULL));
    for (const Thing *thing = things; thing->shape < SHAPE_LIST; thing++)
        reach_model(env, &nowhere, joined(env.importer, "open_code.", thing->maker, NULL));
}

const Node *call_maker(Env env, const char *name, Nodes arguments) {
    return node_apply(builder_of(env),
                      lower_model(env, joined(env.importer, "open_code.", name, NULL)), arguments);
}

const char *self_name(const Scope *scope) {
    while (scope->parent && scope->parent->kind != SCOPE_CLASS)
        scope = scope->parent;
    if (!scope->parent || !syntax_is(scope->node, AST_FunctionDef))
        return NULL;
    SYNTAX_EACH (decorator, scope->node->decorators)
        if (lists_word("staticmethod classmethod", syntax_last_name(decorator)))
            return NULL;
    const Syntax *first = scope->node->items;
    return first && first->number <= PARAMETER_POSITIONAL ? first->name : NULL;
}

bool is_own_attribute(const Syntax *node, const char *self) {
    return self && syntax_is(node, AST_Attribute) && syntax_is_named(node->value, AST_Name, self);
}

bool call_makes_task(const Syntax *node) {
    const char *name = syntax_last_name(syntax_callee(node));
    return (g_str_has_suffix(name, "_task") || strstr(name, "spawn") ||
            strstr(name, "ensure_future")) &&
           syntax_is(node->items, AST_Call);
}

bool starts_tasks(const Syntax *function) {
    SYNTAX_WITHIN (node, function)
        if (call_makes_task(node))
            return true;
    return false;
}

bool is_call_of(const Syntax *node, const char *prefix) {
    return g_str_has_prefix(syntax_last_name(syntax_callee(node)), prefix);
}

bool call_makes_future(const Syntax *node) {
    const Syntax *callee = syntax_callee(node);
    return lists_word("create_future Future",
                      syntax_last_name(syntax_is(callee, AST_Subscript) ? callee->value : callee));
}

bool call_adds_item(const Syntax *node) {
    return syntax_is(syntax_callee(node), AST_Attribute) &&
           lists_word("add append appendleft insert put put_nowait setdefault", node->value->name);
}

bool mentions_variable(const Syntax *within, const char *name) {
    SYNTAX_WITHIN (node, within)
        if (syntax_is_named(node, AST_Name, name))
            return true;
    return false;
}

bool mentions_name(const Syntax *within, const char *name) {
    SYNTAX_WITHIN (node, within)
        if (same_text(syntax_last_name(node), name))
            return true;
    return false;
}

bool calls_function(const Syntax *caller, const Syntax *function) {
    SYNTAX_WITHIN (node, caller)
        if (same_text(syntax_last_name(syntax_callee(node)), function->name))
            return true;
    return false;
}

static bool has_recipe(const Recipes *recipes, const char *key) {
    for (uint32_t i = 0; i < recipes->count; i++)
        if (strcmp(recipes->keys[i], key) == 0)
            return true;
    return recipes->count == MAX_RECIPES;
}

void recipes_add(Recipes *recipes, const char *key, const Node *node) {
    if (has_recipe(recipes, key))
        return;
    recipes->keys[recipes->count] = key;
    recipes->nodes[recipes->count++] = node;
}

static const Node *anything(Env env, const char *label) {
    return call_maker(env, "anything", NODES(builder_of(env), node_string(builder_of(env), label)));
}

// Only its container holds an item, so whoever takes it out has it alone.
static const Node *item_of_container(Env env, BuiltinId maker, const Node *argument) {
    Builder *builder = builder_of(env);
    return node_apply(builder, node_builtin(builder, maker), NODES(builder, argument));
}

// A name is the last thing to go by, where the code only says that a loop is passed in.
static const Node *any_such(Env env, const Recipes *recipes) {
    return names_loop(last_component(recipes->label)) ? call_maker(env, "loop", NO_NODES)
                                                      : anything(env, recipes->label);
}

// Where something is known of it, that is better than an unknown: a Lock that is passed in or else
// made is a Lock. A constant is no such knowledge, since it is often just what there is at first.
const Node *recipes_choice(Env env, Recipes *recipes) {
    Builder *builder = builder_of(env);
    bool is_known = false;
    for (uint32_t i = 0; i < recipes->count; i++)
        is_known |= recipes->keys[i][0] != '=';
    Nodes options = NO_NODES;
    if (!recipes->count || (recipes->may_be_anything && !is_known))
        nodes_push(builder, &options, any_such(env, recipes));
    for (uint32_t i = 0; i < recipes->count; i++)
        nodes_push(builder, &options, recipes->nodes[i]);
    if (recipes->may_be_none)
        nodes_push(builder, &options, node_new(builder, NODE_NONE));
    return options.count == 1 ? options.at[0] : node_listing(builder, NODE_CHOOSE, options);
}

static Recipes recipes_for_part(Env env, const Recipes *whole) {
    return (Recipes){.label = joined(env.importer, whole->label, "[...]", NULL),
                     .owner = whole->owner,
                     .is_item = true,
                     .depth = whole->depth + 1};
}

static const Node *first_recipe(Env env, const Recipes *recipes) {
    return recipes->count && recipes->keys[0][0] != '='
               ? recipes->nodes[0]
               : item_of_container(env, BUILTIN_UNKNOWN,
                                   node_string(builder_of(env), recipes->label));
}

// What `self.NAME.append(x)`, `self.NAME[key] = x` and the like put in, or NULL.
static const Syntax *item_added(const Syntax *node, const char *self, const char *attribute) {
    const Syntax *place = syntax_is(node, AST_Assign) ? node->target : syntax_callee(node);
    bool adds =
        syntax_is(node, AST_Assign) ? syntax_is(place, AST_Subscript) : call_adds_item(node);
    if (!adds || !is_own_attribute(place->value, self) ||
        strcmp(place->value->name, attribute) != 0)
        return NULL;
    return syntax_is(node, AST_Assign) ? node->value : syntax_last(node->items);
}

static const Node *make_item(Env env, const Recipes *container, const Syntax *annotation) {
    Recipes item = recipes_for_part(env, container);
    recipes_add_annotation(env, &item, annotation);
    SYNTAX_EACH (method, container->class && !item.count ? container->class->node->body : NULL) {
        if (!syntax_is(method, AST_FunctionDef))
            continue;
        Scope *scope = scope_opened_by((Scope *)container->class, method);
        const char *self = self_name(scope);
        SYNTAX_WITHIN (node, method)
            recipes_add_value(env_in(env, scope), &item,
                              item_added(node, self, container->attribute));
    }
    return first_recipe(env, &item);
}

static const Node *make_container(Env env, const Recipes *recipes, const Thing *thing,
                                  const Node *item) {
    Builder *builder = builder_of(env);
    if (item && thing->shape == SHAPE_DICT)
        item =
            node_with(builder, NODE_PAIR,
                      anything(env, joined(env.importer, "a key of ", recipes->label, NULL)), item);
    Nodes items = item ? NODES(builder, item) : NO_NODES;
    if (thing->shape == SHAPE_ITEMS)
        return call_maker(env, thing->maker, items);
    NodeKind kind = thing->shape == SHAPE_LIST  ? NODE_LIST
                    : thing->shape == SHAPE_SET ? NODE_SET
                                                : NODE_DICT;
    return call_maker(env, "held", NODES(builder, node_listing(builder, kind, items)));
}

static bool may_keep_cancel(const Syntax *node) {
    return (node->kind == AST_Handler && !node->value) ||
           lists_word("BaseException CancelledError get_cancelled_exc_class",
                      syntax_last_name(node));
}

// Whether the class has such a method, with no handler or decorator that may keep a cancel.
static bool lets_cancel_out(const Scope *class, const char *name) {
    SYNTAX_EACH (method, class ? class->node->body : NULL) {
        if (!syntax_is_named(method, AST_FunctionDef, name) || method->decorators)
            continue;
        SYNTAX_WITHIN (node, method)
            if (may_keep_cancel(node))
                return false;
        return true;
    }
    return false;
}

// `detail` is the annotation of a container's items, or what a task is made of; or NULL.
static void add_thing(Env env, Recipes *recipes, const Thing *thing, const Syntax *detail) {
    Builder *builder = builder_of(env);
    if (thing->shape == SHAPE_TASK) {
        const Syntax *callee = syntax_callee(detail);
        bool is_own = recipes->owner && is_own_attribute(callee, self_name(env.scope));
        const Node *owner = is_own ? node_variable(builder, recipes->owner, ACCESS_READ)
                                   : node_new(builder, NODE_NONE);
        const Node *task = call_maker(
            env, "task",
            NODES(builder, owner, node_string(builder, is_own ? callee->name : ""),
                  node_boolean(builder, is_own && lets_cancel_out(recipes->class, callee->name))));
        if (is_own && recipes->count && strcmp(recipes->keys[0], "task") == 0)
            recipes->nodes[0] = task;
        recipes_add(recipes, "task", task);
    } else if (has_recipe(recipes, thing->maker)) {
        return;
    } else if (thing->shape == SHAPE_PLAIN) {
        recipes_add(recipes, thing->maker, call_maker(env, thing->maker, NO_NODES));
    } else {
        for (int turn = 0; turn < 2; turn++) {
            bool is_filled = turn != (recipes->is_filled_first && thing->shape != SHAPE_SWITCH);
            recipes_add(recipes,
                        turn ? joined(env.importer, thing->maker, " too", NULL) : thing->maker,
                        thing->shape == SHAPE_SWITCH
                            ? call_maker(env, thing->maker,
                                         NODES(builder, node_boolean(builder, is_filled)))
                            : make_container(env, recipes, thing,
                                             is_filled ? make_item(env, recipes, detail) : NULL));
        }
    }
}

static const Thing *thing_shaped(ThingShape shape) {
    const Thing *thing = things;
    while (thing->shape != shape)
        thing++;
    return thing;
}

// A class of the same file is made up in turn. Any other is left unknown, which keeps a program
// small.
static bool add_instance(Env env, Recipes *recipes, const Syntax *reference) {
    const Scope *class = syntax_is(reference, AST_Name) ? meaning_definition(env, reference) : NULL;
    if (!class || class->kind != SCOPE_CLASS || class->parent != env.importer->subject->scope)
        return false;
    const Node *value = lower_variable(env, scope_own(class->parent, class->node->name));
    recipes_add(recipes, class->node->name,
                recipes->is_item ? item_of_container(env, BUILTIN_MADE_UP, value)
                                 : call_maker(env, "instance", NODES(builder_of(env), value)));
    return true;
}

// A `dict[str, Any]` is a message or a set of options, whose keys the code takes for granted.
static bool is_record(const Thing *thing, const Syntax *details) {
    return details && thing->shape == SHAPE_DICT && same_text(syntax_last_name(details), "str") &&
           lists_word("Any object", syntax_last_name(details->next));
}

void recipes_add_annotation(Env env, Recipes *recipes, const Syntax *annotation) {
    if (!annotation || recipes->depth > MAX_DEPTH)
        return;
    const Syntax *head = syntax_is(annotation, AST_Subscript) ? annotation->value : annotation;
    const Syntax *detail = head == annotation ? NULL : annotation->second;
    const Syntax *details = detail && detail->kind == AST_Tuple ? detail->items : detail;
    const char *name = syntax_last_name(head);
    const Thing *thing = thing_named(env, head);
    recipes->may_be_none |= annotation->kind == AST_NoneValue || strcmp(name, "Optional") == 0;
    if (annotation->kind == AST_BinOp) {
        recipes_add_annotation(env, recipes, annotation->value);
        recipes_add_annotation(env, recipes, annotation->second);
    } else if (lists_word("Optional Union Final", name)) {
        SYNTAX_EACH (member, details)
            recipes_add_annotation(env, recipes, member);
    } else if (thing && !is_record(thing, details)) {
        add_thing(env, recipes, thing, thing->shape == SHAPE_TASK ? NULL : syntax_last(details));
        // Whoever asks for a future is often given a task.
        if (!recipes->owner && !recipes->depth && same_text(thing->maker, "future"))
            add_thing(env, recipes, thing_shaped(SHAPE_TASK), NULL);
    } else if (lists_word("tuple Tuple", name) && recipes->depth && details &&
               syntax_last(details)->kind != AST_Ellipsis) {
        Nodes items = NO_NODES;
        SYNTAX_EACH (member, details)
            nodes_push(builder_of(env), &items,
                       make_item(env, &(Recipes){.label = recipes->label, .depth = recipes->depth},
                                 member));
        recipes_add(recipes, "tuple", node_listing(builder_of(env), NODE_TUPLE, items));
    } else if (annotation->kind != AST_NoneValue && !add_instance(env, recipes, head)) {
        recipes->may_be_anything |= strcmp(name, "bool") != 0 && strcmp(name, "int") != 0;
    }
}

void recipes_add_variable(Env env, Recipes *recipes, const Variable *variable) {
    env = env_in(env, variable->scope);
    recipes->depth++;
    DEFINITIONS (definition, variable) {
        bool is_parameter = syntax_is(definition->node, AST_Parameter);
        const Syntax *value = is_parameter ? definition->node->value : definition->value;
        recipes->may_be_anything |= is_parameter || definition->is_part || !value;
        if (is_parameter && definition->node->number != PARAMETER_REST &&
            definition->node->number != PARAMETER_KEYWORDS)
            recipes_add_annotation(env, recipes, definition->node->annotation);
        else if (syntax_is(definition->statement, AST_Assign))
            recipes_add_annotation(env, recipes, definition->statement->annotation);
        if (!definition->is_part && (!is_parameter || syntax_is(value, AST_NoneValue)))
            recipes_add_value(env, recipes, value);
    }
    recipes->depth--;
}

static void add_call(Env env, Recipes *recipes, const Syntax *call) {
    const Syntax *callee = syntax_is(call->value, AST_Subscript) ? call->value->value : call->value;
    const Syntax *factory = syntax_keyword(call, "default_factory");
    if (syntax_is_reference(callee) && strcmp(callee->name, "field") == 0) {
        recipes_add_value(env, recipes, syntax_keyword(call, "default"));
        callee = factory;
    }
    const Thing *thing =
        call_makes_task(call) ? thing_shaped(SHAPE_TASK) : thing_named(env, callee);
    const Syntax *first = call->items ? call->items : syntax_keyword(call, "value");
    if (thing && same_text(thing->maker, "semaphore") && syntax_is_named(first, AST_Int, "0"))
        recipes_add(recipes, thing->maker, call_maker(env, "signal", NO_NODES));
    else if (thing)
        add_thing(env, recipes, thing, thing->shape == SHAPE_TASK ? call->items : NULL);
    else if (callee && !add_instance(env, recipes, callee))
        recipes->may_be_anything = true;
    if (thing && !factory && call->items && same_text(thing->maker, "queue"))
        recipes_add(recipes, "full_queue", call_maker(env, "full_queue", NO_NODES));
}

// A constant of the module or a member of an enum, if the program has it.
static void add_reference(Env env, Recipes *recipes, const Syntax *reference) {
    const Syntax *root = reference->kind == AST_Attribute ? reference->value : reference;
    const Variable *variable = syntax_is(root, AST_Name) ? scope_find(env.scope, root) : NULL;
    if (variable && variable->scope->kind == SCOPE_FUNCTION && root == reference)
        recipes_add_variable(env, recipes, variable);
    else if (variable && variable->scope == env.importer->subject->scope && variable->needed &&
             g_ascii_isupper(reference->name[reference->name[0] == '_']))
        recipes_add(recipes, joined(env.importer, "=", reference->name, NULL),
                    lower_reference(env, reference));
    else
        recipes->may_be_anything = true;
}

static void add_tuple(Env env, Recipes *recipes, const Syntax *tuple) {
    Nodes items = NO_NODES;
    SYNTAX_EACH (member, tuple->items) {
        Recipes item = recipes_for_part(env, recipes);
        recipes_add_value(env, &item, member);
        nodes_push(builder_of(env), &items, first_recipe(env, &item));
    }
    recipes_add(recipes, items.count ? "tuple" : "=()",
                node_listing(builder_of(env), NODE_TUPLE, items));
}

static void add_compound_value(Env env, Recipes *recipes, const Syntax *value) {
    if (value->kind == AST_Call) {
        add_call(env, recipes, value);
    } else if (syntax_is_reference(value)) {
        add_reference(env, recipes, value);
    } else if (value->kind == AST_Tuple) {
        add_tuple(env, recipes, value);
    } else if ((value->kind == AST_List || value->kind == AST_Dict) && !value->items) {
        add_thing(env, recipes, thing_shaped(value->kind == AST_List ? SHAPE_LIST : SHAPE_DICT),
                  NULL);
    } else if (value->kind == AST_Or || value->kind == AST_IfExp) {
        bool could_be_none = recipes->may_be_none;
        SYNTAX_CHILDREN (branch, value)
            recipes_add_value(env, recipes, branch == value->test ? NULL : branch);
        // `x or default` and its like are there to keep None out.
        const Syntax *last = value->kind == AST_Or ? syntax_last(value->items) : value->second;
        recipes->may_be_none =
            could_be_none || last->kind == AST_NoneValue || syntax_is(value->value, AST_NoneValue);
    } else {
        recipes->may_be_anything = true;
    }
}

void recipes_add_value(Env env, Recipes *recipes, const Syntax *value) {
    if (!value)
        return;
    if (value->kind == AST_NoneValue) {
        recipes->may_be_none = true;
    } else if (syntax_is_constant(value) && value->kind != AST_Ellipsis) {
        recipes_add(recipes, TEXT(env, "=%u%s", value->number, value->name),
                    lower_expression(env, value));
    } else if (recipes->depth > MAX_DEPTH) {
        recipes->may_be_anything = true;
    } else {
        add_compound_value(env, recipes, value);
    }
}
