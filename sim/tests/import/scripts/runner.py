import asyncio


async def linger():
    try:
        await asyncio.sleep(5)
    finally:
        print("cleaned up")


async def main():
    task = asyncio.create_task(linger())
    await asyncio.sleep(0.01)
    return task.done()


with asyncio.Runner(debug=False) as runner:
    result = runner.run(main())
print(result)
