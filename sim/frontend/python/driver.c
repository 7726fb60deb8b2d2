#include "frontend/python/driver.h"

#include "frontend/python/entry.h"

enum {
    MAX_BASES_FOLLOWED = 8
};

// What the driver is written around.
typedef struct Subject {
    Importer *importer;
    const char *name;
    Scope *class_scope; // NULL for a plain coroutine
    Scope *coroutine;   // what the clients call; may be NULL for a class
    GString *stubs;
} Subject;

static bool is_public_coroutine(const Syntax *node) {
    return syntax_is_coroutine(node) && *node->name != '_';
}

// With no name, the first public coroutine.
static Scope *find_method(Scope *class_scope, const char *name, int depth) {
    SYNTAX_EACH (member, class_scope->node->body)
        if (name ? syntax_is_named(member, AST_FunctionDef, name) : is_public_coroutine(member))
            return scope_opened_by(class_scope, member);
    SYNTAX_EACH (base, depth < MAX_BASES_FOLLOWED ? class_scope->node->items : NULL) {
        Scope *parent =
            meaning_definition(env_of(class_scope->parent), without_type_arguments(base));
        Scope *method = parent ? find_method(parent, name, depth + 1) : NULL;
        if (method)
            return method;
    }
    return NULL;
}

static int coroutine_count(const Syntax *node) {
    int count = syntax_is_coroutine(node);
    SYNTAX_EACH (member, syntax_is(node, AST_ClassDef) ? node->body : NULL)
        count += 2 * syntax_is_coroutine(member);
    return count;
}

// Without a name, the class with the most coroutines, or else the first coroutine.
static Subject choose_subject(Importer *importer, const char *entry) {
    Scope *module = importer->main->scope;
    const char *dot = entry ? strchr(entry, '.') : NULL;
    const char *name = dot ? text_before(importer, entry, dot) : entry;
    const Syntax *best = NULL;
    SYNTAX_EACH (statement, module->node->body)
        if (name ? (statement->kind == AST_ClassDef || syntax_is_coroutine(statement)) &&
                       same_text(statement->name, name)
                 : coroutine_count(statement) > coroutine_count(best))
            best = statement;
    Subject subject = {.importer = importer,
                       .coroutine = best ? scope_opened_by(module, best) : NULL};
    if (syntax_is(best, AST_ClassDef)) {
        subject.class_scope = subject.coroutine;
        subject.coroutine = find_method(subject.class_scope, dot ? dot + 1 : NULL, 0);
    }
    if (!best || (dot && !subject.coroutine))
        import_fail(importer, importer->main->file, NULL,
                    "there is no class or coroutine%s%s to write a driver for", entry ? " " : "",
                    entry ? entry : "");
    subject.name = best->name;
    return subject;
}

static bool is_parameter(const Syntax *node, const char *parameter) {
    const char *name = syntax_last_name(node);
    return same_text(name + strspn(name, "_"), parameter);
}

static void write_stub_method(GString *out, const char *name, bool is_awaited, const char *result) {
    g_string_append_printf(out, "\n    %sdef %s(self, *args, **kwargs):\n%s        return %s\n",
                           is_awaited ? "async " : "", name,
                           is_awaited ? "        await asyncio.sleep(0.01)\n" : "", result);
}

// The methods that `code` calls on `PARAMETER` or `self.PARAMETER`, each awaited if any call is.
static void write_stub_methods(Subject subject, const Scope *code, const char *parameter,
                               GString *out) {
    GHashTable *is_awaited = importer_table(subject.importer);
    List names = {0};
    SYNTAX_WITHIN (node, code->node) {
        const Syntax *callee = syntax_callee(node);
        bool is_itself = is_parameter(callee, parameter);
        if (!is_itself &&
            !(syntax_is(callee, AST_Attribute) && is_parameter(callee->value, parameter)))
            continue;
        const char *name = is_itself ? "__call__" : callee->name;
        if (!g_hash_table_contains(is_awaited, name))
            list_add(subject.importer, &names, name);
        if (!g_hash_table_lookup(is_awaited, name))
            g_hash_table_insert(is_awaited, (char *)name,
                                GINT_TO_POINTER(has_fact(code, node, FACT_AWAITED)));
    }
    LIST_EACH (const char, name, names)
        write_stub_method(out, name, g_hash_table_lookup(is_awaited, name), "unknown_result");
}

// A value that suits a parameter's annotation or name, or NULL.
static const char *plain_value(const Syntax *parameter) {
    static const char *const by_type[][2] = {
        {"int", "2"},      {"float", "1.0"}, {"str", "\"text\""}, {"bytes", "b\"data\""},
        {"bool", "False"}, {"list", "[]"},   {"dict", "{}"}};
    const char *type = parameter->annotation
                           ? syntax_last_name(without_type_arguments(parameter->annotation))
                           : "";
    for (size_t i = 0; i < G_N_ELEMENTS(by_type); i++)
        if (same_text(type, by_type[i][0]))
            return by_type[i][1];
    if (g_regex_match_simple("(size|count|limit|capacity|workers|connections|^n)$|^(max|min|num)",
                             parameter->name, 0, 0))
        return "2";
    return g_regex_match_simple("timeout|delay|interval|period|seconds", parameter->name, 0, 0)
               ? "1.0"
               : NULL;
}

