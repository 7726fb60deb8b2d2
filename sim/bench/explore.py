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
SCALE_CASES = HERE.parent / "tests/reduce/cases"
CLIENTS_OF = {
    "sound-lock": "a lock",
    "sound-queue": "two workers on a queue",
    "sound-pool": "two permits under a deadline",
}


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


def scale_case(bench: Bench, name: str, clients: int) -> Path:
    path = bench.folder / f"{name}-{clients}.py"
    source = (SCALE_CASES / f"{name}.py").read_text()
    path.write_text(source.replace("range(10)", f"range({clients})"))
    return path


def states(bench: Bench, name: str, clients: int) -> int:
    report = output_of(search(bench, scale_case(bench, name, clients), "--format", "json"))
    return int(json.loads(report)["searches"][0]["coverage"]["states"])


def scale(bench: Bench) -> Iterator[Row]:
    for name, work in CLIENTS_OF.items():
        for clients in (10, 20):
            ours = bench.seconds(search(bench, scale_case(bench, name, clients)), 1)
            label = f"explore {clients} clients of {work}"
            yield Row(label, duration(ours), "", "", "under 10 s", ours < 10)
        ten, twenty = states(bench, name, 10), states(bench, name, 20)
        growth = twenty / ten
        work = f"states of twenty clients of {work}, against ten"
        yield Row(work, f"{twenty:,}", f"{ten:,}", f"{growth:.0f}x", "at most 30x", growth <= 30)


def explore(bench: Bench) -> Iterator[Row]:
    any_task = service(bench, "explore-any", ["main", "worker#*"])
    yield against_replay(bench, any_task, "any", 20, 1000)
    yield against_replay(bench, service(bench, "explore-main", ["main"]), "main", 1, 0)
    yield second_core(bench, any_task)
    yield from patterns(bench)
    yield from scale(bench)
