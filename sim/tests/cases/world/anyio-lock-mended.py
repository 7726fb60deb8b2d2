# The mended form of anyio-lock.py.
# cancelsim: explore={"max_cancels": 0}
import anyio

async def hold(lock):
    async with lock:
        await anyio.sleep(2)

async def main():
    lock = anyio.Lock()
    async with anyio.create_task_group() as group:
        group.start_soon(hold, lock)
        await anyio.sleep(1)
        group.cancel_scope.cancel()

anyio.run(main)
