"""Loading a large package, all of which the program uses."""

import copy
import shutil
from collections.abc import Iterator

from measure import HERE, Bench
from rows import CPYTHON, Row, duration

MODULES = 500
WORKLOADS = ("objects", "queue", "cancel")


def load(bench: Bench) -> Iterator[Row]:
    """By the wall clock, since the parser is another process, which ends unwaited for."""
    package = bench.folder / "large/package"
    shutil.rmtree(package.parent, ignore_errors=True)
    package.mkdir(parents=True)
    names = [f"module{number}" for number in range(MODULES)]
    for number, name in enumerate(names):
        workload = WORKLOADS[number % len(WORKLOADS)]
        shutil.copy(HERE / f"workloads/{workload}.py", package / f"{name}.py")
    (package / "__init__.py").write_text("".join(f"from . import {name}\n" for name in names))
    calls = "".join(f"    await package.{name}.worker(0, 1)\n" for name in names)
    script = package.parent / "app.py"
    script.write_text(f"import asyncio, package\nasync def main():\n{calls}asyncio.run(main())\n")
    command = [bench.program, "run", script, "--runtime", CPYTHON, "--no-db"]
    by_wall_clock = copy.copy(bench)
    by_wall_clock.processor_time = False
    ours = by_wall_clock.seconds(command, bench.tries)
    work = f"`run` of a program that uses a package of {MODULES} modules"
    yield Row(work, duration(ours), "", "", "under 2 s", ours < 2)
