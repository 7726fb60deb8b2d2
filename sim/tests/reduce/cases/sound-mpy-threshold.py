import asyncio, led
async def main():
    ticks = 0
    while True:
        ticks += 1
        if ticks > 10:
            led.on()
        await asyncio.sleep_ms(100)
asyncio.run(main())
