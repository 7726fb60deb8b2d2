// Python's syntax, as parse.py sends it. A tree never changes, so any number of imports and threads
// may share it: what they find out about a node they keep in tables of their own, by its `id`.
#pragma once

#include "program/program.h"

#include <glib.h>

// Beside each kind, the fields that it uses. A field in brackets may be NULL, and one that ends in
// "..." is a list. Whatever binds a name has it as a `target`, which is a Name with `is_stored`.
// clang-format off
#define SYNTAX_KINDS(X)                                                                            \
    X(Module)         /* body...; items...: Directive; number: 1 if `export` wrote it */           \
    X(FunctionDef)    /* decorators... is_async name(items...: Parameter) -> [annotation]: body...; target */ \
    X(ClassDef)       /* decorators... name(items...: bases, keywords...): body...; target */      \
    X(Return)         /* [value] */                                                                \
    X(Delete)         /* target... */                                                              \
    X(Assign)         /* target...: [annotation] = [value]; name: in a class, the annotation */    \
    X(AugAssign)      /* target op= value */                                                       \
    X(For)            /* is_async target in value: body... else: orelse... */                      \
    X(While)          /* test: body... else: orelse... */                                          \
    X(If)             /* the same */                                                               \
    X(With)           /* is_async items...: WithItem: body... */                                   \
    X(Match)          /* value: items...: Case */                                                  \
    X(Raise)          /* [value] from [second] */                                                  \
    X(Try)            /* body...; items...: Handler; else: orelse...; [second]: Finally */         \
    X(TryStar)        /* the same */                                                               \
    X(Assert)         /* test, [second] */                                                         \
    X(Import)         /* items...: Alias */                                                        \
    X(ImportFrom)     /* from name import items...: Alias; number: of leading dots */              \
    X(Global)         /* items...: Name */                                                         \
    X(Nonlocal)       /* the same */                                                               \
    X(Expr)           /* value */                                                                  \
    X(Pass)                                                                                        \
    X(Break)                                                                                       \
    X(Continue)                                                                                    \
    X(NoneValue)                                                                                   \
    X(Bool)           /* number */                                                                 \
    X(Int)            /* name: its digits, which fit 63 bits */                                    \
    X(Float)          /* name: its digits, or inf */                                               \
    X(Str)            /* name, which has no NUL */                                                 \
    X(Bytes)          /* name: a code point for each byte; number: its length as UTF-8 */          \
    X(Ellipsis)                                                                                    \
    X(Unmodelled)     /* name: what it is, such as "a complex number"; items...: its operands */   \
    X(Name)           /* name; number: 1 for that of a module, whatever the scope binds */           \
    X(Attribute)      /* value.name */                                                             \
    X(Subscript)      /* value[second] */                                                          \
    X(Slice)          /* items...: the three bounds, NoneValue where one is left out */            \
    X(Call)           /* value(items..., keywords...: Keyword or DoubleStarred) */                 \
    X(Starred)        /* *value */                                                                 \
    X(DoubleStarred)  /* **value */                                                                \
    X(List)           /* items... */                                                               \
    X(Tuple)          /* the same */                                                               \
    X(Set)            /* the same */                                                               \
    X(Dict)           /* items...: Pair or DoubleStarred */                                        \
    X(ListComp)       /* value for items...: Clause */                                             \
    X(SetComp)        /* the same */                                                               \
    X(DictComp)       /* the same, with a Pair */                                                  \
    X(GeneratorExp)   /* the same */                                                               \
    X(And)            /* items... */                                                               \
    X(Or)             /* the same */                                                               \
    X(BinOp)          /* value op second */                                                        \
    X(UnaryOp)        /* op value; OPERATOR_ADD is the unary plus */                               \
    X(Compare)        /* value items...: Comparison */                                             \
    X(IfExp)          /* value if test else second */                                              \
    X(NamedExpr)      /* target := value */                                                        \
    X(Lambda)         /* items...: Parameter: value */                                             \
    X(Await)          /* value */                                                                  \
    X(Yield)          /* [value] */                                                                \
    X(YieldFrom)      /* value */                                                                  \
    X(JoinedStr)      /* items...: Str or FormattedValue, or any string */                         \
    X(FormattedValue) /* {value!number:[second]}; number: 0, 's' or 'r' */                         \
    X(MatchValue)     /* op value, with OPERATOR_EQUAL or OPERATOR_IS */                           \
    X(MatchSequence)  /* items... */                                                               \
    X(MatchMapping)   /* items...: Pair of a key and a pattern, **[target] */                      \
    X(MatchClass)     /* value(items..., keywords...: Keyword of a pattern) */                     \
    X(MatchStar)      /* *[target] */                                                              \
    X(MatchAs)        /* [value] as [target] */                                                    \
    X(MatchOr)        /* items... */                                                               \
    X(Parameter)      /* name: [annotation] = [value]; number: a ParameterKind */                  \
    X(Keyword)        /* name=value */                                                             \
    X(Pair)           /* value: second */                                                          \
    X(Comparison)     /* op value */                                                               \
    X(Clause)         /* is_async for target in value if items... */                               \
    X(WithItem)       /* value as [target] */                                                      \
    X(Handler)        /* except [value] as [target]: body... */                                    \
    X(Finally)        /* body... */                                                                \
    X(Case)           /* value: a pattern, if [test]: body... */                                   \
    X(Alias)          /* name as [target], which `*` lacks; number: 1 if `as` is written */        \
    X(Directive)      /* items...: Pair; number: the line of code that it is about, or 0 */        \
    X(Spelling)       /* name: in a directive, the text of the node before it; in no field */      \
    X(Feature)        /* name: syntax of its parent's that needs CPython 3.number; in no field */
