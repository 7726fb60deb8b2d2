import asyncio, net
lock = asyncio.Lock()
async def client(name):
    await net.hello(name)
    async with lock:
        await net.write(name)
async def main():
    async with asyncio.TaskGroup() as tg:
        tasks = [tg.create_task(client(f"c{i}"), name=f"client-{i}") for i in range(10)]
    print([t.result() for t in tasks])
asyncio.run(main())
