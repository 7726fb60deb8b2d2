# The fault needs 8 of the ten clients to be waiting when the cancel comes.
# cancelsim: explore={"cancel": ["client#*"]}
import asyncio, net

lock = asyncio.Lock()
waiting = 0

async def client():
    global waiting
    await net.request()
    waiting += 1
    try:
        await lock.acquire()
    finally:
        waiting -= 1
    if waiting == 8:
        await net.warn()
    try:
        await net.write()
    finally:
        lock.release()

async def main():
    await asyncio.gather(*(client() for _ in range(10)), return_exceptions=True)

asyncio.run(main())
