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
} Subject;

static bool is_public_coroutine(const Syntax *node) {
    return syntax_kind(node) == AST_AsyncFunctionDef && *syntax_text(node, "name") != '_';
}

static Scope *find_method(Scope *class_scope, const char *name, int depth) {
    SYNTAX_EACH (member, class_scope->node, "body")
        if (name ? syntax_is_function(member) && syntax_is(member, "name", name)
                 : is_public_coroutine(member))
            return scope_opened_by(class_scope, member);
    SYNTAX_EACH (base, depth < MAX_BASES_FOLLOWED ? class_scope->node : NULL, "bases") {
        Scope *parent = meaning_definition(
            (Place){class_scope->module->importer, class_scope->parent, ON_ALL}, base);
        Scope *method = parent ? find_method(parent, name, depth + 1) : NULL;
        if (method)
            return method;
    }
    return NULL;
}

static int coroutine_count(const Syntax *node) {
    int count = syntax_kind(node) == AST_AsyncFunctionDef;
    SYNTAX_EACH (member, syntax_kind(node) == AST_ClassDef ? node : NULL, "body")
        count += 2 * (syntax_kind(member) == AST_AsyncFunctionDef);
    return count;
}

// Without a name, the class with the most coroutines, or else the first coroutine.
static Subject choose_subject(Importer *importer, const char *entry) {
    Scope *module = importer->main->scope;
    g_auto(GStrv) parts = g_strsplit(entry ? entry : "", ".", 2);
    Syntax *best = NULL;
    SYNTAX_EACH (statement, module->node, "body") {
        bool can_be = syntax_kind(statement) == AST_ClassDef ||
                      syntax_kind(statement) == AST_AsyncFunctionDef;
        if (parts[0] ? can_be && syntax_is(statement, "name", parts[0])
                     : coroutine_count(statement) > coroutine_count(best))
            best = statement;
    }
    if (!best)
        return (Subject){0};
    Subject subject = {importer, syntax_text(best, "name"), NULL, scope_opened_by(module, best)};
    if (syntax_kind(best) == AST_ClassDef) {
        const char *method = parts[0] ? parts[1] : NULL;
        subject.class_scope = subject.coroutine;
        subject.coroutine = find_method(subject.class_scope, method, 0);
        subject.name = method && !subject.coroutine ? NULL : subject.name;
    }
    return subject;
}

// Finds each `PARAMETER.method()` and `self.PARAMETER.method()`, and whether it is awaited.
static void find_edges(const Syntax *node, const char *parameter, GTree *methods, bool is_awaited) {
    const Syntax *callee = syntax_field(node, "func");
    const char *owner = syntax_last_name(syntax_field(callee, "value"));
    char *name = (char *)syntax_text(callee, "attr");
    if (*name && strcmp(owner + strspn(owner, "_"), parameter) == 0 &&
        !g_tree_lookup(methods, name))
        g_tree_insert(methods, name, is_awaited ? name : NULL);
    bool awaits = syntax_kind(node) == AST_Await || (is_awaited && !callee) ||
                  g_str_has_prefix(syntax_last_name(callee), "wait_for");
    for (const Syntax *child = node->child; child; child = child->next)
        find_edges(child, parameter, methods, awaits);
}

static gboolean write_stub_method(gpointer name, gpointer is_awaited, gpointer out) {
    g_string_append_printf(out, "\n    %sdef %s(self, *args, **kwargs):\n        %s\n",
                           is_awaited ? "async " : "", (const char *)name,
                           is_awaited ? "await asyncio.sleep(0.01)" : "pass");
    return false;
}

static gint compare_names(gconstpointer left, gconstpointer right) {
    return strcmp(left, right);
}

// Appends a stub class for each argument whose methods are called, and returns the arguments.
static const char *stub_arguments(Subject subject, const Scope *function, GString *stubs) {
    if (!function)
        return "";
    g_autoptr(GString) arguments = g_string_new(NULL);
    g_autoptr(GPtrArray) parameters = required_parameters(function);
    g_autoptr(GPtrArray) positional = positional_parameters(function->node);
    for (guint i = 0; i < parameters->len; i++) {
        const char *name = syntax_text(parameters->pdata[i], "arg");
        const char *stub = importer_text(subject.importer, "Stub%c%s", g_ascii_toupper(*name),
                                         name + (*name != '\0'));
        g_autoptr(GTree) methods = g_tree_new(compare_names);
        if (stubs)
            find_edges(syntax_is(function->node, "name", "__init__") ? function->parent->node
                                                                     : function->node,
                       name, methods, false);
        if (stubs && g_tree_nnodes(methods) &&
            !strstr(stubs->str, importer_text(subject.importer, "class %s:", stub))) {
            g_string_append_printf(
                stubs, "\n\nclass %s:\n    \"\"\"Make it do what the real %s does.\"\"\"\n", stub,
                name);
            g_tree_foreach(methods, write_stub_method, stubs);
        }
        g_string_append(arguments, i ? ", " : "");
        if (!g_ptr_array_find(positional, parameters->pdata[i], NULL))
            g_string_append_printf(arguments, "%s=", name);
        g_string_append_printf(arguments, g_tree_nnodes(methods) ? "%s()" : "unknown_%s",
                               g_tree_nnodes(methods) ? stub : name);
    }
    return importer_text(subject.importer, "%s", arguments->str);
}

