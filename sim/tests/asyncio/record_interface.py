"""Prints interface.txt from the real interpreters: record_interface.py INTERPRETERS.

Each line has the runtimes as a RuntimeSet, the owner, a public name and, where Python can tell it,
the signature in the notation of vm/core/call.h between parentheses.
"""

import subprocess
import sys
from pathlib import Path

PROBE = """
import asyncio, sys

def signature(member):
    try:
        import inspect
        parameters = list(inspect.signature(member).parameters.values())
    except (ImportError, TypeError, ValueError):
        return ""
    words = []
    for each in parameters:
        if each.kind == each.KEYWORD_ONLY and ";" not in words and "*" not in words:
            words.append(";")
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}
        words.append(stars.get(each.kind, each.name + "=" * (each.default is not each.empty)))
    return " (" + " ".join(words[words[:1] == ["self"]:]) + ")"

for name in getattr(asyncio, "__all__", None) or dir(asyncio) + list(asyncio._attrs):
    if name[0] != "_":
        print("asyncio", name + signature(getattr(asyncio, name, None)))
loop = asyncio.new_event_loop()
classes = ("Future Task Handle TimerHandle Lock Event Condition Semaphore BoundedSemaphore Barrier "
    "Queue LifoQueue PriorityQueue TaskGroup Timeout Runner ThreadSafeFlag")
for owner in [getattr(asyncio, name, None) for name in classes.split()] + [
    loop if isinstance(loop, type) else type(loop)
]:
    for name in dir(owner) if owner else ():
        if name[0] != "_":
            print(owner.__name__, name + signature(getattr(owner, name)))
"""

runtimes_of = {}
for bit, folder in enumerate(sorted(Path(sys.argv[1]).glob("*python*"))):
    program = folder / "bin" / ("micropython" if folder.name == "micropython" else "python")
    probed = subprocess.run([program, "-c", PROBE], capture_output=True, text=True, check=True)
    for line in probed.stdout.splitlines():
        runtimes_of[line] = runtimes_of.get(line, 0) | 1 << bit
for line, runtimes in sorted(runtimes_of.items()):
    print(runtimes, line)
