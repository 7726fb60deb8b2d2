# The mended form of thread-never-told.py.
import asyncio
import threading

stop = threading.Event()

async def main():
    threading.Thread(target=stop.wait).start()
    try:
        await asyncio.sleep(1)
    finally:
        stop.set()

asyncio.run(main())
