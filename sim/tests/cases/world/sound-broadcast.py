# A handler leaves its connection to a task that goes on using it.
# cancelsim: explore={"max_cancels": 0}
import asyncio
listeners = []
async def join(reader, writer):
    writer.write(b"hello")
    listeners.append(writer)
async def main():
    await asyncio.start_server(join, "0.0.0.0", 80)
    while True:
        await asyncio.sleep(1)
        for writer in listeners:
            writer.write(b"tick")
asyncio.run(main())
