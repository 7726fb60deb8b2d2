"""The benchmark's rows for `explore`."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from explore_replay import estimate, replay
from measure import HERE, Bench, Command, output_of
from rows import CPYTHON, Row, duration, speedup

SAMPLES = 1000
LONG_SEARCH_STATES = 300_000


def service(bench: Bench, name: str, targets: list[str]) -> Path:
    """The scenario, once its plain run is seen to end as CPython's does."""
    real, clock = replay(lambda count, service: None)
    scenario = json.loads((HERE / "explore_service.json").read_text())
    explore_block = scenario.pop("explore") | {"cancel": targets}
    scenario["expect"] = [
        {"order": [{"kind": "log", "detail": "stopped", "at": clock}]},
        {"count": {"kind": "timeout_translated"}, "is": real.timeouts},
    ]
    path = bench.folder / f"{name}.json"
    path.write_text(json.dumps(scenario))
    output_of(bench.check(path))
    path.write_text(json.dumps(scenario | {"explore": explore_block}))
    return path


def search(bench: Bench, scenario: Path, *options: object) -> Command:
    settings = ["--runtime", CPYTHON, "--no-db", "--search-time", 3600, *options]
    return [bench.program, "explore", scenario, *settings]


def against_replay(bench: Bench, path: Path, whom: str, target_count: int, target: int) -> Row:
    clock = time.process_time if bench.processor_time else time.perf_counter
    theirs = estimate(target_count, SAMPLES, clock)
    ours = bench.seconds(search(bench, path), 1)
    work = f"explore 20 tasks, two cancels of {whom}: {theirs.placings:,.0f} placings"
    return speedup(work, ours, theirs.seconds, target)


def second_core(bench: Bench, path: Path) -> Row:
    """Both searches stop at the same state, so each is undecided and exits 3."""
    times = []
    for jobs in (1, 2):
        command = search(bench, path, "--max-states", LONG_SEARCH_STATES, "--jobs", jobs)
        start = time.perf_counter()
        output_of(["sh", "-c", '"$@"; [ $? = 3 ]', "sh", *command])
        times.append(time.perf_counter() - start)
    one, two = times
    work = f"explore {LONG_SEARCH_STATES:,} states on two cores, against one"
    return Row(work, duration(two), duration(one), f"{one / two:.2f}x", "1.7x", one / two >= 1.7)


def patterns(bench: Bench) -> Iterator[Row]:
    for name in ("read-loop", "camera-timeout", "gather-of-reads", "shutdown"):
        path = HERE.parent.parent / f"scenarios/explore/{name}.json"
        ours = bench.seconds(search(bench, path))
        yield Row(f"explore {name}, two cancels", duration(ours), "", "", "under 1 s", ours < 1)


def explore(bench: Bench) -> Iterator[Row]:
    any_task = service(bench, "explore-any", ["main", "worker#*"])
    yield against_replay(bench, any_task, "any", 20, 1000)
    yield against_replay(bench, service(bench, "explore-main", ["main"]), "main", 1, 0)
    yield second_core(bench, any_task)
    yield from patterns(bench)
