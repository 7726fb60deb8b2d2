// Calls of what is not known, or of which the user has said what to assume.
#include "frontend/python/translate.h"

cJSON *form_unknown(const char *label) {
    return form_builtin_call("cancelsim.unknown", FORM_LIST(form_string(label)));
}

cJSON *form_assumed(cJSON *form) {
    return cJSON_IsObject(form) && !syntax_field(form, "assumed")
               ? form_with(form, "assumed", cJSON_CreateTrue())
               : form;
}

static bool names_coroutine_function(Place place, const Syntax *node) {
    Meaning meaning = meaning_of(place, node);
    const Scope *function = meaning_definition(place, node);
    const GPtrArray *methods =
        g_hash_table_lookup(place.importer->reach->functions, syntax_last_name(node));
    if (meaning.kind == MEANS_VALUE && methods && !is_surely_unknown(place, node))
        function = methods->pdata[0];
    return function && syntax_kind(function->node) == AST_AsyncFunctionDef;
}

static bool is_coroutine(Place place, const Syntax *node, bool follows_variable) {
    static const char *const waits[] = {"acquire", "create_task", "get", "join",
                                        "put",     "wait",        NULL};
    const Syntax *callee = syntax_field(node, "func");
    if (syntax_kind(node) == AST_Call) {
        const char *name = outside_name_of(place, callee);
        bool makes_awaitable = g_str_has_prefix(name, "asyncio.") &&
                               g_ascii_islower(name[strlen("asyncio.")]) && !strstr(name, "loop");
        return makes_awaitable || names_coroutine_function(place, callee) ||
               (g_strv_contains(waits, syntax_text(callee, "attr")) &&
                !may_be_unknown(place, callee) &&
                (!syntax_first(node, "args") || syntax_is(callee, "attr", "create_task")));
    }
    const Definition *definition =
        follows_variable ? variable_definition(meaning_of(place, node).variable) : NULL;
    if (definition && definition->value)
        return is_coroutine(place_in(place, definition->scope), definition->value, false);
    if (syntax_is_comprehension(node))
        return is_coroutine(place_in(place, scope_opened_by(place.scope, (Syntax *)node)),
                            syntax_field(node, "elt"), false);
    SYNTAX_EACH (item, node, "elts")
        if (is_coroutine(place, item, follows_variable))
            return true;
    if (syntax_kind(node) == AST_Starred || syntax_kind(node) == AST_keyword)
        return is_coroutine(place, syntax_field(node, "value"), follows_variable);
    return names_coroutine_function(place, node);
}

static bool is_callback(Place place, const Syntax *node) {
    if (syntax_kind(node) == AST_keyword)
        node = syntax_field(node, "value");
    const Scope *function = meaning_definition(place, node);
    return syntax_kind(node) == AST_Lambda || (function && function->kind == SCOPE_FUNCTION) ||
           (syntax_kind(node) == AST_Attribute && meaning_of(place, node).kind == MEANS_VALUE &&
            (syntax_is(node, "attr", "set") || syntax_is(node, "attr", "cancel")));
}

