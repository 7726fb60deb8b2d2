# The second communicate() lacks what the first had read.
# cancelsim: explore={"max_cancels": 0}
import asyncio

async def main():
    child = await asyncio.create_subprocess_exec("make", stdout=asyncio.subprocess.PIPE)
    try:
        output, _ = await asyncio.wait_for(child.communicate(), 5)
    except TimeoutError:
        if child.returncode is None:
            child.kill()
        output, _ = await child.communicate()
    print(output)

asyncio.run(main())
