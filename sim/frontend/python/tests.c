// Finds tests and their fixtures as pytest would. stdlib/testing.py and stdlib/unittest run them.
#include "frontend/python/tests.h"

#include "frontend/python/entry.h"

typedef struct Fixture {
    const char *name;
    Scope *function;
    const Variable *variable;
    bool is_automatic;
} Fixture;

// The fixtures that come with pytest or a plug-in, and the models that make them.
static const char *const built_in_fixtures[] = {"testing.monkeypatch", "testing.event_loop",
                                                "testing.anyio_backend", "testing_mocks.mocker"};

// The functions of a module that a runner calls around its tests.
static const char *const hooks[] = {"setup_module",      "teardown_module",       "setup_function",
                                    "teardown_function", "pytest_generate_tests", "setUpModule",
                                    "tearDownModule"};

static bool has_test_case_base(Env env, const Syntax *class) {
    SYNTAX_EACH (base, class->items)
        if (g_str_has_suffix(outside_name_of(env, base), "TestCase"))
            return true;
    return false;
}

static bool has_test_prefix(const char *path) {
    return g_str_has_prefix(strrchr(path, '/') ? strrchr(path, '/') + 1 : path, "test");
}

static bool has_test_name(const char *path) {
    return has_test_prefix(path) || g_str_has_suffix(path, "_test.py");
}

static Scope *function_of(const Variable *variable) {
    const Definition *last = variable ? variable->last_definition : NULL;
    return last && last->node->kind == AST_FunctionDef ? scope_opened_by(last->scope, last->node)
                                                       : NULL;
}

static const Syntax *fixture_decorator(const Scope *function) {
    SYNTAX_EACH (decorator, function ? function->node->decorators : NULL)
        if (g_str_has_suffix(outside_name_of(env_of(function->parent), syntax_callee(decorator)
                                                                           ? decorator->value
                                                                           : decorator),
                             ".fixture"))
            return decorator;
    return NULL;
}

// It may leave that to a function of its own, as one for a thread.
static bool test_uses_loop(Scope *test) {
    SYNTAX_WITHIN (node, test->node)
        if (node->kind == AST_Call && is_loop_start(env_of(test), node))
            return true;
    return function_uses_loop(test);
}

static void add_tests(List *tests, const Scope *scope, Scope *owner, const char *wanted) {
    Importer *importer = scope->module->importer;
    bool is_unittest =
        owner && class_or_base(env_of(owner->parent), owner->node, has_test_case_base);
    LIST_EACH (const Variable, variable, scope->own) {
        Scope *function = g_str_has_prefix(variable->name, "test") ? function_of(variable) : NULL;
        const char *name =
            owner ? joined(importer, owner->node->name, ".", variable->name, NULL) : variable->name;
        bool is_wanted =
            function && !fixture_decorator(function) &&
            (wanted ? same_text(name, wanted) : is_unittest || test_uses_loop(function));
        for (uint32_t i = tests->count;
             is_wanted && i-- > 0 && ((TestEntry *)tests->at[i])->owner == owner;)
            is_wanted = !same_text(((TestEntry *)tests->at[i])->name, name);
        if (!is_wanted)
            continue;
        TestEntry *test = IMPORTER_NEW(importer, TestEntry);
        *test = (TestEntry){
            .name = name, .function = function, .owner = owner, .is_unittest = is_unittest};
        list_add(importer, tests, test);
    }
}

// A script may have a coroutine called `test` too.
static bool is_script(const Module *module, List tests) {
    LIST_EACH (const TestEntry, test, tests)
        if (test->is_unittest)
            return false;
    SYNTAX_EACH (statement, module->scope->node->body)
        if (starts_loop(env_of(module->scope), statement) || syntax_has(statement, HAS_AWAIT))
            return true;
    return scope_own(module->scope, "main") && !has_test_name(module->file->path);
}

