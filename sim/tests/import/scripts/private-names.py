import asyncio
import sys


class Base:
    __shared = "base"

    def __init__(self):
        self.__count = 1

    async def __tick(self):
        await asyncio.sleep(0)
        return self.__count

    async def count(self):
        return await self.__tick(), self.__shared


class Child(Base):
    __shared = "child"

    def __init__(self):
        super().__init__()
        self.__count = 2

    if sys.implementation.name == "micropython":

        def on_board(self):
            pass


async def main():
    child = Child()
    print(await child.count(), hasattr(child, "on_board"))
    print(hasattr(child, "__count"), hasattr(child, "_Base__count"))
    try:
        print(child.__count)
    except AttributeError:
        print("hidden")


asyncio.run(main())
