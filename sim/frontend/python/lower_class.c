// Classes. A body that only lists its members is lowered as such; any other runs as statements of
// the scope around it, on variables named after the class.
#include "frontend/python/lower.h"

static const Variable *variable_of(const Scope *scope) {
    return scope_find(scope->parent, scope->node->target);
}

// Whether its methods can reach the class by its own name.
static bool keeps_its_name(const Scope *scope) {
    return scope->parent->kind == SCOPE_MODULE && variable_definition(variable_of(scope)) &&
           !scope->node->decorators &&
           !g_hash_table_contains(scope->module->importer->patched, scope->node->name);
}

static const Node *cell_of(Env env, const Scope *scope, Access access) {
    return node_variable(builder_of(env),
                         TEXT(env, "<class %s at %u>", scope->node->name, scope->node->line),
                         access);
}

const Node *lower_own_class(Env env, G_GNUC_UNUSED const Syntax *node) {
    const Scope *scope = scope_class(env.scope);
    if (!scope)
        return lower_failure(env, CLASS_RUNTIME_ERROR, "super(): __class__ cell not found");
    return keeps_its_name(scope) ? lower_variable(env, variable_of(scope))
                                 : cell_of(env, scope, ACCESS_READ);
}

static bool only_lists_members(Env env) {
    SYNTAX_EACH (statement, env.scope->node->body) {
        const Syntax *target = statement->target;
        bool is_plain =
            statement->kind == AST_Pass || statement->kind == AST_FunctionDef ||
            (statement->kind == AST_Assign && target->kind == AST_Name && !target->next);
        bool is_risky = is_forgiving(env) && facts_of(env.scope, statement)->needed &&
                        (may_fail(statement) || statement->decorators);
        if (!is_plain || is_risky || syntax_has(statement, HAS_BINDING))
            return false;
    }
    LIST_EACH (const Variable, member, env.scope->own)
        if (!variable_definition(member))
            return false;
    return !env.scope->members_are_read;
}

static RuntimeSet member_needed(const Variable *member) {
    RuntimeSet needed = 0;
    DEFINITIONS (definition, member)
        needed =
            syntax_is(definition->statement, AST_Delete) || syntax_is(definition->node, AST_Handler)
                ? 0
                : needed | facts_of(member->scope, definition->statement)->needed;
    return needed;
}

// A member under an `if` holds this until it is bound, and is taken out of the class if it still
// does.
static const Node *unbound_mark(Env env) {
    return node_indexed(builder_of(env), NODE_BUILTIN, BUILTIN_NOT_IMPLEMENTED);
}

// A class may have thousands of members, so the indentation is asked before the list.
static bool is_directly_in(const Syntax *class, const Syntax *sought) {
    SYNTAX_EACH (statement, sought ? class->body : NULL)
        if (statement == sought || statement->column == sought->column)
            return true;
    return false;
}

static bool may_stay_unbound(Env env, const Variable *member) {
    DEFINITIONS (definition, member)
        if (!definition->is_part && is_directly_in(member->scope->node, definition->statement))
            return false;
    return member_needed(member) & env.live;
}

static void add_member(Env env, Nodes *members, const char *name, const Node *value) {
    nodes_push(builder_of(env), members, node_named(builder_of(env), NODE_KEYWORD, name, value));
}

static Nodes lower_members(Env env, Nodes *block) {
    bool is_listed = only_lists_members(env);
    Nodes members = NO_NODES;
    if (!is_listed)
        declare_variables(env);
    LIST_EACH (const Variable, member, env.scope->own) {
        const Definition *definition = member->definitions;
        const char *name = spelled_name(env, member->name);
        // That a method is there may matter, though nothing calls it.
        if (!(member_needed(member) & env.live)) {
            if (g_hash_table_contains(env.importer->reach->required_methods, member->name))
                add_member(env, &members, name, node_boolean(builder_of(env), true));
        } else if (is_listed) {
            BuildContext outer = enter_statement(env, definition->statement);
            add_member(env, &members, name,
                       leave(env, outer,
                             definition->value ? lower_expression(env, definition->value)
                                               : lower_definition(env, definition->node)));
        } else {
            if (may_stay_unbound(env, member))
                nodes_push(builder_of(env), block,
                           assignment(env, lower_variable(env, member), unbound_mark(env)));
            add_member(env, &members, name, lower_variable(env, member));
        }
    }
    if (!is_listed)
        lower_statements(env, env.scope->node->body, block);
    return members;
}

