"""A scan of code that nobody here wrote, against the time that CPython takes to parse it."""

import ast
import asyncio
import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Bench, Command, output_of
from rows import Row, duration

MOST_TIMES_THE_PARSE = 35


def parse_seconds(project: Path) -> float:
    sources = [path.read_bytes() for path in project.rglob("*.py")]
    start = time.process_time()
    for source in sources:
        ast.parse(source)
    return time.process_time() - start


def scan(bench: Bench) -> Iterator[Row]:
    """The source of asyncio is at hand on any machine. Under another name it is plain code."""
    project = bench.folder / "project"
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(Path(asyncio.__file__).parent, project / "event_loop")
    command: Command = [bench.program, "scan", project, "--no-db", "--baseline", project / "known"]
    totals = json.loads(output_of([*command, "--update", "--format", "json"]))["totals"]
    ours = bench.seconds(command)
    theirs = min(parse_seconds(project) for _ in range(bench.tries))
    yield Row(
        f"`scan` of asyncio's own source, {totals['coroutines']} coroutines, against its parse",
        duration(ours),
        duration(theirs),
        f"{ours / theirs:.1f} times as long",
        f"at most {MOST_TIMES_THE_PARSE}",
        ours <= MOST_TIMES_THE_PARSE * theirs,
    )
