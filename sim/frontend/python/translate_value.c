// Expressions.
#include "frontend/python/translate.h"

const char *operator_spelling(const char *name) {
    static const char *const operators[][2] = {
        {"Add", "+"},       {"Sub", "-"},        {"Mult", "*"},      {"Div", "/"},
        {"FloorDiv", "//"}, {"Mod", "%"},        {"Pow", "**"},      {"LShift", "<<"},
        {"RShift", ">>"},   {"BitAnd", "&"},     {"BitOr", "|"},     {"BitXor", "^"},
        {"Eq", "=="},       {"NotEq", "!="},     {"Lt", "<"},        {"LtE", "<="},
        {"Gt", ">"},        {"GtE", ">="},       {"Is", "is"},       {"IsNot", "is not"},
        {"In", "in"},       {"NotIn", "not in"}, {"USub", "negate"}, {"Invert", "invert"},
        {"And", "and"},     {"Or", "or"},
    };
    for (size_t i = 0; name && i < G_N_ELEMENTS(operators); i++)
        if (strcmp(name, operators[i][0]) == 0)
            return operators[i][1];
    return NULL;
}

cJSON *translate_optional(Writer writer, Syntax *node) {
    return node ? translate_value(writer, node) : NULL;
}

cJSON *translate_field(Writer writer, const Syntax *node, const char *field) {
    return translate_value(writer, syntax_field(node, field));
}

cJSON *translate_each(Writer writer, const Syntax *node, const char *field) {
    cJSON *values = cJSON_CreateArray();
    SYNTAX_EACH (item, node, field)
        form_push(values, translate_value(writer, item));
    return values;
}

// Each operand between two comparisons is evaluated once.
static cJSON *translate_comparison(Writer writer, const Syntax *node) {
    cJSON *tests = cJSON_CreateArray();
    cJSON *left = translate_field(writer, node, "left");
    Syntax *operand = syntax_first(node, "comparators");
    SYNTAX_EACH (op, node, "ops") {
        const char *spelling = operator_spelling(cJSON_GetStringValue(op));
        if (!spelling || !operand)
            break;
        cJSON *right = translate_value(writer, operand);
        const char *kept = op->next && (cJSON_IsObject(right) || cJSON_IsArray(right))
                               ? translate_temporary(writer)
                               : NULL;
        cJSON *next = kept ? form_variable(kept) : op->next ? cJSON_Duplicate(right, false) : NULL;
        form_push(tests, form_operation(spelling, left, kept ? form_bind(kept, right) : right));
        left = next;
        operand = operand->next;
    }
    cJSON_Delete(left);
    return tests->child && tests->child->next ? form_new("and", tests) : form_take_first(tests);
}

static cJSON *translate_unary(Writer writer, const Syntax *node) {
    Syntax *operand = syntax_field(node, "operand");
    if (syntax_is(node, "op", "Not"))
        return form_new("not", translate_test(writer, operand));
    cJSON *value = translate_value(writer, operand);
    const char *spelling = operator_spelling(syntax_text(node, "op"));
    if (syntax_is(node, "op", "USub") && cJSON_IsRaw(value) &&
        g_ascii_isdigit(*value->valuestring)) {
        cJSON *negative = cJSON_CreateRaw(TEXT(writer, "-%s", value->valuestring));
        cJSON_Delete(value);
        return negative;
    }
    if (spelling)
        return form_new(spelling, value);
    return cJSON_IsRaw(value) || may_be_unknown(writer.place, operand)
               ? form_operation("*", value, form_integer(1))
               : form_apply(translate_model(writer, "functions.positive"), FORM_LIST(value));
}

