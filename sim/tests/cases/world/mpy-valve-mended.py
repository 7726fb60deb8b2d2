# A button ends the watering early, and the next round opens the valve again.
import asyncio
from machine import Pin
valve = Pin(2, Pin.OUT)
btn = Pin(3, Pin.IN)
flag = asyncio.ThreadSafeFlag()
btn.irq(lambda p: flag.set())
async def water():
    valve.value(1)
    try:
        await asyncio.sleep(30)
    finally:
        valve.value(0)
async def main():
    while True:
        t = asyncio.create_task(water())
        await flag.wait()
        t.cancel()
        await asyncio.sleep(5)
asyncio.run(main())
