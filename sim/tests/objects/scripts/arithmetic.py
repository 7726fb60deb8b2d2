import asyncio
import math

from showing import fails, pseudorandom, show


async def main():
    show(
        lambda: (
            7 / 2,
            -7 // 2,
            -7 % 3,
            7 % -3,
            7.5 % 2,
            -7.5 // 2,
            2**-1,
            3**20,
            1 << 61,
            -5 >> 1,
        ),
        lambda: (True + True, True & True, ~5, isinstance(True, int), 1 == 1.0, divmod(-7, 2)),
        lambda: (round(2.5), round(-0.5), round(2.675, 2), round(25, -1), int(-1.9), abs(-0.0)),
        lambda: (math.floor(-1.5), math.ceil(1.5), math.sqrt(2), hex(-255), bin(5), oct(8)),
        lambda: (int(" -12 "), int("ff", 16), int("1_000"), float("1e3"), float("-inf")),
        lambda: (0.1 + 0.2, 1e16, 1e15, 1e-5, 1e22, 9.95, 2.0**-44, 5e-324, sum([0.1] * 10)),
        lambda: ((258).to_bytes(2, "big"), int.from_bytes(b"\x01\x02", "little")),
        lambda: "%.0f %.1f %.2f %g %e" % (2.5, 0.25, 2.675, 1234567.0, 0.00012),
        lambda: 1 / 0,
        lambda: 1 // 0,
        lambda: 1 % 0,
        lambda: 1.0 % 0,
        lambda: 1 << -1,
        lambda: int("x"),
        lambda: float("x"),
        lambda: 1 + None,
        lambda: "a" + 1,
        lambda: int(None),
    )
    fails(lambda: "a" * "b", lambda: 1 < None, lambda: int(float("nan")))
    draws = pseudorandom(1, 100000)
    for _ in range(3):
        print([next(draws) / 1000 * 1.1 ** (next(draws) % 9) for _ in range(4)])


asyncio.run(main())