static void remove_unbound_members(Env env, const Node *class, Nodes *block) {
    Builder *builder = builder_of(env);
    LIST_EACH (const Variable, member, env.scope->own) {
        if (!may_stay_unbound(env, member))
            continue;
        const Node *removal = node_with(
            builder, NODE_DELETE,
            node_named(builder, NODE_ATTRIBUTE, spelled_name(env, member->name), class), NULL);
        nodes_push(builder, block,
                   node_if(builder,
                           node_binary(builder, lower_variable(env, member), OPERATOR_IS,
                                       unbound_mark(env)),
                           NODES(builder, removal), NO_NODES));
    }
}

static const Node *lower_annotations(Env env, bool as_text) {
    Builder *builder = builder_of(env);
    Nodes pairs = NO_NODES;
    SYNTAX_EACH (statement, env.scope->node->body)
        if (statement->kind == AST_Assign && *statement->name &&
            statement->target->kind == AST_Name)
            nodes_push(builder, &pairs,
                       node_with(builder, NODE_PAIR,
                                 node_string(builder, spelled_name(env, statement->target->name)),
                                 as_text ? node_string(builder, statement->name)
                                         : unknown_value(env, statement->name)));
    return node_listing(builder, NODE_DICT, pairs);
}

static const Node *enum_members(Env env) {
    Nodes names = NO_NODES;
    LIST_EACH (const Variable, member, env.scope->own) {
        const Syntax *value = member_needed(member) ? member->definitions->value : NULL;
        bool is_reserved = *member->name == '_' &&
                           (g_str_has_suffix(member->name, "_") || strstr(member->name, "__"));
        if (value && value->kind != AST_Lambda && !is_reserved)
            nodes_push(builder_of(env), &names, node_string(builder_of(env), member->name));
    }
    return node_listing(builder_of(env), NODE_LIST, names);
}

// Annotations are never evaluated. A dataclass or a named tuple learns its fields from their text.
static void add_descriptions(Env env, Nodes *members) {
    Builder *builder = builder_of(env);
    const Scope *scope = env.scope;
    Env around = env_in(env, scope->parent);
    if (class_is_enum(around, scope->node)) {
        add_member(env, members, "_member_names_", enum_members(env));
    } else if (!scope_own(scope, "__annotations__")) {
        if (class_needs_annotations(around, scope->node))
            add_member(env, members, "_annotations_", lower_annotations(env, true));
        if (env.importer->reach->reads_annotations && !in_model(env))
            add_member(env, members, "__annotations__", lower_annotations(env, false));
    }
    if (!in_model(env) && !scope_own(scope, "__module__"))
        add_member(env, members, "__module__", node_string(builder, scope->module->name));
    if (!scope_own(scope, "__qualname__"))
        add_member(env, members, "__qualname__", node_string(builder, scope_qualified_name(scope)));
}

// Whether leaving out a base of typing's would lose methods that it gives.
static bool gives_methods(Env env, const Syntax *base) {
    static const char *const empty[] = {"Awaitable", "Callable", "Container",  "Collection",
                                        "Generic",   "Hashable", "Reversible", NULL};
    const char *name = outside_name_of(env, without_type_arguments(base));
    return g_str_has_prefix(name, "typing.") && !g_str_has_prefix(name, "typing.Supports") &&
           !g_strv_contains(empty, last_component(name));
}

