# An application starts at its lifespan, and a request that is cut short keeps the lock.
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
    await lock.acquire()
    await db.rebuild()
    lock.release()
