// Functions, lambdas, decorators and comprehensions.
#include "frontend/python/translate.h"

Body body_new(const Scope *scope, const char *name) {
    return (Body){scope, name, false, cJSON_CreateArray(), cJSON_CreateArray()};
}

cJSON *body_finish(Body body, cJSON *form, cJSON *steps) {
    return form_with(
        form_with_any(form_with_any(form, "global", body.globals), "nonlocal", body.nonlocals),
        "do", steps);
}

Variable *variable_named(Writer writer, const char *name) {
    return scope_own(writer.place.scope, name);
}

static Writer writer_inside(Writer writer, Scope *scope, Body *body) {
    return (Writer){place_in(writer.place, scope), writer.translation, body, writer.line, NULL, 0};
}

static cJSON *translate_parameter(Writer writer, const char *name, Syntax *initial) {
    if (!initial || cJSON_IsNull(initial))
        return cJSON_CreateString(name);
    return form_with(form_named("name", name), "default", translate_value(writer, initial));
}

static cJSON *translate_parameters(Writer writer, Syntax *function) {
    const Scope *scope = scope_opened_by(writer.place.scope, function);
    const Syntax *signature = syntax_field(function, "args");
    g_autoptr(GPtrArray) positional = positional_parameters(function);
    cJSON *parameters = cJSON_CreateArray();
    int required = (int)positional->len - syntax_count(signature, "defaults");
    Syntax *initial = syntax_first(signature, "defaults");
    for (int i = 0; i < (int)positional->len; i++) {
        form_push(parameters,
                  translate_parameter(writer, scope_parameter_spelling(scope, positional->pdata[i]),
                                      i < required ? NULL : initial));
        initial = i < required ? initial : initial->next;
    }
    if (syntax_field(signature, "vararg") || syntax_first(signature, "kwonlyargs"))
        form_push(parameters,
                  cJSON_CreateString(
                      TEXT(writer, "*%s", syntax_text(syntax_field(signature, "vararg"), "arg"))));
    initial = syntax_first(signature, "kw_defaults");
    SYNTAX_EACH (parameter, signature, "kwonlyargs") {
        form_push(parameters, translate_parameter(writer, syntax_text(parameter, "arg"), initial));
        initial = initial ? initial->next : NULL;
    }
    if (syntax_field(signature, "kwarg"))
        form_push(parameters,
                  cJSON_CreateString(
                      TEXT(writer, "**%s", syntax_text(syntax_field(signature, "kwarg"), "arg"))));
    return parameters;
}

// The step that declares the variables which only the functions inside this one assign, if any.
static cJSON *declarations_of(const Scope *scope) {
    cJSON *names = cJSON_CreateArray();
    for (guint i = 0; i < scope->own->len; i++) {
        const Variable *variable = scope->own->pdata[i];
        bool is_bound_here = false;
        for (guint j = 0; j < variable->definitions->len; j++)
            is_bound_here |= definition_at(variable, j)->scope == scope;
        if (variable->definitions->len && !is_bound_here)
            form_push(names, cJSON_CreateString(variable->spelling));
    }
    return form_if_any("declare", names);
}

// Adds the parameters and the steps to a form.
static cJSON *translate_definition(Writer writer, Syntax *node, cJSON *form) {
    Scope *scope = scope_opened_by(writer.place.scope, node);
    form_with_any(with_source(writer, node, form), "params", translate_parameters(writer, node));
    Body body = body_new(scope, syntax_text(node, "name"));
    bool yields = syntax_contains(syntax_field(node, "body"), AST_Yield);
    cJSON *steps = NULL;
    if (yields && syntax_kind(node) == AST_AsyncFunctionDef && (writer.place.live & ON_MICROPYTHON))
        steps = FORM_LIST(
            translate_refusal(writer, node,
                              "MicroPython has no asynchronous generators, and a "
                              "coroutine that yields to its scheduler cannot be modelled"));
    else if (starts_loop(writer.place, node))
        steps = FORM_LIST(form_refusal(
            "a function that starts the event loop can be called only from the top level"));
    else
        steps = translate_statements(writer_inside(writer, scope, &body), node, "body",
                                     FORM_LIST(declarations_of(scope)));
    return body_finish(body, form, steps);
}

// An unknown decorator is taken to give back what it is given.
static bool is_applied(Writer writer, const Syntax *decorator) {
    const Syntax *callee =
        syntax_kind(decorator) == AST_Call ? syntax_field(decorator, "func") : decorator;
    if (meaning_is(meaning_of(writer.place, decorator), TREAT_IDENTITY) ||
        is_type_only(writer.place, decorator))
        return false;
    if (!may_be_unknown(writer.place, callee))
        return true;
    const char *label = importer_label(writer.place.importer, callee);
    import_assume(writer.place, decorator, "the unknown decorator %s changes nothing", label);
    import_warn(writer.place.importer, place_file(writer.place), decorator,
                "the unknown decorator %s is left out, though it may add a timeout or retry",
                label);
    return false;
}

cJSON *translate_decorators(Writer writer, const Syntax *node, cJSON *value) {
    Syntax *first = syntax_first(node, "decorator_list");
    for (Syntax *decorator = first ? first->prev : NULL; decorator;
         decorator = decorator == first ? NULL : decorator->prev)
        if (is_applied(writer, decorator))
            value = form_apply(translate_value(writer, decorator), FORM_LIST(value));
    return value;
}

