"""Plays random programs on the simulator and on the real interpreters, and compares the logs."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from families import FAMILIES, script

HERE = Path(__file__).parent
CPYTHONS = [f"cpython-3.{minor}" for minor in range(10, 16)]
BATCH = 25
# Below the ports that Linux picks, and apart from those of another run.
FIRST_PORT = 20000 + os.getpid() % 100 * 100


def split(lines, family):
    """The log of each program, by its seed."""
    logs, log = {}, []
    for line in lines:
        if line.startswith("program "):
            log = logs[int(line.split()[1])] = []
        else:
            log.append(line)
    if not family.has_one_order:
        for log in logs.values():
            log.sort(key=lambda line: line.split()[1:2])
    return logs


class Comparison:
    def __init__(self, options, name, runtime, folder):
        self.options, self.name, self.runtime = options, name, runtime
        self.family = FAMILIES[name]
        self.path = Path(folder, "programs.py")
        self.programs = self.lines = self.stuck = self.mismatches = 0

    def really(self, seeds):
        self.path.write_text(script(self.family, seeds, FIRST_PORT))
        tools = Path(self.options.interpreters, self.runtime, "bin")
        if self.family.on_board:
            words, more = [tools / "micropython"], {"LD_PRELOAD": self.options.shim}
        else:
            words = [tools / "python3", HERE / "virtual_clock.py"]
            more = {"PYTHONPATH": self.options.libraries, "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(
            [*words, self.path], env=os.environ | more, capture_output=True, text=True, timeout=300
        )
        if done.returncode:
            sys.exit(f"{self.name} {seeds} on the real {self.runtime}:\n{done.stderr}")
        return split(done.stdout.splitlines(), self.family)

    def simulated(self, seeds):
        self.path.write_text(script(self.family, seeds, FIRST_PORT))
        words = ["run", self.path, "--runtime", self.runtime, "--no-db", "--format", "json"]
        words += ["--max-steps", "50M", "--until", "1000000"]
        done = subprocess.run([self.options.program, *words], capture_output=True, text=True)
        if done.returncode not in (0, 1):
            return {seeds[0]: [done.stderr]}
        events = json.loads(done.stdout)["runs"][0]["events"]
        return split([event["detail"] for event in events if event["kind"] == "log"], self.family)

    def judge(self, seed, real, simulated):
        self.programs += 1
        self.lines += len(real)
        # The others of its batch may be to blame, or the operating system's timing.
        if real == simulated or (real := self.really([seed])[seed]) == (
            simulated := self.simulated([seed]).get(seed, [])
        ):
            return
        self.mismatches += 1
        if self.mismatches <= self.options.show:
            print(f"--family {self.name} --runtime {self.runtime} --seed {seed} --count 1")
            print(self.family(seed).program())
            for title, log in (("real", real), ("simulated", simulated)):
                print(f"{title}:", *log, sep="\n  ")

    def run(self, seeds):
        while seeds:
            real = self.really(seeds[:BATCH])
            seeds = seeds[len(real) :]
            ended = [seed for seed, log in real.items() if "stuck" not in log]
            self.stuck += len(real) - len(ended)
            simulated = self.simulated(ended) if ended else {}
            for seed in ended:
                self.judge(seed, real[seed], simulated.get(seed))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for path in ("program", "interpreters", "libraries", "shim"):
        parser.add_argument("--" + path, required=True, type=os.path.abspath)
    parser.add_argument("--count", type=int, default=10_000, help="programs of each family")
    parser.add_argument("--seed", type=int, default=0, help="the first program's")
    parser.add_argument("--family", choices=FAMILIES, action="append")
    parser.add_argument("--runtime", help="otherwise the programs are shared out among them")
    parser.add_argument("--show", type=int, default=1, help="mismatches on each runtime")
    options = parser.parse_args()
    failed = False
    for name in options.family or FAMILIES:
        runtimes = ["micropython"] if FAMILIES[name].on_board else CPYTHONS
        runtimes = [runtime for runtime in runtimes if options.runtime in (None, runtime)]
        seeds = list(range(options.seed, options.seed + options.count))
        with tempfile.TemporaryDirectory() as folder:
            results = [Comparison(options, name, runtime, folder) for runtime in runtimes]
            for index, comparison in enumerate(results):
                comparison.run(seeds[index :: len(runtimes)])
        counts = ("programs", "lines", "stuck", "mismatches")
        totals = {count: sum(getattr(one, count) for one in results) for count in counts}
        print(
            name + ":", ", ".join(f"{total} {count}" for count, total in totals.items()), flush=True
        )
        failed |= totals["mismatches"] > 0 or totals["stuck"] * 10 > totals["programs"]
    return failed


sys.exit(main())
