// The forms that are calls.
#include "frontend/json/lower/lower.h"

// What `io` takes at least, unless it says otherwise.
#define DEFAULT_IO_SECONDS 0.001

static uint32_t length_of(const Json *list) {
    return list && list->kind == JSON_LIST ? list->count : 0;
}

static Node *lower_argument(Loader *loader, const Json *json) {
    static const char *const parts[] = {"star", "keyword", "double_star"};
    for (size_t index = 0; index < G_N_ELEMENTS(parts); index++) {
        Node *part = lower_part(loader, json, parts[index]);
        if (part)
            return part;
    }
    return lower_value(loader, json);
}

static bool is_keyword(const Node *argument) {
    return argument->kind == NODE_KEYWORD || argument->kind == NODE_KEYWORDS;
}

static void check_keywords_differ(Loader *loader, const Json *list) {
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *item = &list->items[index];
        const Json *keyword = item->kind == JSON_OBJECT ? json_member(item, "keyword") : NULL;
        if (!keyword)
            continue;
        Name *name = intern(loader, keyword->text);
        if (name->keyword_in == list)
            reject(loader, keyword->place, "the keyword %s is repeated",
                   quoted(loader, keyword->text));
        name->keyword_in = list;
    }
}

static void add_arguments(Loader *loader, Node *call, const Json *list) {
    bool keywords_began = false;
    for (uint32_t index = 0; index < length_of(list); index++) {
        Node *argument = lower_argument(loader, &list->items[index]);
        if (keywords_began && !is_keyword(argument))
            reject(loader, list->items[index].place,
                   "a positional argument cannot follow a keyword");
        keywords_began = is_keyword(argument);
        loader->computes_task_names |= argument->kind == NODE_KEYWORDS;
        nodes_add(&call->items, argument);
    }
    if (keywords_began)
        check_keywords_differ(loader, list);
}

Node *lower_call_of(Loader *loader, const Node *callee, const Json *arguments) {
    Node *call = node_call(loader, callee, length_of(arguments));
    add_arguments(loader, call, arguments);
    return call;
}

static void note_given_task_name(Loader *loader, const Json *name) {
    if (name->kind == JSON_TEXT)
        intern(loader, name->text + (*name->text == '$'))->names_task = true;
    else
        loader->computes_task_names = true;
}

Node *lower_keyword(Loader *loader, const Use *use) {
    if (same_text(use->head->text, "name"))
        note_given_task_name(loader, json_member(use->json, "value"));
    return node_named(loader, NODE_KEYWORD, use->head->text, lower_option(loader, use, "value"));
}

// Adds the values of the form's keys from `field` on.
static Node *add_options(Loader *loader, const Use *use, Node *call, const Field *field) {
    for (; field->key; field++) {
        const Json *json = json_member(use->json, field->key);
        if (!json)
            continue;
        if (field->runtimes != ON_ALL)
            need(loader, field->runtimes,
                 phrase(loader, "%s with \"%s\"", use->form->python, field->key));
        Node *value = lower_operand(loader, json, field->shape);
        nodes_add(&call->items, field->presence == PRESENCE_KEYWORD
                                    ? node_named(loader, NODE_KEYWORD, field->key, value)
                                    : value);
    }
    return call;
}

Node *lower_builtin_call(Loader *loader, const Use *use) {
    const Form *form = use->form;
    BuiltinId id = form->detail;
    if (form->role == ROLE_AWAITABLE)
        note_task_name(loader, use->json, last_component(builtin_info[id].name));
    Node *call =
        node_call(loader, node_builtin(loader, id), length_of(use->head) + MAX_FORM_FIELDS);
    if (form->fields[0].shape == SHAPE_NOTHING)
        return call;
    Node *operand = lower_operand(loader, use->head, form->fields[0].shape);
    if (use->head->kind == JSON_LIST && (id == BUILTIN_GATHER || id == BUILTIN_LOG))
        for (uint32_t index = 0; index < operand->items.count; index++)
            nodes_add(&call->items, operand->items.at[index]);
    else
        nodes_add(&call->items,
                  id == BUILTIN_GATHER ? node_with(loader, NODE_STARRED, operand, NULL) : operand);
    return add_options(loader, use, call, &form->fields[1]);
}

// With room for `more` arguments beside those of the form's keys.
static Node *method_call(Loader *loader, const Node *receiver, const char *python, uint32_t more) {
    Node *method = node_named(loader, NODE_ATTRIBUTE, last_component(python), receiver);
    return node_call(loader, method, MAX_FORM_FIELDS + more);
}

static Node *call_on_head(Loader *loader, const Use *use) {
    if (use->form->role == ROLE_AWAITABLE)
        note_task_name(loader, use->json, last_component(use->form->python));
    return method_call(loader, lower_value(loader, use->head), use->form->python, 0);
}

Node *lower_method(Loader *loader, const Use *use) {
    return add_options(loader, use, call_on_head(loader, use), &use->form->fields[1]);
}

Node *lower_cancel(Loader *loader, const Use *use) {
    const Json *head = use->head;
    if (head->kind != JSON_VARIABLE)
        return lower_method(loader, use);
    Node *receiver = mention(loader, intern(loader, head->text + 1), ACCESS_CANCEL, head->place);
    return add_options(loader, use, method_call(loader, receiver, use->form->python, 0),
                       &use->form->fields[1]);
}

Node *lower_exception(Loader *loader, const Use *use, const Json *type) {
    const Json *message = json_member(use->json, "message");
    Node *value = lower_operand(loader, type, SHAPE_CLASS);
    if (type->kind != JSON_TEXT && message)
        reject(loader, message->key_place,
               "\"message\" goes only with the name of an exception type");
    if (type->kind != JSON_TEXT)
        return value;
    Node *call = node_call(loader, value, 1);
    if (message)
        nodes_add(&call->items, lower_value(loader, message));
    return call;
}

