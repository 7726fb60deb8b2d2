// Python's own syntax tree, as import_dump.py prints it. Every accessor takes NULL and any shape,
// so that a malformed tree is an error and never a crash.
#pragma once

#include "program/program.h"

#include <cJSON.h>
#include <glib.h>

typedef cJSON Syntax;

// clang-format off
#define SYNTAX_KINDS(X)                                                                            \
    X(Module) X(FunctionDef) X(AsyncFunctionDef) X(ClassDef) X(Return) X(Delete) X(Assign)         \
    X(TypeAlias) X(AugAssign) X(AnnAssign) X(For) X(AsyncFor) X(While) X(If) X(With) X(AsyncWith)  \
    X(Match) X(Raise) X(Try) X(TryStar) X(Assert) X(Import) X(ImportFrom) X(Global) X(Nonlocal)    \
    X(Expr) X(Pass) X(Break) X(Continue) X(BoolOp) X(NamedExpr) X(BinOp) X(UnaryOp) X(Lambda)      \
    X(IfExp) X(Dict) X(Set) X(ListComp) X(SetComp) X(DictComp) X(GeneratorExp) X(Await) X(Yield)   \
    X(YieldFrom) X(Compare) X(Call) X(FormattedValue) X(JoinedStr) X(Constant) X(Attribute)        \
    X(Subscript) X(Starred) X(Name) X(List) X(Tuple) X(Slice) X(ExceptHandler) X(MatchValue)       \
    X(MatchSingleton) X(MatchSequence) X(MatchMapping) X(MatchClass) X(MatchStar) X(MatchAs)       \
    X(MatchOr) X(comprehension) X(arg) X(keyword) X(alias) X(withitem)
// clang-format on

// Named as Python's ast module names them.
typedef enum SyntaxKind {
    AST_OTHER,
#define X(name) AST_##name,
    SYNTAX_KINDS(X)
#undef X
} SyntaxKind;

// What the analysis has found out about a node.
typedef enum Fact {
    FACT_GUARDS_IMPORT = 1 << 0, // within a try that catches a failed import
    FACT_GUARDS_NAME = 1 << 1,   // within a try that looks for a missing name or attribute
    FACT_SETTLED = 1 << 2,       // a try whose path on each runtime is known before the run
    FACT_AWAITED = 1 << 3,       // a call whose result is awaited or made a task
    FACT_SKIPPED = 1 << 4,       // a statement that is no part of the program
    FACT_OPTIONAL = 1 << 5,      // within a try that does without a module that it cannot import
} Fact;

// Readies a tree for the functions below.
void syntax_prepare(Syntax *tree);
// A new Name, or a chain of Attribute, for a dotted name.
Syntax *syntax_from_dotted(const char *dotted);

SyntaxKind syntax_kind(const Syntax *node);
Syntax *syntax_field(const Syntax *node, const char *name);
// The first item of a field that is a list; `next` leads to the others.
Syntax *syntax_first(const Syntax *node, const char *name);
int syntax_count(const Syntax *node, const char *name);
// "" if there is none.
const char *syntax_text(const Syntax *node, const char *name);
int syntax_integer(const Syntax *node, const char *name);
// The text of a string literal, or NULL for any other node.
const char *syntax_string(const Syntax *node);
// The value of a keyword argument of a call or a class, or NULL.
Syntax *syntax_keyword(const Syntax *call, const char *name);

uint32_t syntax_line(const Syntax *node);
uint32_t syntax_end_line(const Syntax *node);
uint32_t syntax_byte_column(const Syntax *node);

// Appends a short spelling of a callee: "self.stream.read", "connect().close".
void syntax_write_label(const Syntax *node, GString *out);
// The last name of a Name or an Attribute, or "".
const char *syntax_last_name(const Syntax *node);
// Looks at the node and below it, but not into the functions that it defines.
bool syntax_contains(const Syntax *node, SyntaxKind kind);
// Whether evaluating it may do more than read.
bool syntax_has_effects(const Syntax *node);

// The runtimes on which the node can be evaluated, once the function around it is running.
RuntimeSet syntax_live(const Syntax *node);
void syntax_set_live(Syntax *node, RuntimeSet live);
// The runtimes on which the program needs a statement.
RuntimeSet syntax_needed(const Syntax *node);
void syntax_add_needed(Syntax *node, RuntimeSet needed);
bool syntax_has(const Syntax *node, Fact fact);
void syntax_add(Syntax *node, unsigned facts);

#define SYNTAX_EACH(item, node, name)                                                              \
    for (Syntax *item = syntax_first(node, name); (item) != NULL; (item) = (item)->next)

static inline bool syntax_is(const Syntax *node, const char *name, const char *text) {
    return strcmp(syntax_text(node, name), text) == 0;
}

static inline bool syntax_is_function(const Syntax *node) {
    return syntax_kind(node) == AST_FunctionDef || syntax_kind(node) == AST_AsyncFunctionDef;
}

static inline bool syntax_is_comprehension(const Syntax *node) {
    return syntax_kind(node) >= AST_ListComp && syntax_kind(node) <= AST_GeneratorExp;
}

static inline bool syntax_is_reference(const Syntax *node) {
    return syntax_kind(node) == AST_Name || syntax_kind(node) == AST_Attribute;
}
