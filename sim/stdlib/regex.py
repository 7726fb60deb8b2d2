"""Whether a text matches a pattern, as a test asks of an error's message."""

from typing import Any

from cancelsim import is_unknown, unknown  # type: ignore[import-not-found]

LETTERS = "abcdefghijklmnopqrstuvwxyz"
CLASSES = {"d": "0123456789", "s": " \t\n\r\f\v", "w": LETTERS + LETTERS.upper() + "0123456789_"}
COUNTS = {"*": (0, -1), "+": (1, -1), "?": (0, 1)}


def escape(pattern: Any) -> Any:
    if is_unknown(pattern) or not isinstance(pattern, str):
        return unknown("re.escape()")
    return "".join(["\\" + c if c in "()[]{}?*+-|^$\\.&~# \t\n\r\v\f" else c for c in pattern])


class Parser:
    """A pattern is a list of branches, and each of those a list of (atom, least, most). An atom is
    a pattern, an anchor, or some characters with whether it wants one of them."""

    def __init__(self, text: str) -> None:
        self.rest = text
        self.is_understood = True

    def take(self, count: int = 1) -> str:
        taken, self.rest = self.rest[:count], self.rest[count:]
        self.is_understood &= len(taken) == count
        return taken

    def pattern(self) -> Any:
        branches: Any = [[]]
        while self.rest and self.rest[0] != ")":
            if self.rest[0] == "|":
                self.take()
                branches.append([])
            else:
                branches[-1].append((self.atom(), *self.count()))
        return branches

    def count(self) -> Any:
        least, most = 1, 1
        if self.rest[:1] in COUNTS:
            least, most = COUNTS[self.take()]
        elif self.rest[:1] == "{":
            bounds = self.take(self.rest.find("}") + 1)[1:-1].split(",")
            if len(bounds) > 2 or not "".join(bounds).isdigit():
                self.is_understood, self.rest = False, ""
                return 1, 1
            least, most = int(bounds[0] or 0), int(bounds[-1] or -1)
        else:
            return least, most
        # Laziness makes no difference to whether there is a match.
        self.take(int(self.rest[:1] == "?"))
        return least, most

    def escaped(self) -> Any:
        sign = self.take()
        if sign.lower() in CLASSES:
            return CLASSES[sign.lower()], sign in CLASSES
        self.is_understood &= sign in "nt" or sign not in CLASSES["w"]
        return {"n": "\n", "t": "\t"}.get(sign, sign), True

    def members(self) -> Any:
        is_wanted = not self.take(int(self.rest[:1] == "^"))
        found = ""
        while self.rest and (self.rest[0] != "]" or not found):
            sign = self.take()
            if sign == "\\":
                sign, is_plain = self.escaped()
                self.is_understood &= is_plain
            elif sign == "-" and found and self.rest[:1] != "]":
                sign = "".join(map(chr, range(ord(found[-1]), ord(self.take() or " ") + 1)))
            found += sign
        self.take()
        return found, is_wanted

    def atom(self) -> Any:
        sign = self.take()
        if sign == "(":
            self.take(2 * self.rest.startswith("?:"))
            inner = self.pattern()
            self.take()
            return inner
        self.is_understood &= sign not in COUNTS
        if sign == "[":
            return self.members()
        if sign == "\\":
            return self.escaped()
        return sign if sign in "^$" else ("\n", False) if sign == "." else (sign, True)


def ends_of(atom: Any, text: str, starts: Any) -> Any:
    if isinstance(atom, tuple):
        return {at + 1 for at in starts if at < len(text) and (text[at] in atom[0]) == atom[1]}
    if isinstance(atom, str):
        return starts & ({0} if atom == "^" else {len(text), len(text) - text.endswith("\n")})
    found = set()
    for branch in atom:
        places = starts
        for inner, least, most in branch:
            places = ends_of_repeat(inner, least, most, text, places)
        found |= places
    return found


def ends_of_repeat(atom: Any, least: int, most: int, text: str, places: Any) -> Any:
    for _ in range(least):
        places = ends_of(atom, text, places)
    fresh = places
    while fresh and least != most:
        fresh = ends_of(atom, text, fresh) - places
        places = places | fresh
        least += 1
    return places


def search(pattern: Any, text: Any) -> Any:
    """It is unknown for a pattern with flags, look-arounds or references."""
    if is_unknown(pattern) or is_unknown(text) or not isinstance(pattern, str):
        return unknown("re.search()")
    parser = Parser(pattern)
    parsed = parser.pattern()
    if parser.rest or not parser.is_understood or len(text) != len(text.encode()):
        return unknown("re.search()")
    return bool(ends_of(parsed, text, set(range(len(text) + 1))))
