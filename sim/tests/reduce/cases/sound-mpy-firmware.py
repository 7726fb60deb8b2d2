import asyncio, time, sensor, button
class Stats:
    frames = 0
    def __init__(self):
        self.total = 0
async def blink():
    n = 0
    while True:
        n += 1
        sensor.led(n % 2)
        await asyncio.sleep_ms(500)
async def cam(s):
    start = time.ticks_ms()
    while True:
        t0 = time.ticks_ms()
        await sensor.snapshot()
        s.total += time.ticks_diff(time.ticks_ms(), t0)
        s.frames += 1
        print("fps %.1f" % (s.frames * 1000 / max(1, time.ticks_diff(time.ticks_ms(), start))), "{} ms".format(s.total))
async def main():
    await asyncio.gather(blink(), cam(Stats()))
asyncio.run(main())
