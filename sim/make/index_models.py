"""Usage: index_models.py FILE... Writes the C tables that frontend/python/models.h declares."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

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


def main() -> None:
    files, names = [], []
    print('#include "base/embedded.h"\n#include "frontend/python/models.h"')
    for path in map(Path, sys.argv[1:]):
        parts = path.with_suffix("").relative_to("sim/stdlib").parts
        symbol = "_".join(("stdlib", *parts, "py"))
        rows = list(name_rows(parts, path.read_text(encoding="utf-8")))
        print(f"EMBEDDED({symbol});")
        files.append((bool(rows), f'{{MODELS_PACKAGE "{".".join(parts)}", embedded_{symbol}}},'))
        names += rows
    helpers_first = [row for _, row in sorted(files)]
    print("const ModelFile model_files[] = {", *helpers_first, "{0}};", sep="\n")
    print("const ModelName model_names[] = {", *names, "{0}};", sep="\n")


main()
