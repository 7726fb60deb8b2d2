# A lamp of the pyboard stays on after a timeout.
# cancelsim: explore={"max_cancels": 0}
import asyncio
import pyb
lamp = pyb.LED(1)
async def flash():
    lamp.on()
    await asyncio.sleep(5)
    lamp.off()
async def main():
    try:
        await asyncio.wait_for(flash(), 2)
    except asyncio.TimeoutError:
        print("gave up")
    await asyncio.sleep(600)
asyncio.run(main())
