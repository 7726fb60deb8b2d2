// What a program puts in the place of a module's function, by assignment or as a test's patch does.
#include "frontend/python/lower.h"

static Syntax *syntax_like(Importer *importer, const Syntax *place, SyntaxKind kind,
                           const char *name) {
    Syntax *node = IMPORTER_NEW(importer, Syntax);
    *node = (Syntax){.kind = kind,
                     .size = 1,
                     .line = place->line,
                     .column = place->column,
                     .end_line = place->end_line,
                     .name = name};
    return node;
}

Syntax *syntax_of_path(Importer *importer, const Syntax *place, const char *dotted,
                       bool is_absolute) {
    const char *dot = strrchr(dotted, '.');
    Syntax *node =
        syntax_like(importer, place, dot ? AST_Attribute : AST_Name, last_component(dotted));
    node->number = is_absolute;
    node->value =
        dot ? syntax_of_path(importer, place, text_before(importer, dotted, dot), is_absolute)
            : NULL;
    return node;
}

Syntax *syntax_of_attribute(Importer *importer, const Syntax *owner, const char *name) {
    Syntax *attribute = syntax_like(importer, owner, AST_Attribute, name);
    attribute->value = owner;
    return attribute;
}

static bool is_patcher(Env env, const Syntax *callee) {
    if (!same_text(syntax_last_name(callee), "patch"))
        return false;
    return g_str_has_suffix(outside_name_of(env, callee), "mock.patch") ||
           (callee->value && g_str_has_suffix(syntax_last_name(callee->value), "mocker"));
}

// The text of a literal, of a constant, of a module's name or of such parts joined; else NULL.
static const char *constant_text(Env env, const Syntax *node, uint32_t depth) {
    enum {
        MAX_DEPTH = 8
    };
    if (!node || depth > MAX_DEPTH || syntax_string(node))
        return syntax_string(node);
    if (node->kind == AST_FormattedValue)
        return node->second || node->number ? NULL : constant_text(env, node->value, depth + 1);
    if (node->kind == AST_JoinedStr || (node->kind == AST_BinOp && node->op == OPERATOR_ADD)) {
        const char *text = "";
        SYNTAX_CHILDREN (part, node) {
            const char *more = text ? constant_text(env, part, depth + 1) : NULL;
            text = more ? joined(env.importer, text, more, NULL) : NULL;
        }
        return text;
    }
    if (same_text(syntax_last_name(node), "__name__")) {
        const Module *module =
            node->value ? meaning_of(env, node->value).module : env.scope->module;
        return module ? module->name : NULL;
    }
    const Definition *definition = variable_definition(meaning_of(env, node).variable);
    return definition && definition->statement && !definition->is_part
               ? constant_text(env_in(env, definition->scope), definition->value, depth + 1)
               : NULL;
}

static bool patches_several(Env env, const Syntax *call) {
    return !in_model(env) && syntax_is_named(call->value, AST_Attribute, "multiple") &&
           is_patcher(env, call->value->value);
}

static const Syntax *with_target_resolved(Env env, const Syntax *call) {
    const char *path = constant_text(env, call->items, 0);
    if (!path)
        return call;
    Syntax *resolved = syntax_like(env.importer, call, AST_Call, "");
    resolved->value = call->value;
    resolved->items = syntax_of_path(env.importer, call->items, path, true);
    resolved->keywords = call->keywords;
    return resolved;
}

const Syntax *with_owner_resolved(Env env, const Syntax *call) {
    Importer *importer = env.importer;
    if (patches_several(env, call))
        return with_target_resolved(env, call);
    bool is_patch = !in_model(env) && is_patcher(env, call->value);
    bool is_setter = !in_model(env) && syntax_is_named(call->value, AST_Attribute, "setattr") &&
                     syntax_count(call->items) == 2;
    const char *path = is_patch || is_setter ? constant_text(env, call->items, 0) : NULL;
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (!dot)
        return call;
    Syntax *owner = syntax_of_path(importer, call->items, text_before(importer, path, dot), true);
    Syntax *name = syntax_like(importer, call->items, AST_Str, dot + 1);
    Syntax *resolved = syntax_like(importer, call, AST_Call, "");
    owner->next = name;
    name->next = call->items->next;
    resolved->value = is_patch ? syntax_of_attribute(importer, call->value, "object") : call->value;
    resolved->items = owner;
    resolved->keywords = call->keywords;
    return resolved;
}

// The Attribute that a node assigns or has a patcher assign, or NULL.
static const Syntax *replaced_by(Env env, const Syntax *node) {
    static const char *const patchers[] = {"object", "setattr", "spy", NULL};
    if (node->kind != AST_Call)
        return node->kind == AST_Attribute && node->is_stored ? node : NULL;
    SYNTAX_EACH (keyword, patches_several(env, node) ? node->keywords : NULL) {
        g_hash_table_add(env.importer->patched, (char *)keyword->name);
        reach_attribute(env.importer, keyword->name);
    }
    node = with_owner_resolved(env, node);
    const Syntax *owner = node->items;
    if (!syntax_is_reference(owner) || !syntax_string(owner->next) ||
        !g_strv_contains(patchers, syntax_last_name(node->value)))
        return NULL;
    g_hash_table_add(env.importer->patched, (char *)owner->next->name);
    g_hash_table_add(env.importer->stored, (char *)owner->next->name);
    return syntax_of_attribute(env.importer, owner, owner->next->name);
}

// A function of asyncio's, or any other that is modelled, becomes a variable that starts as it.
void note_replacements(Module *module) {
    Importer *importer = module->importer;
    Env env = env_of(module->scope);
    SYNTAX_WITHIN (node, module->scope->node) {
        const Syntax *target = replaced_by(env, node);
        const Syntax *root = target;
        while (syntax_is(root, AST_Attribute))
            root = root->value;
        if (!syntax_is(root, AST_Name) || !(root->number || scope_own(env.scope, root->name) ||
                                            name_is_reserved_module(root->name)))
            continue;
        Meaning meaning = meaning_of(env, target);
        if (meaning.kind != MEANS_OUTSIDE || !name_has_own_row(meaning.name) ||
            meaning_is(meaning, TREAT_UNKNOWN))
            continue;
        Variable *variable = scope_add_variable(importer->main->scope, meaning.name);
        variable_define(variable, (Definition){.scope = env.scope, .node = target});
        variable->replaces = memcpy(IMPORTER_NEW(importer, Meaning), &meaning, sizeof meaning);
        g_hash_table_insert(importer->patches, (char *)meaning.name, variable);
        list_add(importer,
                 list_named(importer, importer->replaced,
                            text_before(importer, meaning.name, strrchr(meaning.name, '.'))),
                 variable);
        reach_meanings(env, node, (Meanings){{meaning}, 1});
        reach_model(env, node, "namespaces.Module");
    }
}
