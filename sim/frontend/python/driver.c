#include "frontend/python/driver.h"

#include "base/wording.h"
#include "frontend/python/entry.h"

enum {
    MAX_METHODS_TRIED = 12
};

#define OPENERS "connect start open initialize initialise init setup startup"
#define CLOSERS "aclose close stop disconnect shutdown terminate"
#define TAKERS "acquire get_connection getconn checkout borrow lease connection"
#define RELEASERS "release putconn checkin"
#define REQUESTS "request execute query send call fetch publish get put write read"

// What a driver is written around, and one way to use it.
typedef struct Subject {
    Importer *importer;
    const char *name;
    Scope *class_scope; // NULL for a plain coroutine
    Scope *coroutine;   // what the clients call; may be NULL for a class
    Scope *opener;      // what is called first, or NULL
    bool has_stubs;     // and plain values; else each argument is unknown
    GString *stubs;     // where their classes are written, or NULL
} Subject;

// The first method with one of these names, or NULL.
static Scope *method_among(const Scope *class, const char *names) {
    g_auto(GStrv) each = g_strsplit(names, " ", 0);
    for (char **name = each; class && *name; name++)
        if (method_of(class, *name))
            return method_of(class, *name);
    return NULL;
}

static bool has_await(const Scope *function) {
    return function->node->is_async && syntax_list_has(function->node->body, HAS_AWAIT);
}

// What a client would most likely call comes first: 0 is best, and -1 is not at all.
static int rank_of(const Scope *method) {
    const char *name = method->node->name;
    if (lists_word(TAKERS, name))
        return 0;
    if (same_text(name, "request"))
        return 1;
    if (!method->node->is_async || (*name == '_' && !same_text(name, "__call__")))
        return -1;
    if (!has_await(method))
        return 4;
    if (lists_word(OPENERS " " CLOSERS " " RELEASERS, name) || g_str_has_prefix(name, "wait_"))
        return 3;
    return lists_word(REQUESTS, name) ? 1 : 2;
}

static List methods_by_rank(const Scope *class) {
    List methods = {0};
    List classes = class_lineage(class);
    for (int rank = 0; rank <= 4; rank++)
        LIST_EACH (Scope, each, classes)
            SYNTAX_EACH (member, each->node->body) {
                Scope *method =
                    member->kind == AST_FunctionDef ? scope_opened_by(each, member) : NULL;
                if (method && method == method_of(class, member->name) && rank_of(method) == rank &&
                    !is_decorated_with(env_of(each), member, "property") &&
                    methods.count < MAX_METHODS_TRIED)
                    list_add(class->module->importer, &methods, method);
            }
    return methods;
}

