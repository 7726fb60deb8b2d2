#include "frontend/python/class_traits.h"

// Bases may name one another in a circle, in a program that could never run.
enum {
    MAX_ANCESTORS = 64
};

bool is_type_only(Env env, const Syntax *node) {
    while (syntax_is(node, AST_Subscript) || syntax_is(node, AST_Call))
        node = node->value;
    return meaning_is(meaning_of(env, node), TREAT_TYPE);
}

const Syntax *without_type_arguments(const Syntax *base) {
    return base->kind == AST_Subscript ? base->value : base;
}

bool is_decorated_with(Env env, const Syntax *statement, const char *dotted) {
    SYNTAX_EACH (decorator, statement->decorators)
        if (strcmp(outside_name_of(env, decorator), dotted) == 0)
            return true;
    return false;
}

static bool holds_within(Env env, const Syntax *statement, ClassTest *test, uint32_t *budget) {
    if (test(env, statement))
        return true;
    SYNTAX_EACH (base, statement->items) {
        const Scope *parent = meaning_definition(env, without_type_arguments(base));
        if (!parent || parent->kind != SCOPE_CLASS || *budget == 0)
            continue;
        --*budget;
        if (holds_within(env_in(env, parent->parent), parent->node, test, budget))
            return true;
    }
    return false;
}

bool class_or_base(Env env, const Syntax *statement, ClassTest *test) {
    return holds_within(env, statement, test, &(uint32_t){MAX_ANCESTORS});
}

static bool has_base_in(Env env, const Syntax *statement, const char *prefix) {
    SYNTAX_EACH (base, statement->items)
        if (g_str_has_prefix(outside_name_of(env, base), prefix))
            return true;
    return false;
}

static bool defines(const Syntax *statement, const char *method) {
    SYNTAX_EACH (member, statement->body)
        if (syntax_is_named(member, AST_FunctionDef, method))
            return true;
    return false;
}

static bool has_enum_base(Env env, const Syntax *statement) {
    return has_base_in(env, statement, "enum.");
}

bool class_is_enum(Env env, const Syntax *statement) {
    return class_or_base(env, statement, has_enum_base);
}

static bool has_asyncio_base(Env env, const Syntax *statement) {
    SYNTAX_EACH (base, statement->items) {
        Meaning meaning = meaning_of(env, without_type_arguments(base));
        if (meaning_is(meaning, TREAT_BUILTIN) && g_str_has_prefix(meaning.name, "asyncio."))
            return true;
    }
    return false;
}

bool class_extends_asyncio(Env env, const Syntax *statement) {
    return class_or_base(env, statement, has_asyncio_base);
}

bool class_needs_annotations(Env env, const Syntax *statement) {
    return statement->decorators || has_base_in(env, statement, "typing.NamedTuple") ||
           class_is_watched(env, statement);
}

static bool has_own_metaclass(Env env, const Syntax *statement) {
    return !in_model(env) && meaning_definition(env, syntax_keyword(statement, "metaclass"));
}

static bool watches_subclasses(Env env, const Syntax *statement) {
    return has_own_metaclass(env, statement) ||
           (!in_model(env) && defines(statement, "__init_subclass__"));
}

bool class_is_watched(Env env, const Syntax *statement) {
    return class_or_base(env, statement, watches_subclasses);
}

static bool has_key_hook(Env env, const Syntax *statement) {
    const Scope *metaclass = meaning_definition(env, syntax_keyword(statement, "metaclass"));
    return has_enum_base(env, statement) || defines(statement, "__class_getitem__") ||
           (metaclass && defines(metaclass->node, "__getitem__"));
}

bool class_takes_keys(Env env, const Syntax *statement) {
    return class_or_base(env, statement, has_key_hook);
}

bool lists_members_of_class(Env env, const Syntax *node) {
    const Syntax *owner = syntax_is_named(node, AST_Attribute, "__dict__")         ? node->value
                          : syntax_is_named(syntax_callee(node), AST_Name, "vars") ? node->items
                                                                                   : NULL;
    return owner && (syntax_is_named(owner, AST_Name, "cls") ||
                     syntax_is_named(owner, AST_Attribute, "__class__") ||
                     syntax_is_named(syntax_callee(owner), AST_Name, "type") ||
                     meaning_definition(env, owner));
}
