// Evaluates, for one runtime, the tests by which a program asks which Python it is running on.
#include "frontend/python/meaning.h"

enum {
    MAX_VARIABLES_FOLLOWED = 6
};

typedef struct Question {
    Scope *scope;
    RuntimeId runtime;
    uint32_t depth;
} Question;

static const Settled unsettled = {.kind = SETTLED_NOT};

static Settled evaluate(Question question, const Syntax *node);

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

static Settled version_of(const char *release, uint32_t count) {
    Settled version = {.kind = SETTLED_NUMBERS, .about_runtime = true, .count = count};
    g_auto(GStrv) parts = g_strsplit(release, ".", 3);
    for (size_t i = 0; parts[i]; i++)
        version.numbers[i] = g_ascii_strtoll(parts[i], NULL, 10);
    return version;
}

static Settled evaluate_outside(Question question, Meaning meaning) {
    static const char *const version_parts[] = {"sys.version_info.major", "sys.version_info.minor",
                                                "sys.version_info.micro"};
    bool is_micropython = question.runtime == RUNTIME_MICROPYTHON;
    const char *release = runtime_release(question.runtime);
    // MicroPython says that it implements Python 3.4.
    Settled version =
        is_micropython ? version_of("3.4.0", 3) : version_of(release, MAX_VERSION_PARTS);
    for (size_t i = 0; i < G_N_ELEMENTS(version_parts); i++)
        if (strcmp(meaning.name, version_parts[i]) == 0)
            return fact(SETTLED_INTEGER, version.numbers[i]);
    if (strcmp(meaning.name, "sys.version_info") == 0)
        return version;
    if (strcmp(meaning.name, "sys.implementation.version") == 0)
        return version_of(release, MAX_VERSION_PARTS);
    if (strcmp(meaning.name, "sys.hexversion") == 0)
        return fact(SETTLED_INTEGER, version.numbers[0] << 24 | version.numbers[1] << 16 |
                                         version.numbers[2] << 8 | 0xf0);
    if (strcmp(meaning.name, "sys.implementation.name") == 0)
        return text_fact(is_micropython ? "micropython" : "cpython");
    if (strcmp(meaning.name, "sys.platform") == 0)
        return text_fact("linux");
    if (strcmp(meaning.name, "os.name") == 0)
        return text_fact("posix");
    if (strcmp(meaning.name, "__name__") == 0)
        return text_fact(question.scope->module->name);
    if (strcmp(meaning.name, "__debug__") == 0 || g_str_has_suffix(meaning.name, "TYPE_CHECKING"))
        return fact(SETTLED_BOOLEAN, *meaning.name == '_');
    return unsettled;
}

// A flag such as HAVE_TIMEOUT is settled if just one of its assignments can run on the runtime.
static Settled evaluate_variable(Question question, const Variable *variable) {
    const Definition *only = NULL;
    for (guint i = 0; i < variable->definitions->len; i++) {
        const Definition *definition = definition_at(variable, i);
        if (!(definition_live(definition) & runtime_bit(question.runtime)))
            continue;
        if (only)
            return unsettled;
        only = definition;
    }
    if (!only || only->is_part || only->scope != variable->scope ||
        ++question.depth > MAX_VARIABLES_FOLLOWED ||
        g_hash_table_contains(variable->scope->module->importer->patched, variable->name))
        return unsettled;
    question.scope = only->scope;
    Settled value = evaluate(question, only->value);
    value.about_runtime |= variable->definitions->len > 1;
    return value;
}

static Settled evaluate_reference(Question question, const Syntax *node) {
    Meaning meaning = meaning_on(question.scope, node, question.runtime);
    if (meaning.kind == MEANS_VARIABLE)
        return evaluate_variable(question, meaning.variable);
    Settled value = meaning.kind == MEANS_OUTSIDE ? evaluate_outside(question, meaning) : unsettled;
    // What `try: import x` has bound, where `except ImportError` binds None.
    const Variable *named = syntax_kind(node) == AST_Name ? scope_find(question.scope, node) : NULL;
    bool is_optional = named && named->definitions->len > 1 && meaning.kind != MEANS_NOTHING;
    return value.kind == SETTLED_NOT && is_optional ? fact(SETTLED_OBJECT, 0) : value;
}

