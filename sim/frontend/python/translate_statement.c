// Blocks, and the statements that hold no block.
#include "frontend/python/translate.h"

// Where a statement's own lines end: before the first statement inside it.
static uint32_t last_own_line(const Syntax *node) {
    const Syntax *inner = syntax_first(node, "body");
    return inner ? MAX(syntax_line(node), syntax_line(inner) - 1) : syntax_end_line(node);
}

cJSON *add_step(Writer writer, const Syntax *node, cJSON *step, cJSON *steps) {
    const Variable *model = place_file(writer.place)->built_in && !writer.place.scope->parent
                                ? variable_named(writer, syntax_text(node, "name"))
                                : NULL;
    if (model && model->first_use)
        form_with_name(step, "source", model->first_use);
    with_allowance(writer, syntax_line(node), last_own_line(node), step);
    return form_push(steps, with_source(writer, node, step));
}

// The value of a statement, which may be that of a function whose steps go before it.
static cJSON *translate_whole_value(Writer writer, Syntax *node, cJSON *steps) {
    const char *result = translate_inlined(writer, node, steps);
    if (result)
        return form_variable(result);
    Syntax *argument = syntax_count(node, "args") == 1 ? syntax_first(node, "args") : NULL;
    result = translate_inlined(writer, argument, steps);
    return result
               ? form_apply(translate_field(writer, node, "func"), FORM_LIST(form_variable(result)))
               : translate_value(writer, node);
}

// A result that nobody looks at need not be made.
static cJSON *without_result(cJSON *step) {
    const cJSON *marker = strcmp(form_key(step), "or") == 0 ? step->child->child : NULL;
    const cJSON *result = marker ? marker->next : syntax_field(step, "returns");
    if (!syntax_is(result, "apply", "cancelsim.unknown"))
        return step;
    if (!marker) {
        cJSON_DeleteItemFromObjectCaseSensitive(step, "returns");
        return step;
    }
    return syntax_field(marker, "mark") ? form_assumed(form_take_first(form_take_first(step)))
                                        : step;
}

static void translate_expression(Writer writer, const Syntax *node, cJSON *steps) {
    Syntax *value = syntax_field(node, "value");
    if (syntax_kind(value) != AST_Constant)
        add_step(writer, node,
                 without_result(step_of_value(translate_whole_value(writer, value, steps))), steps);
}

static cJSON *form_assignment(cJSON *target, cJSON *value) {
    bool reads_as_step =
        strcmp(form_key(value), "await") == 0 || strcmp(form_key(value), "create_task") == 0;
    return reads_as_step && cJSON_IsString(target) ? form_with(step_of_value(value), "as", target)
                                                   : form_let(target, value);
}

static void translate_assignment(Writer writer, const Syntax *node, cJSON *steps) {
    Syntax *target = syntax_kind(node) == AST_Assign ? syntax_first(node, "targets")
                                                     : syntax_field(node, "target");
    if (!syntax_field(node, "value") || syntax_is(target, "attr", "__doc__"))
        return;
    Meaning meaning = meaning_of(writer.place, syntax_field(node, "value"));
    if ((meaning.module || meaning_is(meaning, TREAT_RUN)) &&
        !meaning_of(writer.place, target).variable && syntax_kind(target) == AST_Name)
        return; // Another name for it, which is followed wherever it is used.
    cJSON *value = translate_whole_value(writer, syntax_field(node, "value"), steps);
    if (syntax_count(node, "targets") <= 1) {
        add_step(writer, node, form_assignment(translate_target(writer, target), value), steps);
        return;
    }
    const char *kept = translate_temporary(writer);
    add_step(writer, node, form_let(cJSON_CreateString(kept), value), steps);
    for (; target; target = target->next)
        add_step(writer, node, form_let(translate_target(writer, target), form_variable(kept)),
                 steps);
    add_step(writer, node, form_named("delete", kept), steps);
}

static cJSON *translate_update(Writer writer, const Syntax *node) {
    const char *spelling = operator_spelling(syntax_text(node, "op"));
    if (!spelling)
        return translate_refusal(writer, node, "this operator cannot be modelled");
    cJSON *step = form_new("update", translate_target(writer, syntax_field(node, "target")));
    return form_with(form_with_name(step, "operator", spelling), "value",
                     translate_field(writer, node, "value"));
}

static void translate_deletion(Writer writer, const Syntax *node, Syntax *target, cJSON *steps) {
    for (; target; target = target->next)
        if (syntax_field(target, "elts"))
            translate_deletion(writer, node, syntax_first(target, "elts"), steps);
        else
            add_step(writer, node, form_new("delete", translate_target(writer, target)), steps);
}

