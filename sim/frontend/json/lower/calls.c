// The forms that are calls.
#include "frontend/json/lower/lower.h"

// What `io` takes at least, unless it says otherwise.
#define DEFAULT_IO_SECONDS 0.001

static uint32_t length_of(const Json *list) {
    return list && list->kind == JSON_LIST ? list->count : 0;
}

static Node *lower_argument(Builder *builder, const Json *json) {
    static const char *const parts[] = {"star", "keyword", "double_star"};
    for (size_t index = 0; index < G_N_ELEMENTS(parts); index++) {
        Node *part = lower_part(builder, json, parts[index]);
        if (part)
            return part;
    }
    return lower_value(builder, json);
}

static bool is_keyword(const Node *argument) {
    return argument->kind == NODE_KEYWORD || argument->kind == NODE_KEYWORDS;
}

static void check_keywords_differ(Builder *builder, const Json *list) {
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *item = &list->items[index];
        const Json *keyword = item->kind == JSON_OBJECT ? json_member(item, "keyword") : NULL;
        if (!keyword)
            continue;
        Name *name = intern(builder, keyword->text);
        if (name->keyword_in == list)
            reject(builder, keyword->place, "the keyword %s is repeated",
                   quoted(builder, keyword->text));
        name->keyword_in = list;
    }
}

static void add_arguments(Builder *builder, Node *call, const Json *list) {
    bool keywords_began = false;
    for (uint32_t index = 0; index < length_of(list); index++) {
        Node *argument = lower_argument(builder, &list->items[index]);
        if (keywords_began && !is_keyword(argument))
            reject(builder, list->items[index].place,
                   "a positional argument cannot follow a keyword");
        keywords_began = is_keyword(argument);
        builder->computes_task_names |= argument->kind == NODE_KEYWORDS;
        nodes_add(&call->items, argument);
    }
    if (keywords_began)
        check_keywords_differ(builder, list);
}

Node *lower_call_of(Builder *builder, const Node *callee, const Json *arguments) {
    Node *call = node_call(builder, callee, length_of(arguments));
    add_arguments(builder, call, arguments);
    return call;
}

static void note_given_task_name(Builder *builder, const Json *name) {
    if (name->kind == JSON_TEXT)
        intern(builder, name->text + (*name->text == '$'))->names_task = true;
    else
        builder->computes_task_names = true;
}

Node *lower_keyword(Builder *builder, const FormUse *use) {
    if (same_text(use->head->text, "name"))
        note_given_task_name(builder, json_member(use->json, "value"));
    return node_named(builder, NODE_KEYWORD, use->head->text, lower_option(builder, use, "value"));
}

// Adds the values of the form's keys from `field` on.
static Node *add_options(Builder *builder, const FormUse *use, Node *call, const Field *field) {
    for (; field->key; field++) {
        const Json *json = json_member(use->json, field->key);
        if (!json)
            continue;
        if (field->runtimes != ON_ALL)
            need(builder, field->runtimes,
                 keep_chars(builder,
                            phrase(builder, "%s with \"%s\"", use->form->python, field->key))
                     .bytes);
        Node *value = lower_operand(builder, json, field->shape);
        nodes_add(&call->items, field->presence == PRESENCE_KEYWORD
                                    ? node_named(builder, NODE_KEYWORD, field->key, value)
                                    : value);
    }
    return call;
}

Node *lower_builtin_call(Builder *builder, const FormUse *use) {
    const Form *form = use->form;
    BuiltinId id = form->detail;
    if (form->role == ROLE_AWAITABLE)
        note_task_name(builder, use->json, last_component(builtin_info[id].name));
    Node *call =
        node_call(builder, node_builtin(builder, id), length_of(use->head) + MAX_FORM_FIELDS);
    if (form->fields[0].shape == SHAPE_NOTHING)
        return call;
    Node *operand = lower_operand(builder, use->head, form->fields[0].shape);
    if (use->head->kind == JSON_LIST && (id == BUILTIN_GATHER || id == BUILTIN_LOG))
        for (uint32_t index = 0; index < operand->items.count; index++)
            nodes_add(&call->items, operand->items.at[index]);
    else
        nodes_add(&call->items,
                  id == BUILTIN_GATHER ? node_with(builder, NODE_STARRED, operand, NULL) : operand);
    return add_options(builder, use, call, &form->fields[1]);
}

// With room for `more` arguments beside those of the form's keys.
static Node *method_call(Builder *builder, const Node *receiver, const char *python,
                         uint32_t more) {
    Node *method = node_named(builder, NODE_ATTRIBUTE, last_component(python), receiver);
    return node_call(builder, method, MAX_FORM_FIELDS + more);
}

static Node *call_on_head(Builder *builder, const FormUse *use) {
    if (use->form->role == ROLE_AWAITABLE)
        note_task_name(builder, use->json, last_component(use->form->python));
    return method_call(builder, lower_value(builder, use->head), use->form->python, 0);
}

Node *lower_method(Builder *builder, const FormUse *use) {
    return add_options(builder, use, call_on_head(builder, use), &use->form->fields[1]);
}

Node *lower_cancel(Builder *builder, const FormUse *use) {
    const Json *head = use->head;
    if (head->kind != JSON_VARIABLE)
        return lower_method(builder, use);
    Node *receiver = mention(builder, intern(builder, head->text + 1), ACCESS_CANCEL, head->place);
    return add_options(builder, use, method_call(builder, receiver, use->form->python, 0),
                       &use->form->fields[1]);
}

