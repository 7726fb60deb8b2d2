// if, loops, try and with.
#include "frontend/python/translate.h"

void translate_if(Writer writer, Syntax *node, cJSON *steps) {
    Syntax *test = syntax_field(node, "test");
    Truth truth = settle_truth(writer.place, test);
    cJSON *condition = translate_test(writer, test);
    cJSON *then = translate_block(writer_on(writer, ~truth.fails), node, "body");
    cJSON *otherwise = translate_block(writer_on(writer, ~truth.holds), node, "orelse");
    bool is_settled = (truth.holds | truth.fails) == writer.place.live;
    // Nothing hangs on a test at the top level that only chose between definitions left out.
    bool is_idle = !then->child && !otherwise->child &&
                   (is_settled || (writer.place.scope->kind == SCOPE_MODULE &&
                                   !writer.place.scope->module->whole));
    if (is_idle || (is_settled && (!truth.holds || !truth.fails))) {
        cJSON_Delete(condition);
        form_extend(form_extend(steps, then), otherwise);
    } else {
        add_step(writer, node, form_if(condition, then, otherwise), steps);
    }
}

cJSON *translate_for(Writer writer, const Syntax *node, bool is_async, cJSON *iterable,
                     cJSON *body) {
    const Syntax *source = syntax_field(node, "iter");
    if (may_be_unknown(writer.place, source))
        import_assume(writer.place, source, "where %s is unknown, it has up to two items%s",
                      importer_label(writer.place.importer, source),
                      is_async ? ", and each step takes 1 ms or any time longer" : "");
    cJSON *loop = form_new(is_async ? "async_for" : "for_each", form_operand(iterable));
    return form_with(form_with(loop, "as", translate_target(writer, syntax_field(node, "target"))),
                     "do", body);
}

void translate_loop(Writer writer, Syntax *node, cJSON *steps) {
    bool is_while = syntax_kind(node) == AST_While;
    cJSON *head = is_while ? translate_test(writer, syntax_field(node, "test"))
                           : translate_value(writer, syntax_field(node, "iter"));
    Writer inside = writer;
    inside.loop_depth++;
    cJSON *body = translate_block(inside, node, "body");
    cJSON *loop = is_while
                      ? form_with(form_new("while", head), "do", body)
                      : translate_for(writer, node, syntax_kind(node) == AST_AsyncFor, head, body);
    add_step(writer, node, form_with_any(loop, "else", translate_block(writer, node, "orelse")),
             steps);
}

cJSON *translate_exception_type(Writer writer, Syntax *node) {
    if (meaning_is(meaning_of(writer.place, node), TREAT_EXCEPTION) && *plain_builtin(writer, node))
        return cJSON_CreateString(plain_builtin(writer, node));
    if (syntax_kind(node) != AST_Tuple || !syntax_first(node, "elts") ||
        syntax_contains(node, AST_Starred))
        return form_operand(translate_value(writer, node));
    cJSON *types = cJSON_CreateArray();
    SYNTAX_EACH (item, node, "elts") {
        cJSON *type = translate_exception_type(writer, item);
        types = cJSON_IsArray(type) ? form_extend(types, type) : form_push(types, type);
    }
    return types;
}

static cJSON *translate_handlers(Writer writer, const Syntax *node) {
    cJSON *clauses = cJSON_CreateArray();
    SYNTAX_EACH (handler, node, "handlers") {
        Syntax *type = syntax_field(handler, "type");
        const char *name = syntax_text(handler, "name");
        cJSON *clause = cJSON_CreateObject();
        writer.line = syntax_line(handler);
        if (type && (writer.place.live & syntax_live(handler)))
            form_with(clause, "type", translate_exception_type(writer, type));
        else if (type)
            form_with(clause, "type", form_new("tuple", cJSON_CreateArray()));
        if (*name)
            form_with(clause, "as", translate_store(writer, variable_named(writer, name)));
        add_step(writer, handler, form_with(clause, "do", translate_block(writer, handler, "body")),
                 clauses);
    }
    return clauses;
}

