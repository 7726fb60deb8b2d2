"""What asyncio takes from asyncio.subprocess."""
# runtimes: ON_CPYTHON

from .subprocess import create_subprocess_exec as create_subprocess_exec
from .subprocess import create_subprocess_shell as create_subprocess_shell
