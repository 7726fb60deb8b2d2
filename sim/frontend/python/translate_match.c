// `match`, as a chain of `if`. Each pattern is a test.
#include "frontend/python/translate.h"

static cJSON *translate_pattern(Writer writer, const Syntax *pattern, const char *subject);

static cJSON *form_all(cJSON *tests) {
    if (!tests->child)
        form_push(tests, cJSON_CreateTrue());
    return tests->child->next ? form_new("and", tests) : form_take_first(tests);
}

static cJSON *form_binding(cJSON *target, cJSON *value) {
    return form_after(FORM_LIST(form_with(form_new("bind", target), "value", value)),
                      cJSON_CreateTrue());
}

// A name is bound only once the whole pattern has matched. Until then its value waits here.
static const char *captured(Writer writer, const char *name) {
    return TEXT(writer, "<captured %s>", name);
}

static void add_capture(Writer writer, const char *name, cJSON *value, cJSON *tests) {
    if (*name)
        form_push(tests, form_binding(cJSON_CreateString(captured(writer, name)), value));
    else
        cJSON_Delete(value);
}

static void add_bindings(Writer writer, const Syntax *pattern, cJSON *tests) {
    for (const Syntax *child = pattern ? pattern->child : NULL; child; child = child->next)
        add_bindings(writer, child, tests);
    const char *name =
        syntax_text(pattern, syntax_kind(pattern) == AST_MatchMapping ? "rest" : "name");
    if (*name && syntax_kind(pattern) >= AST_MatchMapping && syntax_kind(pattern) <= AST_MatchAs)
        form_push(tests, form_binding(translate_store(writer, variable_named(writer, name)),
                                      form_variable(captured(writer, name))));
}

static void add_part(Writer writer, const Syntax *pattern, cJSON *value, cJSON *tests) {
    const char *part = translate_temporary(writer);
    form_push(tests, form_binding(cJSON_CreateString(part), value));
    form_push(tests, translate_pattern(writer, pattern, part));
}

static void add_sequence(Writer writer, const Syntax *pattern, const char *subject, cJSON *tests) {
    int count = syntax_count(pattern, "patterns");
    bool has_star = false;
    SYNTAX_EACH (item, pattern, "patterns")
        has_star |= syntax_kind(item) == AST_MatchStar;
    form_push(tests, form_apply(translate_model(writer, "patterns.is_sequence"),
                                FORM_LIST(form_variable(subject))));
    form_push(tests, form_operation(has_star ? ">=" : "==", form_new("len", form_variable(subject)),
                                    form_integer(count - has_star)));
    int index = 0;
    SYNTAX_EACH (item, pattern, "patterns") {
        if (syntax_kind(item) != AST_MatchStar) {
            add_part(writer, item, form_index(form_variable(subject), form_integer(index++)),
                     tests);
            continue;
        }
        cJSON *stop = item->next ? form_integer(index + 1 - count) : cJSON_CreateNull();
        cJSON *items = form_builtin_call("list", FORM_LIST(form_variable(subject)));
        add_capture(writer, syntax_text(item, "name"),
                    form_index(items, form_new("slice", FORM_LIST(form_integer(index), stop))),
                    tests);
        index += 1 - count;
    }
}

static void add_mapping(Writer writer, const Syntax *pattern, const char *subject, cJSON *tests) {
    const char *rest = translate_temporary(writer);
    form_push(tests, form_apply(translate_model(writer, "patterns.is_mapping"),
                                FORM_LIST(form_variable(subject))));
    form_push(tests, form_binding(cJSON_CreateString(rest),
                                  form_builtin_call("dict", FORM_LIST(form_variable(subject)))));
    const Syntax *item = syntax_first(pattern, "patterns");
    for (Syntax *key = syntax_first(pattern, "keys"); key && item;
         key = key->next, item = item->next) {
        form_push(tests, form_operation("in", translate_value(writer, key), form_variable(rest)));
        add_part(writer, item,
                 form_method(form_variable(rest), "pop", FORM_LIST(translate_value(writer, key))),
                 tests);
    }
    add_capture(writer, syntax_text(pattern, "rest"), form_variable(rest), tests);
}

