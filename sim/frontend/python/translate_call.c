// Calls, in the format's short steps where those say exactly the same.
#include "frontend/python/translate.h"

enum {
    MAX_RANDOM_CHOICES = 16
};

typedef enum Operand {
    OPERAND_NONE,
    OPERAND_VALUE,
    OPERAND_SECONDS,
    OPERAND_MILLISECONDS,
} Operand;

// A builtin whose first argument is the form's head, and whose second may be a timeout.
typedef struct ShortForm {
    const char *builtin;
    const char *key;
    Operand head;
    Operand timeout;
    bool is_awaitable; // so that as a step it is awaited
} ShortForm;

static const ShortForm short_forms[] = {
    {"asyncio.sleep", "sleep", OPERAND_SECONDS, OPERAND_NONE, true},
    {"asyncio.sleep_ms", "sleep_ms", OPERAND_MILLISECONDS, OPERAND_NONE, true},
    {"asyncio.wait_for", "wait_for", OPERAND_VALUE, OPERAND_SECONDS, true},
    {"asyncio.wait_for_ms", "wait_for_ms", OPERAND_VALUE, OPERAND_MILLISECONDS, true},
    {"asyncio.shield", "shield", OPERAND_VALUE, OPERAND_NONE, true},
    {"asyncio.create_task", "create_task", OPERAND_VALUE, OPERAND_NONE, false},
    {"time.sleep", "busy", OPERAND_SECONDS, OPERAND_NONE, false},
    {"len", "len", OPERAND_VALUE, OPERAND_NONE, false},
};

static bool is_awaitable_form(const cJSON *form) {
    const char *key = form_key(form);
    for (size_t i = 0; i < G_N_ELEMENTS(short_forms); i++)
        if (strcmp(key, short_forms[i].key) == 0)
            return short_forms[i].is_awaitable;
    return strcmp(key, "call") == 0 || strcmp(key, "gather") == 0 || strcmp(key, "io") == 0;
}

cJSON *step_of_value(cJSON *value) {
    if (strcmp(form_key(value), "await") != 0 || !is_awaitable_form(value->child) ||
        (value->child->next && strcmp(value->child->next->string, "source") != 0))
        return cJSON_IsObject(value) && !is_awaitable_form(value) ? value : form_new("eval", value);
    cJSON *source = cJSON_DetachItemFromObjectCaseSensitive(value, "source");
    cJSON *awaitable = form_take_first(value);
    if (syntax_field(awaitable, "source"))
        cJSON_Delete(source);
    else
        form_with(awaitable, "source", source);
    return awaitable;
}

static cJSON *form_between(cJSON *low, cJSON *high) {
    return form_assumed(form_builtin_call("cancelsim.between", FORM_LIST(low, high)));
}

static bool is_call_of(Writer writer, const Syntax *node, const char *name) {
    return syntax_kind(node) == AST_Call && !directives_applied(writer.place.importer, node) &&
           strcmp(outside_name_of(writer.place, syntax_field(node, "func")), name) == 0;
}

// A random duration is any in its range. NULL for another.
static cJSON *translate_random_duration(Writer writer, Syntax *node, bool in_milliseconds) {
    Syntax *first = syntax_first(node, "args");
    if (syntax_count(node, "args") == 2 &&
        (is_call_of(writer, node, "random.uniform") ||
         (in_milliseconds && is_call_of(writer, node, "random.randint")))) {
        cJSON *low = translate_value(writer, first);
        return form_between(low, translate_value(writer, first->next));
    }
    if (is_call_of(writer, node, "random.random"))
        return form_between(form_integer(0), form_integer(1));
    bool is_left = is_call_of(writer, syntax_field(node, "left"), "random.random");
    if (syntax_is(node, "op", "Mult") &&
        (is_left || is_call_of(writer, syntax_field(node, "right"), "random.random")))
        return form_between(form_integer(0),
                            translate_field(writer, node, is_left ? "right" : "left"));
    return NULL;
}