// Every operand but the last is tested, and the last too if the whole is.
static cJSON *translate_chain(Writer writer, const Syntax *node, bool is_test) {
    cJSON *operands = cJSON_CreateArray();
    SYNTAX_EACH (operand, node, "values") {
        if (!is_test && operand->next && may_be_unknown(writer.place, operand))
            import_assume(writer.place, operand, "an unknown value here may be true or false");
        form_push(operands,
                  is_test ? translate_test(writer, operand) : translate_value(writer, operand));
    }
    return form_new(syntax_is(node, "op", "Or") ? "or" : "and", operands);
}

cJSON *translate_test(Writer writer, Syntax *node) {
    writer.place.live &= syntax_live(node);
    Truth truth = settle_truth(writer.place, node);
    if ((truth.holds | truth.fails) == writer.place.live)
        return truth.fails ? form_runs_on(truth.holds) : cJSON_CreateTrue();
    if (syntax_kind(node) == AST_BoolOp)
        return translate_chain(writer, node, true);
    if (!may_be_unknown(writer.place, node))
        return translate_value(writer, node);
    if (syntax_kind(node) == AST_Call && is_surely_unknown(writer.place, node)) {
        import_assume(writer.place, node, "%s may be true or false, each time",
                      importer_label(writer.place.importer, node));
        return translate_unknown_call(writer, node, NULL);
    }
    import_assume(writer.place, node,
                  "an unknown value in this condition may be true or false, and stays so until it "
                  "is written");
    return form_assumed(translate_value(writer, node));
}

static cJSON *translate_dict(Writer writer, const Syntax *node) {
    cJSON *entries = cJSON_CreateArray();
    Syntax *value = syntax_first(node, "values");
    for (Syntax *key = syntax_first(node, "keys"); key && value;
         key = key->next, value = value->next) {
        cJSON *first = cJSON_IsNull(key) ? NULL : translate_value(writer, key);
        cJSON *second = translate_value(writer, value);
        form_push(entries, first ? FORM_LIST(first, second) : form_new("double_star", second));
    }
    return form_new("dict", entries);
}

static cJSON *translate_subscript(Writer writer, const Syntax *node) {
    Syntax *container = syntax_field(node, "value");
    Syntax *key = syntax_field(node, "slice");
    cJSON *value = translate_value(writer, container);
    const Scope *definition = meaning_definition(writer.place, container);
    Meaning meaning = meaning_of(writer.place, container);
    if ((definition && definition->kind == SCOPE_CLASS &&
         !class_takes_keys(place_in(writer.place, definition->parent), definition->node)) ||
        meaning_is(meaning, TREAT_BUILTIN) ||
        (meaning_is(meaning, TREAT_MODEL) && !g_str_equal(meaning.name, "os.environ")))
        return value; // Queue[int] does what Queue does.
    if (syntax_kind(key) != AST_Slice)
        return form_index(value, translate_value(writer, key));
    static const char *const bounds[] = {"lower", "upper", "step"};
    cJSON *slice = cJSON_CreateArray();
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        form_push(slice, syntax_field(key, bounds[i]) ? translate_field(writer, key, bounds[i])
                                                      : cJSON_CreateNull());
    return form_index(value, form_new("slice", slice));
}

static cJSON *translate_conditional(Writer writer, const Syntax *node) {
    cJSON *test = translate_test(writer, syntax_field(node, "test"));
    cJSON *then = translate_field(writer, node, "body");
    return form_conditional(test, then, translate_field(writer, node, "orelse"));
}

static cJSON *translate_binary(Writer writer, const Syntax *node) {
    const char *spelling = operator_spelling(syntax_text(node, "op"));
    if (!spelling)
        return translate_refusal(writer, node, "this operator cannot be modelled");
    cJSON *left = translate_field(writer, node, "left");
    return form_operation(spelling, left, translate_field(writer, node, "right"));
}

