# The group cancels the task that holds the lock.
# cancelsim: explore={"max_cancels": 0}
import anyio

async def hold(lock):
    await lock.acquire()
    await anyio.sleep(2)
    lock.release()

async def main():
    lock = anyio.Lock()
    async with anyio.create_task_group() as group:
        group.start_soon(hold, lock)
        await anyio.sleep(1)
        group.cancel_scope.cancel()

anyio.run(main)