cJSON *translate_duration(Writer writer, Syntax *node, bool in_milliseconds) {
    cJSON *duration = translate_random_duration(writer, node, in_milliseconds);
    if (duration) {
        import_assume(writer.place, node, "a random duration is any in its range");
        return duration;
    }
    if (may_be_unknown(writer.place, node))
        import_assume(writer.place, node, "an unknown duration is 1 ms or any time longer");
    duration = translate_value(writer, node);
    bool is_number = cJSON_IsRaw(duration) && *duration->valuestring != '-' &&
                     strlen(duration->valuestring) < 9 && !strchr(duration->valuestring, 'e');
    return is_number ? duration : form_operand(duration);
}

static cJSON *translate_operand(Writer writer, Syntax *node, Operand operand) {
    return operand == OPERAND_VALUE
               ? form_operand(translate_value(writer, node))
               : translate_duration(writer, node, operand == OPERAND_MILLISECONDS);
}

static bool has_star(const Syntax *call) {
    SYNTAX_EACH (argument, call, "args")
        if (syntax_kind(argument) == AST_Starred)
            return true;
    return false;
}

static cJSON *translate_short_form(Writer writer, const Syntax *call, const ShortForm *form) {
    Syntax *head = syntax_first(call, "args");
    Syntax *timeout = !head ? NULL : head->next ? head->next : syntax_keyword(call, "timeout");
    int count = syntax_count(call, "args") + syntax_count(call, "keywords");
    if (!head || count != (form->timeout ? 2 : 1) || (form->timeout && !timeout))
        return NULL;
    cJSON *step = form_new(form->key, translate_operand(writer, head, form->head));
    // A task is named after its coroutine, and so after the unknown that stands for one.
    if (strcmp(form->key, "create_task") == 0 && strcmp(form_key(step->child), "io") == 0 &&
        *syntax_last_name(syntax_field(head, "func")) && !writer.place.scope->module->has_harness)
        form_with_name(step, "name", syntax_last_name(syntax_field(head, "func")));
    return timeout ? form_with(step, "timeout", translate_operand(writer, timeout, form->timeout))
                   : step;
}

static cJSON *translate_gather(Writer writer, const Syntax *call) {
    const Syntax *option = syntax_keyword(call, "return_exceptions");
    if (syntax_count(call, "keywords") != syntax_is(option, "type", "bool"))
        return NULL;
    cJSON *awaitables = cJSON_CreateArray();
    SYNTAX_EACH (argument, call, "args")
        form_push(awaitables, form_operand(translate_value(writer, argument)));
    return form_with(form_new("gather", awaitables), "return_exceptions",
                     option ? translate_constant(writer, option) : NULL);
}

cJSON *translate_keyword(Writer writer, const Syntax *keyword) {
    const char *name = syntax_text(keyword, "arg");
    cJSON *value = translate_field(writer, keyword, "value");
    return *name ? form_with(form_named("keyword", name), "value", value)
                 : form_new("double_star", value);
}

cJSON *translate_arguments(Writer writer, const Syntax *call) {
    cJSON *arguments = translate_each(writer, call, "args");
    SYNTAX_EACH (keyword, call, "keywords") {
        if (syntax_is(keyword, "arg", "file") &&
            strcmp(outside_name_of(writer.place, syntax_field(keyword, "value")), "sys.stdout") ==
                0)
            continue;
        form_push(arguments, translate_keyword(writer, keyword));
    }
    return arguments;
}

static cJSON *translate_print(Writer writer, Syntax *call) {
    const Syntax *file = syntax_keyword(call, "file");
    if (file && strcmp(outside_name_of(writer.place, file), "sys.stdout") != 0) {
        import_assume(writer.place, call,
                      "what is printed to %s is a marker in the trace, and no log line",
                      importer_label(writer.place.importer, file));
        return form_after(translate_each(writer, call, "args"), form_named("mark", "print"));
    }
    const char *text = syntax_string(syntax_first(call, "args"));
    bool is_one_line = text && !strchr(text, '\n') && syntax_count(call, "args") == 1 &&
                       !syntax_first(call, "keywords") &&
                       !writer.place.importer->reach->prints_in_parts;
    return is_one_line ? form_new("log", form_string(text)) : NULL;
}

