// How each attribute of a class is made, from what the class's own code assigns to it.
#include "frontend/python/open/recipes.h"

#define OWNER "self"

// One statement that gives an attribute a value.
typedef struct Assignment {
    Scope *scope;
    const Syntax *annotation; // or NULL
    const Syntax *value;      // NULL where it is not spelled out, as in `self.a, self.b = pair`
    bool is_step;             // +=, -= and the like
} Assignment;

typedef struct Attributes {
    GHashTable *assignments; // for each name, a List of Assignment
    List names;              // in order of appearance
} Attributes;

static void note_assignment(Importer *importer, Attributes *attributes, const char *name,
                            Assignment assignment) {
    List *list = list_named(importer, attributes->assignments, name);
    if (!list->count)
        list_add(importer, &attributes->names, name);
    Assignment *kept = IMPORTER_NEW(importer, Assignment);
    *kept = assignment;
    list_add(importer, list, kept);
}

static void note_stores(Importer *importer, Attributes *attributes, Scope *scope, const char *self,
                        const Syntax *node) {
    if (node->is_stored && is_own_attribute(node, self)) {
        note_assignment(importer, attributes, node->name, (Assignment){.scope = scope});
        return;
    }
    bool assigns = node->kind == AST_Assign || node->kind == AST_AugAssign;
    SYNTAX_CHILDREN (child, node) {
        if (assigns && child->is_stored && is_own_attribute(child, self))
            note_assignment(
                importer, attributes, child->name,
                (Assignment){scope, node->annotation, node->value, node->kind == AST_AugAssign});
        else if (child->kind != AST_ClassDef && child->kind != AST_Delete)
            note_stores(importer, attributes,
                        child->kind == AST_FunctionDef ? scope_opened_by(scope, child) : scope,
                        self, child);
    }
}

// A value in the class's body is a constant, unless instances have their own or it is a field.
static void note_declaration(Env env, Attributes *attributes, const Syntax *statement) {
    const Syntax *target = statement->target;
    if (!syntax_is(target, AST_Name))
        return;
    bool is_field = statement->annotation && (!statement->value || env.scope->node->decorators) &&
                    !strstr(statement->name, "ClassVar");
    if (is_field || g_hash_table_contains(attributes->assignments, target->name))
        note_assignment(env.importer, attributes, target->name,
                        (Assignment){env.scope, statement->annotation, statement->value, false});
}

// Whether a method is only there for a subclass to replace.
static bool is_stub(const Syntax *method) {
    SYNTAX_EACH (decorator, method->decorators)
        if (g_str_has_prefix(syntax_last_name(decorator), "abstract"))
            return true;
    const Syntax *last = syntax_last(method->body);
    if (syntax_count(method->body) > 2 || (last != method->body && method->body->kind != AST_Expr))
        return false;
    if (syntax_is(last, AST_Expr))
        return last->value->kind == AST_Ellipsis;
    const Syntax *raised = syntax_is(last, AST_Raise) ? last->value : NULL;
    return syntax_is_named(syntax_callee(raised) ? raised->value : raised, AST_Name,
                           "NotImplementedError");
}

static bool is_set_from_outside(const Scope *class, const char *name) {
    SYNTAX_WITHIN (node, class->module->file->tree)
        if (node->is_stored && syntax_is_named(node, AST_Attribute, name) &&
            (node < class->node || node >= class->node + class->node->size ||
             !is_own_attribute(node, OWNER)))
            return true;
    return false;
}

// A class that refuses to work while a flag is as it began must have somebody to change it.
static bool is_guard(const Scope *class, const char *name) {
    SYNTAX_WITHIN (node, class->node) {
        if (node->kind != AST_Assert &&
            !(node->kind == AST_If && syntax_is(syntax_last(node->body), AST_Raise)))
            continue;
        SYNTAX_WITHIN (tested, node->test)
            if (syntax_is_named(tested, AST_Attribute, name))
                return true;
    }
    return false;
}

