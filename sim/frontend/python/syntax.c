#include "frontend/python/syntax.h"

uint32_t syntax_count(const Syntax *list) {
    uint32_t count = 0;
    SYNTAX_EACH (item, list)
        count++;
    return count;
}

const Syntax *syntax_last(const Syntax *list) {
    while (list && list->next)
        list = list->next;
    return list;
}

const Syntax *syntax_find(const Syntax *list, SyntaxKind kind) {
    while (list && list->kind != kind)
        list = list->next;
    return list;
}

bool syntax_list_has(const Syntax *list, Content contents) {
    while (list && !syntax_has(list, contents))
        list = list->next;
    return list != NULL;
}

const Syntax *syntax_keyword(const Syntax *call, const char *name) {
    SYNTAX_EACH (keyword, call ? call->keywords : NULL)
        if (strcmp(keyword->name, name) == 0)
            return keyword->value;
    return NULL;
}

bool is_private_name(const char *name) {
    return name[0] == '_' && name[1] == '_' && !g_str_has_suffix(name, "__");
}

void syntax_write_label(const Syntax *node, GString *out) {
    static const char *const suffixes[SYNTAX_KIND_COUNT] = {
        [AST_Attribute] = ".", [AST_Call] = "()",    [AST_Subscript] = "[...]",
        [AST_Await] = "",      [AST_NamedExpr] = "",
    };
    if (suffixes[node->kind]) {
        syntax_write_label(node->value, out);
        g_string_append(out, suffixes[node->kind]);
    }
    g_string_append(out, suffixes[node->kind] || node->kind == AST_Name ? node->name : "(...)");
}