// clang-format on

typedef enum SyntaxKind {
#define X(name) AST_##name,
    SYNTAX_KINDS(X)
#undef X
    SYNTAX_KIND_COUNT
} SyntaxKind;

// In the order in which they are written.
typedef enum ParameterKind {
    PARAMETER_POSITIONAL_ONLY,
    PARAMETER_POSITIONAL,
    PARAMETER_REST,
    PARAMETER_KEYWORD_ONLY,
    PARAMETER_KEYWORDS,
} ParameterKind;

// What a node is or has below it, not counting annotations and the bodies of its functions.
typedef enum Content {
    HAS_CALL = 1 << 0,
    HAS_AWAIT = 1 << 1, // or `async with` or `async for`
    HAS_YIELD = 1 << 2,
    HAS_BINDING = 1 << 3, // :=
    HAS_CLAUSE = 1 << 4,
    HAS_SUBSCRIPT = 1 << 5,
    HAS_RAISE = 1 << 6,
    // These count the bodies of functions too.
    HAS_DECLARATION = 1 << 7, // global or nonlocal
    HAS_PRIVATE_NAME = 1 << 8,
    HAS_EFFECTS = HAS_CALL | HAS_AWAIT | HAS_YIELD | HAS_BINDING | HAS_CLAUSE,
} Content;

// A file's nodes lie in one array, each before those below it.
typedef struct Syntax Syntax;
struct Syntax {
    SyntaxKind kind : 8;
    Operator op : 8;
    bool is_async : 1;
    bool is_stored : 1;     // a Name, Attribute or Subscript that is assigned or deleted
    bool is_annotation : 1; // it is its parent's
    unsigned contents : 13; // Content
    uint32_t id;            // its index in the array
    uint32_t size;          // how many nodes it is, with all below it
    uint32_t line;          // from 1
    uint32_t column;        // from 1, in characters
    uint32_t end_line;
    uint32_t number;
    const char *name;   // "" if it has none
    const Syntax *next; // in a list
    const Syntax *value;
    const Syntax *second;
    const Syntax *target;
    const Syntax *test;
    const Syntax *items;
    const Syntax *keywords;
    const Syntax *body;
    const Syntax *orelse;
    const Syntax *decorators;
    const Syntax *annotation; // never evaluated; one in quotes is parsed
};

#define SYNTAX_EACH(item, list)                                                                    \
    for (const Syntax *item = (list); (item) != NULL; (item) = (item)->next)

// `child` or else the sibling after it, if it is an annotation; NULL past the last.
static inline const Syntax *syntax_evaluated_child(const Syntax *node, const Syntax *child) {
    if (child < node + node->size && child->is_annotation)
        child += child->size;
    return child < node + node->size ? child : NULL;
}

// Each child in any field but `annotation`, in the order of evaluation.
#define SYNTAX_CHILDREN(child, node)                                                               \
    for (const Syntax *child = syntax_evaluated_child(node, (node) + 1); (child) != NULL;          \
         (child) = syntax_evaluated_child(node, (child) + (child)->size))

// The node and all below it.
#define SYNTAX_WITHIN(inner, node)                                                                 \
    for (const Syntax *inner = (node); (inner) < (node) + (node)->size; (inner)++)

// All of these take NULL.

static inline bool syntax_is(const Syntax *node, SyntaxKind kind) {
    return node && node->kind == kind;
}

static inline bool syntax_is_named(const Syntax *node, SyntaxKind kind, const char *name) {
    return syntax_is(node, kind) && strcmp(node->name, name) == 0;
}

static inline bool syntax_has(const Syntax *node, Content contents) {
    return node && node->contents & contents;
}

static inline bool syntax_is_statement(const Syntax *node) {
    return node && node->kind >= AST_FunctionDef && node->kind <= AST_Continue;
}

static inline bool syntax_is_constant(const Syntax *node) {
    return node && node->kind >= AST_NoneValue && node->kind <= AST_Ellipsis;
}

static inline bool syntax_is_reference(const Syntax *node) {
    return syntax_is(node, AST_Name) || syntax_is(node, AST_Attribute);
}

static inline bool syntax_is_sequence(const Syntax *node) {
    return node && node->kind >= AST_List && node->kind <= AST_Set;
}

static inline bool syntax_is_comprehension(const Syntax *node) {
    return node && node->kind >= AST_ListComp && node->kind <= AST_GeneratorExp;
}

static inline bool syntax_is_coroutine(const Syntax *node) {
    return syntax_is(node, AST_FunctionDef) && node->is_async;
}

// The text of a string literal, or NULL for any other node.
static inline const char *syntax_string(const Syntax *node) {
    return syntax_is(node, AST_Str) ? node->name : NULL;
}

// The last name of a Name or an Attribute, or "".
static inline const char *syntax_last_name(const Syntax *node) {
    return syntax_is_reference(node) ? node->name : "";
}

// What a Call calls, or NULL for any other node.
static inline const Syntax *syntax_callee(const Syntax *node) {
    return node && node->kind == AST_Call ? node->value : NULL;
}

uint32_t syntax_count(const Syntax *list);
const Syntax *syntax_last(const Syntax *list);
// The first of a list that has this kind.
const Syntax *syntax_find(const Syntax *list, SyntaxKind kind);
// Whether any of a list has such contents.
bool syntax_list_has(const Syntax *list, Content contents);
// The value of a keyword argument of a call or a class.
const Syntax *syntax_keyword(const Syntax *call, const char *name);
// `__name`, which CPython mangles within a class.
bool is_private_name(const char *name);
// Appends a short spelling of a callee: "self.stream.read", "connect().close".
void syntax_write_label(const Syntax *node, GString *out);
