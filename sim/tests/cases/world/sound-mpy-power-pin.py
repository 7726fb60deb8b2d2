# A pin that is meant to stay on, and a chip select that rests high.
import asyncio
from machine import Pin

power, select = Pin(3, Pin.OUT), Pin(5, Pin.OUT, value=1)

async def main():
    power.on()
    while True:
        select(0)
        try:
            await asyncio.sleep_ms(5)
        finally:
            select(1)
        await asyncio.sleep(1)

asyncio.run(main())
