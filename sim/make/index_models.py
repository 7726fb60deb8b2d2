"""Usage: index_models.py FILE... Writes the C tables that frontend/python/models.h declares."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from runpy import run_path

PARSER = run_path("sim/frontend/python/parse.py")
RUNTIMES = re.compile(r"# runtimes: (.+)")


def bound_names(block: list[ast.stmt]) -> Iterator[tuple[str, int]]:
    """Each name with its line. An import counts only with `as`, as in a stub."""
    for node in block:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield node.name, node.lineno
        elif isinstance(node, (ast.Assign, ast.AnnAssign)):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from ((name.id, node.lineno) for name in targets if isinstance(name, ast.Name))
        elif isinstance(node, ast.ImportFrom):
            yield from ((alias.asname, node.lineno) for alias in node.names if alias.asname)
        elif isinstance(node, ast.If):
            yield from bound_names(node.body + node.orelse)


def name_rows(parts: tuple[str, ...], text: str) -> Iterator[str]:
    lines = text.splitlines()
    header = next(filter(None, map(RUNTIMES.match, lines)), None)
    if not header:
        return
    module = ".".join(parts[:-1] if len(parts) > 1 and parts[-1].startswith("_") else parts)
    for name, line in dict(bound_names(ast.parse(text).body)).items():
        runtimes = (RUNTIMES.search(lines[line - 1]) or header)[1]
        if not name.startswith("_"):
            yield f'{{"{module}.{name}", "{".".join(parts)}.{name}", {runtimes}}},'


def literal(reply: bytes) -> str:
    escapes = [
        chr(byte) if chr(byte).isalpha() and byte < 128 else f"\\{byte:o}" for byte in range(256)
    ]
    pieces = (reply[start : start + 2000] for start in range(0, len(reply), 2000))
    return "\n".join('"' + "".join(map(escapes.__getitem__, piece)) + '"' for piece in pieces)


def assertions() -> Iterator[str]:
    """That the parser numbers kinds and operators as the C does."""
    for name, number in PARSER["KIND"].items():
        yield f'_Static_assert(AST_{name} == {number}, "parse.py and syntax.h differ");'
    for name, ours in (("BitXor", "BIT_XOR"), ("NotIn", "NOT_IN"), ("Invert", "INVERT")):
        number = PARSER["OPERATOR"][name] >> 8
        yield f'_Static_assert(OPERATOR_{ours} == {number}, "parse.py and program.h differ");'


def main() -> None:
    files, names = [], []
    print('#include "frontend/python/models.h"\n#include "frontend/python/syntax.h"')
    print('#pragma GCC diagnostic ignored "-Woverlength-strings"', *assertions(), sep="\n")
    for path in map(Path, sys.argv[1:]):
        parts = path.with_suffix("").relative_to("sim/stdlib").parts
        symbol = "_".join(("stdlib", *parts, "py"))
        text = path.read_text(encoding="utf-8")
        rows = list(name_rows(parts, text))
        print(f"static _Alignas(4) const char {symbol}[] = {literal(PARSER['tree_of'](text, ''))};")
        files.append((bool(rows), f'{{MODELS_PACKAGE "{".".join(parts)}", {symbol}}},'))
        names += rows
    helpers_first = [row for _, row in sorted(files)]
    print("const ModelFile model_files[] = {", *helpers_first, "{0}};", sep="\n")
    print("const ModelName model_names[] = {", *names, "{0}};", sep="\n")


main()
