# The handler keeps its connection, though the task of a read that timed out used it first.
# cancelsim: explore={"max_cancels": 0}
import asyncio
async def serve(reader, writer):
    try:
        while True:
            try:
                if not await asyncio.wait_for(reader.readline(), 5):
                    break
            except asyncio.TimeoutError:
                print("idle")
    finally:
        await writer.wait_closed()
async def main():
    await asyncio.start_server(serve, "0.0.0.0", 80)
    await asyncio.Event().wait()
asyncio.run(main())
