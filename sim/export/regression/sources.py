"""The project's files, parsed once for all runs, and what their statements say."""

import ast
import importlib.util
import pathlib
from typing import Any

from operations import Passing

COMPILED: dict[Any, Any] = {}


def answer_that_makes(test: Any, truth: bool) -> bool:
    """To the last question in a test."""
    while isinstance(test, (ast.UnaryOp, ast.BoolOp)):
        truth ^= isinstance(test, ast.UnaryOp)
        test = test.operand if isinstance(test, ast.UnaryOp) else test.values[-1]
    return truth


class SourceFile:
    def __init__(self, path: pathlib.Path) -> None:
        text = importlib.util.decode_source(path.read_bytes())
        self.lines = [line.strip() for line in text.split("\n")]
        self.tree = Passing().visit(ast.parse(text, str(path)))
        self.statements_by_line: dict[int, Any] = {}  # the innermost
        for node in ast.walk(self.tree):
            if isinstance(node, ast.stmt):
                lines = range(node.lineno, (node.end_lineno or 0) + 1)
                self.statements_by_line.update(dict.fromkeys(lines, node))
        flags = importlib.import_module("__future__").annotations.compiler_flag
        self.statements = [
            (node, compile(ast.Module([node], []), str(path), "exec", flags, dont_inherit=True))
            for node in self.tree.body
        ]


def source_file(path: Any) -> SourceFile:
    if str(path) not in COMPILED:
        COMPILED[str(path)] = SourceFile(path)
    return COMPILED[str(path)]


def statement_at(frame: Any) -> Any:
    return frame and COMPILED[frame.f_code.co_filename].statements_by_line.get(frame.f_lineno)


def first_line_at(frame: Any) -> str:
    statement = statement_at(frame)
    return COMPILED[frame.f_code.co_filename].lines[statement.lineno - 1] if statement else ""


def names_bound_by(node: Any) -> list[str]:
    if isinstance(node, (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
        return [node.name]
    if isinstance(node, ast.alias):
        return [node.asname or node.name]
    if isinstance(node, ast.Name):
        return [node.id] if isinstance(node.ctx, ast.Store) else []
    return [name for child in ast.iter_child_nodes(node) for name in names_bound_by(child)]


def tries_around(frame: Any) -> list[ast.Try]:
    """Innermost first."""
    by_line = COMPILED[frame.f_code.co_filename].statements_by_line
    above = [by_line.get(line) for line in range(frame.f_lineno, frame.f_code.co_firstlineno, -1)]
    tries = [node for node in above if isinstance(node, ast.Try)]
    return [node for node in tries if frame.f_lineno <= (node.end_lineno or 0)]


def is_in_clean_up(frame: Any) -> bool:
    return any(frame.f_lineno > (node.body[-1].end_lineno or 0) for node in tries_around(frame))
