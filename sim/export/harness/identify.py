"""Prints which Python this is: "cpython 3.13.16"."""

import sys

print(sys.implementation.name, "%d.%d.%d" % tuple(sys.implementation.version[:3]))
