# The mended form of communicate-twice.py.
# cancelsim: explore={"max_cancels": 0}
import asyncio

async def main():
    child = await asyncio.create_subprocess_exec("make", stdout=asyncio.subprocess.PIPE)
    try:
        output, _ = await asyncio.wait_for(child.communicate(), 5)
    except TimeoutError:
        if child.returncode is None:
            child.kill()
        output = await child.wait()
    print(output)

asyncio.run(main())
