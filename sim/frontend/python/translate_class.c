// Classes. A body that only lists its members is written as such; any other runs as steps of the
// scope around it, on variables named after the class.
#include "frontend/python/translate.h"

static Variable *variable_of(const Scope *scope) {
    return scope_own(scope->parent, syntax_text(scope->node, "name"));
}

// Whether its methods can reach the class by its own name.
static bool keeps_its_name(const Scope *scope) {
    return scope->parent->kind == SCOPE_MODULE && variable_definition(variable_of(scope)) &&
           !syntax_first(scope->node, "decorator_list") &&
           !g_hash_table_contains(scope->module->importer->patched, variable_of(scope)->name);
}

static const char *cell_of(Writer writer, const Scope *scope) {
    return TEXT(writer, "<class %s at %u>", syntax_text(scope->node, "name"),
                syntax_line(scope->node));
}

cJSON *translate_own_class(Writer writer, const Syntax *node) {
    const Scope *scope = scope_class(writer.place.scope);
    if (!scope)
        return translate_refusal(writer, node, "super() or __class__ outside a method");
    return form_variable(keeps_its_name(scope) ? variable_of(scope)->spelling
                                               : cell_of(writer, scope));
}

static bool only_lists_members(const Scope *scope) {
    SYNTAX_EACH (statement, scope->node, "body") {
        SyntaxKind kind = syntax_kind(statement);
        bool is_plain =
            kind == AST_Pass || kind == AST_AnnAssign || syntax_is_function(statement) ||
            (kind == AST_Expr && syntax_kind(syntax_field(statement, "value")) == AST_Constant) ||
            (kind == AST_Assign && syntax_count(statement, "targets") == 1 &&
             syntax_kind(syntax_first(statement, "targets")) == AST_Name);
        if (!is_plain || syntax_contains(statement, AST_NamedExpr))
            return false;
    }
    for (guint i = 0; i < scope->own->len; i++)
        if (!variable_definition(scope->own->pdata[i]))
            return false;
    return !scope->members_are_read;
}

static RuntimeSet member_needed(const Variable *member) {
    RuntimeSet needed = 0;
    for (guint i = 0; i < member->definitions->len; i++) {
        const Syntax *statement = definition_at(member, i)->statement;
        needed = syntax_kind(statement) == AST_Delete ? 0 : needed | syntax_needed(statement);
    }
    return needed;
}

// A member under an `if` holds this until it is bound, and is taken out of the class if it still
// does.
static cJSON *form_unbound(void) {
    return form_named("builtin", "NotImplemented");
}

static bool may_stay_unbound(Writer writer, const Variable *member) {
    if (!(member_needed(member) & writer.place.live))
        return false;
    SYNTAX_EACH (statement, member->scope->node, "body")
        for (guint i = 0; i < member->definitions->len; i++)
            if (definition_at(member, i)->statement == statement &&
                !definition_at(member, i)->is_part)
                return false;
    return true;
}

static cJSON *without_unbound_members(Writer writer, const Scope *scope, cJSON *class,
                                      cJSON *steps) {
    const char *made = NULL;
    for (guint i = 0; i < scope->own->len; i++) {
        const Variable *member = scope->own->pdata[i];
        if (!may_stay_unbound(writer, member))
            continue;
        if (!made) {
            made = translate_temporary(writer);
            add_step(writer, scope->node, form_let(cJSON_CreateString(made), class), steps);
        }
        cJSON *removal = form_new("delete", form_attribute(form_variable(made), member->name));
        form_push(steps,
                  form_if(form_operation("is", form_variable(member->spelling), form_unbound()),
                          FORM_LIST(removal), NULL));
    }
    return made ? form_variable(made) : class;
}

