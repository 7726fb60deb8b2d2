# The mended form of mpy-relay.py.
# cancelsim: explore={"max_cancels": 0}
import asyncio
import sensor
from machine import Pin, Signal
relay = Signal(Pin(4, Pin.OUT), invert=True)
async def heat():
    relay.on()
    try:
        await sensor.wait_warm()
    finally:
        relay.off()
async def main():
    try:
        await asyncio.wait_for(heat(), 60)
    except asyncio.TimeoutError:
        print("gave up")
    await asyncio.sleep(600)
asyncio.run(main())
