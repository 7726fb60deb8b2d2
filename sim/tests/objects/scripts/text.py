import asyncio

from showing import fails, show


def change_bytes():
    buffer = bytearray(4)
    buffer[0] = 1
    buffer[1:3] = b"xyz"
    buffer += b"!"
    buffer.append(3)
    return buffer, bytes(buffer), buffer == bytes(buffer), buffer[1:3], list(buffer[:2])


async def main():
    width = 6
    show(
        lambda: ("a,b,,c".split(","), " a b  c ".split(None, 1), "a,b,c".rsplit(",", 1)),
        lambda: ("k=v=w".partition("="), "k".rpartition("="), "a\nb\r\nc".splitlines()),
        lambda: (" ab ".strip(), "xxaxx".rstrip("x"), "-".join("abc"), "aaa".replace("a", "b", 2)),
        lambda: ("héé".find("é", 2), "abab".rfind("ab"), "aaa".count("aa"), "héé"[1:], len("é")),
        lambda: ("ab".startswith(("x", "a")), "ab".endswith("a", 0, 1), "12".isdigit(), "b" > "ab"),
        lambda: ("Ab".upper(), "Ab".lower(), "a".center(4), "ab" * 2, chr(233), ord("é")),
        lambda: ("it's", "a \"b\" 'c'\n\x00", b"\xff'", str(b"a"), "é".encode(), b"\x01z".hex()),
        lambda: "%5s|%-5s|%05d|%x|%c|%r|%%" % ("a", "b", -3, 255, 65, "q"),
        lambda: ("%(a)s" % {"a": 1}, b"%d %s" % (1, b"a"), "{0} {a} {0!r}{{}}".format("x", a=2)),
        lambda: f"{7:>{width}}|{'a':*^4}|{1234567:,}|{255:#x}|{1.5:+08.2f}|{0.25:.1%}|{1.0:5}",
        lambda: "abc"[::-1],
        lambda: "abc"[3],
        lambda: "abc".index("x"),
        lambda: "hello world".title(),
        lambda: "-5".zfill(4),
        change_bytes,
    )
    fails(lambda: b"\xff".decode(), lambda: "a".join([1]), lambda: "%d" % "a")
    fails(lambda: "a,b".split(",", maxsplit=1), lambda: {}.get(1, default=2))
    print(1, 2, sep="-", end="")
    await asyncio.sleep(0)
    print("x\ny", None, [1.0, "a"], end="!\n\n")
    print("left open", end="")


asyncio.run(main())
