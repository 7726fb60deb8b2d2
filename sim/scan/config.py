"""Prints what cancelsim wants of a pyproject.toml as JSON. Its argument is the file's path."""

import json
import re
import sys
import tomllib
from pathlib import Path
from typing import Any

CLAUSE = re.compile(r"(===?|~=|!=|<=|>=|<|>|\^|~|)\s*(\d+(?:\.\d+)*)(\.\*)?")


def satisfies(version: "tuple[int, ...]", operator: str, number: str, wildcard: str) -> bool:
    """One clause of a version specifier, or of Poetry's spelling of one."""
    given = tuple(map(int, number.split(".")))
    whole = (*given, 0, 0)[:3]
    shared = {"~=": len(given) - 1, "~": min(len(given), 2), "^": 1}
    if operator in shared:
        return version >= whole and version[: shared[operator]] == given[: shared[operator]]
    is_equal = version[: len(given)] == given if wildcard or not operator else version == whole
    return {
        "!=": not is_equal,
        "<": version < whole,
        "<=": version <= whole,
        ">": version > whole,
        ">=": version >= whole,
    }.get(operator, is_equal)


def versions(specifier: str) -> "list[str]":
    """Each minor version of which some patch release is allowed."""
    alternatives = [CLAUSE.findall(part) for part in specifier.split("||")]
    return [
        f"3.{minor}"
        for minor in range(30)
        if any(
            all(satisfies((3, minor, patch), *clause) for clause in clauses)
            for clauses in alternatives
            for patch in range(40)
        )
    ]


def find(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def read(path: Path) -> "dict[str, Any]":
    try:
        whole = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, OSError, RecursionError) as error:
        place = re.search(r" \(at line (\d+), column (\d+)\)$", str(error))
        if not place:
            return {"error": str(error)}
        return {"error": str(error)[: place.start()], "line": int(place[1])}
    specifier = find(whole, "project", "requires-python") or find(
        whole, "tool", "poetry", "dependencies", "python"
    )
    return {
        "settings": find(whole, "tool", "cancelsim"),
        "versions": versions(specifier) if isinstance(specifier, str) else [],
    }


print(json.dumps(read(Path(sys.argv[1])), default=lambda _: None))
