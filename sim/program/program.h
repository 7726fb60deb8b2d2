// A checked program: the subset of Python that a scenario stands for, as a tree with every name
// resolved. The format's many steps are spellings of these few nodes: {"cancel": V} is a call of
// V's attribute `cancel`, and {"sleep": 1} as a step awaits a call of the builtin asyncio.sleep.
#pragma once

#include "base/lines.h"
#include "program/vocabulary.h"

#include <stddef.h>
#include <string.h>

// An index into Program.strings. Equal strings have one symbol.
typedef uint32_t Symbol;

// Strings that every program holds, at these indices.
#define KNOWN_SYMBOLS(X)                                                                           \
    X(EMPTY, "")                                                                                   \
    X(INIT, "__init__")                                                                            \
    X(ENTER, "__enter__")                                                                          \
    X(EXIT, "__exit__")                                                                            \
    X(AENTER, "__aenter__")                                                                        \
    X(AEXIT, "__aexit__")                                                                          \
    X(AWAIT, "__await__")                                                                          \
    X(AITER, "__aiter__")                                                                          \
    X(ANEXT, "__anext__")

enum {
#define X(id, text) SYMBOL_##id,
    KNOWN_SYMBOLS(X)
#undef X
    KNOWN_SYMBOL_COUNT
};

#define NO_SYMBOL UINT32_MAX

// An index into Program.sites. Site 0 is nowhere.
typedef uint32_t SiteId;
// An index into Program.functions. Function 0 is none, with an empty name.
typedef uint32_t FunctionId;

// A place in the user's source: the scenario, or the Python that it was imported from.
typedef struct Site {
    Symbol file;
    uint32_t line;
    uint32_t column;
    FunctionId function;
    HazardSet allowed; // findings that are suppressed here
    bool assumed;      // stands for Python that is not known exactly
} Site;

// X(id, Python spelling)
// clang-format off
#define OPERATORS(X) \
    X(ADD, "+") \
    X(SUBTRACT, "-") \
    X(MULTIPLY, "*") \
    X(DIVIDE, "/") \
    X(FLOOR_DIVIDE, "//") \
    X(MODULO, "%") \
    X(POWER, "**") \
    X(SHIFT_LEFT, "<<") \
    X(SHIFT_RIGHT, ">>") \
    X(BIT_AND, "&") \
    X(BIT_OR, "|") \
    X(BIT_XOR, "^") \
    X(EQUAL, "==") \
    X(NOT_EQUAL, "!=") \
    X(LESS, "<") \
    X(LESS_EQUAL, "<=") \
    X(GREATER, ">") \
    X(GREATER_EQUAL, ">=") \
    X(IS, "is") \
    X(IS_NOT, "is not") \
    X(IN, "in") \
    X(NOT_IN, "not in") \
    X(NOT, "not") \
    X(NEGATE, "-") \
    X(INVERT, "~")
// clang-format on

typedef enum Operator {
#define X(id, spelling) OPERATOR_##id,
    OPERATORS(X)
#undef X
    OPERATOR_COUNT
} Operator;

// Beside each kind, the fields that it uses. A child in brackets may be NULL.
typedef enum NodeKind {
    NODE_NONE,
    NODE_BOOLEAN,     // integer
    NODE_RUNS_ON,     // true on the runtimes in `index`, a RuntimeSet; settled before the run
    NODE_INTEGER,     // integer, within 63 bits
    NODE_FLOAT,       // index into Program.floats
    NODE_STRING,      // symbol
    NODE_BYTES,       // symbol: one code point below 256 for each byte
    NODE_LOCAL,       // symbol; index into the locals of the function `depth` parents up
    NODE_GLOBAL,      // symbol; index into Program.globals
    NODE_FUNCTION,    // index: a FunctionId. A nested one closes over the running call.
    NODE_BUILTIN,     // index: a BuiltinId
    NODE_EXCEPTION,   // index: an ExceptionId; the class itself
    NODE_CLASS,       // symbol; items: bases; body: NODE_KEYWORD members
    NODE_LIST,        // items, which may be NODE_STARRED; also a target
    NODE_TUPLE,       // the same
    NODE_SET,         // items, which may be NODE_STARRED
    NODE_DICT,        // items: NODE_PAIR or NODE_KEYWORDS
    NODE_PAIR,        // first: second
    NODE_STARRED,     // *first
    NODE_KEYWORD,     // symbol=first
    NODE_KEYWORDS,    // **first
    NODE_ATTRIBUTE,   // first.symbol
    NODE_INDEX,       // first[second]
    NODE_SLICE,       // [first]:[second]:[third], only as the second of NODE_INDEX
    NODE_CALL,        // first(items): positional and NODE_STARRED, then NODE_KEYWORD(S)
    NODE_UNARY,       // index: an Operator; first
    NODE_BINARY,      // first, index: an Operator, second
    NODE_AND,         // first and second
    NODE_OR,          // first or second
    NODE_CONDITIONAL, // second if first else third
    NODE_FORMAT,      // an f-string; items: NODE_STRING or NODE_FIELD
    NODE_FIELD,       // {first!index:[second]}: index is 0, 's' or 'r'; second gives the spec
    NODE_BIND,        // first := second; first is a variable
    NODE_CHOOSE,      // one of items; only that one is evaluated
    NODE_AWAIT,       // await first
    NODE_YIELD,       // yield [first]
    NODE_YIELD_FROM,  // yield from first

    // Statements. Any expression may also stand in a block, and its value is dropped.
    NODE_ASSIGN,     // first = second; first is a variable, attribute, index, list or tuple
    NODE_UPDATE,     // first op= second; index: an Operator
    NODE_DELETE,     // del first
    NODE_IF,         // if first: body else: otherwise
    NODE_WHILE,      // while first: body else: otherwise
    NODE_FOR,        // for [second] in first: body else: otherwise
    NODE_ASYNC_FOR,  // the same
    NODE_TRY,        // try: body; items: NODE_HANDLER; else: otherwise; [third]: NODE_FINALLY
    NODE_TRY_STAR,   // the same, with except*
    NODE_HANDLER,    // except [first] as [second]: body. The name is unbound afterwards.
    NODE_FINALLY,    // body
    NODE_WITH,       // with first as [second]: body
    NODE_ASYNC_WITH, // the same
    NODE_RAISE,      // raise [first] from [second]
    NODE_RETURN,     // return [first]
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_ASSERT, // assert first, [second]
    NODE_RUN,    // asyncio.run(first), an expression
} NodeKind;