static bool is_firmware(Module *module) {
    SYNTAX_EACH (statement, module->scope->node->body)
        SYNTAX_EACH (alias, statement->kind == AST_Import || statement->kind == AST_ImportFrom
                                ? statement->items
                                : NULL)
            if (import_runtimes(module, statement, alias) == ON_MICROPYTHON)
                return true;
    return module->importer->wanted == ON_MICROPYTHON;
}

// Firmware often ends with `def test(): asyncio.run(main())`, for somebody to call by hand.
static bool are_for_a_runner(Module *module, List tests) {
    bool are_named_so = has_test_prefix(module->file->path);
    LIST_EACH (const TestEntry, test, tests)
        are_named_so |=
            test->owner || test->function->node->decorators || !same_text(test->name, "test");
    return are_named_so && !is_firmware(module);
}

List tests_find(Importer *importer, const char *entry) {
    Module *module = importer->subject;
    List tests = {0};
    const char *colons = entry ? strstr(entry, "::") : NULL;
    entry = colons ? joined(importer, text_before(importer, entry, colons), ".", colons + 2, NULL)
                   : entry;
    if (!source_has_tests(module->file))
        return tests;
    modules_add_project_roots(importer);
    add_tests(&tests, module->scope, NULL, entry);
    SYNTAX_EACH (class, module->scope->node->body) {
        List ancestors = {0};
        if (class->kind == AST_ClassDef &&
            (g_str_has_prefix(class->name, "Test") ||
             class_or_base(env_of(module->scope), class, has_test_case_base)))
            ancestors = class_lineage(scope_opened_by(module->scope, class));
        LIST_EACH (const Scope, ancestor, ancestors)
            add_tests(&tests, ancestor, ancestors.at[0], entry);
    }
    bool has_loop = entry != NULL;
    LIST_EACH (const TestEntry, test, tests)
        has_loop |= test_uses_loop(test->function);
    if (!has_loop || !are_for_a_runner(module, tests))
        return (List){0};
    return entry || !is_script(module, tests) ? tests : (List){0};
}

// A fixture that a module imports is the module's too.
static void add_fixtures(Scope *scope, List *fixtures) {
    Importer *importer = scope->module->importer;
    LIST_EACH (const Variable, own, scope->own) {
        const Definition *last = own->last_definition;
        const Variable *variable =
            syntax_is(last ? last->statement : NULL, AST_ImportFrom) && !scope->parent &&
                    !name_is_listed_module(
                        module_imported(scope->module, last->statement, last->node))
                ? meaning_of(env_of(scope), last->node->target).variable
                : own;
        const Syntax *decorator = fixture_decorator(function_of(variable));
        if (!decorator)
            continue;
        const Syntax *call = syntax_callee(decorator) ? decorator : NULL;
        const Syntax *automatic = syntax_keyword(call, "autouse");
        const char *name = syntax_string(syntax_keyword(call, "name"));
        Fixture *fixture = IMPORTER_NEW(importer, Fixture);
        *fixture = (Fixture){name ? name : own->name, function_of(variable), variable,
                             syntax_is(automatic, AST_Bool) && automatic->number};
        list_add(importer, fixtures, fixture);
    }
}

typedef struct FixtureSearch {
    List visible; // of Fixture, nearest first
    GHashTable *seen;
    List *needed;
} FixtureSearch;

// A fixture that asks for its own name gets the one that it overrides, which comes after `first`.
static void need_fixture(FixtureSearch *search, const char *name, uint32_t first) {
    uint32_t at = first;
    while (at < search->visible.count &&
           !same_text(((Fixture *)search->visible.at[at])->name, name))
        at++;
    Fixture *fixture = at < search->visible.count ? search->visible.at[at] : NULL;
    if (!fixture || !g_hash_table_add(search->seen, fixture))
        return;
    List parameters = required_parameters(fixture->function);
    LIST_EACH (const Syntax, parameter, parameters)
        need_fixture(search, parameter->name, same_text(parameter->name, name) ? at + 1 : 0);
    list_add(fixture->function->module->importer, search->needed, fixture);
}

