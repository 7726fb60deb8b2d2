#include "frontend/python/class_traits.h"

// Bases may name one another in a circle, in a program that could never run.
enum {
    MAX_ANCESTORS = 64
};

bool is_type_only(Place place, const Syntax *node) {
    while (syntax_kind(node) == AST_Subscript || syntax_kind(node) == AST_Call)
        node = syntax_field(node, syntax_kind(node) == AST_Call ? "func" : "value");
    return meaning_is(meaning_of(place, node), TREAT_TYPE);
}

Syntax *without_type_arguments(Syntax *base) {
    return syntax_kind(base) == AST_Subscript ? syntax_field(base, "value") : base;
}

bool is_decorated_with(Place place, const Syntax *statement, const char *dotted) {
    SYNTAX_EACH (decorator, statement, "decorator_list")
        if (strcmp(outside_name_of(place, decorator), dotted) == 0)
            return true;
    return false;
}

typedef bool ClassTest(Place place, const Syntax *statement);

static bool holds_within(Place place, const Syntax *statement, ClassTest *test, uint32_t *budget) {
    if (test(place, statement))
        return true;
    SYNTAX_EACH (base, statement, "bases") {
        const Scope *parent = meaning_definition(place, without_type_arguments(base));
        if (!parent || parent->kind != SCOPE_CLASS || *budget == 0)
            continue;
        --*budget;
        if (holds_within(place_in(place, parent->parent), parent->node, test, budget))
            return true;
    }
    return false;
}

static bool holds_or_is_inherited(Place place, const Syntax *statement, ClassTest *test) {
    return holds_within(place, statement, test, &(uint32_t){MAX_ANCESTORS});
}

static bool has_base_in(Place place, const Syntax *statement, const char *prefix) {
    SYNTAX_EACH (base, statement, "bases")
        if (g_str_has_prefix(outside_name_of(place, base), prefix))
            return true;
    return false;
}

static bool defines(const Syntax *statement, const char *method) {
    SYNTAX_EACH (member, statement, "body")
        if (syntax_is(member, "name", method))
            return true;
    return false;
}

static bool has_enum_base(Place place, const Syntax *statement) {
    return has_base_in(place, statement, "enum.");
}

bool class_is_enum(Place place, const Syntax *statement) {
    return holds_or_is_inherited(place, statement, has_enum_base);
}

const char *enum_mixin(Place place, const Syntax *statement, const Syntax *base) {
    const char *name = outside_name_of(place, base);
    const char *model = strcmp(name, "int") == 0   ? "enums.Int"
                        : strcmp(name, "str") == 0 ? "enums.Str"
                                                   : NULL;
    return model && class_is_enum(place, statement) ? model : NULL;
}

bool class_needs_annotations(Place place, const Syntax *statement) {
    return syntax_first(statement, "decorator_list") ||
           has_base_in(place, statement, "typing.NamedTuple") || class_is_watched(place, statement);
}

static bool has_own_metaclass(Place place, const Syntax *statement) {
    return !place_file(place)->built_in &&
           meaning_definition(place, syntax_keyword(statement, "metaclass"));
}

static bool watches_subclasses(Place place, const Syntax *statement) {
    return has_own_metaclass(place, statement) ||
           (!place_file(place)->built_in && defines(statement, "__init_subclass__"));
}

bool class_is_watched(Place place, const Syntax *statement) {
    return holds_or_is_inherited(place, statement, watches_subclasses);
}

static bool has_key_hook(Place place, const Syntax *statement) {
    const Scope *metaclass = meaning_definition(place, syntax_keyword(statement, "metaclass"));
    return has_enum_base(place, statement) || defines(statement, "__class_getitem__") ||
           (metaclass && defines(metaclass->node, "__getitem__"));
}

bool class_takes_keys(Place place, const Syntax *statement) {
    return holds_or_is_inherited(place, statement, has_key_hook);
}

bool lists_members_of_class(Place place, const Syntax *node) {
    const Syntax *owner = syntax_is(node, "attr", "__dict__") ? syntax_field(node, "value")
                          : syntax_is(syntax_field(node, "func"), "id", "vars")
                              ? syntax_first(node, "args")
                              : NULL;
    return owner && (syntax_is(owner, "id", "cls") || syntax_is(owner, "attr", "__class__") ||
                     syntax_is(syntax_field(owner, "func"), "id", "type") ||
                     meaning_definition(place, owner));
}