typedef struct Node Node;

typedef struct Nodes {
    const Node **at;
    uint32_t count;
} Nodes;

struct Node {
    NodeKind kind;
    SiteId site;
    Symbol symbol;
    uint32_t index;
    uint32_t depth;
    int64_t integer;
    const Node *first;
    const Node *second;
    const Node *third;
    Nodes items;
    Nodes body;
    Nodes otherwise;
};

typedef enum FunctionKind {
    FUNCTION_PLAIN,
    FUNCTION_COROUTINE,
    FUNCTION_GENERATOR,
    FUNCTION_ASYNC_GENERATOR,
} FunctionKind;

typedef struct Function {
    Symbol name;
    Symbol qualified_name; // "Pool.acquire"
    FunctionKind kind;
    bool is_model; // part of a model of a library, and so not the user's
    SiteId site;
    FunctionId parent; // the function whose locals it can see, or 0 at the top level
    // Locals begin with the parameters: positional, keyword-only, *rest, **keywords.
    uint32_t positional_count;
    uint32_t keyword_only_count;
    bool takes_rest;
    bool takes_keywords;
    // One for each positional and keyword-only parameter, NULL where it has none; or no items at
    // all. A nested function's are evaluated as it is made. Others' are None, booleans, numbers
    // and strings.
    Nodes defaults;
    const Symbol *locals;
    uint32_t local_count;
    Nodes body;
} Function;

// The names of two functions or methods, of which the second gives back what the first takes.
typedef struct CallPair {
    Symbol take;
    Symbol release;
} CallPair;

typedef struct StringIndex StringIndex;

typedef struct Program {
    const Chars *strings;
    uint32_t string_count;
    const double *floats;
    uint32_t float_count;
    const Site *sites;
    uint32_t site_count;
    const Function *functions;
    uint32_t function_count;
    const Symbol *globals;
    uint32_t global_count;
    // The module's top level, a plain function. By default it is asyncio.run(main()).
    FunctionId script;
    // A plain function that assigns the "globals" as the main task starts, or 0.
    FunctionId set_globals;
    bool has_real_clocks; // as Python has them: the loop's does not start at zero
    // The loop is started by an entry that we chose, so the program's end is not the user's.
    bool is_open;
    // Its state and callers are made up too, and it proves nothing. So the checks ask more of some
    // findings, and go by signs for others.
    bool is_scan;
    // What the user's code may test an exception for: handlers' types, and what it gives to
    // isinstance and the like. Each is a NODE_EXCEPTION, or a NODE_GLOBAL or its attribute.
    Nodes tested_classes;
    const CallPair *pairs;
    uint32_t pair_count;
    StringIndex *string_index; // for program_find_symbol
} Program;

// The symbol with this text, or NO_SYMBOL.
Symbol program_find_symbol(const Program *program, const char *bytes, size_t length);

static inline bool program_mentions(const Program *program, const char *name) {
    return program_find_symbol(program, name, strlen(name)) != NO_SYMBOL;
}

// "cancel" of "Task.cancel".
static inline const char *last_component(const char *dotted) {
    const char *dot = strrchr(dotted, '.');
    return dot ? dot + 1 : dotted;
}

// It takes NULL.
static inline bool calls_builtin(const Node *node, BuiltinId id) {
    return node && node->kind == NODE_CALL && node->first->kind == NODE_BUILTIN &&
           node->first->index == id;
}

static inline const char *program_text(const Program *program, Symbol symbol) {
    return program->strings[symbol].bytes;
}
