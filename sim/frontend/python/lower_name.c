// Names: the user's variables, Python's builtins, and those that are defined nowhere.
#include "frontend/python/lower.h"

enum {
    MAX_LISTED_REFUSALS = 20
};

typedef struct Refusal {
    Node *text;
    const char *cause;
    const char *place;
} Refusal;

BuildContext enter_site_of(Env env, const Syntax *node, HazardSet allowed, bool is_assumed) {
    Builder *builder = builder_of(env);
    BuildContext outer = builder->context;
    Site current = builder->sites[outer.site];
    Site site = is_in_module(env.scope, node) ? site_of(env, node) : current;
    site.function = outer.draft->id;
    site.allowed = allowed;
    site.assumed = is_assumed;
    builder->context.origin = site;
    if (site.line != current.line || site.column != current.column || site.file != current.file ||
        site.function != current.function || allowed != current.allowed ||
        is_assumed != current.assumed)
        builder->context.site = add_site(builder, site);
    return outer;
}

BuildContext enter_node(Env env, const Syntax *node) {
    Site origin = builder_of(env)->context.origin;
    return enter_site_of(env, node, origin.allowed, origin.assumed);
}

BuildContext enter_assumed(Env env) {
    return enter_site_of(env, NULL, builder_of(env)->context.origin.allowed, true);
}

const Node *leave(Env env, BuildContext outer, const Node *node) {
    builder_of(env)->context = outer;
    return node;
}

const Node *call_builtin(Env env, BuiltinId id, Nodes arguments) {
    return node_apply(builder_of(env), node_indexed(builder_of(env), NODE_BUILTIN, id), arguments);
}

const Node *call_with_text(Env env, BuiltinId id, const char *text) {
    return call_builtin(env, id, NODES(builder_of(env), node_string(builder_of(env), text)));
}

const Node *unknown_value(Env env, const char *label) {
    return call_with_text(env, BUILTIN_UNKNOWN, label);
}

const Node *lower_unmodelled(Env env, const Syntax *node, const char *what) {
    import_assume(env, node, "%s is not modelled, and is taken for an unknown value", what);
    return call_with_text(env, BUILTIN_UNMODELLED, what);
}

const Node *lower_refusal(Env env, const Syntax *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = phrase_from(builder_of(env), format, arguments);
    va_end(arguments);
    if (env.importer->open)
        return unknown_value(env, label_of(env.importer, node));
    import_assume(env, node, "a run that comes here is refused: %s", cause);
    if (!has_fact(env.scope, node, FACT_OFF_LINUX))
        import_warn(env.importer, env.scope->module->file, node,
                    "a run that comes here is refused: %s", cause);
    BuildContext outer = enter_node(env, node);
    Refusal *refusal = IMPORTER_NEW(env.importer, Refusal);
    *refusal = (Refusal){node_string(builder_of(env), cause), cause,
                         TEXT(env, "%s:%u", env.scope->module->file->path, node->line)};
    if (!in_model(env))
        list_add(env.importer, &env.importer->refusals, refusal);
    return leave(env, outer,
                 call_builtin(env, BUILTIN_REFUSE, NODES(builder_of(env), refusal->text)));
}

void cross_refer_refusals(Importer *importer) {
    for (uint32_t i = 0; i < importer->refusals.count; i++) {
        const Refusal *refusal = importer->refusals.at[i];
        const char *others = "";
        uint32_t count = 0;
        for (uint32_t j = 0; j < importer->refusals.count && count <= MAX_LISTED_REFUSALS; j++) {
            const char *place = ((const Refusal *)importer->refusals.at[j])->place;
            if (!same_text(place, refusal->place) && !g_str_has_suffix(others, place))
                others = joined(
                    importer, others, ", ",
                    ++count > MAX_LISTED_REFUSALS ? "and more, which `import` lists" : place, NULL);
        }
        if (count)
            refusal->text->symbol =
                intern(importer->builder,
                       joined(importer, refusal->cause, "; a run would also be refused at",
                              others + 1, NULL))
                    ->symbol;
    }
}

const Node *lower_threads(Env env, const Syntax *node, const char *name) {
    return lower_refusal(env, node,
                         "%s cannot be modelled: it involves threads or processes. To take the "
                         "call for unknown work, add \"# cancelsim: takes=[LOW, HIGH]\"",
                         name);
}

const Node *lower_invalid(Env env, const Syntax *node, const char *cause) {
    if (!env.scope->module->is_forgiven)
        import_fail(env.importer, env.scope->module->file, node, "SyntaxError: %s", cause);
    return unknown_value(env, cause);
}

const char *temporary_new(Env env) {
    return TEXT(env, "<%u>", ++env.importer->temporary_count);
}

