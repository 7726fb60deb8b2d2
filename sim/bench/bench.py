"""Measures cancelsim against the CPython that runs this file, and prints a Markdown table."""

import argparse
import os
import platform
import sys
from pathlib import Path

import rows
from explore import explore
from load import load
from measure import Bench
from scan import scan

ROWS = rows.ROWS | {"explore": explore, "scan": scan, "load": load}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=list(ROWS), help="the default is all")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    parser.add_argument("--tries", type=int, default=3, help="take the best of this many")
    options = parser.parse_args()
    bench = Bench(options.build, options.cpu, options.tries)
    bench.folder.mkdir(parents=True, exist_ok=True)

    clock = "processor" if options.cpu else "wall-clock"
    print(f"CPython {platform.python_version()}, {os.cpu_count()} cores, {clock} time.\n")
    print("| Work | cancelsim | Yardstick | Result | Target |\n|---|--:|--:|--:|---|", flush=True)
    status = 0
    for name in options.rows or ROWS:
        try:
            for row in ROWS[name](bench):
                target = row.target if row.met else f"{row.target}, **missed**"
                cells = [row.work, row.ours, row.yardstick, row.result, target]
                print("|", " | ".join(cells), "|", flush=True)
        except RuntimeError as error:
            print(f"{name}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
