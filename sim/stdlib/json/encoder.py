# runtimes: ON_CPYTHON
from ._encoder import JSONEncoder as JSONEncoder
