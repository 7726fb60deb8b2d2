"""Parses Python source for cancelsim, and never runs it. syntax.h describes the tree.

It serves one file after another on its standard streams, in native 32-bit words. A request is a
mode, a length and the file's bytes. A reply is MAGIC, the count of words, the count of bytes, the
words and the bytes. The bytes are strings, each ended by a NUL: the text, then the names. The words
are a record of seven for each node, before those below it. A reply with an error has two words, the
line and column, and the strings are the text and the cause.

Whatever differs between versions of Python's own tree is evened out here.
"""

# ruff: noqa: B905
# It runs on Python 3.9, whose zip() has no `strict`.
from __future__ import annotations

import ast
import gc
import sys
from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

MAGIC = 0x43530001
SOURCE, DIRECTIVES = 0, 1
# In the order of syntax.h and program.h, which the build asserts.
KINDS = """Module FunctionDef ClassDef Return Delete Assign AugAssign For While If With Match Raise
Try TryStar Assert Import ImportFrom Global Nonlocal Expr Pass Break Continue NoneValue Bool Int
Float Str Bytes Ellipsis Unmodelled Name Attribute Subscript Slice Call Starred DoubleStarred List
Tuple Set Dict ListComp SetComp DictComp GeneratorExp And Or BinOp UnaryOp Compare IfExp NamedExpr
Lambda Await Yield YieldFrom JoinedStr FormattedValue MatchValue MatchSequence MatchMapping
MatchClass MatchStar MatchAs MatchOr Parameter Keyword Pair Comparison Clause WithItem Handler
Finally Case Alias Directive Spelling Feature"""
OPERATORS = """Add Sub Mult Div FloorDiv Mod Pow LShift RShift BitAnd BitOr BitXor Eq NotEq Lt LtE
Gt GtE Is IsNot In NotIn Not USub Invert"""
KIND = {name: index for index, name in enumerate(KINDS.split())}
# A record's first word is its kind, its operator, its parent's field and its flags.
OPERATOR = {name: index << 8 for index, name in enumerate(OPERATORS.split())}
OPERATOR["UAdd"] = OPERATOR["Add"]
NOWHERE, VALUE, SECOND, TARGET, TEST, ITEMS, KEYWORDS, BODY, ORELSE, DECORATORS, ANNOTATION = range(
    0, 11 << 16, 1 << 16
)
IS_ASYNC, IS_STORED = 1 << 24, 1 << 25
RECORD_WORDS = 7
MAX_DEPTH = 2500

# For the nodes that need no more than this: the kind, and the field that each of Python's becomes.
LOOP = {"iter": VALUE, "target": TARGET, "body": BODY, "orelse": ORELSE}
BRANCH = {"test": TEST, "body": BODY, "orelse": ORELSE}
PLAIN: dict[str, tuple[str, dict[str, int]]] = {
    "Return": ("Return", {"value": VALUE}),
    "Delete": ("Delete", {"targets": TARGET}),
    "Assign": ("Assign", {"value": VALUE, "targets": TARGET}),
    "For": ("For", LOOP),
    "AsyncFor": ("For", LOOP),
    "While": ("While", BRANCH),
    "If": ("If", BRANCH),
    "With": ("With", {"items": ITEMS, "body": BODY}),
    "AsyncWith": ("With", {"items": ITEMS, "body": BODY}),
    "withitem": ("WithItem", {"context_expr": VALUE, "optional_vars": TARGET}),
    "Raise": ("Raise", {"exc": VALUE, "cause": SECOND}),
    "Assert": ("Assert", {"test": TEST, "msg": SECOND}),
    "Pass": ("Pass", {}),
    "Break": ("Break", {}),
    "Continue": ("Continue", {}),
    "IfExp": ("IfExp", {"test": TEST, "body": VALUE, "orelse": SECOND}),
    "NamedExpr": ("NamedExpr", {"value": VALUE, "target": TARGET}),
    "Await": ("Await", {"value": VALUE}),
    "Yield": ("Yield", {"value": VALUE}),
    "YieldFrom": ("YieldFrom", {"value": VALUE}),
    "Starred": ("Starred", {"value": VALUE}),
    "Subscript": ("Subscript", {"value": VALUE, "slice": SECOND}),
    "Call": ("Call", {"func": VALUE, "args": ITEMS, "keywords": KEYWORDS}),
    "MatchSequence": ("MatchSequence", {"patterns": ITEMS}),
    "MatchOr": ("MatchOr", {"patterns": ITEMS}),
}


