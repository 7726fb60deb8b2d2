# A cancel from outside passes through a task group, which waits for its tasks.
import anyio

async def main():
    async with anyio.create_task_group() as group:
        group.start_soon(anyio.sleep, 1)
        group.start_soon(anyio.to_thread.run_sync, print, "worked")

anyio.run(main)
