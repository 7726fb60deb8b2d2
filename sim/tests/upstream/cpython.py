"""Runs CPython's own tests of asyncio on the model, unmodified: cpython.py CANCELSIM.

They pass on the real interpreter, so any that fails is a wrong result. A tenth may be refused,
or fail only after a choice about an unknown value.
"""

import importlib
import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import Counter

SUITES = ["taskgroups", "timeouts", "waitfor", "locks", "queues", "futures2", "threads"]
BAD_INPUT = 2


def verdict_of(path, *options):
    runtime = "cpython-{}.{}".format(*sys.version_info)
    command = [sys.argv[1], "run", "--no-db", "--format=json", "--runtime", runtime, *options, path]
    finished = subprocess.run(command, capture_output=True, text=True)
    if finished.returncode == BAD_INPUT:
        return "refused", finished.stderr.partition("\n")[0]
    run = json.loads(finished.stdout)["runs"][0]
    if run["outcome"] == "returned":
        return "agree with assumptions" if run["assumptions"] else "agree", ""
    if any(event["kind"] == "chose" for event in run["events"]):
        return "refused", "it turns on an unknown value"
    return "wrong", f"{run['outcome']} {run['exception'] or run['reason']}"


counts = Counter()
with tempfile.TemporaryDirectory() as folder:
    for suite in SUITES:
        module = importlib.import_module(f"test.test_asyncio.test_{suite}")
        # Beside the real library, the copy would import that in place of the models.
        path = shutil.copy(module.__file__, folder)
        tests = [
            test for case in unittest.defaultTestLoader.loadTestsFromModule(module) for test in case
        ]
        for test in tests:
            entry = ".".join(test.id().split(".")[-2:])
            verdict, reason = verdict_of(path, "--entry", entry)
            counts[verdict] += 1
            if reason:
                print(f"{verdict}: test_{suite} {entry}: {reason}")
print(", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items())))
sys.exit(counts["wrong"] > 0 or counts["refused"] * 10 > counts.total() or not counts["agree"])
