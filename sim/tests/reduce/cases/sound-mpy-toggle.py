import asyncio, led
async def main():
    n = 0
    while True:
        n += 1
        if n % 10 == 0:
            print("tick", n)
        await asyncio.sleep_ms(100)
asyncio.run(main())
