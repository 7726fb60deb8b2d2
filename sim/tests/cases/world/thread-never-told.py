# A cancel passes by the line that stops the thread, and the program cannot exit.
import asyncio
import threading

stop = threading.Event()

async def main():
    threading.Thread(target=stop.wait).start()
    await asyncio.sleep(1)
    stop.set()

asyncio.run(main())