// Each has a function of its own, so that it is raised at its own site.
const Node *lower_raising(Env env, const Node *exception) {
    Builder *builder = builder_of(env);
    BuildContext outer = builder->context;
    Draft *raiser =
        top_level_function(env, TEXT(env, "<raise %u>", ++env.importer->temporary_count));
    draft_enter(builder, raiser);
    raiser->function.positional_count = 1;
    raiser->function.body =
        NODES(builder, node_with(builder, NODE_RAISE,
                                 node_variable(builder, "error", ACCESS_PARAMETER), NULL));
    builder->context = outer;
    return node_apply(builder, function_value(env, raiser), NODES(builder, exception));
}

const Node *exception_value(Env env, ExceptionId id, const char *message) {
    Builder *builder = builder_of(env);
    return node_apply(builder, node_indexed(builder, NODE_EXCEPTION, id),
                      NODES(builder, node_string(builder, message)));
}

const Node *lower_failure(Env env, ExceptionId id, const char *message) {
    return lower_raising(env, exception_value(env, id, message));
}

static const Node *lower_undefined(Env env, const char *name) {
    return lower_failure(env, CLASS_NAME_ERROR, TEXT(env, "name '%s' is not defined", name));
}

const char *spelled_name(Env env, const char *name) {
    return env.live & ON_CPYTHON ? scope_mangled(env.scope, name) : name;
}

const Node *lower_variable(Env env, const Variable *variable) {
    Builder *builder = builder_of(env);
    if (is_hoisted(variable))
        return function_value(env, top_level_function(env, variable->name));
    return variable->scope->kind == SCOPE_MODULE
               ? node_global(builder, intern(builder, variable_spelling(variable)))
               : node_variable(builder, variable_spelling(variable), ACCESS_READ);
}

const Node *lower_model(Env env, const char *name) {
    const Variable *model = model_named(env.importer, name);
    if (!model)
        return unknown_value(env, name);
    // The models are imported before all else, but one may need another at its own top level.
    Nodes imports = NO_NODES;
    if (in_model(env) && !builder_of(env)->context.draft->function.parent)
        lower_importing(env, model->scope->module->name, &imports);
    return node_after(builder_of(env), imports, lower_variable(env, model));
}

static const Node *library_error(Env env, const char *lineage);

static Nodes bases_in(Env env, const char *lineage) {
    Builder *builder = builder_of(env);
    Nodes bases = NO_NODES;
    for (const char *at = strchr(lineage, ' '); at; at = strchr(at + 1, ' ')) {
        OutsideName base = name_look_up(text_before(env.importer, at + 1, strchrnul(at + 1, ' ')));
        if (base.treatment == TREAT_ERROR)
            nodes_push(builder, &bases, library_error(env, base.detail));
        else if (base.treatment == TREAT_EXCEPTION)
            nodes_push(builder, &bases, node_indexed(builder, NODE_EXCEPTION, base.id));
    }
    return bases.count ? bases
                       : NODES(builder, node_indexed(builder, NODE_EXCEPTION, CLASS_EXCEPTION));
}

// What is not the program's own is a global that begins with "?", which the prelude assigns.
// `lineage` is NULL for an unknown value.
static const Node *outside_global(Env env, const char *name, const char *lineage) {
    Builder *builder = builder_of(env);
    Name *global = intern(
        builder, joined(env.importer, lineage ? "?class " : "?", lineage ? lineage : name, NULL));
    if (global->global)
        return node_global(builder, global);
    BuildContext outer = builder->context;
    builder->context.site = builder->script->function.site;
    const Node *value =
        lineage ? class_node(env, last_component(name), bases_in(env, lineage), NO_NODES)
                : unknown_value(env, name);
    const Node *making = assignment(env, node_global(builder, global), value);
    if (lineage && strchr(lineage, ' ') && supported_runtimes(env.importer) & ON_MICROPYTHON)
        making = node_if(builder, runs_on(env, ON_CPYTHON), NODES(builder, making), NO_NODES);
    nodes_push(builder, &env.importer->prelude, making);
    builder->context = outer;
    return node_global(builder, global);
}

static const Node *library_error(Env env, const char *lineage) {
    return outside_global(env, text_before(env.importer, lineage, strchrnul(lineage, ' ')),
                          lineage);
}

static const Node *lower_unknown_path(Env env, const char *dotted) {
    const char *dot = strrchr(dotted, '.');
    return dot ? node_named(builder_of(env), NODE_ATTRIBUTE, dot + 1,
                            lower_unknown_path(env, text_before(env.importer, dotted, dot)))
               : outside_global(env, dotted, NULL);
}

static const Node *lower_unknown_name(Env env, const Syntax *node, const char *dotted) {
    const Assumed *assumed = directives_applied(env.importer, node);
    if (assumed)
        return lower_assumed_value(env, assumed, node);
    if (g_hash_table_contains(env.importer->replaced, dotted))
        return lower_module_value(env, dotted);
    if (same_text(dotted, "__class__"))
        return lower_own_class(env, node);
    if (same_text(dotted, "__file__"))
        return node_string(builder_of(env), env.scope->module->file->path);
    if (has_fact(env.scope, node, FACT_GUARDS_NAME) && node->kind == AST_Name &&
        !scope_find(env.scope, node) && !name_runtimes(dotted, &(RuntimeSet){0}) &&
        !env.scope->module->stars.count)
        return lower_undefined(env, dotted);
    if (!g_hash_table_contains(env.importer->reach->error_names, dotted))
        return lower_unknown_path(env, dotted);
    import_assume(env, node, "%s is unknown: it is taken for a direct subclass of Exception",
                  dotted);
    return outside_global(env, dotted, dotted);
}