def is_encodable(text: str) -> bool:
    return text.isascii() or not any("\ud800" <= character <= "\udfff" for character in text)


class Writer:
    """Each method that is named after a class of `ast` writes such a node, in the given field."""

    def __init__(self, text: str, sent_text: str) -> None:
        self.lines = text.split("\n")
        self.is_ascii = text.isascii()
        self.words: list[int] = []
        self.strings = [sent_text.encode(), b""]
        self.offsets = {"": len(self.strings[0]) + 1}
        self.string_bytes = len(self.strings[0]) + 2
        self.place = (1, 1, 1)
        self.keeps_place = False  # within text that versions of Python give different places
        self.depth = 0
        self.in_class = False
        self.in_directive = False

    def locate(self, node: Any) -> None:
        if not self.keeps_place and hasattr(node, "lineno"):
            column = node.col_offset
            if not self.is_ascii:
                column = len(self.lines[node.lineno - 1].encode()[:column].decode(errors="ignore"))
            self.place = (node.lineno, column + 1, node.end_lineno)

    def begin(self, kind: str, field: int, name: str = "", number: int = 0) -> int:
        offset = self.offsets.get(name)
        if offset is None:
            offset = self.offsets[name] = self.string_bytes
            self.strings.append(name.encode())
            self.string_bytes += len(self.strings[-1]) + 1
        start = len(self.words)
        self.words += (KIND[kind] | field, 1, *self.place, number, offset)
        return start

    def end(self, start: int) -> None:
        self.words[start + 1] = (len(self.words) - start) // RECORD_WORDS

    def node(self, kind: str, field: int, name: str = "", /, **children: Any) -> None:
        start = self.begin(kind, field, name)
        for slot, child in children.items():
            self.write(child, FIELDS[slot])
        self.end(start)

    def write(self, node: Any, field: int) -> None:
        """Takes a node, a list of them, or None."""
        if type(node) is list:
            for item in node:
                self.write(item, field)
        elif node is not None:
            outer = self.place
            self.locate(node)
            self.depth += 1
            if self.depth > MAX_DEPTH:
                raise RecursionError
            WRITERS.get(type(node), Writer.unmodelled)(self, node, field)
            self.depth -= 1
            self.place = outer

    def plain(self, node: Any, field: int) -> None:
        name = type(node).__name__
        kind, slots = PLAIN[name]
        if name[:5] == "Async":
            field |= IS_ASYNC
        elif kind == "Subscript" and type(node.ctx) is not ast.Load:
            field |= IS_STORED
        start = self.begin(kind, field)
        for slot in slots:
            self.write(getattr(node, slot), slots[slot])
        self.end(start)

    def feature(self, is_used: object, name: str, minor_version: int = 10) -> None:
        if is_used:
            self.begin("Feature", NOWHERE, name, minor_version)

    def binding(self, name: str | None) -> None:
        if name:
            self.begin("Name", TARGET | IS_STORED, name)

    def unmodelled(self, node: Any, field: int) -> None:
        self.begin("Unmodelled", field, f"the syntax {type(node).__name__}")

    def verbatim(self, node: Any, field: int) -> None:
        outer, self.keeps_place = self.keeps_place, True
        self.write(node, field)
        self.keeps_place = outer

    def annotation(self, node: Any) -> None:
        if type(node) is ast.Constant and type(node.value) is str:
            try:
                node = ast.parse(node.value, mode="eval").body
            except (SyntaxError, ValueError):
                return
        self.verbatim(node, ANNOTATION)

    def parameters(self, node: ast.arguments) -> None:
        positional = node.posonlyargs + node.args
        defaults = [None] * (len(positional) - len(node.defaults)) + node.defaults
        kinds = [0] * len(node.posonlyargs) + [1] * len(node.args)
        outer = self.place
        for parameter, default, kind in (
            *zip(positional, defaults, kinds),
            (node.vararg, None, 2),
            *((only, default, 3) for only, default in zip(node.kwonlyargs, node.kw_defaults)),
            (node.kwarg, None, 4),
        ):
            if parameter:
                self.locate(parameter)
                start = self.begin("Parameter", ITEMS, parameter.arg, kind)
                self.feature(kind == 0, "a positional-only parameter")
                self.write(default, VALUE)
                self.annotation(parameter.annotation)
                self.end(start)
        self.place = outer

    def definition(self, node: Any, field: int) -> None:
        is_class = type(node) is ast.ClassDef
        field |= IS_ASYNC if type(node) is ast.AsyncFunctionDef else 0
        start = self.begin("ClassDef" if is_class else "FunctionDef", field, node.name)
        self.feature(getattr(node, "type_params", None), "a type parameter", 12)
        self.feature(is_class and node.keywords, "a keyword in a class statement")
        self.write(node.decorator_list, DECORATORS)
        if is_class:
            self.write(node.bases, ITEMS)
            self.write(node.keywords, KEYWORDS)
        else:
            self.parameters(node.args)
            self.annotation(node.returns)
        outer, self.in_class = self.in_class, is_class
        self.write(node.body, BODY)
        self.in_class = outer
        self.binding(node.name)
        self.end(start)

    FunctionDef = AsyncFunctionDef = ClassDef = definition

    def Lambda(self, node: ast.Lambda, field: int) -> None:
        start = self.begin("Lambda", field, "<lambda>")
        self.parameters(node.args)
        self.write(node.body, VALUE)
        self.end(start)

    def Expr(self, node: ast.Expr, field: int) -> None:
        if type(node.value) is not ast.Constant:
            self.node("Expr", field, value=node.value)

    def AnnAssign(self, node: ast.AnnAssign, field: int) -> None:
        start = self.begin("Assign", field, ast.unparse(node.annotation) if self.in_class else "")
        self.write(node.value, VALUE)
        self.write(node.target, TARGET)
        self.annotation(node.annotation)
        self.end(start)

    def AugAssign(self, node: ast.AugAssign, field: int) -> None:
        if type(node.op) is ast.MatMult:
            self.write(ast.Assign([node.target], ast.BinOp(node.value, node.op, node.value)), field)
        else:
            field |= OPERATOR[type(node.op).__name__]
            self.node("AugAssign", field, target=node.target, value=node.value)

    def TypeAlias(self, node: Any, field: int) -> None:
        start = self.begin("Assign", field)
        self.feature(True, "a type statement", 12)
        self.begin("Unmodelled", VALUE, "a type alias")
        self.binding(node.name.id)
        self.end(start)

    def Try(self, node: Any, field: int) -> None:
        start = self.begin(type(node).__name__, field)
        self.feature(type(node) is not ast.Try, "except*", 11)
        self.write(node.body, BODY)
        self.write(node.handlers, ITEMS)
        self.write(node.orelse, ORELSE)
        if node.finalbody:
            # Python's tree has no place for the word, which is the last to begin a line before.
            line = node.finalbody[0].lineno
            while line > node.lineno and not self.lines[line - 1].lstrip().startswith("finally"):
                line -= 1
            self.place = (line, self.place[1], node.end_lineno)
            self.node("Finally", SECOND, body=node.finalbody)
        self.end(start)

    TryStar = Try

    def ExceptHandler(self, node: ast.ExceptHandler, field: int) -> None:
        start = self.begin("Handler", field)
        is_bare_tuple = type(node.type) is ast.Tuple and node.type.elts
        self.feature(
            is_bare_tuple and not self.is_bracketed(node.type), "except without brackets", 14
        )
        self.write(node.type, VALUE)
        self.binding(node.name)
        self.write(node.body, BODY)
        self.end(start)

    @staticmethod
    def is_bracketed(node: Any) -> bool:
        last = node.elts[-1]
        return (node.end_lineno, node.end_col_offset) != (last.end_lineno, last.end_col_offset)

    def Import(self, node: Any, field: int) -> None:
        module, level = getattr(node, "module", None) or "", getattr(node, "level", 0)
        start = self.begin(type(node).__name__, field, module, level)
        self.feature(getattr(node, "is_lazy", None), "a lazy import", 15)
        for alias in node.names:
            inner = self.begin("Alias", ITEMS, alias.name, bool(alias.asname))
            self.binding(alias.asname or alias.name.partition(".")[0].strip("*"))
            self.end(inner)
        self.end(start)

    ImportFrom = Import

    def Global(self, node: Any, field: int) -> None:
        self.node(type(node).__name__, field, items=[ast.Name(n, ast.Load()) for n in node.names])

    Nonlocal = Global

    def Name(self, node: ast.Name, field: int) -> None:
        self.begin("Name", field if type(node.ctx) is ast.Load else field | IS_STORED, node.id)

    def Attribute(self, node: ast.Attribute, field: int) -> None:
        field |= 0 if type(node.ctx) is ast.Load else IS_STORED
        start = self.begin("Attribute", field, node.attr)
        self.write(node.value, VALUE)
        self.end(start)

    def Constant(self, node: Any, field: int) -> None:
        value, kind = node.value, type(node.value)
        if kind is str and is_encodable(value):
            if "\0" in value:
                method = ast.Attribute(ast.Constant(value.encode()), "decode", ast.Load())
                self.node("Call", field, value=method)
            else:
                self.begin("Str", field, value)
        elif kind is bytes:
            text = value.decode("latin-1")
            self.begin("Bytes", field, text, len(text.encode()))
        elif kind is bool:
            self.begin("Bool", field, "", value)
        elif kind is float or (kind is int and value.bit_length() <= 62):
            self.begin("Float" if kind is float else "Int", field, repr(value))
        elif value is None or value is ...:
            self.begin("Ellipsis" if value else "NoneValue", field)
        else:
            what = {str: "a lone surrogate", int: "an integer of more than 62 bits"}
            self.begin("Unmodelled", field, what.get(kind, "a complex number"))

    def JoinedStr(self, node: ast.JoinedStr, field: int) -> None:
        start = self.begin("JoinedStr", field)
        self.verbatim([part for part in node.values if getattr(part, "value", 1) != ""], ITEMS)
        self.end(start)

    def FormattedValue(self, node: ast.FormattedValue, field: int) -> None:
        is_ascii = node.conversion == ord("a")
        start = self.begin("FormattedValue", field, "", 0 if is_ascii else max(node.conversion, 0))
        shown = ast.Call(ast.Name("ascii", ast.Load()), [node.value], [])
        self.write(shown if is_ascii else node.value, VALUE)
        self.write(node.format_spec, SECOND)
        self.end(start)

    def TemplateStr(self, node: Any, field: int) -> None:
        start = self.begin("Unmodelled", field, "a template string")
        self.feature(True, "a template string", 14)
        self.verbatim([part.value for part in node.values if type(part) is not ast.Constant], ITEMS)
        self.end(start)

    def sequence(self, node: Any, field: int) -> None:
        start = self.begin(type(node).__name__, field)
        is_read = type(getattr(node, "ctx", ast.Load())) is ast.Load
        self.feature(is_read and ast.Starred in map(type, node.elts), "* in a list, tuple or set")
        self.write(node.elts, ITEMS)
        self.end(start)

    List = Tuple = Set = sequence

    def pair(self, key: Any, value: Any, field: int = ITEMS) -> None:
        if key is None or value is None:
            self.node("DoubleStarred", field, value=key or value)
        else:
            start = self.begin("Pair", field)
            self.write(key, VALUE)
            self.write(value, SECOND)
            if self.in_directive:
                self.begin("Spelling", NOWHERE, ast.unparse(value).lstrip("*$"))
            self.end(start)

    def Dict(self, node: ast.Dict, field: int) -> None:
        start = self.begin("Dict", field)
        self.feature(None in node.keys, "** in a dict")
        for key, value in zip(node.keys, node.values):
            self.pair(key, value)
        self.end(start)

    def comprehension(self, node: Any, field: int) -> None:
        start = self.begin(type(node).__name__, field)
        is_dict = type(node) is ast.DictComp
        unpacks = node.value is None if is_dict else type(node.elt) is ast.Starred
        self.feature(unpacks, "unpacking in a comprehension", 15)
        for clause in node.generators:
            inner = self.begin("Clause", ITEMS | (IS_ASYNC if clause.is_async else 0))
            self.feature(clause.is_async, "async for in a comprehension")
            self.write(clause.iter, VALUE)
            self.write(clause.target, TARGET)
            self.write(clause.ifs, ITEMS)
            self.end(inner)
        if is_dict:
            self.pair(node.key, node.value, VALUE)
        else:
            self.write(node.elt, VALUE)
        self.end(start)

    ListComp = SetComp = DictComp = GeneratorExp = comprehension

    def keyword(self, node: ast.keyword, field: int) -> None:
        self.node(
            "Keyword" if node.arg else "DoubleStarred", field, node.arg or "", value=node.value
        )

    def Slice(self, node: ast.Slice, field: int) -> None:
        bounds = (node.lower, node.upper, node.step)
        self.node("Slice", field, items=[bound or ast.Constant(None) for bound in bounds])

    def BoolOp(self, node: ast.BoolOp, field: int) -> None:
        self.node(type(node.op).__name__, field, items=node.values)

    def BinOp(self, node: ast.BinOp, field: int) -> None:
        if type(node.op) is ast.MatMult:
            self.node("Unmodelled", field, "the operator @", items=[node.left, node.right])
        else:
            field |= OPERATOR[type(node.op).__name__]
            self.node("BinOp", field, value=node.left, second=node.right)

    def UnaryOp(self, node: ast.UnaryOp, field: int) -> None:
        number = node.operand.value if type(node.operand) is ast.Constant else None
        if type(node.op) is ast.USub and (type(number) is int or type(number) is float):
            self.Constant(ast.Constant(-number), field)
        else:
            self.node("UnaryOp", field | OPERATOR[type(node.op).__name__], value=node.operand)

    def Compare(self, node: ast.Compare, field: int) -> None:
        start = self.begin("Compare", field)
        self.write(node.left, VALUE)
        for op, operand in zip(node.ops, node.comparators):
            self.node("Comparison", ITEMS | OPERATOR[type(op).__name__], value=operand)
        self.end(start)

    def Match(self, node: Any, field: int) -> None:
        start = self.begin("Match", field)
        self.feature(True, "match")
        self.write(node.subject, VALUE)
        for case in node.cases:
            self.locate(case.pattern)
            self.node("Case", ITEMS, value=case.pattern, test=case.guard, body=case.body)
        self.end(start)

    def MatchValue(self, node: Any, field: int) -> None:
        self.node("MatchValue", field | OPERATOR["Eq"], value=node.value)

    def MatchSingleton(self, node: Any, field: int) -> None:
        self.node("MatchValue", field | OPERATOR["Is"], value=ast.Constant(node.value))

    def MatchMapping(self, node: Any, field: int) -> None:
        start = self.begin("MatchMapping", field)
        for key, pattern in zip(node.keys, node.patterns):
            self.pair(key, pattern)
        self.binding(node.rest)
        self.end(start)

    def MatchClass(self, node: Any, field: int) -> None:
        keywords = [ast.keyword(*pair) for pair in zip(node.kwd_attrs, node.kwd_patterns)]
        self.node("MatchClass", field, value=node.cls, items=node.patterns, keywords=keywords)

    def MatchAs(self, node: Any, field: int) -> None:
        start = self.begin(type(node).__name__, field)
        self.write(getattr(node, "pattern", None), VALUE)
        self.binding(node.name)
        self.end(start)

    MatchStar = MatchAs

    def module(self, body: list[ast.stmt], found: Iterable[Directive], is_export: bool) -> bytes:
        start = self.begin("Module", NOWHERE, "", is_export)
        self.write(body, BODY)
        self.in_directive = True
        self.is_ascii = True  # a directive's columns do not count from the start of its line
        for line, about, entries in found:
            self.place = (line, 1, line)
            inner = self.begin("Directive", ITEMS, "", about)
            for key, value in entries:
                self.pair(key, value)
            self.end(inner)
        self.end(start)
        return reply(self.words, self.strings)


