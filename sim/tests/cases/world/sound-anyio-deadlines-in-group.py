# A child's own deadline passes just as its group is cancelled, so its scope lets the cancel out.
import anyio

async def client(limiter):
    with anyio.move_on_after(0.5):
        async with limiter:
            await anyio.sleep(1)

async def main():
    limiter = anyio.CapacityLimiter(1)
    async with anyio.create_task_group() as group:
        group.start_soon(client, limiter)
        group.start_soon(client, limiter)

anyio.run(main)
