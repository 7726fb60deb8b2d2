// Starting the event loop, which only the scenario's script can do. A plain function that does it
// becomes part of the script.
#include "frontend/python/translate.h"

enum {
    MAX_INLINED_DEPTH = 4
};

static bool is_loop_method(const Syntax *callee) {
    return syntax_is(callee, "attr", "run_until_complete") ||
           syntax_is(callee, "attr", "run_forever");
}

static bool starts_within(Place place, Syntax *node, uint32_t depth);

static bool function_starts(Place place, Scope *function, uint32_t depth) {
    if (!function || syntax_kind(function->node) != AST_FunctionDef ||
        function->module != place.importer->main || function->parent->kind > SCOPE_CLASS)
        return false;
    if (!function->starts_loop && depth < MAX_INLINED_DEPTH) {
        function->starts_loop = VERDICT_NO;
        if (starts_within(place_in(place, function), syntax_field(function->node, "body"),
                          depth + 1))
            function->starts_loop = VERDICT_YES;
    }
    return function->starts_loop == VERDICT_YES;
}

// The function that a callee names; or the method, if just one class of the script has such a one.
static Scope *function_called(Place place, const Syntax *callee) {
    if (meaning_of(place, callee).kind != MEANS_VALUE || syntax_kind(callee) != AST_Attribute)
        return meaning_definition(place, callee);
    const GPtrArray *methods =
        g_hash_table_lookup(place.importer->methods, syntax_text(callee, "attr"));
    Scope *found = NULL;
    // A class with private names may have been written out once for each kind of runtime.
    for (guint i = 0; methods && i < methods->len; i++) {
        Scope *method = methods->pdata[i];
        if (syntax_line(method->node) != syntax_line(((Scope *)methods->pdata[0])->node))
            return NULL;
        if (!found || syntax_live(method->node) & place.live)
            found = method;
    }
    return found;
}

static bool starts_within(Place place, Syntax *node, uint32_t depth) {
    if (!node || syntax_is_function(node) || syntax_kind(node) == AST_Lambda ||
        syntax_kind(node) == AST_ClassDef)
        return false;
    const Syntax *callee = syntax_field(node, "func");
    if (callee && ((is_loop_method(callee) && !function_called(place, callee)) ||
                   meaning_is(meaning_of(place, callee), TREAT_RUN) ||
                   function_starts(place, function_called(place, callee), depth)))
        return true;
    for (Syntax *child = node->child; child; child = child->next)
        if (child->child && starts_within(place, child, depth))
            return true;
    return false;
}

bool starts_loop(Place place, Syntax *node) {
    return syntax_is_function(node) ? function_starts(place, scope_opened_by(place.scope, node), 0)
                                    : starts_within(place, node, 0);
}

cJSON *translate_run(Writer writer, Syntax *call) {
    const Syntax *callee = syntax_field(call, "func");
    bool is_method = is_loop_method(callee) && !function_called(writer.place, callee);
    bool is_function = function_starts(writer.place, function_called(writer.place, callee), 0);
    if (!is_method && !meaning_is(meaning_of(writer.place, callee), TREAT_RUN) && !is_function)
        return NULL;
    if (!writer.body->is_script || is_function)
        return translate_refusal(
            writer, call,
            "the event loop can be started only at the top level of the file that is "
            "run, or in a plain function called there; name a coroutine with --entry");
    Syntax *main =
        syntax_first(call, "args") ? syntax_first(call, "args") : syntax_keyword(call, "main");
    if (is_method)
        return NULL;
    if (syntax_keyword(call, "loop_factory"))
        import_assume(writer.place, call, "the loop is asyncio's own");
    if (!main)
        return translate_failure(writer, "TypeError", "run() needs a coroutine");
    return form_new("run", form_operand(translate_value(writer, main)));
}

static bool bind_parameters(Writer writer, const Syntax *call, Writer inside, cJSON *steps) {
    const Scope *function = inside.place.scope;
    const Syntax *signature = syntax_field(function->node, "args");
    g_autoptr(GPtrArray) parameters = positional_parameters(function->node);
    int required = (int)parameters->len - syntax_count(signature, "defaults");
    if (syntax_field(signature, "vararg") || syntax_field(signature, "kwarg") ||
        syntax_first(signature, "kwonlyargs") || syntax_contains(call, AST_Starred))
        return false;
    for (int i = 0; i < (int)parameters->len; i++) {
        const char *name = syntax_text(parameters->pdata[i], "arg");
        int place = i - (function->parent->kind == SCOPE_CLASS);
        Syntax *given = place < 0 ? syntax_field(syntax_field(call, "func"), "value")
                                  : cJSON_GetArrayItem(syntax_field(call, "args"), place);
        given = given ? given : syntax_keyword(call, name);
        Syntax *initial = cJSON_GetArrayItem(syntax_field(signature, "defaults"), i - required);
        if (!given && !initial)
            return false;
        cJSON *value = given ? translate_value(writer, given)
                             : translate_value(writer_in(writer, function->parent), initial);
        add_step(writer, call, form_let(translate_store(inside, scope_own(function, name)), value),
                 steps);
    }
    return true;
}

const char *translate_inlined(Writer writer, Syntax *call, cJSON *steps) {
    Scope *function =
        writer.body->is_script ? function_called(writer.place, syntax_field(call, "func")) : NULL;
    if (!function_starts(writer.place, function, 0) || function->inlined ||
        syntax_first(function->node, "decorator_list"))
        return NULL;
    const char *name = syntax_text(function->node, "name");
    for (guint i = 0; i < function->own->len; i++) {
        Variable *variable = function->own->pdata[i];
        variable->spelling = TEXT(writer, "%s().%s", name, variable->name);
    }
    Writer inside = writer_in(writer, function);
    inside.result = TEXT(writer, "%s()", name);
    inside.loop_depth = 0;
    function->inlined = true;
    if (!bind_parameters(writer, call, inside, steps))
        return NULL;
    add_step(writer, call, form_let(cJSON_CreateString(inside.result), cJSON_CreateNull()), steps);
    cJSON *body = translate_block(inside, function->node, "body");
    function->inlined = false;
    // `return` leaves a loop that runs once.
    if (syntax_contains(syntax_field(function->node, "body"), AST_Return))
        add_step(writer, call, form_with(form_new("repeat", form_integer(1)), "do", body), steps);
    else
        form_extend(steps, body);
    return inside.result;
}