Node *lower_set_exception(Loader *loader, const Use *use) {
    Node *call = call_on_head(loader, use);
    nodes_add(&call->items, lower_exception(loader, use, json_member(use->json, "type")));
    return call;
}

Node *lower_wait_until(Loader *loader, const Use *use) {
    Node *call = call_on_head(loader, use);
    Scope *predicate = scope_new(loader, "<lambda>", loader->context.scope);
    lower_returned(loader, predicate, json_member(use->json, "condition"));
    nodes_add(&call->items, node_indexed(loader, NODE_FUNCTION, predicate->id));
    return call;
}

static Node *running_loop(Loader *loader) {
    return node_call(loader, node_builtin(loader, BUILTIN_GET_RUNNING_LOOP), 0);
}

Node *lower_loop_method(Loader *loader, const Use *use) {
    const Json *arguments = json_member(use->json, "args");
    Node *call = method_call(loader, running_loop(loader), use->form->python, length_of(arguments));
    const Field *time = &use->form->fields[1];
    if (time->presence == PRESENCE_REQUIRED)
        nodes_add(&call->items, lower_option(loader, use, time->key));
    nodes_add(&call->items, lower_operand(loader, use->head, SHAPE_CALLABLE));
    add_arguments(loader, call, arguments);
    return call;
}

Node *lower_eager_tasks(Loader *loader, const Use *use) {
    Node *call = method_call(loader, running_loop(loader), "set_task_factory", 0);
    nodes_add(&call->items, use->head->truth ? node_builtin(loader, BUILTIN_EAGER_TASK_FACTORY)
                                             : node_new(loader, NODE_NONE));
    return call;
}

Node *lower_create_task(Loader *loader, const Use *use) {
    Node *group = lower_option(loader, use, "group");
    if (group)
        need(loader, SINCE_3_11, "TaskGroup.create_task");
    Node *call =
        group ? method_call(loader, group, "create_task", 0)
              : node_call(loader, node_builtin(loader, BUILTIN_CREATE_TASK), MAX_FORM_FIELDS);
    const Json *name = json_member(use->json, "name");
    if (name) {
        note_given_task_name(loader, name);
        loader->consumed = use->head;
    }
    nodes_add(&call->items, lower_operand(loader, use->head, SHAPE_AWAITABLE));
    return add_options(loader, use, call, field_named(use->form->fields, "name"));
}

static void add_range(Loader *loader, Node *call, const Json *range, Shape high_shape) {
    check_length(loader, range, 2, 2);
    const Json *low = &range->items[0];
    const Json *high = &range->items[1];
    nodes_add(&call->items, lower_operand(loader, low, SHAPE_NUMBER));
    nodes_add(&call->items, lower_operand(loader, high, high_shape));
    if (low->kind & JSON_NUMBER && json_number(low) < 0)
        reject(loader, low->place, "a range of durations cannot begin below zero");
    if (low->kind & JSON_NUMBER && high->kind & JSON_NUMBER && json_number(low) > json_number(high))
        reject(loader, range->place, "this range is empty: its low end is above its high end");
}

Node *lower_between(Loader *loader, const Use *use) {
    Node *call = node_call(loader, node_builtin(loader, BUILTIN_BETWEEN), 2);
    add_range(loader, call, use->head, SHAPE_NUMBER);
    return call;
}

Node *lower_io(Loader *loader, const Use *use) {
    note_task_name(loader, use->json, "io");
    Node *call = node_call(loader, node_builtin(loader, BUILTIN_IO), MAX_FORM_FIELDS);
    nodes_add(&call->items, lower_value(loader, use->head));
    const Json *takes = json_member(use->json, "takes");
    Node *none = node_new(loader, NODE_NONE);
    if (takes && takes->kind == JSON_LIST) {
        add_range(loader, call, takes, SHAPE_NUMBER_OR_NULL);
    } else {
        nodes_add(&call->items, takes ? none : node_float(loader, DEFAULT_IO_SECONDS));
        nodes_add(&call->items, none);
    }
    Node *returns = lower_option(loader, use, "returns");
    nodes_add(&call->items, returns ? returns : none);
    Node *raises = lower_option(loader, use, "raises");
    nodes_add(&call->items, raises ? raises : node_new(loader, NODE_LIST));
    return call;
}

Node *lower_call_by_name(Loader *loader, const Json *name, const Json *arguments) {
    Node *call = lower_call_of(loader, lower_function_name(loader, name, "coroutine"), arguments);
    for (uint32_t index = 0; index < call->items.count; index++)
        if (is_keyword(call->items.at[index]) || call->items.at[index]->kind == NODE_STARRED)
            return call;
    check_argument_count(loader, intern(loader, name->text), call->items.count,
                         arguments ? arguments->place : name->place);
    return call;
}

Node *lower_call(Loader *loader, const Use *use) {
    if (use->head->kind != JSON_TEXT)
        return lower_apply(loader, use);
    note_task_name(loader, use->json, use->head->text);
    return lower_call_by_name(loader, use->head, json_member(use->json, "args"));
}

Node *lower_apply(Loader *loader, const Use *use) {
    Node *callee = lower_operand(loader, use->head, SHAPE_CALLABLE);
    return lower_call_of(loader, callee, json_member(use->json, "args"));
}

Node *lower_any_method(Loader *loader, const Use *use) {
    return lower_call_of(loader, lower_attribute(loader, use), json_member(use->json, "args"));
}
