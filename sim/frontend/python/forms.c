#include "frontend/python/forms.h"

#include <inttypes.h>

cJSON *form_with(cJSON *form, const char *key, cJSON *value) {
    if (value)
        cJSON_AddItemToObject(form, key, value);
    return form;
}

cJSON *form_with_any(cJSON *form, const char *key, cJSON *list) {
    if (list && list->child)
        return form_with(form, key, list);
    cJSON_Delete(list);
    return form;
}

cJSON *form_with_name(cJSON *form, const char *key, const char *name) {
    return form_with(form, key, cJSON_CreateString(name));
}

cJSON *form_new(const char *key, cJSON *value) {
    return form_with(cJSON_CreateObject(), key, value);
}

cJSON *form_if_any(const char *key, cJSON *list) {
    if (list->child)
        return form_new(key, list);
    cJSON_Delete(list);
    return NULL;
}

cJSON *form_named(const char *key, const char *name) {
    return form_new(key, cJSON_CreateString(name));
}

const char *form_key(const cJSON *form) {
    return cJSON_IsObject(form) && form->child ? form->child->string : "";
}

cJSON *form_push(cJSON *list, cJSON *item) {
    if (item)
        cJSON_AddItemToArray(list, item);
    return list;
}

cJSON *form_extend(cJSON *list, cJSON *more) {
    while (more->child)
        form_push(list, cJSON_DetachItemViaPointer(more, more->child));
    cJSON_Delete(more);
    return list;
}

cJSON *form_take_first(cJSON *list) {
    cJSON *first = list->child ? cJSON_DetachItemViaPointer(list, list->child) : cJSON_CreateNull();
    cJSON_Delete(list);
    return first;
}

cJSON *form_list_of(cJSON *const *items, size_t count) {
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++)
        form_push(list, items[i]);
    return list;
}

cJSON *form_string(const char *text) {
    return *text == '$' ? form_variable(text) : cJSON_CreateString(text);
}

cJSON *form_integer(int64_t integer) {
    g_autofree char *digits = g_strdup_printf("%" PRId64, integer);
    return cJSON_CreateRaw(digits);
}

cJSON *form_variable(const char *name) {
    g_autofree char *text = g_strconcat("$", name, NULL);
    return cJSON_CreateString(text);
}

cJSON *form_operation(const char *spelling, cJSON *left, cJSON *right) {
    return form_new(spelling, FORM_LIST(left, right));
}

cJSON *form_attribute(cJSON *object, const char *name) {
    return form_with(form_named("attribute", name), "of", object);
}

cJSON *form_index(cJSON *container, cJSON *key) {
    return form_with(form_new("index", container), "at", key);
}

cJSON *form_method(cJSON *object, const char *name, cJSON *arguments) {
    return form_with_any(form_with(form_named("method", name), "of", object), "args", arguments);
}

cJSON *form_apply(cJSON *function, cJSON *arguments) {
    return form_with_any(form_new("apply", form_operand(function)), "args", arguments);
}

cJSON *form_builtin_call(const char *name, cJSON *arguments) {
    // A bare name would first be taken for one of the user's functions; a dotted one cannot be.
    cJSON *function = strchr(name, '.') ? cJSON_CreateString(name) : form_named("builtin", name);
    return form_with_any(form_new("apply", function), "args", arguments);
}

cJSON *form_conditional(cJSON *test, cJSON *then, cJSON *otherwise) {
    return form_with(form_with(form_new("conditional", test), "then", then), "else", otherwise);
}

cJSON *form_let(cJSON *target, cJSON *value) {
    return form_with(form_new("let", target), "value", value);
}

cJSON *form_bind(const char *name, cJSON *value) {
    return form_with(form_named("bind", name), "value", value);
}

cJSON *form_if(cJSON *test, cJSON *then, cJSON *otherwise) {
    return form_with_any(form_with(form_new("if", test), "then", then), "else", otherwise);
}

cJSON *form_after(cJSON *effects, cJSON *value) {
    if (effects->child)
        return form_index(form_new("tuple", form_push(effects, value)), form_integer(-1));
    cJSON_Delete(effects);
    return value;
}

cJSON *form_operand(cJSON *value) {
    const char *text = cJSON_GetStringValue(value);
    bool is_variable = text && text[0] == '$' && text[1] != '$';
    return is_variable || cJSON_IsObject(value) ? value : form_new("eval", value);
}

cJSON *form_runtimes(RuntimeSet runtimes) {
    cJSON *names = cJSON_CreateArray();
    if ((runtimes & ON_CPYTHON) == ON_CPYTHON) {
        form_push(names, cJSON_CreateString("cpython"));
        runtimes &= ~(RuntimeSet)ON_CPYTHON;
    }
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (runtimes & runtime_bit(id))
            form_push(names, cJSON_CreateString(runtime_name(id)));
    return names;
}

cJSON *form_runs_on(RuntimeSet runtimes) {
    return runtimes ? form_new("runs_on", form_runtimes(runtimes)) : cJSON_CreateFalse();
}

enum {
    LINE_WIDTH = 110,
    DEEPEST_INDENT = 60,
};

// What is left of `room` once the form is written on one line. It stops counting below zero.
static long room_after(const cJSON *form, long room) {
    room -= 2 + (form->valuestring ? (long)strnlen(form->valuestring, LINE_WIDTH) : 2);
    for (const cJSON *item = form->child; item && room >= 0; item = item->next)
        room = room_after(item, room - (cJSON_IsObject(form) ? (long)strlen(item->string) + 4 : 0));
    return room;
}

static void write_scalar(const cJSON *form, GString *out) {
    char *text = cJSON_PrintUnformatted(form);
    g_string_append(out, text);
    cJSON_free(text);
}

static void write_break(int indent, GString *out) {
    g_string_append_printf(out, "\n%*s", MIN(indent, DEEPEST_INDENT), "");
}

// An object's keys share a line while they fit. A list that does not fit has an item on each line.
static void write_form(const cJSON *form, int indent, GString *out) {
    bool is_object = cJSON_IsObject(form);
    if (!is_object && !cJSON_IsArray(form)) {
        write_scalar(form, out);
        return;
    }
    bool fits = room_after(form, LINE_WIDTH - MIN(indent, DEEPEST_INDENT)) >= 0;
    bool is_spread = !fits && (!is_object || indent <= 2);
    long room = LINE_WIDTH - MIN(indent, DEEPEST_INDENT);
    g_string_append_c(out, is_object ? '{' : '[');
    for (const cJSON *item = form->child; item; item = item->next) {
        bool is_first = item == form->child;
        room = room_after(item, room - (is_object ? (long)strlen(item->string) + 4 : 0));
        g_string_append(out, is_first ? "" : ",");
        if (is_spread) {
            write_break(indent + 2, out);
        } else if (!is_first && !fits && room < 0) {
            write_break(indent + 1, out);
            room = room_after(item, LINE_WIDTH - indent - (long)strlen(item->string));
        } else if (!is_first) {
            g_string_append_c(out, ' ');
        }
        if (is_object) {
            write_scalar(&(cJSON){.type = cJSON_String, .valuestring = item->string}, out);
            g_string_append(out, ": ");
        }
        write_form(item, indent + (is_spread || cJSON_IsObject(item) ? 2 : 1), out);
    }
    if (is_spread && is_object)
        write_break(indent, out);
    g_string_append_c(out, is_object ? '}' : ']');
}

void form_write(const cJSON *form, GString *out) {
    write_form(form, 0, out);
    g_string_append_c(out, '\n');
}