static const Node *make_attribute(Env env, const char *name, const List *assignments) {
    Builder *builder = builder_of(env);
    Recipes recipes = {.label = joined(env.importer, OWNER ".", name, NULL),
                       .owner = OWNER,
                       .class = env.scope,
                       .attribute = name};
    bool is_stepped = false;
    LIST_EACH (const Assignment, assignment, *assignments)
        recipes_add_annotation(env_in(env, assignment->scope), &recipes, assignment->annotation);
    LIST_EACH (const Assignment, assignment, *assignments) {
        is_stepped |= assignment->is_step;
        recipes.may_be_anything |= !assignment->value;
        if (!assignment->is_step)
            recipes_add_value(env_in(env, assignment->scope), &recipes, assignment->value);
    }
    // Other objects may set a flag that the class itself never changes, if it is public or some do.
    const Node *only = recipes.count == 1 ? recipes.nodes[0] : NULL;
    if (only && only->kind == NODE_BOOLEAN &&
        (name[0] != '_' || is_set_from_outside(env.scope, name) || is_guard(env.scope, name)))
        recipes_add(&recipes, "=opposite", node_boolean(builder, !only->integer));
    else if (only && only->kind == NODE_INTEGER && is_stepped)
        recipes_add(&recipes, "=next", node_integer(builder, only->integer + 1));
    else
        recipes.may_be_anything |= is_stepped || name[0] != '_';
    return recipes_choice(env, &recipes);
}

static const Node *maker_of(Env env, const char *name, const List *assignments) {
    Builder *builder = builder_of(env);
    BuildContext outer;
    Draft *maker = function_begin(env, "<maker>", &outer);
    maker->function.is_model = true;
    maker->function.positional_count = 1;
    node_variable(builder, OWNER, ACCESS_PARAMETER);
    maker->function.body = NODES(
        builder, node_with(builder, NODE_RETURN, make_attribute(env, name, assignments), NULL));
    builder->context = outer;
    return node_with(builder, NODE_PAIR, node_string(builder, spelled_name(env, name)),
                     function_value(env, maker));
}

static bool defines_function(const Scope *class, const char *name) {
    SYNTAX_EACH (statement, class->node->body)
        if (syntax_is_named(statement, AST_FunctionDef, name))
            return true;
    return false;
}

void add_attribute_makers(Env env, Nodes *members, G_GNUC_UNUSED Nodes *bases,
                          G_GNUC_UNUSED void *context) {
    Builder *builder = builder_of(env);
    Attributes attributes = {importer_table(env.importer), {0}};
    Nodes makers = NO_NODES;
    SYNTAX_EACH (statement, env.scope->node->body) {
        if (statement->kind != AST_FunctionDef)
            continue;
        Scope *method = scope_opened_by(env.scope, statement);
        note_stores(env.importer, &attributes, method, self_name(method), statement);
        if (is_stub(statement) && !g_str_has_suffix(statement->name, "__") &&
            g_hash_table_contains(env.importer->reach->attributes, statement->name) &&
            !(statement->next &&
              syntax_is_named(statement->next, AST_FunctionDef, statement->name)))
            nodes_push(builder, &makers, maker_of(env, statement->name, &(List){0}));
    }
    SYNTAX_EACH (statement, env.scope->node->body)
        if (statement->kind == AST_Assign)
            note_declaration(env, &attributes, statement);
    LIST_EACH (const char, name, attributes.names)
        if (g_hash_table_contains(env.importer->reach->attributes, name) &&
            !defines_function(env.scope, name))
            nodes_push(builder, &makers,
                       maker_of(env, name, list_named(env.importer, attributes.assignments, name)));
    if (makers.count)
        nodes_push(builder, members,
                   node_named(builder, NODE_KEYWORD, "__makers__",
                              node_listing(builder, NODE_DICT, makers)));
}