FIELDS = {
    "value": VALUE,
    "second": SECOND,
    "target": TARGET,
    "test": TEST,
    "items": ITEMS,
    "keywords": KEYWORDS,
    "body": BODY,
}
WRITERS: dict[type, Callable[[Writer, Any, int], None]] = {
    getattr(ast, name): Writer.plain if name in PLAIN else getattr(Writer, name)
    for name in (*PLAIN, *vars(Writer))
    if isinstance(getattr(ast, name, None), type) and name != "comprehension"
}

# The line of a directive, the line of code that it is about, and its keys and values.
Directive = tuple[int, int, list[tuple[ast.expr, ast.expr]]]
JSON_WORDS = {"true": True, "false": False, "null": None}
# What `# cancelsim:` may have been mistyped as, before what looks like a directive.
NEAR_MISS = (
    r"(?i)#+\s*(ca?n[cs]?e?l+e?[-_ ]?si?m+|cancle[-_ ]?sim|cancelism)\s*[:;=]?\s*"
    r"(\{|never[ _]suspends|(takes|returns|raises|allow|assume|expect|explore|until|interrupt_at"
    r"|runtimes|entry|path|pairs)\s*[=:])"
)


class JsonWords(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_word = node.id in JSON_WORDS
        return ast.copy_location(ast.Constant(JSON_WORDS[node.id]), node) if is_word else node


def fault(cause: str, line: int) -> SyntaxError:
    return SyntaxError(f"in this cancelsim directive: {cause}", ("", line, 1, ""))


def entries_of(call: ast.Call) -> list[tuple[ast.expr, ast.expr]]:
    found: list[tuple[ast.expr, ast.expr]] = []
    for argument in call.args:
        if isinstance(argument, ast.Name) and argument.id == "never_suspends":
            found.append((argument, ast.Constant(True)))
        elif isinstance(argument, ast.Dict):
            found += [(k or ast.Constant(""), v) for k, v in zip(argument.keys, argument.values)]
        else:
            raise fault("a directive is KEY=VALUE, ... or a JSON object", argument.lineno)
    return found + [(ast.Constant(keyword.arg or ""), keyword.value) for keyword in call.keywords]


def directive(words: str, line: int, about: int) -> Directive:
    """A directive is written as a call's arguments, which a JSON object also is."""
    try:
        call = ast.parse(f"f({words}\n)", mode="eval").body
    except SyntaxError as error:
        raise fault(error.msg, line + min((error.lineno or 1) - 1, words.count("\n"))) from None
    if not isinstance(call, ast.Call):
        raise fault("its brackets do not match", line)
    return line, about, entries_of(JsonWords().visit(ast.increment_lineno(call, line - 1)))


def comments_of(text: str) -> dict[int, str]:
    import io
    import tokenize

    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return {token.start[0]: token.string for token in tokens if token.type == tokenize.COMMENT}


def directives_of(text: str) -> tuple[list[Directive], range]:
    """Also gives the lines of the harness, in a script that `cancelsim export` wrote."""
    import re

    marker = re.compile(r"#\s*cancelsim\s*:\s*(.*)")
    if not marker.search(text) and not re.search(NEAR_MISS, text):
        return [], range(0)
    lines, comments = text.split("\n"), comments_of(text)
    found: list[Directive] = []
    harness = {"harness begins": 0, "harness ends": 0}
    for line, comment in comments.items():
        match = marker.search(comment)
        words, last = match[1].strip() if match else "", line
        if not match and re.match(NEAR_MISS, comment):
            raise fault('a directive begins with exactly "# cancelsim:"', line)
        if words in harness:
            harness[words] = line
        elif match:
            while sum(map(words.count, "[({")) > sum(map(words.count, "])}")):
                last += 1
                if last not in comments:
                    break
                words += "\n" + marker.sub(r"#\1", comments[last])[1:]
                comments[last] = ""
            # A comment on a line of its own is about the next line of code.
            about = line
            while about < len(lines) and lines[about - 1].lstrip()[:1] in ("", "#"):
                about += 1
            found.append(directive(words.replace("never suspends", "never_suspends"), line, about))
    return found, range(*harness.values())


def tree_of(text: str, sent_text: str) -> bytes:
    body = ast.parse(text).body
    found, harness = directives_of(text)
    # A harness does what the simulator does itself, but for the settings that it begins with.
    for call in (getattr(node, "value", None) for node in body if node.lineno in harness):
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "begin":
            settings = [k for k in call.keywords if k.arg in ("until", "interrupt_at")]
            found.append((call.lineno, 0, entries_of(ast.Call(call.func, [], settings))))
    program = [node for node in body if node.lineno not in harness]
    return Writer(text, sent_text).module(program, found, bool(harness))


def reply(words: list[int], strings: list[bytes]) -> bytes:
    blob = b"\0".join(strings) + b"\0"
    return array("I", [MAGIC, len(words), len(blob), *words]).tobytes() + blob


def decoded(source: bytes) -> str:
    encoding = "utf-8-sig"
    if b"coding" in source[:500]:
        import tokenize

        encoding = tokenize.detect_encoding(iter(source.splitlines(True)).__next__)[0]
    return source.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")


def cause_of(error: Exception) -> str:
    if isinstance(error, (RecursionError, MemoryError)):
        return "it is nested too deeply"
    cause = str(getattr(error, "msg", error))
    if isinstance(error, UnicodeError) or "encoding" in cause:
        return f"{cause}; save the file as UTF-8"
    if "cancelsim directive" in cause:
        return cause
    version = f"{sys.version_info[0]}.{sys.version_info[1]}"
    advice = "; if the syntax is newer than that, set CANCELSIM_PYTHON to a newer Python"
    is_newest = sys.version_info >= (3, 15)
    parser = f"parsed by Python {version}{'' if is_newest else advice}"
    return f"{type(error).__name__}: {cause} ({parser})"


def answer(mode: int, source: bytes) -> bytes:
    text = ""
    try:
        text = decoded(source)
        if "\0" in text:
            raise UnicodeError("it holds a NUL character")
        if mode == DIRECTIVES:
            return Writer(text, text).module([], [directive(text, 1, 0)], False)
        return tree_of(text, text)
    except Exception as error:  # whatever is wrong with one file, the next must be served
        place = [max(getattr(error, key, 0) or 0, 0) for key in ("lineno", "offset")]
        strings = (text.replace("\0", " "), cause_of(error))
        return reply(place, [string.encode(errors="replace") for string in strings])


def serve() -> None:
    sys.setrecursionlimit(8 * MAX_DEPTH)
    gc.disable()
    sys.stdout.buffer.write(reply([], []))
    sys.stdout.buffer.flush()
    while len(head := sys.stdin.buffer.read(8)) == 8:
        mode, length = array("I", head)
        sys.stdout.buffer.write(answer(mode, sys.stdin.buffer.read(length)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
