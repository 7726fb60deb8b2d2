# The mended form of peer-resets.py.
# cancelsim: explore={"max_cancels": 0}
import asyncio
lock = asyncio.Lock()
async def main():
    reader, writer = await asyncio.open_connection('h', 1)
    try:
        async with lock:
            await reader.readline()
    except ConnectionResetError:
        print("reset")
    finally:
        writer.close()
asyncio.run(main())