// The tree has no node for the word `finally`, which is the last to begin a line before its block.
static void add_finally(Writer writer, const Syntax *node, cJSON *step) {
    const SourceFile *file = place_file(writer.place);
    form_with(step, "finally", translate_block(writer, node, "finalbody"));
    for (uint32_t line = syntax_line(syntax_first(node, "finalbody"));
         line > syntax_line(node) && line <= file->lines->len && !file->built_in; line--) {
        const char *text = source_file_line(file, line).bytes;
        size_t indent = strspn(text, " \t\f");
        if (g_str_has_prefix(text + indent, "finally") &&
            strchr(": \t", text[indent + strlen("finally")])) {
            form_with_name(step, "finally_source",
                           TEXT(writer, "%s:%u:%zu", file->path, line, indent + 1));
            with_allowance(writer, line, line, step);
            return;
        }
    }
}

void translate_try(Writer writer, Syntax *node, cJSON *steps) {
    if (syntax_has(node, FACT_SETTLED)) {
        RuntimeSet failing = 0;
        SYNTAX_EACH (handler, node, "handlers")
            failing |= syntax_live(handler);
        cJSON *own = translate_block(writer_on(writer, ~failing), node, "body");
        translate_statements(writer_on(writer, ~failing), node, "orelse", own);
        if (own->child && (failing & writer.place.live))
            add_step(writer, node, form_if(form_runs_on(ON_ALL & ~failing), own, NULL), steps);
        else
            form_extend(steps, own);
        SYNTAX_EACH (handler, node, "handlers")
            translate_statements(writer, handler, "body", steps);
        return;
    }
    cJSON *step = form_new("try", translate_block(writer, node, "body"));
    form_with_any(step, syntax_kind(node) == AST_TryStar ? "except_star" : "except",
                  translate_handlers(writer, node));
    form_with_any(step, "else", translate_block(writer, node, "orelse"));
    if (syntax_first(node, "finalbody"))
        add_finally(writer, node, step);
    add_step(writer, node, step, steps);
}

static cJSON *translate_manager(Writer writer, const Syntax *item, bool is_async) {
    Syntax *manager = syntax_field(item, "context_expr");
    Syntax *target = syntax_field(item, "optional_vars");
    const char *name = plain_builtin(writer, syntax_field(manager, "func"));
    int count = syntax_first(manager, "keywords") || syntax_contains(manager, AST_Starred)
                    ? -1
                    : syntax_count(manager, "args");
    if (may_be_unknown(writer.place, manager)) {
        const char *label = importer_label(writer.place.importer, manager);
        import_warn(
            writer.place.importer, place_file(writer.place), manager,
            "the unknown %s wraps this block, and may be a timeout; here it never cancels the "
            "block or swallows its errors. Define it in a driver to model that",
            label);
        import_assume(writer.place, manager, "where %s is unknown, it lets its block run%s", label,
                      is_async ? "; entering and leaving each take 1 ms or any time longer" : "");
    }
    if (is_async && strcmp(name, "asyncio.TaskGroup") == 0 && count == 0 &&
        syntax_kind(target) == AST_Name)
        return form_new("task_group", translate_target(writer, target));
    cJSON *step = is_async && strcmp(name, "asyncio.timeout") == 0 && count == 1
                      ? form_new("with_timeout",
                                 translate_duration(writer, syntax_first(manager, "args"), false))
                      : form_new(is_async ? "with" : "plain_with",
                                 form_operand(translate_value(writer, manager)));
    return form_with(step, "as", target ? translate_target(writer, target) : NULL);
}

void translate_with(Writer writer, Syntax *node, cJSON *steps) {
    SYNTAX_EACH (item, node, "items") {
        cJSON *inner = cJSON_CreateArray();
        cJSON *step = translate_manager(writer, item, syntax_kind(node) == AST_AsyncWith);
        add_step(writer, node, form_with(step, "do", inner), steps);
        steps = inner;
    }
    translate_statements(writer, node, "body", steps);
}
