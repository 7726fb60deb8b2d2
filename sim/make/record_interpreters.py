"""Usage: record_interpreters.py FOLDER > interpreters.def

Asks the real interpreters, one in each subfolder, which modules, names and errors they have.
"""

import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path

# The modules whose names are listed. A board may have more in the others than the Unix port has.
ON_BOTH = "asyncio binascii builtins collections heapq json math struct time".split()
ON_CPYTHON = "contextlib datetime enum functools inspect itertools sys types typing".split()

# MicroPython comes with these, but importing one says nothing of the runtime.
ALSO_INSTALLED_ON_CPYTHON = ("mip", "requests")

CPYTHON_MODULES = """
import importlib.util, sys
print(*(name + "?" * (not importlib.util.find_spec(name)) for name in sys.stdlib_module_names))
"""
# For each exception class, its name, then its own first name and those of its nearest named bases.
ERRORS = """
import importlib
found = {}
for module in "builtins asyncio concurrent.futures argparse binascii configparser csv decimal \
ftplib gzip http.client io ipaddress json os pickle queue re select shutil smtplib socket \
sqlite3 ssl struct subprocess termios threading urllib.error \
xml.etree.ElementTree zipfile zlib".split():
    for name, value in sorted(vars(importlib.import_module(module)).items()):
        if isinstance(value, type) and issubclass(value, BaseException) and name[0] != "_":
            found[f"{module}.{name}".removeprefix("builtins.")] = value
first = {}
for name, value in sorted(found.items(), key=lambda row: not row[0].endswith(row[1].__name__)):
    first.setdefault(value, name)
def bases(cls):
    return sum(([first[base]] if base in first else bases(base) for base in cls.__bases__), [])
for name, value in found.items():
    print(name + "=" + ",".join([first[value], *bases(value)]))
"""
# The bit of a module that comes only with another platform's Python.
ELSEWHERE = 0x80
NAMES = """
module = __import__("{}")
print(" ".join(dir(module) + list(getattr(module, "_attrs", ()))))
"""
# A module's __getattr__ may serve names that dir() leaves out, so those of the others are tried.
SERVED = """
module = __import__("{}")
print(*(name for name in {} if hasattr(module, name)))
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
    errors: dict[str, int] = defaultdict(int)
    folders = sorted(Path(sys.argv[1]).glob("*python*"))
    for index, folder in enumerate(folders):
        is_board = folder.name.startswith("micropython")
        program = folder / "bin" / ("micropython" if is_board else "python3")
        for name in modules_of(program) - {"__main__", *ALSO_INSTALLED_ON_CPYTHON}:
            runtimes["", name.rstrip("?")] |= ELSEWHERE if name.endswith("?") else 1 << index
        for row in [] if is_board else ask(program, ERRORS):
            errors[row] |= 1 << index
        for module in ON_BOTH if is_board else ON_BOTH + ON_CPYTHON:
            for name in ask(program, NAMES.format(module)):
                if not name.startswith("_"):
                    runtimes[module, name] |= 1 << index
    for module in ON_BOTH + ON_CPYTHON:
        known = [name for owner, name in runtimes if owner == module]
        for at, folder in enumerate(folders[:-1]):
            for name in ask(folder / "bin" / "python3", SERVED.format(module, known)):
                runtimes[module, name] |= 1 << at
    rows = defaultdict(list)
    for (module, name), bits in sorted(runtimes.items()):
        rows[module, bits | (1 << index if module in ON_CPYTHON else 0)].append(name)
    print("// What the real interpreters have, as sim/make/record_interpreters.py found it.")
    print('// NAMES(the module, or "" for modules themselves, a RuntimeSet, names)')
    for (module, bits), names in sorted(rows.items()):
        lines = textwrap.wrap(" ".join(names), 94)
        print(
            f'NAMES("{module}", {bits:#04x},',
            *(f'"{line} "' for line in lines),
            sep="\n  ",
            end=")\n",
        )
    print("// ERROR(an exception class, a RuntimeSet, its own first name and those of its bases)")
    for row, bits in sorted(errors.items()):
        name, _, lineage = row.partition("=")
        print(f'ERROR("{name}", {bits:#04x}, "{lineage.replace(",", " ")}")')


main()