cJSON *translate_function_value(Writer writer, Syntax *node) {
    cJSON *form = form_named(
        "def", syntax_text(node, syntax_field(node, "written_name") ? "written_name" : "name"));
    if (syntax_kind(node) == AST_AsyncFunctionDef)
        form_with(form, "async", cJSON_CreateTrue());
    return translate_decorators(writer, node, translate_definition(writer, node, form));
}

void translate_function(Writer writer, Syntax *node, cJSON *steps) {
    Variable *variable = variable_named(writer, syntax_text(node, "name"));
    if (variable && is_hoisted(variable)) {
        bool is_coroutine = syntax_kind(node) == AST_AsyncFunctionDef;
        form_with(is_coroutine ? writer.translation->coroutines : writer.translation->functions,
                  variable->name, translate_definition(writer, node, cJSON_CreateObject()));
        return;
    }
    cJSON *function = translate_function_value(writer, node);
    cJSON *target = translate_store(writer, variable);
    bool binds_itself = syntax_is(function, "def", target->valuestring);
    add_step(writer, node, binds_itself ? function : form_let(target, function), steps);
    if (binds_itself)
        cJSON_Delete(target);
}

cJSON *translate_lambda(Writer writer, Syntax *node) {
    Scope *scope = scope_opened_by(writer.place.scope, node);
    Body body = body_new(scope, "<lambda>");
    cJSON *form =
        form_new("lambda", translate_field(writer_inside(writer, scope, &body), node, "body"));
    cJSON_Delete(body_finish(body, cJSON_CreateObject(), NULL));
    return form_with_any(form, "params", translate_parameters(writer, node));
}

static cJSON *translate_item(Writer writer, const Syntax *node) {
    cJSON *items = form_variable("<items>");
    if (syntax_kind(node) == AST_DictComp) {
        // The key is evaluated first.
        cJSON *key = translate_field(writer, node, "key");
        cJSON *pair = FORM_LIST(key, translate_field(writer, node, "value"));
        return form_method(items, "update", FORM_LIST(form_new("dict", FORM_LIST(pair))));
    }
    cJSON *item = translate_field(writer, node, "elt");
    if (syntax_kind(node) != AST_GeneratorExp)
        return form_method(items, syntax_kind(node) == AST_SetComp ? "add" : "append",
                           FORM_LIST(item));
    cJSON_Delete(items);
    return form_new("yield", item);
}

// Returns whether any of the loops, or what is in them, awaits.
static bool add_loops(Writer writer, const Syntax *node, cJSON *steps) {
    bool awaits = syntax_contains(syntax_field(node, "elt"), AST_Await) ||
                  syntax_contains(syntax_field(node, "key"), AST_Await) ||
                  syntax_contains(syntax_field(node, "value"), AST_Await);
    SYNTAX_EACH (generator, node, "generators") {
        bool is_first = generator == syntax_first(node, "generators");
        bool is_async = syntax_integer(generator, "is_async");
        Syntax *source = syntax_field(generator, "iter");
        cJSON *inner = cJSON_CreateArray();
        awaits |= is_async || (!is_first && syntax_contains(source, AST_Await));
        form_push(steps, translate_for(writer, generator, is_async,
                                       is_first ? form_variable("<source>")
                                                : translate_value(writer, source),
                                       inner));
        steps = inner;
        SYNTAX_EACH (test, generator, "ifs") {
            awaits |= syntax_contains(test, AST_Await);
            inner = cJSON_CreateArray();
            form_push(steps, form_if(translate_test(writer, test), inner, NULL));
            steps = inner;
        }
    }
    form_push(steps, translate_item(writer, node));
    return awaits;
}

// A function of its first iterable, called at once.
cJSON *translate_comprehension(Writer writer, Syntax *node) {
    SyntaxKind kind = syntax_kind(node);
    cJSON *source = translate_value(writer, syntax_field(syntax_first(node, "generators"), "iter"));
    Scope *scope = scope_opened_by(writer.place.scope, node);
    Body body = body_new(scope, writer.body->name);
    cJSON *steps = cJSON_CreateArray();
    if (kind != AST_GeneratorExp)
        form_push(steps,
                  form_let(cJSON_CreateString("<items>"),
                           kind == AST_ListComp
                               ? cJSON_CreateArray()
                               : form_builtin_call(kind == AST_SetComp ? "set" : "dict", NULL)));
    bool awaits = add_loops(writer_inside(writer, scope, &body), node, steps);
    if (kind != AST_GeneratorExp)
        form_push(steps, form_new("return", form_variable("<items>")));
    // One that awaits has the name of the coroutine that it is in, which is what events then show.
    cJSON *function = form_named("def", kind == AST_GeneratorExp ? "<genexpr>"
                                        : awaits                 ? body.name
                                                                 : "<comprehension>");
    form_with(function, "async", awaits ? cJSON_CreateTrue() : NULL);
    form_with(function, "params", FORM_LIST(cJSON_CreateString("<source>")));
    cJSON *call = form_apply(body_finish(body, function, steps), FORM_LIST(source));
    return awaits && kind != AST_GeneratorExp ? form_new("await", call) : call;
}
