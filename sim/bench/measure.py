"""Writes the workloads at a given size, and times programs."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
Command = list[Any]


@dataclass(frozen=True)
class Work:
    """One workload at one size."""

    name: str
    tasks: int
    rounds: int

    def python(self) -> str:
        parts = [(HERE / f"workloads/{name}.py").read_text() for name in (self.name, "main")]
        return "\n\n".join([*parts, f"asyncio.run(main(worker, {self.tasks}, {self.rounds}))\n"])

    def scenario(self, expectation: dict[str, Any]) -> str:
        scenario = json.loads((HERE / f"workloads/{self.name}.json").read_text())
        scenario["coroutines"] |= json.loads((HERE / "workloads/main.json").read_text())
        scenario.setdefault("globals", {}).update(tasks=self.tasks, rounds=self.rounds)
        scenario["expect"] = [expectation]
        return json.dumps(scenario, indent=1)


@dataclass(frozen=True)
class Baseline:
    """What CPython took, and a scenario that fails unless it gives CPython's total and end time."""

    seconds: float
    scenario: Path
    script: Path


def output_of(command: Command) -> str:
    words = [str(word) for word in command]
    finished = subprocess.run(words, capture_output=True, text=True, check=False)
    if finished.returncode != 0:
        shown = " ".join(words[:12])
        raise RuntimeError(f"{shown} failed:\n{finished.stdout[-2000:]}{finished.stderr[-2000:]}")
    return finished.stdout


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Bench:
    def __init__(self, build: Path, processor_time: bool, tries: int) -> None:
        self.program = build / "cancelsim"
        self.folder = build / "bench"
        self.database = self.folder / "trace.db"
        self.processor_time = processor_time
        self.tries = tries
        self.baselines: dict[tuple[Work, int], Baseline] = {}

    def seconds(self, command: Command, tries: int = 0, before: Callable[[], Any] = tuple) -> float:
        """The best time of a whole process."""
        clock = children_seconds if self.processor_time else time.perf_counter
        times = []
        for _ in range(tries or 2 * self.tries):
            before()
            start = clock()
            output_of(command)
            times.append(clock() - start)
        return min(times)

    def own_seconds(self, command: Command) -> tuple[float, list[str]]:
        """The best time of a program whose last two words are its wall and processor seconds."""
        outputs = [output_of(command).split() for _ in range(self.tries)]
        column = -1 if self.processor_time else -2
        return min(float(words[column]) for words in outputs), outputs[0][:-2]

    def peak_bytes(self, command: Command) -> int:
        # A child of this process would start with Python's own peak.
        report = self.folder / "peak"
        output_of(["time", "--format=%M", f"--output={report}", *command])
        return int(report.read_text()) * 1024

    def write(self, work: Work, suffix: str, text: str) -> Path:
        path = self.folder / f"{work.name}-{work.tasks}x{work.rounds}{suffix}"
        path.write_text(text)
        return path

    def baseline(self, work: Work, repeats: int = 1) -> Baseline:
        if (work, repeats) not in self.baselines:
            script = self.write(work, ".py", work.python())
            seconds, words = self.own_seconds(self.lean_loop(repeats, script))
            scenario = self.write(work, ".json", work.scenario(same_ending(words)))
            self.baselines[work, repeats] = Baseline(seconds, scenario, script)
        return self.baselines[work, repeats]

    def counted(self, tasks: int, rounds: int) -> Path:
        """Sleepers, too many to wait for CPython; the scenario checks that every sleep was made."""
        work = Work("sleep", tasks, rounds)
        return self.write(work, ".json", work.scenario({"logs": [f"total {tasks * rounds}"]}))

    def lean_loop(self, repeats: int, *scripts: Path) -> Command:
        return [sys.executable, "-I", HERE / "lean_loop.py", repeats, *scripts]

    def check(self, scenario: Path, runtime: str = "cpython-3.13", stored: bool = False) -> Command:
        storage: Command = ["--db", self.database] if stored else ["--no-db"]
        return [self.program, "check", scenario, "--runtime", runtime, *storage]

    def remove_database(self) -> None:
        for path in self.folder.glob(f"{self.database.name}*"):
            path.unlink()


def same_ending(words: list[str]) -> dict[str, Any]:
    """An expectation from the end of lean_loop.py's output: `total`, its number, the clock."""
    label, total, clock = words[-3:]
    return {"order": [{"kind": "log", "detail": f"{label} {total}", "at": float(clock)}]}