static cJSON *translate_raise(Writer writer, const Syntax *node) {
    Syntax *exception = syntax_field(node, "exc");
    if (!exception)
        return form_new("raise", cJSON_CreateNull());
    cJSON *step = form_new("raise", form_operand(translate_value(writer, exception)));
    return form_with(step, "from", translate_optional(writer, syntax_field(node, "cause")));
}

static void translate_return(Writer writer, const Syntax *node, cJSON *steps) {
    Syntax *given = syntax_field(node, "value");
    cJSON *value = given ? translate_whole_value(writer, given, steps) : cJSON_CreateNull();
    if (!writer.result) {
        add_step(writer, node, form_new("return", value), steps);
        return;
    }
    add_step(writer, node, form_let(cJSON_CreateString(writer.result), value), steps);
    add_step(writer, node,
             writer.loop_depth ? translate_refusal(writer, node,
                                                   "a return from a loop cannot be modelled in a "
                                                   "function that starts the event loop")
                               : form_new("break", cJSON_CreateNull()),
             steps);
}

// NULL for one that leaves no step, or that adds its own.
static cJSON *translate_by_kind(Writer writer, Syntax *node, cJSON *steps) {
    switch (syntax_kind(node)) {
    case AST_Expr:
        translate_expression(writer, node, steps);
        return NULL;
    case AST_Assign:
    case AST_AnnAssign:
        translate_assignment(writer, node, steps);
        return NULL;
    case AST_AugAssign:
        return translate_update(writer, node);
    case AST_Delete:
        translate_deletion(writer, node, syntax_first(node, "targets"), steps);
        return NULL;
    case AST_Return:
        translate_return(writer, node, steps);
        return NULL;
    case AST_Raise:
        return translate_raise(writer, node);
    case AST_Assert: {
        cJSON *step = form_new("assert", translate_test(writer, syntax_field(node, "test")));
        return form_with(step, "message", translate_optional(writer, syntax_field(node, "msg")));
    }
    case AST_Break:
        return form_new("break", cJSON_CreateNull());
    case AST_Continue:
        return form_new("continue", cJSON_CreateNull());
    case AST_Pass:
    case AST_Global:
    case AST_Nonlocal:
    case AST_TypeAlias:
        return NULL;
    default:
        return translate_refusal(writer, node, "this statement (%s) cannot be modelled",
                                 syntax_text(node, "_"));
    }
}

typedef void Compound(Writer writer, Syntax *node, cJSON *steps);

static Compound *const compounds[AST_withitem + 1] = {
    [AST_FunctionDef] = translate_function,
    [AST_AsyncFunctionDef] = translate_function,
    [AST_ClassDef] = translate_class,
    [AST_For] = translate_loop,
    [AST_AsyncFor] = translate_loop,
    [AST_While] = translate_loop,
    [AST_If] = translate_if,
    [AST_With] = translate_with,
    [AST_AsyncWith] = translate_with,
    [AST_Match] = translate_match,
    [AST_Try] = translate_try,
    [AST_TryStar] = translate_try,
    [AST_Import] = translate_import,
    [AST_ImportFrom] = translate_import,
};

static void translate_statement(Writer writer, Syntax *statement, RuntimeSet on, cJSON *steps) {
    Writer here = writer_on(writer, syntax_needed(statement) & on);
    if (!here.place.live || writer.place.importer->error)
        return;
    here.line = syntax_line(statement);
    cJSON *own = cJSON_CreateArray();
    Compound *compound = compounds[syntax_kind(statement)];
    cJSON *step = compound ? NULL : translate_by_kind(here, statement, own);
    if (compound)
        compound(here, statement, own);
    if (step)
        add_step(here, statement, step, own);
    if (here.place.live == writer.place.live || !own->child)
        form_extend(steps, own);
    else
        form_push(steps,
                  with_source(here, statement, form_if(form_runs_on(here.place.live), own, NULL)));
}

cJSON *translate_statements(Writer writer, const Syntax *node, const char *field, cJSON *steps) {
    SYNTAX_EACH (statement, node, field) {
        // A method that starts the loop is inlined, and each kind of runtime then has its own.
        bool is_split = writer.place.importer->private_names == PRIVATE_NAMES_BY_RUNTIME &&
                        !compounds[syntax_kind(statement)] && starts_loop(writer.place, statement);
        translate_statement(writer, statement, is_split ? ON_CPYTHON : ON_ALL, steps);
        if (is_split)
            translate_statement(writer, statement, ON_MICROPYTHON, steps);
    }
    return steps;
}

cJSON *translate_block(Writer writer, const Syntax *node, const char *field) {
    return translate_statements(writer, node, field, cJSON_CreateArray());
}
