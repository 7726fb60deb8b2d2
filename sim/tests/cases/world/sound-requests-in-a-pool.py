# MicroPython comes with requests, but CPython's programs use it too.
import asyncio
import concurrent.futures

import requests

async def main():
    loop = asyncio.get_running_loop()
    with concurrent.futures.ThreadPoolExecutor(max_workers=2) as pool:
        pages = await asyncio.gather(*[loop.run_in_executor(pool, requests.get, u) for u in "abc"])
    print(len(pages))
asyncio.run(main())
