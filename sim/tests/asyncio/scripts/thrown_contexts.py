"""A throw takes a new context from each frame that it comes back through."""

import asyncio


class Slow:
    def __init__(self, while_handling):
        self.while_handling = while_handling

    async def __aenter__(self):
        pass

    async def __aexit__(self, *error):
        try:
            await asyncio.sleep(1)
        except asyncio.CancelledError as cancel:
            print(repr(cancel.__context__))
            if self.while_handling:
                raise KeyError
            kept = cancel
        raise kept


async def work(while_handling):
    try:
        async with Slow(while_handling):
            raise ValueError
    except BaseException as error:
        print(repr(error), repr(error.__context__))


async def main():
    for while_handling in False, True:
        task = asyncio.create_task(work(while_handling))
        await asyncio.sleep(0)
        task.cancel()
        await task


asyncio.run(main())
