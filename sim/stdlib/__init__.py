"""Models of libraries, in the Python that the machine has. Python itself never runs them.

A file with a line `# runtimes: ON_CPYTHON`, or any other RuntimeSet, gives its public names to the
module that it is named after: `datetime.py` to `datetime`, and both `anyio/__init__.py` and
`anyio/_scopes.py` to `anyio`. The same comment at the end of a definition's first line holds for
that name alone. The module's other names stay as they were: native, or unknown.

A file without that line only helps the others, which import it relatively. They must also import
so whatever they use at their top level, such as a base class.

program/world.def lists what a model can ask of the machine. A model tests each argument with
`known()` before looking at it, so that an unknown one causes neither an error nor a choice.

This file makes `datetime.py` into `stdlib.datetime` for mypy, so that it hides no real module.
"""