// Adds a stub class if the parameter's methods are called.
static const char *argument_for(Subject subject, const Scope *function, const Syntax *parameter) {
    const char *name = parameter->name;
    const char *stub =
        phrase(subject.importer->builder, "Stub%c%s", g_ascii_toupper(*name), name + 1);
    if (plain_value(parameter) || !subject.stubs)
        return plain_value(parameter) ? plain_value(parameter)
                                      : joined(subject.importer, "unknown_", name, NULL);
    g_autoptr(GString) methods = g_string_new(NULL);
    write_stub_methods(subject,
                       same_text(function->node->name, "__init__") ? function->parent : function,
                       name, methods);
    if (methods->len &&
        !strstr(subject.stubs->str, joined(subject.importer, "class ", stub, ":", NULL)))
        g_string_append_printf(
            subject.stubs,
            "\n\nclass %s:\n    \"\"\"Make it do what the real %s does.\"\"\"\n%s"
            "\n    def __getattr__(self, name):\n        return unknown_attribute\n",
            stub, name, methods->str);
    return methods->len ? joined(subject.importer, stub, "()", NULL)
                        : joined(subject.importer, "unknown_", name, NULL);
}

static const char *arguments_for(Subject subject, const Scope *function) {
    const char *arguments = "";
    List required = required_parameters(function);
    LIST_EACH (const Syntax, parameter, required) {
        bool is_named = parameter->number == PARAMETER_KEYWORD_ONLY;
        arguments = joined(subject.importer, arguments, *arguments ? ", " : "",
                           is_named ? parameter->name : "", is_named ? "=" : "",
                           argument_for(subject, function, parameter), NULL);
    }
    return arguments;
}

// `margin` begins each line.
static void write_use(Subject subject, Scope *function, const char *margin, GString *out) {
    const Syntax *node = function->node;
    const char *call = joined(subject.importer, subject.class_scope ? "subject." : "", node->name,
                              "(", arguments_for(subject, function), ")", NULL);
    if (!node->is_async || !syntax_list_has(node->body, HAS_YIELD))
        g_string_append_printf(out, "%s%s%s\n", margin, node->is_async ? "await " : "", call);
    else
        g_string_append_printf(
            out, "%sasync %s %s:\n%s    await asyncio.sleep(0.01)\n", margin,
            is_decorated_with(env_of(function->parent), node, "contextlib.asynccontextmanager")
                ? "with"
                : "for _ in",
            call, margin);
}

static void write_client(Subject subject, GString *out) {
    g_string_append_printf(out, "\n\nasync def client(%s):\n",
                           subject.class_scope ? "subject" : "");
    if (subject.coroutine)
        write_use(subject, subject.coroutine, "    ", out);
    else
        g_string_append(out, "    await asyncio.sleep(0.01)\n");
    subject.stubs = NULL;
    SYNTAX_EACH (member, subject.class_scope ? subject.class_scope->node->body : NULL)
        if (member->kind == AST_FunctionDef && *member->name != '_' &&
            (member->is_async || !member->decorators) &&
            scope_opened_by(subject.class_scope, member) != subject.coroutine)
            write_use(subject, scope_opened_by(subject.class_scope, member), "    # ", out);
}

static void write_main(Subject subject, GString *out) {
    g_string_append(out, "\n\nasync def main():\n");
    if (subject.class_scope)
        g_string_append_printf(
            out, "    subject = %s(%s)\n", subject.name,
            arguments_for(subject, find_method(subject.class_scope, "__init__", 0)));
    g_string_append_printf(
        out,
        "    clients = [asyncio.create_task(client(%s)) for _ in range(3)]\n"
        "    results = await asyncio.gather(*clients, return_exceptions=True)\n"
        "    # Add what must hold once the clients have ended, cancelled or not.\n"
        "    for result in results:\n"
        "        if isinstance(result, Exception):\n"
        "            raise result\n"
        "\n\nasyncio.run(main())\n",
        subject.class_scope ? "subject" : "");
}

static void write_heading(Subject subject, GString *out) {
    Importer *importer = subject.importer;
    const char *module = importer->main->name;
    if (!g_regex_match_simple("^[^\\W\\d]\\w*(\\.[^\\W\\d]\\w*)*\\z", module, 0, 0))
        import_fail(importer, importer->main->file, NULL,
                    "a driver cannot import a file of this name; use letters, digits and _");
    g_autofree char *root = g_canonicalize_filename(importer->package_root, NULL);
    g_string_append_printf(out,
                           "# A driver for %s.%s. Adapt it, and give it to `cancelsim explore`.\n"
                           "# A name that is defined nowhere stands for an unknown value.\n"
                           "# cancelsim: path=",
                           module, subject.name);
    write_json_string(out, root);
    g_string_append_printf(out,
                           "\n# cancelsim: explore={\"cancel\": [\"client#*\"]}\nimport "
                           "asyncio\n\nfrom %s import %s\n",
                           module, subject.name);
}

void driver_write(Importer *importer, const char *entry, GString *out) {
    liveness_analyse(importer->main->scope);
    Subject subject = choose_subject(importer, entry);
    // This finds which calls are awaited.
    importer->main->keeps_methods = true;
    reach_variable(scope_own(importer->main->scope, subject.name), ON_ALL);
    reach_finish(importer);
    write_heading(subject, out);
    subject.stubs = out;
    g_autoptr(GString) functions = g_string_new(NULL);
    write_client(subject, functions);
    write_main(subject, functions);
    g_string_append(out, functions->str);
}