static cJSON *translate_by_kind(Writer writer, Syntax *node) {
    switch (syntax_kind(node)) {
    case AST_Constant:
        return translate_constant(writer, node);
    case AST_JoinedStr:
        return translate_format(writer, node);
    case AST_Name:
    case AST_Attribute:
        return translate_reference(writer, node);
    case AST_List:
        return translate_each(writer, node, "elts");
    case AST_Tuple:
        return form_new("tuple", translate_each(writer, node, "elts"));
    case AST_Set:
        return form_new("set_of", translate_each(writer, node, "elts"));
    case AST_Dict:
        return translate_dict(writer, node);
    case AST_Starred:
        return form_new("star", translate_value(writer, syntax_field(node, "value")));
    case AST_Subscript:
        return translate_subscript(writer, node);
    case AST_BinOp:
        return translate_binary(writer, node);
    case AST_UnaryOp:
        return translate_unary(writer, node);
    case AST_BoolOp:
        return translate_chain(writer, node, false);
    case AST_Compare:
        return translate_comparison(writer, node);
    case AST_IfExp:
        return translate_conditional(writer, node);
    case AST_NamedExpr: {
        cJSON *form = form_new("bind", translate_target(writer, syntax_field(node, "target")));
        return form_with(form, "value", translate_field(writer, node, "value"));
    }
    case AST_Call:
        return translate_call(writer, node);
    case AST_Await:
        return translate_await(writer, node);
    case AST_Yield:
        return form_new("yield", syntax_field(node, "value")
                                     ? translate_field(writer, node, "value")
                                     : cJSON_CreateNull());
    case AST_YieldFrom:
        return form_new("yield_from", translate_field(writer, node, "value"));
    case AST_Lambda:
        return translate_lambda(writer, node);
    default:
        return syntax_is_comprehension(node)
                   ? translate_comprehension(writer, node)
                   : translate_refusal(writer, node, "this expression (%s) cannot be modelled",
                                       syntax_text(node, "_"));
    }
}

cJSON *translate_value(Writer writer, Syntax *node) {
    writer.place.live &= syntax_live(node);
    if (!writer.place.live || writer.place.importer->error)
        return cJSON_CreateNull();
    cJSON *value = translate_settled(writer, node);
    if (value)
        return value;
    bool has_events = syntax_kind(node) == AST_Call || syntax_kind(node) == AST_Await;
    if (!has_events || syntax_line(node) == writer.line)
        return translate_by_kind(writer, node);
    writer.line = syntax_line(node);
    return with_source(writer, node, translate_by_kind(writer, node));
}

static cJSON *translate_attribute_target(Writer writer, Syntax *node) {
    Meanings meanings = meanings_of(writer.place, node);
    for (uint32_t i = 0; i < meanings.count; i++)
        if (meanings.at[i].variable)
            return translate_store(writer, meanings.at[i].variable);
    Meaning meaning = meaning_of(writer.place, node);
    if (meaning.kind == MEANS_VALUE)
        return form_attribute(translate_field(writer, node, "value"), syntax_text(node, "attr"));
    cJSON *target = meaning_is(meaning, TREAT_UNKNOWN) ? translate_reference(writer, node) : NULL;
    if (strcmp(form_key(target), "attribute") == 0)
        return target;
    cJSON_Delete(target);
    return form_attribute(translate_refusal(writer, node, "replacing %s cannot be modelled",
                                            importer_label(writer.place.importer, node)),
                          syntax_text(node, "attr"));
}

cJSON *translate_target(Writer writer, Syntax *node) {
    switch (syntax_kind(node)) {
    case AST_Attribute:
        return translate_attribute_target(writer, node);
    case AST_Subscript:
        return translate_subscript(writer, node);
    case AST_Starred:
        return form_new("star", translate_target(writer, syntax_field(node, "value")));
    case AST_Tuple:
    case AST_List: {
        cJSON *targets = cJSON_CreateArray();
        SYNTAX_EACH (item, node, "elts")
            form_push(targets, translate_target(writer, item));
        return targets;
    }
    default:
        return translate_store(writer, scope_find(writer.place.scope, node));
    }
}
