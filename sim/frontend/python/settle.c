// Evaluates, for one runtime, the tests by which a program asks which Python it is running on.
#include "frontend/python/meaning.h"

enum {
    MAX_VARIABLES_FOLLOWED = 6
};

static const Settled unsettled = {.kind = SETTLED_NOT};

static Settled evaluate(Query query, Scope *scope, const Syntax *node);

static Settled fact(SettledKind kind, int64_t integer) {
    return (Settled){.kind = kind, .about_runtime = true, .integer = integer};
}

static Settled text_fact(const char *text) {
    return (Settled){.kind = SETTLED_TEXT, .about_runtime = true, .text = text};
}

static bool is_true(Settled value) {
    return value.kind == SETTLED_OBJECT || value.integer || value.count ||
           (value.text && *value.text);
}

// MicroPython says that it implements Python 3.4.
static Settled version_of(Query query, bool is_of_language) {
    query_is_on(query, runtime_bit(query.runtime));
    bool is_old = is_of_language && query.runtime == RUNTIME_MICROPYTHON;
    Settled version = {
        .kind = SETTLED_NUMBERS, .about_runtime = true, .count = is_old ? 3 : MAX_VERSION_PARTS};
    char *rest = (char *)(is_old ? "3.4.0" : runtime_release(query.runtime));
    for (size_t i = 0; *rest; i++)
        version.numbers[i] = g_ascii_strtoll(rest + (i > 0), &rest, 10);
    return version;
}

