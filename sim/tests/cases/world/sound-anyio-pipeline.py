# Workers on a memory stream stop at a deadline, and tidy up under a shield.
# cancelsim: explore={"max_cancels": 0}
import anyio
import net

async def work(jobs, limiter):
    async with jobs:
        try:
            async for job in jobs:
                async with limiter:
                    await net.send(job)
        finally:
            with anyio.move_on_after(1, shield=True):
                await net.flush()

async def main():
    sender, receiver = anyio.create_memory_object_stream[int](1)
    limiter = anyio.CapacityLimiter(1)
    with anyio.move_on_after(5):
        async with anyio.create_task_group() as group:
            group.start_soon(work, receiver.clone(), limiter)
            group.start_soon(work, receiver, limiter)
            with sender:
                await sender.send(1)
                await sender.send(2)

anyio.run(main)
