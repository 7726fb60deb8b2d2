import asyncio
async def connect():
    await asyncio.sleep(0.1)
    return "real:"
