// Constants, f-strings, and values that are settled for each runtime.
#include "frontend/python/translate.h"

static cJSON *translate_bytes(const Syntax *node) {
    g_autoptr(GString) text = g_string_new(NULL);
    SYNTAX_EACH (byte, node, "value") {
        if (byte->valueint <= 0 || byte->valueint > '~')
            return form_new("bytes", cJSON_Duplicate(syntax_field(node, "value"), true));
        g_string_append_c(text, (char)byte->valueint);
    }
    return form_named("bytes", text->str);
}

// The dump splits a string at each NUL, which a scenario's strings cannot hold.
static cJSON *translate_split_string(const Syntax *node) {
    cJSON *parts = cJSON_CreateArray();
    SYNTAX_EACH (part, node, "value")
        form_push(parts, form_string(cJSON_IsString(part) ? part->valuestring : ""));
    return form_method(form_builtin_call("chr", FORM_LIST(form_integer(0))), "join",
                       FORM_LIST(parts));
}

cJSON *translate_constant(Writer writer, const Syntax *node) {
    const char *value = syntax_text(node, "value");
    if (syntax_is(node, "type", "str"))
        return syntax_string(node) ? form_string(value) : translate_split_string(node);
    if (syntax_is(node, "type", "bytes"))
        return translate_bytes(node);
    if (syntax_is(node, "type", "bool"))
        return cJSON_CreateBool(strcmp(value, "True") == 0);
    if (syntax_is(node, "type", "NoneType"))
        return cJSON_CreateNull();
    if (syntax_is(node, "type", "ellipsis"))
        return form_named("builtin", "Ellipsis");
    if (strcmp(value, "inf") == 0)
        return form_named("float", value);
    if (g_ascii_isdigit(*value))
        return cJSON_CreateRaw(value);
    return translate_refusal(
        writer, node,
        "this constant cannot be modelled: integers have 62 bits, and there are "
        "no complex numbers or lone surrogates");
}

cJSON *translate_format(Writer writer, const Syntax *node) {
    cJSON *parts = cJSON_CreateArray();
    SYNTAX_EACH (part, node, "values") {
        if (syntax_kind(part) != AST_FormattedValue) {
            form_push(parts, translate_value(writer, part));
            continue;
        }
        int conversion = syntax_integer(part, "conversion");
        Syntax *spec = syntax_field(part, "format_spec");
        cJSON *value = conversion == 'a' ? translate_refusal(writer, node, "!a cannot be modelled")
                                         : translate_field(writer, part, "value");
        if (conversion == 'r' || conversion == 's' || spec) {
            value = form_with(form_new("field", value), "spec", translate_optional(writer, spec));
            if (conversion == 'r' || conversion == 's')
                form_with_name(value, "conversion", conversion == 'r' ? "r" : "s");
        }
        form_push(parts, value);
    }
    bool is_plain =
        parts->child && !parts->child->next && syntax_string(syntax_first(node, "values"));
    return is_plain ? form_take_first(parts) : form_new("format", parts);
}

static cJSON *form_settled(Settled value) {
    if (value.kind == SETTLED_TEXT)
        return form_string(value.text);
    if (value.kind == SETTLED_BOOLEAN)
        return cJSON_CreateBool(value.integer != 0);
    if (value.kind != SETTLED_NUMBERS)
        return value.kind == SETTLED_INTEGER ? form_integer(value.integer) : cJSON_CreateNull();
    cJSON *parts = cJSON_CreateArray();
    for (uint32_t i = 0; i < value.count; i++)
        form_push(parts, i == 3 ? form_string("final") : form_integer(value.numbers[i]));
    return form_new("tuple", parts);
}

cJSON *translate_settled(Writer writer, const Syntax *node) {
    Settled values[RUNTIME_COUNT];
    for (RuntimeId runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (!(writer.place.live & runtime_bit(runtime)))
            continue;
        values[runtime] = settle(writer.place.scope, node, runtime);
        if (values[runtime].kind == SETTLED_NOT || values[runtime].kind == SETTLED_OBJECT)
            return NULL;
    }
    cJSON *value = NULL;
    for (RuntimeId runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        if (!(writer.place.live & runtime_bit(runtime)))
            continue;
        cJSON *here = form_settled(values[runtime]);
        RuntimeSet onwards = ON_ALL & ~(runtime_bit(runtime) - 1);
        if (value &&
            cJSON_Compare(here, syntax_field(value, "then") ? syntax_field(value, "then") : value,
                          true))
            cJSON_Delete(here);
        else
            value = value ? form_conditional(form_runs_on(onwards), here, value) : here;
    }
    return value;
}
