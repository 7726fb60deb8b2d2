"""The module in which the executor is really defined."""
# runtimes: ON_CPYTHON

from ._futures import ThreadPoolExecutor as ThreadPoolExecutor