static Settled evaluate_system(Query query, const char *name) {
    static const char *const parts[] = {"version_info.major", "version_info.minor",
                                        "version_info.micro"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (same_text(name, parts[i]))
            return fact(SETTLED_INTEGER, version_of(query, true).numbers[i]);
    if (same_text(name, "version_info") || same_text(name, "implementation.version"))
        return version_of(query, *name == 'v');
    if (same_text(name, "hexversion")) {
        Settled version = version_of(query, true);
        return fact(SETTLED_INTEGER, version.numbers[0] << 24 | version.numbers[1] << 16 |
                                         version.numbers[2] << 8 | 0xf0);
    }
    if (same_text(name, "implementation.name"))
        return text_fact(query_is_on(query, ON_MICROPYTHON) ? "micropython" : "cpython");
    return same_text(name, "platform") && query.is_on_linux ? text_fact("linux") : unsettled;
}

static Settled evaluate_outside(Query query, const Scope *scope, const char *name) {
    if (g_str_has_prefix(name, "sys."))
        return evaluate_system(query, name + strlen("sys."));
    if (same_text(name, "os.name") && query.is_on_linux)
        return text_fact("posix");
    if (same_text(name, "__name__"))
        return text_fact(scope->module->name);
    if (same_text(name, "__debug__") || g_str_has_suffix(name, "TYPE_CHECKING"))
        return fact(SETTLED_BOOLEAN, *name == '_');
    return unsettled;
}

// A flag such as HAVE_TIMEOUT is settled if just one of its assignments can run on the runtime.
static Settled evaluate_variable(Query query, const Variable *variable) {
    const Definition *only = NULL;
    DEFINITIONS (definition, variable) {
        if (!query_is_on(query, definition_live(definition)))
            continue;
        if (only)
            return unsettled;
        only = definition;
    }
    if (!only || !only->value || only->is_part || only->scope != variable->scope ||
        ++query.depth > MAX_VARIABLES_FOLLOWED ||
        g_hash_table_contains(query.importer->patched, variable->name))
        return unsettled;
    Settled value = evaluate(query, only->scope, only->value);
    value.about_runtime |=
        !variable_definition(variable) || same_text(variable->name, "TYPE_CHECKING");
    return value;
}

static Settled evaluate_reference(Query query, Scope *scope, const Syntax *node) {
    Meaning meaning = meaning_on(query, scope, node);
    if (meaning.kind == MEANS_VARIABLE)
        return evaluate_variable(query, meaning.variable);
    Settled value =
        meaning.kind == MEANS_OUTSIDE ? evaluate_outside(query, scope, meaning.name) : unsettled;
    // What `try: import x` has bound, where `except ImportError` binds None.
    const Variable *named = node->kind == AST_Name ? scope_find(scope, node) : NULL;
    bool is_optional =
        named && named->definitions != named->last_definition && meaning.kind != MEANS_NOTHING;
    return value.kind == SETTLED_NOT && is_optional ? fact(SETTLED_OBJECT, 0) : value;
}

static Settled evaluate_constant(const Syntax *node) {
    switch (node->kind) {
    case AST_Str:
        return (Settled){.kind = SETTLED_TEXT, .text = node->name};
    case AST_Bool:
        return (Settled){.kind = SETTLED_BOOLEAN, .integer = node->number};
    case AST_Int:
        return (Settled){.kind = SETTLED_INTEGER, .integer = g_ascii_strtoll(node->name, NULL, 10)};
    default:
        return node->kind == AST_NoneValue ? (Settled){.kind = SETTLED_NONE} : unsettled;
    }
}

static Settled evaluate_tuple(const Syntax *node) {
    Settled tuple = {.kind = SETTLED_NUMBERS};
    SYNTAX_EACH (item, node->items) {
        if (item->kind != AST_Int || tuple.count == MAX_VERSION_PARTS)
            return unsettled;
        tuple.numbers[tuple.count++] = evaluate_constant(item).integer;
    }
    return tuple;
}

static Settled evaluate_subscript(Query query, Scope *scope, const Syntax *node) {
    const Syntax *lower = node->second->kind == AST_Slice ? node->second->items : NULL;
    Settled index = evaluate_constant(lower ? lower->next : node->second);
    if (index.kind != SETTLED_INTEGER || index.integer < 0 || index.integer > (lower ? 3 : 2) ||
        (lower && (lower->next->next->kind != AST_NoneValue || !syntax_is_constant(lower) ||
                   is_true(evaluate_constant(lower)))))
        return unsettled;
    Settled version = evaluate(query, scope, node->value);
    if (version.kind != SETTLED_NUMBERS || !version.about_runtime)
        return unsettled;
    version.count = (uint32_t)index.integer;
    return lower ? version : fact(SETTLED_INTEGER, version.numbers[index.integer]);
}

static int order_of(Settled left, Settled right) {
    if (left.text && right.text)
        return strcmp(left.text, right.text);
    for (uint32_t i = 0; i < MIN(left.count, right.count); i++)
        if (left.numbers[i] != right.numbers[i])
            return left.numbers[i] < right.numbers[i] ? -1 : 1;
    if (left.integer != right.integer)
        return left.integer < right.integer ? -1 : 1;
    return (int)left.count - (int)right.count;
}

static Answer answer_of(bool truth) {
    return truth ? ANSWER_YES : ANSWER_NO;
}

static Answer test_membership(Query query, Scope *scope, Settled needle, const Syntax *comparison) {
    const Syntax *container = comparison->value;
    const char *whole = evaluate(query, scope, container).text;
    if (!(needle.text && whole) && !syntax_is_sequence(container))
        return ANSWER_UNASKED;
    bool is_found = whole && needle.text && strstr(whole, needle.text);
    SYNTAX_EACH (node, whole ? NULL : container->items) {
        Settled item = evaluate(query, scope, node);
        if (item.kind != needle.kind)
            return ANSWER_UNASKED;
        is_found |= order_of(needle, item) == 0;
    }
    return answer_of(is_found == (comparison->op == OPERATOR_IN));
}

static Answer compare(Operator op, Settled left, Settled right) {
    bool has_none = left.kind == SETTLED_NONE || right.kind == SETTLED_NONE;
    if (right.kind == SETTLED_NOT)
        return ANSWER_UNASKED;
    if (op == OPERATOR_IS || op == OPERATOR_IS_NOT)
        return has_none ? answer_of((left.kind == right.kind) == (op == OPERATOR_IS))
                        : ANSWER_UNASKED;
    if (left.kind != right.kind || has_none || left.kind == SETTLED_OBJECT)
        return ANSWER_UNASKED;
    int order = order_of(left, right);
    if (order == 0)
        return answer_of(op == OPERATOR_EQUAL || op == OPERATOR_LESS_EQUAL ||
                         op == OPERATOR_GREATER_EQUAL);
    bool wants_less = op == OPERATOR_LESS || op == OPERATOR_LESS_EQUAL;
    return answer_of(op == OPERATOR_NOT_EQUAL ||
                     (op != OPERATOR_EQUAL && wants_less == (order < 0)));
}

static Settled evaluate_comparison(Query query, Scope *scope, const Syntax *node) {
    Settled left = evaluate(query, scope, node->value);
    Settled result = {.kind = SETTLED_BOOLEAN, .about_runtime = left.about_runtime, .integer = 1};
    SYNTAX_EACH (comparison, node->items) {
        if (left.kind == SETTLED_NOT)
            return unsettled;
        Settled right = evaluate(query, scope, comparison->value);
        Answer holds = comparison->op >= OPERATOR_IN
                           ? test_membership(query, scope, left, comparison)
                           : compare(comparison->op, left, right);
        if (holds == ANSWER_UNASKED)
            return unsettled;
        result.integer &= holds == ANSWER_YES;
        result.about_runtime |= right.about_runtime;
        left = right;
    }
    return result;
}

static Settled evaluate_hasattr(Query query, Scope *scope, const Syntax *object) {
    const char *name = syntax_string(object->next);
    Meaning owner = meaning_on(query, scope, object);
    if (owner.kind != MEANS_OUTSIDE || !name)
        return unsettled;
    if (same_text(owner.name, "sys.implementation") && same_text(name, "_mpy"))
        return fact(SETTLED_BOOLEAN, query_is_on(query, ON_MICROPYTHON));
    RuntimeSet runtimes = 0;
    return name_runtimes(joined(query.importer, owner.name, ".", name, NULL), &runtimes)
               ? fact(SETTLED_BOOLEAN, query_is_on(query, runtimes))
               : unsettled;
}

static Settled evaluate_call(Query query, Scope *scope, const Syntax *node) {
    const Syntax *callee = node->value;
    if (syntax_is_named(callee, AST_Attribute, "startswith") && syntax_string(node->items)) {
        Settled whole = evaluate(query, scope, callee->value);
        return whole.text && whole.about_runtime
                   ? fact(SETTLED_BOOLEAN, g_str_has_prefix(whole.text, node->items->name))
                   : unsettled;
    }
    if (same_text(syntax_last_name(callee), "python_implementation"))
        return text_fact(query_is_on(query, ON_MICROPYTHON) ? "MicroPython" : "CPython");
    if (syntax_is_named(callee, AST_Name, "hasattr") && node->items && !scope_find(scope, callee))
        return evaluate_hasattr(query, scope, node->items);
    return unsettled;
}

static Settled evaluate_chain(Query query, Scope *scope, const Syntax *node) {
    Settled value = unsettled;
    bool about_runtime = false;
    SYNTAX_EACH (operand, node->items) {
        value = evaluate(query, scope, operand);
        about_runtime |= value.about_runtime;
        if (value.kind == SETTLED_NOT || is_true(value) == (node->kind == AST_Or))
            break;
    }
    value.about_runtime = about_runtime;
    return value;
}

static Settled evaluate(Query query, Scope *scope, const Syntax *node) {
    switch (node->kind) {
    case AST_Tuple:
        return evaluate_tuple(node);
    case AST_Name:
    case AST_Attribute:
        return evaluate_reference(query, scope, node);
    case AST_Subscript:
        return evaluate_subscript(query, scope, node);
    case AST_Compare:
        return evaluate_comparison(query, scope, node);
    case AST_Call:
        return evaluate_call(query, scope, node);
    case AST_And:
    case AST_Or:
        return evaluate_chain(query, scope, node);
    case AST_UnaryOp: {
        Settled operand =
            node->op == OPERATOR_NOT ? evaluate(query, scope, node->value) : unsettled;
        return operand.kind == SETTLED_NOT ? unsettled
                                           : (Settled){SETTLED_BOOLEAN, operand.about_runtime,
                                                       .integer = !is_true(operand)};
    }
    default:
        return evaluate_constant(node);
    }
}

Settled settle(Query query, Scope *scope, const Syntax *node) {
    query.is_on_linux |= query.importer->open || has_fact(scope, node, FACT_ON_LINUX);
    Settled value = evaluate(query, scope, node);
    return value.about_runtime ? value : unsettled;
}

static Truth truth_of_test(Env env, const Syntax *test, bool is_on_linux) {
    Truth truth = {0, 0};
    FOR_EACH_QUERY (query, env.importer, env.live, alike) {
        query.is_on_linux = is_on_linux;
        Settled value = settle(query, env.scope, test);
        if (value.kind != SETTLED_NOT)
            *(is_true(value) ? &truth.holds : &truth.fails) |= alike;
    }
    return truth;
}

Truth settle_truth(Env env, const Syntax *test) {
    return truth_of_test(env, test, false);
}

Truth settle_truth_on_linux(Env env, const Syntax *test) {
    return truth_of_test(env, test, true);
}
