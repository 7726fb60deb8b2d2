import asyncio, net
async def main():
    credit = 0
    while True:
        credit -= 1
        print("credit", credit)
        await asyncio.sleep_ms(100)
asyncio.run(main())
