# runtimes: ON_CPYTHON
import math
from typing import Any

from cancelsim import is_unknown  # type: ignore[import-not-found]

from ..data import any_unknown, left_open

_ESCAPES = {'"': '"', "\\": "\\", "\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f"}


def _escaped(character: str, ensure_ascii: bool) -> str:
    code = ord(character)
    if character in _ESCAPES:
        return "\\" + _ESCAPES[character]
    if 32 <= code < 127 or (code >= 127 and not ensure_ascii):
        return character
    if code < 0x10000:
        return f"\\u{code:04x}"
    return f"\\u{0xD7C0 + (code >> 10):04x}\\u{0xDC00 + code % 1024:04x}"


def _plain(value: Any) -> Any:
    """A member of an enum of numbers or of text is written as its value."""
    kind = getattr(value, "_stands_for_", None)
    if kind is tuple or kind is dict:
        return kind(value)
    return (
        getattr(value, "_value_", value) if kind or isinstance(value, (str, int, float)) else value
    )


class _Writer:
    """Writes one value. If any part of it is unknown, so is the whole text."""

    def __init__(self, encoder: Any) -> None:
        self.encoder = encoder
        self.within: list[Any] = []
        self.met_unknown = False

    def quoted(self, text: str) -> str:
        return '"' + "".join([_escaped(each, self.encoder.ensure_ascii) for each in text]) + '"'

    def scalar(self, value: Any) -> Any:
        """None for what is no number and no constant."""
        if value is None or value is True or value is False:
            return "null" if value is None else "true" if value else "false"
        if isinstance(value, int):
            return repr(int(value))
        if not isinstance(value, float):
            return None
        if abs(value) < math.inf:
            return repr(float(value))
        if not self.encoder.allow_nan:
            raise ValueError("Out of range float values are not JSON compliant")
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"

    def text(self, value: Any, depth: int) -> str:
        self.met_unknown |= is_unknown(value) or is_unknown(getattr(value, "_stands_for_", None))
        if self.met_unknown:
            return ""
        value = _plain(value)
        if isinstance(value, str):
            return self.quoted(value)
        return self.scalar(value) or self.compound(value, depth)

    def compound(self, value: Any, depth: int) -> str:
        if any([value is outer for outer in self.within]):
            raise ValueError("Circular reference detected")
        self.within.append(value)
        if isinstance(value, (list, tuple)):
            text = "[" + self.listed([self.text(item, depth + 1) for item in value], depth) + "]"
        elif isinstance(value, dict):
            text = "{" + self.listed(self.members(value, depth + 1), depth) + "}"
        else:
            text = self.text(self.encoder.default(value), depth)
        self.within.pop()
        return text

    def members(self, mapping: Any, depth: int) -> list[str]:
        self.met_unknown |= any_unknown(*mapping)
        members = []
        for key in (
            () if self.met_unknown else sorted(mapping) if self.encoder.sort_keys else mapping
        ):
            name = _plain(key) if isinstance(_plain(key), str) else self.scalar(_plain(key))
            if name is not None:
                value = self.text(mapping[key], depth)
                members.append(self.quoted(name) + self.encoder.key_separator + value)
            elif not self.encoder.skipkeys:
                kind = type(key).__name__
                raise TypeError(f"keys must be str, int, float, bool or None, not {kind}")
        return members

    def listed(self, items: list[str], depth: int) -> str:
        indent, separator = self.encoder.indent, self.encoder.item_separator
        if indent is None or not items:
            return separator.join(items)
        step = indent if isinstance(indent, str) else " " * indent
        margin = "\n" + step * depth
        return margin + step + (separator + margin + step).join(items) + margin


class JSONEncoder:
    item_separator = ", "
    key_separator = ": "

    def __init__(
        self,
        *,
        skipkeys: Any = False,
        ensure_ascii: Any = True,
        check_circular: Any = True,
        allow_nan: Any = True,
        sort_keys: Any = False,
        indent: Any = None,
        separators: Any = None,
        default: Any = None,
    ) -> None:
        self.skipkeys, self.ensure_ascii, self.allow_nan = skipkeys, ensure_ascii, allow_nan
        self.check_circular, self.sort_keys, self.indent = check_circular, sort_keys, indent
        if is_unknown(separators) or separators is not None:
            self.item_separator, self.key_separator = separators
        elif is_unknown(indent) or indent is not None:
            self.item_separator = ","
        if is_unknown(default) or default is not None:
            self.default = default  # type: ignore[method-assign]

    def default(self, o: Any) -> Any:
        raise TypeError(f"Object of type {type(o).__name__} is not JSON serializable")

    def encode(self, o: Any) -> Any:
        writer = _Writer(self)
        writer.met_unknown = any_unknown(*vars(self).values())
        text = writer.text(o, 0)
        return left_open("json.dumps") if writer.met_unknown else text

    def iterencode(self, o: Any, _one_shot: bool = False) -> Any:
        return left_open("json.JSONEncoder.iterencode")


def dumps(obj: Any, *, cls: Any = None, **options: Any) -> Any:
    if any_unknown(obj, cls):
        return left_open("json.dumps")
    return (cls or JSONEncoder)(**options).encode(obj)


def dump(obj: Any, fp: Any, **options: Any) -> None:
    fp.write(dumps(obj, **options))
