"""Usage: record_interpreters.py FOLDER > interpreters.def

Asks the real interpreters, one in each subfolder, which modules and names they have.
"""

import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

# The modules whose names are listed. A board may have more in the others than the Unix port has.
ON_BOTH = "asyncio binascii builtins collections heapq json math struct time".split()
ON_CPYTHON = "contextlib datetime enum functools inspect itertools sys types typing".split()

CPYTHON_MODULES = """
import importlib.util, sys
print(*(name for name in sys.stdlib_module_names if importlib.util.find_spec(name)))
"""
NAMES = """
module = __import__("{}")
print(" ".join(dir(module) + list(getattr(module, "_attrs", ()))))
"""


def ask(program: Path, code: str) -> list[str]:
    words = subprocess.run([program, "-c", code], capture_output=True, text=True, check=True).stdout
    return words.split()


def modules_of(program: Path) -> set[str]:
    if program.name != "micropython":
        return set(ask(program, CPYTHON_MODULES))
    listed = ask(program, "help('modules')")
    return {name.partition("/")[0] for name in listed[: listed.index("Plus")]}


def main() -> None:
    runtimes: dict[tuple[str, str], int] = defaultdict(int)
    for index, folder in enumerate(sorted(Path(sys.argv[1]).glob("*python*"))):
        is_board = folder.name.startswith("micropython")
        program = folder / "bin" / ("micropython" if is_board else "python3")
        for name in modules_of(program) - {"__main__"}:
            runtimes["", name] |= 1 << index
        for module in ON_BOTH if is_board else ON_BOTH + ON_CPYTHON:
            for name in ask(program, NAMES.format(module)):
                if not name.startswith("_"):
                    runtimes[module, name] |= 1 << index
    rows = defaultdict(list)
    for (module, name), bits in sorted(runtimes.items()):
        rows[module, bits | (1 << index if module in ON_CPYTHON else 0)].append(name)
    print("// What the real interpreters have, as sim/make/record_interpreters.py found it.")
    print("// X(the module, or \"\" for modules themselves, a RuntimeSet, names)")
    for (module, bits), names in sorted(rows.items()):
        lines = textwrap.wrap(" ".join(names), 94)
        print(f'X("{module}", {bits:#04x},', *(f'"{line} "' for line in lines), sep="\n  ", end=")\n")


main()
