# A timeout leaves a thread to take the lock for nobody.
# cancelsim: explore={"max_cancels": 0}
import asyncio
import threading

gate = threading.Lock()

def save():
    with gate:
        print("saved")

async def main():
    try:
        await asyncio.wait_for(asyncio.to_thread(gate.acquire), 1)
        gate.release()
    except TimeoutError:
        pass

asyncio.run(main())