// Those that `usefixtures` and `getfixturevalue` name anywhere within a node.
static void need_named_fixtures(FixtureSearch *search, const Syntax *within) {
    SYNTAX_WITHIN (node, within) {
        const char *callee = syntax_last_name(syntax_callee(node));
        SYNTAX_EACH (name, same_text(callee, "usefixtures") || same_text(callee, "getfixturevalue")
                               ? node->items
                               : NULL)
            need_fixture(search, name->name, 0);
    }
}

static void find_fixtures(TestEntry *test, List of_modules) {
    Importer *importer = test->function->module->importer;
    FixtureSearch search = {.seen = importer_pointer_table(importer), .needed = &test->fixtures};
    List ancestors = test->owner ? class_lineage(test->owner) : (List){0};
    LIST_EACH (Scope, class, ancestors)
        add_fixtures(class, &search.visible);
    LIST_EACH (Fixture, fixture, of_modules)
        list_add(importer, &search.visible, fixture);
    for (uint32_t i = search.visible.count; i-- > 0;)
        if (((Fixture *)search.visible.at[i])->is_automatic)
            need_fixture(&search, ((Fixture *)search.visible.at[i])->name, 0);
    SYNTAX_EACH (decorator, test->owner ? test->owner->node->decorators : NULL)
        need_named_fixtures(&search, decorator);
    const Definition *marks =
        variable_definition(scope_own(importer->subject->scope, "pytestmark"));
    if (marks)
        need_named_fixtures(&search, marks->statement);
    need_named_fixtures(&search, test->function->node);
    need_fixture(&search, "event_loop_policy", 0);
    List parameters = required_parameters(test->function);
    LIST_EACH (const Syntax, parameter, parameters)
        need_fixture(&search, parameter->name, 0);
}

// The model of a built-in fixture that the function asks for, by the name of its parameter; or
// NULL.
static const char *built_in_fixture(const Scope *function, size_t index) {
    const Variable *variable = scope_own(function, last_component(built_in_fixtures[index]));
    return variable && variable->definitions && !variable->definitions->statement
               ? built_in_fixtures[index]
               : NULL;
}

static void reach_step(Env env, const Syntax *at, Scope *function, const Variable *variable) {
    function->is_test_code = true;
    reach_variable((Variable *)variable, ON_ALL);
    reach_attribute(env.importer, function->node->name);
    for (size_t i = 0; i < G_N_ELEMENTS(built_in_fixtures); i++)
        if (built_in_fixture(function, i))
            reach_model(env, at, built_in_fixtures[i]);
}

static const Variable *variable_of(const TestEntry *test) {
    const Scope *scope = test->owner ? test->owner : test->function;
    return scope_own(scope->parent, scope->node->name);
}

// A generator cannot run a loop here, so a fixture that does is made a plain function. That needs
// it to be outside the test's own loop, and so before every asynchronous fixture.
static void reach_wrappers(Env env, const Syntax *at, List fixtures) {
    bool is_in_loop = false;
    LIST_EACH (const Fixture, fixture, fixtures) {
        Scope *function = fixture->function;
        is_in_loop |= function->node->is_async;
        if (is_in_loop || function->wraps_test == ANSWER_NO) {
            function->wraps_test = ANSWER_NO;
        } else if (syntax_list_has(function->node->body, HAS_YIELD) &&
                   function_uses_loop(function)) {
            function->wraps_test = ANSWER_YES;
            reach_model(env, at, "testing.provide");
        }
    }
}

// Those of the project's own that `pytest_plugins` lists count as further conftest.py files.
static void add_plugins(Importer *importer) {
    for (uint32_t i = 0, count = importer->conftests.count; i < count; i++) {
        const Module *conftest = importer->conftests.at[i];
        const Definition *list = variable_definition(scope_own(conftest->scope, "pytest_plugins"));
        if (!list)
            continue;
        SYNTAX_WITHIN (name, list->statement) {
            Module *plugin = syntax_string(name) ? module_named(importer, name->name) : NULL;
            if (plugin && plugin != importer->subject && !plugin->file->is_model)
                list_add(importer, &importer->conftests, plugin);
        }
    }
}

