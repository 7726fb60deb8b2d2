"""The key by which caches that are built on functools tell calls apart."""

from typing import Any


def make_key(args: Any, kwds: Any, typed: bool) -> Any:
    values = (*args, *kwds.values())
    if len(values) == 1 and args and not typed and type(args[0]) in (int, str):
        return args[0]
    return (tuple(args), tuple(kwds.items()), tuple(map(type, values)) if typed else ())