static void check_arguments(Place place, const Syntax *call, const char *label) {
    static const char *const fields[] = {"args", "keywords"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        SYNTAX_EACH (argument, call, fields[i]) {
            if (is_coroutine(place, argument, true))
                import_warn(
                    place.importer, place_file(place), call,
                    "the unknown %s is handed a coroutine or task, and may be a timeout; here "
                    "it neither runs nor cancels it. Define %s in a driver to model that",
                    label, label);
            else if (is_callback(place, argument))
                import_assume(place, call, "%s never calls the function that it is handed", label);
        }
}

void note_doubtful_call(Writer writer, const Syntax *call) {
    const char *label = importer_label(writer.place.importer, syntax_field(call, "func"));
    check_arguments(writer.place, call, label);
    import_assume(writer.place, call,
                  syntax_has(call, FACT_AWAITED)
                      ? "where %s is unknown, it takes 1 ms or any time longer, can be cancelled, "
                        "and raises nothing"
                      : "where %s is unknown, its call is only a marker in the trace",
                  label);
}

// Whether it reads a variable of a function that need not be bound, or a public attribute.
static bool may_be_missing(Place place, const Syntax *node) {
    Meaning meaning = meaning_of(place, node);
    if (syntax_kind(node) == AST_Attribute)
        return meaning.kind == MEANS_VALUE && *syntax_text(node, "attr") != '_' &&
               !may_be_unknown(place, node);
    return meaning.variable && meaning.variable->scope->kind == SCOPE_FUNCTION &&
           meaning.variable->definitions->len && definition_at(meaning.variable, 0)->statement;
}

// An argument that only reads is not worked out, as the text of a task or a time that varies would
// be refused for the sake of a log line. But what it reads must be there.
static void add_reads(Writer writer, Syntax *node, cJSON *effects) {
    SyntaxKind kind = syntax_kind(node);
    if (may_be_missing(writer.place, node))
        form_push(effects, translate_value(writer, node));
    else if (kind != AST_Lambda && kind != AST_IfExp && kind != AST_BoolOp && kind != AST_Compare)
        for (Syntax *child = node->child; child; child = child->next)
            add_reads(writer, child, effects);
}

// What evaluating the callee and the arguments does, since the call itself is not made.
static cJSON *translate_effects(Writer writer, const Syntax *call, bool waits) {
    cJSON *effects = cJSON_CreateArray();
    Syntax *owner = syntax_field(call, "func");
    while (syntax_kind(owner) == AST_Attribute)
        owner = syntax_field(owner, "value");
    if (syntax_has_effects(owner))
        form_push(effects, translate_value(writer, owner));
    SYNTAX_EACH (argument, call, "args")
        if (syntax_has_effects(argument) || syntax_contains(argument, AST_Subscript))
            form_push(effects, translate_value(writer, argument));
        else if (!waits)
            add_reads(writer, argument, effects);
    SYNTAX_EACH (keyword, call, "keywords")
        if (syntax_has_effects(keyword))
            form_push(effects, translate_field(writer, keyword, "value"));
        else if (!waits)
            add_reads(writer, keyword, effects);
    return effects;
}

static Writer writer_of(Writer writer, const Assumed *assumed) {
    return assumed->name ? writer_in(writer, assumed->remark.module->scope) : writer;
}

static cJSON *translate_part(Writer writer, const Assumed *assumed, Syntax *node) {
    Remark remark = assumed->remark;
    remark.node = node;
    return translate_setting(writer_of(writer, assumed), remark, "returns");
}

static const char *where_said(Writer writer, const Assumed *assumed) {
    return TEXT(writer, "%s:%u", assumed->remark.file->path, syntax_line(assumed->remark.node));
}

cJSON *translate_assumed_value(Writer writer, const Assumed *assumed, const Syntax *node) {
    import_assume(writer.place, node, "%s is what %s says", assumed->name,
                  where_said(writer, assumed));
    return translate_part(writer, assumed, assumed->returns);
}

static cJSON *translate_range(Writer writer, const Assumed *assumed) {
    cJSON *takes = translate_part(writer, assumed, assumed->takes);
    return cJSON_IsArray(takes) ? takes : FORM_LIST(takes, cJSON_Duplicate(takes, true));
}

static cJSON *translate_io(Writer writer, const Assumed *assumed, const char *label,
                           cJSON *result) {
    cJSON *io = form_named("io", label);
    if (assumed && (assumed->takes || assumed->never_suspends))
        form_with(io, "takes",
                  assumed->takes ? translate_range(writer, assumed) : cJSON_CreateNull());
    cJSON *classes = cJSON_CreateArray();
    for (guint i = 0; assumed && assumed->raises && i < assumed->raises->len; i++)
        form_push(classes,
                  translate_exception_type(writer_of(writer, assumed), assumed->raises->pdata[i]));
    return form_with_any(form_with(io, "returns", result), "raises", classes);
}

// A plain call blocks for as long as it takes.
static cJSON *translate_marker(Writer writer, const Assumed *assumed, const char *label,
                               cJSON *result) {
    cJSON *parts = FORM_LIST(form_new("mark", form_string(label)));
    if (assumed && assumed->takes)
        form_push(parts, form_new("busy", form_new("between", translate_range(writer, assumed))));
    if (assumed && assumed->raises && assumed->raises->len) {
        cJSON *endings = FORM_LIST(cJSON_CreateNull());
        for (guint i = 0; i < assumed->raises->len; i++)
            form_push(endings,
                      translate_raising(writer, translate_value(writer_of(writer, assumed),
                                                                assumed->raises->pdata[i])));
        form_push(parts, form_new("choose", endings));
    }
    // Each part before the result gives None.
    return form_new("or", form_push(parts, result));
}

cJSON *translate_unknown_call(Writer writer, Syntax *call, cJSON *result) {
    const Syntax *callee = syntax_field(call, "func");
    const Assumed *assumed = directives_applied(writer.place.importer, call);
    if (!assumed && !is_surely_unknown(writer.place, callee))
        return NULL;
    const char *label = importer_label(writer.place.importer, callee);
    bool waits = syntax_has(call, FACT_AWAITED) || (assumed && assumed->never_suspends);
    if (assumed) {
        import_assume(writer.place, call, "%s does what %s says, and nothing else", label,
                      where_said(writer, assumed));
    } else {
        import_assume(writer.place, call,
                      waits ? "%s is unknown: it takes 1 ms or any time longer, can be cancelled, "
                              "and raises nothing"
                            : "%s is unknown: its call is only a marker in the trace",
                      label);
    }
    check_arguments(writer.place, call, label);
    if (!assumed) {
        cJSON *function =
            form_builtin_call(waits ? "cancelsim.awaited" : "cancelsim.called",
                              FORM_LIST(translate_field(writer, call, "func"), form_string(label)));
        return form_assumed(form_apply(function, translate_arguments(writer, call)));
    }
    cJSON *effects = translate_effects(writer, call, waits);
    if (!result)
        result = assumed->returns ? translate_part(writer, assumed, assumed->returns)
                                  : form_unknown(TEXT(writer, "%s()", label));
    cJSON *form = waits ? translate_io(writer, assumed, label, result)
                        : translate_marker(writer, assumed, label, result);
    return form_assumed(form_after(effects, form));
}

cJSON *translate_await(Writer writer, Syntax *node) {
    Syntax *operand = syntax_field(node, "value");
    bool is_call = syntax_kind(operand) == AST_Call;
    bool is_unknown =
        may_be_unknown(writer.place, is_call ? syntax_field(operand, "func") : operand);
    writer.translation->await_count++;
    writer.translation->unknown_await_count +=
        is_unknown || directives_applied(writer.place.importer, operand);
    if (is_unknown && !is_call)
        import_assume(writer.place, node,
                      "where %s is unknown, awaiting it takes 1 ms or any time longer",
                      importer_label(writer.place.importer, operand));
    return form_new("await", form_operand(translate_value(writer, operand)));
}
