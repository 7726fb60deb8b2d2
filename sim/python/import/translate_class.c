// Classes. A body that only lists its members is written as such; any other runs as steps of the
// scope around it, on variables named after the class.
#include "python/import/translate.h"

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

static cJSON *translate_members(Writer writer, cJSON *steps) {
    const Scope *scope = writer.place.scope;
    bool is_listed = only_lists_members(scope);
    cJSON *members = cJSON_CreateObject();
    for (guint i = 0; i < scope->own->len; i++) {
        const Variable *member = scope->own->pdata[i];
        RuntimeSet needed = member_needed(member) & writer.place.live;
        if (!needed)
            continue;
        const Definition *definition = definition_at(member, 0);
        if (!is_listed && needed != writer.place.live)
            form_push(steps, form_let(cJSON_CreateString(member->spelling), cJSON_CreateNull()));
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

// A dataclass or a named tuple learns its fields from this: each annotation, as text.
static cJSON *translate_annotations(const Syntax *node) {
    cJSON *entries = cJSON_CreateArray();
    SYNTAX_EACH (statement, node, "body")
        if (syntax_kind(statement) == AST_AnnAssign)
            form_push(entries,
                      FORM_LIST(form_string(syntax_text(syntax_field(statement, "target"), "id")),
                                form_string(syntax_text(statement, "annotation"))));
    return form_new("dict", entries);
}

// A library's subclass of Thread is no obstacle until one is made.
static cJSON *translate_base(Writer writer, Syntax *base) {
    cJSON *value = form_operand(translate_value(writer, base));
    if (!syntax_is(value, "apply", "cancelsim.refuse"))
        return value;
    cJSON *constructor =
        form_with(form_new("lambda", value), "params",
                  FORM_LIST(cJSON_CreateString("*args"), cJSON_CreateString("**keywords")));
    return form_with(form_named("class", syntax_last_name(base)), "members",
                     form_new("__init__", constructor));
}

static cJSON *translate_bases(Writer writer, const Scope *scope, cJSON *members) {
    cJSON *bases = cJSON_CreateArray();
    SYNTAX_EACH (base, scope->node, "bases") {
        const char *name = outside_name_of(writer.place, base);
        if (scope->family && (strcmp(name, "str") == 0 || strcmp(name, "int") == 0)) {
            form_with(members, "_equals_value_", cJSON_CreateTrue());
        } else if (!is_type_only(writer.place, base)) {
            if (may_be_unknown(writer.place, base))
                import_assume(writer.place, base, "whatever %s inherits from %s is unknown",
                              syntax_text(scope->node, "name"),
                              importer_label(writer.place.importer, base));
            form_push(bases, translate_base(writer, base));
        }
    }
    if (scope->is_fragment) {
        import_assume(writer.place, scope->node,
                      "an attribute of %s that nothing has set is unknown",
                      syntax_text(scope->node, "name"));
        form_push(bases, form_unknown("self"));
    }
    const Syntax *metaclass = syntax_keyword(scope->node, "metaclass");
    if (metaclass && !is_type_only(writer.place, metaclass))
        import_assume(writer.place, metaclass, "the metaclass %s changes nothing",
                      importer_label(writer.place.importer, metaclass));
    return bases;
}

static cJSON *enum_members(const Scope *scope) {
    cJSON *names = cJSON_CreateArray();
    for (guint i = 0; i < scope->own->len; i++) {
        const Variable *member = scope->own->pdata[i];
        if (member_needed(member) && definition_at(member, 0)->value && *member->name != '_')
            form_push(names, form_string(member->name));
    }
    return names;
}

cJSON *translate_type_call(Writer writer, const Syntax *call) {
    const Syntax *name = syntax_first(call, "args");
    const Syntax *table = name->prev;
    bool is_spelled_out = syntax_string(name) && syntax_kind(name->next) == AST_Tuple &&
                          syntax_kind(table) == AST_Dict;
    SYNTAX_EACH (key, table, "keys")
        is_spelled_out &= syntax_string(key) != NULL;
    if (!is_spelled_out)
        return translate_refusal(writer, call,
                                 "a class that type() makes of computed parts cannot be modelled");
    cJSON *form = form_with_any(form_named("class", syntax_string(name)), "bases",
                                translate_each(writer, name->next, "elts"));
    cJSON *members = cJSON_CreateObject();
    Syntax *value = syntax_first(table, "values");
    for (const Syntax *key = syntax_first(table, "keys"); key && value;
         key = key->next, value = value->next)
        form_with(members, syntax_string(key), translate_value(writer, value));
    return form_with_any(form, "members", members);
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
    bool is_enum = g_strcmp0(scope->family, "Enum") == 0;
    if (!is_enum && (scope->family || syntax_first(node, "decorator_list")) &&
        !scope_own(scope, "__annotations__"))
        form_with(members, "__annotations__", translate_annotations(node));
    cJSON *value = form_with_any(form_named("class", syntax_text(node, "name")), "bases",
                                 translate_bases(writer, scope, members));
    add_member(members, "__module__",
               scope->module == writer.place.importer->main ? "__main__" : scope->module->name);
    add_member(members, "__qualname__", qualified_name(writer, scope));
    form_with(value, "members", members);
    if (is_enum)
        value = form_method(value, "_with_members_", FORM_LIST(enum_members(scope)));
    if (scope->uses_class_cell && !keeps_its_name(scope))
        value = form_bind(cell_of(writer, scope), value);
    value = translate_decorators(writer, node, value);
    add_step(writer, node, form_let(translate_store(writer, variable_of(scope)), value), steps);
}
