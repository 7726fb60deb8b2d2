"""Prints a Python file's syntax tree and its cancelsim directives as JSON. The file is never run.

Arguments: the path, then "script" to check it as the compiler would, or "text" and the source.
"""

import ast
import io
import json
import os
import re
import sys
import tokenize
from typing import Any

DIRECTIVE = re.compile(r"#\s*cancelsim\s*:\s*(.*)")
SYMBOLS = (ast.operator, ast.unaryop, ast.cmpop, ast.boolop, ast.expr_context)


def constant(value: object) -> "dict[str, Any]":
    if isinstance(value, bytes):
        return {"type": "bytes", "value": list(value)}
    if isinstance(value, str) and not re.search("[\ud800-\udfff]", value):
        return {"type": "str", "value": value.split("\0") if "\0" in value else value}
    if isinstance(value, float) or (isinstance(value, int) and value.bit_length() <= 62):
        return {"type": type(value).__name__, "value": repr(value)}
    return {"type": type(value).__name__} if value in (None, ...) else {"type": "other"}


def plain(node: Any) -> Any:
    if isinstance(node, SYMBOLS):
        return type(node).__name__
    fields = constant(node.value) if isinstance(node, ast.Constant) else dict(ast.iter_fields(node))
    for key in ("annotation", "returns"):
        if fields.get(key):
            fields[key] = ast.unparse(fields[key])
    if hasattr(node, "lineno"):
        fields["at"] = [node.lineno, node.col_offset, node.end_lineno]
    if isinstance(node, (ast.alias, ast.ImportFrom)):
        package = (fields.get("name") or fields.get("module") or "").partition(".")[0]
        fields["is_standard"] = int(package in getattr(sys, "stdlib_module_names", [package]))
    return {"_": type(node).__name__, **{k: v for k, v in fields.items() if v is not None}}


def arguments(text: str, path: str, line: int) -> ast.AST:
    """A directive is written as a call's arguments, which a JSON object also is."""
    try:
        return ast.increment_lineno(ast.parse(f"f({text}\n)", path, "eval").body, line - 1)
    except SyntaxError as error:
        cause = f"in this cancelsim directive: {error.msg}"
        raise SyntaxError(
            cause, (path, line + min((error.lineno or 1) - 1, text.count("\n")), 0, "")
        ) from None


def directives(text: str, path: str) -> "list[dict[str, Any]]":
    tokens = tokenize.generate_tokens(io.StringIO(text).readline) if "cancelsim" in text else ()
    comments = {token.start[0]: token.string for token in tokens if token.type == tokenize.COMMENT}
    found: list[dict[str, Any]] = []
    for line, comment in comments.items():
        match = DIRECTIVE.search(comment)
        if not match:
            continue
        words, last = match[1].strip(), line
        if words in ("harness begins", "harness ends"):
            found.append({"line": line, "marker": words})
            continue
        while (
            len(re.findall(r"[\[({]", words)) > len(re.findall(r"[\])}]", words))
            and last + 1 in comments
        ):
            last += 1
            words += "\n" + DIRECTIVE.sub(r"#\1", comments[last])[1:]
            comments[last] = ""
        found.append(
            {
                "line": line,
                "call": arguments(words.replace("never suspends", "never_suspends"), path, line),
            }
        )
    return found


def read(path: str) -> str:
    with tokenize.open(path) as file:
        return file.read()


def dump(path: str, mode: str = "", text: str = "") -> "dict[str, Any]":
    text = text or read(path)
    tree = ast.parse(text, path)
    if mode == "script":
        compile(text, path, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    module: dict[str, Any] = {"text": text, "tree": tree}
    module["directives"] = directives(text, path)
    beside = os.path.splitext(path)[0] + ".cancelsim.json"
    if os.path.isfile(beside):
        notes = read(beside)
        module["beside"] = {"path": beside, "text": notes, "call": arguments(notes, beside, 1)}
    return module


def main() -> None:
    version = ".".join(map(str, sys.version_info[:3]))
    if sys.hexversion < 0x030900F0:
        sys.exit("it is Python " + version)
    try:
        print(json.dumps(dump(*sys.argv[1:]), default=plain))
    except (
        SyntaxError,
        ValueError,
        OSError,
        RecursionError,
        MemoryError,
        tokenize.TokenError,
    ) as error:
        fault = {
            key: getattr(error, key, None)
            for key in ("filename", "lineno", "offset", "text", "msg")
        }
        print(
            json.dumps(
                {
                    "error": {
                        **fault,
                        "type": type(error).__name__,
                        "cause": str(error),
                        "python": version,
                    }
                }
            )
        )


main()
