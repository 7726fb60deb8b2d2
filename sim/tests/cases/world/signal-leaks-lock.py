# A signal cancels the job, which keeps the lock that the farewell needs.
# cancelsim: explore={"max_cancels": 0}
import asyncio
import signal

lock = asyncio.Lock()

async def job():
    await lock.acquire()
    await asyncio.sleep(1)
    lock.release()

async def main():
    task = asyncio.create_task(job())
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    await asyncio.wait([task])
    async with lock:
        print("goodbye")

asyncio.run(main())