static cJSON *translate_members(Writer writer, cJSON *steps) {
    const Scope *scope = writer.place.scope;
    bool is_listed = only_lists_members(scope);
    cJSON *members = cJSON_CreateObject();
    for (guint i = 0; i < scope->own->len; i++) {
        const Variable *member = scope->own->pdata[i];
        RuntimeSet needed = member_needed(member) & writer.place.live;
        // That a method is there may matter, though nothing calls it.
        if (!needed &&
            g_hash_table_contains(writer.place.importer->reach->required_methods, member->name))
            form_with(members, member->name, cJSON_CreateTrue());
        if (!needed)
            continue;
        const Definition *definition = definition_at(member, 0);
        if (!is_listed && may_stay_unbound(writer, member))
            form_push(steps, form_let(cJSON_CreateString(member->spelling), form_unbound()));
        form_with(members, member->name,
                  !is_listed ? form_variable(member->spelling)
                  : syntax_is_function(definition->node)
                      ? translate_function_value(writer, definition->node)
                      : translate_value(writer, definition->value));
    }
    if (!is_listed)
        translate_statements(writer, scope->node, "body", steps);
    return members;
}

static cJSON *translate_annotations(const Syntax *node, cJSON *(*form_of_text)(const char *)) {
    cJSON *entries = cJSON_CreateArray();
    SYNTAX_EACH (statement, node, "body")
        if (syntax_kind(statement) == AST_AnnAssign)
            form_push(entries,
                      FORM_LIST(form_string(syntax_text(syntax_field(statement, "target"), "id")),
                                form_of_text(syntax_text(statement, "annotation"))));
    return form_new("dict", entries);
}

// Annotations are never evaluated. A dataclass or a named tuple learns its fields from their text.
static void add_annotations(Writer writer, const Syntax *node, cJSON *members) {
    form_with(members, "_annotations_", translate_annotations(node, form_string));
    if (!writer.place.importer->reach->reads_annotations)
        return;
    import_assume(writer.place, node, "the values in %s.__annotations__ are unknown",
                  syntax_text(node, "name"));
    form_with(members, "__annotations__", translate_annotations(node, form_unknown));
}

// Whether leaving out a base of typing's would lose methods that it gives.
static bool gives_methods(Writer writer, Syntax *base) {
    static const char *const empty[] = {"Awaitable", "Callable", "Container",  "Collection",
                                        "Generic",   "Hashable", "Reversible", NULL};
    const char *name = outside_name_of(writer.place, without_type_arguments(base));
    return g_str_has_prefix(name, "typing.") && !g_str_has_prefix(name, "typing.Supports") &&
           !g_strv_contains(empty, name + strlen("typing."));
}

// NULL for a base that makes no difference. One that is refused, such as a library's Thread, is no
// obstacle until an instance is made.
static cJSON *translate_base(Writer writer, const Syntax *statement, Syntax *base) {
    const char *mixin = enum_mixin(writer.place, statement, base);
    const char *name = syntax_last_name(without_type_arguments(base));
    if (mixin)
        return translate_model(writer, mixin);
    if (is_type_only(writer.place, base) && !gives_methods(writer, base))
        return NULL;
    cJSON *value = is_type_only(writer.place, base)
                       ? form_refusal(TEXT(writer, "a subclass of %s cannot be modelled", name))
                       : form_operand(translate_value(writer, base));
    if (!syntax_is(value, "apply", "cancelsim.refuse"))
        return value;
    cJSON *constructor =
        form_with(form_new("lambda", with_source(writer, base, value)), "params",
                  FORM_LIST(cJSON_CreateString("*args"), cJSON_CreateString("**keywords")));
    return form_with(form_named("class", name), "members", form_new("__new__", constructor));
}

static cJSON *translate_bases(Writer writer, const Scope *scope, cJSON *members) {
    const char *name = syntax_text(scope->node, "name");
    cJSON *bases = cJSON_CreateArray();
    bool has_unknown = false;
    SYNTAX_EACH (base, scope->node, "bases") {
        if (may_be_unknown(writer.place, base)) {
            has_unknown = true;
            import_assume(writer.place, base, "whatever %s inherits from %s is unknown", name,
                          importer_label(writer.place.importer, base));
        }
        form_push(bases, translate_base(writer, scope->node, base));
    }
    if (scope->is_fragment) {
        import_assume(writer.place, scope->node,
                      "an attribute of %s that nothing has set is unknown", name);
        form_push(bases, form_unknown("self"));
    }
    // The models of abc and dataclasses must not take an unknown attribute for a member.
    if (has_unknown || scope->is_fragment)
        form_with(members, "_has_unknown_base_", cJSON_CreateTrue());
    return bases;
}