Node *lower_exception(Builder *builder, const FormUse *use, const Json *type) {
    const Json *message = json_member(use->json, "message");
    Node *value = lower_operand(builder, type, SHAPE_CLASS);
    if (type->kind != JSON_TEXT && message)
        reject(builder, message->key_place,
               "\"message\" goes only with the name of an exception type");
    if (type->kind != JSON_TEXT)
        return value;
    Node *call = node_call(builder, value, 1);
    if (message)
        nodes_add(&call->items, lower_value(builder, message));
    return call;
}

Node *lower_set_exception(Builder *builder, const FormUse *use) {
    Node *call = call_on_head(builder, use);
    nodes_add(&call->items, lower_exception(builder, use, json_member(use->json, "type")));
    return call;
}

Node *lower_wait_until(Builder *builder, const FormUse *use) {
    Node *call = call_on_head(builder, use);
    Draft *predicate = draft_new(builder, "<lambda>", builder->context.draft);
    lower_returned(builder, predicate, json_member(use->json, "condition"));
    nodes_add(&call->items, node_indexed(builder, NODE_FUNCTION, predicate->id));
    return call;
}

static Node *running_loop(Builder *builder) {
    return node_call(builder, node_builtin(builder, BUILTIN_GET_RUNNING_LOOP), 0);
}

Node *lower_loop_method(Builder *builder, const FormUse *use) {
    const Json *arguments = json_member(use->json, "args");
    Node *call =
        method_call(builder, running_loop(builder), use->form->python, length_of(arguments));
    const Field *time = &use->form->fields[1];
    if (time->presence == PRESENCE_REQUIRED)
        nodes_add(&call->items, lower_option(builder, use, time->key));
    nodes_add(&call->items, lower_operand(builder, use->head, SHAPE_CALLABLE));
    add_arguments(builder, call, arguments);
    return call;
}

Node *lower_eager_tasks(Builder *builder, const FormUse *use) {
    Node *call = method_call(builder, running_loop(builder), "set_task_factory", 0);
    nodes_add(&call->items, use->head->truth ? node_builtin(builder, BUILTIN_EAGER_TASK_FACTORY)
                                             : node_new(builder, NODE_NONE));
    return call;
}

Node *lower_create_task(Builder *builder, const FormUse *use) {
    Node *group = lower_option(builder, use, "group");
    if (group)
        need(builder, SINCE_3_11, "TaskGroup.create_task");
    Node *call =
        group ? method_call(builder, group, "create_task", 0)
              : node_call(builder, node_builtin(builder, BUILTIN_CREATE_TASK), MAX_FORM_FIELDS);
    const Json *name = json_member(use->json, "name");
    if (name) {
        note_given_task_name(builder, name);
        builder->consumed = use->head;
    }
    nodes_add(&call->items, lower_operand(builder, use->head, SHAPE_AWAITABLE));
    return add_options(builder, use, call, field_named(use->form->fields, "name"));
}

static void add_range(Builder *builder, Node *call, const Json *range, Shape high_shape) {
    check_length(builder, range, 2, 2);
    const Json *low = &range->items[0];
    const Json *high = &range->items[1];
    nodes_add(&call->items, lower_operand(builder, low, SHAPE_NUMBER));
    nodes_add(&call->items, lower_operand(builder, high, high_shape));
    if (low->kind & JSON_NUMBER && json_number(low) < 0)
        reject(builder, low->place, "a range of durations cannot begin below zero");
    if (low->kind & JSON_NUMBER && high->kind & JSON_NUMBER && json_number(low) > json_number(high))
        reject(builder, range->place, "this range is empty: its low end is above its high end");
}

Node *lower_between(Builder *builder, const FormUse *use) {
    Node *call = node_call(builder, node_builtin(builder, BUILTIN_BETWEEN), 2);
    add_range(builder, call, use->head, SHAPE_NUMBER);
    return call;
}

Node *lower_io(Builder *builder, const FormUse *use) {
    note_task_name(builder, use->json, "io");
    Node *call = node_call(builder, node_builtin(builder, BUILTIN_IO), MAX_FORM_FIELDS);
    nodes_add(&call->items, lower_value(builder, use->head));
    const Json *takes = json_member(use->json, "takes");
    Node *none = node_new(builder, NODE_NONE);
    if (takes && takes->kind == JSON_LIST) {
        add_range(builder, call, takes, SHAPE_NUMBER_OR_NULL);
    } else {
        nodes_add(&call->items, takes ? none : node_float(builder, DEFAULT_IO_SECONDS));
        nodes_add(&call->items, none);
    }
    Node *returns = lower_option(builder, use, "returns");
    nodes_add(&call->items, returns ? returns : none);
    Node *raises = lower_option(builder, use, "raises");
    nodes_add(&call->items, raises ? raises : node_new(builder, NODE_LIST));
    return call;
}

Node *lower_call_by_name(Builder *builder, const Json *name, const Json *arguments) {
    Node *call = lower_call_of(builder, lower_function_name(builder, name, "coroutine"), arguments);
    for (uint32_t index = 0; index < call->items.count; index++)
        if (is_keyword(call->items.at[index]) || call->items.at[index]->kind == NODE_STARRED)
            return call;
    check_argument_count(builder, intern(builder, name->text), call->items.count,
                         arguments ? arguments->place : name->place);
    return call;
}

Node *lower_call(Builder *builder, const FormUse *use) {
    if (use->head->kind != JSON_TEXT)
        return lower_apply(builder, use);
    note_task_name(builder, use->json, use->head->text);
    return lower_call_by_name(builder, use->head, json_member(use->json, "args"));
}

Node *lower_apply(Builder *builder, const FormUse *use) {
    Node *callee = lower_operand(builder, use->head, SHAPE_CALLABLE);
    return lower_call_of(builder, callee, json_member(use->json, "args"));
}

Node *lower_any_method(Builder *builder, const FormUse *use) {
    return lower_call_of(builder, lower_attribute(builder, use), json_member(use->json, "args"));
}