static Nodes lower_bases(Env env, const Scope *scope, Nodes *members) {
    const char *name = scope->node->name;
    Nodes bases = NO_NODES;
    bool has_unknown = scope->is_fragment;
    SYNTAX_EACH (base, scope->node->items) {
        bool is_type = is_type_only(env, base);
        if (is_type && !gives_methods(env, base))
            continue;
        const Syntax *bare = without_type_arguments(base);
        Meaning meaning = meaning_of(env, bare);
        // A library's Thread is no obstacle until it is started.
        bool is_opaque =
            is_type || meaning_is(meaning, TREAT_THREADS) || meaning_is(meaning, TREAT_REFUSED);
        if (is_opaque || may_be_unknown(env, bare) ||
            (meaning_is(meaning, TREAT_UNKNOWN) && env.importer->open)) {
            has_unknown = true;
            import_assume(env, base, "whatever %s inherits from %s is unknown", name,
                          label_of(env.importer, bare));
        }
        nodes_push(builder_of(env), &bases,
                   is_opaque ? unknown_value(env, bare->name) : lower_item(env, bare));
    }
    if (scope->is_fragment) {
        import_assume(env, scope->node, "an attribute of %s that nothing has set is unknown", name);
        nodes_push(builder_of(env), &bases, unknown_value(env, "self"));
    }
    // The models of abc and dataclasses must not take an unknown attribute for a member.
    if (has_unknown)
        add_member(env, members, "_has_unknown_base_", node_boolean(builder_of(env), true));
    return bases;
}

const Node *class_node(Env env, const char *name, Nodes bases, Nodes members) {
    Node *class = node_named(builder_of(env), NODE_CLASS, name, NULL);
    intern(builder_of(env), name)->names_class = true;
    class->items = bases;
    class->body = members;
    return class;
}

// A class statement with keywords is a call of its metaclass, or of `type`.
static const Node *lower_creation(Env env, const Syntax *node, Nodes bases, Nodes members) {
    Builder *builder = builder_of(env);
    const Node *plain = class_node(env, node->name, bases, members);
    const Syntax *metaclass = syntax_keyword(node, "metaclass");
    if (may_be_unknown(env, metaclass) || meaning_is(meaning_of(env, metaclass), TREAT_UNKNOWN)) {
        import_assume(env, metaclass, "the unknown metaclass %s changes nothing",
                      label_of(env.importer, metaclass));
        return plain;
    }
    if (!node->keywords)
        return plain;
    Nodes pairs = NO_NODES;
    for (uint32_t i = 0; i < members.count; i++) {
        Node *key = node_new(builder, NODE_STRING);
        key->symbol = members.at[i]->symbol;
        nodes_push(builder, &pairs, node_with(builder, NODE_PAIR, key, members.at[i]->first));
    }
    Nodes arguments =
        NODES(builder, node_string(builder, node->name), node_listing(builder, NODE_TUPLE, bases),
              node_listing(builder, NODE_DICT, pairs));
    SYNTAX_EACH (keyword, node->keywords)
        if (keyword->value != metaclass)
            nodes_push(builder, &arguments, lower_item(env, keyword));
    return metaclass ? node_apply(builder, lower_expression(env, metaclass), arguments)
                     : call_builtin(env, BUILTIN_TYPE, arguments);
}

void lower_class_statement(Env env, const Syntax *node, Nodes *block) {
    Builder *builder = builder_of(env);
    Env inside = env_in(env, scope_opened_by(env.scope, node));
    Nodes members = lower_members(inside, block);
    add_descriptions(inside, &members);
    Nodes bases = lower_bases(env, inside.scope, &members);
    const OpenCode *open = env.importer->open;
    if (open && open->add_to_class && !in_model(env))
        open->add_to_class(inside, &members, &bases, open->context);
    const Node *value = lower_creation(env, node, bases, members);

    bool has_cell = inside.scope->uses_class_cell && !keeps_its_name(inside.scope);
    bool is_retried = is_forgiving(env) && (node->items || node->keywords);
    bool is_made_first = has_cell || is_retried;
    LIST_EACH (const Variable, member, inside.scope->own)
        is_made_first |= may_stay_unbound(env, member);
    if (is_made_first) {
        const Node *made = has_cell ? cell_of(env, inside.scope, ACCESS_WRITE)
                                    : node_variable(builder, "<class>", ACCESS_WRITE);
        const Node *making = assignment(env, made, value);
        if (is_retried)
            making = attempt(
                env, NODES(builder, making),
                NODES(builder, assignment(env, made,
                                          class_node(env, node->name,
                                                     NODES(builder, unknown_value(env, node->name)),
                                                     members))));
        nodes_push(builder, block, making);
        remove_unbound_members(inside, made, block);
        value = made;
    }
    bind_decorated(env, node, value, block);
}
