# The peer resets the connection, and the handler for that forgets the lock.
# cancelsim: explore={"max_cancels": 0}
import asyncio
lock = asyncio.Lock()
async def main():
    reader, writer = await asyncio.open_connection('h', 1)
    try:
        await lock.acquire()
        await reader.readline()
        lock.release()
    except ConnectionResetError:
        print("reset")
    finally:
        writer.close()
asyncio.run(main())