static void write_client(Subject subject, GString *stubs, GString *out) {
    const char *arguments = stub_arguments(subject, subject.coroutine, stubs);
    if (!subject.class_scope) {
        g_string_append_printf(out, "\n\nasync def client():\n    await %s(%s)\n", subject.name,
                               arguments);
        return;
    }
    const Syntax *called = subject.coroutine ? subject.coroutine->node : NULL;
    g_string_append(out, "\n\nasync def client(subject):\n");
    if (called)
        g_string_append_printf(out, "    %ssubject.%s(%s)\n",
                               syntax_kind(called) == AST_AsyncFunctionDef ? "await " : "",
                               syntax_text(called, "name"), arguments);
    else
        g_string_append(out, "    await asyncio.sleep(0.01)\n");
    SYNTAX_EACH (member, subject.class_scope->node, "body")
        if (member != called && syntax_is_function(member) && *syntax_text(member, "name") != '_' &&
            !syntax_first(member, "decorator_list"))
            g_string_append_printf(
                out, "    # %ssubject.%s(%s)\n", is_public_coroutine(member) ? "await " : "",
                syntax_text(member, "name"),
                stub_arguments(subject, scope_opened_by(subject.class_scope, member), NULL));
}

static void write_main(Subject subject, GString *stubs, GString *out) {
    g_string_append(out, "\n\nasync def main():\n");
    if (subject.class_scope)
        g_string_append_printf(
            out, "    subject = %s(%s)\n", subject.name,
            stub_arguments(subject, find_method(subject.class_scope, "__init__", 0), stubs));
    g_string_append_printf(
        out,
        "    clients = [asyncio.create_task(client(%s)) for _ in range(2)]\n"
        "    results = await asyncio.gather(*clients, return_exceptions=True)\n"
        "    # Add what must hold once the clients have ended, cancelled or not.\n"
        "    for result in results:\n"
        "        assert not isinstance(result, Exception), repr(result)\n"
        "\n\nasyncio.run(main())\n",
        subject.class_scope ? "subject" : "");
}

// The name by which the module is imported, or NULL if its file's name is not one.
static const char *module_name(Importer *importer) {
    g_autofree char *stem = g_path_get_basename(importer->main->file->path);
    const char *package = importer->main->package;
    stem[strcspn(stem, ".")] = '\0';
    const char *name = strcmp(stem, "__init__") == 0
                           ? package
                           : importer_text(importer, "%s%s%s", package, *package ? "." : "", stem);
    return g_regex_match_simple("^[^\\W\\d]\\w*(\\.[^\\W\\d]\\w*)*\\z", name, 0, 0) ? name : NULL;
}

static void write_heading(Subject subject, const char *module, GString *out) {
    Importer *importer = subject.importer;
    g_autofree char *root =
        g_canonicalize_filename(importer->roots->pdata[*importer->main->package ? 2 : 0], NULL);
    cJSON *path = importer_tree(importer, cJSON_CreateString(root));
    g_string_append_printf(out,
                           "# A driver for %s.%s. Fill it in, and give it to `cancelsim explore`.\n"
                           "# A name that is defined nowhere stands for an unknown value.\n"
                           "# cancelsim: path=",
                           module, subject.name);
    form_write(path, out);
    g_string_append_printf(
        out,
        "# cancelsim: explore={\"cancel\": [\"client#*\"]}\nimport asyncio\n\nfrom %s import %s\n",
        module, subject.name);
}

void driver_write(Importer *importer, const char *entry, GString *out) {
    liveness_analyse(importer->main->scope);
    Subject subject = choose_subject(importer, entry);
    const char *module = module_name(importer);
    const SourceFile *file = importer->main->file;
    if (!subject.name) {
        import_fail(importer, file, NULL,
                    "there is no class or coroutine%s%s to write a driver for", entry ? " " : "",
                    entry ? entry : "");
    } else if (!module) {
        import_fail(importer, file, NULL,
                    "a driver cannot import a file of this name; use letters, digits and _");
    } else {
        g_autoptr(GString) functions = g_string_new(NULL);
        write_heading(subject, module, out);
        write_client(subject, out, functions);
        write_main(subject, out, functions);
        g_string_append(out, functions->str);
    }
}
