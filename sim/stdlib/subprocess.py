"""The constants that asyncio's subprocesses take. Its functions are unknown."""
# runtimes: ON_CPYTHON

PIPE = -1
STDOUT = -2
DEVNULL = -3