static cJSON *enum_members(const Scope *scope) {
    cJSON *names = cJSON_CreateArray();
    for (guint i = 0; i < scope->own->len; i++) {
        const Variable *member = scope->own->pdata[i];
        const Definition *definition = member_needed(member) ? definition_at(member, 0) : NULL;
        bool is_reserved = *member->name == '_' &&
                           (g_str_has_suffix(member->name, "_") || strstr(member->name, "__"));
        if (definition && definition->value && syntax_kind(definition->value) != AST_Lambda &&
            !is_reserved)
            form_push(names, form_string(member->name));
    }
    return names;
}

// A class statement with keywords is a call of its metaclass, or of `type`.
static cJSON *translate_creation(Writer writer, const Syntax *node, cJSON *bases, cJSON *members) {
    const char *name = syntax_text(node, "name");
    Syntax *metaclass = syntax_keyword(node, "metaclass");
    if (metaclass && may_be_unknown(writer.place, metaclass)) {
        import_assume(writer.place, metaclass, "the unknown metaclass %s changes nothing",
                      importer_label(writer.place.importer, metaclass));
        metaclass = NULL;
    }
    if (!syntax_first(node, "keywords") || (!metaclass && syntax_keyword(node, "metaclass")))
        return form_with(form_with_any(form_named("class", name), "bases", bases), "members",
                         members);
    cJSON *entries = cJSON_CreateArray();
    while (members->child) {
        cJSON *key = form_string(members->child->string);
        form_push(entries, FORM_LIST(key, cJSON_DetachItemFromArray(members, 0)));
    }
    cJSON_Delete(members);
    cJSON *arguments =
        FORM_LIST(form_string(name), form_new("tuple", bases), form_new("dict", entries));
    SYNTAX_EACH (keyword, node, "keywords")
        if (!syntax_is(keyword, "arg", "metaclass"))
            form_push(arguments, translate_keyword(writer, keyword));
    return form_apply(
        metaclass ? translate_value(writer, metaclass) : form_named("builtin", "type"), arguments);
}

static const char *qualified_name(Writer writer, const Scope *scope) {
    const Scope *outer = scope->parent;
    const char *name = syntax_text(scope->node, "name");
    return outer->parent ? TEXT(writer, "%s.%s%s", qualified_name(writer, outer),
                                outer->kind == SCOPE_CLASS ? "" : "<locals>.", name)
                         : name;
}

static void add_member(cJSON *members, const char *name, const char *text) {
    if (!syntax_field(members, name))
        form_with(members, name, form_string(text));
}

void translate_class(Writer writer, Syntax *node, cJSON *steps) {
    Scope *scope = scope_opened_by(writer.place.scope, node);
    cJSON *members = translate_members(writer_in(writer, scope), steps);
    if (class_is_enum(writer.place, node))
        form_with(members, "_member_names_", enum_members(scope));
    else if (class_needs_annotations(writer.place, node) && !scope_own(scope, "__annotations__"))
        add_annotations(writer, node, members);
    cJSON *bases = translate_bases(writer, scope, members);
    if (!place_file(writer.place)->built_in)
        add_member(members, "__module__",
                   scope->module == writer.place.importer->main ? "__main__" : scope->module->name);
    add_member(members, "__qualname__", qualified_name(writer, scope));
    cJSON *value = translate_creation(writer, node, bases, members);
    value = without_unbound_members(writer, scope, value, steps);
    if (scope->uses_class_cell && !keeps_its_name(scope))
        value = form_bind(cell_of(writer, scope), value);
    value = translate_decorators(writer, node, value);
    add_step(writer, node, form_let(translate_store(writer, variable_of(scope)), value), steps);
}
