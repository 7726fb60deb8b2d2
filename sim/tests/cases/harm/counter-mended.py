# The mended form of counter.py.
import asyncio
import net

class Gauge:
    def __init__(self):
        self.in_flight = 0

    async def call(self):
        self.in_flight += 1
        try:
            await net.fetch()
        finally:
            self.in_flight -= 1

gauge = Gauge()

async def main():
    try:
        await asyncio.wait_for(gauge.call(), 1)
    except TimeoutError:
        pass
    await net.report(gauge.in_flight)

asyncio.run(main())
