# A count goes into texts and sums beside values that are unknown.
import asyncio, math, sensor, uart

async def main():
    n, counts = 0, {}
    while True:
        n += 1
        counts["reads"] = counts.get("reads", 0) + 1
        print(n, sensor.level, f"#{n}: {sensor.level}", n * sensor.gain)
        uart.write(f"{n:04}".encode(), b"%d" % n, hex(n), math.sin(n))
        await asyncio.sleep_ms(100)

asyncio.run(main())
