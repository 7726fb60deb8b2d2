import asyncio
from collections import deque


async def square(n, delay):
    await asyncio.sleep(delay)
    return n * n


async def main():
    tasks = [asyncio.create_task(square(n, 0.02 * (3 - n))) for n in range(3)]
    print(await asyncio.gather(*tasks))
    print(await asyncio.gather(*(square(n, 0.01) for n in (4, 5) if n)))
    named = {f"t{n}": asyncio.create_task(square(n, 1)) for n in range(2)}
    for name in sorted(named):
        print(name, named[name].cancel())
    results = await asyncio.gather(*named.values(), return_exceptions=True)
    print([type(r).__name__ for r in results], all(t.done() for t in named.values()))
    grid = [(x, y) for x in range(3) for y in range(x) if x != y]
    print(grid, {x for x, _ in grid} == {1, 2}, sum(y for _, y in grid))
    line = deque((), 3)
    for n in range(5):
        line.append(n)
    print(len(line), line.popleft(), list(line))
    table = {"a": 1}
    table.setdefault("b", []).append(2)
    table["a"] += 1
    print(table.pop("b"), table.get("z", 0), table, "a" in table, 3 not in table)
    words = "one two three".split()
    words.sort(key=len, reverse=True)
    print("-".join(words).upper(), words[::-1], words[1:], words[-1][:2], sep=" | ")
    print("no newline", end=" ")
    print("here")
    print(
        f"{1.5:.2f} {42:>5} {'q'!r} {words[0]:8}| {{x}}",
        "%d%% %s" % (5, None),
        "{} {}".format(1, True),
    )
    print(b"ab\x00" + bytes([1]), (1,), (), 1e-3, 2.0, 10**12, "é".encode())
    for index, (a, b) in enumerate(zip("ab", [1, 2]), 1):
        print(index, a, b)
    n = 0
    while n < 5:
        n += 1
        if n % 2:
            continue
        if n > 3:
            break
    else:
        print("never")
    print(n, max([1, 3, 2]), min(4, 2), round(2.567, 1), None or 0 or "last", 1 and [] and 2)


asyncio.run(main())
