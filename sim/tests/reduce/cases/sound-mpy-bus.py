# Ten endless loops count their readings of one bus.
import asyncio, sensor

bus = asyncio.Lock()
async def client(i):
    n = 0
    while True:
        async with bus:
            v = await sensor.read(i)
        n += 1
        print(i, n, v)
        await asyncio.sleep_ms(100 * (i + 1))
async def main():
    await asyncio.gather(*(client(i) for i in range(10)))
asyncio.run(main())