// A conftest.py may have pytest's own hooks too. NULL if there is none.
static Variable *hook_named(Importer *importer, const char *name) {
    Variable *hook = scope_own(importer->subject->scope, name);
    LIST_EACH (const Module, conftest, importer->conftests)
        if (!hook && g_str_has_prefix(name, "pytest_"))
            hook = scope_own(conftest->scope, name);
    return hook;
}

// pytest gives a TestCase the automatic fixtures too. They are run if all are plain functions.
static void keep_plain_fixtures(TestEntry *test) {
    LIST_EACH (Fixture, fixture, test->fixtures)
        if (function_uses_loop(fixture->function) || fixture->function->parent->parent) {
            test->fixtures = (List){0};
            return;
        }
}

void tests_reach(Importer *importer, List tests) {
    add_plugins(importer);
    Env env = env_of(importer->subject->scope);
    List fixtures = {0};
    importer->subject->has_tests = true;
    add_fixtures(env.scope, &fixtures);
    LIST_EACH (Module, conftest, importer->conftests) {
        conftest->has_tests = true;
        add_fixtures(conftest->scope, &fixtures);
    }
    reach_variable(scope_own(env.scope, "pytestmark"), ON_ALL);
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
        reach_variable(hook_named(importer, hooks[i]), ON_ALL);
    LIST_EACH (TestEntry, test, tests) {
        const Syntax *at = (test->owner ? test->owner : test->function)->node;
        if (test->owner)
            test->owner->is_test_code = true;
        reach_step(env, at, test->function, variable_of(test));
        find_fixtures(test, fixtures);
        if (test->is_unittest)
            keep_plain_fixtures(test);
        if (test->is_unittest && !test->fixtures.count) {
            reach_model(env, at, "unittest._cases._run_test");
            continue;
        }
        reach_model(env, at, "testing.run_test");
        reach_model(env, at, "testing.Step");
        reach_wrappers(env, at, test->fixtures);
        LIST_EACH (const Fixture, fixture, test->fixtures)
            reach_step(env, at, fixture->function,
                       fixture->function->parent->parent ? NULL : fixture->variable);
    }
    require_runtimes(env, env.scope->node, ON_CPYTHON, "a runner of tests");
}

// testing.Step(name, value, parameters, kind). The built-in fixtures that it asks for are noted.
static const Node *lower_step(Env env, const TestEntry *test, const Fixture *step,
                              Nodes *built_in) {
    Builder *builder = builder_of(env);
    const Syntax *node = step->function->node;
    bool is_member = step->function->parent->kind == SCOPE_CLASS;
    const Node *value = is_member ? node_named(builder, NODE_ATTRIBUTE, node->name,
                                               lower_variable(env, variable_of(test)))
                                  : lower_variable(env, step->variable);
    Nodes names = NO_NODES;
    List parameters = required_parameters(step->function);
    LIST_EACH (const Syntax, parameter, parameters)
        nodes_push(builder, &names, node_string(builder, parameter->name));
    for (size_t i = 0; i < G_N_ELEMENTS(built_in_fixtures); i++)
        if (built_in_fixture(step->function, i))
            nodes_push(builder, built_in,
                       node_with(builder, NODE_PAIR,
                                 node_string(builder, last_component(built_in_fixtures[i])),
                                 lower_model(env, built_in_fixtures[i])));
    const char *origin = !step->is_automatic || is_member                  ? ""
                         : step->function->module == env.importer->subject ? "outer "
                                                                           : "outer conftest ";
    const char *kind = test->is_unittest && step->function == test->function
                           ? "case"
                           : joined(env.importer, origin, node->is_async ? "async " : "",
                                    step->function->wraps_test == ANSWER_YES ? "wraps "
                                    : syntax_list_has(node->body, HAS_YIELD) ? "yield "
                                                                             : "",
                                    is_member && !is_decorated_with(env_of(step->function->parent),
                                                                    node, "staticmethod")
                                        ? "method"
                                        : "",
                                    NULL);
    return node_apply(builder, lower_model(env, "testing.Step"),
                      NODES(builder, node_string(builder, step->name), value,
                            node_listing(builder, NODE_LIST, names), node_string(builder, kind)));
}