static Settled evaluate_constant(const Syntax *node) {
    if (syntax_string(node))
        return (Settled){.kind = SETTLED_TEXT, .text = syntax_string(node)};
    if (syntax_is(node, "type", "bool"))
        return (Settled){.kind = SETTLED_BOOLEAN, .integer = syntax_is(node, "value", "True")};
    if (syntax_is(node, "type", "int"))
        return (Settled){.kind = SETTLED_INTEGER,
                         .integer = g_ascii_strtoll(syntax_text(node, "value"), NULL, 10)};
    return syntax_is(node, "type", "NoneType") ? (Settled){.kind = SETTLED_NONE} : unsettled;
}

static Settled evaluate_tuple(const Syntax *node) {
    Settled tuple = {.kind = SETTLED_NUMBERS};
    SYNTAX_EACH (item, node, "elts") {
        Settled number = evaluate_constant(item);
        if (number.kind != SETTLED_INTEGER || tuple.count == MAX_VERSION_PARTS)
            return unsettled;
        tuple.numbers[tuple.count++] = number.integer;
    }
    return tuple;
}

static Settled evaluate_subscript(Question question, const Syntax *node) {
    Settled version = evaluate(question, syntax_field(node, "value"));
    const Syntax *slice = syntax_field(node, "slice");
    bool is_slice = syntax_kind(slice) == AST_Slice;
    Settled index = evaluate_constant(is_slice ? syntax_field(slice, "upper") : slice);
    if (version.kind != SETTLED_NUMBERS || !version.about_runtime ||
        index.kind != SETTLED_INTEGER || index.integer < 0 || index.integer > (is_slice ? 3 : 2) ||
        syntax_field(slice, "step") || is_true(evaluate_constant(syntax_field(slice, "lower"))))
        return unsettled;
    version.count = (uint32_t)index.integer;
    return is_slice ? version : fact(SETTLED_INTEGER, version.numbers[index.integer]);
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

// 1 or 0, or -1 if it is not settled.
static int is_among(Question question, Settled needle, const Syntax *container) {
    Settled whole = evaluate(question, container);
    if (needle.text && whole.text)
        return strstr(whole.text, needle.text) != NULL;
    int found = syntax_first(container, "elts") ? 0 : -1;
    SYNTAX_EACH (node, container, "elts") {
        Settled item = evaluate(question, node);
        if (item.kind != needle.kind)
            return -1;
        found |= order_of(needle, item) == 0;
    }
    return found;
}

static int compare(const char *name, Settled left, Settled right) {
    bool has_none = left.kind == SETTLED_NONE || right.kind == SETTLED_NONE;
    if (right.kind == SETTLED_NOT)
        return -1;
    if (g_str_has_prefix(name, "Is"))
        return has_none ? (left.kind == right.kind) == (strcmp(name, "Is") == 0) : -1;
    if (left.kind != right.kind || has_none || left.kind == SETTLED_OBJECT)
        return -1;
    int order = order_of(left, right);
    if (order == 0)
        return strcmp(name, "Eq") == 0 || g_str_has_suffix(name, "E");
    return *name == 'N' || *name == (order < 0 ? 'L' : 'G');
}

static Settled evaluate_comparison(Question question, const Syntax *node) {
    Settled left = evaluate(question, syntax_field(node, "left"));
    Settled result = {.kind = SETTLED_BOOLEAN, .about_runtime = left.about_runtime, .integer = 1};
    const Syntax *operand = syntax_first(node, "comparators");
    SYNTAX_EACH (op, node, "ops") {
        if (left.kind == SETTLED_NOT || !cJSON_IsString(op) || !operand)
            return unsettled;
        Settled right = evaluate(question, operand);
        bool is_membership = g_str_has_suffix(op->valuestring, "In");
        int holds = is_membership ? is_among(question, left, operand)
                                  : compare(op->valuestring, left, right);
        if (holds < 0)
            return unsettled;
        result.integer &= is_membership && *op->valuestring == 'N' ? !holds : holds;
        result.about_runtime |= right.about_runtime;
        left = right;
        operand = operand->next;
    }
    return result;
}

static Settled evaluate_hasattr(Question question, const Syntax *object, const char *name) {
    Meaning owner = meaning_on(question.scope, object, question.runtime);
    if (owner.kind != MEANS_OUTSIDE || !name)
        return unsettled;
    if (strcmp(owner.name, "sys.implementation") == 0 && strcmp(name, "_mpy") == 0)
        return fact(SETTLED_BOOLEAN, question.runtime == RUNTIME_MICROPYTHON);
    g_autofree char *dotted = g_strdup_printf("%s.%s", owner.name, name);
    OutsideName found = name_look_up(dotted);
    bool is_known = found.treatment != TREAT_UNKNOWN && found.treatment != TREAT_REFUSED;
    return is_known && name_is_reserved_module(owner.name) && !strchr(owner.name, '.')
               ? fact(SETTLED_BOOLEAN, (found.runtimes & runtime_bit(question.runtime)) != 0)
               : unsettled;
}

static Settled evaluate_call(Question question, const Syntax *node) {
    const Syntax *callee = syntax_field(node, "func");
    const Syntax *argument = syntax_first(node, "args");
    const char *last = syntax_last_name(callee);
    if (strcmp(last, "startswith") == 0 && syntax_string(argument)) {
        Settled whole = evaluate(question, syntax_field(callee, "value"));
        return whole.text && whole.about_runtime
                   ? fact(SETTLED_BOOLEAN, g_str_has_prefix(whole.text, syntax_string(argument)))
                   : unsettled;
    }
    if (strcmp(last, "python_implementation") == 0)
        return text_fact(question.runtime == RUNTIME_MICROPYTHON ? "MicroPython" : "CPython");
    if (strcmp(last, "hasattr") == 0 && argument && !scope_find(question.scope, callee))
        return evaluate_hasattr(question, argument, syntax_string(argument->next));
    return unsettled;
}

static Settled evaluate_chain(Question question, const Syntax *node) {
    Settled value = unsettled;
    bool about_runtime = false;
    SYNTAX_EACH (operand, node, "values") {
        value = evaluate(question, operand);
        about_runtime |= value.about_runtime;
        if (value.kind == SETTLED_NOT || is_true(value) == syntax_is(node, "op", "Or"))
            break;
    }
    value.about_runtime = about_runtime;
    return value;
}

static Settled evaluate(Question question, const Syntax *node) {
    switch (syntax_kind(node)) {
    case AST_Constant:
        return evaluate_constant(node);
    case AST_Tuple:
        return evaluate_tuple(node);
    case AST_Name:
    case AST_Attribute:
        return evaluate_reference(question, node);
    case AST_Subscript:
        return evaluate_subscript(question, node);
    case AST_Compare:
        return evaluate_comparison(question, node);
    case AST_Call:
        return evaluate_call(question, node);
    case AST_BoolOp:
        return evaluate_chain(question, node);
    case AST_UnaryOp: {
        Settled operand = evaluate(question, syntax_field(node, "operand"));
        if (operand.kind == SETTLED_NOT || !syntax_is(node, "op", "Not"))
            return unsettled;
        return (Settled){SETTLED_BOOLEAN, operand.about_runtime, .integer = !is_true(operand)};
    }
    default:
        return unsettled;
    }
}

Settled settle(Scope *scope, const Syntax *node, RuntimeId runtime) {
    Settled value = evaluate((Question){scope, runtime, 0}, node);
    return value.about_runtime ? value : unsettled;
}

Truth settle_truth(Place place, const Syntax *test) {
    Truth truth = {0, 0};
    for (RuntimeId runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
        Settled value =
            place.live & runtime_bit(runtime) ? settle(place.scope, test, runtime) : unsettled;
        if (value.kind != SETTLED_NOT)
            *(is_true(value) ? &truth.holds : &truth.fails) |= runtime_bit(runtime);
    }
    return truth;
}