static cJSON *translate_super(Writer writer, const Syntax *call) {
    const Scope *method = writer.place.scope;
    while (method->kind == SCOPE_COMPREHENSION)
        method = method->parent;
    g_autoptr(GPtrArray) parameters = positional_parameters(method->node);
    if (!parameters->len)
        return translate_failure(writer, "RuntimeError", "super(): no arguments");
    return form_builtin_call(
        "super", FORM_LIST(translate_own_class(writer, call),
                           form_variable(scope_parameter_spelling(method, parameters->pdata[0]))));
}

static cJSON *translate_isinstance(Writer writer, const Syntax *call) {
    static const char *const abstract[][2] = {{"Awaitable", "inspect.isawaitable"},
                                              {"Coroutine", "asyncio.iscoroutine"},
                                              {"Callable", "callable"}};
    Syntax *object = syntax_first(call, "args");
    if (!object)
        return NULL;
    const Syntax *classes = object->next;
    SYNTAX_EACH (item, classes, "elts")
        classes = is_type_only(writer.place, item) ? item : classes;
    if (!is_type_only(writer.place, classes)) {
        if (may_be_unknown(writer.place, classes))
            import_assume(writer.place, call, "nothing known is an instance of an unknown class");
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(abstract); i++)
        if (strcmp(syntax_last_name(classes), abstract[i][0]) == 0 && classes == object->next &&
            !(writer.place.importer->supported & ON_MICROPYTHON))
            return form_builtin_call(abstract[i][1], FORM_LIST(translate_value(writer, object)));
    return translate_refusal(writer, call,
                             "isinstance with the abstract class %s cannot be modelled",
                             syntax_last_name(classes));
}

// getattr(asyncio, "timeout", None) asks what the runtime has.
static cJSON *translate_getattr(Writer writer, const Syntax *call) {
    Syntax *object = syntax_first(call, "args");
    const char *module = outside_name_of(writer.place, object);
    if (syntax_count(call, "args") != 3 || !syntax_string(object->next) ||
        !name_is_reserved_module(module))
        return NULL;
    Meaning meaning = meaning_outside(TEXT(writer, "%s.%s", module, syntax_string(object->next)));
    if (!meaning_is(meaning, TREAT_BUILTIN) && !meaning_is(meaning, TREAT_EXCEPTION))
        return NULL;
    return form_conditional(form_runs_on(meaning.outside.runtimes),
                            form_named("builtin", meaning.outside.detail),
                            translate_value(writer, object->next->next));
}

// NULL where the general form is needed.
static cJSON *translate_builtin_call(Writer writer, Syntax *call, const char *name) {
    bool is_bare = !syntax_first(call, "args") && !syntax_first(call, "keywords");
    if (strcmp(name, "print") == 0)
        return translate_print(writer, call);
    if (has_star(call))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(short_forms); i++)
        if (strcmp(name, short_forms[i].builtin) == 0)
            return translate_short_form(writer, call, &short_forms[i]);
    if (strcmp(name, "asyncio.gather") == 0)
        return translate_gather(writer, call);
    if (strcmp(name, "isinstance") == 0)
        return translate_isinstance(writer, call);
    if (strcmp(name, "getattr") == 0)
        return translate_getattr(writer, call);
    if (is_bare && strcmp(name, "super") == 0)
        return translate_super(writer, call);
    if (is_bare && (strcmp(name, "asyncio.Event") == 0 || strcmp(name, "asyncio.Lock") == 0))
        return form_named("new", strchr(name, '.') + 1);
    return NULL;
}