static void add_class_arguments(Writer writer, const Syntax *pattern, const char *subject,
                                cJSON *tests) {
    const char *values = translate_temporary(writer);
    cJSON *arguments = FORM_LIST(form_variable(subject), translate_field(writer, pattern, "cls"),
                                 form_integer(syntax_count(pattern, "patterns")));
    form_push(tests,
              form_bind(values, form_apply(translate_model(writer, "patterns.class_arguments"),
                                           arguments)));
    int index = 0;
    SYNTAX_EACH (item, pattern, "patterns")
        add_part(writer, item, form_index(form_variable(values), form_integer(index++)), tests);
}

static void add_class(Writer writer, const Syntax *pattern, const char *subject, cJSON *tests) {
    form_push(tests,
              form_builtin_call("isinstance", FORM_LIST(form_variable(subject),
                                                        translate_field(writer, pattern, "cls"))));
    if (syntax_first(pattern, "patterns"))
        add_class_arguments(writer, pattern, subject, tests);
    const Syntax *item = syntax_first(pattern, "kwd_patterns");
    for (Syntax *name = syntax_first(pattern, "kwd_attrs"); cJSON_IsString(name) && item;
         name = name->next, item = item->next) {
        form_push(tests, form_builtin_call("hasattr", FORM_LIST(form_variable(subject),
                                                                form_string(name->valuestring))));
        add_part(writer, item, form_attribute(form_variable(subject), name->valuestring), tests);
    }
}

static cJSON *translate_pattern(Writer writer, const Syntax *pattern, const char *subject) {
    SyntaxKind kind = syntax_kind(pattern);
    const Syntax *value = syntax_field(pattern, "value");
    cJSON *tests = cJSON_CreateArray();
    if (kind == AST_MatchValue) {
        form_push(tests, form_operation("==", form_variable(subject),
                                        translate_field(writer, pattern, "value")));
    } else if (kind == AST_MatchSingleton) {
        form_push(tests, form_operation("is", form_variable(subject),
                                        value ? cJSON_CreateBool(cJSON_IsTrue(value))
                                              : cJSON_CreateNull()));
    } else if (kind == AST_MatchSequence) {
        add_sequence(writer, pattern, subject, tests);
    } else if (kind == AST_MatchMapping) {
        add_mapping(writer, pattern, subject, tests);
    } else if (kind == AST_MatchClass) {
        add_class(writer, pattern, subject, tests);
    } else if (kind == AST_MatchOr) {
        SYNTAX_EACH (alternative, pattern, "patterns")
            form_push(tests, translate_pattern(writer, alternative, subject));
        return form_new("or", tests);
    } else {
        if (syntax_field(pattern, "pattern"))
            form_push(tests, translate_pattern(writer, syntax_field(pattern, "pattern"), subject));
        add_capture(writer, syntax_text(pattern, "name"), form_variable(subject), tests);
    }
    return form_all(tests);
}

void translate_match(Writer writer, Syntax *node, cJSON *steps) {
    const char *subject = translate_temporary(writer);
    if (may_be_unknown(writer.place, syntax_field(node, "subject")))
        import_assume(writer.place, node, "an unknown value may or may not equal each case");
    add_step(writer, node,
             form_let(cJSON_CreateString(subject), translate_field(writer, node, "subject")),
             steps);
    SYNTAX_EACH (option, node, "cases") {
        const Syntax *pattern = syntax_field(option, "pattern");
        cJSON *tests = FORM_LIST(translate_pattern(writer, pattern, subject));
        add_bindings(writer, pattern, tests);
        if (syntax_field(option, "guard"))
            form_push(tests, translate_test(writer, syntax_field(option, "guard")));
        cJSON *test = form_all(tests);
        cJSON *step = form_if(test, translate_block(writer, option, "body"), NULL);
        cJSON *otherwise = option->next ? cJSON_CreateArray() : NULL;
        add_step(writer, pattern, form_with(step, "else", otherwise), steps);
        steps = otherwise;
    }
}
