# The mended form of lifespan.py.
import asyncio
from contextlib import asynccontextmanager

import db
from fastapi import FastAPI

lock = asyncio.Lock()

@asynccontextmanager
async def running(app):
    print("started")
    yield

app = FastAPI(lifespan=running)

@app.post("/rebuild")
async def rebuild():
    async with lock:
        await db.rebuild()