// A few random integers are each tried. NULL for any other call.
static cJSON *translate_random_integer(Writer writer, const Syntax *call) {
    const Syntax *low = syntax_first(call, "args");
    if (!is_call_of(writer, call, "random.randint") || !syntax_is(low, "type", "int") ||
        !syntax_is(low->next, "type", "int"))
        return NULL;
    int64_t first = g_ascii_strtoll(syntax_text(low, "value"), NULL, 10);
    int64_t last = g_ascii_strtoll(syntax_text(low->next, "value"), NULL, 10);
    if (first < 0 || last < first || last - first >= MAX_RANDOM_CHOICES)
        return NULL;
    cJSON *choices = cJSON_CreateArray();
    for (int64_t i = 0; i <= last - first; i++)
        form_push(choices, form_integer(first + i));
    import_assume(writer.place, call, "a random integer is any in its range");
    return form_assumed(form_new("choose", choices));
}

static cJSON *translate_method_call(Writer writer, Syntax *call, const Syntax *callee) {
    static const char *const short_methods[] = {"cancel", "clear",   "done", "is_set",
                                                "locked", "release", "set",  NULL};
    const char *name = syntax_text(callee, "attr");
    cJSON *object = translate_field(writer, callee, "value");
    if (g_strv_contains(short_methods, name) && !syntax_first(call, "args") &&
        !syntax_first(call, "keywords"))
        return form_new(name, form_operand(object));
    return form_method(object, name, translate_arguments(writer, call));
}

static cJSON *translate_general_call(Writer writer, Syntax *call, Syntax *callee) {
    Meaning meaning = meaning_of(writer.place, callee);
    if (may_be_unknown(writer.place, callee)) {
        note_doubtful_call(writer, call);
        cJSON *function = translate_value(writer, callee);
        if (syntax_has(call, FACT_AWAITED))
            function = form_builtin_call("cancelsim.awaited", FORM_LIST(function));
        return form_assumed(form_apply(function, translate_arguments(writer, call)));
    }
    if (syntax_kind(callee) == AST_Attribute && meanings_of(writer.place, callee).count == 1 &&
        meaning.kind == MEANS_VALUE)
        return translate_method_call(writer, call, callee);
    const Scope *definition = meaning_definition(writer.place, callee);
    const char *name = plain_builtin(writer, callee);
    if (meaning.variable && is_hoisted(meaning.variable))
        name = meaning.variable->name;
    else if (scope_own(writer.place.importer->main->scope, name))
        name = "";
    cJSON *function =
        *name ? cJSON_CreateString(name) : form_operand(translate_value(writer, callee));
    bool is_coroutine =
        *name && definition && syntax_kind(definition->node) == AST_AsyncFunctionDef &&
        !syntax_contains(syntax_field(definition->node, "body"), AST_Yield) && !has_star(call) &&
        !syntax_first(call, "keywords") &&
        syntax_count(call, "args") == syntax_count(syntax_field(definition->node, "args"), "args");
    return form_with_any(form_new(is_coroutine ? "call" : "apply", function), "args",
                         translate_arguments(writer, call));
}

cJSON *translate_call(Writer writer, Syntax *call) {
    Syntax *callee = syntax_field(call, "func");
    const Syntax *first = syntax_first(call, "args");
    if (meaning_is(meaning_of(writer.place, callee), TREAT_IDENTITY) && first && !has_star(call))
        return translate_value(writer, first->prev);
    if (is_type_only(writer.place, callee))
        return form_unknown(importer_label(writer.place.importer, call));
    if (syntax_is(callee, "attr", "run_in_executor") &&
        !directives_applied(writer.place.importer, call))
        return translate_threads(writer, call, "run_in_executor");
    cJSON *value = translate_random_integer(writer, call);
    if (!value)
        value = translate_run(writer, call);
    if (!value)
        value = translate_unknown_call(writer, call, NULL);
    if (!value)
        value = translate_builtin_call(writer, call, plain_builtin(writer, callee));
    return value ? value : translate_general_call(writer, call, callee);
}
