# runtimes: ON_CPYTHON
import sys
from typing import Any

from cancelsim import is_unknown, unknown  # type: ignore[import-not-found]

from ..data import any_unknown, left_open

_DIGITS = "0123456789"
_ESCAPES = {'"': '"', "\\": "\\", "/": "/", "n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_WORDS = {"null": None, "true": True, "false": False}


class JSONDecodeError(ValueError):
    def __init__(self, msg: Any, doc: Any, pos: Any) -> None:
        self.msg, self.doc, self.pos = msg, doc, pos
        before = unknown("json.JSONDecodeError") if any_unknown(doc, pos) else doc[:pos]
        self.lineno, self.colno = before.count("\n") + 1, pos - before.rfind("\n")
        super().__init__(f"{msg}: line {self.lineno} column {self.colno} (char {pos})")


def _integer(text: str) -> Any:
    return int(text) if len(text) < 19 else unknown("json.loads()")  # beyond the machine's


class _Reader:
    def __init__(self, decoder: Any, text: str, at: int) -> None:
        self.decoder, self.text, self.at = decoder, text, at

    def fail(self, message: str, at: Any = None) -> Any:
        raise JSONDecodeError(message, self.text, self.at if at is None else at)

    def sees(self, characters: str, ahead: int = 0) -> bool:
        return self.at + ahead < len(self.text) and self.text[self.at + ahead] in characters

    def takes(self, word: str) -> bool:
        is_there = self.text[self.at : self.at + len(word)] == word
        self.at += len(word) if is_there else 0
        return is_there

    def skip(self, characters: str = " \t\n\r") -> None:
        while self.sees(characters):
            self.at += 1

    def value(self) -> Any:
        if self.takes('"'):
            return self.string()
        if self.takes("["):
            return self.items("]", "array", self.value)
        if self.takes("{"):
            return self.decoder._object(self.items("}", "object", self.member))
        if self.sees(_DIGITS, self.sees("-")):
            return self.number()
        for word in ("null", "true", "false", "NaN", "Infinity", "-Infinity"):
            if self.takes(word):
                return _WORDS[word] if word in _WORDS else self.decoder.parse_constant(word)
        return self.fail("Expecting value")

    def number(self) -> Any:
        start = self.at
        self.takes("-")
        if not self.takes("0"):
            self.skip(_DIGITS)
        whole_end = self.at
        for mark, signs in (".", ""), ("eE", "+-"):
            length = 1 + self.sees(signs, 1)
            if self.sees(mark) and self.sees(_DIGITS, length):
                self.at += length
                self.skip(_DIGITS)
        parse = self.decoder.parse_int if self.at == whole_end else self.decoder.parse_float
        return parse(self.text[start : self.at])

    def code_unit(self) -> int:
        """That of the escape whose u was just taken."""
        is_cut = self.at + 4 >= len(self.text) + (sys.version_info >= (3, 13))
        if is_cut or not all([self.sees(_DIGITS + "abcdefABCDEF", ahead) for ahead in range(4)]):
            self.fail("Invalid \\uXXXX escape", self.at - 1)
        self.at += 4
        return int(self.text[self.at - 4 : self.at], 16)

    def escape(self) -> Any:
        if not self.takes("u"):
            if self.text[self.at] not in _ESCAPES:
                self.fail("Invalid \\escape", self.at - 1)
            self.at += 1
            return _ESCAPES[self.text[self.at - 1]]
        code = self.code_unit()
        if code >> 10 == 0x36 and self.takes("\\u"):
            low = self.code_unit()
            code = (code - 0xD7C0 << 10) + low % 1024 if low >> 10 == 0x37 else code
        return unknown("json.loads()") if code >> 11 == 0x1B else chr(code)  # half of a pair

    def string(self) -> Any:
        start, text = self.at - 1, ""
        while not self.takes('"'):
            if self.at + self.sees("\\") >= len(self.text):
                self.fail("Unterminated string starting at", start)
            character = self.text[self.at]
            if character < " " and self.decoder.strict:
                self.fail("Invalid control character at")
            self.at += 1
            text += self.escape() if character == "\\" else character
        return text

    def member(self) -> Any:
        if not self.takes('"'):
            self.fail("Expecting property name enclosed in double quotes")
        key = self.string()
        self.skip()
        if not self.takes(":"):
            self.fail("Expecting ':' delimiter")
        self.skip()
        return key, self.value()

    def items(self, closer: str, kind: str, read_item: Any) -> list[Any]:
        items: list[Any] = []
        self.skip()
        while not self.takes(closer):
            comma = self.at
            if items and not self.takes(","):
                self.fail("Expecting ',' delimiter")
            self.skip()
            if self.sees(closer) and sys.version_info >= (3, 13):
                self.fail(f"Illegal trailing comma before end of {kind}", comma)
            items.append(read_item())
            self.skip()
        return items


class JSONDecoder:
    def __init__(
        self,
        *,
        object_hook: Any = None,
        parse_float: Any = None,
        parse_int: Any = None,
        parse_constant: Any = None,
        strict: Any = True,
        object_pairs_hook: Any = None,
    ) -> None:
        self.object_hook, self.object_pairs_hook = object_hook, object_pairs_hook
        self.parse_float = parse_float if is_unknown(parse_float) else parse_float or float
        self.parse_int = parse_int if is_unknown(parse_int) else parse_int or _integer
        self.parse_constant = parse_constant or float
        self.strict = strict

    def _object(self, pairs: Any) -> Any:
        if is_unknown(self.object_pairs_hook) or self.object_pairs_hook:
            return self.object_pairs_hook(pairs)
        has_hook = is_unknown(self.object_hook) or self.object_hook
        return self.object_hook(dict(pairs)) if has_hook else dict(pairs)

    def raw_decode(self, s: Any, idx: Any = 0) -> Any:
        if any_unknown(s, idx):
            return left_open("json.JSONDecoder.raw_decode")
        reader = _Reader(self, s, idx)
        return reader.value(), reader.at

    def decode(self, s: Any) -> Any:
        if is_unknown(s):
            return left_open("json.loads")
        reader = _Reader(self, s, 0)
        reader.skip()
        value, reader.at = self.raw_decode(s, reader.at)
        reader.skip()
        return value if reader.at == len(s) else reader.fail("Extra data")


def loads(s: Any, *, cls: Any = None, **options: Any) -> Any:
    if any_unknown(s, cls):
        return left_open("json.loads")
    if isinstance(s, (bytes, bytearray)):
        if is_unknown(bytes(s)) or 0 in s[:4] or s[:1] in (b"\xfe", b"\xff"):  # UTF-16 or 32
            return left_open("json.loads")
        s = s.decode().removeprefix("\ufeff")
    elif not isinstance(s, str):
        raise TypeError(f"the JSON object must be str, bytes or bytearray, not {type(s).__name__}")
    elif s.startswith("\ufeff"):
        raise JSONDecodeError("Unexpected UTF-8 BOM (decode using utf-8-sig)", s, 0)
    return (cls or JSONDecoder)(**options).decode(s)


def load(fp: Any, **options: Any) -> Any:
    return loads(fp.read(), **options)
