#include "frontend/python/syntax.h"

// cJSON leaves an object's `valueint` unused, so it holds the kind and what is known of the node.
enum {
    KIND_MASK = 0xff,
    DEAD_SHIFT = 8,
    NEEDED_SHIFT = DEAD_SHIFT + RUNTIME_COUNT,
    FACT_SHIFT = NEEDED_SHIFT + RUNTIME_COUNT,
};

static const char *const kind_names[] = {"",
#define X(name) #name,
                                         SYNTAX_KINDS(X)
#undef X
};

static unsigned bits_of(const Syntax *node) {
    return cJSON_IsObject(node) ? (unsigned)node->valueint : 0;
}

static void set_bits(Syntax *node, unsigned bits) {
    if (cJSON_IsObject(node))
        node->valueint = (int)bits;
}

void syntax_prepare(Syntax *tree) {
    const char *name = syntax_text(tree, "_");
    for (unsigned kind = 1; *name && kind < G_N_ELEMENTS(kind_names); kind++)
        if (*name == *kind_names[kind] && strcmp(name, kind_names[kind]) == 0)
            set_bits(tree, kind);
    for (Syntax *child = tree->child; child; child = child->next)
        syntax_prepare(child);
}

Syntax *syntax_from_dotted(const char *dotted) {
    g_auto(GStrv) names = g_strsplit(*dotted ? dotted : "?", ".", 16);
    Syntax *chain = NULL;
    for (char **name = names; *name; name++) {
        Syntax *node = cJSON_CreateObject();
        set_bits(node, chain ? AST_Attribute : AST_Name);
        cJSON_AddStringToObject(node, chain ? "attr" : "id", *name);
        cJSON_AddStringToObject(node, "ctx", "Load");
        if (chain)
            cJSON_AddItemToObject(node, "value", chain);
        chain = node;
    }
    return chain;
}

SyntaxKind syntax_kind(const Syntax *node) {
    return (SyntaxKind)(bits_of(node) & KIND_MASK);
}

Syntax *syntax_field(const Syntax *node, const char *name) {
    return cJSON_IsObject(node) ? cJSON_GetObjectItemCaseSensitive(node, name) : NULL;
}

Syntax *syntax_first(const Syntax *node, const char *name) {
    const Syntax *list = syntax_field(node, name);
    return cJSON_IsArray(list) ? list->child : NULL;
}

int syntax_count(const Syntax *node, const char *name) {
    return syntax_first(node, name) ? cJSON_GetArraySize(syntax_field(node, name)) : 0;
}

const char *syntax_text(const Syntax *node, const char *name) {
    const char *text = cJSON_GetStringValue(syntax_field(node, name));
    return text ? text : "";
}

int syntax_integer(const Syntax *node, const char *name) {
    const Syntax *number = syntax_field(node, name);
    return cJSON_IsNumber(number) ? number->valueint : 0;
}

const char *syntax_string(const Syntax *node) {
    bool is_text = syntax_kind(node) == AST_Constant && syntax_is(node, "type", "str");
    return is_text ? cJSON_GetStringValue(syntax_field(node, "value")) : NULL;
}

Syntax *syntax_keyword(const Syntax *call, const char *name) {
    SYNTAX_EACH (keyword, call, "keywords")
        if (syntax_is(keyword, "arg", name))
            return syntax_field(keyword, "value");
    return NULL;
}

static uint32_t position(const Syntax *node, int index) {
    const Syntax *number = cJSON_GetArrayItem(syntax_field(node, "at"), index);
    return cJSON_IsNumber(number) ? (uint32_t)MAX(number->valueint, 0) : 0;
}

uint32_t syntax_line(const Syntax *node) {
    return position(node, 0);
}

uint32_t syntax_byte_column(const Syntax *node) {
    return position(node, 1);
}

uint32_t syntax_end_line(const Syntax *node) {
    return position(node, 2);
}

void syntax_write_label(const Syntax *node, GString *out) {
    switch (syntax_kind(node)) {
    case AST_Name:
        g_string_append(out, syntax_text(node, "id"));
        break;
    case AST_Attribute:
        syntax_write_label(syntax_field(node, "value"), out);
        g_string_append_printf(out, ".%s", syntax_text(node, "attr"));
        break;
    case AST_Call:
        syntax_write_label(syntax_field(node, "func"), out);
        g_string_append(out, "()");
        break;
    case AST_Subscript:
        syntax_write_label(syntax_field(node, "value"), out);
        g_string_append(out, "[...]");
        break;
    case AST_Await:
    case AST_NamedExpr:
        syntax_write_label(syntax_field(node, "value"), out);
        break;
    default:
        g_string_append(out, "(...)");
    }
}

const char *syntax_last_name(const Syntax *node) {
    return syntax_text(node, syntax_kind(node) == AST_Name ? "id" : "attr");
}

bool syntax_contains(const Syntax *node, SyntaxKind kind) {
    if (!node || syntax_kind(node) == kind)
        return node != NULL;
    if (syntax_is_function(node) || syntax_kind(node) == AST_Lambda)
        return false;
    for (const Syntax *child = node->child; child; child = child->next)
        if (syntax_contains(child, kind))
            return true;
    return false;
}

bool syntax_has_effects(const Syntax *node) {
    return syntax_contains(node, AST_Call) || syntax_contains(node, AST_Await) ||
           syntax_contains(node, AST_NamedExpr) || syntax_contains(node, AST_Yield) ||
           syntax_contains(node, AST_YieldFrom) || syntax_contains(node, AST_comprehension);
}

RuntimeSet syntax_live(const Syntax *node) {
    return ON_ALL & ~(bits_of(node) >> DEAD_SHIFT);
}

void syntax_set_live(Syntax *node, RuntimeSet live) {
    set_bits(node, bits_of(node) | (ON_ALL & ~live) << DEAD_SHIFT);
}

RuntimeSet syntax_needed(const Syntax *node) {
    return ON_ALL & bits_of(node) >> NEEDED_SHIFT;
}

void syntax_add_needed(Syntax *node, RuntimeSet needed) {
    set_bits(node, bits_of(node) | needed << NEEDED_SHIFT);
}

bool syntax_has(const Syntax *node, Fact fact) {
    return bits_of(node) >> FACT_SHIFT & fact;
}

void syntax_add(Syntax *node, unsigned facts) {
    set_bits(node, bits_of(node) | facts << FACT_SHIFT);
}
