# A worker thread answers a future whose waiter has timed out.
# cancelsim: explore={"max_cancels": 0}
import asyncio
import queue
import threading

jobs = queue.Queue()

def answer(future):
    future.set_result(1)

def serve(loop):
    while (future := jobs.get()) is not None:
        loop.call_soon_threadsafe(answer, future)

async def main():
    loop = asyncio.get_running_loop()
    threading.Thread(target=serve, args=[loop], daemon=True).start()
    future = loop.create_future()
    jobs.put(future)
    try:
        await asyncio.wait_for(future, 1)
    except TimeoutError:
        await asyncio.sleep(1)

asyncio.run(main())
