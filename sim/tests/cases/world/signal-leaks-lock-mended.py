# The mended form of signal-leaks-lock.py.
# cancelsim: explore={"max_cancels": 0}
import asyncio
import signal

lock = asyncio.Lock()

async def job():
    async with lock:
        await asyncio.sleep(1)

async def main():
    task = asyncio.create_task(job())
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    await asyncio.wait([task])
    async with lock:
        print("goodbye")

asyncio.run(main())