// lambda *values: values[-1]
static const Node *lower_identity(Env env) {
    Builder *builder = builder_of(env);
    BuildContext outer;
    Draft *identity = function_begin(env, "<lambda>", &outer);
    identity->function.takes_rest = true;
    const Node *last =
        node_with(builder, NODE_INDEX, node_variable(builder, "values", ACCESS_PARAMETER),
                  node_integer(builder, -1));
    identity->function.body = NODES(builder, node_with(builder, NODE_RETURN, last, NULL));
    builder->context = outer;
    return function_value(env, identity);
}

const Node *lower_number(Env env, const char *digits) {
    return strpbrk(digits, ".en")
               ? node_float(builder_of(env), g_ascii_strtod(digits, NULL))
               : node_integer(builder_of(env), g_ascii_strtoll(digits, NULL, 10));
}

static const Node *lower_available(Env env, const Syntax *node, Meaning meaning) {
    Builder *builder = builder_of(env);
    const char *detail = meaning.outside.detail;
    // To import it changes nothing.
    if (node->kind == AST_Alias && meaning_is(meaning, TREAT_REFUSED))
        return lower_unknown_name(env, node, meaning.name);
    switch (meaning.outside.treatment) {
    case TREAT_BUILTIN:
        intern(builder, last_component(detail))->names_task = true;
        return node_indexed(builder, NODE_BUILTIN, meaning.outside.id);
    case TREAT_EXCEPTION:
        return node_indexed(builder, NODE_EXCEPTION, meaning.outside.id);
    case TREAT_ERROR:
        return library_error(env, detail);
    case TREAT_MODEL:
        return lower_model(env, detail);
    case TREAT_TEXT:
        return node_string(builder, detail);
    case TREAT_NUMBER:
        return lower_number(env, detail);
    case TREAT_IDENTITY:
        return lower_identity(env);
    case TREAT_THREADS:
        return lower_threads(env, node, meaning.name);
    case TREAT_REFUSED:
        return lower_refusal(env, node, "%s cannot be modelled: %s", meaning.name, detail);
    default:
        return lower_unknown_name(env, node, meaning.name);
    }
}

static const Node *lower_outside(Env env, const Syntax *node, Meaning meaning) {
    RuntimeSet runtimes = meaning.outside.runtimes;
    if (!(supported_runtimes(env.importer) & ~runtimes))
        return lower_available(env, node, meaning);
    const char *dot = strrchr(meaning.name, '.');
    const Node *failure =
        !(env.live & ~runtimes) ? node_new(builder_of(env), NODE_NONE)
        : !dot                  ? lower_undefined(env, meaning.name)
                                : lower_failure(env, CLASS_ATTRIBUTE_ERROR,
                                                TEXT(env, "module '%.*s' has no attribute '%s'",
                                                     (int)(dot - meaning.name), meaning.name, dot + 1));
    return runtimes & env.live ? node_conditional(builder_of(env), runs_on(env, runtimes),
                                                  lower_available(env, node, meaning), failure)
                               : failure;
}

const Node *lower_attribute_of(Env env, const Syntax *node) {
    Builder *builder = builder_of(env);
    const char *name = spelled_name(env, node->name);
    intern(builder, name)->names_task = true;
    builder->computes_task_names |= same_text(name, "set_name");
    return node_named(builder, NODE_ATTRIBUTE, name, lower_expression(env, node->value));
}

static const Node *lower_meaning(Env env, const Syntax *node, Meaning meaning) {
    switch (meaning.kind) {
    case MEANS_VARIABLE:
        return lower_variable(env, meaning.variable);
    case MEANS_OUTSIDE:
        return lower_outside(env, node, meaning);
    case MEANS_VALUE:
        return node->kind == AST_Attribute ? lower_attribute_of(env, node)
                                           : unknown_value(env, node->name);
    case MEANS_MODULE:
        return meaning.module->is_value ? lower_module_value(env, meaning.module->name)
                                        : unknown_value(env, meaning.module->name);
    default:
        return lower_undefined(env, label_of(env.importer, node));
    }
}

const Node *lower_meanings(Env env, const Syntax *node, Meanings meanings) {
    const Node *value = NULL;
    for (uint32_t i = meanings.count; i-- > 0;) {
        Meaning meaning = meanings.at[i];
        const Node *here = lower_meaning(env_on(env, meaning.on), node, meaning);
        value =
            value ? node_conditional(builder_of(env), runs_on(env, meaning.on), here, value) : here;
    }
    return value ? value : node_new(builder_of(env), NODE_NONE);
}

const Node *lower_reference(Env env, const Syntax *node) {
    return lower_meanings(env, node, meanings_of(env, node));
}
