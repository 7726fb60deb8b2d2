import asyncio


async def main(worker, tasks, rounds):
    workers = []
    for index in range(tasks):
        workers.append(asyncio.create_task(worker(index, rounds)))
    total = 0
    for task in workers:
        total += await task
    print("total", total)
