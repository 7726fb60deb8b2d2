# The mended form of thread-takes-lock.py.
# cancelsim: explore={"max_cancels": 0}
import asyncio
import threading

gate = threading.Lock()

def save():
    with gate:
        print("saved")

async def main():
    try:
        await asyncio.wait_for(asyncio.to_thread(save), 1)
    except TimeoutError:
        pass

asyncio.run(main())
