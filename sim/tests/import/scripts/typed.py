import asyncio
from dataclasses import dataclass, field
from typing import Protocol, TYPE_CHECKING, cast, overload, Literal, Final

if TYPE_CHECKING:
    from nowhere import Thing
LIMIT: Final[int] = 3


class P(Protocol):
    async def go(self) -> None: ...


@dataclass
class Base:
    name: str
    lock: asyncio.Lock = field(default_factory=asyncio.Lock, repr=False)


@dataclass(slots=True)
class Conn(Base):
    uses: int = 0
    task: "asyncio.Task[None] | None" = None

    async def go(self):
        async with self.lock:
            self.uses += 1


@overload
def g(x: int) -> int: ...
@overload
def g(x: str) -> str: ...
def g(x, /, *, k=LIMIT):
    return x * k


async def main():
    c = Conn("c")
    await c.go()
    q = asyncio.Queue[int]()
    print(c, cast("Thing", g("a")), q.qsize(), q.maxsize)
    async with asyncio.Lock() as a, asyncio.Semaphore(2) as b:
        print(a, b)
    t = asyncio.create_task(c.go())
    await t
    e = asyncio.Event()
    asyncio.get_running_loop().call_later(0.01, e.set)
    print(await e.wait())


asyncio.run(main())