// One that only declares its methods, as a protocol does, has no await in them.
static int coroutine_count(const Syntax *node) {
    int count = syntax_is_coroutine(node);
    SYNTAX_EACH (member, syntax_is(node, AST_ClassDef) ? node->body : NULL)
        count += syntax_is_coroutine(member) ? 1 + 2 * syntax_list_has(member->body, HAS_AWAIT) : 0;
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
        subject.coroutine = dot ? method_of(subject.class_scope, dot + 1) : NULL;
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
    if (!subject.has_stubs)
        return joined(subject.importer, "unknown_", name, NULL);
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

static const char *call_of(Subject subject, const Scope *function) {
    return joined(subject.importer, subject.class_scope ? "subject." : "", function->node->name,
                  "(", arguments_for(subject, function), ")", NULL);
}

static const char *awaited_call_of(Subject subject, const Scope *function) {
    return joined(subject.importer, function->node->is_async ? "await " : "",
                  call_of(subject, function), NULL);
}

// What was taken is used for a while, and given back.
static void write_loan(Subject subject, const Scope *release, GString *out) {
    g_string_append_printf(out,
                           "    taken = await %s\n    try:\n        await asyncio.sleep(0.01)\n"
                           "    finally:\n        %ssubject.%s(%s)\n",
                           call_of(subject, subject.coroutine),
                           release->node->is_async ? "await " : "", release->node->name,
                           required_parameters(release).count ? "taken" : "");
}

// `margin` begins each line.
static void write_use(Subject subject, Scope *function, const char *margin, GString *out) {
    const Syntax *node = function->node;
    bool yields = node->is_async && syntax_list_has(node->body, HAS_YIELD);
    // A plain `acquire` or `request` gives something to enter.
    bool is_entered =
        is_decorated_with(env_of(function->parent), node, "contextlib.asynccontextmanager") ||
        (!node->is_async && lists_word(TAKERS " request", node->name));
    if (yields || is_entered)
        g_string_append_printf(out, "%sasync %s %s:\n%s    await asyncio.sleep(0.01)\n", margin,
                               is_entered ? "with" : "for _ in", call_of(subject, function),
                               margin);
    else
        g_string_append_printf(out, "%s%s\n", margin, awaited_call_of(subject, function));
}

static void write_client(Subject subject, GString *out) {
    g_string_append_printf(out, "\n\nasync def client(%s):\n",
                           subject.class_scope ? "subject" : "");
    const Syntax *node = subject.coroutine ? subject.coroutine->node : NULL;
    const Scope *release = method_among(subject.class_scope, RELEASERS);
    if (node && release && node->is_async && lists_word(TAKERS, node->name) &&
        !syntax_list_has(node->body, HAS_YIELD))
        write_loan(subject, release, out);
    else if (node)
        write_use(subject, subject.coroutine, "    ", out);
    else if (method_of(subject.class_scope, "__aenter__") && !subject.opener)
        g_string_append(out, "    async with subject:\n        await asyncio.sleep(0.01)\n");
    else
        g_string_append(out, "    await asyncio.sleep(0.01)\n");
    subject.stubs = NULL;
    SYNTAX_EACH (member, subject.class_scope ? subject.class_scope->node->body : NULL)
        if (member->kind == AST_FunctionDef && *member->name != '_' &&
            (member->is_async || !member->decorators) &&
            scope_opened_by(subject.class_scope, member) != subject.coroutine)
            write_use(subject, scope_opened_by(subject.class_scope, member), "    # ", out);
}

// Returns the margin of what follows.
static const char *write_opening(Subject subject, GString *out) {
    const Scope *class = subject.class_scope;
    const char *opener = subject.opener ? subject.opener->node->name : "";
    if (class)
        g_string_append_printf(out, "    subject = %s(%s)\n", subject.name,
                               takes_unlisted_arguments(class)
                                   ? "**unknown_arguments"
                                   : arguments_for(subject, method_of(class, "__init__")));
    if (same_text(opener, "__aenter__")) {
        g_string_append(out, "    async with subject:\n");
        return "        ";
    }
    if (*opener)
        g_string_append_printf(out, "    %s\n",
                               same_text(opener, "__await__")
                                   ? "await subject"
                                   : awaited_call_of(subject, subject.opener));
    return "    ";
}

static void write_main(Subject subject, GString *out) {
    g_string_append(out, "\n\nasync def main():\n");
    const char *margin = write_opening(subject, out);
    g_string_append_printf(
        out,
        "%sclients = [asyncio.create_task(client(%s)) for _ in range(3)]\n"
        "%sresults = await asyncio.gather(*clients, return_exceptions=True)\n"
        "    # Add what must hold once the clients have ended, cancelled or not.\n"
        "    for result in results:\n"
        "        if isinstance(result, Exception):\n"
        "            raise result\n"
        "\n\nasyncio.run(main())\n",
        margin, subject.class_scope ? "subject" : "", margin);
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

// One with stubs, and one with unknowns, which fit any use.
static void add_drivers(Subject subject, GPtrArray *drivers) {
    for (int i = 0; i < 2; i++) {
        subject.has_stubs = i == 0;
        subject.stubs = g_string_new(NULL);
        g_ptr_array_add(drivers, subject.stubs);
        write_heading(subject, subject.stubs);
        g_autoptr(GString) functions = g_string_new(NULL);
        write_client(subject, functions);
        write_main(subject, functions);
        g_string_append(subject.stubs, functions->str);
    }
}

static void add_drivers_for_each_opening(Subject subject, GPtrArray *drivers) {
    static const char *const openers[] = {"__aenter__", "__await__", OPENERS, "connection_made"};
    for (size_t i = 0; i < G_N_ELEMENTS(openers); i++) {
        subject.opener = method_among(subject.class_scope, openers[i]);
        if (subject.opener && subject.coroutine && subject.opener != subject.coroutine)
            add_drivers(subject, drivers);
    }
    subject.opener = NULL;
    add_drivers(subject, drivers);
}

void driver_write(Importer *importer, const char *entry, GPtrArray *drivers) {
    liveness_analyse(importer->main->scope);
    Subject subject = choose_subject(importer, entry);
    // This finds which calls are awaited.
    importer->main->keeps_methods = true;
    reach_variable(scope_own(importer->main->scope, subject.name), ON_ALL);
    reach_finish(importer);
    List methods = subject.coroutine ? (List){0} : methods_by_rank(subject.class_scope);
    LIST_EACH (Scope, method, methods) {
        Subject calling = subject;
        calling.coroutine = method;
        add_drivers_for_each_opening(calling, drivers);
    }
    if (!methods.count || method_of(subject.class_scope, "__aenter__"))
        add_drivers_for_each_opening(subject, drivers);
}