// async def NAME(work): await work
static const Node *lower_namer(Env env, const char *name) {
    Builder *builder = builder_of(env);
    BuildContext outer;
    Draft *draft = function_begin(env, name, &outer);
    draft->is_async = draft->function.is_model = true;
    draft->function.positional_count = 1;
    draft->function.body =
        NODES(builder, node_with(builder, NODE_AWAIT,
                                 node_variable(builder, "work", ACCESS_PARAMETER), NULL));
    builder->context = outer;
    return function_value(env, draft);
}

static const Node *lower_hooks(Env env) {
    Builder *builder = builder_of(env);
    Nodes pairs = NO_NODES;
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
        if (hook_named(env.importer, hooks[i]))
            nodes_push(builder, &pairs,
                       node_with(builder, NODE_PAIR, node_string(builder, hooks[i]),
                                 lower_variable(env, hook_named(env.importer, hooks[i]))));
    return node_listing(builder, NODE_DICT, pairs);
}

static const Node *lower_pytest(Env env, const TestEntry *test) {
    Builder *builder = builder_of(env);
    Nodes steps = NO_NODES;
    Nodes built_in = NO_NODES;
    LIST_EACH (const Fixture, fixture, test->fixtures)
        nodes_push(builder, &steps, lower_step(env, test, fixture, &built_in));
    Fixture itself = {.name = test->function->node->name,
                      .function = test->function,
                      .variable = variable_of(test)};
    nodes_push(builder, &steps, lower_step(env, test, &itself, &built_in));
    const Variable *marks = scope_own(env.scope, "pytestmark");
    const Node *none = node_new(builder, NODE_NONE);
    return node_apply(builder, lower_model(env, "testing.run_test"),
                      NODES(builder, node_listing(builder, NODE_LIST, steps),
                            test->owner ? lower_variable(env, variable_of(test)) : none,
                            marks ? lower_variable(env, marks) : none,
                            node_listing(builder, NODE_DICT, built_in),
                            lower_namer(env, itself.name), lower_hooks(env)));
}

void lower_tests(Env env, List tests, Nodes *script) {
    Builder *builder = builder_of(env);
    builder->computes_task_names |= tests.count > 0;
    LIST_EACH (const TestEntry, test, tests) {
        BuildContext outer = enter_site_of(env, test->function->node, HAZARDS_OF_TESTS, false);
        nodes_push(builder, script,
                   test->is_unittest && !test->fixtures.count
                       ? node_apply(builder, lower_model(env, "unittest._cases._run_test"),
                                    NODES(builder, lower_variable(env, variable_of(test)),
                                          node_string(builder, test->function->node->name),
                                          lower_hooks(env)))
                       : lower_pytest(env, test));
        builder->context = outer;
    }
}

static bool block_has_tests(const Syntax *block) {
    SYNTAX_EACH (statement, block) {
        bool is_class = statement->kind == AST_ClassDef;
        if (is_class
                ? statement->items && g_str_has_prefix(statement->name, "Test")
                : statement->kind == AST_FunctionDef && g_str_has_prefix(statement->name, "test"))
            return true;
        if ((is_class || statement->kind == AST_If) &&
            (block_has_tests(statement->body) || block_has_tests(statement->orelse)))
            return true;
    }
    return false;
}

bool source_has_tests(const SourceFile *file) {
    return file->tree && block_has_tests(file->tree->body);
}
