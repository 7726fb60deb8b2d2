# A button cancels the heating, and the heater stays on.
# cancelsim: explore={"max_cancels": 0}
import asyncio
from machine import PWM, Pin

class Oven:
    def __init__(self):
        self.heater = PWM(Pin(2), freq=50, duty_u16=0)

    async def bake(self):
        self.heater.duty_u16(40000)
        await asyncio.sleep(60)
        self.heater.duty_u16(0)

async def main():
    stop = asyncio.ThreadSafeFlag()
    Pin(0, Pin.IN).irq(lambda pin: stop.set())
    task = asyncio.create_task(Oven().bake())
    await stop.wait()
    task.cancel()
    await asyncio.sleep(1)

asyncio.run(main())
