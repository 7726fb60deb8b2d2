"""MicroPython writes what it has no JSON for as it prints it, and reads past commas and colons."""

# runtimes: ON_MICROPYTHON
from typing import Any

from cancelsim import is_unknown, unknown  # type: ignore[import-not-found]

from ..data import any_unknown, bytes_of, left_open

_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_WORDS = {"n": ("null", None), "t": ("true", True), "f": ("false", False)}


def _quoted(text: str) -> str:
    escaped = [_ESCAPES.get(each, "\\u%04x" % ord(each) if each < " " else each) for each in text]
    return '"' + "".join(escaped) + '"'


def _has_unknown(value: Any) -> bool:
    if is_unknown(value):
        return True
    if isinstance(value, dict):
        return any([_has_unknown(key) for key in value]) or any(map(_has_unknown, value.values()))
    return isinstance(value, (list, tuple)) and any([_has_unknown(item) for item in value])


def _text(value: Any, comma: str, colon: str) -> str:
    if value is None or value is True or value is False:
        return "null" if value is None else "true" if value else "false"
    if isinstance(value, (str, bytes)):
        return _quoted(bytes_of(value).decode())
    if isinstance(value, (list, tuple)):
        return "[" + comma.join([_text(item, comma, colon) for item in value]) + "]"
    if not isinstance(value, dict):
        return repr(value)
    members = []
    for key, item in value.items():
        quote = "" if isinstance(key, (str, bytes)) else '"'
        members.append(quote + _text(key, comma, colon) + quote + colon + _text(item, comma, colon))
    return "{" + comma.join(members) + "}"


def dumps(obj: Any, *, separators: Any = None) -> Any:
    if _has_unknown(obj) or any_unknown(separators):
        return left_open("json.dumps")
    return _text(obj, *(separators or (", ", ": ")))


def dump(obj: Any, stream: Any, *, separators: Any = None) -> None:
    stream.write(dumps(obj, separators=separators))


def _fail() -> Any:
    raise ValueError("syntax error in JSON")


def _string(text: str, at: int) -> tuple[Any, int]:
    string = ""
    while at < len(text) and text[at] != '"':
        character: Any = text[at]
        if character == "\\" and text[at + 1 : at + 2] == "u":
            digits = [(ord(each) | 32) - 48 for each in text[at + 2 : at + 6]]
            code = 0
            for digit in digits:
                code = code << 4 | (digit - 39 if digit > 9 else digit)
            is_plain = 0 <= code < 0xD800 or 0xE000 <= code < 0x10000
            character, at = chr(code) if is_plain else unknown("json.loads()"), at + 5
        elif character == "\\":
            character, at = _ESCAPED.get(text[at + 1 : at + 2], text[at + 1 : at + 2]), at + 1
        string, at = string + character, at + 1
    return (string, at + 1) if at < len(text) else _fail()


def _number(text: str, start: int) -> tuple[Any, int]:
    end = start + 1
    while end < len(text) and text[end] in "0123456789.eE+-":
        end += 1
    number = text[start:end]
    if "." in number or "e" in number or "E" in number:
        return float(number), end
    return int(number) if len(number) < 19 else unknown("json.loads()"), end


def _token(text: str, at: int) -> tuple[Any, int]:
    first = text[at]
    if first in _WORDS and text.startswith(_WORDS[first][0], at):
        return _WORDS[first][1], at + len(_WORDS[first][0])
    if first in "[{":
        return [] if first == "[" else {}, at + 1
    if first == '"':
        return _string(text, at + 1)
    return _number(text, at) if first in "-0123456789" else _fail()


def loads(data: Any) -> Any:
    if is_unknown(bytes_of(data)):
        return left_open("json.loads")
    text = bytes_of(data).decode().split("\0")[0]
    within: list[Any] = []
    keys: list[Any] = []  # the one that waits for its value, if any
    at = 0
    while at < len(text):
        if text[at] in ",: \t\n\r":
            at += 1
            continue
        if text[at] in "]}":
            value, at = within.pop() if within else _fail(), at + 1
        else:
            opens = text[at] in "[{"
            value, at = _token(text, at)
            if within and isinstance(within[-1], list):
                within[-1].append(value)
            elif within and keys:
                within[-1][keys.pop()] = value
            elif within:
                keys.append(_fail() if opens else value)
            within += [value] if opens else []
        if not within:
            return _fail() if text[at:].strip() else value
    return _fail()


def load(stream: Any) -> Any:
    return loads(stream.read())
