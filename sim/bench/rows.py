"""The benchmark's rows, each under the name that selects it."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from measure import Bench, Work, output_of, same_ending

CPYTHON, OLD_CPYTHON, MICROPYTHON = "cpython-3.13", "cpython-3.11", "micropython"

# Rounds for 1,000 tasks, and the runtimes to simulate.
FAMILIES = {
    "timeout-gather": (40, [CPYTHON, OLD_CPYTHON, MICROPYTHON]),
    "timeout-group": (40, [CPYTHON]),
    "sleep": (1000, [CPYTHON, MICROPYTHON]),
    "cancel": (100, [CPYTHON, MICROPYTHON]),
    "shield-wait": (50, [CPYTHON]),
    "event": (200, [CPYTHON, MICROPYTHON]),
    "lock": (300, [CPYTHON, MICROPYTHON]),
    "semaphore": (300, [CPYTHON]),
    "queue": (300, [CPYTHON]),
    "calls": (2000, [CPYTHON]),
    "objects": (300, [CPYTHON, MICROPYTHON]),
    "data": (300, [CPYTHON]),
}
SMALL = Work("timeout-gather", 2, 2)


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    yardstick: str
    result: str
    target: str = ""
    met: bool = True


def duration(seconds: float) -> str:
    if seconds < 0.0009995:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def speedup(work: str, ours: float, theirs: float, target: int = 0) -> Row:
    ratio = theirs / ours
    result = f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.1f}x"
    wanted = f"{target}x" if target else ""
    return Row(work, duration(ours), duration(theirs), result, wanted, ratio >= target)


def large(name: str, bench: Bench) -> Iterator[Row]:
    rounds, runtimes = FAMILIES[name]
    baseline = bench.baseline(Work(name, 1000, rounds))
    for runtime in runtimes:
        ours = bench.seconds(bench.check(baseline.scenario, runtime))
        work = f"{name}, 1,000 tasks x {rounds:,}, {runtime}"
        yield speedup(work, ours, baseline.seconds)


def library(bench: Bench) -> Iterator[Row]:
    """Every family small, many times in one process; and one large."""
    sizes = [(Work(name, 3, 3), 500) for name in FAMILIES]
    for work, repeats in [*sizes, (Work("timeout-gather", 1000, FAMILIES["timeout-gather"][0]), 1)]:
        baseline = bench.baseline(work, repeats)
        runtimes = [runtime for runtime in FAMILIES[work.name][1] if runtime != OLD_CPYTHON]
        for runtime in runtimes:
            command = [bench.folder / "library", baseline.scenario, runtime, repeats]
            ours, _ = bench.own_seconds(command)
            label = f"library: {work.name}, {work.tasks:,} tasks x {work.rounds}, {runtime}"
            yield speedup(label, ours / repeats, baseline.seconds / repeats)


def stored(bench: Bench) -> Iterator[Row]:
    for work, trace in [
        (Work("sleep", 1000, 500), ["--trace", "all"]),
        (Work("timeout-gather", 1000, FAMILIES["timeout-gather"][0]), []),
    ]:
        command = [*bench.check(bench.baseline(work).scenario, stored=True), *trace]
        ours = bench.seconds(command, bench.tries, bench.remove_database)
        copy = bench.folder / "inserts.db"
        bare, (rows,) = bench.own_seconds([bench.folder / "inserts", bench.database, copy])
        label = f"{' '.join([work.name, *trace])}, {int(rows):,} rows stored, against bare inserts"
        rate = bare / ours
        yield Row(label, duration(ours), duration(bare), f"{rate:.0%}", "80%", rate >= 0.8)


def process(bench: Bench) -> Iterator[Row]:
    baseline = bench.baseline(SMALL)
    python = bench.seconds(bench.lean_loop(1, baseline.script), 20)
    run = [bench.program, "run", "--runtime", CPYTHON]
    ours = bench.seconds([*run, baseline.scenario, "--no-db"], 50)
    yield speedup("one small scenario, whole process", ours, python, 20)
    command = [*run, baseline.scenario, "--db", bench.database]
    bench.remove_database()
    yield speedup("the same, added to a database", bench.seconds(command, 50), python, 5)
    ours = bench.seconds(command, 50, bench.remove_database)
    yield speedup("the same, in a new database", ours, python, 5)
    ours = bench.seconds([*run, baseline.script, "--no-db"], 20)
    yield speedup("the same from Python source, not stored", ours, python)


def files(bench: Bench) -> Iterator[Row]:
    folder = bench.folder / "files"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "json").mkdir(parents=True)
    works = [Work(name, tasks, 2) for name in FAMILIES for tasks in (1, 2)]
    texts = []
    for work in works:
        output = output_of(bench.lean_loop(1, bench.write(work, ".py", work.python())))
        texts.append((work.python(), work.scenario(same_ending(output.split()[:-2]))))
    scripts = [folder / f"{number}.py" for number in range(10_000)]
    for number, script in enumerate(scripts):
        python, scenario = texts[number % len(texts)]
        script.write_text(python)
        (folder / f"json/{number}.json").write_text(scenario)
    theirs, _ = bench.own_seconds(bench.lean_loop(1, *scripts))
    ours = bench.seconds(bench.check(folder / "json"))
    yield speedup("`check` of 10,000 small files, all cores", ours, theirs)


def scale(bench: Bench) -> Iterator[Row]:
    for runtime in (CPYTHON, MICROPYTHON):
        each = bench.peak_bytes(bench.check(bench.counted(1_000_000, 1), runtime)) / 1e6
        label = f"a million live tasks, {runtime}"
        yield Row(label, f"{each:.0f} MB", "", f"{each:.0f} bytes each", "under 400", each < 400)
        for what, sizes in [
            ("tasks (a million)", [(100_000, 1), (1_000_000, 1)]),
            ("sleeps (ten million)", [(1000, 1000), (1000, 10_000)]),
        ]:
            few, many = (
                bench.seconds(bench.check(bench.counted(*size), runtime), bench.tries)
                for size in sizes
            )
            work = f"ten times the {what}, {runtime}"
            yield Row(work, duration(many), duration(few), f"{many / few:.1f} times as long")


def memory(bench: Bench) -> Iterator[Row]:
    for is_stored in (False, True):
        peaks = []
        for rounds in (250_000, 2_500_000):
            bench.remove_database()
            command = bench.check(bench.counted(4, rounds), stored=is_stored)
            peaks.append(bench.peak_bytes(command + ["--trace", "all"] * is_stored) / 1e6)
        few, many = peaks
        label = "ten million awaits" + ", all stored" * is_stored + ", against one million"
        yield Row(
            label,
            f"{many:.1f} MB",
            f"{few:.1f} MB",
            f"{many - few:+.1f} MB",
            "constant",
            many - few < 1,
        )
    bench.remove_database()


def queries(bench: Bench) -> Iterator[Row]:
    """Questions about one run of 20 tasks, stored among others of ten million events in all."""
    bench.remove_database()
    filler = bench.check(bench.counted(4, 625_000), stored=True) + ["--trace", "all"]
    subject = bench.check(bench.baseline(Work("timeout-gather", 20, 10)).scenario, stored=True)
    for command in (filler, subject, filler):
        output_of(command)
    with closing(sqlite3.connect(bench.database)) as database:
        (events,) = database.execute("SELECT count(*) FROM events").fetchone()
        views = database.execute(
            "SELECT view.name FROM sqlite_schema AS view, pragma_table_info(view.name) AS field"
            " WHERE view.type = 'view' AND field.name = 'run_id'"
        ).fetchall()

    def seconds(*words: object) -> float:
        return bench.seconds([bench.program, *words, "--db", bench.database], bench.tries)

    slowest, view = max(
        (seconds("sql", f"SELECT * FROM {name} WHERE run_id = 2"), name) for (name,) in views
    )
    page = bench.folder / "report.html"
    for what, taken in [
        ("`why`", seconds("why", "fetch", "--run", 2)),
        (f"the slowest view, `{view}`,", slowest),
        ("`report`", seconds("report", "--run", 2, "--output", page)),
    ]:
        label = f"{what} on one run among {events / 1e6:.0f} million events"
        yield Row(label, duration(taken), "", duration(taken), "under 1 s", taken < 1)
    bench.remove_database()


ROWS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    **{name: partial(large, name) for name in FAMILIES},
    **{rows.__name__: rows for rows in (stored, process, files, scale, memory, queries, library)},
}
